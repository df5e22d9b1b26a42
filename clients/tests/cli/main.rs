//! The commands over saved sessions, run as a user runs them.

mod bulk;
mod claims;
mod crashes;
mod notes;
mod provider;
mod readme;
mod review;
mod spending;
mod store;
#[path = "../support/mod.rs"]
mod support;
mod untrusted;

use serde_json::Value;

use crate::support::{Ran, Sandbox, Transcript};

const CART: &str = "class Cart:\n    lines = []\n    item_count = 0\n";
const NOTE: &str = "In cart.py, `item_count` copies what `lines` already holds, so every method \
                    must update both. Derive the count from `lines` and delete the field.";

fn cart_session(sandbox: &Sandbox, id: &str) -> Transcript {
    Transcript::new(sandbox, id).turn("Count the items", "cart.py", CART)
}

/// Saves sessions in which each turn writes a file named for the session and the turn.
fn save_sessions(sandbox: &Sandbox, sessions: usize, turns: usize) {
    for session in 0..sessions {
        let add = |transcript: Transcript, turn| {
            transcript.turn("Add a value", &format!("s{session}t{turn}.py"), "value = 1\n")
        };
        (0..turns).fold(Transcript::new(sandbox, &format!("s{session}")), add).save(sandbox);
    }
}

fn column(ran: &Ran, name: &str) -> Vec<Value> {
    ran.rows().into_iter().map(|mut row| row[name].take()).collect()
}
