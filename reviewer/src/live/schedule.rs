//! Which turns are due a review, and which of them go together.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use syk_prompt::{Ending, ReviewKey, Turn, TurnKey};

/// The turns that ended while the service watched, each with the key it was last dealt with under.
/// Older turns are left to `syk review`.
#[derive(Default)]
pub struct Schedule(HashMap<TurnKey, Option<ReviewKey>>);

#[derive(Debug, PartialEq)]
pub enum Due {
    /// By index.
    Review(RangeInclusive<usize>),
    /// The turn was cut short, and waits for the next.
    Wait(usize),
}

impl Due {
    pub fn turns(&self) -> RangeInclusive<usize> {
        match self {
            Self::Review(turns) => turns.clone(),
            Self::Wait(turn) => *turn..=*turn,
        }
    }
}

impl Schedule {
    pub fn watch(&mut self, turn: &TurnKey) {
        self.0.entry(turn.clone()).or_default();
    }

    /// For changes that the review key does not show.
    pub fn reopen(&mut self, turn: &TurnKey) {
        self.0.insert(turn.clone(), None);
    }

    /// Oldest first. A turn comes up again if a background agent adds to it.
    pub fn take_due(&mut self, turns: &[Turn], running: Option<&TurnKey>) -> Vec<Due> {
        let mut is_due = |turn: &Turn| {
            let dealt_with = self.0.get_mut(&turn.key).filter(|_| Some(&turn.key) != running);
            dealt_with.is_some_and(|key| key.replace(turn.review_key()) != *key)
        };
        let indexes: Vec<usize> = (0..turns.len()).filter(|&index| is_due(&turns[index])).collect();
        let mut due = Vec::new();
        for run in indexes.chunk_by(|a, b| a + 1 == *b) {
            let whole = run.iter().rposition(|&index| !is_cut_short(&turns[index]));
            let (reviewed, waiting) = run.split_at(whole.map_or(0, |last| last + 1));
            due.extend(reviewed.last().map(|&last| Due::Review(run[0]..=last)));
            due.extend(waiting.iter().copied().map(Due::Wait));
        }
        due
    }
}

fn is_cut_short(turn: &Turn) -> bool {
    matches!(turn.ending, Ending::Interrupted | Ending::Errored)
}
