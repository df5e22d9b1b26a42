//! Where transcripts are, and whether they have changed.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use jiff::Timestamp;
use rayon::prelude::*;

use super::formats::{self, Head, Owner, workers};
use super::paths::{is_packed_copy, name_of, unpacked_name};
use crate::model::Environment;

/// Folders that hold no main transcript, and may hold a great many other files.
const PASSED_OVER: &[&str] = &["subagents", "tool-results", ".git", "node_modules"];

#[derive(Clone, Debug, Default)]
pub struct Search {
    /// Only sessions that began in this folder or under it.
    pub project: Option<PathBuf>,
    /// Only sessions written to since then.
    pub since: Option<Timestamp>,
}

impl Search {
    /// Whether a file in the agents' own folders is a main transcript that this search finds.
    /// Reads only the file's head.
    pub fn admits(&self, path: &Path) -> bool {
        self.matches(path) && !mains(vec![path.to_owned()]).is_empty()
    }

    fn matches(&self, path: &Path) -> bool {
        if !is_agents_own(path) || modified(path) < self.since {
            return false;
        }
        let Some(project) = &self.project else { return true };
        let real = dunce::canonicalize(project).ok();
        let cwd = Head::of(path).and_then(|head| head.cwd);
        [project].into_iter().chain(&real).any(|project| match &cwd {
            Some(cwd) => Path::new(cwd).starts_with(project),
            None => formats::is_kept_for(path, project),
        })
    }
}

/// The folders in which agents keep their sessions, whether or not they exist.
pub fn folders() -> Vec<PathBuf> {
    let user = Environment::Inherited;
    let (claude, codex, gemini) = (user.claude_home(), user.codex_home(), user.gemini_home());
    let places = [
        (&claude, "projects"),
        (&codex, "sessions"),
        (&codex, "archived_sessions"),
        (&gemini, "tmp"),
    ];
    places.into_iter().filter_map(|(home, name)| Some(home.as_ref()?.join(name))).collect()
}

/// The files under a folder that may be main transcripts, sorted. A link to a file is followed and
/// one to a folder is not. A folder that cannot be read is listed, so that reading it says why.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    mains(walk(folder))
}

/// The matching transcripts in the agents' own folders, newest first.
pub fn find(search: &Search) -> Vec<PathBuf> {
    let files: Vec<_> =
        folders().iter().filter(|folder| folder.is_dir()).flat_map(|folder| walk(folder)).collect();
    let mut found = mains(files.into_par_iter().filter(|path| search.matches(path)).collect());
    found.sort_by_cached_key(|path| Reverse(modified(path)));
    found
}

/// Changes when the transcript or the files in its `subagents` folder do.
/// Absent for what is not a regular file.
pub fn stamp(path: &Path) -> Option<String> {
    let path =
        dunce::canonicalize(path).ok().filter(|real| real.is_file() && path != Path::new("-"))?;
    let mut hasher = blake3::Hasher::new();
    for file in formats::subagent_folder_files(&path).iter().chain([&path]) {
        let state = file.metadata().map(|state| (state.len(), state.modified().ok())).ok();
        hasher.update(format!("{file:?} {state:?}\n").as_bytes());
    }
    Some(hasher.finalize().to_hex()[..32].to_owned())
}

fn walk(folder: &Path) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).filter_entry(|entry| !is_passed_over(entry.path()));
    let is_candidate = |path: &PathBuf| {
        let name = unpacked_name(path);
        [".jsonl", ".json", ".ndjson"].iter().any(|end| name.ends_with(end)) && path.is_file()
    };
    let entries = walk.build().filter_map(|entry| match entry {
        Ok(entry) => Some(DirEntry::into_path(entry)).filter(is_candidate),
        Err(ignore::Error::WithPath { path, .. }) => Some(path),
        Err(_) => None,
    });
    entries.collect()
}

/// The files that stand for sessions, and are not a part or a packed copy of another, sorted.
fn mains(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let owner = |file: &Path| {
        let may_be_part = name_of(file).starts_with("agent-") || workers::is_rollout(file);
        may_be_part.then(|| Head::of(file)).flatten().map_or(Owner::User, |head| head.owner)
    };
    let continued: HashSet<_> =
        files.iter().flat_map(|file| formats::earlier_parts(file)).collect();
    let originals =
        files.into_par_iter().filter(|file| !is_packed_copy(file) && !continued.contains(file));
    let (mut mains, mut spawned) = (Vec::new(), Vec::new());
    for (owner, file) in originals.map(|file| (owner(&file), file)).collect::<Vec<_>>() {
        match owner {
            Owner::User => mains.push(file),
            Owner::Worker { parent, .. } => spawned.push((file, parent)),
            Owner::Host => {}
        }
    }
    mains.extend(workers::orphans(spawned));
    mains.sort();
    mains
}

/// Agents keep indexes, logs and checkpoints among their sessions.
fn is_agents_own(path: &Path) -> bool {
    /// How far below a `subagents` folder its files lie.
    const DEPTH: usize = 4;
    let name = unpacked_name(path);
    let is_chat =
        name.starts_with("session-") && path.parent().is_some_and(|it| it.ends_with("chats"));
    (name.ends_with(".jsonl") || (is_chat && name.ends_with(".json")))
        && !path.ancestors().take(DEPTH).any(is_passed_over)
        && path.is_file()
}

fn is_passed_over(path: &Path) -> bool {
    PASSED_OVER.contains(&name_of(path))
}

fn modified(path: &Path) -> Option<Timestamp> {
    path.metadata().ok()?.modified().ok()?.try_into().ok()
}
