//! Turns and working-tree changes read from git, without writing to the repository.

mod change;
mod command;
mod diff;
mod history;
mod related;
mod root;
mod snapshots;

pub use change::{Changes, read};
pub use command::{GitError, clone_bare};
pub use root::repository_root;
pub use snapshots::{Mark, Snapshots};
