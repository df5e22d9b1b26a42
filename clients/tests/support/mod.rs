//! What the test binaries share. Each includes it with `#[path = "../support/mod.rs"] mod support;`.

#![allow(dead_code, unused_imports, reason = "each test binary uses a part")]

mod api;
mod completion;
mod host;
mod sandbox;
mod terminal;
mod transcript;

use std::time::{Duration, Instant};

pub use api::{Request, ScriptedApi, Step};
pub use completion::{TOKENS_PER_CALL, batch_reply, completion};
pub use host::Host;
pub use sandbox::{Ran, SYK, Sandbox, run};
pub use terminal::Terminal;
pub use transcript::Transcript;

/// Long enough for a real agent to start on a busy machine.
const PATIENCE: Duration = Duration::from_secs(90);

/// Repeats `attempt` until it succeeds, and panics with its last error if that takes too long.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(problem) => assert!(started.elapsed() < PATIENCE, "{problem}"),
        }
        std::thread::sleep(Duration::from_millis(150));
    }
}
