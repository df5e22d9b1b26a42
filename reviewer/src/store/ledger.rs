//! What the agent assumed, decided and left undone.

use jiff::Timestamp;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use syk_prompt::{Claim, LedgerEntry, LedgerKind, Turn, TurnKey, mask};

use super::column::{Json, Micros, json, time, turn_number};
use super::{Result, Store, execute, select};

#[derive(Clone, Debug, PartialEq)]
pub struct StoredEntry {
    pub id: i64,
    /// The turn's number, from 1.
    pub turn: usize,
    pub entry: LedgerEntry,
    pub state: EntryState,
    pub written: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryState {
    Open,
    /// Cleared from the band, and otherwise still open.
    Dismissed,
    /// The user asked for it to be done, or struck it off.
    Closed,
}

impl StoredEntry {
    pub fn is_left_undone(&self) -> bool {
        self.entry.kind == LedgerKind::ConsideredNotDone && self.state != EntryState::Closed
    }
}

impl Store {
    /// In turn order, and then oldest first.
    pub fn ledger(&self, branch: &[TurnKey]) -> Result<Vec<StoredEntry>> {
        let sql = "SELECT branch.key AS position, ledger.*
                   FROM json_each(?) AS branch CROSS JOIN ledger ON turn = branch.value
                   ORDER BY position, ledger.id";
        self.read(|db| {
            select(db, sql, [Json(branch)], |row| {
                Ok(StoredEntry {
                    id: row.get("id")?,
                    turn: turn_number(row)?,
                    entry: json(row, "entry")?,
                    state: json(row, "state")?,
                    written: time(row, "written")?,
                })
            })
        })
    }

    /// Says whether an entry has this id.
    pub fn set_entry_state(&self, id: i64, state: EntryState) -> Result<bool> {
        let sql = "UPDATE ledger SET state = ? WHERE id = ?";
        self.write(|db| execute(db, sql, params![Json(state), id])).map(|rows| rows > 0)
    }

    pub(crate) fn add_entry(&self, turn: &TurnKey, entry: &LedgerEntry) -> Result<()> {
        self.write(|db| insert(db, turn, entry, EntryState::Open, Timestamp::now()))
    }
}

pub(super) fn import(db: &Connection, turns: &[Turn]) -> rusqlite::Result<()> {
    for (index, turn) in turns.iter().enumerate() {
        let next_request = turns.get(index + 1).map_or("", |next| &next.request);
        for claim in &turn.claims {
            let Claim::Ledger(entry) = claim else { continue };
            // All that a transcript shows of Do it is the entry, quoted in the next request.
            let was_taken_up = entry.kind == LedgerKind::ConsideredNotDone
                && next_request.contains(entry.text.trim_end_matches('.'));
            let state = if was_taken_up { EntryState::Closed } else { EntryState::Open };
            insert(db, &turn.key, entry, state, turn.started.unwrap_or_else(Timestamp::now))?;
        }
    }
    Ok(())
}

fn insert(
    db: &Connection,
    turn: &TurnKey,
    entry: &LedgerEntry,
    state: EntryState,
    written: Timestamp,
) -> rusqlite::Result<()> {
    let masked = LedgerEntry {
        kind: entry.kind,
        text: mask(&entry.text),
        why: entry.why.as_deref().map(mask),
    };
    let sql = "INSERT INTO ledger (turn, entry, state, written) SELECT ?1, ?2, ?3, ?4
               WHERE NOT EXISTS (SELECT 1 FROM ledger WHERE turn = ?1 AND entry = ?2)";
    execute(db, sql, params![turn.0, Json(masked), Json(state), Micros(written)]).map(drop)
}
