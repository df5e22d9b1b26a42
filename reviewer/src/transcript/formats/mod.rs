//! One reader for each format, told apart by content.

mod claude;
mod codex;
mod gemini;
mod messages;
mod opencode;

use std::path::{Path, PathBuf};

use super::input::Input;
use super::json::{self, Json, Object};
use super::log::Log;
use super::{Agent, ReadOptions};

pub use claude::subagent_folder_files;
pub use codex::{earlier_parts, is_codex_event, workers};
pub use gemini::is_kept_for;

/// How many lines of bookkeeping may come before the record that places a session.
const HEAD_LINES: usize = 200;

#[derive(Clone)]
pub enum Format {
    Claude(Box<claude::Reader>),
    Codex(Box<codex::Reader>),
    Gemini(Box<gemini::Reader>),
    Opencode(Box<opencode::Reader>),
    Messages(Box<messages::Reader>),
}

/// What a transcript's first records say of it.
pub struct Head {
    pub cwd: Option<String>,
    pub owner: Owner,
}

pub enum Owner {
    User,
    /// A Codex worker, by its own thread id and its parent's.
    Worker {
        id: String,
        parent: String,
    },
    /// A Claude Code subagent, or one of the host's own threads.
    Host,
}

impl Format {
    /// The reader for a transcript that holds `record`, if that tells.
    pub fn of(record: Json) -> Option<Self> {
        let fields = record.object();
        Some(if claude::recognises(&fields) {
            Self::Claude(Box::default())
        } else if codex::recognises(&fields) {
            Self::Codex(Box::default())
        } else if opencode::recognises(&fields) {
            Self::Opencode(Box::default())
        } else if gemini::recognises(&fields) {
            Self::Gemini(Box::default())
        } else if messages::recognises(record) {
            Self::Messages(Box::default())
        } else {
            return None;
        })
    }

    pub fn agent(&self) -> Agent {
        match self {
            Self::Claude(_) => Agent::ClaudeCode,
            Self::Codex(_) => Agent::Codex,
            Self::Gemini(_) => Agent::GeminiCli,
            Self::Opencode(_) => Agent::Opencode,
            Self::Messages(_) => Agent::Messages,
        }
    }

    /// Takes the records in `text`, up to the first that is damaged.
    pub fn feed(&mut self, text: &str, options: &ReadOptions) -> serde_json::Result<()> {
        use json::records;
        match self {
            Self::Claude(reader) => {
                records(text).try_for_each(|it| it.map(|(row, _)| reader.take(row, options)))
            }
            Self::Codex(reader) => {
                records(text).try_for_each(|it| it.map(|(row, raw)| reader.take(row, raw, options)))
            }
            Self::Gemini(reader) => {
                records(text).try_for_each(|it| it.map(|(record, _)| reader.take(&record, options)))
            }
            Self::Opencode(reader) => {
                records(text).try_for_each(|it| it.map(|(export, _)| reader.take(&export, options)))
            }
            Self::Messages(reader) => {
                records(text).try_for_each(|it| it.map(|(record, _)| reader.take(record, options)))
            }
        }
    }

    /// Regular files inside the transcript's own folder, whatever the transcript or a link says.
    pub fn subagent_files(&self, transcript: &Path) -> Vec<PathBuf> {
        let find: &dyn Fn(&Path) -> Vec<PathBuf> = match self {
            Self::Claude(reader) => &|path| reader.subagent_files(path),
            Self::Codex(reader) => {
                &|path| reader.spawner().map_or_default(|it| workers::files(path, it))
            }
            Self::Gemini(_) | Self::Opencode(_) | Self::Messages(_) => return Vec::new(),
        };
        let Ok(transcript) = dunce::canonicalize(transcript) else { return Vec::new() };
        let mut files = find(&transcript);
        files.retain(|file| is_plain_file(file) && *file != transcript);
        files
    }

    pub fn into_log(self, file: &Path, options: &ReadOptions) -> Log {
        match self {
            Self::Claude(reader) => reader.into_log(file),
            Self::Codex(reader) => reader.into_log(),
            Self::Gemini(reader) => reader.into_log(file, options),
            Self::Opencode(reader) => reader.into_log(),
            Self::Messages(reader) => reader.into_log(),
        }
    }
}

impl Head {
    /// Reads no further than it must. Absent where the records name no folder or owner.
    pub fn of(path: &Path) -> Option<Self> {
        for text in Input::lines_of(path).take(HEAD_LINES) {
            let Some(Ok((record, _))) = json::records::<Object>(&text).next() else { continue };
            if gemini::recognises(&record) {
                break;
            }
            if let Some(head) = claude::head(&record).or_else(|| workers::head(&record)) {
                return Some(head);
            }
        }
        None
    }
}

/// Whether `path`, built from a canonical one, is a regular file that no link leads to.
fn is_plain_file(path: &Path) -> bool {
    path.is_file() && dunce::canonicalize(path).is_ok_and(|real| real == path)
}

/// A small file that a host keeps beside a transcript.
fn side_file(path: &Path) -> Option<String> {
    const LIMIT: u64 = 64 << 10;
    let is_small = path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= LIMIT);
    is_small.then(|| std::fs::read_to_string(path).ok()).flatten()
}
