//! Asking until the question fits. Retries for other faults belong to the model.

use std::time::Instant;

use syk_prompt::{Form, count_tokens};

use super::Reviewer;
use super::context::Context;
use crate::model::{Fault, Model, ModelError, Question};
use crate::store::Call;

/// Enough to halve the default budget down to the question alone.
const MOST_ATTEMPTS: usize = 5;

impl Reviewer {
    /// Returns the reply's text, and the record of all that it took to get it.
    pub(super) async fn ask(
        &self,
        context: &Context<'_>,
        mut question: Question,
        model: &dyn Model,
    ) -> (Result<String, ModelError>, Call) {
        let started = Instant::now();
        let mut call = Call {
            model: model.name().to_owned(),
            recorded: model.is_recorded(),
            template: self.template.hash(),
            ..Call::default()
        };
        let mut attempts = 1..MOST_ATTEMPTS;
        let reply = loop {
            match model.ask(&question).await {
                Ok(reply) => {
                    call.usage += reply.usage;
                    call.answered_by = reply.answered_by;
                    break Ok(reply.text);
                }
                Err(error) => {
                    call.usage += error.usage;
                    match attempts.next().and_then(|_| self.reword(context, &question, error.fault))
                    {
                        Some(next) => question = next,
                        None => break Err(error),
                    }
                }
            }
        };
        call.milliseconds = started.elapsed().as_millis() as u64;
        let priced = self.prices.get(model.name()).map(|prices| prices.cost(&call.usage));
        call.usage.cost_usd = call.usage.cost_usd.or(priced);
        (reply, call)
    }

    /// A question that may work where `refused` did not.
    fn reword(&self, context: &Context, refused: &Question, fault: Fault) -> Option<Question> {
        let budget = match (fault, &refused.pin) {
            (Fault::Unpinned | Fault::Overflow { .. }, Some(_)) => self.budget,
            (Fault::Overflow { window }, None) => {
                let size = count_tokens(&refused.text);
                // The model's tokenizer is not ours, and its reply needs room too.
                window.map_or(size / 2, |window| window.min(size) * 2 / 3)
            }
            _ => return None,
        };
        tracing::debug!(?fault, budget, "asking again with a standalone prompt");
        Some(self.render(context, Form::Standalone, budget)).filter(|next| next != refused)
    }
}
