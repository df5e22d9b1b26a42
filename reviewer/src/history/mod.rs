//! What the store holds about some sessions, gathered for listings, reports and statistics.
//!
//! A resume or a branch copies turns. Each turn counts once, under the most recently active
//! session that holds it, because that one knows best what became of its notes.

mod branches;
mod diff;
mod notes;
mod stale;
mod stats;

use std::collections::HashMap;

use syk_prompt::{Outcome, Skip};

pub use diff::{DiffLine, LineKind, diff_lines};
pub use notes::{ListedNote, notes};
pub use stale::words;
pub use stats::{ModelUsed, NoteCounts, Outcomes, Period, Stats, Tally};

use self::branches::Branch;
use crate::store::{Evidence, IntentVersion, Result, Review, SessionInfo, Store, StoredEntry};

#[derive(Clone, Debug, Default)]
pub struct History {
    /// Least recently active first. One whose every turn counts under another is left out.
    pub sessions: Vec<SessionHistory>,
    /// In the order of [`notes`], withheld ones included.
    pub notes: Vec<ExplainedNote>,
}

#[derive(Clone, Debug)]
pub struct SessionHistory {
    pub info: SessionInfo,
    /// How many turns count here, reviewed or not.
    pub turns: usize,
    /// The latest review of each turn, with the turn's number.
    pub reviews: Vec<(usize, Review)>,
    /// Oldest first.
    pub intents: Vec<IntentVersion>,
    pub ledger: Vec<StoredEntry>,
}

/// A note with all that a reader needs to weigh it.
#[derive(Clone, Debug)]
pub struct ExplainedNote {
    pub listed: ListedNote,
    /// Its paths are relative to the repository, where they lie inside it.
    pub evidence: Evidence,
    /// The version that stood after the note's turn.
    pub intent: Option<IntentVersion>,
    /// What the agent logged in the note's turn.
    pub ledger: Vec<StoredEntry>,
}

impl History {
    pub fn load(store: &Store, sessions: &[SessionInfo]) -> Result<Self> {
        let branches = Branch::all(store, sessions)?;
        let notes = notes::with_evidence(store, &branches)?.into_iter();
        let claims = (branches.iter())
            .map(|branch| Ok((branch.session.id.as_str(), Claims::load(store, branch)?)))
            .collect::<Result<HashMap<_, _>>>()?;
        let claims_in = |session: &SessionInfo| &claims[session.id.as_str()];
        Ok(Self {
            notes: notes
                .map(|(listed, evidence)| claims_in(&listed.session).explain(listed, evidence))
                .collect(),
            sessions: (branches.iter())
                .map(|branch| SessionHistory::load(store, branch, claims_in(branch.session)))
                .collect::<Result<_>>()?,
        })
    }

    /// The notes that passed the checks.
    pub fn shown(&self) -> impl Iterator<Item = &ExplainedNote> {
        self.notes.iter().filter(|explained| explained.listed.note.was_shown())
    }

    /// How the turns ended, each by its latest review.
    pub fn outcomes(&self) -> Outcomes {
        self.sessions.iter().flat_map(SessionHistory::outcomes).collect()
    }
}

impl SessionHistory {
    pub fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.reviews.iter().map(|(_, review)| &review.outcome)
    }

    /// How many turns still wait for a review, as after a cap, a dry run or an interruption.
    pub fn waiting(&self) -> usize {
        let is_put_off = |outcome: &Outcome| {
            matches!(outcome, Outcome::Skipped(Skip::Capped(_) | Skip::Unsent(_)))
        };
        self.turns - self.outcomes().filter(|outcome| !is_put_off(outcome)).count()
    }

    fn load(store: &Store, branch: &Branch, claims: &Claims) -> Result<Self> {
        Ok(Self {
            info: branch.session.clone(),
            turns: branch.owned_turns(),
            reviews: branch.latest_reviews(store)?,
            intents: claims.intents.iter().filter(|kept| branch.owns(kept.turn)).cloned().collect(),
            ledger: claims.ledger.iter().filter(|kept| branch.owns(kept.turn)).cloned().collect(),
        })
    }
}

/// The claims along a whole branch, in turn order. A note may rest on those of a shared turn.
struct Claims {
    intents: Vec<IntentVersion>,
    ledger: Vec<StoredEntry>,
}

impl Claims {
    fn load(store: &Store, branch: &Branch) -> Result<Self> {
        let intents = store.intents(&branch.turns)?;
        Ok(Self {
            intents: intents.earlier.into_iter().chain(intents.current).collect(),
            ledger: store.ledger(&branch.turns)?,
        })
    }

    fn explain(&self, listed: ListedNote, evidence: Evidence) -> ExplainedNote {
        let turn = listed.note.turn;
        let so_far = &self.intents[..self.intents.partition_point(|version| version.turn <= turn)];
        let from_then = &self.ledger[self.ledger.partition_point(|entry| entry.turn < turn)..];
        ExplainedNote {
            intent: so_far.last().cloned(),
            ledger: from_then.iter().take_while(|entry| entry.turn == turn).cloned().collect(),
            listed,
            evidence,
        }
    }
}
