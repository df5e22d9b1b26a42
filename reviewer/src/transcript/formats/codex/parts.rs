//! A rewind in a recent Codex goes on in a new file, `rollout-<time>-<session>_<part>.jsonl`, which
//! leaves out the turns that were kept. The session is its files read in order.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::transcript::paths::{is_packed_copy, name_of, unpacked_name};

/// Rollouts are filed under `YYYY/MM/DD`.
const DATE_FOLDERS: usize = 3;
const UUID_LENGTH: usize = 36;

/// The files that `transcript` carries on from, oldest first. Only its name leads to them.
pub fn earlier_parts(transcript: &Path) -> Vec<PathBuf> {
    let Some(session) = continued_session(name_of(transcript)) else { return Vec::new() };
    let is_number = |folder: &&Path| name_of(folder).parse::<u16>().is_ok();
    let is_filed = transcript.ancestors().skip(1).take_while(is_number).count() >= DATE_FOLDERS;
    let depth = if is_filed { DATE_FOLDERS + 1 } else { 1 };
    let root = transcript.ancestors().nth(depth).filter(|root| *root != Path::new(""));

    let mut walk = WalkBuilder::new(root.unwrap_or(Path::new(".")));
    let entries = walk.standard_filters(false).max_depth(Some(depth)).build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let mut parts: Vec<_> = files.map(ignore::DirEntry::into_path).collect();
    parts.retain(|part| {
        let name = unpacked_name(part);
        name.contains(session)
            && name < unpacked_name(transcript)
            && name.ends_with(".jsonl")
            && !is_packed_copy(part)
    });
    parts.sort_by(|one, other| name_of(one).cmp(name_of(other)));
    parts
}

fn continued_session(name: &str) -> Option<&str> {
    let (first, _) = name.strip_prefix("rollout-")?.split_once('_')?;
    first.get(first.len().checked_sub(UUID_LENGTH)?..)
}
