//! Everything that one review is about.

use crate::{Intent, LedgerEntry, Project, Turn};

#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The session's earlier turns, oldest first.
    pub before: &'a [Turn],
    /// The turns under review: one, or several that piled up.
    pub turns: &'a [Turn],
    pub intent: Option<&'a Intent>,
    pub ledger: &'a [LedgerEntry],
    /// Notes already shown in this session, oldest first.
    pub shown: &'a [String],
    /// Notes dismissed in this repository, oldest first.
    pub dismissed: &'a [String],
    pub project: &'a Project,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The model sees nothing but this prompt.
    Standalone,
    /// The prompt follows the agent's own conversation.
    Appended,
}

impl<'a> Subject<'a> {
    /// Turns with no history, claims or earlier notes.
    pub fn new(turns: &'a [Turn], project: &'a Project) -> Self {
        Self { before: &[], turns, intent: None, ledger: &[], shown: &[], dismissed: &[], project }
    }

    pub(crate) fn newest_first(&self) -> impl Iterator<Item = &'a Turn> + use<'a> {
        self.before.iter().chain(self.turns).rev()
    }
}
