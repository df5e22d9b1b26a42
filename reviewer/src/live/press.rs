//! What each button does.

use syk_prompt::printable;

use super::conversation::Conversation;
use super::protocol::{Action, Effect};
use super::view::NOTE_TITLE;
use crate::claims::follow_up;
use crate::store::{self, EntryState};

pub fn press(open: &mut Conversation, action: Action) -> store::Result<Option<Effect>> {
    let was_confirming = std::mem::take(&mut open.intent_band.is_confirming);
    match action {
        Action::PutInPrompt { note } => {
            let notes = open.store().notes(&open.branch())?;
            return Ok(notes.iter().find(|it| it.id == note && it.was_shown()).map(|found| {
                let text = format!("{NOTE_TITLE}\n{}", printable(found.text()));
                Effect::Fill { text, done: Action::MarkSent { note } }
            }));
        }
        Action::DoIt { entry } => {
            return Ok(open.latest_entries()?.iter().find(|it| it.id == entry).map(|found| {
                let text = printable(&follow_up(&found.entry));
                Effect::Submit { text, done: Action::CloseEntry { entry } }
            }));
        }
        Action::ReadNote => return Ok(Some(Effect::OpenPane { title: NOTE_TITLE })),
        Action::MarkSent { note } => {
            open.store().act_on_note(note, Some(store::Action::Sent))?;
        }
        Action::DismissNote { note, why } => {
            open.store().act_on_note(note, Some(store::Action::Dismissed(why)))?;
        }
        Action::CloseEntry { entry } => {
            open.store().set_entry_state(entry, EntryState::Closed)?;
        }
        Action::DismissLedger => {
            for stored in open.latest_entries()?.iter().filter(|it| it.state == EntryState::Open) {
                open.store().set_entry_state(stored.id, EntryState::Dismissed)?;
            }
        }
        Action::HideIntent => open.intent_band.is_hidden = true,
        Action::ShowIntent => open.intent_band.is_hidden = false,
        Action::ToggleHistory => open.intent_band.shows_history ^= true,
        Action::UpdateIntent => open.claims()?.ask_for_update()?,
        Action::RemoveIntent => open.claims()?.remove_intent()?,
        Action::ToggleRemoveAll => open.intent_band.is_confirming = !was_confirming,
        Action::RemoveAll if was_confirming => {
            open.claims()?.remove_all_intents()?;
            open.intent_band.shows_history = false;
        }
        Action::RemoveAll | Action::Keep => {}
    }
    Ok(None)
}
