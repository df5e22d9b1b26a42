//! The fields of Claude Code's rows that matter here. A row is decoded in one pass.

use serde::Deserialize;

use crate::transcript::json::{Content, Json, Nested};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Row<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub subtype: Json<'a>,
    pub uuid: Json<'a>,
    pub parent_uuid: Json<'a>,
    pub logical_parent_uuid: Json<'a>,
    pub session_id: Json<'a>,
    pub forked_from: Json<'a>,
    pub agent_id: Json<'a>,
    pub cwd: Json<'a>,
    pub timestamp: Json<'a>,
    pub is_sidechain: Json<'a>,
    pub is_meta: Json<'a>,
    pub is_compact_summary: Json<'a>,
    pub is_api_error_message: Json<'a>,
    pub origin: Json<'a>,
    pub turn_position: Json<'a>,
    pub message: Nested<Message<'a>>,
    pub tool_use_result: Json<'a>,
    pub attachment: Nested<Attachment<'a>>,
    pub data: Nested<Progress<'a>>,
    #[serde(rename = "parentToolUseID")]
    pub parent_tool_use_id: Json<'a>,
    pub operation: Json<'a>,
    pub reason: Json<'a>,
    pub content: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Json<'a>,
    pub model: Json<'a>,
    pub stop_reason: Json<'a>,
    pub content: Option<Content<Nested<Block<'a>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub text: Json<'a>,
    pub id: Json<'a>,
    pub name: Json<'a>,
    pub input: Json<'a>,
    pub tool_use_id: Json<'a>,
    pub is_error: Json<'a>,
    pub content: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub command_mode: Json<'a>,
    pub origin: Json<'a>,
    pub prompt: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub agent_id: Json<'a>,
    /// A row of the subagent's own conversation.
    pub message: Json<'a>,
}

impl<'a> Row<'a> {
    pub fn blocks(&self, kind: &'static str) -> impl Iterator<Item = &Block<'a>> {
        let blocks = match &self.message.0.content {
            Some(Content::Blocks(blocks)) => blocks.as_slice(),
            Some(Content::Text(_)) | None => &[],
        };
        blocks.iter().map(|block| &block.0).filter(move |block| block.kind.name() == kind)
    }

    pub fn has(&self, kind: &'static str) -> bool {
        self.blocks(kind).next().is_some()
    }

    pub fn text(&self) -> String {
        if let Some(Content::Text(text)) = &self.message.0.content {
            return text.clone();
        }
        self.blocks("text").filter_map(|block| block.text.text()).collect::<Vec<_>>().join("\n")
    }

    /// Whether the host wrote this reply in the model's place.
    pub fn is_synthetic(&self) -> bool {
        self.message.0.model.name() == "<synthetic>"
    }
}
