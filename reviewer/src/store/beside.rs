//! What hooks, their workers and `syk watch` leave for one another.

use rusqlite::config::DbConfig;
use rusqlite::{Row, params};
use syk_prompt::TurnKey;

use super::{Result, Review, Store, StoreError, execute, select};
use crate::Home;

/// The next process to open the store reads all of the log, at about a millisecond a megabyte.
const LONGEST_LOG_LEFT: u64 = 512 * 1024;

pub struct QueuedTurn {
    id: i64,
    pub turn: TurnKey,
}

impl Store {
    /// For a hook and its worker. Closing the store would fold SQLite's log into the database, and
    /// the next hook would start a new one: four waits for the disk. This leaves a short log be.
    pub fn open_briefly(home: &Home) -> Result<Self> {
        let store = Self::open(home)?;
        let log = store.path().with_extension("db-wal").metadata();
        let is_short = log.is_ok_and(|log| log.len() < LONGEST_LOG_LEFT);
        store.read(|db| db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, is_short))?;
        Ok(store)
    }

    /// Says that this process reviews `session`, until it attends another or ends.
    pub fn attend(&self, session: &str) -> Result<()> {
        let holders = &self.0.holders;
        holders.join().map_err(|cause| StoreError::io(self.path(), cause))?;
        self.write(|db| {
            let known = select(db, "SELECT holder FROM attendance", [], |row| row.get(0))?;
            for dead in known.iter().filter(|holder: &&String| !holders.is_alive(holder)) {
                execute(db, "DELETE FROM attendance WHERE holder = ?", [dead])?;
            }
            let row = params![holders.own_name, session];
            execute(db, "REPLACE INTO attendance VALUES (?, ?)", row).map(drop)
        })
    }

    pub(crate) fn is_attended(&self, session: &str) -> Result<bool> {
        let sql = "SELECT holder FROM attendance WHERE session = ?";
        let holders: Vec<String> = self.read(|db| select(db, sql, [session], |row| row.get(0)))?;
        Ok(holders.iter().any(|holder| self.0.holders.is_alive(holder)))
    }

    pub(crate) fn queue_turn(&self, session: &str, turn: &TurnKey) -> Result<()> {
        let sql = "INSERT INTO queued_turns (session, turn) VALUES (?, ?)";
        self.write(|db| execute(db, sql, [session, &turn.0]).map(drop))
    }

    /// Oldest first.
    pub(crate) fn queued_turns(&self, session: &str) -> Result<Vec<QueuedTurn>> {
        let sql = "SELECT id, turn FROM queued_turns WHERE session = ? ORDER BY id";
        let queued = |row: &Row| Ok(QueuedTurn { id: row.get(0)?, turn: TurnKey(row.get(1)?) });
        self.read(|db| select(db, sql, [session], queued))
    }

    pub(crate) fn unqueue_turn(&self, queued: &QueuedTurn) -> Result<()> {
        self.write(|db| execute(db, "DELETE FROM queued_turns WHERE id = ?", [queued.id]).map(drop))
    }

    /// The reviews on a session's branch that no earlier call returned, oldest first.
    pub(crate) fn take_untold_reviews(&self, session: &str) -> Result<Vec<Review>> {
        const UNTOLD: &str = "FROM session_turns CROSS JOIN reviews USING (turn)
            WHERE session = ? AND position IS NOT NULL AND reviews.id NOT IN told_reviews";
        self.write(|db| {
            let sql = format!("SELECT reviews.* {UNTOLD} ORDER BY position, reviews.id");
            let untold = select(db, &sql, [session], Review::from_row)?;
            if !untold.is_empty() {
                let sql = format!("INSERT INTO told_reviews SELECT reviews.id {UNTOLD}");
                execute(db, &sql, [session])?;
            }
            Ok(untold)
        })
    }
}
