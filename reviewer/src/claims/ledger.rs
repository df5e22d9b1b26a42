//! assumption-ledger: its entries as a follow-up request, as Markdown and as a log file.

use std::collections::HashSet;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use jiff::ZonedDateTime;
use strum::VariantArray;
use syk_prompt::{LedgerEntry, LedgerKind, printable};

use crate::store::{EntryState, StoredEntry};

/// Where `write` puts the ledger, in the working folder, unless it is given a path.
pub const LOG_FILE: &str = "DECISIONS-log.md";
const CLOSED: &str = " (closed)";

/// What Do it sends to the agent.
pub fn follow_up(entry: &LedgerEntry) -> String {
    let reason = entry.why.as_ref().map(|why| format!(" Your reason was: {why}."));
    format!(
        "You left this undone: {}.{} Please do it now, or say in a line why it should wait.",
        entry.text.trim_end_matches('.'),
        reason.unwrap_or_default(),
    )
}

/// The kinds that have entries, most pressing first.
pub fn by_kind<'a>(
    entries: impl IntoIterator<Item = &'a StoredEntry> + Clone,
) -> impl Iterator<Item = (LedgerKind, Vec<&'a StoredEntry>)> {
    LedgerKind::VARIANTS.iter().filter_map(move |&kind| {
        let of_kind = entries.clone().into_iter().filter(|stored| stored.entry.kind == kind);
        Some((kind, of_kind.collect::<Vec<_>>())).filter(|(_, group)| !group.is_empty())
    })
}

pub fn ledger_markdown<'a>(entries: impl IntoIterator<Item = &'a StoredEntry> + Clone) -> String {
    let groups = by_kind(entries).map(|(kind, group)| {
        let lines = group.into_iter().map(|stored| {
            let closed = if stored.state == EntryState::Closed { CLOSED } else { "" };
            format!("{}{closed}\n", list_item(stored))
        });
        format!("### {}\n{}", kind.title(), lines.collect::<String>())
    });
    groups.collect::<Vec<_>>().join("\n")
}

/// Appends the entries that the file does not have yet, and returns how many those were.
pub fn write_ledger(path: &Path, session: &str, entries: &[StoredEntry]) -> io::Result<usize> {
    let existing = match fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
        read => read?,
    };
    let written: HashSet<&str> = existing.lines().map(|it| it.trim_end_matches(CLOSED)).collect();
    let missing: Vec<&StoredEntry> =
        entries.iter().filter(|stored| !written.contains(&*list_item(stored))).collect();
    if !missing.is_empty() {
        let section = format!(
            "{}\n## Session {:.8}, {}\n\n{}",
            if existing.is_empty() { "# Decisions log\n" } else { "" },
            printable(session),
            ZonedDateTime::now().strftime("%F %R"),
            ledger_markdown(missing.iter().copied()),
        );
        path.parent().map(fs::create_dir_all).transpose()?;
        OpenOptions::new().append(true).create(true).open(path)?.write_all(section.as_bytes())?;
    }
    Ok(missing.len())
}

fn list_item(StoredEntry { turn, entry, .. }: &StoredEntry) -> String {
    let why = entry.why.as_ref().map(|why| format!(" (why: {why})")).unwrap_or_default();
    let item = format!("- Turn {turn}: {}{why}", entry.text);
    printable(&item).split_whitespace().collect::<Vec<_>>().join(" ")
}
