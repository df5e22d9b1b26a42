//! The one call that runs the other way: the service asks the host's own model.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Ask {
    pub prompt: String,
    /// Send the conversation up to this row before the prompt. Null when the prompt stands alone.
    pub up_to: Option<String>,
    /// Null to keep the conversation's own limit.
    pub max_tokens: Option<u64>,
    pub timeout_ms: u64,
}

#[derive(Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Answer {
    Text {
        text: String,
        model: Option<String>,
        #[serde(default)]
        usage: HostUsage,
    },
    ApiError {
        status: Option<u16>,
        error: String,
    },
    Aborted,
    /// The host would not send it, as when it no longer holds the row.
    Unsent {
        cause: String,
    },
}

/// As the Messages API counts: `input_tokens` leaves out what was cached.
#[derive(Clone, Copy, Default, Deserialize, TS)]
#[serde(default)]
pub struct HostUsage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_input_tokens: u64,
    pub cache_creation_input_tokens: u64,
}
