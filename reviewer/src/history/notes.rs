//! The notes of some sessions, each placed in its repository.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use syk_prompt::Location;

use super::branches::Branch;
use super::stale::{NamedCode, gone};
use crate::repository;
use crate::store::{Evidence, Note, Result, SessionInfo, Store};

#[derive(Clone, Debug, PartialEq)]
pub struct ListedNote {
    pub note: Note,
    pub session: SessionInfo,
    /// Relative to the repository, where it lies inside it.
    pub location: Option<Location>,
    /// The code that the note names is known to be gone from the working tree.
    pub is_stale: bool,
}

/// Withheld notes too. Oldest first, and stale ones last.
pub fn notes(store: &Store, sessions: &[SessionInfo]) -> Result<Vec<ListedNote>> {
    let notes = with_evidence(store, &Branch::all(store, sessions)?)?;
    Ok(notes.into_iter().map(|(listed, _)| listed).collect())
}

pub(super) fn with_evidence(
    store: &Store,
    branches: &[Branch],
) -> Result<Vec<(ListedNote, Evidence)>> {
    let mut notes = Vec::new();
    let mut by_checkout: HashMap<PathBuf, Vec<NamedCode>> = HashMap::new();
    for branch in branches {
        for note in branch.notes(store)? {
            let mut evidence = store.evidence(note.id)?.unwrap_or_default();
            if let Some(checkout) = move_to_checkout(&mut evidence) {
                by_checkout.entry(checkout).or_default().extend(NamedCode::of(&note, &evidence));
            }
            let (session, location) = (branch.session.clone(), evidence.location.clone());
            notes.push((ListedNote { note, session, location, is_stale: false }, evidence));
        }
    }
    let stale: HashSet<_> =
        by_checkout.iter().flat_map(|(checkout, code)| gone(checkout, code)).collect();
    for (listed, _) in &mut notes {
        listed.is_stale = stale.contains(&listed.note.id);
    }
    notes.sort_by_key(|(listed, _)| listed.is_stale);
    Ok(notes)
}

/// An agent may work in a subfolder of its checkout. This makes the evidence's paths relative to
/// the checkout and returns that, unless the agent's folder is not on this machine.
fn move_to_checkout(evidence: &mut Evidence) -> Option<PathBuf> {
    let project = Path::new(evidence.project.as_deref()?);
    if !(project.is_absolute() && project.is_dir()) {
        return None;
    }
    let checkout = repository::checkout(project);
    let located = evidence.location.iter_mut().map(|location| &mut location.path);
    for path in located.chain(evidence.diffs.iter_mut().map(|file| &mut file.path)) {
        if let Ok(inside) = project.join(&*path).strip_prefix(checkout) {
            *path = inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        }
    }
    Some(checkout.to_owned())
}
