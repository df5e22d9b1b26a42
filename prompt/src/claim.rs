//! What the agent says about its own work. These are its claims, never the user's words.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Claim {
    Intent(Intent),
    Ledger(LedgerEntry),
}

/// The agent's reading of the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intent {
    pub want: String,
    /// What the user knows, and what they are missing.
    pub in_their_head: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LedgerEntry {
    pub kind: LedgerKind,
    pub text: String,
    pub why: Option<String>,
}

/// In the order that they are shown, most pressing first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum LedgerKind {
    ConsideredNotDone,
    Assumption,
    Decision,
}

impl LedgerKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::ConsideredNotDone => "Considered, not done",
            Self::Assumption => "Assumed",
            Self::Decision => "Decided",
        }
    }
}
