//! `syk watch`, beside transcripts that the tests append to.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::json;
use syk_reviewer::{Home, Store};

use crate::fixture::{Desk, FLAWED_CODE, NOTE, Rollout, Running, question, wait_for_workers};
use crate::mcp::{Client, assumption, from_codex, intent};
use crate::support::{Step, run};

fn watch(desk: &Desk) -> Running {
    Running::watch(&mut desk.command(&["watch", "--json"]))
}

#[test]
fn it_prints_a_turn_with_its_intent_ledger_and_note() {
    let desk = Desk::new();
    // Codex has not yet made its folders.
    let watch = Running::watch(&mut desk.command(&["watch"]));
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.begin("t1", "track deletions");
    let mut tools = Client::start(&desk, &[]);
    tools.call("note", intent("a safe sync"), &from_codex("s1", "t1"));
    tools.call("register_assumption", assumption("ids are \x1b[2Junique"), &from_codex("s1", "t1"));
    rollout.add_file("t1", "sync.py", FLAWED_CODE).answer("t1");

    let lines: Vec<String> = (0..9).map(|_| watch.line()).collect();
    assert!(lines[1].starts_with("Turn 1 ") && lines[1].ends_with(" codex s1"), "{lines:?}");
    insta::assert_snapshot!(lines[2..].join("\n"), @r"
    Want: a safe sync
    Knows: has not read the code
    Assumed: ids are unique
    Changed sync.py
    Shouldn't you know? note 1, 4,100 tokens in (4,000 cached), 30 out
    │ `deleted` in sync.py repeats what `items` already says, so every removal must update both.
    │ Derive it from `items` instead.
    ");
}

#[test]
fn past_turns_are_left_alone_even_in_a_copy_and_a_running_one_is_not() {
    let desk = Desk::new();
    let old = Rollout::new(&desk.sandbox, "old");
    old.edit_turn("o1", "old.py");
    let last_week = SystemTime::now() - Duration::from_secs(7 * 86_400);
    File::open(&old.path).unwrap().set_modified(last_week).unwrap();
    let running = Rollout::new(&desk.sandbox, "running");
    running.edit_turn("r1", "earlier.py");
    running.begin("r2", "track deletions").add_file("r2", "sync.py", FLAWED_CODE);

    let watch = watch(&desk);
    running.answer("r2");
    let review = watch.review();
    assert_eq!((&review["turn"], &review["note"]), (&json!(2), &json!(NOTE)));

    let copy = Rollout::new(&desk.sandbox, "copy");
    copy.edit_turn("o1", "old.py");
    copy.edit_turn("c2", "sync.py");
    let review = watch.review();
    assert_eq!((&review["session"], &review["turn"]), (&json!("copy"), &json!(2)));
    assert_eq!(desk.reviews().len(), 2);
}

#[test]
fn another_projects_sessions_are_not_followed() {
    let desk = Desk::new();
    let watch = watch(&desk);
    Rollout::in_project(&desk.sandbox, "theirs", desk.sandbox.root.join("app2"))
        .edit_turn("x1", "sync.py");
    Rollout::new(&desk.sandbox, "ours").edit_turn("t1", "sync.py");

    assert_eq!(watch.row()["session"], "ours");
    assert_eq!(watch.review()["session"], "ours");
    assert_eq!(desk.reviews().len(), 1);
}

#[test]
fn it_follows_claude_code_and_gemini_cli() {
    let desk = Desk::new();
    let (home, project) = (desk.sandbox.home(), desk.sandbox.project());
    let watch = watch(&desk);
    let file = project.join("sync.py");
    let jsonl =
        |rows: &[serde_json::Value]| rows.iter().map(|row| format!("{row}\n")).collect::<String>();

    let row = |uuid: &str, parent: Option<&str>, message: serde_json::Value| {
        json!({
            "type": message["role"], "uuid": uuid, "parentUuid": parent, "sessionId": "c1",
            "cwd": project, "message": message,
        })
    };
    let write = json!({"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": file, "content": FLAWED_CODE}});
    let claude = [
        row("a", None, json!({"role": "user", "content": "track deletions"})),
        row(
            "b",
            Some("a"),
            json!({"role": "assistant", "content": [write], "stop_reason": "tool_use"}),
        ),
        row(
            "c",
            Some("b"),
            json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "w", "content": "ok"}]}),
        ),
        row(
            "d",
            Some("c"),
            json!({"role": "assistant", "content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"}),
        ),
    ];
    let folder = project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    desk.sandbox.write(home.join(".claude/projects").join(folder).join("c1.jsonl"), jsonl(&claude));
    let review = watch.review();
    assert_eq!((&review["agent"], &review["note"]), (&json!("claude-code"), &json!(NOTE)));

    let write = json!({"id": "w", "name": "write_file", "status": "success", "args": {"file_path": file, "content": FLAWED_CODE}});
    let gemini = [
        json!({"sessionId": "g1", "projectHash": "0"}),
        json!({"id": "m1", "type": "user", "content": [{"text": "track deletions"}]}),
        json!({"id": "m2", "type": "gemini", "content": "", "toolCalls": [write]}),
        json!({"id": "m3", "type": "gemini", "content": "Done."}),
    ];
    desk.sandbox.write(home.join(".gemini/tmp/app/.project_root"), project.to_str().unwrap());
    desk.sandbox.write(home.join(".gemini/tmp/app/chats/session-1.jsonl"), jsonl(&gemini));
    let review = watch.review();
    assert_eq!((&review["agent"], &review["note"]), (&json!("gemini-cli"), &json!(NOTE)));
}

#[test]
fn a_turn_that_a_hook_reviews_is_shown_in_every_pane_and_bought_once() {
    let desk = Desk::new();
    desk.reply(Step::say(NOTE).after(Duration::from_secs(2)));
    let panes = [watch(&desk), watch(&desk)];
    let rollout = Rollout::new(&desk.sandbox, "s1");
    rollout.edit_turn("t1", "sync.py");
    desk.hook(&rollout.event("Stop", "t1"));

    for pane in &panes {
        assert_eq!(pane.review()["note"], NOTE);
    }
    wait_for_workers(&desk.sandbox);
    assert_eq!(desk.reviews().len(), 1);
}

#[test]
fn a_session_that_a_mod_attends_is_left_to_it() {
    let desk = Desk::new();
    let link = Store::open(&Home::at(desk.sandbox.syk_home())).unwrap();
    link.attend("attended").unwrap();
    let watch = watch(&desk);
    let attended = Rollout::new(&desk.sandbox, "attended");
    attended.edit_turn("a1", "sync.py");
    assert_eq!(watch.row()["event"], "edited");
    Rollout::new(&desk.sandbox, "free").edit_turn("f1", "sync.py");
    assert_eq!(watch.review()["session"], "free");
    assert_eq!(desk.reviews().len(), 1);

    drop(link);
    attended.edit_turn("a2", "sync.py");
    assert_eq!(watch.review()["turn"], 2);
}

#[test]
fn every_outcome_is_told_and_none_stops_the_watch() {
    let desk = Desk::new();
    let watch = watch(&desk);
    let rollout = Rollout::new(&desk.sandbox, "s1");
    fs::write(rollout.path.with_file_name("rollout-torn.jsonl"), "{\"type\": \"sess").unwrap();
    for (turn, file, reply, outcome) in [
        ("t1", "README.md", Step::say(NOTE), "skipped"),
        ("t2", "a.py", Step::fail(400), "failed"),
        ("t3", "b.py", Step::say("none"), "silent"),
        ("t4", "sync.py", Step::say(NOTE), "noted"),
        ("t5", "sync.py", Step::say(NOTE), "withheld"),
    ] {
        desk.reply(reply);
        rollout.edit_turn(turn, file);
        let review = watch.review();
        assert_eq!(review["outcome"], outcome, "{review}");
        assert_eq!(review["note"].is_string(), outcome == "noted");
    }
    assert_eq!(desk.api.requests_for(question()).len(), 4);
}

#[test]
fn a_named_model_that_cannot_work_is_refused_at_the_start() {
    let desk = Desk::new();
    let ran = run(
        desk.command(&["watch"]).env_remove("ANTHROPIC_API_KEY").args(["--model", "anthropic:x"]),
        "",
    );

    assert!(ran.exited(2).stderr.contains("ANTHROPIC_API_KEY"));
}
