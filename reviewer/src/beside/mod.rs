//! Live reviews for agents that have no link to us: through their hooks, or by following their
//! transcripts.

mod automatic;
mod followed;
mod hook;
mod notifications;
mod watch;
mod worker;

pub use automatic::model_for;
pub use followed::{Item, News};
pub use hook::{Hook, Untold};
pub use watch::{Watch, WatchError};
pub use worker::work_off_queue;
