//! The mods in the real Claude Code, installed by `syk install`. `.ci/mods.sh` runs these.
//!
//! The host is slow to start, so each test takes one session through many steps.

#[path = "../support/mod.rs"]
mod support;

mod claude;
mod conversations;
mod faults;
mod intent;
mod ledger;
mod notes;
mod other_models;
mod together;
