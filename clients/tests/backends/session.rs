//! A one-turn session of a chosen size.

use serde_json::Value;

use crate::support::{Ran, Sandbox, Transcript};

pub const FILE: &str = "session.jsonl";
pub const SMALL: usize = 3;
/// More lines than the test servers' window holds, and fewer than the reviewer's budget does.
pub const LARGE: usize = 400;

/// The agent answers `request` by writing a module of that many `lines`.
pub fn write(sandbox: &Sandbox, request: &str, lines: usize) {
    let content: String = (0..lines).map(|n| format!("PRICE_{n} = {}\n", n * 7)).collect();
    let session = Transcript::new(sandbox, "session").turn(request, "prices.py", &content);
    sandbox.write(FILE, session.text());
}

/// The only turn's row.
#[track_caller]
pub fn row(ran: Ran, outcome: &str) -> Value {
    let row = ran.exited(i32::from(outcome == "failed")).rows().remove(0);
    assert_eq!(row["outcome"], outcome, "{row}");
    row
}
