//! Ollama's native API, the only one of its three that can be told not to cut a prompt short.

use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::http::{Endpoint, Provider};
use super::reply::Stop;
use super::retry::Backend;
use super::{Connection, Fault, ModelError, Reply, Usage};

const PORT: u16 = 11434;
/// Thinking counts against this, so it is far above the length of a note.
const REPLY_TOKENS: usize = 8192;
/// Low enough to overestimate the tokens in code and in Chinese.
const BYTES_PER_TOKEN: usize = 3;
const WINDOW_STEP: usize = 4096;

const PROVIDER: Provider = Provider {
    address: "127.0.0.1",
    address_variable: "OLLAMA_HOST",
    root,
    key: None,
    headers: &[],
    remedy: "Check the model's name with `ollama list`, or fetch it with `ollama pull`.",
};

/// `OLLAMA_HOST` may leave out the scheme, and with it the port.
fn root(address: &str) -> String {
    let address = address.trim_end_matches("/v1").trim_end_matches("/api");
    let has_port = address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    match (address.contains("://"), has_port) {
        (true, _) => format!("{address}/api"),
        (false, true) => format!("http://{address}/api"),
        (false, false) => format!("http://{address}:{PORT}/api"),
    }
}

pub struct Ollama {
    endpoint: Endpoint,
    id: String,
    /// Only grows, because each change makes Ollama load the model again.
    window: AtomicUsize,
}

impl Ollama {
    pub fn connect(id: &str, connection: &Connection) -> Result<Self, ModelError> {
        let endpoint = Endpoint::new(&PROVIDER, connection)?;
        Ok(Self { endpoint, id: id.to_owned(), window: 0.into() })
    }

    /// Ollama's default, 4,096 tokens on most machines, is smaller than a usual prompt.
    fn window_for(&self, prompt: &str) -> usize {
        let needed = (prompt.len() / BYTES_PER_TOKEN + REPLY_TOKENS).next_multiple_of(WINDOW_STEP);
        self.window.fetch_max(needed, Ordering::Relaxed).max(needed)
    }

    /// Less than was asked for when the model was trained on less.
    async fn granted_window(&self) -> Option<usize> {
        let running: Running = self.endpoint.get(&["ps"]).await.ok()?;
        let names = [self.id.clone(), format!("{}:latest", self.id)];
        running.models.into_iter().find(|model| names.contains(&model.name))?.context_length
    }
}

#[async_trait]
impl Backend for Ollama {
    async fn complete(&self, prompt: &str) -> Result<Reply, ModelError> {
        let request = json!({
            "model": self.id,
            "messages": [{"role": "user", "content": prompt}],
            "stream": false,
            // Both drop the start of the prompt unasked: one before the reply, one during it.
            "truncate": false,
            "shift": false,
            "options": {"num_ctx": self.window_for(prompt), "num_predict": REPLY_TOKENS},
        });
        match self.endpoint.post::<Chat>(&["chat"], &request).await {
            Ok(chat) => chat.into_reply(),
            Err(error @ ModelError { fault: Fault::Overflow { window: None }, .. }) => {
                let window = self.granted_window().await;
                Err(ModelError { fault: Fault::Overflow { window }, ..error })
            }
            Err(error) => Err(error),
        }
    }
}

#[derive(Deserialize)]
struct Chat {
    message: Message,
    model: Option<String>,
    done: bool,
    done_reason: Option<String>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
}

#[derive(Deserialize)]
struct Running {
    models: Vec<RunningModel>,
}

#[derive(Deserialize)]
struct RunningModel {
    name: String,
    context_length: Option<usize>,
}

impl Chat {
    fn into_reply(self) -> Result<Reply, ModelError> {
        let stop = match self.done_reason {
            _ if !self.done => Stop::CutOff,
            Some(reason) => Stop::named(&reason),
            None => Stop::Finished,
        };
        let usage = Usage {
            input_tokens: self.prompt_eval_count.unwrap_or(0),
            output_tokens: self.eval_count.unwrap_or(0),
            ..Usage::default()
        };
        let text = self.message.content.unwrap_or_default();
        Reply { text, usage, answered_by: self.model }.ended_by(stop)
    }
}
