//! What every source of turns yields.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use syk_prompt::{Turn, TurnKey};

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub id: String,
    pub agent: Agent,
    /// The model provider that the agent used, where it has several and records which.
    pub provider: Option<String>,
    /// The transcript, `-` for standard input, or the repository of a git change.
    pub file: PathBuf,
    /// The files of subagents that were read with it.
    pub parts: Vec<PathBuf>,
    /// The live branch, oldest first. A turn's number is its position, from 1.
    pub turns: Vec<Turn>,
    /// How many turns a rewind took off the live branch.
    pub undone: usize,
    pub warnings: Vec<Warning>,
}

/// Where a session came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Agent {
    ClaudeCode,
    Codex,
    GeminiCli,
    Opencode,
    /// A plain Anthropic or OpenAI message array.
    Messages,
    Git,
    /// A client of `syk mcp` or `syk serve` that names no transcript.
    Other,
}

/// A part of a transcript that could not be read. It never quotes the conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub problem: String,
}

impl Session {
    /// The keys of its turns, as the store takes them.
    pub fn branch(&self) -> Vec<TurnKey> {
        self.turns.iter().map(|turn| turn.key.clone()).collect()
    }

    /// The folder that the session began in.
    pub fn project(&self) -> Option<&str> {
        self.turns.iter().find_map(|turn| turn.project.as_deref())
    }
}
