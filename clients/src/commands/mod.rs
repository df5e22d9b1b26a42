//! The commands that work on saved sessions and on the store.

pub mod forget;
pub mod intent;
pub mod ledger;
pub mod notes;
pub mod output;
pub mod prompt;
pub mod review;
pub mod scope;
mod selection;
pub mod stats;
pub mod turns;

pub const REVIEW_FAILED: u8 = 1;
pub const BAD_INPUT: u8 = 2;
pub const NOTE_FOUND: u8 = 3;
pub const INTERRUPTED: u8 = 130;
