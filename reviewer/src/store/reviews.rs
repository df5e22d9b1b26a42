//! How each review ended, and what it cost.

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use syk_prompt::{Outcome, Project, ReviewKey, Skip, Turn, TurnKey, triage};

use super::column::{Json, Micros, json, time, turn_number};
use super::{Result, Store, execute, select};
use crate::model::Usage;

#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    pub key: ReviewKey,
    pub turn: TurnKey,
    pub outcome: Outcome,
    /// Absent where no model was asked.
    pub call: Option<Call>,
    pub finished: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// As `--model` spells it.
    pub model: String,
    /// As the provider names it.
    pub answered_by: Option<String>,
    /// Whether the reply was obtained elsewhere and replayed.
    pub recorded: bool,
    /// The template's hash.
    pub template: String,
    pub usage: Usage,
    pub milliseconds: u64,
}

impl Review {
    pub fn new(turn: &Turn, outcome: Outcome, call: Option<Call>) -> Self {
        let (key, turn) = (turn.review_key(), turn.key.clone());
        Self { key, turn, outcome, call, finished: Timestamp::now() }
    }

    pub fn skipped(turn: &Turn, skip: Skip) -> Self {
        Self::new(turn, Outcome::Skipped(skip), None)
    }

    /// For a turn that is kept from the model. One that needed no review gives that reason instead.
    pub fn unsent(turn: &Turn, project: &Project, why: &str) -> Self {
        Self::skipped(turn, triage(turn, project).err().unwrap_or(Skip::Unsent(why.to_owned())))
    }

    /// For what went wrong before any model was asked.
    pub fn failed(turn: &Turn, cause: impl ToString) -> Self {
        Self::new(turn, Outcome::Failed(cause.to_string()), None)
    }

    pub fn usage(&self) -> Usage {
        self.call.as_ref().map_or_default(|call| call.usage)
    }

    /// Replaces any skip under the same key, as a skip only says why there is no review yet.
    pub(super) fn insert(&self, db: &Connection) -> rusqlite::Result<i64> {
        clear_skip(db, &self.key)?;
        let Self { key, turn, outcome, call, finished } = self;
        execute(
            db,
            "INSERT INTO reviews (key, turn, outcome, call, finished) VALUES (?, ?, ?, ?, ?)",
            params![key.0, turn.0, Json(outcome), call.as_ref().map(Json), Micros(*finished)],
        )?;
        Ok(db.last_insert_rowid())
    }

    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            key: ReviewKey(row.get("key")?),
            turn: TurnKey(row.get("turn")?),
            outcome: json(row, "outcome")?,
            call: json(row, "call")?,
            finished: time(row, "finished")?,
        })
    }
}

impl Store {
    pub fn add_review(&self, review: &Review) -> Result<()> {
        self.write(|db| review.insert(db).map(drop))
    }

    /// Newest first.
    pub fn reviews_with_key(&self, key: &ReviewKey) -> Result<Vec<Review>> {
        self.read(|db| with_key(db, key))
    }

    /// Every review of the branch with its turn's number, in turn order and then oldest first.
    pub fn reviews(&self, branch: &[TurnKey]) -> Result<Vec<(usize, Review)>> {
        let sql = "SELECT branch.key AS position, reviews.*
                   FROM json_each(?) AS branch CROSS JOIN reviews ON turn = branch.value
                   ORDER BY position, reviews.id";
        let numbered = |row: &Row| Ok((turn_number(row)?, Review::from_row(row)?));
        self.read(|db| select(db, sql, [Json(branch)], numbered))
    }
}

pub(super) fn with_key(db: &Connection, key: &ReviewKey) -> rusqlite::Result<Vec<Review>> {
    select(db, "SELECT * FROM reviews WHERE key = ? ORDER BY id DESC", [&key.0], Review::from_row)
}

fn clear_skip(db: &Connection, key: &ReviewKey) -> rusqlite::Result<usize> {
    execute(db, "DELETE FROM reviews WHERE key = ? AND call IS NULL", [&key.0])
}
