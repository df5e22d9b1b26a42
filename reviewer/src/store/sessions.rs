//! Sessions, and which turns are on the live branch of each.

use std::path::Path;

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use syk_prompt::TurnKey;

use super::column::{Json, Micros, json, time};
use super::{Result, Review, Store, execute, intents, ledger, reviews, select};
use crate::repository;
use crate::transcript::{Agent, Session};

#[derive(Clone, Debug, PartialEq)]
pub struct SessionInfo {
    pub id: String,
    pub agent: Agent,
    /// The repository's root, or the project's folder where it is in none.
    pub repository: Option<String>,
    pub file: Option<String>,
    /// When its latest turn began.
    pub active: Timestamp,
}

/// Picks the sessions that meet every condition given.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub repository: Option<String>,
    pub id_prefix: Option<String>,
    pub active_before: Option<Timestamp>,
    pub active_since: Option<Timestamp>,
}

impl SessionInfo {
    /// A session that is running now, in the folder `project`.
    pub fn live(id: &str, agent: Agent, project: Option<&str>, file: Option<&Path>) -> Self {
        Self {
            id: id.to_owned(),
            agent,
            repository: project.map(repository::name),
            file: file.map(absolute),
            active: Timestamp::now(),
        }
    }

    pub fn of(session: &Session) -> Self {
        let live = Self::live(&session.id, session.agent, session.project(), Some(&session.file));
        let latest = session.turns.iter().rev().find_map(|turn| turn.started);
        Self { active: latest.unwrap_or(live.active), ..live }
    }

    fn upsert(&self, db: &Connection) -> rusqlite::Result<usize> {
        let sql = "INSERT INTO sessions (id, agent, repository, file, active)
                   VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT DO UPDATE SET repository = coalesce(repository, ?3),
                       file = coalesce(?4, file), active = max(active, ?5)";
        let Self { id, agent, repository, file, active } = self;
        execute(db, sql, params![id, Json(agent), repository, file, Micros(*active)])
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            agent: json(row, "agent")?,
            repository: row.get("repository")?,
            file: row.get("file")?,
            active: time(row, "active")?,
        })
    }
}

impl Store {
    /// Takes in a session that was read from its source: its branch, and the claims made in it.
    pub fn record(&self, session: &Session) -> Result<()> {
        let info = SessionInfo::of(session);
        self.write(|db| record(db, &info, session))
    }

    /// As `record`, and keeps the skips and a listing of the transcript in the same transaction.
    pub fn record_listed(
        &self,
        session: &Session,
        skips: &[Review],
        listing: &impl Serialize,
    ) -> Result<()> {
        let info = SessionInfo::of(session);
        self.write(|db| {
            record(db, &info, session)?;
            for skip in skips {
                if reviews::with_key(db, &skip.key)?.iter().all(|review| review.call.is_none()) {
                    skip.insert(db)?;
                }
            }
            let row = params![absolute(&session.file), session.id, Json(listing)];
            execute(db, "REPLACE INTO listings VALUES (?, ?, ?)", row).map(drop)
        })
    }

    /// The listing last kept for a transcript, unless another version of syk wrote it.
    pub fn listing<T: DeserializeOwned>(&self, file: &Path) -> Result<Option<T>> {
        let sql = "SELECT listing FROM listings WHERE file = ?";
        let listing = |row: &Row| Ok(json(row, "listing").ok());
        Ok(self.read(|db| select(db, sql, [absolute(file)], listing))?.pop().flatten())
    }

    /// Turns that are left out go out of view, with their notes, intents and ledger entries.
    pub fn set_branch(&self, info: &SessionInfo, branch: &[TurnKey]) -> Result<()> {
        self.write(|db| set_branch(db, info, branch))
    }

    /// Adds a turn to the end of the branch, unless it is there already.
    pub fn push_turn(&self, info: &SessionInfo, turn: &TurnKey) -> Result<()> {
        let sql = "INSERT INTO session_turns
                   SELECT ?1, ?2, count(position) FROM session_turns WHERE session = ?1
                   ON CONFLICT DO UPDATE SET position = coalesce(position, excluded.position)";
        self.write(|db| {
            info.upsert(db)?;
            execute(db, sql, [&info.id, &turn.0]).map(drop)
        })
    }

    pub fn branch(&self, session: &str) -> Result<Vec<TurnKey>> {
        let sql = "SELECT turn FROM session_turns
                   WHERE session = ? AND position IS NOT NULL ORDER BY position";
        self.read(|db| select(db, sql, [session], |row| row.get(0).map(TurnKey)))
    }

    /// The turns that a rewind took off the branch.
    pub fn undone(&self, session: &str) -> Result<Vec<TurnKey>> {
        let sql = "SELECT turn FROM session_turns WHERE session = ? AND position IS NULL";
        self.read(|db| select(db, sql, [session], |row| row.get(0).map(TurnKey)))
    }

    pub fn session(&self, id: &str) -> Result<Option<SessionInfo>> {
        let sql = "SELECT * FROM sessions WHERE id = ?";
        Ok(self.read(|db| select(db, sql, [id], SessionInfo::from_row))?.pop())
    }

    /// Least recently active first.
    pub fn sessions(&self, scope: &Scope) -> Result<Vec<SessionInfo>> {
        let Scope { repository, id_prefix, active_before, active_since } = scope;
        // Spelled out, because SQLite would use no index for `?1 IS NULL OR repository = ?1`.
        let place = if repository.is_some() { "repository = ?1" } else { "true" };
        let sql = format!(
            "SELECT * FROM sessions
             WHERE {place} AND (?2 IS NULL OR instr(id, ?2) = 1)
               AND (?3 IS NULL OR active < ?3) AND (?4 IS NULL OR active >= ?4)
             ORDER BY active, rowid"
        );
        let conditions =
            params![repository, id_prefix, active_before.map(Micros), active_since.map(Micros)];
        self.read(|db| select(db, &sql, conditions, SessionInfo::from_row))
    }

    /// Changes what a session remembers about reminding its agent, as one step.
    pub(crate) fn update_reminders<R, T>(
        &self,
        session: &SessionInfo,
        change: impl FnOnce(&mut R) -> T,
    ) -> Result<T>
    where
        R: Default + Serialize + DeserializeOwned,
    {
        self.write(|db| {
            session.upsert(db)?;
            let mut reminders = reminders(db, &session.id)?;
            let result = change(&mut reminders);
            let sql = "UPDATE sessions SET reminders = ? WHERE id = ?";
            execute(db, sql, params![Json(reminders), session.id]).map(|_| result)
        })
    }

    pub(crate) fn reminders<R: Default + DeserializeOwned>(&self, session: &str) -> Result<R> {
        self.read(|db| reminders(db, session))
    }
}

fn record(db: &Connection, info: &SessionInfo, session: &Session) -> rusqlite::Result<()> {
    let branch: Vec<TurnKey> = session.turns.iter().map(|turn| turn.key.clone()).collect();
    set_branch(db, info, &branch)?;
    intents::import(db, &session.turns)?;
    ledger::import(db, &session.turns)
}

fn set_branch(db: &Connection, info: &SessionInfo, branch: &[TurnKey]) -> rusqlite::Result<()> {
    info.upsert(db)?;
    // A live session does this at every turn, so rows that stay as they are go unwritten.
    let undo = "UPDATE session_turns SET position = NULL
                WHERE session = ? AND turn NOT IN (SELECT value FROM json_each(?))";
    let place = "INSERT INTO session_turns SELECT ?, value, key FROM json_each(?) WHERE true
                 ON CONFLICT DO UPDATE SET position = excluded.position
                 WHERE position IS NOT excluded.position";
    execute(db, undo, params![info.id, Json(branch)])?;
    execute(db, place, params![info.id, Json(branch)]).map(drop)
}

fn reminders<R: Default + DeserializeOwned>(db: &Connection, session: &str) -> rusqlite::Result<R> {
    let sql = "SELECT reminders FROM sessions WHERE id = ? AND reminders IS NOT NULL";
    Ok(select(db, sql, [session], |row| json(row, "reminders"))?.pop().unwrap_or_default())
}

fn absolute(file: &Path) -> String {
    std::path::absolute(file).as_deref().unwrap_or(file).to_string_lossy().into_owned()
}
