//! JSON-RPC 2.0 with the client, one message a line.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::protocol::Notification;
use crate::config::SettingsError;
use crate::store::StoreError;

/// The client, as any thread can reach it.
#[derive(Clone)]
pub struct Peer(Arc<Shared>);

struct Shared {
    outgoing: mpsc::UnboundedSender<String>,
    next_id: AtomicU64,
    awaited: Mutex<HashMap<u64, oneshot::Sender<Result<Value, String>>>>,
}

/// A call from the client. One with no id wants no reply.
pub struct Call {
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
}

#[derive(Deserialize)]
struct Message {
    id: Option<Value>,
    method: Option<String>,
    params: Option<Value>,
    #[serde(default)]
    result: Value,
    error: Option<Value>,
}

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("the line is not JSON: {0}")]
    Unparsed(String),
    #[error("{0}")]
    Invalid(String),
    #[error("there is no method `{0}`")]
    UnknownMethod(String),
    #[error("{0}")]
    BadParams(String),
    #[error("call `{0}` first")]
    TooEarly(&'static str),
    #[error(
        "this syk speaks protocol {ours} and its client speaks {theirs}; \
         run `syk install claude-code` and restart Claude Code"
    )]
    OtherVersion { ours: u32, theirs: u32 },
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

impl CallError {
    fn code(&self) -> i32 {
        match self {
            Self::Unparsed(_) => -32700,
            Self::Invalid(_) => -32600,
            Self::UnknownMethod(_) => -32601,
            Self::BadParams(_) => -32602,
            Self::Store(_) | Self::Settings(_) => -32000,
            Self::OtherVersion { .. } => -32001,
            Self::TooEarly(_) => -32002,
        }
    }
}

impl Peer {
    /// Also returns the lines to write to the client.
    pub fn new() -> (Self, mpsc::UnboundedReceiver<String>) {
        let (outgoing, lines) = mpsc::unbounded_channel();
        let shared = Shared { outgoing, next_id: AtomicU64::new(1), awaited: Mutex::default() };
        (Self(Arc::new(shared)), lines)
    }

    /// Returns the line's call. A reply goes to whoever awaits it, and a bad line gets its error.
    pub fn receive(&self, line: &[u8]) -> Option<Call> {
        if line.trim_ascii().is_empty() {
            return None;
        }
        let message = serde_json::from_slice(line)
            .map_err(|cause| CallError::Unparsed(cause.to_string()))
            .and_then(|json: Value| match json {
                Value::Object(_) => serde_json::from_value(json)
                    .map_err(|cause| CallError::Invalid(cause.to_string())),
                _ => Err(CallError::Invalid("a line must hold one JSON object".to_owned())),
            });
        match message {
            Ok(Message { id, method: Some(method), params, .. }) => {
                return Some(Call { id, method, params: params.unwrap_or_else(|| json!({})) });
            }
            Ok(Message { id: Some(id), result, error, .. }) => {
                if let Some(waiter) = id.as_u64().and_then(|id| self.awaited().remove(&id)) {
                    let cause = |error: Value| error["message"].as_str().unwrap_or("").to_owned();
                    let _ = waiter.send(error.map(cause).map_or(Ok(result), Err));
                }
            }
            Ok(_) => self.refuse(CallError::Invalid("a call needs a `method`".to_owned())),
            Err(error) => self.refuse(error),
        }
        None
    }

    /// Answers a line whose id cannot be told.
    fn refuse(&self, error: CallError) {
        self.reply(Some(Value::Null), Err(error));
    }

    pub fn reply(&self, id: Option<Value>, reply: Result<Value, CallError>) {
        match (id, reply) {
            (Some(id), Ok(result)) => self.send(json!({"id": id, "result": result})),
            (Some(id), Err(error)) => {
                let error = json!({"code": error.code(), "message": error.to_string()});
                self.send(json!({"id": id, "error": error}));
            }
            (None, Ok(_)) => {}
            (None, Err(error)) => tracing::warn!(%error, "a notification failed"),
        }
    }

    pub fn notify(&self, notification: Notification) {
        self.send(json!(notification));
    }

    pub fn changed(&self) {
        self.notify(Notification::Changed {});
    }

    /// The client's result, or its error's message.
    pub async fn request(&self, method: &str, params: impl Serialize) -> Result<Value, String> {
        let id = self.0.next_id.fetch_add(1, Ordering::Relaxed);
        let (waiter, reply) = oneshot::channel();
        self.awaited().insert(id, waiter);
        self.send(json!({"id": id, "method": method, "params": params}));
        reply.await.map_err(|cause| cause.to_string())?
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // No one is listening once the service is on its way out.
        let _ = self.0.outgoing.send(format!("{message}\n"));
    }

    fn awaited(&self) -> MutexGuard<'_, HashMap<u64, oneshot::Sender<Result<Value, String>>>> {
        self.0.awaited.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
