//! A commit range or the staged change, as a session of one turn.

use std::path::{Path, PathBuf};

use syk_prompt::{Ending, Origin, Turn, TurnKey};

use super::command::{Git, GitError};
use super::{diff, related};
use crate::transcript::{Agent, Session};

/// The most commit subjects that stand in for a request.
const MAX_SUBJECTS: usize = 50;
const NO_TASK: &str = "(No task was given. Infer the purpose from the change itself.)";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changes {
    /// One commit, or `A..B`: what `B` added since it parted from `A`.
    Range(String),
    Staged,
}

/// Where the changed files are read from.
pub(super) enum Tip {
    Commit(String),
    Index,
}

/// The request is `task`, or else the subjects of the commits.
pub fn read(repository: &Path, changes: &Changes, task: Option<&str>) -> Result<Session, GitError> {
    let root = top_level(repository)?;
    let mut git = Git::at(&root);
    let (base, tip) = match changes {
        Changes::Range(range) => resolve(&git, range)?,
        Changes::Staged => {
            // In a pre-commit hook, `git commit -a` stages into an index of its own.
            if let Some(index) = std::env::var_os("GIT_INDEX_FILE") {
                git = git.with("GIT_INDEX_FILE", index);
            }
            (git.commit("HEAD")?, Tip::Index)
        }
    };
    let request = match (task.filter(|task| !task.trim().is_empty()), &tip) {
        (Some(task), _) => task.to_owned(),
        (None, Tip::Commit(tip)) => subjects(&git, base.as_deref(), tip)?,
        (None, Tip::Index) => NO_TASK.to_owned(),
    };
    let base = base.map_or_else(|| git.empty_tree(), Ok)?;
    let differences = match &tip {
        Tip::Commit(tip) => diff::differences(&git, "diff-tree", &[&base, tip])?,
        Tip::Index => diff::differences(&git, "diff-index", &["--cached", &base])?,
    };

    let key = key(&base, &request, &differences);
    let edits = diff::edits(&git, differences, Origin::Agent)?;
    let turn = Turn {
        key: TurnKey(key.clone()),
        project: Some(root.to_string_lossy().into_owned()),
        request,
        reads: related::files(&git, &tip, &edits)?,
        edits,
        ending: Ending::Answered(String::new()),
        ..Turn::default()
    };
    Ok(Session {
        id: key,
        agent: Agent::Git,
        provider: None,
        file: root,
        parts: Vec::new(),
        turns: vec![turn],
        undone: 0,
        warnings: Vec::new(),
    })
}

/// The top of the working tree, or the git folder of a bare clone.
fn top_level(folder: &Path) -> Result<PathBuf, GitError> {
    let git = Git::at(folder);
    let has_files = git.text(&["rev-parse", "--is-inside-work-tree"])? == "true";
    let wanted = if has_files { "--show-toplevel" } else { "--absolute-git-dir" };
    git.text(&["rev-parse", wanted]).map(PathBuf::from)
}

/// The base is absent where the tip's whole history is new.
fn resolve(git: &Git, range: &str) -> Result<(Option<String>, Tip), GitError> {
    let commit =
        |name: &str| git.commit(name)?.ok_or_else(|| GitError::UnknownRevision(name.to_owned()));
    let (base, tip) = match range.split_once("...").or_else(|| range.split_once("..")) {
        Some((from, to)) => {
            let end = |name: &str| commit(if name.is_empty() { "HEAD" } else { name });
            let (from, tip) = (end(from)?, end(to)?);
            (git.find(&["merge-base", &from, &tip])?, tip)
        }
        None => {
            let tip = commit(range.trim_end_matches("^!"))?;
            (git.commit(&format!("{tip}^"))?, tip)
        }
    };
    // Where history is cut off, the change would seem to add every file.
    if base.is_none() && git.text(&["rev-parse", "--is-shallow-repository"])? == "true" {
        return Err(GitError::Shallow(range.to_owned()));
    }
    Ok((base, Tip::Commit(tip)))
}

fn subjects(git: &Git, base: Option<&str>, tip: &str) -> Result<String, GitError> {
    let range = base.map_or_else(|| tip.to_owned(), |base| format!("{base}..{tip}"));
    let limit = format!("--max-count={MAX_SUBJECTS}");
    git.text(&["log", "--no-show-signature", "--reverse", "--format=%s", &limit, &range, "--"])
}

/// The same for the same change and request, wherever the repository lies.
fn key(base: &str, request: &str, differences: &[diff::Difference]) -> String {
    let files = differences
        .iter()
        .flat_map(|file| [&*file.path, file.after.as_deref().unwrap_or_default()]);
    let parts: Vec<&str> = [base, request].into_iter().chain(files).collect();
    format!("git-{}", &blake3::hash(parts.join("\0").as_bytes()).to_hex()[..16])
}
