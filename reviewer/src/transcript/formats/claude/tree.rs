//! Which turn each row belongs to.
//!
//! Rows form a tree, but nearly all its forks are parallel calls and bookkeeping. So a row only
//! takes its parent's turn, and the branch is chosen among prompts alone. A link is followed only
//! to an earlier row, which rules out cycles.

use std::collections::{HashMap, HashSet};

use foldhash::fast::RandomState;

use super::wire::Row;
use crate::transcript::log::TurnId;

#[derive(Clone, Default)]
pub struct Tree {
    turns: HashMap<Box<str>, Option<TurnId>, RandomState>,
    /// Rows written again since the last prompt. A compaction does that, and then carries on from a
    /// copy, which must not look like a rewind to the original.
    copied: HashSet<Box<str>>,
    previous: Option<TurnId>,
}

impl Tree {
    pub fn is_repeat(&mut self, row: &Row) -> bool {
        let repeated = row.uuid.id().filter(|uuid| self.turns.contains_key(*uuid));
        self.copied.extend(repeated.map(Box::from));
        repeated.is_some()
    }

    /// The turn of the row's parent. Where that is missing, the turn of the row before.
    pub fn turn_above(&self, row: &Row) -> Option<TurnId> {
        let parent = row.parent_uuid.id().or(row.logical_parent_uuid.id());
        // Progress hangs off the call that it reports on, however long ago that was made.
        let parent =
            parent.filter(|it| row.kind.name() != "progress" && !self.copied.contains(*it));
        parent.and_then(|parent| self.turns.get(parent).copied()).unwrap_or(self.previous)
    }

    pub fn place(&mut self, uuid: Option<&str>, turn: Option<TurnId>) {
        self.turns.extend(uuid.map(|uuid| (uuid.into(), turn)));
        self.previous = turn;
    }

    pub fn forget_copies(&mut self) {
        self.copied = HashSet::new();
    }
}
