//! Replies obtained elsewhere, read from OpenAI's batch output format.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use async_trait::async_trait;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::Value;

use super::openai::Completion;
use super::rejection::{Rejection, quote};
use super::reply::RESPONSE_LIMIT;
use super::{Fault, Model, ModelError, Question, Reply};

type Answer = Result<Reply, ModelError>;

pub struct Replay {
    name: String,
    /// By review key, then by template.
    answers: HashMap<String, HashMap<String, Answer>>,
}

#[derive(Deserialize)]
struct Line {
    custom_id: String,
    response: Option<Response>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Response {
    status_code: Option<u16>,
    #[serde(default)]
    body: Value,
}

impl Replay {
    pub fn open(name: String, path: &Path) -> Result<Self, ModelError> {
        let mut replay = Self { name, answers: HashMap::new() };
        File::open(path).and_then(|file| replay.read(file)).map_err(|cause| {
            let message = format!("cannot read recorded replies from {}: {cause}", path.display());
            ModelError::new(Fault::Fatal, message)
        })?;
        Ok(replay)
    }

    fn read(&mut self, file: File) -> io::Result<()> {
        let mut text = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(file));
        let mut damaged = 0;
        let mut line = Vec::new();
        while text.by_ref().take(RESPONSE_LIMIT as u64).read_until(b'\n', &mut line)? > 0 {
            if line.len() == RESPONSE_LIMIT {
                return Err(io::Error::other(format!(
                    "a line is over {} MiB",
                    RESPONSE_LIMIT >> 20
                )));
            }
            match serde_json::from_slice(&line).ok().and_then(Line::into_answer) {
                Some((id, answer)) => self.keep(&id, answer),
                None => damaged += usize::from(!line.trim_ascii().is_empty()),
            }
            line.clear();
        }
        match damaged {
            0 => {}
            _ if self.answers.is_empty() => {
                return Err(io::Error::other(
                    "no line has a custom_id and a response. Pass the batch's output file, not the \
                     requests that --export wrote",
                ));
            }
            _ => tracing::warn!("{}: skipped {damaged} lines that are not replies", self.name),
        }
        Ok(())
    }

    /// A batch and its reruns can be joined in any order, so a failure never replaces a reply.
    fn keep(&mut self, id: &str, answer: Answer) {
        let (review, template) = split(id);
        let templates = self.answers.entry(review.to_owned()).or_default();
        if answer.is_ok() || !templates.contains_key(template) {
            templates.insert(template.to_owned(), answer);
        }
    }
}

#[async_trait]
impl Model for Replay {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_recorded(&self) -> bool {
        true
    }

    fn may_answer(&self, question_id: &str) -> bool {
        let (review, template) = split(question_id);
        self.answers.get(review).is_some_and(|templates| templates.contains_key(template))
    }

    async fn ask(&self, question: &Question) -> Answer {
        let (review, template) = split(&question.id);
        let templates = self.answers.get(review);
        if let Some(answer) = templates.and_then(|templates| templates.get(template)) {
            return answer.clone();
        }
        let message = match templates.and_then(|templates| templates.keys().min()) {
            Some(other) => format!(
                "the recorded reply for this turn answers another template ({}, not {template}); \
                 --export the request again",
                quote(other)
            ),
            None => {
                format!("no recorded reply for this turn ({}); --export its request", question.id)
            }
        };
        Err(ModelError::new(Fault::Unanswered, message))
    }
}

impl Line {
    fn into_answer(self) -> Option<(String, Answer)> {
        let answer = match (self.error, self.response) {
            (None, None) => return None,
            (Some(error), _) => Err(failed(None, &error)),
            (None, Some(Response { status_code: None | Some(200..300), body })) => {
                Completion::deserialize(&body)
                    .map_or_else(|_| Err(failed(None, &body)), Completion::into_reply)
            }
            (None, Some(Response { status_code, body })) => Err(failed(status_code, &body)),
        };
        Some((self.custom_id, answer))
    }
}

fn failed(status: Option<u16>, error: &Value) -> ModelError {
    Rejection::from_json(status, error).into_past_error("the recorded request")
}

/// Into the review key and the template's hash.
fn split(id: &str) -> (&str, &str) {
    id.rsplit_once('-').unwrap_or((id, ""))
}
