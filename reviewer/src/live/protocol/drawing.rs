//! What a client draws, and what comes of pressing it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::store::{Dismissal, NoteId};

/// One row of the terminal: text from the left, buttons at the right. Buttons alone go at the left.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Line {
    pub spans: Vec<Span>,
    pub buttons: Vec<Button>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Span {
    pub text: String,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    Plain,
    Strong,
    Quiet,
    Code,
    Attention,
    Failure,
    Assumed,
    Decided,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Button {
    pub label: String,
    pub hotkey: Option<char>,
    /// The button's name, where its label is only a symbol.
    pub hint: Option<String>,
    pub style: ButtonStyle,
    /// What to send as `press`.
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ButtonStyle {
    /// `[ label ]`, and the first to take the focus.
    Primary,
    /// `[ label ]`
    Boxed,
    /// `k: label`
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Action {
    PutInPrompt { note: NoteId },
    MarkSent { note: NoteId },
    DismissNote { note: NoteId, why: Dismissal },
    ReadNote,
    HideIntent,
    ShowIntent,
    ToggleHistory,
    UpdateIntent,
    RemoveIntent,
    ToggleRemoveAll,
    RemoveAll,
    Keep,
    DoIt { entry: i64 },
    CloseEntry { entry: i64 },
    DismissLedger,
}

/// What only the host can do. Once it has, it sends `done` as a press.
#[derive(Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Effect {
    /// Add to the prompt box, for the user to send or not.
    Fill {
        text: String,
        done: Action,
    },
    /// Send as the user's message.
    Submit {
        text: String,
        done: Action,
    },
    OpenPane {
        title: &'static str,
    },
}
