//! The fields of Codex's rows that matter here, and the text that it wraps around prompts.

use serde::Deserialize;

use crate::transcript::json::{Json, Nested};
use crate::transcript::log::IMAGE_ONLY;

/// Editors put their context first, and what the user typed under this heading.
const REQUEST_HEADING: &str = "## My request for Codex:";

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Row<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub timestamp: Json<'a>,
    pub ordinal: Json<'a>,
    pub payload: Option<Nested<Payload<'a>>>,
}

/// The fields of every kind of payload, and of the item that `item_completed` holds.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    #[serde(rename = "kind")]
    pub message_kind: Json<'a>,
    pub id: Json<'a>,
    pub forked_from_id: Json<'a>,
    pub source: Json<'a>,
    pub model_provider: Json<'a>,
    pub thread_settings: Json<'a>,
    pub cwd: Json<'a>,
    pub turn_id: Json<'a>,
    pub num_turns: Json<'a>,
    pub role: Json<'a>,
    pub phase: Json<'a>,
    pub message: Json<'a>,
    pub content: Json<'a>,
    pub last_agent_message: Json<'a>,
    pub error: Json<'a>,
    pub call_id: Json<'a>,
    pub namespace: Json<'a>,
    pub name: Json<'a>,
    pub arguments: Json<'a>,
    pub input: Json<'a>,
    pub action: Json<'a>,
    pub output: Json<'a>,
    pub success: Json<'a>,
    pub status: Json<'a>,
    pub changes: Json<'a>,
    pub server: Json<'a>,
    pub tool: Json<'a>,
    pub invocation: Json<'a>,
    pub item: Json<'a>,
    pub result: Json<'a>,
}

impl<'a> Payload<'a> {
    /// The id of the call that an event or item reports on.
    pub fn call(&self) -> Json<'a> {
        if self.call_id.exists() { self.call_id } else { self.id }
    }
}

pub fn request(message: &str) -> String {
    let request =
        message.split_once(REQUEST_HEADING).map_or(message, |(_, request)| request).trim();
    if request.is_empty() { IMAGE_ONLY } else { request }.to_owned()
}

/// Whether the host put this text in the user's mouth: `<environment_context>…` and its like.
pub fn is_injected(text: &str) -> bool {
    let text = text.trim();
    let tag = text.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
    text.starts_with("# AGENTS.md instructions")
        || tag.is_some_and(|tag| {
            text.ends_with(&format!("</{tag}>")) || tag.ends_with("image") || tag.contains('_')
        })
}
