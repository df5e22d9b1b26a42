//! The session's own model, reached by sending the question back to the client.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;

use super::call_log::CallLog;
use super::peer::Peer;
use super::protocol::{Answer, Ask, HostUsage};
use crate::model::{Fault, Model, ModelError, Question, Reply, Usage};

const DEADLINE: Duration = Duration::from_secs(180);
/// Lets the host's own timeout, which also cancels the request, come first.
const GRACE: Duration = Duration::from_secs(10);
/// Room for thinking and a note. A pinned question keeps the conversation's limit instead, since
/// another limit can change the thinking budget and so miss the cache.
const STANDALONE_TOKENS: u64 = 16_000;

pub struct HostModel {
    pub peer: Peer,
    pub call_log: Option<PathBuf>,
}

#[async_trait]
impl Model for HostModel {
    fn name(&self) -> &str {
        "host"
    }

    fn holds_conversation(&self) -> bool {
        true
    }

    async fn ask(&self, question: &Question) -> Result<Reply, ModelError> {
        let ask = Ask {
            prompt: question.text.clone(),
            up_to: question.pin.clone(),
            max_tokens: question.pin.is_none().then_some(STANDALONE_TOKENS),
            timeout_ms: DEADLINE.as_millis() as u64,
        };
        let log = self.call_log.as_deref().map(CallLog::from_end);
        let asked = tokio::time::timeout(DEADLINE + GRACE, self.peer.request("ask", &ask));
        let answer = match asked.await {
            Ok(Ok(result)) => serde_json::from_value(result).map_err(|cause| {
                ModelError::new(Fault::Fatal, format!("cannot read the host's answer: {cause}"))
            })?,
            Ok(Err(cause)) => Answer::Unsent { cause },
            Err(_) => Answer::Aborted,
        };
        let stop_reason = match (&answer, log) {
            (Answer::Text { text, .. }, Some(log)) if !text.is_empty() => log.stop_reason().await,
            _ => None,
        };
        reply(&ask, answer, stop_reason.as_deref())
    }
}

fn reply(ask: &Ask, answer: Answer, stop_reason: Option<&str>) -> Result<Reply, ModelError> {
    let is_pinned = ask.up_to.is_some();
    match answer {
        Answer::Text { text, model, usage } => {
            let usage = Usage::from(usage);
            let is_at_limit = ask.max_tokens.is_some_and(|limit| usage.output_tokens >= limit);
            let problem = match stop_reason.or(is_at_limit.then_some("max_tokens")) {
                Some("refusal") => "the model declined to review",
                Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => {
                    "the model's reply was cut off"
                }
                Some("tool_use") => "the model tried to use a tool",
                _ if text.trim().is_empty() => "the model's reply had no text",
                _ => return Ok(Reply { text, usage, answered_by: model }),
            };
            Err(ModelError { usage, ..ModelError::new(Fault::Unanswered, problem) })
        }
        Answer::ApiError { status, error } => {
            // The API took the conversation a moment ago, so it is the question that overflows.
            let fault = match status {
                Some(400 | 413) if is_pinned => Fault::Overflow { window: None },
                _ => Fault::Unanswered,
            };
            let cause = match status {
                Some(status) => format!("the API answered {status} ({})", error.replace('_', " ")),
                None => "the API could not be reached".to_owned(),
            };
            Err(ModelError::new(fault, cause))
        }
        Answer::Aborted => {
            Err(ModelError::new(Fault::Transient, "the model timed out or was interrupted"))
        }
        Answer::Unsent { cause } => {
            let fault = if is_pinned { Fault::Unpinned } else { Fault::Fatal };
            Err(ModelError::new(fault, format!("the host would not ask its model: {cause}")))
        }
    }
}

impl From<HostUsage> for Usage {
    fn from(counted: HostUsage) -> Self {
        let cached_tokens = counted.cache_read_input_tokens;
        let uncached = counted.input_tokens.saturating_add(counted.cache_creation_input_tokens);
        let input_tokens = uncached.saturating_add(cached_tokens);
        Self { input_tokens, cached_tokens, output_tokens: counted.output_tokens, cost_usd: None }
    }
}
