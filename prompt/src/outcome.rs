//! The five ways that a turn's review can end.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Noted(String),
    Silent,
    Withheld(String, Check),
    Skipped(Skip),
    Failed(String),
}

/// The check in code that stopped a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    #[strum(to_string = "the note names no file or identifier found in the conversation")]
    Ungrounded,
    #[strum(to_string = "the note repeats one already shown in this session")]
    Repeat,
    #[strum(to_string = "the note repeats one dismissed in this repository")]
    Dismissed,
}

/// Why no model was asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    #[strum(to_string = "no files changed")]
    NoEdits,
    /// Holds what did change, such as "tests and docs".
    #[strum(to_string = "only {0} changed")]
    NoSource(String),
    #[strum(to_string = "reviewed together with a later turn")]
    Joined,
    /// Holds the cap that was reached.
    #[strum(to_string = "{0} was reached")]
    Capped(String),
    /// Holds what kept the request from being sent, such as "this is a dry run".
    #[strum(to_string = "not sent: {0}")]
    Unsent(String),
    /// Holds where the request is.
    #[strum(to_string = "no reply yet: {0}")]
    Awaited(String),
}

/// The changed line that a note is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// Relative to the project where the file lies inside it, with forward slashes.
    pub path: String,
    pub line: Option<usize>,
}

impl std::fmt::Display for Location {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))
    }
}

impl Outcome {
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// What the model wrote, whether or not it passed the checks.
    pub fn written(&self) -> Option<&str> {
        match self {
            Self::Noted(note) | Self::Withheld(note, _) => Some(note),
            Self::Silent | Self::Skipped(_) | Self::Failed(_) => None,
        }
    }

    pub fn reason(&self) -> String {
        match self {
            Self::Noted(_) => "the reviewer wrote a note".to_owned(),
            Self::Silent => "the reviewer found nothing to raise".to_owned(),
            Self::Withheld(_, check) => check.to_string(),
            Self::Skipped(skip) => skip.to_string(),
            Self::Failed(cause) => cause.clone(),
        }
    }
}
