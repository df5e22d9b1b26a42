//! A scratch home and project in which to run programs, cut off from the developer's own.

#![allow(dead_code, reason = "each test binary uses a part")]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const SYK: &str = env!("CARGO_BIN_EXE_syk");

pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// Its PATH holds `git` and `sh` alone, so no agent of the developer's can be reached.
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("syk").tempdir().unwrap();
        let sandbox = Self { root: dunce::canonicalize(folder.path()).unwrap(), _folder: folder };
        for name in ["home", "app", "bin", "tmp"] {
            fs::create_dir(sandbox.root.join(name)).unwrap();
        }
        sandbox.allow(&["git", "sh"]);
        sandbox
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn syk_home(&self) -> PathBuf {
        self.root.join("syk")
    }

    pub fn project(&self) -> PathBuf {
        self.root.join("app")
    }

    /// Puts system programs on the sandbox's PATH.
    pub fn allow(&self, programs: &[&str]) {
        for program in programs {
            self.link(program, &which::which(program).unwrap());
        }
    }

    pub fn link(&self, name: &str, program: &Path) {
        std::os::unix::fs::symlink(program, self.root.join("bin").join(name)).unwrap();
    }

    /// Writes a file, relative to the project unless `path` is absolute.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", self.home())
            .env("SYK_HOME", self.syk_home())
            .env("PATH", self.root.join("bin"))
            .env("TMPDIR", self.root.join("tmp"))
            .env("LANG", "C.UTF-8")
            .current_dir(self.project());
        command
    }

    pub fn syk(&self, arguments: &[&str]) -> Ran {
        run(self.command(SYK).args(arguments), "")
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        run(self.command("git").args(identity).args(arguments), "").succeeded().stdout
    }
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // A program may exit without reading its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

impl Ran {
    #[track_caller]
    pub fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        self.exited(0)
    }

    /// Standard output as one JSON object a line.
    pub fn rows(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
