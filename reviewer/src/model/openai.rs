//! Chat Completions, as OpenAI, vLLM, llama.cpp and gateways serve it.

use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::{Endpoint, Key, Provider};
use super::reply::Stop;
use super::retry::Backend;
use super::{Connection, Fault, ModelError, ModelSpec, Question, Reply, Usage};

/// Reasoning counts against this, so it is far above the length of a note.
const REPLY_TOKENS: u32 = 25_000;
const CAP_FIELD: &str = "max_completion_tokens";
/// Stands in an exported request when no model was named, since the format requires one.
const UNNAMED_MODEL: &str = "MODEL";

const PROVIDER: Provider = Provider {
    address: "https://api.openai.com/v1",
    address_variable: "OPENAI_BASE_URL",
    root: str::to_owned,
    key: Some(Key { variable: "OPENAI_API_KEY", header: "authorization", prefix: "Bearer " }),
    headers: &[],
    remedy: "Check OPENAI_API_KEY, the model's id, the account's billing and limits, and that any \
        --base-url ends in /v1.",
};

pub struct Openai {
    endpoint: Endpoint,
    id: String,
    refuses_cap: AtomicBool,
}

impl Openai {
    pub fn connect(id: &str, connection: &Connection) -> Result<Self, ModelError> {
        let endpoint = Endpoint::new(&PROVIDER, connection)?;
        Ok(Self { endpoint, id: id.to_owned(), refuses_cap: false.into() })
    }

    async fn post(&self, body: &Value) -> Result<Completion, ModelError> {
        self.endpoint.post(&["chat", "completions"], body).await
    }

    /// vLLM counts the cap against the window, and some models allow less. No shorter prompt would
    /// satisfy either, and without the cap both apply their own, lower one.
    async fn post_with_cap_if_taken(&self, body: Value) -> Result<Completion, ModelError> {
        if !self.refuses_cap.load(Ordering::Relaxed) {
            let mut capped = body.clone();
            capped[CAP_FIELD] = REPLY_TOKENS.into();
            match self.post(&capped).await {
                Err(error) if blames_cap(&error) => self.refuses_cap.store(true, Ordering::Relaxed),
                result => return result,
            }
        }
        self.post(&body).await
    }
}

#[async_trait]
impl Backend for Openai {
    async fn complete(&self, prompt: &str) -> Result<Reply, ModelError> {
        let completion = self.post_with_cap_if_taken(request(&self.id, prompt)).await?;
        if completion.system_fingerprint.as_deref() == Some("fp_ollama") {
            let message = format!(
                "this server is Ollama, whose OpenAI endpoint cuts long prompts without saying so. \
                 Pass --model ollama:{} instead.",
                self.id
            );
            return Err(ModelError::new(Fault::Fatal, message));
        }
        completion.into_reply()
    }
}

fn blames_cap(error: &ModelError) -> bool {
    let cap = REPLY_TOKENS.to_string();
    let mut words = error.message.split(|c: char| !c.is_alphanumeric() && c != '_');
    matches!(error.fault, Fault::Overflow { .. } | Fault::Unanswered)
        && words.any(|word| word == cap || word == CAP_FIELD)
}

/// No sampling settings: reasoning models refuse them.
fn request(id: &str, prompt: &str) -> Value {
    json!({"model": id, "messages": [{"role": "user", "content": prompt}]})
}

/// One line of OpenAI's batch input, which vLLM's batch runner reads too. It has no cap on the
/// reply, since a runner that refuses the cap cannot be asked again without it.
pub fn batch_request(question: &Question, model: Option<&ModelSpec>) -> Value {
    json!({
        "custom_id": question.id,
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": request(model.and_then(ModelSpec::id).unwrap_or(UNNAMED_MODEL), &question.text),
    })
}

#[derive(Deserialize)]
pub struct Completion {
    choices: Vec<Choice>,
    model: Option<String>,
    system_fingerprint: Option<String>,
    usage: Option<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Message {
    content: Option<Content>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Value>),
}

#[derive(Default, Deserialize)]
struct Tokens {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<PromptTokens>,
    /// In dollars. Gateways such as OpenRouter add it.
    #[serde(default)]
    cost: Value,
}

#[derive(Deserialize)]
struct PromptTokens {
    cached_tokens: Option<u64>,
}

impl Completion {
    pub fn into_reply(self) -> Result<Reply, ModelError> {
        let Choice { message, finish_reason } = self.choices.into_iter().next().unwrap_or_default();
        let stop = match message.refusal.filter(|why| !why.is_empty()) {
            Some(why) => Stop::Refused(why),
            None => finish_reason.as_deref().map_or(Stop::Finished, Stop::named),
        };
        let text = message.content.map_or_default(Content::into_text);
        let usage = self.usage.unwrap_or_default().into();
        Reply { text, usage, answered_by: self.model }.ended_by(stop)
    }
}

impl Content {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Parts(parts) => parts
                .iter()
                .filter(|part| part["type"] == "text")
                .filter_map(|part| part["text"].as_str())
                .collect(),
        }
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let cached = tokens.prompt_tokens_details.and_then(|details| details.cached_tokens);
        Self {
            input_tokens: tokens.prompt_tokens.unwrap_or(0),
            cached_tokens: cached.unwrap_or(0),
            output_tokens: tokens.completion_tokens.unwrap_or(0),
            cost_usd: tokens.cost.as_f64(),
        }
    }
}
