//! Which repository a path belongs to, told from the files alone.

use std::fs;
use std::path::{Path, PathBuf};

/// The top folder of the repository that holds `path`, which need not exist any more. A linked
/// worktree belongs to its main repository.
pub fn repository_root(path: &Path) -> Option<PathBuf> {
    let top = path.ancestors().find(|folder| {
        let entry = folder.join(".git");
        entry.is_file() || entry.join("HEAD").exists()
    })?;
    main_repository(top).or_else(|| dunce::canonicalize(top).ok())
}

/// A submodule has a `.git` file too, but no `commondir`, so it is a repository of its own.
fn main_repository(worktree: &Path) -> Option<PathBuf> {
    let link = fs::read_to_string(worktree.join(".git")).ok()?;
    let git_folder = worktree.join(link.strip_prefix("gitdir:")?.trim());
    let common = fs::read_to_string(git_folder.join("commondir")).ok()?;
    let mut main = dunce::canonicalize(git_folder.join(common.trim())).ok()?;
    if main.ends_with(".git") {
        main.pop();
    }
    Some(main)
}
