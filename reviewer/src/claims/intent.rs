//! mental-model: what the agent is told about its own reading of the user, and when.

use serde::{Deserialize, Serialize};
use syk_prompt::{Intent, TurnKey};

use super::Claims;
use crate::store::{IntentVersion, Intents, Result};

/// How many earlier versions a band's history shows.
pub const HISTORY_SHOWN: usize = 12;

/// One field of the intent, between two versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct FieldChange<'a> {
    pub field: &'static str,
    pub was: &'a str,
    pub now: &'a str,
}

/// Stored, because a hook is a new process at each event.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Reminders {
    messages: u32,
    /// The user has spoken, and the agent has since neither written an intent nor been nudged.
    nudge_due: bool,
    update_wanted: bool,
}

pub fn intent_changes<'a>(was: &'a Intent, now: &'a Intent) -> Vec<FieldChange<'a>> {
    [("intent", &was.want, &now.want), ("knowledge", &was.in_their_head, &now.in_their_head)]
        .into_iter()
        .filter(|(_, was, now)| was != now)
        .map(|(field, was, now)| FieldChange { field, was, now })
        .collect()
}

impl Intents {
    /// How the current version differs from the one before it.
    pub fn last_change(&self) -> Vec<FieldChange<'_>> {
        let pair = self.earlier.last().zip(self.current.as_ref());
        pair.map_or_default(|(was, now)| intent_changes(&was.intent, &now.intent))
    }

    /// Oldest first.
    pub fn all(&self) -> impl Iterator<Item = &IntentVersion> {
        self.earlier.iter().chain(&self.current)
    }

    fn last_change_in_words(&self) -> Option<String> {
        let changes: Vec<String> = (self.last_change().iter())
            .map(|change| format!("{} changed from \"{}\"", change.field, change.was))
            .collect();
        let previous = self.earlier.last().filter(|_| !changes.is_empty())?;
        Some(format!("Since v{}: {}.", previous.version, changes.join("; ")))
    }
}

impl Claims<'_> {
    pub fn intents(&self) -> Result<Intents> {
        self.store.intents(&self.branch()?)
    }

    /// Call once for each message from the user. Returns the text for the agent that rides beside
    /// it. `tool` is the note tool's name as the agent knows it.
    pub fn beside_message(&self, tool: &str) -> Result<String> {
        let (messages, update_wanted) = self.remember(|reminders| {
            reminders.messages += 1;
            reminders.nudge_due = true;
            (reminders.messages, reminders.update_wanted)
        })?;
        let reminder = format!(
            "Use the `{tool}` tool to record what the user wants, what they know and what they \
             are missing. They read it, and can correct you before the work goes astray."
        );
        let intents = self.intents()?;
        let Some(IntentVersion { version, intent, .. }) = &intents.current else {
            return Ok(if messages > 1 { format!("IMPORTANT: {reminder}") } else { reminder });
        };
        let mut lines = vec![
            format!("How you last read the user (mental-model note v{version}):"),
            format!("Want: {}", intent.want),
            format!("Knows: {}", intent.in_their_head),
        ];
        lines.extend(intents.last_change_in_words());
        lines.extend(update_wanted.then_some(reminder));
        Ok(lines.join("\n"))
    }

    /// Call after each write by the main agent. Only the first after a message gets a nudge, and
    /// only if the agent has not written its intent since.
    pub fn after_write(&self, tool: &str) -> Result<Option<String>> {
        if !self.remember(|reminders| std::mem::take(&mut reminders.nudge_due))? {
            return Ok(None);
        }
        Ok(Some(match self.intents()?.current {
            Some(_) => format!(
                "mental-model: the user has spoken since your last note. If that changed what \
                 they want or know, call `{tool}` before you write more."
            ),
            None => format!(
                "THIS IS VERY IMPORTANT: mental-model: you are changing things with no note of \
                 what the user wants. Call `{tool}` before you write more."
            ),
        }))
    }

    /// Update on next prompt: remind the agent at each message until it writes its intent again.
    pub fn ask_for_update(&self) -> Result<()> {
        self.remember(|reminders| reminders.update_wanted = true)
    }

    pub fn is_update_wanted(&self) -> Result<bool> {
        Ok(self.store.reminders::<Reminders>(&self.session.id)?.update_wanted)
    }

    /// Deletes the current version. Earlier ones stay as history.
    pub fn remove_intent(&self) -> Result<()> {
        self.intents()?.current.map_or(Ok(()), |current| self.store.remove_intent(&current))
    }

    pub fn remove_all_intents(&self) -> Result<()> {
        self.store.remove_intents(&self.session.id)
    }

    pub(super) fn write_intent(&self, turn: &TurnKey, intent: &Intent) -> Result<String> {
        self.remember(|reminders| {
            *reminders = Reminders { messages: reminders.messages, ..Reminders::default() };
        })?;
        let branch = self.branch()?;
        let is_new = self.store.add_intent(&branch, turn, intent)?;
        let intents = self.store.intents(&branch)?;
        let version = intents.all().count();
        Ok(match (is_new, intents.last_change_in_words()) {
            (false, _) => format!("Note unchanged, still v{version}."),
            (true, None) => format!("Saved as note v{version}."),
            (true, Some(change)) => format!("Saved as note v{version}. {change}"),
        })
    }

    fn remember<T>(&self, change: impl FnOnce(&mut Reminders) -> T) -> Result<T> {
        self.store.update_reminders(self.session, change)
    }
}
