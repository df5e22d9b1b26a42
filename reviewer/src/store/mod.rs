//! One SQLite database, shared by every `syk` process. Each write is committed before it returns.
//!
//! Most reads take a *branch*: the keys of a session's turns, oldest first.

mod beside;
mod bulk;
mod column;
mod error;
mod forget;
mod holders;
mod intents;
mod jobs;
mod ledger;
mod notes;
mod open;
mod reviews;
mod sessions;
mod switches;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::{Connection, Params, Row, TransactionBehavior};

pub use bulk::Submission;
pub use error::StoreError;
pub use intents::{IntentVersion, Intents};
pub use jobs::{Allowance, Job, Refusal, Spent};
pub use ledger::{EntryState, StoredEntry};
pub use notes::{Action, Dismissal, Evidence, Finding, Note, NoteId, NoteState};
pub use reviews::{Call, Review};
pub use sessions::{Scope, SessionInfo};
pub(crate) use switches::REVIEWS_OFF;
pub use switches::Switch;

use self::holders::Holders;
use crate::Home;

pub type Result<T> = std::result::Result<T, StoreError>;

/// Clones share one connection.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    path: PathBuf,
    connection: Mutex<Connection>,
    holders: Holders,
}

impl Store {
    pub fn open(home: &Home) -> Result<Self> {
        let folder = home.private_folder("store")?;
        let path = folder.join("syk.db");
        let connection = Mutex::new(open::on_disk(&path)?);
        Ok(Self(Arc::new(Shared { path, connection, holders: Holders::new(Some(folder)) })))
    }

    /// A store that no other process sees and that ends with this one.
    pub fn in_memory() -> Result<Self> {
        let path = PathBuf::from("in memory");
        let connection = Mutex::new(open::in_memory(&path)?);
        Ok(Self(Arc::new(Shared { path, connection, holders: Holders::new(None) })))
    }

    pub fn path(&self) -> &std::path::Path {
        &self.0.path
    }

    /// Reads every page, and fails if any is damaged.
    pub fn check(&self) -> Result<()> {
        self.read(|db| match db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))? {
            verdict if verdict == "ok" => Ok(()),
            verdict => {
                let corrupt = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
                Err(rusqlite::Error::SqliteFailure(corrupt, Some::<String>(verdict)))
            }
        })
    }

    fn read<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        // A panic rolls its transaction back, so the connection is still sound.
        let mut connection = self.0.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut connection).map_err(|cause| StoreError::sqlite(&self.0.path, cause))
    }

    /// Takes the write lock first: a reader that tries to become a writer cannot wait for it.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.read(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        })
    }

    /// Deleted rows are zeroed in the database, but linger in its log until that is emptied.
    fn scrub(&self) -> Result<()> {
        self.read(|db| db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"))
    }
}

fn execute(db: &Connection, sql: &str, parameters: impl Params) -> rusqlite::Result<usize> {
    db.prepare_cached(sql)?.execute(parameters)
}

fn select<T>(
    db: &Connection,
    sql: &str,
    parameters: impl Params,
    read_row: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    db.prepare_cached(sql)?.query_map(parameters, read_row)?.collect()
}
