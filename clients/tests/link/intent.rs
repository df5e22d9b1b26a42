//! mental-model over the link.

use serde_json::{Value, json};

use crate::session::*;
use crate::support::Sandbox;

fn message(session: &mut Session) -> String {
    session.client.call("intent/message", json!({})).as_str().unwrap().to_owned()
}

fn nudge(session: &mut Session, tool: &str, command: Option<&str>) -> Value {
    session.client.call("intent/nudge", json!({"tool": tool, "command": command}))
}

#[test]
fn only_the_first_real_write_after_a_message_is_nudged() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[INTENT]);
    message(&mut session);

    assert!(nudge(&mut session, "mcp__assumption-ledger__register_assumption", None).is_null());
    assert!(nudge(&mut session, "Bash", Some("python3 -c 'print(1)'")).is_null());
    assert!(nudge(&mut session, "Bash", Some("sed -i s/a/b/ cart.py")).is_string());
    assert!(nudge(&mut session, "Edit", None).is_null());

    message(&mut session);
    session.note("a total", "little");
    assert!(nudge(&mut session, "Edit", None).is_null());
}

#[test]
fn bad_calls_and_subagents_change_nothing() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[INTENT]);
    session.begin("Add a total");
    let arguments = json!({"want": "the subagent's errand", "in_their_head": "x"});
    let call =
        json!({"tool": "mcp__mental-model__note", "arguments": arguments, "isSubagent": true});

    assert_eq!(session.client.call("claim", call)["isError"], true);
    assert_eq!(session.note("a total", " ")["isError"], true);
    assert!(session.band().contains("Claude has not said"));
}

#[test]
fn the_band_shows_the_change_and_twelve_earlier_versions() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[INTENT]);
    session.begin("Add a total");
    for version in 1..=14 {
        session.note(&format!("wish {version}."), "little");
    }
    assert!(session.band().starts_with("Claude's model of you v14 · changed: intent · "));
    assert!(!session.band().contains("wish 13."));

    session.press("History");
    let band = session.band();
    assert!(band.contains("wish 13.") && band.contains("wish 2.") && !band.contains("wish 1."));

    session.press("Hide");
    assert!(session.band().starts_with("Model hidden v14"));
    session.press("+ Show");
    assert!(session.band().contains("Want  wish 14."));
}

#[test]
fn update_reminds_until_the_note_is_rewritten() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[INTENT]);
    session.begin("Add a total");
    session.note("a total", "little");
    assert!(!message(&mut session).contains("mcp__mental-model__note"));

    session.press("Update");
    assert!(session.band().contains("✓ Update"));
    assert!(message(&mut session).contains("mcp__mental-model__note"));

    session.note("a total with tax", "little");
    assert!(!session.band().contains("✓ Update"));
}

#[test]
fn remove_all_asks_first_and_then_leaves_no_trace() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[INTENT]);
    session.begin("Add a total");
    session.note("a private wish", "little");
    session.note("a second wish", "little");
    session.press("Remove");
    session.press("History");
    assert!(session.band().contains("a private wish") && !session.band().contains("a second wish"));

    let disarmers: [fn(&mut Session); 3] =
        [|it| drop(it.press("Keep")), |it| drop(it.press("Update")), |it| drop(message(it))];
    for disarm in disarmers {
        session.press("Remove all");
        assert!(session.band().contains("Delete 1 version for good?"));
        disarm(&mut session);
        session.client.call("press", json!({"do": "remove-all"}));
        assert!(session.band().contains("a private wish"));
    }

    session.press("Remove all");
    session.press("Remove all");
    assert!(!session.band().contains("wish"));
    for file in std::fs::read_dir(sandbox.syk_home().join("store")).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("private wish"));
    }
}
