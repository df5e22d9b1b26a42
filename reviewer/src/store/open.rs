//! Opening the database, safely beside any number of other processes.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

use super::StoreError;

/// A released step never changes. Later versions append to this list.
const MIGRATIONS: &[M] = &[M::up(include_str!("schema.sql"))];

/// Writes take about a millisecond, so only a stopped process holds the lock this long.
const LOCK_WAIT: Duration = Duration::from_secs(30);

pub fn on_disk(path: &Path) -> Result<Connection, StoreError> {
    let sqlite = |cause| StoreError::sqlite(path, cause);
    let io = |cause| StoreError::io(path, cause);

    create_private(path).map_err(io)?;
    let mut connection = Connection::open(path).map_err(sqlite)?;
    connection.busy_timeout(LOCK_WAIT).map_err(sqlite)?;
    let version: u32 =
        connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(sqlite)?;
    if version as usize > MIGRATIONS.len() {
        return Err(StoreError::Newer(path.to_owned()));
    }
    configure(&connection).map_err(sqlite)?;
    if (version as usize) < MIGRATIONS.len() {
        // SQLite fails, where it would otherwise wait, when two processes switch to WAL at once.
        let turn_to_migrate = File::create(path.with_extension("lock")).map_err(io)?;
        turn_to_migrate.lock().map_err(io)?;
        connection.pragma_update(None, "journal_mode", "WAL").map_err(sqlite)?;
        migrate(&mut connection, path)?;
    }
    Ok(connection)
}

pub fn in_memory(name: &Path) -> Result<Connection, StoreError> {
    let sqlite = |cause| StoreError::sqlite(name, cause);
    let mut connection = Connection::open_in_memory().map_err(sqlite)?;
    configure(&connection).map_err(sqlite)?;
    migrate(&mut connection, name)?;
    Ok(connection)
}

/// SQLite gives its side files the database's own mode. An existing file is left unopened, since
/// closing it would drop the locks that another connection in this process holds on it.
fn create_private(path: &Path) -> io::Result<()> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(cause),
        _ => Ok(()),
    }
}

fn configure(connection: &Connection) -> rusqlite::Result<()> {
    connection.set_prepared_statement_cache_capacity(64);
    // In KiB, and taken only as pages are read. It holds the indexes of 100,000 reviews.
    connection.pragma_update(None, "cache_size", -16_000)?;
    connection.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
    )
}

fn migrate(connection: &mut Connection, path: &Path) -> Result<(), StoreError> {
    Migrations::from_slice(MIGRATIONS).to_latest(connection).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => StoreError::sqlite(path, err),
        other => StoreError::Other { path: path.to_owned(), cause: other.into() },
    })
}
