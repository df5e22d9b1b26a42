//! Anthropic's Message Batches: many questions at half price, answered within a day.

use std::collections::HashMap;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::anthropic::{Anthropic, Message};
use super::rejection::{Rejection, quote};
use super::reply::RESPONSE_LIMIT;
use super::retry::Patience;
use super::{Connection, Fault, ModelError, ModelSpec, Question, Reply};

/// Well under the API's 100,000 requests and 256 MB. JSON can spell a byte with six, and a batch is
/// held in memory.
const QUESTIONS_PER_BATCH: usize = 5_000;
const PROMPT_BYTES_PER_BATCH: usize = 32 << 20;
/// The longest reply that we allow, with its thinking.
const BYTES_PER_RESULT: usize = 128 << 10;
/// A batch is a large upload or download.
const SHORTEST_DEADLINE: Duration = Duration::from_secs(600);

pub struct Bulk {
    api: Anthropic,
    patience: Patience,
}

#[derive(Debug)]
pub enum Collected {
    Running {
        finished: usize,
        total: usize,
    },
    /// By question id. A question without an entry was not answered.
    Ended(HashMap<String, Result<Reply, ModelError>>),
}

impl Bulk {
    pub fn connect(spec: &ModelSpec, connection: &Connection) -> Result<Self, ModelError> {
        let ModelSpec::Anthropic(id) = spec else {
            let message = format!(
                "--bulk uses Anthropic's Message Batches, so it needs --model anthropic:ID, not \
                 {spec}. For OpenAI's Batch API or vLLM, use --export and --model replay:FILE."
            );
            return Err(ModelError::new(Fault::Fatal, message));
        };
        let api = Anthropic::connect(id, connection)?;
        Ok(Self { api, patience: Patience::new(connection.deadline.max(SHORTEST_DEADLINE)) })
    }

    /// The questions in order, in groups that each fit one batch.
    pub fn chunks(mut questions: &[Question]) -> Vec<&[Question]> {
        let mut chunks = Vec::new();
        while !questions.is_empty() {
            let mut bytes = 0;
            let fitting = questions.iter().take(QUESTIONS_PER_BATCH).take_while(|question| {
                bytes += question.text.len();
                bytes <= PROMPT_BYTES_PER_BATCH
            });
            let (chunk, rest) = questions.split_at(fitting.count().max(1));
            chunks.push(chunk);
            questions = rest;
        }
        chunks
    }

    /// Returns the batch's id. Question ids must differ. Only a rate limit is retried: after a lost
    /// response the batch may exist, and a second one would be billed too.
    pub async fn submit(&self, questions: &[Question]) -> Result<String, ModelError> {
        let request =
            |it: &Question| json!({"custom_id": it.id, "params": self.api.request(&it.text)});
        let body = HashMap::from([("requests", questions.iter().map(request).collect::<Vec<_>>())]);
        let submit = || async {
            let created = self.api.endpoint.post::<Batch>(&["messages", "batches"], &body).await;
            created.map_err(|error| match error.fault {
                Fault::Transient => ModelError::new(
                    Fault::Unanswered,
                    format!(
                        "{error}. The batch may still have been created; look for it in the Claude \
                         Console before you submit again."
                    ),
                ),
                _ => error,
            })
        };
        Ok(self.patience.retry(submit).await?.id)
    }

    pub async fn collect(&self, id: &str) -> Result<Collected, ModelError> {
        let endpoint = &self.api.endpoint;
        let path = ["messages", "batches", id];
        let batch: Batch = self.patience.retry(|| endpoint.get(&path)).await?;
        let total = batch.request_counts.values().copied().fold(0, usize::saturating_add);
        if batch.processing_status != "ended" {
            let finished = total - batch.request_counts.get("processing").unwrap_or(&0);
            return Ok(Collected::Running { finished, total });
        }
        // Not the batch's `results_url`, which could lead the key to another address.
        let path = ["messages", "batches", id, "results"];
        let limit = RESPONSE_LIMIT + total.min(QUESTIONS_PER_BATCH) * BYTES_PER_RESULT;
        let results = self.patience.retry(|| endpoint.download(&path, limit)).await?;
        let lines = results.split(|byte| *byte == b'\n');
        let lines = lines.filter_map(|line| serde_json::from_slice::<Line>(line).ok());
        Ok(Collected::Ended(lines.map(|line| (line.custom_id, line.result.into_reply())).collect()))
    }
}

#[derive(Deserialize)]
struct Batch {
    id: String,
    #[serde(default)]
    processing_status: String,
    #[serde(default)]
    request_counts: HashMap<String, usize>,
}

#[derive(Deserialize)]
struct Line {
    custom_id: String,
    result: Ending,
}

#[derive(Deserialize)]
struct Ending {
    #[serde(rename = "type")]
    kind: String,
    message: Option<Message>,
    error: Option<Value>,
}

impl Ending {
    fn into_reply(self) -> Result<Reply, ModelError> {
        match (self.message, self.error) {
            (_, Some(error)) => {
                Err(Rejection::from_json(None, &error).into_past_error("the batched request"))
            }
            (Some(message), None) => message.into_reply(),
            (None, None) => {
                let message = format!("the batch ended with this request {}", quote(&self.kind));
                Err(ModelError::new(Fault::Unanswered, message))
            }
        }
    }
}
