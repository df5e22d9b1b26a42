//! Finds what changed in a working tree between two moments, whatever program changed it.
//!
//! Snapshots go into a private git folder that has no config, so the repository's filters, hooks
//! and file monitor never run, and nothing is written to the repository.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use syk_prompt::{Edit, Origin, is_secret_path};
use tempfile::TempDir;

use super::command::{Git, GitError};
use super::diff::{self, MAX_FILE_BYTES};
use super::history::Position;
use super::repository_root;

/// More new files than this are a dependency folder that nobody has ignored yet.
const MAX_NEW_FILES: usize = 20_000;
/// Locked for as long as a private folder is in use.
const LOCK_FILE: &str = "in-use";

/// Every method blocks. The snapshots are deleted when this is dropped.
#[derive(Debug)]
pub struct Snapshots {
    /// The top of the working tree, spelled as the caller spells it.
    top: PathBuf,
    repository: Git,
    git_folder: PathBuf,
    /// The user's ignore files that lie outside the working tree.
    ignore_files: Vec<PathBuf>,
    /// Writes the private index, which takes one writer at a time.
    writer: Mutex<Git>,
    /// Also sees the repository's objects. A writer that did would touch their times.
    reader: Git,
    _in_use: File,
    _private: TempDir,
}

/// The working tree at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    tree: String,
    position: Position,
}

impl Snapshots {
    /// `None` when `project` is outside git. Snapshots hold raw files, so `scratch` should be a
    /// folder for them alone that only its owner can enter.
    pub fn open(project: &Path, scratch: &Path) -> Result<Option<Self>, GitError> {
        if repository_root(project).is_none() {
            return Ok(None);
        }
        let real_top = PathBuf::from(Git::at(project).text(&["rev-parse", "--show-toplevel"])?);
        let is_top = |folder: &&Path| dunce::canonicalize(folder).is_ok_and(|it| it == real_top);
        let top = project.ancestors().find(is_top).unwrap_or(&real_top).to_owned();
        let repository = Git::at(&top);
        let ask = |options: &[&str]| repository.text(&[&["rev-parse"], options].concat());

        remove_abandoned(scratch)?;
        let private = TempDir::new_in(scratch)?;
        let in_use = tempfile::NamedTempFile::new_in(&private)?;
        in_use.as_file().lock()?;
        let in_use = in_use.persist(private.path().join(LOCK_FILE)).map_err(|it| it.error)?;

        let unconfigured = Git::at(&top)
            .with("GIT_DIR", private.path())
            .with("GIT_CONFIG_GLOBAL", "/dev/null")
            .with("GIT_CONFIG_NOSYSTEM", "1");
        let format = format!("--object-format={}", ask(&["--show-object-format"])?);
        unconfigured.text(&["init", "--quiet", "--bare", "--template=", &format])?;
        let objects = top.join(ask(&["--git-path", "objects"])?);
        let alternates = std::env::join_paths([objects]).map_err(std::io::Error::other)?;
        let reader = unconfigured.clone().with("GIT_ALTERNATE_OBJECT_DIRECTORIES", alternates);
        let writer = unconfigured.with("GIT_WORK_TREE", ".");
        seed(&repository, &writer)?;

        let global = repository.find(&["config", "--path", "core.excludesFile"])?;
        let ignore_files = global.into_iter().chain([ask(&["--git-path", "info/exclude"])?]);
        Ok(Some(Self {
            git_folder: ask(&["--absolute-git-dir"])?.into(),
            ignore_files: ignore_files.map(|file| top.join(file)).collect(),
            top,
            repository,
            writer: Mutex::new(writer),
            reader,
            _in_use: in_use,
            _private: private,
        }))
    }

    pub fn mark(&self) -> Result<Mark, GitError> {
        let writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let ignored: Vec<String> = (self.ignore_files.iter().filter(|file| file.is_file()))
            .map(|file| format!("--exclude-from={}", file.display()))
            .collect();
        let mut untracked = vec!["ls-files", "-z", "--others", "--exclude-standard"];
        untracked.extend(ignored.iter().map(String::as_str));
        let new = writer.list(&untracked)?;
        if new.len() > MAX_NEW_FILES {
            return Err(GitError::TooManyFiles { found: new.len(), limit: MAX_NEW_FILES });
        }
        let changed = writer.list(&["diff-files", "-z", "--name-only", "--ignore-submodules"])?;
        let paths = changed.iter().chain(&new).filter(|path| self.may_record(path));
        writer.feed(
            &["update-index", "-z", "--add", "--remove", "--replace", "--stdin"],
            &terminated(paths),
        )?;
        Ok(Mark {
            tree: writer.text(&["write-tree", "--missing-ok"])?,
            position: Position::read(&self.repository, &self.git_folder)?,
        })
    }

    /// The net changes between two marks, with absolute paths. Files that a checkout, pull, stash
    /// or restore changed are left out, and so are ignored, secret and very large ones.
    pub fn changes(&self, start: &Mark, end: &Mark) -> Result<Vec<Edit>, GitError> {
        if start.tree == end.tree {
            return Ok(Vec::new());
        }
        let mut files = diff::differences(&self.reader, "diff-tree", &[&start.tree, &end.tree])?;
        start.position.keep_written(&end.position, &self.reader, &end.tree, &mut files)?;
        for file in &mut files {
            file.path = self.top.join(&file.path).to_string_lossy().into_owned();
        }
        diff::edits(&self.reader, files, Origin::Shell)
    }

    fn may_record(&self, path: &str) -> bool {
        let file = self.top.join(path);
        let is_recordable = match fs::symlink_metadata(&file) {
            Ok(found) if found.is_file() => {
                found.len() <= MAX_FILE_BYTES && File::open(&file).is_ok()
            }
            // A nested repository, a link or a pipe.
            Ok(_) => false,
            // Deleted. Git refuses a path that now leads through a link.
            Err(_) => !file.ancestors().take_while(|up| *up != self.top).any(Path::is_symlink),
        };
        is_recordable && !is_secret_path(path)
    }
}

/// Starts the private index from the repository's, so that committed files are never copied.
fn seed(repository: &Git, writer: &Git) -> Result<(), GitError> {
    let entries = repository.list(&["ls-files", "-z", "--stage"])?;
    let merged = entries.iter().filter(|entry| entry.contains(" 0\t"));
    writer.feed(&["update-index", "-z", "--index-info"], &terminated(merged))?;
    writer.text(&["update-index", "-q", "--ignore-submodules", "--refresh"]).map(drop)
}

/// Deletes the snapshots of processes that were killed.
fn remove_abandoned(scratch: &Path) -> Result<(), GitError> {
    for folder in fs::read_dir(scratch)?.flatten().map(|entry| entry.path()) {
        if File::open(folder.join(LOCK_FILE)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            // Another process may be deleting it too.
            let _ = fs::remove_dir_all(folder);
        }
    }
    Ok(())
}

fn terminated<'a>(records: impl Iterator<Item = &'a String>) -> String {
    records.flat_map(|record| [record, "\0"]).collect()
}
