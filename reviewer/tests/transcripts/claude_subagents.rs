use serde_json::{Value, json};
use syk_prompt::Origin;

use crate::support::{Claude, Folder, read_file, summary, written};

fn launching(tool: &str, result: Value) -> Claude {
    Claude::default()
        .user("one")
        .call("launch", tool, json!({"prompt": "task"}))
        .result("launch", result)
        .user("two")
}

/// Its clock says that it began during the second turn.
fn helper(task: &str) -> Claude {
    Claude::subagent("x1", 100).turn(task, "sub.py")
}

const CREDITED: [&str; 2] = ["one: /app/sub.py", "two:"];

#[test]
fn a_subagents_file_is_credited_to_the_turn_that_launched_it() {
    for (tool, result, file, task) in [
        ("Task", json!({"agentId": "x1"}), "agent-x1.jsonl", "other words"),
        ("Agent", json!({"agentId": "x1"}), "main/subagents/agent-x1.jsonl", "other words"),
        ("Agent", json!({"agentId": "x1"}), "s1/subagents/agent-x1.jsonl", "other words"),
        ("Agent", json!({}), "main/subagents/agent-x1.jsonl", "task"),
        ("Agent", json!({}), "main/subagents/agent-meta.jsonl", "other words"),
        ("Workflow", json!({"runId": "wf"}), "main/subagents/workflows/wf/agent-x1.jsonl", "step"),
    ] {
        let folder = Folder::new();
        folder.write(file, helper(task).text());
        folder.write("main/subagents/agent-meta.meta.json", r#"{"toolUseId": "launch"}"#);
        folder
            .write("main/subagents/agent-acompact-1.jsonl", helper("summarise").write("no").text());
        let session = read_file(&folder.write("main.jsonl", launching(tool, result).text()));
        assert_eq!(summary(&session), CREDITED, "{file}");
        assert_eq!(session.turns[0].edits[0].origin, Origin::Subagent);
    }
}

#[test]
fn an_unlinked_file_goes_to_the_turn_that_was_running() {
    let folder = Folder::new();
    folder.write(
        "main/subagents/agent-x1.jsonl",
        Claude::subagent("x1", 1).turn("?", "sub.py").text(),
    );
    assert_eq!(
        summary(&read_file(&folder.write("main.jsonl", launching("Grep", json!({})).text()))),
        CREDITED
    );
}

#[test]
fn more_work_for_an_old_subagent_goes_to_the_turn_that_asked_for_it() {
    let folder = Folder::new();
    let main = launching("Agent", json!({"agentId": "x1"})).tool(
        "SendMessage",
        json!({"to": "x1"}),
        json!({}),
    );
    let resumed = Claude::subagent("x1", 2).turn("task", "a.py").turn("more", "b.py");
    folder.write("main/subagents/agent-x1.jsonl", resumed.text());
    assert_eq!(
        summary(&read_file(&folder.write("main.jsonl", main.text()))),
        ["one: /app/a.py", "two: /app/b.py"]
    );
}

#[test]
fn edits_of_the_agent_and_its_subagent_are_in_order_of_time() {
    let folder = Folder::new();
    let main = Claude::default()
        .user("one")
        .tool("Agent", json!({}), json!({"agentId": "x1"}))
        .edit("a", "2", "2", "3");
    folder.write(
        "main/subagents/agent-x1.jsonl",
        Claude::subagent("x1", 0).user("task").edit("a", "1", "1", "2").text(),
    );
    let edits = read_file(&folder.write("main.jsonl", main.text())).turns.remove(0).edits;
    assert_eq!([&edits[0].change, &edits[1].change], [&written("1", "2"), &written("2", "3")]);
}

#[test]
fn inline_rows_count_and_a_warm_up_does_not() {
    let mut main = launching("Task", json!({}));
    main.rows.splice(2..2, helper("task").rows);
    main.rows.splice(..0, Claude::subagent("warm", 0).user("Warmup").answer("Ready.").rows);
    assert_eq!(summary(&main.read()), CREDITED);
}

#[test]
fn echoed_rows_count_once() {
    let echo = |row| json!({"type": "progress", "uuid": null, "parentToolUseID": "launch", "data": {"type": "agent_progress", "message": row}});
    let mut main = launching("Task", json!({"agentId": "x1"}));
    for (index, row) in helper("task").rows.into_iter().enumerate() {
        main = main.unlinked(echo(row)).with("uuid", json!(format!("echo{index}")));
    }
    assert_eq!(summary(&main.read()), CREDITED);
    let folder = Folder::new();
    folder.write("main/subagents/agent-x1.jsonl", helper("task").text());
    assert_eq!(read_file(&folder.write("main.jsonl", main.text())).turns[0].edits.len(), 1);
}

#[test]
fn counted_edits_are_suspected_when_the_file_is_missing() {
    let suspected = |count| {
        let result = json!({"agentId": "x1", "toolStats": {"editFileCount": count}});
        launching("Agent", result).read().turns.remove(0).suspected
    };
    assert_eq!(
        (suspected(2)[0].command.as_str(), suspected(2)[0].origin),
        ("task", Origin::Subagent)
    );
    assert_eq!(suspected(0), []);
}

#[test]
fn a_subagents_file_can_be_read_by_name() {
    let session = helper("task").read();
    assert_eq!(summary(&session), ["task: /app/sub.py"]);
    assert_ne!(session.id, "s1");
}

#[test]
fn ids_cannot_lead_out_of_the_folder() {
    let folder = Folder::new();
    folder.write("elsewhere/subagents/agent-x1.jsonl", helper("task").text());
    folder.write("project/agent-/keep", "");
    for (session, agent) in [("../elsewhere", "x1"), ("s1", "/../../elsewhere/subagents/agent-x1")]
    {
        let main = launching("Agent", json!({"agentId": agent})).text().replace("s1", session);
        assert_eq!(
            summary(&read_file(&folder.write("project/main.jsonl", main))),
            ["one:", "two:"]
        );
    }
}

#[cfg(unix)]
#[test]
fn links_cannot_lead_out_of_the_folder() {
    let folder = Folder::new();
    let outside = folder.write("elsewhere/subagents/agent-x1.jsonl", helper("task").text());
    let main =
        folder.write("project/main.jsonl", launching("Agent", json!({"agentId": "x1"})).text());
    std::os::unix::fs::symlink(&outside, main.with_file_name("agent-x1.jsonl")).unwrap();
    std::os::unix::fs::symlink(folder.path().join("elsewhere"), main.with_extension("")).unwrap();
    assert_eq!(summary(&read_file(&main)), ["one:", "two:"]);
}
