//! The one place where git is started.
//!
//! A repository's config can name programs for git to run. Callers keep to commands that use no
//! filter, diff driver or hook, and the remaining ways in are closed here.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;

/// Set while a git hook runs, and would point git away from the folder that we name.
const LOCATING_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}; install it and put it on your PATH")]
    Unavailable(io::Error),
    #[error("git failed in {}: {message}", folder.display())]
    Failed { folder: PathBuf, message: String },
    #[error(
        "`{0}` names no commit in this repository; give a commit or a range, such as main..HEAD"
    )]
    UnknownRevision(String),
    #[error(
        "this shallow clone lacks the commit that `{0}` starts from; run `git fetch --unshallow`"
    )]
    Shallow(String),
    #[error("{found} files changed, and the limit is {limit}; review a smaller change")]
    TooManyFiles { found: usize, limit: usize },
    #[error("cannot keep snapshots of the working tree: {0}")]
    Scratch(#[from] io::Error),
}

#[derive(Clone, Debug)]
pub(super) struct Git {
    folder: PathBuf,
    variables: Vec<(&'static str, OsString)>,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), variables: Vec::new() }
            .with("GIT_OPTIONAL_LOCKS", "0")
            // A partial clone would fetch missing objects through a program that its config names.
            .with("GIT_ALLOW_PROTOCOL", "")
    }

    pub fn with(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name, value.as_ref().to_owned()));
        self
    }

    /// Standard output, without its last newline.
    pub fn text(&self, arguments: &[&str]) -> Result<String, GitError> {
        Ok(decoded(&self.feed(arguments, "")?))
    }

    /// For commands that exit with 1 when they find nothing.
    pub fn find(&self, arguments: &[&str]) -> Result<Option<String>, GitError> {
        let output = self.output(arguments, "")?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(Some(decoded(&self.checked(output)?)))
    }

    /// The records of a command that was given `-z`.
    pub fn list(&self, arguments: &[&str]) -> Result<Vec<String>, GitError> {
        Ok(self.text(arguments)?.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn feed(&self, arguments: &[&str], input: &str) -> Result<Vec<u8>, GitError> {
        self.checked(self.output(arguments, input)?)
    }

    /// The full id of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<Option<String>, GitError> {
        let resolve =
            |name: &str| self.find(&["rev-parse", "--quiet", "--verify", "--end-of-options", name]);
        // Peeled in a second step, because a suffix would become part of a `:/text` search.
        resolve(revision)?.map_or(Ok(None), |id| resolve(&format!("{id}^{{commit}}")))
    }

    pub fn empty_tree(&self) -> Result<String, GitError> {
        self.text(&["hash-object", "-t", "tree", "--stdin"])
    }

    fn output(&self, arguments: &[&str], input: &str) -> Result<Output, GitError> {
        let mut command = Command::new("git");
        for name in LOCATING_VARIABLES {
            command.env_remove(name);
        }
        let mut child = command
            .envs(self.variables.iter().cloned())
            .arg("-C")
            .arg(&self.folder)
            .args(["-c", "core.fsmonitor=false"])
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(GitError::Unavailable)?;
        let mut stdin = child.stdin.take().expect("standard input is piped");
        thread::scope(|scope| {
            // If git stops reading, its exit status says why.
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().map_err(GitError::Unavailable)
        })
    }

    fn checked(&self, output: Output) -> Result<Vec<u8>, GitError> {
        if output.status.success() {
            return Ok(output.stdout);
        }
        let message = decoded(&output.stderr).trim_start_matches("fatal: ").to_owned();
        Err(GitError::Failed { folder: self.folder.clone(), message })
    }
}

/// Clones a public repository into the folder `name` under `parent`.
pub fn clone_bare(url: &str, parent: &Path, name: &str) -> Result<(), GitError> {
    // The user's own config may rewrite the address to SSH or to a mirror.
    let git = Git::at(parent).with("GIT_ALLOW_PROTOCOL", "https:ssh:file");
    let git = git.with("GIT_TERMINAL_PROMPT", "0");
    git.text(&["clone", "--quiet", "--bare", "--", url, name]).map(drop)
}

fn decoded(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.trim_suffix(b"\n")).into_owned()
}
