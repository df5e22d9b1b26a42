//! Retries, the deadline and the shared pace, put once around every live back end.

use std::time::Duration;

use async_trait::async_trait;
use backon::{ExponentialBuilder, Retryable};

use super::gate::{Gate, LONGEST_WAIT};
use super::{Fault, Model, ModelError, Question, Reply};

const FIRST_BACKOFF: Duration = Duration::from_millis(400);
const RETRIES_AFTER_A_FAULT: usize = 3;
const RETRIES_AFTER_A_RATE_LIMIT: usize = 5;

/// One attempt at one prompt.
#[async_trait]
pub trait Backend: Send + Sync {
    async fn complete(&self, prompt: &str) -> Result<Reply, ModelError>;
}

pub struct Retrying {
    name: String,
    backend: Box<dyn Backend>,
    patience: Patience,
}

impl Retrying {
    pub fn new(name: String, backend: Box<dyn Backend>, deadline: Duration) -> Self {
        Self { name, backend, patience: Patience::new(deadline) }
    }
}

#[async_trait]
impl Model for Retrying {
    fn name(&self) -> &str {
        &self.name
    }

    async fn ask(&self, question: &Question) -> Result<Reply, ModelError> {
        self.patience.retry(|| self.backend.complete(&question.text)).await
    }
}

pub struct Patience {
    gate: Gate,
    deadline: Duration,
}

impl Patience {
    pub fn new(deadline: Duration) -> Self {
        Self { gate: Gate::new(), deadline }
    }

    pub async fn retry<T, Call>(&self, call: impl Fn() -> Call) -> Result<T, ModelError>
    where
        Call: Future<Output = Result<T, ModelError>>,
    {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_BACKOFF)
            .with_jitter()
            .without_max_times();
        let mut failures = 0;
        (|| self.attempt(call()))
            .retry(backoff)
            .when(|error| {
                failures += 1;
                failures <= retries_after(error.fault)
            })
            .adjust(|error, backoff| match error.fault {
                // The gate holds this call back, with all the others.
                Fault::RateLimited { retry_after: Some(_) } => Some(Duration::ZERO),
                _ => backoff,
            })
            .notify(|error, _| tracing::info!(fault = ?error.fault, "asking again"))
            .await
    }

    async fn attempt<T>(
        &self,
        call: impl Future<Output = Result<T, ModelError>>,
    ) -> Result<T, ModelError> {
        let pass = self.gate.enter().await?;
        let result = tokio::time::timeout(self.deadline, call).await.map_err(|_| self.late())?;
        match result.as_ref().map_err(|error| error.fault) {
            Ok(_) => self.gate.answered(),
            Err(Fault::RateLimited { retry_after }) => self.gate.limited(pass, retry_after)?,
            Err(_) => {}
        }
        result
    }

    /// Not retried: the provider may still be working on the call, and will bill it.
    fn late(&self) -> ModelError {
        let message = format!(
            "timed out with no reply after {:?}; a slow model needs a longer --timeout",
            self.deadline
        );
        ModelError::new(Fault::Unanswered, message)
    }
}

fn retries_after(fault: Fault) -> usize {
    match fault {
        Fault::Transient => RETRIES_AFTER_A_FAULT,
        Fault::RateLimited { retry_after: Some(wait) } if wait > LONGEST_WAIT => 0,
        Fault::RateLimited { .. } => RETRIES_AFTER_A_RATE_LIMIT,
        Fault::Overflow { .. } | Fault::Unpinned | Fault::Unanswered | Fault::Fatal => 0,
    }
}
