//! Reviewing saved sessions: each session's turns in order, and sessions side by side.

mod bulk;
mod plan;
mod route;
mod worker;

pub use bulk::{BulkError, Outstanding, submit};
pub use plan::{Plan, Source};
pub use route::Route;
pub use worker::Event;

use crate::review::{ReviewError, Reviewer};
use crate::transcript::{ReadError, ReadOptions};

pub struct Batch {
    pub reviewer: Reviewer,
    pub read: ReadOptions,
}

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Review(#[from] ReviewError),
}

impl BatchError {
    /// Such an error is no one session's, and would meet them all.
    pub fn is_about_the_store(&self) -> bool {
        matches!(self, Self::Review(ReviewError::Store(_)))
    }
}
