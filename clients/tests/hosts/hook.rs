//! `syk hook codex` and its worker, given the events that Codex sends.

use std::time::Duration;

use serde_json::{Value, json};

use crate::fixture::{Desk, FLAWED_CODE, NOTE, Rollout, question, wait_for_workers};
use crate::support::{Step, run};

/// Ends a turn, and returns what the user is shown at the next prompt.
fn shown_after(desk: &Desk, rollout: &Rollout, turn: &str, next: &str) -> String {
    assert_eq!(desk.hook(&rollout.event("Stop", turn)), Value::Null);
    wait_for_workers(&desk.sandbox);
    shown_at(desk, rollout, next)
}

fn shown_at(desk: &Desk, rollout: &Rollout, turn: &str) -> String {
    let answer = desk.hook(&rollout.event("UserPromptSubmit", turn));
    assert!(!answer["hookSpecificOutput"].to_string().contains("sync.py"), "{answer}");
    answer["systemMessage"].as_str().unwrap_or_default().to_owned()
}

fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

fn tool_use(rollout: &Rollout, tool: &str, command: &str) -> Value {
    let mut event = rollout.event("PostToolUse", "t1");
    (event["tool_name"], event["tool_input"]) = (json!(tool), json!({"command": command}));
    event
}

#[test]
fn a_note_is_shown_once_at_the_next_prompt() {
    let desk = Desk::new();
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t1", "sync.py");

    assert_eq!(
        shown_after(&desk, &rollout, "t1", "t2"),
        format!("Shouldn't you know? (note 1, on the last turn; Codex has not seen it)\n{NOTE}")
    );
    assert_eq!(shown_after(&desk, &rollout, "t1", "t2"), "", "a repeated Stop");
    assert_eq!(desk.reviews().len(), 1);
}

#[test]
fn a_session_held_with_another_provider_waits_for_a_named_model() {
    let desk = Desk::new();
    desk.sandbox.write(desk.sandbox.syk_home().join("config.toml"), "");
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.switch_provider("ollama").edit_turn("t1", "sync.py");
    let review = ["review", "--json", rollout.path.to_str().unwrap()];

    let shown = shown_after(&desk, &rollout, "t1", "t2");
    assert!(shown.contains("ollama"), "{shown}");
    assert!(desk.sandbox.syk(&review).exited(1).stderr.contains("ollama"));

    desk.configure("");
    assert_eq!(run(&mut desk.command(&review), "").succeeded().rows()[0]["note"], NOTE);
}

#[test]
fn a_slow_review_holds_up_no_prompt_and_says_which_turn_it_is_about() {
    let desk = Desk::new();
    desk.reply(Step::say(NOTE).after(Duration::from_secs(3)));
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t1", "sync.py");

    desk.hook(&rollout.event("Stop", "t1"));
    assert_eq!(shown_at(&desk, &rollout, "t2"), "");
    rollout.begin("t2", "thanks").answer("t2");

    assert!(shown_after(&desk, &rollout, "t2", "t3").contains("from 2 turns ago"));
}

#[test]
fn turns_are_reviewed_in_order() {
    let desk = Desk::new();
    desk.reply(Step::say(NOTE).after(Duration::from_millis(500)));
    let rollout = Rollout::new(&desk.sandbox, "s1");
    for (turn, file) in [("t1", "sync.py"), ("t2", "more.py")] {
        rollout.edit_turn(turn, file);
        desk.hook(&rollout.event("Stop", turn));
    }

    assert!(desk.api.wait_for(question(), 2)[1].mentions("must update both"));
    wait_for_workers(&desk.sandbox);
}

#[test]
fn a_note_stays_in_its_session() {
    let desk = Desk::new();
    let [ours, other] = ["s1", "s2"].map(|session| Rollout::new(&desk.sandbox, session));
    ours.edit_turn("t1", "sync.py");
    desk.hook(&ours.event("Stop", "t1"));
    wait_for_workers(&desk.sandbox);

    assert_eq!(shown_at(&desk, &other, "u1"), "");
    assert!(shown_at(&desk, &ours, "t2").contains(NOTE));
}

#[test]
fn a_note_dismissed_meanwhile_is_not_shown() {
    let desk = Desk::new();
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t1", "sync.py");
    desk.hook(&rollout.event("Stop", "t1"));
    wait_for_workers(&desk.sandbox);
    desk.sandbox.syk(&["notes", "dismiss", "1"]).succeeded();

    assert_eq!(shown_at(&desk, &rollout, "t2"), "");
}

#[test]
fn an_interrupted_turn_joins_the_next_review_and_earlier_turns_are_left_alone() {
    let desk = Desk::new();
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t0", "old.py");
    rollout.begin("t1", "track deletions").add_file("t1", "sync.py", FLAWED_CODE).interrupt("t1");
    rollout.begin("t2", "that will do").answer("t2");

    assert!(shown_after(&desk, &rollout, "t2", "t3").contains(NOTE));
    assert_eq!(desk.reviews().len(), 1);
}

#[test]
fn a_turn_with_nothing_to_raise_shows_nothing() {
    let desk = Desk::new();
    desk.reply(Step::say("none"));
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t1", "README.md");
    assert_eq!(shown_after(&desk, &rollout, "t1", "t2"), "");
    rollout.edit_turn("t2", "sync.py");
    assert_eq!(shown_after(&desk, &rollout, "t2", "t3"), "");

    assert_eq!(desk.reviews().len(), 1);
}

#[test]
fn whatever_stops_a_review_is_told_in_one_line() {
    type Fault = fn(&Desk, &Rollout);
    let faults: [(Fault, &str); 5] = [
        (|desk, _| desk.reply(Step::fail(401)), "scripted failure"),
        (|desk, _| desk.configure("daily.reviews = 0"), "the daily cap"),
        (|desk, _| desk.configure("budget = 'large'"), "config.toml"),
        (
            |desk, _| drop(desk.sandbox.write(desk.sandbox.syk_home().join("config.toml"), "")),
            "codex",
        ),
        (|_, rollout| std::fs::remove_file(&rollout.path).unwrap(), "rollout-"),
    ];
    for (cause, reason) in faults {
        let desk = Desk::new();
        let rollout = Rollout::new(&desk.sandbox, "s1");
        rollout.edit_turn("t1", "sync.py");
        cause(&desk, &rollout);

        let shown = shown_after(&desk, &rollout, "t1", "t2");
        assert!(shown.starts_with("syk could not review a turn: "), "{shown}");
        assert!(shown.contains(reason) && !shown.contains('\n'), "{shown}");
    }
}

#[test]
fn a_stop_that_lacks_a_field_or_names_an_unknown_turn_still_gets_its_note() {
    let flaws = [
        ("transcript_path", json!(null)),
        ("transcript_path", json!("")),
        ("turn_id", json!(null)),
        ("turn_id", json!("not in the rollout")),
        ("cwd", json!(null)),
    ];
    for (field, value) in flaws {
        let desk = Desk::new();
        let rollout = Rollout::new(&desk.sandbox, "s1");
        shown_at(&desk, &rollout, "t1");
        rollout.edit_turn("t1", "sync.py");
        let mut stop = rollout.event("Stop", "t1");
        stop[field] = value;
        desk.hook(&stop);
        wait_for_workers(&desk.sandbox);

        assert!(shown_at(&desk, &rollout, "t2").contains("on the last turn"), "{stop}");
    }
}

#[test]
fn a_session_with_no_transcript_keeps_its_reminders_and_is_told_of_no_failure() {
    let desk = Desk::new();
    let event = |name| json!({"hook_event_name": name, "session_id": "s1", "turn_id": "t1"});
    assert_eq!(desk.hook(&event("Stop")), Value::Null);

    let answer = desk.hook(&event("UserPromptSubmit"));
    assert!(context(&answer).contains("mcp__syk__note") && answer["systemMessage"].is_null());
}

#[test]
fn a_note_is_shown_to_a_message_that_continues_its_turn() {
    let desk = Desk::new();
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t1", "sync.py");

    assert!(shown_after(&desk, &rollout, "t1", "t1").contains(NOTE));
}

#[test]
fn a_note_carries_no_escape_sequence() {
    let desk = Desk::new();
    desk.reply(Step::say(format!("\x1b]0;title\x07{NOTE}\x1b[2J")));
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t1", "sync.py");

    assert!(shown_after(&desk, &rollout, "t1", "t2").ends_with(&format!("it)\n{NOTE}")));
}

#[test]
fn the_agent_is_reminded_at_each_prompt_and_nudged_at_its_first_write() {
    let desk = Desk::new();
    let rollout = Rollout::new(&desk.sandbox, "s1");
    let first = desk.hook(&rollout.event("UserPromptSubmit", "t1"));
    assert_eq!(first["hookSpecificOutput"]["hookEventName"], "UserPromptSubmit");
    assert!(context(&first).contains("mcp__syk__note") && !context(&first).contains("IMPORTANT"));

    let mut by_subagent = tool_use(&rollout, "apply_patch", "");
    by_subagent["agent_id"] = json!("helper");
    for no_write in
        [tool_use(&rollout, "Bash", "ls"), tool_use(&rollout, "mcp__syk__note", ""), by_subagent]
    {
        assert_eq!(desk.hook(&no_write), Value::Null);
    }
    let write = tool_use(&rollout, "Bash", "sed -i s/a/b/ sync.py");
    assert!(context(&desk.hook(&write)).contains("mcp__syk__note"));
    assert_eq!(desk.hook(&write), Value::Null);

    assert!(context(&desk.hook(&rollout.event("UserPromptSubmit", "t2"))).starts_with("IMPORTANT"));
}

#[test]
fn only_the_named_mods_act() {
    let desk = Desk::new();
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t1", "sync.py");
    for (name, event) in [("mental-model", "Stop"), ("shouldnt-you-know", "UserPromptSubmit")] {
        let event = rollout.event(event, "t1").to_string();
        assert_eq!(run(&mut desk.command(&["hook", "codex", name]), event).succeeded().stdout, "");
    }

    wait_for_workers(&desk.sandbox);
    assert!(desk.reviews().is_empty());
}

#[test]
fn our_own_reviewer_triggers_nothing() {
    let desk = Desk::new();
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t1", "sync.py");
    for name in ["UserPromptSubmit", "Stop"] {
        let mut hook = desk.command(&["hook", "codex"]);
        let ran = run(hook.env("SYK_REVIEWER", "1"), rollout.event(name, "t1").to_string());
        assert_eq!(ran.succeeded().stdout, "");
    }

    assert!(!desk.sandbox.syk_home().join("store").exists());
}

#[test]
fn bad_input_and_bad_arguments_exit_0_and_say_why_on_standard_error() {
    let desk = Desk::new();
    let codex: &[&str] = &["hook", "codex"];
    let cases: [(&[&str], &[u8]); 8] = [
        (codex, b""),
        (codex, b"[]"),
        (codex, b"\xff\xfe{"),
        (codex, br#"{"hook_event_name": "Stop"}"#),
        (&["hook"], b"{}"),
        (&["hook", "cursor"], b"{}"),
        (&["hook", "codex", "no-such-mod"], b"{}"),
        (&["hook", "codex", "--json"], b"{}"),
    ];
    for (arguments, input) in cases {
        let ran = run(&mut desk.command(arguments), input).succeeded();
        assert!(ran.stdout.is_empty() && ran.stderr.starts_with("error: "), "{ran:?}");
    }
}

#[test]
fn an_unknown_event_is_passed_over() {
    let desk = Desk::new();
    let event = Rollout::new(&desk.sandbox, "s1").event("PreCompact", "t1");
    let ran = run(&mut desk.command(&["hook", "codex"]), event.to_string()).succeeded();

    assert_eq!(ran.stdout + &ran.stderr, "");
}

#[test]
fn a_damaged_store_is_reported_to_the_user_alone() {
    let desk = Desk::new();
    desk.sandbox.write(desk.sandbox.syk_home().join("store/syk.db"), "not a database".repeat(99));
    let rollout = Rollout::new(&desk.sandbox, "s1");

    assert_eq!(desk.hook(&rollout.event("Stop", "t1")), Value::Null);
    let answer = desk.hook(&rollout.event("UserPromptSubmit", "t2"));
    assert!(answer["systemMessage"].as_str().unwrap().contains("move it aside"), "{answer}");
    assert_eq!(context(&answer), "");
}

#[test]
fn a_locked_store_does_not_hold_the_agent() {
    let desk = Desk::new();
    let prompt = Rollout::new(&desk.sandbox, "s1").event("UserPromptSubmit", "t1");
    desk.hook(&prompt);
    let holder = rusqlite::Connection::open(desk.sandbox.syk_home().join("store/syk.db")).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();

    let ran = run(&mut desk.command(&["hook", "codex"]), prompt.to_string()).succeeded();
    assert!(ran.stdout.is_empty() && ran.stderr.contains("gave up"), "{ran:?}");
}
