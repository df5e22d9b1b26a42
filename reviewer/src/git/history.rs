//! Tells the files that git itself changed (by a checkout, pull, stash or restore) from those that
//! someone wrote.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::command::{Git, GitError};
use super::diff::Difference;

/// More moves of HEAD than one turn makes.
const REFLOG_ENTRIES: &str = "--max-count=200";
/// Left by an operation that brought in other commits' changes and has not moved HEAD yet.
const PENDING_MERGE_FILES: [&str; 5] =
    ["MERGE_HEAD", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"];
/// The moves of HEAD that leave the working tree alone.
const OWN_MOVES: [&str; 3] = ["commit:", "commit (amend):", "commit (initial):"];

/// Where a repository stood at one moment.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Position {
    head: Option<String>,
    stash: Option<String>,
    /// Newest first, each as `COMMIT TIME ACTION`.
    reflog: Vec<String>,
    pending_merge: Option<SystemTime>,
}

impl Position {
    pub fn read(repository: &Git, git_folder: &Path) -> Result<Self, GitError> {
        let head = repository.commit("HEAD")?;
        let log = ["log", "-g", "-z", "--no-show-signature", "--date=unix", "--format=%H %gd %gs"];
        let reflog = match head {
            Some(_) => repository.list(&[&log[..], &[REFLOG_ENTRIES, "HEAD", "--"]].concat())?,
            None => Vec::new(),
        };
        let written = |name: &&str| fs::metadata(git_folder.join(name)).ok()?.modified().ok();
        let pending_merge = PENDING_MERGE_FILES.iter().filter_map(written).max();
        Ok(Self { head, stash: repository.commit("refs/stash")?, reflog, pending_merge })
    }

    /// Drops the files that git changed on the way to `end`, when the files stood as in `tree`.
    pub fn keep_written(
        &self,
        end: &Self,
        objects: &Git,
        tree: &str,
        files: &mut Vec<Difference>,
    ) -> Result<(), GitError> {
        if end.pending_merge > self.pending_merge {
            files.clear();
        }
        let differing = |from: &str, to: &str| -> Result<HashSet<String>, GitError> {
            let paths = objects.list(&["diff-tree", "-r", "-z", "--name-only", from, to, "--"])?;
            Ok(paths.into_iter().collect())
        };
        let empty = objects.empty_tree()?;
        let head = self.head.as_deref().unwrap_or(&empty);

        for (from, to) in self.foreign_moves(end, head) {
            let moved = differing(from, to)?;
            files.retain(|file| !moved.contains(&file.path));
        }
        // A file that is back as it was committed was restored, reset or stashed.
        let uncommitted = differing(head, tree)?;
        files.retain(|file| uncommitted.contains(&file.path));

        let Some(stash) = &self.stash else { return Ok(()) };
        // A stash's third parent holds its untracked files.
        let untracked = objects.commit(&format!("{stash}^3"))?.unwrap_or_else(|| empty.clone());
        for (base, saved) in [(&format!("{stash}^"), stash), (&empty, &untracked)] {
            let (stashed, rewritten) = (differing(base, saved)?, differing(saved, tree)?);
            let was_popped = end.stash != self.stash;
            let came_back =
                |path: &String| stashed.contains(path) && (was_popped || !rewritten.contains(path));
            files.retain(|file| !came_back(&file.path));
        }
        Ok(())
    }

    /// Each move of HEAD, other than by committing, as the commits before and after it.
    fn foreign_moves<'a>(&self, end: &'a Self, start: &'a str) -> HashSet<(&'a str, &'a str)> {
        let logged = end.reflog.iter().take_while(|entry| Some(*entry) != self.reflog.first());
        let mut moves = HashSet::new();
        let mut at = start;
        for entry in logged.collect::<Vec<_>>().into_iter().rev() {
            let [commit, _, action] = entry.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            if !OWN_MOVES.iter().any(|own| action.starts_with(own)) {
                moves.insert((at, commit));
            }
            at = commit;
        }
        // Without a reflog, nothing says how HEAD got where it is.
        moves.extend(end.head.as_deref().map(|head| (at, head)));
        moves.retain(|(from, to)| from != to);
        moves
    }
}
