//! Saved sessions, read into turns.
//!
//! `input` turns a file into text and `intake` cuts that into records. A reader in `formats` says
//! what each record means, using `call` for tool calls, and writes it to a `log`, which yields the
//! turns. Reading a file once and following it as it grows are the same code.

mod call;
mod change;
mod error;
mod find;
mod follow;
mod formats;
mod input;
mod intake;
mod json;
mod log;
mod patch;
mod paths;
mod session;
mod shell;
mod work;

use syk_prompt::Change;

pub(crate) use call::can_edit_unseen;
pub use error::{Cause, ReadError};
pub use find::{Search, find, folders, list, stamp};
pub use follow::{Follower, read};
pub use session::{Agent, Session, Warning};
pub use shell::seems_to_write;

/// How much of each turn to read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Enough to list and triage turns. Every change is `Unrecorded` or `Deleted` and there are no
    /// reads, so an outline's review key is not the turn's.
    Outline,
    #[default]
    Full,
}

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub detail: Detail,
    /// Also yield the turns that a rewind took off the live branch, where they were written.
    pub include_undone: bool,
    /// The names of further tools that edit files.
    pub edit_tools: Vec<String>,
}

impl Detail {
    /// Does the work only for a full reading.
    fn full<T>(self, work: impl FnOnce() -> T) -> Option<T> {
        (self == Self::Full).then(work)
    }

    fn change(self, work: impl FnOnce() -> Change) -> Change {
        self.full(work).unwrap_or(Change::Unrecorded)
    }
}
