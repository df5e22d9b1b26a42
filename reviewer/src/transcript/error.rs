//! Why a file gave no session.

use std::io;
use std::path::PathBuf;

use super::input::RECORD_LIMIT;

const KNOWN: &str = "syk reads Claude Code, Codex and Gemini CLI sessions, OpenCode exports, and \
                     Anthropic or OpenAI message arrays";

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", file.display())]
pub struct ReadError {
    pub file: PathBuf,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("not a transcript: it is empty")]
    Empty,
    #[error("not a transcript: it is not valid JSON; {KNOWN}")]
    NotJson,
    #[error("not a transcript: it is JSON of an unknown format; {KNOWN}")]
    Unrecognised,
    #[error(
        "not a transcript: it is the event stream of `codex exec --json`, which leaves out the \
         prompts; pass that run's rollout file from ~/.codex/sessions"
    )]
    CodexEvents,
    #[error(
        "not a transcript: it is an SQLite database; for OpenCode, run `opencode export ID > FILE`"
    )]
    Database,
    #[error(
        "its JSON is cut short; if it is an export, make it again, redirecting to a file (`> FILE`) \
         instead of a pipe"
    )]
    CutShort,
    #[error("the JSON document is damaged at line {0}; export it again")]
    Damaged(usize),
    #[error("a line or JSON document is over the limit of {} MiB", RECORD_LIMIT >> 20)]
    RecordTooLarge,
    #[error(
        "it decompresses to over its limit of {} MiB; if it is a transcript, unpack it with `zstd -d`",
        .0 >> 20
    )]
    Inflated(u64),
}

impl ReadError {
    /// Whether the file is something else, as opposed to a transcript that could not be read.
    pub fn is_no_transcript(&self) -> bool {
        use Cause::*;
        match self.cause {
            Empty | NotJson | Unrecognised | CodexEvents | Database => true,
            Io(_) | CutShort | Damaged(_) | RecordTooLarge | Inflated(_) => false,
        }
    }
}
