//! What a session's earlier turns left for its later reviews.

use syk_prompt::{Intent, Turn, TurnKey};

use crate::store::{self, Note, NoteState, Store};

/// Several times what a prompt has room for. Each costs every later review a comparison.
const MOST_NOTES: usize = 100;

/// Kept from one review of a session to the next, it spares each a pass over all the turns before.
#[derive(Clone, Default)]
pub struct Recall {
    turns_read: usize,
    /// The latest notes, oldest first.
    pub(super) shown: Vec<Note>,
    pub(super) open: Vec<Note>,
    pub(super) intent: Option<Intent>,
}

impl Recall {
    /// Takes in those of a session's first turns that it has not read yet.
    pub(super) fn read(&mut self, store: &Store, turns: &[Turn]) -> store::Result<()> {
        let unread = keys(&turns[self.turns_read..]);
        let notes = store.notes(&unread)?;
        let settled = store.settled_by(&unread)?;
        self.open.retain(|note| !settled.contains(&note.id));
        let open = notes.iter().filter(|note| note.state == NoteState::Open);
        keep_latest(&mut self.open, open.cloned());
        keep_latest(&mut self.shown, notes.into_iter().filter(Note::was_shown));
        self.intent = store.intent_after(self.intent.clone(), &unread)?;
        self.turns_read = turns.len();
        Ok(())
    }
}

pub(super) fn keys(turns: &[Turn]) -> Vec<TurnKey> {
    turns.iter().map(|turn| turn.key.clone()).collect()
}

fn keep_latest(notes: &mut Vec<Note>, later: impl Iterator<Item = Note>) {
    notes.extend(later);
    notes.drain(..notes.len().saturating_sub(MOST_NOTES));
}
