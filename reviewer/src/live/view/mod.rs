//! The rows above the prompt. Each band offers its forms, fullest first, and they share the room.

mod intent;
mod ledger;
mod note;
mod text;

use std::collections::HashSet;
use std::time::Duration;

pub use intent::IntentBand;
pub use note::NOTE_TITLE;
pub use text::counted;

use super::conversation::Conversation;
use super::protocol::{Band, Line, Mod, Pane, Style};
use crate::store;

/// Narrower rooms are drawn at this width and cut by the client; wider ones leave the rest empty.
const COLUMNS: std::ops::RangeInclusive<usize> = 30..=1_000;

/// The ways that one band can be drawn, from its fullest to its tightest.
#[derive(Default)]
struct Forms {
    forms: Vec<Vec<Line>>,
    chosen: usize,
}

/// Also returns how long the ages in the lines stay right.
pub fn band(
    open: &Conversation,
    attached: &HashSet<Mod>,
    Band { rows, columns }: Band,
) -> store::Result<(Vec<Line>, Option<Duration>)> {
    let columns = columns.clamp(*COLUMNS.start(), *COLUMNS.end());
    let progress = open.progress.lock().clone();
    let [mut intent, mut ledger, mut note] = <[Forms; 3]>::default();
    let (mut status, mut fresh_for) = (None, None);
    if attached.contains(&Mod::MentalModel) {
        let claims = open.claims()?;
        let view =
            intent::View::new(claims.intents()?, claims.is_update_wanted()?, open.intent_band);
        (intent, fresh_for) = (Forms::new(view.forms(columns)), view.fresh_for());
    }
    if attached.contains(&Mod::AssumptionLedger) && !progress.is_running {
        ledger = Forms::new(ledger::forms(open.latest_entries()?, columns));
    }
    if attached.contains(&Mod::ShouldntYouKnow) {
        let notes = open.store().notes(&progress.branch)?;
        note = Forms::new(note::forms(&notes, progress.branch.len(), columns));
        status = note::status(&progress, columns);
    }
    // Rows past the room scroll, and the focus on a later band's button would hide the history's top.
    if open.intent_band.shows_history && intent.rows() + ledger.rows() + note.rows() >= rows {
        return Ok((intent.into_lines(), fresh_for));
    }
    let taken = intent.rows() + ledger.rows() + note.rows() + usize::from(status.is_some());
    let mut spare = rows.saturating_sub(taken);
    note.grow(&mut spare, usize::MAX);
    intent.grow(&mut spare, 2);
    ledger.grow(&mut spare, usize::MAX);
    intent.grow(&mut spare, usize::MAX);
    let mut bands = Vec::from([intent, ledger, note].map(Forms::into_lines));
    bands.retain(|lines| !lines.is_empty());
    let has_gaps = spare + 1 >= bands.len();
    let gap = Vec::from_iter(has_gaps.then(|| Line::of(vec![Style::Plain.on(" ")])));
    let mut lines = bands.join(&gap[..]);
    lines.extend(status);
    Ok((lines, fresh_for))
}

pub fn pane(open: &Conversation, Pane { columns }: Pane) -> store::Result<Vec<Line>> {
    let branch = open.branch();
    let columns = columns.clamp(*COLUMNS.start(), *COLUMNS.end());
    Ok(note::whole(&open.store().notes(&branch)?, branch.len(), columns))
}

impl Forms {
    fn new(forms: Vec<Vec<Line>>) -> Self {
        Self { chosen: forms.len().saturating_sub(1), forms }
    }

    fn rows(&self) -> usize {
        self.forms.get(self.chosen).map_or(0, Vec::len)
    }

    /// Takes the fullest form of at most `limit` rows that the spare rows allow.
    fn grow(&mut self, spare: &mut usize, limit: usize) {
        let room = self.rows() + *spare;
        let fits = |form: &Vec<Line>| form.len() <= room.min(limit);
        self.chosen = self.forms.iter().position(fits).unwrap_or(self.chosen);
        *spare = room - self.rows();
    }

    fn into_lines(self) -> Vec<Line> {
        self.forms.into_iter().nth(self.chosen).unwrap_or_default()
    }
}
