//! What can stop an eval. A model's failure does not: it is recorded against its case.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use syk_reviewer::review::ReviewError;
use syk_reviewer::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    #[error("cannot use {}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    #[error("cannot use the case {id}: {problem}")]
    Case { id: String, problem: String },
    #[error(transparent)]
    Review(#[from] ReviewError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl EvalError {
    pub(crate) fn file(path: &Path, problem: impl Display) -> Self {
        Self::File { path: path.to_owned(), problem: problem.to_string() }
    }

    pub(crate) fn case(id: &str, problem: impl Display) -> Self {
        Self::Case { id: id.to_owned(), problem: problem.to_string() }
    }
}
