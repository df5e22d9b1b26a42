//! A turn: one user request and all it caused, whichever agent or source it came from.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Claim;

/// Names a turn across files: a resumed or branched copy has the same key, and no other turn does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TurnKey(pub String);

/// Names a turn together with its recorded changes, so late edits call for a new review.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ReviewKey(pub String);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub key: TurnKey,
    /// The folder that paths are judged against, as the source spells it.
    pub project: Option<String>,
    pub started: Option<Timestamp>,
    pub request: String,
    /// What the user typed while the agent was working.
    pub interjections: Vec<String>,
    /// The edits that took effect, in order.
    pub edits: Vec<Edit>,
    pub suspected: Vec<SuspectedEdit>,
    /// Net changes seen in the working tree while the turn ran. They outrank `edits` for the same
    /// path, and stay out of the review key because a saved transcript does not have them.
    pub observed: Vec<Edit>,
    /// Code that the agent looked at, or that the source offers as related.
    pub reads: Vec<Excerpt>,
    pub claims: Vec<Claim>,
    pub ending: Ending,
    /// Where a host can cut its conversation to hold exactly this turn. Absent once a compaction
    /// has replaced any of it.
    pub pin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// As the source spells it: absolute, or relative to the project.
    pub path: String,
    pub origin: Origin,
    pub change: Change,
}

/// Who made an edit. The agent's own conversation shows the text of `Agent` edits only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Agent,
    Subagent,
    Shell,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// The whole file is known as the edit left it.
    Written {
        before: Before,
        after: String,
    },
    /// Only the changed regions are known.
    Patched(Vec<Hunk>),
    Deleted,
    /// The file changed, and the source does not say how.
    Unrecorded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Before {
    Absent,
    Unknown,
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hunk {
    /// The line, from 1, at which the hunk starts in the changed file.
    pub start: Option<usize>,
    /// Unified-diff lines, each led by a space, `-` or `+`.
    pub lines: Vec<String>,
}

/// Work that probably changed files and left no diff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuspectedEdit {
    /// The shell command, or the task of a subagent whose own record is missing.
    pub command: String,
    pub origin: Origin,
    /// The files it seems to write. Empty when they cannot be told.
    pub paths: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub path: String,
    /// The line, from 1, at which `text` starts in the file.
    pub start: usize,
    /// Source text with no line numbers in it.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// The agent's closing message.
    Answered(String),
    Interrupted,
    Errored,
    /// Still running, or cut short with no marker.
    #[default]
    Unfinished,
}

impl Turn {
    pub fn review_key(&self) -> ReviewKey {
        let mut hasher = blake3::Hasher::new();
        let mut absorb = |text: &str| {
            hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
        };
        absorb(&self.key.0);
        for edit in &self.edits {
            absorb(&edit.path);
            match &edit.change {
                Change::Written { after, .. } => absorb(after),
                Change::Patched(hunks) => {
                    hunks.iter().flat_map(|hunk| &hunk.lines).for_each(|line| absorb(line));
                }
                Change::Deleted | Change::Unrecorded => {}
            }
        }
        self.suspected.iter().for_each(|edit| absorb(&edit.command));
        ReviewKey(hasher.finalize().to_hex()[..32].to_owned())
    }

    /// The paths known to have changed, sorted, each once.
    pub fn edited_paths(&self) -> Vec<&str> {
        let mut paths: Vec<&str> =
            self.edits.iter().chain(&self.observed).map(|edit| edit.path.as_str()).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }
}
