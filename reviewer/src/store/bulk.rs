//! Questions that are out with a provider's batch service.

use rusqlite::params;

use super::column::Json;
use super::{Result, Store, execute, select};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Submission {
    pub model: String,
    /// Absent where the provider has not confirmed the submission.
    pub batch: Option<String>,
}

impl Store {
    /// Each question's id, and the request that took it.
    pub fn bulk_questions(&self) -> Result<Vec<(String, Submission)>> {
        self.read(|db| {
            select(db, "SELECT id, model, batch FROM bulk_questions", [], |row| {
                Ok((row.get(0)?, Submission { model: row.get(1)?, batch: row.get(2)? }))
            })
        })
    }

    /// Marks the questions as about to be submitted. Returns the ids that no one else had marked.
    pub fn reserve_bulk(&self, ids: &[String], model: &str) -> Result<Vec<String>> {
        let sql = "INSERT OR IGNORE INTO bulk_questions
                   SELECT value, ?, NULL FROM json_each(?) RETURNING id";
        self.write(|db| select(db, sql, params![model, Json(ids)], |row| row.get(0)))
    }

    pub fn confirm_bulk(&self, ids: &[String], batch: &str) -> Result<()> {
        let sql = "UPDATE bulk_questions SET batch = ?
                   WHERE id IN (SELECT value FROM json_each(?))";
        self.write(|db| execute(db, sql, params![batch, Json(ids)]).map(drop))
    }

    pub fn release_bulk(&self, ids: &[String]) -> Result<()> {
        let sql = "DELETE FROM bulk_questions WHERE id IN (SELECT value FROM json_each(?))";
        self.write(|db| execute(db, sql, [Json(ids)]).map(drop))
    }
}
