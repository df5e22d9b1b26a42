//! Codex gives each worker a rollout of its own, which names the thread that spawned it. Its edits
//! go to that thread's turn when the two share a folder; otherwise it is read as a session.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Reader;
use crate::transcript::formats::{Head, Owner, is_plain_file};
use crate::transcript::input::Input;
use crate::transcript::json::{self, Object};
use crate::transcript::{Detail, ReadOptions, paths};

pub fn is_rollout(path: &Path) -> bool {
    paths::name_of(path).starts_with("rollout-")
}

pub fn head(record: &Object) -> Option<Head> {
    let meta = (record["type"].name() == "session_meta").then(|| record["payload"].object())?;
    let subagent = meta["source"].object()["subagent"];
    let parent = subagent.object()["thread_spawn"].object()["parent_thread_id"];
    let owner = match (meta["id"].string(), parent.string()) {
        (Some(id), Some(parent)) => Owner::Worker { id, parent },
        _ if subagent.exists() => Owner::Host,
        _ => Owner::User,
    };
    Some(Head { cwd: meta["cwd"].path(), owner })
}

/// The rollouts beside `transcript` of the workers that `thread` spawned, and of theirs.
pub fn files(transcript: &Path, thread: &str) -> Vec<PathBuf> {
    let mut family = HashSet::from([thread.to_owned()]);
    let parts = super::earlier_parts(transcript);
    let folders: BTreeSet<_> =
        parts.iter().map(PathBuf::as_path).chain([transcript]).filter_map(Path::parent).collect();
    let mut files: Vec<_> = folders.into_iter().flat_map(rollouts).collect();
    files.retain(|file| match is_plain_file(file).then(|| Head::of(file)).flatten() {
        Some(Head { owner: Owner::Worker { id, parent }, .. }) => {
            family.contains(&parent) && family.insert(id)
        }
        _ => false,
    });
    files
}

/// Of some workers' rollouts, each with its parent's id, those that no parent will take in.
pub fn orphans(workers: Vec<(PathBuf, String)>) -> Vec<PathBuf> {
    let mut families: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (file, parent) in workers {
        let folder = file.parent().unwrap_or(Path::new(".")).to_owned();
        families.entry((folder, parent)).or_default().push(file);
    }
    let is_orphaned = |(folder, parent): &(PathBuf, String)| {
        let mut named =
            rollouts(folder).into_iter().filter(|it| paths::name_of(it).contains(parent));
        !named.any(|file| spawns(&file, parent))
    };
    families.into_par_iter().filter(|(key, _)| is_orphaned(key)).flat_map(|(_, it)| it).collect()
}

/// Whether `file` is the rollout of `thread` and records a spawn. Reads no further than the first.
fn spawns(file: &Path, thread: &str) -> bool {
    let options = ReadOptions { detail: Detail::Outline, ..ReadOptions::default() };
    let mut reader = Reader::default();
    Input::lines_of(file).any(|line| {
        json::records(&line).flatten().for_each(|(row, raw)| reader.take(row, raw, &options));
        reader.spawner() == Some(thread)
    })
}

/// Names begin with the time, so a worker sorts after the thread that spawned it.
fn rollouts(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| is_rollout(file) && !paths::is_packed_copy(file) && file.is_file());
    files.sort();
    files
}
