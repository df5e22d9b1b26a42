//! The two tools through which an agent makes claims: their names, schemas and argument rules.

use serde_json::{Value, json};
use strum::VariantArray;
use syk_prompt::{Claim, Intent, LedgerEntry, LedgerKind};

/// The most characters kept of a ledger entry's text, and of its reason.
const LEDGER_CHARS: usize = 400;
/// The same for each field of an intent, which rides beside every later message.
const INTENT_CHARS: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Tool {
    Note,
    RegisterAssumption,
}

/// Worded for the agent, so that it can correct the call.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum InvalidCall {
    #[error("`{0}` is required and cannot be empty.")]
    Missing(&'static str),
    #[error("`kind` must be one of: {}.", kind_names().join(", "))]
    UnknownKind,
    #[error("The user has switched the ledger off. Go on without it.")]
    LedgerOff,
    #[error("Only the main agent keeps this note. Go on without it.")]
    NoteBySubagent,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::RegisterAssumption => "register_assumption",
        }
    }

    /// The mod that offers this tool in Claude Code.
    pub fn mod_name(self) -> &'static str {
        match self {
            Self::Note => "mental-model",
            Self::RegisterAssumption => "assumption-ledger",
        }
    }

    /// Recognises a call to a mod's tool or to `syk mcp`. Hosts join the server's name to the
    /// tool's with one or two underscores, after a prefix of their own.
    pub fn called(qualified_name: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|tool| {
            qualified_name.strip_suffix(tool.name()).is_some_and(|server| {
                let server = server.trim_end_matches('_').replace('_', "-");
                server.ends_with(tool.mod_name()) || server.rsplit('-').next() == Some("syk")
            })
        })
    }

    /// Never varies: the tool list is part of the host's cached prefix.
    pub fn description(self) -> &'static str {
        match self {
            Self::Note => {
                "Record how you currently read the user. They see it beside their prompt and can \
                 correct you. Call it again whenever that reading shifts, before acting on it."
            }
            Self::RegisterAssumption => {
                "Log one point for the user to read after your turn, at the moment it arises. \
                 'considered-not-done' (the most useful): you saw a better or fuller fix and left \
                 it. 'assumption': you relied on something unverified. 'decision': you picked \
                 among real options. One sentence per call; leave out what goes without saying."
            }
        }
    }

    pub fn input_schema(self) -> Value {
        let text = |description: &str| json!({"type": "string", "description": description});
        let (properties, required) = match self {
            Self::Note => (
                json!({
                    "want": text("The result they are after, phrased as they would put it."),
                    "in_their_head": text("What they know or believe so far, and what they lack."),
                }),
                ["want", "in_their_head"],
            ),
            Self::RegisterAssumption => (
                json!({
                    "kind": {"type": "string", "enum": kind_names()},
                    "text": text("The point, in a sentence."),
                    "why": text("A short reason, if there is one."),
                }),
                ["kind", "text"],
            ),
        };
        json!({"type": "object", "properties": properties, "required": required})
    }

    pub fn claim(self, arguments: &Value) -> Result<Claim, InvalidCall> {
        let field = |name: &'static str, limit: usize| {
            let text = arguments[name].as_str().map(str::trim).filter(|text| !text.is_empty());
            text.map(|text| clipped(text, limit)).ok_or(InvalidCall::Missing(name))
        };
        Ok(match self {
            Self::Note => Claim::Intent(Intent {
                want: field("want", INTENT_CHARS)?,
                in_their_head: field("in_their_head", INTENT_CHARS)?,
            }),
            Self::RegisterAssumption => Claim::Ledger(LedgerEntry {
                kind: field("kind", LEDGER_CHARS)?.parse().map_err(|_| InvalidCall::UnknownKind)?,
                text: field("text", LEDGER_CHARS)?,
                why: field("why", LEDGER_CHARS).ok(),
            }),
        })
    }
}

fn kind_names() -> Vec<&'static str> {
    LedgerKind::VARIANTS.iter().map(Into::into).collect()
}

fn clipped(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        return text.to_owned();
    }
    text.chars().take(limit - 1).chain(['…']).collect()
}
