//! The files that differ between two trees, with their whole text on each side.

use std::collections::HashMap;

use syk_prompt::{Before, Change, Edit, Origin};

use super::command::{Git, GitError};

/// Larger files are data or build output, and are named without their text.
pub(super) const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_FILES: usize = 5_000;

/// A regular file that differs. A renamed one is deleted at its old path, and at its new path is
/// compared with its old text.
pub(super) struct Difference {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// Runs `diff-tree` or `diff-index` on `operands`.
pub(super) fn differences(
    git: &Git,
    command: &str,
    operands: &[&str],
) -> Result<Vec<Difference>, GitError> {
    let options = [command, "-r", "-z", "--raw", "--no-abbrev", "--find-renames"];
    let mut records = git.list(&[&options, operands, &["--"]].concat())?.into_iter();
    let mut found = Vec::new();
    while let Some(header) = records.next() {
        let fields: Vec<&str> = header.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old, new, status] = fields[..] else { continue };
        // Other modes are an absent file, a symbolic link or a submodule.
        let blob = |mode: &str, id: &str| mode.starts_with("100").then(|| id.to_owned());
        let (before, after) = (blob(old_mode, old), blob(new_mode, new));
        let Some(path) = records.next() else { break };
        let moved_to = if status.starts_with('R') { records.next() } else { None };
        let is_unmerged = status == "U";
        match moved_to {
            Some(target) if before.is_some() => found.extend([
                Difference { path, before: before.clone(), after: None },
                Difference { path: target, before, after },
            ]),
            None if before != after && !is_unmerged => {
                found.push(Difference { path, before, after });
            }
            _ => {}
        }
    }
    Ok(found)
}

pub(super) fn edits(
    git: &Git,
    differences: Vec<Difference>,
    origin: Origin,
) -> Result<Vec<Edit>, GitError> {
    if differences.len() > MAX_FILES {
        return Err(GitError::TooManyFiles { found: differences.len(), limit: MAX_FILES });
    }
    let kept = differences.iter().filter(|file| file.after.is_some());
    let texts = texts(git, kept.flat_map(|file| file.before.iter().chain(&file.after)))?;
    let edit = |Difference { path, before, after }| {
        let before = before.map_or(Before::Absent, |id| {
            texts.get(&id).cloned().map_or(Before::Unknown, Before::Text)
        });
        let change = match after.map(|id| texts.get(&id)) {
            Some(Some(after)) => Change::Written { before, after: after.clone() },
            Some(None) => Change::Unrecorded,
            None => Change::Deleted,
        };
        Edit { path, origin, change }
    };
    Ok(differences.into_iter().map(edit).collect())
}

/// The text of each named blob that is there, is not binary and is within the size limit.
pub(super) fn texts<'a>(
    git: &Git,
    names: impl Iterator<Item = &'a String>,
) -> Result<HashMap<String, String>, GitError> {
    let names: Vec<&String> = names.filter(|name| !name.contains('\n')).collect();
    let sizes = git.feed(&["cat-file", "--batch-check=%(objectsize)"], &lines(&names))?;
    let (names, sizes): (Vec<&String>, Vec<usize>) = names
        .into_iter()
        .zip(String::from_utf8_lossy(&sizes).lines())
        .filter_map(|(name, size)| Some((name, size.parse::<usize>().ok()?)))
        .filter(|(_, size)| *size as u64 <= MAX_FILE_BYTES)
        .unzip();

    // With an empty header, each blob comes between two newlines.
    let contents = git.feed(&["cat-file", "--batch="], &lines(&names))?;
    let mut rest = contents.as_slice();
    let blobs = sizes.into_iter().map_while(|size| Some(&rest.split_off(..size + 2)?[1..=size]));
    Ok(names
        .into_iter()
        .zip(blobs)
        .filter(|(_, blob)| !blob.contains(&0))
        .map(|(name, blob)| (name.clone(), String::from_utf8_lossy(blob).into_owned()))
        .collect())
}

fn lines(names: &[&String]) -> String {
    names.iter().flat_map(|name| [name, "\n"]).collect()
}
