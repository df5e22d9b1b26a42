//! Who is speaking in a `user` row: most of them are the host's.

use super::wire::Row;
use crate::transcript::json::Json;
use crate::transcript::log::IMAGE_ONLY;

pub const INTERRUPTED: &str = "[Request interrupted by user";
/// Context that the host or an editor wraps around what the user typed.
const WRAPPERS: &[&str] =
    &["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"];
/// The user's dealings with the host, which the model is not asked to answer.
const LOCAL: &[&str] =
    &["<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<user-memory-input>"];
/// How the host's own messages begin, for versions that do not record an origin.
const HOST: &[&str] = &[
    "<task-notification>",
    "<user-prompt-submit-hook>",
    "{\"task_id\"",
    "Stop hook feedback",
    "Operation stopped by hook",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
];

pub enum Speech {
    Prompt(String),
    /// A slash command, which is a prompt only if it goes on to the model.
    Command(String),
    /// Text that the host adds unseen, such as a command's expansion.
    Hidden,
    Interruption,
    Host,
    /// Nothing but wrappers.
    Blank,
}

impl Speech {
    pub fn of(row: &Row) -> Self {
        let text = unwrapped(&row.text());
        if row.is_compact_summary.is_true() {
            Self::Host
        } else if text.is_empty() && row.has("image") && !row.is_meta.is_true() {
            Self::Prompt(IMAGE_ONLY.to_owned())
        } else {
            match Self::in_text(text, row.origin) {
                Self::Prompt(_) | Self::Command(_) if row.is_meta.is_true() => Self::Hidden,
                speech => speech,
            }
        }
    }

    /// What the user typed, for a message that waited in the queue.
    pub fn queued(message: Json, origin: Json) -> Option<String> {
        match Self::in_text(unwrapped(&message.prose()), origin) {
            Self::Prompt(text) => Some(text),
            _ => None,
        }
    }

    fn in_text(text: String, origin: Json) -> Self {
        let origin = origin.object();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
        match origin["kind"].name() {
            _ if text.is_empty() => Self::Blank,
            _ if text.starts_with(INTERRUPTED) => Self::Interruption,
            _ if starts(LOCAL) => Self::Host,
            "" if starts(HOST) => Self::Host,
            "" | "human" => slash_command(&text).map_or(Self::Prompt(text), Self::Command),
            // A plugin sends this when the user presses one of its buttons.
            _ if origin["asUser"].is_true() => Self::Prompt(text),
            _ => Self::Host,
        }
    }
}

fn slash_command(text: &str) -> Option<String> {
    let inside = |tag: &str| {
        let (_, rest) = text.split_once(&format!("<{tag}>"))?;
        rest.split_once(&format!("</{tag}>")).map(|(inner, _)| inner.trim())
    };
    let name = text.starts_with("<command-").then(|| inside("command-name")).flatten()?;
    let line =
        format!("/{} {}", name.trim_start_matches('/'), inside("command-args").unwrap_or_default());
    Some(line.trim_end().to_owned())
}

fn unwrapped(text: &str) -> String {
    let stripped =
        WRAPPERS.iter().filter(|tag| text.contains(**tag)).fold(text.to_owned(), |text, tag| {
            let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
            let (mut kept, mut rest) = (String::new(), text.as_str());
            while let Some((before, inside)) = rest.split_once(&open)
                && let Some((_, after)) = inside.split_once(&close)
            {
                kept += before;
                rest = after;
            }
            kept + rest
        });
    stripped.trim().to_owned()
}
