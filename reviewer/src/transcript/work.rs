//! What an agent's tool calls did, gathered for a turn.

use std::collections::HashMap;

use jiff::Timestamp;
use syk_prompt::{Before, Change, Claim, Edit, Excerpt, Origin, SuspectedEdit, Turn};

#[derive(Clone)]
pub enum Effect {
    Edited(Edit),
    Suspected(SuspectedEdit),
    Read(Excerpt),
    Claimed(Claim),
}

#[derive(Clone, Default)]
pub struct Work {
    edits: Vec<(Option<Timestamp>, Edit)>,
    /// Where in `edits` each path was last changed.
    latest: HashMap<String, usize>,
    suspected: Vec<SuspectedEdit>,
    reads: Vec<Excerpt>,
    claims: Vec<Claim>,
}

impl Effect {
    pub fn edited(path: String, origin: Origin, change: Change) -> Self {
        Self::Edited(Edit { path, origin, change })
    }

    pub fn suspected(command: String, origin: Origin, paths: Vec<String>) -> Self {
        Self::Suspected(SuspectedEdit { command, origin, paths })
    }

    pub fn is_change(&self) -> bool {
        matches!(self, Self::Edited(_) | Self::Suspected(_))
    }
}

impl Work {
    pub fn add(&mut self, at: Option<Timestamp>, effects: impl IntoIterator<Item = Effect>) {
        for effect in effects {
            match effect {
                Effect::Edited(edit) => self.edit(at, edit),
                Effect::Suspected(edit) => self.suspected.push(edit),
                Effect::Read(excerpt) => self.reads.push(excerpt),
                Effect::Claimed(claim) => self.claims.push(claim),
            }
        }
    }

    /// An edit that starts from what the last one left is joined to it, so a large file that is
    /// edited a hundred times is held twice and not two hundred times.
    fn edit(&mut self, at: Option<Timestamp>, mut edit: Edit) {
        if let Some((_, last)) = self.latest.get(&edit.path).map(|&index| &mut self.edits[index])
            && let Change::Written { after: left, .. } = &mut last.change
            && let Change::Written { before: Before::Text(found), after } = &mut edit.change
            && (last.origin, &*left) == (edit.origin, found)
        {
            return std::mem::swap(left, after);
        }
        self.latest.insert(edit.path.clone(), self.edits.len());
        self.edits.push((at, edit));
    }

    pub fn has_edited(&self, path: &str) -> bool {
        self.latest.contains_key(path)
    }

    pub fn has_changes(&self) -> bool {
        !self.edits.is_empty() || !self.suspected.is_empty()
    }

    /// Takes on a subagent's work, but not its reading of a user whom it never heard.
    pub fn delegate(&mut self, work: Self) {
        let origin = Origin::Subagent;
        self.edits.extend(work.edits.into_iter().map(|(at, edit)| (at, Edit { origin, ..edit })));
        self.suspected.extend(work.suspected.into_iter().map(|it| SuspectedEdit { origin, ..it }));
        self.reads.extend(work.reads);
        self.claims.extend(work.claims.into_iter().filter(|it| matches!(it, Claim::Ledger(_))));
    }

    pub fn into_turn(mut self, turn: Turn) -> Turn {
        if self.edits.iter().all(|(at, _)| at.is_some()) {
            self.edits.sort_by_key(|(at, _)| *at);
        }
        let edits = self.edits.into_iter().map(|(_, edit)| edit).collect();
        Turn { edits, suspected: self.suspected, reads: self.reads, claims: self.claims, ..turn }
    }
}
