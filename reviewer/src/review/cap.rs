//! Limits on what reviews may spend.

use jiff::ZonedDateTime;

use crate::config::DailyCap;
use crate::model::Question;
use crate::store::{Allowance, Spent};

/// Code runs near four bytes a token, so three errs towards stopping early.
const BYTES_PER_TOKEN: u64 = 3;
/// A note, and some thinking before it.
const EXPECTED_REPLY_TOKENS: u64 = 500;

#[derive(Clone, Debug)]
pub enum Cap {
    /// Shared by every process, for the local calendar day.
    Daily(DailyCap),
    /// For one run and its clones.
    Run { id: u64, tokens: u64 },
}

impl Cap {
    pub fn for_run(tokens: u64) -> Self {
        Self::Run { id: fastrand::u64(..), tokens }
    }

    pub fn allowance(&self) -> Allowance {
        match *self {
            Self::Daily(DailyCap { reviews, tokens }) => Allowance {
                account: ZonedDateTime::now().date().to_string(),
                name: "the daily cap",
                limit: Spent { reviews, tokens },
            },
            Self::Run { id, tokens } => Allowance {
                account: format!("run {id:016x}"),
                name: "this run's cap",
                limit: Spent { reviews: u64::MAX, tokens },
            },
        }
    }
}

/// What to set aside for a call. It needs no tokenizer, which a live review may never load.
pub fn expected_tokens(question: &Question) -> u64 {
    question.text.len() as u64 / BYTES_PER_TOKEN + EXPECTED_REPLY_TOKENS
}
