//! Anthropic's Messages API.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::{Endpoint, Key, Provider};
use super::reply::Stop;
use super::retry::Backend;
use super::{Connection, ModelError, Reply, Usage};

/// Thinking counts against this, so it is far above the length of a note.
const REPLY_TOKENS: u32 = 16_000;

const PROVIDER: Provider = Provider {
    address: "https://api.anthropic.com",
    address_variable: "ANTHROPIC_BASE_URL",
    root: |address| format!("{}/v1", address.trim_end_matches("/v1")),
    key: Some(Key { variable: "ANTHROPIC_API_KEY", header: "x-api-key", prefix: "" }),
    headers: &[("anthropic-version", "2026-10-21")],
    remedy: "Check ANTHROPIC_API_KEY, the model's id and the account's billing and limits.",
};

pub struct Anthropic {
    pub endpoint: Endpoint,
    id: String,
}

impl Anthropic {
    pub fn connect(id: &str, connection: &Connection) -> Result<Self, ModelError> {
        Ok(Self { endpoint: Endpoint::new(&PROVIDER, connection)?, id: id.to_owned() })
    }

    /// No sampling, thinking or effort settings: each is refused by some current model.
    pub fn request(&self, prompt: &str) -> Value {
        json!({
            "model": self.id,
            "max_tokens": REPLY_TOKENS,
            "messages": [{"role": "user", "content": prompt}],
        })
    }
}

#[async_trait]
impl Backend for Anthropic {
    async fn complete(&self, prompt: &str) -> Result<Reply, ModelError> {
        self.endpoint.post::<Message>(&["messages"], &self.request(prompt)).await?.into_reply()
    }
}

#[derive(Deserialize)]
pub struct Message {
    content: Vec<Block>,
    model: Option<String>,
    stop_reason: Option<String>,
    stop_details: Option<Value>,
    usage: Option<Tokens>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
pub struct Tokens {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Message {
    pub fn into_reply(self) -> Result<Reply, ModelError> {
        let category = self.stop_details.as_ref().and_then(|details| details["category"].as_str());
        let stop = match (Stop::named(self.stop_reason.as_deref().unwrap_or("no reason")), category)
        {
            (Stop::Refused(why), Some(category)) => Stop::Refused(format!("{why}: {category}")),
            (stop, _) => stop,
        };
        let text = self.content.into_iter().filter_map(|block| match block {
            Block::Text { text } => Some(text),
            Block::Other => None,
        });
        let usage = self.usage.unwrap_or_default().into();
        Reply { text: text.collect(), usage, answered_by: self.model }.ended_by(stop)
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let prompt = [
            tokens.input_tokens,
            tokens.cache_creation_input_tokens,
            tokens.cache_read_input_tokens,
        ];
        Self {
            input_tokens: prompt.into_iter().flatten().fold(0, u64::saturating_add),
            cached_tokens: tokens.cache_read_input_tokens.unwrap_or(0),
            output_tokens: tokens.output_tokens.unwrap_or(0),
            cost_usd: None,
        }
    }
}
