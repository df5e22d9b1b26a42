//! Codex's hook events, and our answers to them.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use syk_prompt::{TurnKey, printable};
use syk_reviewer::beside::{Hook, Untold};
use syk_reviewer::claims::by_kind;
use syk_reviewer::store::{SessionInfo, StoredEntry};
use syk_reviewer::transcript::{Agent, seems_to_write};
use syk_reviewer::{Home, Store};

use super::hook::start_worker;
use crate::setup::{Mod, Mods};
use crate::terminal;

/// The note tool, as Codex names it to its model.
const NOTE_TOOL: &str = "mcp__syk__note";
/// A failure gets one quiet line.
const REASON_COLUMNS: usize = 300;

#[derive(Deserialize)]
pub struct Event {
    #[serde(flatten)]
    kind: Kind,
    session_id: String,
    turn_id: Option<TurnKey>,
    transcript_path: Option<PathBuf>,
    cwd: Option<String>,
    /// Present in a subagent's events.
    agent_id: Option<String>,
}

#[derive(Deserialize, strum::IntoStaticStr)]
#[serde(tag = "hook_event_name")]
enum Kind {
    UserPromptSubmit,
    PostToolUse {
        tool_name: String,
        #[serde(default)]
        tool_input: Value,
    },
    Stop,
    #[serde(other)]
    Other,
}

/// Codex shows the one and sends the other, and never mixes them.
#[derive(Default)]
struct Answer {
    for_user: Vec<String>,
    for_agent: Option<String>,
}

pub fn answer(event: Event, mods: &Mods) -> Option<Value> {
    if !event.concerns(mods) {
        return None;
    }
    let Answer { for_user, for_agent } = act(&event, mods).unwrap_or_else(|error| {
        terminal::error(format_args!("{error:#}"));
        // Every event would fail alike, and once a turn is enough to say so.
        let is_told = matches!(event.kind, Kind::UserPromptSubmit);
        let for_user = Vec::from_iter(is_told.then(|| format!("syk is not working: {error:#}")));
        Answer { for_user, for_agent: None }
    });
    let mut output = Value::Null;
    if !for_user.is_empty() {
        output["systemMessage"] = printable(&for_user.join("\n")).into();
    }
    if let Some(context) = for_agent {
        let name = <&str>::from(&event.kind);
        output["hookSpecificOutput"] = json!({"hookEventName": name, "additionalContext": context});
    }
    Some(output).filter(Value::is_object)
}

impl Event {
    fn concerns(&self, mods: &Mods) -> bool {
        let is_wanted = match &self.kind {
            Kind::UserPromptSubmit | Kind::Stop => true,
            Kind::PostToolUse { tool_name, tool_input } => {
                mods.has(Mod::MentalModel) && is_write(tool_name, tool_input)
            }
            Kind::Other => false,
        };
        is_wanted && self.agent_id.is_none()
    }
}

fn is_write(tool: &str, input: &Value) -> bool {
    match tool {
        "apply_patch" => true,
        "Bash" => input["command"].as_str().is_some_and(seems_to_write),
        _ => false,
    }
}

fn act(event: &Event, mods: &Mods) -> anyhow::Result<Answer> {
    let Event { session_id, turn_id, cwd, transcript_path, .. } = event;
    let transcript = transcript_path.as_deref().filter(|path| !path.is_empty());
    let session = SessionInfo::live(session_id, Agent::Codex, cwd.as_deref(), transcript);
    let hook = Hook::new(Store::open_briefly(&Home::locate()?)?, session, turn_id.clone())?;
    let mut answer = Answer::default();
    match event.kind {
        Kind::UserPromptSubmit => {
            hook.begin_turn()?;
            if mods.has(Mod::MentalModel) {
                answer.for_agent = Some(hook.claims().beside_message(NOTE_TOOL)?);
            }
            if mods.has(Mod::ShouldntYouKnow) {
                answer.for_user = untold_lines(hook.take_untold()?);
            }
        }
        Kind::PostToolUse { .. } => answer.for_agent = hook.claims().after_write(NOTE_TOOL)?,
        Kind::Stop => {
            if mods.has(Mod::MentalModel)
                && let Some(intent) = hook.turn_intent()?
            {
                answer.for_user.push(format!("Codex thinks you want: {}", intent.want));
                answer.for_user.push(format!("Codex thinks you know: {}", intent.in_their_head));
            }
            if mods.has(Mod::AssumptionLedger) {
                answer.for_user.extend(ledger_lines(&hook.turn_ledger()?));
            }
            if mods.has(Mod::ShouldntYouKnow) && hook.queue_review()? {
                start_worker(session_id)?;
            }
        }
        Kind::Other => {}
    }
    Ok(answer)
}

fn untold_lines(Untold { notes, unreviewed }: Untold) -> Vec<String> {
    let notes = notes.into_iter().map(|(turns_back, note)| {
        let about = match turns_back {
            1 => "on the last turn".to_owned(),
            _ => format!("from {turns_back} turns ago"),
        };
        format!(
            "Shouldn't you know? (note {}, {about}; Codex has not seen it)\n{}",
            note.id,
            note.text()
        )
    });
    let unreviewed = unreviewed.map(|why| {
        format!("syk could not review a turn: {}", terminal::line(&why, REASON_COLUMNS))
    });
    notes.chain(unreviewed).collect()
}

fn ledger_lines(entries: &[StoredEntry]) -> Vec<String> {
    let groups = by_kind(entries).flat_map(|(_, group)| group);
    groups.map(|stored| super::entry_line(&stored.entry)).collect()
}
