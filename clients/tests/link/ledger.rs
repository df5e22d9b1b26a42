//! assumption-ledger over the link.

use serde_json::json;

use crate::session::*;
use crate::support::Sandbox;

#[test]
fn the_band_groups_the_turns_entries_once_it_ends() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[LEDGER]);
    session.begin("Add retries");
    for text in ["A", "B", "C", "D", "E"] {
        session.log("assumption", text);
    }
    session.log("considered-not-done", "Back off on 429");
    assert_eq!(session.band(), "");
    assert_eq!(session.client.call("ledger", json!({}))["entries"].as_array().unwrap().len(), 6);

    session.finish();
    assert_eq!(
        session.band(),
        "Ledger for this turn [ Dismiss ]\nConsidered, not done (1)\n · Back off on 429 [ Do it ]\n\
         Assumed (5)\n · A\n · B\n · C\n   +2 more: /assumptions"
    );

    let effect = session.press("Do it");
    assert!(effect["text"].as_str().unwrap().contains("Back off on 429"));
    session.client.call("press", effect["done"].clone());
    assert!(!session.band().contains("429"));
    assert!(session.command("/assumptions").contains("Back off on 429 (closed)"));

    session.press("Dismiss");
    assert_eq!(session.band(), "");
}

#[test]
fn write_adds_each_entry_once() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[LEDGER]);
    session.begin("Add retries");
    session.log("decision", "Three tries");

    assert_eq!(session.command("/assumptions write"), "Wrote 1 entry to `DECISIONS-log.md`.");
    assert!(session.command("/assumptions write").starts_with("Nothing new"));
    session.command("/assumptions write docs/my log.md");
    assert!(session.command("/assumptions write docs").starts_with("Could not write"));

    for path in ["DECISIONS-log.md", "docs/my log.md"] {
        let log = std::fs::read_to_string(sandbox.project().join(path)).unwrap();
        assert_eq!(log.matches("Three tries").count(), 1);
    }
}

#[test]
fn off_is_remembered_and_records_nothing() {
    let sandbox = Sandbox::new();
    Session::start(&sandbox, &[LEDGER]).command("/assumptions off");
    let mut session = Session::start(&sandbox, &[LEDGER]);
    session.begin("Add retries");
    session.log("decision", "Three tries");
    assert_eq!(
        session.client.call("ledger", json!({})),
        json!({"isOff": true, "turn": 1, "entries": []})
    );

    session.command("/assumptions on");
    session.log("decision", "Four tries");
    assert!(session.command("/assumptions").contains("Turn 1: Four tries"));
}

#[test]
fn an_entry_stays_text() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[LEDGER]);
    session.begin("Add retries");
    session.log("decision", "See [this](https://example.invalid)\n\u{1b}[31mnow");
    session.finish();

    assert!(session.band().ends_with("See [this](https://example.invalid) now"));
    let listed = session.command("/assumptions");
    assert!(listed.ends_with("See \\[this\\](https://`example.invalid`) now\n"), "{listed}");
}

#[test]
fn an_entry_is_written_even_where_a_longer_one_starts_the_same() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[LEDGER]);
    session.begin("Add a total");
    for text in ["Round half up", "Round"] {
        session.log("decision", text);
        assert!(session.command("/assumptions write").starts_with("Wrote 1 entry"));
    }
}
