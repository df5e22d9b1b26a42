//! Printing a run's turns in the order of its input, whatever order they finish in.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use syk_prompt::{Outcome, count_tokens};
use syk_reviewer::Store;
use syk_reviewer::batch::{Event, Plan};
use syk_reviewer::review::{Provenance, Reviewed};
use syk_reviewer::store::{Note, NoteState, Review};

use super::tally::Tally;
use crate::commands::output::{Format, OutputArgs};
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, NOTICE};

/// Clears a turn's number.
const INDENT: &str = "      ";

pub struct Printer<'a> {
    format: Format,
    out: Box<dyn Write>,
    store: &'a Store,
    plans: &'a [Arc<Plan>],
    /// For each plan, what has happened and is not yet printed.
    backlog: Vec<VecDeque<Row>>,
    /// The first plan that is not wholly printed.
    current: usize,
    /// The plan whose name was printed last.
    headed: Option<usize>,
    progress: ProgressBar,
    tally: Tally,
}

enum Row {
    Turn(Box<TurnRow>),
    End,
}

struct TurnRow {
    number: usize,
    title: String,
    review: Review,
    is_stored: bool,
    is_first_copy: bool,
    /// The size of the question, where it was held back.
    prompt_tokens: Option<usize>,
}

impl<'a> Printer<'a> {
    pub fn new(
        output: &OutputArgs,
        plans: &'a [Arc<Plan>],
        store: &'a Store,
    ) -> anyhow::Result<Self> {
        let waiting: usize = plans.iter().map(|plan| plan.pending().count()).sum();
        let progress = match waiting {
            0 => ProgressBar::hidden(),
            _ => ProgressBar::new(waiting as u64).with_style(ProgressStyle::with_template(
                "{spinner} Reviewing {bar:24} {pos}/{len} turns, {elapsed}",
            )?),
        };
        progress.enable_steady_tick(std::time::Duration::from_millis(120));
        Ok(Self {
            format: output.format(),
            out: output.open()?,
            store,
            plans,
            backlog: plans.iter().map(|_| VecDeque::new()).collect(),
            current: 0,
            headed: None,
            progress,
            tally: Tally::default(),
        })
    }

    pub fn take(&mut self, plan: usize, event: Event) -> anyhow::Result<()> {
        let row = match event {
            Event::Turn { number, title, reviewed } => {
                self.progress.inc(self.plans[plan].is_pending(number - 1).into());
                Row::Turn(self.count(number, title, *reviewed).into())
            }
            Event::Ended(Ok(())) => Row::End,
            Event::Ended(Err(error)) if error.is_about_the_store() => return Err(error.into()),
            Event::Ended(Err(error)) => {
                self.tally.failures.insert(error.to_string());
                Row::End
            }
        };
        self.backlog[plan].push_back(row);
        if plan != self.current {
            return Ok(());
        }
        self.progress.clone().suspend(|| {
            while let Some(row) = self.backlog.get_mut(self.current).and_then(VecDeque::pop_front) {
                self.print(row)?;
            }
            Ok(self.out.flush()?)
        })
    }

    /// Prints what an interrupted run had finished out of order.
    pub fn finish(mut self) -> anyhow::Result<(Box<dyn Write>, Tally)> {
        self.progress.finish_and_clear();
        for (plan, rows) in std::mem::take(&mut self.backlog).into_iter().enumerate() {
            self.current = plan;
            rows.into_iter().try_for_each(|row| self.print(row))?;
        }
        if self.headed.is_some() {
            writeln!(self.out)?;
        }
        Ok((self.out, self.tally))
    }

    fn count(&mut self, number: usize, title: String, reviewed: Reviewed) -> TurnRow {
        let prompt_tokens = match &reviewed.provenance {
            Provenance::Held(question) => Some(count_tokens(&question.text)),
            Provenance::Free | Provenance::Asked(_) => None,
        };
        let is_first_copy = self.tally.count(&reviewed, prompt_tokens);
        let is_stored = reviewed.is_stored();
        TurnRow { number, title, review: reviewed.review, is_stored, is_first_copy, prompt_tokens }
    }

    fn print(&mut self, row: Row) -> anyhow::Result<()> {
        match (row, self.format) {
            (Row::End, _) => self.current += 1,
            (Row::Turn(row), Format::Json) => self.print_json(&row)?,
            (Row::Turn(row), Format::Text) if self.is_worth_a_line(&row) => {
                self.print_text(&row)?
            }
            (Row::Turn(_), _) => {}
        }
        Ok(())
    }

    /// Over many sessions, quiet turns would bury the notes.
    fn is_worth_a_line(&self, row: &TurnRow) -> bool {
        let is_news = matches!(row.review.outcome, Outcome::Noted(_) | Outcome::Failed(_));
        self.plans.len() == 1 || row.prompt_tokens.is_some() || (is_news && row.is_first_copy)
    }

    fn print_json(&mut self, row: &TurnRow) -> anyhow::Result<()> {
        let (plan, Review { outcome, call, .. }) = (&self.plans[self.current], &row.review);
        let note = self.shown_note(&row.review)?;
        let object = json!({
            "file": plan.source.file().to_string_lossy(),
            "session": plan.listing.session,
            "turn": row.number,
            "outcome": outcome.name(),
            "note": outcome.written().filter(|_| matches!(outcome, Outcome::Noted(_))),
            "reason": outcome.reason(),
            "usage": call.as_ref().map(|call| call.usage),
            "note_id": note.map(|note| note.id),
            "model": call.as_ref().map(|call| &call.model),
            "recorded": call.as_ref().is_some_and(|call| call.recorded),
            "stored": row.is_stored,
            "prompt_tokens": row.prompt_tokens,
        });
        Ok(terminal::json_line(&mut self.out, &object)?)
    }

    fn print_text(&mut self, row: &TurnRow) -> anyhow::Result<()> {
        let note = self.shown_note(&row.review)?;
        let out = &mut self.out;
        if self.headed != Some(self.current) {
            let gap = if self.headed.replace(self.current).is_some() { "\n" } else { "" };
            let file = terminal::name(self.plans[self.current].source.file().display());
            writeln!(out, "{gap}{BOLD}{file}{BOLD:#}")?;
        }
        let room = terminal::width().saturating_sub(INDENT.len());
        writeln!(out, "{:>4}  {}", row.number, terminal::line(&row.title, room))?;

        let outcome = &row.review.outcome;
        let explained = || format!("{}: {}", outcome.name(), outcome.reason());
        let (style, verdict) = match (outcome, note, row.prompt_tokens) {
            (_, _, Some(tokens)) => {
                (GOOD, format!("to send: {}", terminal::counted(tokens, "token")))
            }
            (_, Some(Note { id, state: NoteState::Open, .. }), _) => {
                (NOTICE, format!("note #{id}"))
            }
            (_, Some(Note { id, state, .. }), _) => (DIM, format!("note #{id}, {}", state.name())),
            // The closing lines give a cause in full, once however many turns it failed.
            (Outcome::Failed(_), ..) => (BAD, terminal::line(&explained(), room)),
            _ => (DIM, explained()),
        };
        writeln!(out, "{style}{}{style:#}", terminal::paragraph(&verdict, INDENT))?;
        if let Outcome::Noted(text) = outcome {
            writeln!(out, "{}", terminal::note(text, INDENT))?;
        }
        Ok(())
    }

    fn shown_note(&self, review: &Review) -> anyhow::Result<Option<Note>> {
        if !matches!(review.outcome, Outcome::Noted(_)) {
            return Ok(None);
        }
        let notes = self.store.notes(std::slice::from_ref(&review.turn))?;
        Ok(notes.into_iter().rfind(|note| note.review.outcome == review.outcome))
    }
}
