//! What an agent's hooks do. Each runs in a new process while the agent waits, so nothing here
//! starts a runtime or compiles a pattern, and only a rewind has the transcript read.

use syk_prompt::{Intent, Outcome, Skip, Turn, TurnKey};

use crate::claims::Claims;
use crate::reading::NO_TRANSCRIPT;
use crate::store::{Note, NoteState, Result, Review, SessionInfo, Store, StoredEntry};
use crate::transcript::{self, Detail, ReadOptions};

/// One event, in the turn `turn`.
pub struct Hook {
    store: Store,
    session: SessionInfo,
    turn: TurnKey,
}

/// What reviews found since the user's last message. It is for the user alone.
#[derive(Default)]
pub struct Untold {
    /// Each with how many turns back it is, from 1.
    pub notes: Vec<(usize, Note)>,
    /// Why the latest turn that needed a review got none.
    pub unreviewed: Option<String>,
}

impl Hook {
    /// An event that names no turn is about the latest.
    pub fn new(store: Store, session: SessionInfo, turn: Option<TurnKey>) -> Result<Self> {
        let latest = || Claims { store: &store, session: &session }.latest_turn();
        Ok(Self { turn: turn.map_or_else(latest, Ok)?, store, session })
    }

    pub fn claims(&self) -> Claims<'_> {
        Claims { store: &self.store, session: &self.session }
    }

    pub fn begin_turn(&self) -> Result<()> {
        self.follow_rewind()?;
        self.store.push_turn(&self.session, &self.turn)
    }

    /// Says whether there is now work for [`work_off_queue`](super::work_off_queue). There is none
    /// if no event of the session has named a transcript.
    pub fn queue_review(&self) -> Result<bool> {
        self.store.push_turn(&self.session, &self.turn)?;
        let has_transcript = self.known_transcript()?.is_some();
        if has_transcript {
            self.store.queue_turn(&self.session.id, &self.turn)?;
        } else {
            let turn = Turn { key: self.turn.clone(), ..Turn::default() };
            self.store.add_review(&Review::skipped(&turn, Skip::Unsent(NO_TRANSCRIPT.into())))?;
        }
        Ok(has_transcript)
    }

    /// Each review is told of once. A note that was settled or dismissed meanwhile is dropped.
    pub fn take_untold(&self) -> Result<Untold> {
        let reviews = self.store.take_untold_reviews(&self.session.id)?;
        if reviews.is_empty() {
            return Ok(Untold::default());
        }
        let branch = self.store.branch(&self.session.id)?;
        let own = branch.iter().position(|turn| *turn == self.turn).unwrap_or(branch.len());
        // A message typed just as a turn ends continues it, so a note can be on this very turn.
        let notes = (self.store.notes(&branch)?.into_iter())
            .filter(|note| note.state == NoteState::Open && reviews.contains(&note.review))
            .map(|note| (own.saturating_sub(note.turn) + 1, note));
        let unreviewed = reviews.iter().rev().find(|review| {
            matches!(review.outcome, Outcome::Failed(_) | Outcome::Skipped(Skip::Capped(_)))
        });
        Ok(Untold {
            notes: notes.collect(),
            unreviewed: unreviewed.map(|review| review.outcome.reason()),
        })
    }

    /// The intent, if the agent changed it in this turn.
    pub fn turn_intent(&self) -> Result<Option<Intent>> {
        let written = self.store.intents(std::slice::from_ref(&self.turn))?.current;
        Ok(written.map(|version| version.intent))
    }

    pub fn turn_ledger(&self) -> Result<Vec<StoredEntry>> {
        self.store.ledger(std::slice::from_ref(&self.turn))
    }

    fn known_transcript(&self) -> Result<Option<String>> {
        Ok(self.store.session(&self.session.id)?.and_then(|known| known.file))
    }

    /// No event marks a rewind, but the session goes on in a new transcript.
    fn follow_rewind(&self) -> Result<()> {
        let known = self.known_transcript()?;
        let Some((_, file)) =
            known.zip(self.session.file.as_ref()).filter(|(was, now)| was != *now)
        else {
            return Ok(());
        };
        let outline = ReadOptions { detail: Detail::Outline, ..ReadOptions::default() };
        // Showing nothing until the next reading is better than showing what was undone.
        let kept = transcript::read(file.as_ref(), &outline).map(|session| session.branch());
        self.store.set_branch(&self.session, &kept.unwrap_or_default())
    }
}
