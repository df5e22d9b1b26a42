//! How the user names a model and says where it is.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use serde::Deserialize;

use super::Environment;

pub const HOW_TO_GET_A_MODEL: &str = "Name a model with --model: claude or codex (your own \
    signed-in CLI), anthropic:ID (with ANTHROPIC_API_KEY), openai:ID (with OPENAI_API_KEY, or \
    --base-url for a local server), ollama:NAME, or replay:FILE (replies to requests written with \
    --export).";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub enum ModelSpec {
    /// Without an alias, the CLI's own default.
    Claude(Option<String>),
    /// Without an id, the CLI's own default.
    Codex(Option<String>),
    Anthropic(String),
    Openai(String),
    Ollama(String),
    Replay(PathBuf),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a model. {HOW_TO_GET_A_MODEL}")]
pub struct SpecError(String);

#[derive(Clone, Debug)]
pub struct Connection {
    /// Replaces the provider's own address. The CLI back ends follow their own settings.
    pub base_url: Option<String>,
    /// How long one attempt may take. Waiting for a rate limit is not counted.
    pub deadline: Duration,
    pub environment: Environment,
}

impl Default for Connection {
    fn default() -> Self {
        Self {
            base_url: None,
            deadline: Duration::from_secs(120),
            environment: Environment::Inherited,
        }
    }
}

impl ModelSpec {
    /// The provider's own name for the model.
    pub fn id(&self) -> Option<&str> {
        match self {
            Self::Claude(id) | Self::Codex(id) => id.as_deref(),
            Self::Anthropic(id) | Self::Openai(id) | Self::Ollama(id) => Some(id),
            Self::Replay(_) => None,
        }
    }
}

impl FromStr for ModelSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        match text.split_once(':') {
            None if text == "claude" => Ok(Self::Claude(None)),
            None if text == "codex" => Ok(Self::Codex(None)),
            Some(("claude", id)) if is_id(id) => Ok(Self::Claude(Some(id.into()))),
            Some(("codex", id)) if is_id(id) => Ok(Self::Codex(Some(id.into()))),
            Some(("anthropic", id)) if is_id(id) => Ok(Self::Anthropic(id.into())),
            Some(("openai", id)) if is_id(id) => Ok(Self::Openai(id.into())),
            Some(("ollama", id)) if is_id(id) => Ok(Self::Ollama(id.into())),
            Some(("replay", file)) if !file.is_empty() => Ok(Self::Replay(file.into())),
            _ => Err(SpecError(text.to_owned())),
        }
    }
}

/// An id is passed to programs, where a leading dash would make it an option.
fn is_id(id: &str) -> bool {
    !id.trim().is_empty() && !id.starts_with('-') && !id.contains(char::is_control)
}

impl TryFrom<String> for ModelSpec {
    type Error = SpecError;

    fn try_from(text: String) -> Result<Self, SpecError> {
        text.parse()
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Claude(None) => write!(out, "claude"),
            Self::Codex(None) => write!(out, "codex"),
            Self::Claude(Some(alias)) => write!(out, "claude:{alias}"),
            Self::Codex(Some(id)) => write!(out, "codex:{id}"),
            Self::Anthropic(id) => write!(out, "anthropic:{id}"),
            Self::Openai(id) => write!(out, "openai:{id}"),
            Self::Ollama(id) => write!(out, "ollama:{id}"),
            Self::Replay(file) => write!(out, "replay:{}", file.display()),
        }
    }
}
