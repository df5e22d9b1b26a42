//! shouldnt-you-know: the note, and the line that says how a review is going.

use syk_prompt::Outcome;

use super::text::{button_rows, wrapped};
use crate::live::conversation::{Progress, Status};
use crate::live::protocol::{Action, Button, ButtonStyle, Line, Span, Style};
use crate::store::{Dismissal, Note, NoteState};

pub const NOTE_TITLE: &str = "Shouldn't you know?";
/// A longer note is read in a pane, however much room there is.
const MOST_ROWS: usize = 8;

pub fn forms(notes: &[Note], latest_turn: usize, columns: usize) -> Vec<Vec<Line>> {
    let Some(note) = standing(notes) else { return Vec::new() };
    let text = titled(note, latest_turn);
    let rows = wrapped(&text, columns, usize::MAX).len();
    let form = |limit| {
        let mut buttons = buttons(note);
        buttons
            .extend((limit < rows).then(|| Button::new("Read all", Action::ReadNote).on_key('r')));
        drawn(&text, buttons, columns, limit)
    };
    (1..=rows.min(MOST_ROWS)).rev().map(form).collect()
}

pub fn whole(notes: &[Note], latest_turn: usize, columns: usize) -> Vec<Line> {
    match standing(notes) {
        Some(note) => drawn(&titled(note, latest_turn), buttons(note), columns, usize::MAX),
        None => vec![Line::of(vec![Style::Quiet.on("No note is open.")])],
    }
}

/// Nothing where a note speaks for itself.
pub fn status(progress: &Progress, columns: usize) -> Option<Line> {
    let (turn, status) = progress.status.as_ref()?;
    let (state, detail) = match status {
        Status::Reviewing => (Style::Quiet.on("◌ reviewing…"), None),
        Status::Ended(Outcome::Silent) => (Style::Quiet.on("✓ nothing found"), None),
        Status::Ended(Outcome::Withheld(_, check)) => {
            (Style::Quiet.on("– note withheld"), Some(check.to_string()))
        }
        Status::Ended(Outcome::Failed(cause)) => {
            (Style::Failure.on("✗ review failed"), Some(cause.clone()))
        }
        Status::Ended(Outcome::Skipped(skip)) => {
            (Style::Attention.on("■ not reviewed"), Some(skip.to_string()))
        }
        Status::Ended(Outcome::Noted(_)) => return None,
    };
    let about =
        if *turn < progress.branch.len() { format!(" (turn {turn})") } else { String::new() };
    let mut spans = vec![Style::Quiet.on("syk "), state, Style::Quiet.on(about)];
    spans
        .extend(detail.into_iter().flat_map(|detail| Style::Quiet.quoting(&format!(": {detail}"))));
    Some(Line::fitted(&spans, Vec::new(), columns))
}

/// The open note of the latest turn that has one, unless a later review's note took its place on
/// the screen. A slow review's note about an earlier turn waits behind it.
fn standing(notes: &[Note]) -> Option<&Note> {
    let mut newest_seen = 0;
    notes.iter().rev().filter(|note| note.was_shown()).find(|note| {
        newest_seen = newest_seen.max(note.id);
        note.state == NoteState::Open && note.id == newest_seen
    })
}

fn titled(note: &Note, latest_turn: usize) -> Vec<Span> {
    let age = match latest_turn - note.turn {
        0 => " ".to_owned(),
        1 => " (previous turn) ".to_owned(),
        turns => format!(" ({turns} turns ago) "),
    };
    let title = vec![Style::Attention.on(NOTE_TITLE), Style::Quiet.on(age)];
    [title, Style::Plain.quoting(note.text())].concat()
}

fn buttons(note: &Note) -> Vec<Button> {
    let dismiss = |label, why| Button::new(label, Action::DismissNote { note: note.id, why });
    let put = Button::new("Put in prompt", Action::PutInPrompt { note: note.id });
    vec![
        put.styled(ButtonStyle::Primary).on_key('p'),
        dismiss("Dismiss", Dismissal::Unexplained).on_key('x'),
        dismiss("Not useful", Dismissal::NotUseful),
        dismiss("Intended", Dismissal::Intended),
    ]
}

fn drawn(text: &[Span], buttons: Vec<Button>, columns: usize, limit: usize) -> Vec<Line> {
    let rows = wrapped(text, columns, limit).into_iter().map(Line::of);
    rows.chain(button_rows(buttons, columns)).collect()
}
