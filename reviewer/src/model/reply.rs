//! The one rule for what counts as a reply, whichever back end brought it.

use super::rejection::quote;
use super::{Fault, ModelError, Reply};

/// The most that is read of one response. The longest reply that we allow is a twentieth of this.
pub const RESPONSE_LIMIT: usize = 4 << 20;

/// Why the model stopped writing.
pub enum Stop {
    Finished,
    CutOff,
    /// Holds the provider's explanation.
    Refused(String),
    /// A tool call, or a reason newer than this code.
    Other(String),
}

impl Stop {
    /// Providers name the same few reasons differently, and gateways pass on each other's names.
    pub fn named(reason: &str) -> Self {
        match reason {
            "end_turn" | "stop_sequence" | "stop" | "eos" | "eos_token" => Self::Finished,
            "max_tokens" | "model_context_window_exceeded" | "length" => Self::CutOff,
            "refusal" | "content_filter" => Self::Refused(reason.to_owned()),
            _ => Self::Other(reason.to_owned()),
        }
    }
}

impl Reply {
    /// The reply if it is whole, or else an error that keeps what the call cost.
    pub(super) fn ended_by(self, stop: Stop) -> Result<Self, ModelError> {
        let message = match stop {
            Stop::Finished if self.text.trim().is_empty() => "the reply was empty".to_owned(),
            Stop::Finished => {
                return Ok(Self { answered_by: self.answered_by.as_deref().map(quote), ..self });
            }
            Stop::CutOff => "the reply was cut off at the model's token limit".to_owned(),
            Stop::Refused(why) => format!("the model refused to answer ({})", quote(&why)),
            Stop::Other(why) => format!("the model stopped without answering ({})", quote(&why)),
        };
        Err(ModelError { fault: Fault::Unanswered, message, usage: self.usage })
    }
}
