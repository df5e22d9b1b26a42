//! Where notes and claims are after a clear, rewind, branch, resume or crash.

use serde_json::json;

use crate::session::*;
use crate::support::{Sandbox, eventually};

const ALL: [&str; 3] = [REVIEWS, INTENT, LEDGER];

/// Returns the turn's key.
fn full_turn(session: &mut Session, name: &str, content: &str, note: &str) -> String {
    let key = session.begin("Change it");
    session.note(&format!("the {name} wish"), "little");
    session.log("decision", &format!("the {name} choice"));
    session.write(&format!("{name}.py"), content);
    session.finish();
    let question = session.asked();
    session.answer(&question, note);
    key
}

#[track_caller]
fn assert_shows_only_cart(session: &mut Session) {
    let band = session.band();
    assert!(
        ["cart wish", "cart choice", "cart_total"].iter().all(|it| band.contains(it)),
        "{band}"
    );
    assert!(!band.contains("sync"), "{band}");
    let beside = session.client.call("intent/message", json!({})).to_string();
    assert!(beside.contains("cart wish") && !beside.contains("sync"), "{beside}");
    assert!(!session.command("/assumptions").contains("sync"));
}

#[test]
fn a_review_in_flight_at_a_clear_stays_with_its_own_conversation() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    let turn = session.edit_turn("cart.py", CART);
    let (first, question) = (session.id.clone(), session.asked());

    session.clear();
    assert_eq!(session.answer(&question, CART_NOTE)["session"], first);
    assert_eq!(session.band(), "");

    session.open(&first, Some(&turn));
    assert!(session.band().contains("cart_total"));
}

#[test]
fn a_rewind_takes_a_turns_note_and_claims_with_it() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &ALL);
    let kept = full_turn(&mut session, "cart", CART, CART_NOTE);
    let (id, fork) = (session.id.clone(), session.last_row.clone());
    full_turn(&mut session, "sync", SYNC, SYNC_NOTE);

    session.open(&id, Some(&kept));
    assert_shows_only_cart(&mut session);

    // The transcript does not show the rewind yet, and another process reads it.
    sandbox.syk(&["review", session.transcript().to_str().unwrap()]).succeeded();
    assert_shows_only_cart(&mut session);

    session.last_row = fork;
    session.edit_turn("tax.py", "RATE = 0.2\n");
    let question = session.asked();
    assert!(!prompt(&question).contains("sync.py"));
    assert_eq!(session.answer(&question, "none")["turn"], 2);
}

#[test]
fn a_rewind_to_the_start_leaves_nothing_even_of_a_review_in_flight() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.edit_turn("cart.py", CART);
    let question = session.asked();

    session.open(&session.id.clone(), None);
    session.answer(&question, CART_NOTE);

    assert_eq!(session.band(), "");
}

#[test]
fn a_branch_and_a_new_process_show_what_their_turns_had() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &ALL);
    let turn = full_turn(&mut session, "cart", CART, CART_NOTE);
    let id = session.id.clone();
    for copy in ["branch", "fork"] {
        std::fs::copy(session.transcript(), sandbox.root.join(format!("{copy}.jsonl"))).unwrap();
    }

    session.open("branch", Some(&turn));
    assert_shows_only_cart(&mut session);
    full_turn(&mut session, "sync", SYNC, SYNC_NOTE);
    assert!(session.command("/assumptions").contains("Turn 2: the sync choice"));

    let mut resumed = Session::start(&sandbox, &ALL);
    resumed.open(&id, Some(&turn));
    assert_shows_only_cart(&mut resumed);

    let mut forked = Session::start(&sandbox, &ALL);
    forked.open("fork", Some(&turn));
    eventually(|| forked.band().contains("cart_total").ok_or("no note".into()));
    assert_shows_only_cart(&mut forked);
}

#[test]
fn a_review_that_died_with_the_service_is_taken_up_by_the_next() {
    let sandbox = Sandbox::new();
    let mut killed = Session::start(&sandbox, &[REVIEWS]);
    killed.reviewed_turn("sync.py", SYNC, "none");
    let turn = killed.edit_turn("cart.py", CART);
    killed.asked();
    let id = killed.id.clone();
    drop(killed);

    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.open(&id, Some(&turn));
    session.client.call("turn/start", json!({"turn": turn, "host": session.host}));
    session.announce_end();

    let question = session.asked();
    assert!(prompt(&question).contains("latest turn."));
    assert_eq!(session.answer(&question, CART_NOTE)["turn"], 2);
}
