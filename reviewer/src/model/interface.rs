//! What the reviewer asks of a model, and the ways that can go wrong.

use std::ops::AddAssign;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

#[async_trait]
pub trait Model: Send + Sync {
    /// As `--model` spells it. Reviews are stored under this name.
    fn name(&self) -> &str;

    /// Whether replies were obtained earlier, so that asking costs nothing.
    fn is_recorded(&self) -> bool {
        false
    }

    /// False where asking is sure to fail, as for a question that a recording leaves out.
    fn may_answer(&self, _question_id: &str) -> bool {
        true
    }

    /// Whether the model already holds the conversation, and so can take a pinned question.
    fn holds_conversation(&self) -> bool {
        false
    }

    /// A whole, non-empty reply. One that was cut off, refused or empty is an error.
    async fn ask(&self, question: &Question) -> Result<Reply, ModelError>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// Matches a recorded reply to its question. At most 64 of `A-Z a-z 0-9 _ -`, as batch APIs
    /// require.
    pub id: String,
    /// The whole prompt, sent as one user message.
    pub text: String,
    /// The row of the host's conversation that `text` follows. Absent when `text` stands alone.
    pub pin: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub text: String,
    pub usage: Usage,
    /// The model that answered, where the provider names it.
    pub answered_by: Option<String>,
}

/// As the provider reports it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// The whole prompt, cached part included.
    pub input_tokens: u64,
    /// The part of the prompt that was read from a cache.
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub fault: Fault,
    /// For the user: the cause, and the next step where there is one.
    pub message: String,
    /// What the failed call still cost.
    pub usage: Usage,
}

/// What the caller should do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The same question may work later.
    Transient,
    /// Every call to this model should wait.
    RateLimited { retry_after: Option<Duration> },
    /// A shorter question may work. Holds the model's window in tokens, where it was given.
    Overflow { window: Option<usize> },
    /// The host no longer holds the pinned row. A standalone question may work.
    Unpinned,
    /// This question has no usable answer. Others may.
    Unanswered,
    /// No question will work: a bad key, a spend cap, an unknown model, a missing program.
    Fatal,
}

impl ModelError {
    pub fn new(fault: Fault, message: impl Into<String>) -> Self {
        Self { fault, message: message.into(), usage: Usage::default() }
    }
}

impl Usage {
    /// The tokens that count towards a cap. Cache reads cost a tenth or less and are left out.
    pub fn fresh_tokens(&self) -> u64 {
        self.input_tokens.saturating_sub(self.cached_tokens).saturating_add(self.output_tokens)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cost_usd = self.cost_usd.into_iter().chain(other.cost_usd).reduce(|a, b| a + b);
    }
}
