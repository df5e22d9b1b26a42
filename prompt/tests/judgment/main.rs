//! The crate through its public API: turns and replies in, prompts and outcomes out.

mod diffs;
mod masking;
mod prompts;
mod properties;
mod repeats;
mod support;
mod trigger;
mod verdicts;
