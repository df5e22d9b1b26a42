//! The versions of the agent's reading of the user.

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use syk_prompt::{Claim, Intent, Turn, TurnKey, mask};

use super::column::{Json, Micros, json, time, turn_number};
use super::{Result, Store, execute, select};

/// The rows of some turns, oldest first.
const WRITTEN_IN: &str = "SELECT branch.key AS position, intents.*
    FROM json_each(?) AS branch CROSS JOIN intents ON turn = branch.value
    ORDER BY position, intents.id";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Intents {
    /// Absent before the first is written, and after the user removes it.
    pub current: Option<IntentVersion>,
    /// Oldest first.
    pub earlier: Vec<IntentVersion>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct IntentVersion {
    /// From 1.
    pub version: usize,
    /// The turn's number, from 1.
    pub turn: usize,
    pub intent: Intent,
    pub written: Timestamp,
    row: i64,
}

impl Store {
    pub fn intents(&self, branch: &[TurnKey]) -> Result<Intents> {
        self.read(|db| intents(db, branch))
    }

    /// The intent that stands after `turns`, given the one that stood before them.
    pub(crate) fn intent_after(
        &self,
        earlier: Option<Intent>,
        turns: &[TurnKey],
    ) -> Result<Option<Intent>> {
        let written = |row: &Row| json(row, "intent");
        Ok(self.read(|db| select(db, WRITTEN_IN, [Json(turns)], written))?.pop().unwrap_or(earlier))
    }

    /// Makes `intent` the current version, unless it says the same. Says whether it was new.
    pub(crate) fn add_intent(
        &self,
        branch: &[TurnKey],
        turn: &TurnKey,
        intent: &Intent,
    ) -> Result<bool> {
        self.write(|db| {
            let current = intents(db, branch)?.current;
            let is_new = current.is_none_or(|current| current.intent != masked(intent));
            if is_new {
                insert(db, turn, intent, Timestamp::now())?;
            }
            Ok(is_new)
        })
    }

    pub(crate) fn remove_intent(&self, version: &IntentVersion) -> Result<()> {
        let sql = "UPDATE intents SET intent = NULL WHERE id = ?";
        self.write(|db| execute(db, sql, [version.row]))?;
        self.scrub()
    }

    /// Those of undone turns too.
    pub(crate) fn remove_intents(&self, session: &str) -> Result<()> {
        let sql = "UPDATE intents SET intent = NULL
                   WHERE turn IN (SELECT turn FROM session_turns WHERE session = ?)";
        self.write(|db| execute(db, sql, [session]))?;
        self.scrub()
    }
}

/// Adds the versions in a transcript beyond those that each turn already has, removed ones counted.
pub(super) fn import(db: &Connection, turns: &[Turn]) -> rusqlite::Result<()> {
    let mut previous = None;
    for turn in turns {
        let mut versions = Vec::new();
        for claim in &turn.claims {
            if let Claim::Intent(intent) = claim
                && previous.replace(intent) != Some(intent)
            {
                versions.push(intent);
            }
        }
        if versions.is_empty() {
            continue;
        }
        let sql = "SELECT id FROM intents WHERE turn = ?";
        let stored = select(db, sql, [&turn.key.0], |_| Ok(()))?.len();
        for intent in versions.into_iter().skip(stored) {
            insert(db, &turn.key, intent, turn.started.unwrap_or_else(Timestamp::now))?;
        }
    }
    Ok(())
}

fn intents(db: &Connection, branch: &[TurnKey]) -> rusqlite::Result<Intents> {
    let mut intents = Intents::default();
    select(db, WRITTEN_IN, [Json(branch)], |row| {
        intents.earlier.extend(intents.current.take());
        if let Some(intent) = json(row, "intent")? {
            intents.current = Some(IntentVersion {
                version: intents.earlier.len() + 1,
                turn: turn_number(row)?,
                intent,
                written: time(row, "written")?,
                row: row.get("id")?,
            });
        }
        Ok(())
    })?;
    Ok(intents)
}

fn insert(db: &Connection, turn: &TurnKey, intent: &Intent, at: Timestamp) -> rusqlite::Result<()> {
    let sql = "INSERT INTO intents (turn, intent, written) VALUES (?, ?, ?)";
    execute(db, sql, params![turn.0, Json(masked(intent)), Micros(at)]).map(drop)
}

fn masked(intent: &Intent) -> Intent {
    Intent { want: mask(&intent.want), in_their_head: mask(&intent.in_their_head) }
}
