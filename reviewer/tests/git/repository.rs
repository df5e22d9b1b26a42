//! A scratch repository, driven by shell commands.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use syk_prompt::{Before, Change};
use tempfile::TempDir;

pub struct Repository {
    _folder: TempDir,
    /// Holds the repository, with room for other things beside it.
    pub outside: PathBuf,
    pub top: PathBuf,
}

impl Repository {
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        let outside = dunce::canonicalize(folder.path()).unwrap();
        let repository = Self { top: outside.join("my app"), outside, _folder: folder };
        fs::create_dir(&repository.top).unwrap();
        repository.run(
            "git init -qb main; git config user.name test; git config user.email t@example.invalid",
        );
        repository
    }

    /// One commit, in which `a.py` holds `a` and `b.py` holds `b`.
    pub fn new() -> Self {
        let repository = Self::empty();
        repository.run("echo a > a.py; echo b > b.py; git add .; git commit -qm Start");
        repository
    }

    #[track_caller]
    pub fn run(&self, script: &str) {
        let output = Command::new("sh")
            .args(["-ec", script])
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(&self.top)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Names a program in every setting that can run one, and returns the file that it would make.
    pub fn set_traps(&self) -> PathBuf {
        self.run(
            r#"trap="$(dirname "$PWD")/trap"
            printf '#!/bin/sh\n: > "$0.ran"\n' > "$trap"; chmod +x "$trap"
            for key in core.fsmonitor core.pager diff.external diff.t.command diff.t.textconv \
                filter.t.clean filter.t.smudge gpg.program; do git config $key "$trap"; done
            git config log.showSignature true
            echo '* filter=t diff=t' > .gitattributes
            mkdir -p .git/hooks; cp "$trap" .git/hooks/post-index-change"#,
        );
        self.outside.join("trap.ran")
    }

    /// When each file and folder was last written, those in `.git` included.
    pub fn times(&self) -> BTreeMap<PathBuf, SystemTime> {
        let entries = ignore::WalkBuilder::new(&self.top).standard_filters(false).build().flatten();
        let modified = |path: &Path| fs::symlink_metadata(path).unwrap().modified().unwrap();
        entries.map(|entry| (entry.path().to_owned(), modified(entry.path()))).collect()
    }
}

pub fn rewritten(before: &str, after: &str) -> Change {
    Change::Written { before: Before::Text(before.to_owned()), after: after.to_owned() }
}

pub fn created(after: &str) -> Change {
    Change::Written { before: Before::Absent, after: after.to_owned() }
}
