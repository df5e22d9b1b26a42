//! The closing lines of a run.

use std::collections::{BTreeSet, HashSet};

use syk_prompt::{Outcome, ReviewKey, Skip};
use syk_reviewer::history::Outcomes;
use syk_reviewer::model::Usage;
use syk_reviewer::review::{Provenance, Reviewed};

use crate::terminal::{counted, spending, turns_by_outcome};

/// `--json` has them all.
pub const FAILURES_SHOWN: usize = 3;

#[derive(Default)]
pub struct Tally {
    /// Copies of a turn count once.
    seen: HashSet<ReviewKey>,
    outcomes: Outcomes,
    calls: usize,
    usage: Usage,
    stored: usize,
    recorded: BTreeSet<String>,
    pub held: usize,
    held_tokens: usize,
    /// Why some turns were left for a later run.
    postponed: BTreeSet<String>,
    pub failures: BTreeSet<String>,
}

impl Tally {
    /// Says whether this is the first copy of the turn.
    pub fn count(&mut self, reviewed: &Reviewed, prompt_tokens: Option<usize>) -> bool {
        let Reviewed { review, provenance } = reviewed;
        let recorded = review.call.as_ref().filter(|call| call.recorded);
        self.recorded.extend(recorded.map(|call| call.model.clone()));
        if matches!(provenance, Provenance::Asked(_)) && recorded.is_none() {
            self.calls += 1;
            self.usage += review.usage();
        }
        if let Some(tokens) = prompt_tokens {
            (self.held, self.held_tokens) = (self.held + 1, self.held_tokens + tokens);
        }
        if !self.seen.insert(review.key.clone()) {
            return false;
        }
        self.outcomes.extend([&review.outcome]);
        self.stored += usize::from(reviewed.is_stored());
        match &review.outcome {
            Outcome::Failed(cause) => self.failures.insert(cause.clone()),
            Outcome::Skipped(skip @ (Skip::Capped(_) | Skip::Awaited(_))) => {
                self.postponed.insert(skip.to_string())
            }
            _ => false,
        };
        true
    }

    pub fn closing_lines(&self) -> Vec<String> {
        let outcomes = turns_by_outcome(&self.outcomes);
        let spent = match self.calls {
            0 => "No tokens spent".to_owned(),
            calls => format!("{}, {}", counted(calls, "call"), spending(&self.usage)),
        };
        let stored = (self.stored > 0)
            .then(|| format!("; {} already stored", counted(self.stored, "review")));
        let mut lines = vec![format!("{outcomes}. {spent}{}.", stored.unwrap_or_default())];
        if self.held > 0 {
            let (prompts, tokens) =
                (counted(self.held, "prompt"), counted(self.held_tokens, "token"));
            lines.push(format!("{prompts} to send, {tokens} in all."));
        }
        let replayed = |model| format!("Recorded replies, not a live model: {model}.");
        lines.extend(self.recorded.iter().map(replayed));
        lines.extend(self.postponed.iter().map(|why| format!("Left for the next run: {why}.")));
        lines
    }
}
