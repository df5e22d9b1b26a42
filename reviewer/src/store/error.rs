//! What can go wrong with the store, in words that name the next step.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::home::HomeError;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    Home(#[from] HomeError),
    #[error("the store {} was written by a newer syk; upgrade syk to open it", .0.display())]
    Newer(PathBuf),
    #[error(
        "the store {} is damaged ({cause}); move it aside, and syk will start a new one",
        path.display()
    )]
    Damaged { path: PathBuf, cause: rusqlite::Error },
    #[error(
        "cannot write to the store {} ({cause}); check that its disk has room and is writable, \
         or set SYK_HOME to another folder",
        path.display()
    )]
    Unwritable { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    #[error("cannot use the store {}: {cause}", path.display())]
    Other { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
}

impl StoreError {
    pub(super) fn sqlite(path: &Path, cause: rusqlite::Error) -> Self {
        use ErrorCode::*;
        let path = path.to_owned();
        match cause.sqlite_error_code() {
            Some(DatabaseCorrupt | NotADatabase) => Self::Damaged { path, cause },
            Some(DiskFull | ReadOnly | CannotOpen | PermissionDenied | SystemIoFailure) => {
                Self::Unwritable { path, cause: cause.into() }
            }
            _ => Self::Other { path, cause: cause.into() },
        }
    }

    pub(super) fn io(path: &Path, cause: io::Error) -> Self {
        Self::Unwritable { path: path.to_owned(), cause: cause.into() }
    }
}
