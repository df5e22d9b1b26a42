//! Reports, the stale mark and `syk stats`, from transcript to output.

#[path = "../support/mod.rs"]
mod support;

mod browser;
mod fixture;
mod formats;
mod stale;
mod stats;
