//! Whether a turn deserves a review. It is decided from paths alone, so an outline is enough.

mod conventions;
mod role;

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::path::Place;
use crate::{Skip, SuspectedEdit, Turn};
pub(crate) use role::Role;

/// What a repository says about its own reviews.
#[derive(Clone, Debug, Default)]
pub struct Project {
    skip: GlobSet,
    pub(crate) guidance: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("the skip pattern `{pattern}` is not a glob: {}", cause.kind())]
pub struct InvalidGlob {
    pattern: String,
    cause: globset::Error,
}

impl Project {
    /// The patterns read as in `.gitignore`: one with no inner slash matches at any depth, and one
    /// that matches a folder covers all that is in it.
    pub fn new(skip: &[String], guidance: Option<String>) -> Result<Self, InvalidGlob> {
        let mut globs = GlobSetBuilder::new();
        let invalid = |pattern: &str, cause| InvalidGlob { pattern: pattern.to_owned(), cause };
        for written in skip {
            let pattern = written.trim_end_matches('/');
            let depth = if pattern.contains('/') { "" } else { "**/" };
            let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
            for glob in [format!("{depth}{pattern}"), format!("{depth}{pattern}/**")] {
                let glob = GlobBuilder::new(&glob).literal_separator(true).build();
                globs.add(glob.map_err(|cause| invalid(written, cause))?);
            }
        }
        let skip = globs.build().map_err(|cause| invalid(&skip.join(" "), cause))?;
        Ok(Self { skip, guidance })
    }

    /// Whether a change to this file would call for a review.
    pub fn is_source(&self, path: &str, folder: Option<&str>) -> bool {
        self.role(path, folder) == Role::Source
    }

    pub(crate) fn role(&self, path: &str, folder: Option<&str>) -> Role {
        match Place::of(path, folder) {
            Place::Inside(names) if self.skips(&names) => Role::Excluded,
            place => Role::at(&place, folder.is_some()),
        }
    }

    /// A command whose targets cannot be told may have written anything.
    pub(crate) fn may_touch_source(&self, edit: &SuspectedEdit, folder: Option<&str>) -> bool {
        edit.paths.is_empty() || edit.paths.iter().any(|it| self.is_source(it, folder))
    }

    fn skips(&self, names: &[&str]) -> bool {
        !self.skip.is_empty() && self.skip.is_match(names.join("/"))
    }
}

/// Passes a turn that changed source, and otherwise says what it did change.
pub fn triage(turn: &Turn, project: &Project) -> Result<(), Skip> {
    let folder = turn.project.as_deref();
    if turn.suspected.iter().any(|edit| project.may_touch_source(edit, folder)) {
        return Ok(());
    }
    let recorded = turn.edits.iter().chain(&turn.observed).map(|edit| &edit.path);
    let suspected = turn.suspected.iter().flat_map(|edit| &edit.paths);
    let mut roles = BTreeSet::new();
    for path in recorded.chain(suspected) {
        match project.role(path, folder) {
            Role::Source => return Ok(()),
            role => roles.insert(role),
        };
    }
    let names: Vec<&str> = roles.into_iter().map(Into::into).collect();
    Err(match names.split_last() {
        None => Skip::NoEdits,
        Some((only, [])) => Skip::NoSource((*only).to_owned()),
        Some((last, rest)) => Skip::NoSource(format!("{} and {last}", rest.join(", "))),
    })
}
