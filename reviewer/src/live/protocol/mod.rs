//! The messages of `syk serve --stdio`. docs/protocol.md describes them for client authors.

mod ask;
mod drawing;
mod typescript;

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use syk_prompt::{LedgerEntry, TurnKey};
use ts_rs::TS;

pub use ask::{Answer, Ask, HostUsage};
pub use drawing::{Action, Button, ButtonStyle, Effect, Line, Span, Style};
pub use typescript::{declarations, tool_module};

use crate::store::{self, Store, Switch};
use crate::transcript::Agent;

/// Rises with every change that an older client could not follow.
pub const VERSION: u32 = 1;

/// The parameters of a call from the client.
pub trait Method: DeserializeOwned + TS {
    const NAME: &'static str;
    type Reply: Serialize + TS;
}

macro_rules! methods {
    ($($name:literal: $params:ty => $reply:ty,)*) => {
        $(impl Method for $params {
            const NAME: &'static str = $name;
            type Reply = $reply;
        })*

        fn declare_methods(declarations: &mut typescript::Declarations) {
            $(declarations.method::<$params>();)*
        }
    };
}

methods! {
    "initialize": Initialize => Welcome,
    "attach": Attach => (),
    "detach": Detach => (),
    "open": Open => (),
    "turn/start": TurnStart => (),
    "turn/end": TurnEnd => (),
    "tool/start": ToolStart => (),
    "tool/end": ToolEnd => (),
    "claim": ClaimCall => ToolResult,
    "intent/message": IntentMessage => String,
    "intent/nudge": IntentNudge => Option<String>,
    "ledger": ReadLedger => Ledger,
    "command": Command => String,
    "band": Band => Vec<Line>,
    "pane": Pane => Vec<Line>,
    "press": Action => Option<Effect>,
}

#[derive(Deserialize, TS)]
pub struct Initialize {
    pub protocol: u32,
}

#[derive(Serialize, TS)]
pub struct Welcome {
    pub protocol: u32,
    pub version: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Mod {
    ShouldntYouKnow,
    MentalModel,
    AssumptionLedger,
}

/// Turns on a mod's band and, for shouldnt-you-know, reviews.
#[derive(Deserialize, TS)]
pub struct Attach {
    pub name: Mod,
}

#[derive(Deserialize, TS)]
pub struct Detach {
    pub name: Mod,
}

/// Names the conversation that later calls are about: at the start, and after a clear, resume,
/// branch or rewind.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Open {
    pub session: String,
    #[ts(as = "Option<String>")]
    pub agent: Option<Agent>,
    pub project: String,
    pub transcript: Option<PathBuf>,
    /// Later turns in the transcript were undone.
    #[ts(as = "Option<String>")]
    pub latest_turn: Option<TurnKey>,
    /// Where Claude Code logs why each reply to `ask` stopped.
    pub call_log: Option<PathBuf>,
}

/// What the host says of itself. It can change between turns.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Host {
    /// Whether anyone would see a note.
    pub is_attended: bool,
    /// The organisation's data rules. Null where they are not known.
    pub data_rules: Option<Vec<String>>,
}

#[derive(Deserialize, TS)]
pub struct TurnStart {
    /// The id of the prompt's row in the transcript. Null when the latest turn goes on.
    #[ts(as = "Option<String>")]
    pub turn: Option<TurnKey>,
    pub host: Host,
}

#[derive(Deserialize, TS)]
pub struct TurnEnd {
    /// The agent's closing message, which tells when the transcript is complete.
    pub answer: Option<String>,
    pub host: Host,
}

/// Answered once the turn's first snapshot is taken, or has taken too long.
#[derive(Deserialize, TS)]
pub struct ToolStart {}

/// For each tool call that was not read-only.
#[derive(Deserialize, TS)]
pub struct ToolEnd {
    pub tool: String,
}

/// The agent's call to `note` or `register_assumption`.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClaimCall {
    pub tool: String,
    #[ts(type = "Record<string, unknown>")]
    pub arguments: Value,
    #[serde(default)]
    pub is_subagent: bool,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

/// The user sent a message. The reply rides beside it.
#[derive(Deserialize, TS)]
pub struct IntentMessage {}

/// The main agent's tool call succeeded and was not read-only. The reply rides on its result.
#[derive(Deserialize, TS)]
pub struct IntentNudge {
    pub tool: String,
    /// What a shell tool ran.
    pub command: Option<String>,
}

#[derive(Deserialize, TS)]
pub struct ReadLedger {}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Ledger {
    pub is_off: bool,
    /// The latest turn's number, from 1.
    pub turn: usize,
    /// The latest turn's entries.
    #[ts(type = "Array<{ kind: 'assumption' | 'decision' | 'considered-not-done', \
                 text: string, why: string | null }>")]
    pub entries: Vec<LedgerEntry>,
}

/// A slash command. The reply is Markdown, for the user alone.
#[derive(Deserialize, TS)]
pub struct Command {
    pub name: CommandName,
    pub args: String,
    /// The folder that a relative path starts from.
    pub cwd: PathBuf,
    pub host: Host,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum CommandName {
    Syk,
    Assumptions,
}

/// The room that the attached mods share.
#[derive(Clone, Copy, Deserialize, TS)]
pub struct Band {
    pub rows: usize,
    pub columns: usize,
}

/// The room for the whole of a note.
#[derive(Clone, Copy, Deserialize, TS)]
pub struct Pane {
    pub columns: usize,
}

/// What the service tells the client unasked.
#[derive(Serialize, TS)]
#[serde(tag = "method", content = "params", rename_all = "kebab-case")]
pub enum Notification {
    /// `band`, `pane` and `ledger` may have new answers.
    Changed {},
    /// For the user alone, and worth saying once.
    Notice {
        text: String,
    },
    Reviewed {
        session: String,
        turn: usize,
        outcome: String,
        note: Option<String>,
        reason: String,
    },
}

impl Host {
    /// Why a conversation must stay on the host's own connection, if it must.
    pub(super) fn confinement(&self, store: &Store) -> store::Result<Option<&'static str>> {
        Ok(match self.data_rules.as_deref() {
            Some([]) => None,
            Some(_) => Some("your organisation has data rules"),
            None => store.is_on(Switch::PresumedRules)?.then_some(
                "the host cannot tell whether your organisation has data rules. If it has none, \
                 type `/syk allow`",
            ),
        })
    }
}
