//! What the store knows about some turns before their review, and what it learns from it.

use std::ops::RangeInclusive;

use syk_prompt::{
    Form, Intent, LedgerEntry, Outcome, Project, Skip, Subject, Turn, file_diffs, locate, mask,
    settler,
};

use super::recall::{Recall, keys};
use crate::model::{Model, Usage};
use crate::repository;
use crate::store::{self, Call, Evidence, Finding, Note, NoteId, Review, Store};
use crate::transcript::Session;

/// Enough of a request to recognise it by in a report.
const REQUEST_CHARS: usize = 2_000;

pub struct Context<'a> {
    before: &'a [Turn],
    turns: &'a [Turn],
    project: Project,
    repository: Option<String>,
    intent: Option<Intent>,
    ledger: Vec<LedgerEntry>,
    open: Vec<Note>,
    shown: Vec<String>,
    dismissed: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn gather(
        store: &Store,
        session: &'a Session,
        range: RangeInclusive<usize>,
        project: Project,
        recall: &mut Recall,
    ) -> store::Result<Self> {
        let (first, last) = (*range.start(), *range.end());
        let (before, turns) = (&session.turns[..first], &session.turns[range]);
        recall.read(store, before)?;
        // This review will add to what its own turns hold, so they stay unread for the next.
        let mut recalled = recall.clone();
        recalled.read(store, &session.turns[..=last])?;
        let repository = session.project().map(repository::name);
        let key = session.turns[last].review_key();
        // A second opinion on the same change is blind to the first.
        let shown = recalled.shown.iter().filter(|note| note.review.key != key);
        Ok(Self {
            before,
            turns,
            project,
            intent: recalled.intent,
            ledger: store.ledger(&keys(turns))?.into_iter().map(|kept| kept.entry).collect(),
            shown: shown.map(|note| note.text().to_owned()).collect(),
            open: recalled.open,
            dismissed: store.dismissed(repository.as_deref())?,
            repository,
        })
    }

    pub fn last(&self) -> &Turn {
        &self.turns[self.turns.len() - 1]
    }

    pub fn subject(&self) -> Subject<'_> {
        Subject {
            before: self.before,
            turns: self.turns,
            intent: self.intent.as_ref(),
            ledger: &self.ledger,
            shown: &self.shown,
            dismissed: &self.dismissed,
            project: &self.project,
        }
    }

    pub fn form_for(&self, model: &dyn Model) -> Form {
        let is_held = model.holds_conversation() && self.turns.iter().all(|t| t.pin.is_some());
        if is_held { Form::Appended } else { Form::Standalone }
    }

    pub fn finding(&self, outcome: Outcome, call: Call) -> Finding {
        let covered = match outcome {
            Outcome::Failed(_) => &[],
            _ => &self.turns[..self.turns.len() - 1],
        };
        let unbilled = Call { usage: Usage::default(), ..call.clone() };
        let joined =
            |turn| Review::new(turn, Outcome::Skipped(Skip::Joined), Some(unbilled.clone()));
        let review = Review::new(self.last(), outcome, Some(call));
        Finding {
            evidence: review.outcome.written().map(|note| self.evidence(note)),
            repository: self.repository.clone(),
            settles: self.settled_by(&review),
            joined: covered.iter().map(joined).collect(),
            review,
        }
    }

    fn settled_by(&self, review: &Review) -> Vec<NoteId> {
        let settles = settler(&review.outcome, self.turns, &self.project);
        let is_settled = |earlier: &&Note| match earlier.review.key == review.key {
            // The code has not changed, so a second opinion can replace a note but not resolve it.
            true => matches!(review.outcome, Outcome::Noted(_)),
            false => settles(earlier.text()),
        };
        self.open.iter().filter(is_settled).map(|note| note.id).collect()
    }

    fn evidence(&self, note: &str) -> Evidence {
        let requests: Vec<&str> = self.turns.iter().map(|turn| turn.request.as_str()).collect();
        Evidence {
            project: self.last().project.clone(),
            request: mask(&requests.join("\n\n")).chars().take(REQUEST_CHARS).collect(),
            diffs: file_diffs(self.turns, &self.project),
            location: locate(note, self.turns, &self.project),
        }
    }
}
