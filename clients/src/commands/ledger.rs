//! `syk ledger`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::ensure;
use serde_json::json;
use syk_reviewer::claims::by_kind;
use syk_reviewer::store::{EntryState, SessionInfo, StoredEntry};
use syk_reviewer::{Home, Store};

use super::scope::ScopeArgs;
use crate::terminal::{self, BOLD, DIM};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    #[command(subcommand)]
    change: Option<Change>,
    /// Everything still "considered, not done" in the repository, not the latest session's entries
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Change {
    /// Strike an entry off the open list
    Close { id: i64 },
    /// Put a closed entry back
    Reopen { id: i64 },
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let store = Store::open(&Home::locate()?)?;
        let (id, state, done) = match self.change {
            Some(Change::Close { id }) => (id, EntryState::Closed, "Closed"),
            Some(Change::Reopen { id }) => (id, EntryState::Open, "Reopened"),
            None => return self.list(&store),
        };
        ensure!(
            store.set_entry_state(id, state)?,
            "there is no entry {id}; `syk ledger` lists them"
        );
        writeln!(io::stdout(), "{done} entry {id}.")?;
        Ok(ExitCode::SUCCESS)
    }

    fn list(&self, store: &Store) -> anyhow::Result<ExitCode> {
        let sessions = match self.open {
            true => self.scope.sessions(store)?,
            false => Vec::from_iter(self.scope.latest(store)?),
        };
        let mut out = terminal::out();
        // A branch or a resume shares its entries with the session that it came from.
        let mut listed = HashSet::new();
        for session in &sessions {
            let mut entries = store.ledger(&store.branch(&session.id)?)?;
            entries
                .retain(|entry| (!self.open || entry.is_left_undone()) && listed.insert(entry.id));
            match self.json {
                true => write_json(&mut out, session, &entries)?,
                false => write_text(&mut out, session, &entries)?,
            }
        }
        out.flush()?;
        if listed.is_empty() && self.open {
            terminal::remark("Nothing is left as considered, not done.");
        } else if let (true, Some(session)) = (listed.is_empty(), sessions.first()) {
            terminal::remark(format_args!(
                "The agent logged nothing in session {}. `syk install` adds assumption-ledger.",
                session.id
            ));
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn write_json(
    out: &mut impl Write,
    session: &SessionInfo,
    entries: &[StoredEntry],
) -> io::Result<()> {
    entries.iter().try_for_each(|StoredEntry { id, turn, entry, state, written }| {
        let row = json!({
            "id": id,
            "session": session.id,
            "turn": turn,
            "kind": entry.kind,
            "text": entry.text,
            "why": entry.why,
            "state": state,
            "time": written,
        });
        terminal::json_line(out, &row)
    })
}

fn write_text(
    out: &mut impl Write,
    session: &SessionInfo,
    entries: &[StoredEntry],
) -> io::Result<()> {
    if !entries.is_empty() {
        writeln!(out, "{DIM}Session {}{DIM:#}", terminal::name(&session.id))?;
    }
    for (kind, group) in by_kind(entries) {
        writeln!(out, "{BOLD}{}{BOLD:#}", kind.title())?;
        for StoredEntry { id, turn, entry, state, .. } in group {
            let why = entry.why.as_ref().map(|why| format!(" (why: {why})")).unwrap_or_default();
            let closed = if *state == EntryState::Closed { ", closed" } else { "" };
            writeln!(out, "  {DIM}#{id}, turn {turn}{closed}{DIM:#}")?;
            writeln!(out, "{}", terminal::paragraph(&format!("{}{why}", entry.text), "    "))?;
        }
    }
    Ok(())
}
