//! `syk notes`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::ensure;
use jiff::tz::TimeZone;
use serde_json::json;
use syk_reviewer::history::{self, History, ListedNote};
use syk_reviewer::store::{Action, Dismissal, NoteId, NoteState};
use syk_reviewer::{Home, Store};

use super::NOTE_FOUND;
use super::output::{Format, OutputArgs};
use super::scope::ScopeArgs;
use crate::report;
use crate::terminal::{self, BOLD, DIM};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    change: Option<Change>,
    /// List the notes that a check kept from you, and why
    #[arg(long)]
    withheld: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Put a note away. Its concern stays quiet in that repository
    Dismiss {
        id: NoteId,
        #[arg(long, value_enum)]
        reason: Option<Reason>,
    },
    /// Bring a dismissed note back
    Restore { id: NoteId },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Reason {
    NotUseful,
    Intended,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let store = Store::open(&Home::locate()?)?;
        let (id, action, done) = match self.change {
            Some(Change::Dismiss { id, reason }) => {
                let why = match reason {
                    None => Dismissal::Unexplained,
                    Some(Reason::NotUseful) => Dismissal::NotUseful,
                    Some(Reason::Intended) => Dismissal::Intended,
                };
                (id, Some(Action::Dismissed(why)), "Dismissed")
            }
            Some(Change::Restore { id }) => (id, None, "Restored"),
            None => return self.list(&store),
        };
        let exists = store.act_on_note(id, action)?;
        ensure!(exists, "no note that was shown has the id {id}; `syk notes` lists them");
        writeln!(io::stdout(), "{done} note {id}.")?;
        Ok(ExitCode::SUCCESS)
    }

    fn list(&self, store: &Store) -> anyhow::Result<ExitCode> {
        let is_report = matches!(self.output.format(), Format::Report(_));
        ensure!(!(self.withheld && is_report), "reports hold no withheld notes; use text or json");
        let sessions = self.scope.sessions(store)?;
        let mut notes = history::notes(store, &sessions)?;
        notes.retain(|listed| listed.note.was_shown() != self.withheld);
        let mut out = self.output.open()?;
        match self.output.format() {
            Format::Report(format) => {
                let report = report::render(format, &History::load(store, &sessions)?)?;
                out.write_all(report.as_bytes())?;
            }
            Format::Json => notes.iter().try_for_each(|listed| write_json(&mut out, listed))?,
            Format::Text if notes.is_empty() => terminal::remark(match self.withheld {
                true => "No note was withheld here.",
                false => "No notes here. `syk review` reviews this project's latest session.",
            }),
            Format::Text => notes.iter().try_for_each(|listed| write_text(&mut out, listed))?,
        }
        out.flush()?;
        let is_standing = |listed: &ListedNote| listed.note.state.is_standing() && !listed.is_stale;
        let fails = self.output.fail_on_note && notes.iter().any(is_standing);
        Ok(if fails { NOTE_FOUND.into() } else { ExitCode::SUCCESS })
    }
}

fn write_json(out: &mut impl Write, listed: &ListedNote) -> io::Result<()> {
    let ListedNote { note, session, location, is_stale, .. } = listed;
    let call = note.review.call.as_ref();
    let row = json!({
        "id": note.id,
        "note": note.text(),
        "state": note.state.name(),
        "session": session.id,
        "turn": note.turn,
        "reason": reason(listed),
        "repository": session.repository,
        "location": location,
        "stale": is_stale,
        "model": call.map(|call| &call.model),
        "recorded": call.is_some_and(|call| call.recorded),
        "time": note.review.finished,
    });
    terminal::json_line(out, &row)
}

fn write_text(out: &mut impl Write, listed: &ListedNote) -> io::Result<()> {
    let ListedNote { note, session, location, is_stale, .. } = listed;
    let day = note.review.finished.to_zoned_datetime(TimeZone::system()).date();
    let mut facts = vec![format!("{day}, session {:.8}, turn {}", session.id, note.turn)];
    facts.extend(reason(listed));
    facts.extend(is_stale.then(|| "its code is gone".to_owned()));
    if note.review.call.as_ref().is_some_and(|call| call.recorded) {
        facts.push("recorded reply".to_owned());
    }
    let place = location.as_ref().map(|location| format!("  {}", terminal::name(location)));
    writeln!(
        out,
        "{BOLD}#{} {}{BOLD:#}{}  {DIM}{}{DIM:#}\n{}\n",
        note.id,
        note.state.name(),
        place.unwrap_or_default(),
        terminal::name(facts.join(", ")),
        terminal::note(note.text(), ""),
    )
}

fn reason(ListedNote { note, .. }: &ListedNote) -> Option<String> {
    match note.state {
        NoteState::Withheld => Some(note.review.outcome.reason()),
        NoteState::Dismissed(Dismissal::NotUseful) => Some("not useful".to_owned()),
        NoteState::Dismissed(Dismissal::Intended) => Some("intended".to_owned()),
        _ => None,
    }
}
