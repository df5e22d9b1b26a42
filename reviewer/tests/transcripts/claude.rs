use serde_json::{Value, json};
use syk_prompt::{Before, Change, Claim, Ending, Excerpt, Origin};
use syk_reviewer::transcript::{Agent, ReadOptions};

use crate::support::{Claude, patch_lines, summary, try_read, written};

pub fn sample() -> Claude {
    let file = json!({"file": {"content": "a = 1\n", "startLine": 1}});
    let entry = json!({"kind": "decision", "text": "Kept the old name."});
    Claude::default()
        .unlinked(json!({"type": "file-history-snapshot", "snapshot": {}}))
        .user("rename the café 🙂")
        .tool("Read", json!({"file_path": "/app/a.py"}), file)
        .edit("/app/a.py", "a = 1\n", "1", "2")
        .row(queued("and add a test", "prompt"))
        .tool("mcp__assumption-ledger__register_assumption", entry, json!("Noted."))
        .tool("Bash", json!({"command": "cd src && sed -i 's/a/b/' b.py <<E\n$(x)\nE"}), json!({}))
        .tool("Agent", json!({"prompt": "go"}), json!({"toolStats": {"editFileCount": 1}}))
        .answer("Done.")
        .turn("second", "/app/c.py")
}

fn start() -> Claude {
    Claude::default().user("go")
}

fn queued(prompt: &str, mode: &str) -> Value {
    json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, "commandMode": mode}})
}

fn queue(operation: &str, content: Option<&str>) -> Value {
    json!({"type": "queue-operation", "operation": operation, "content": content, "sessionId": "s1"})
}

#[test]
fn a_turn_holds_its_request_and_all_that_it_caused() {
    let session = sample().read();
    assert_eq!((session.id.as_str(), session.agent), ("s1", Agent::ClaudeCode));
    assert_eq!(summary(&session), ["rename the café 🙂: /app/a.py", "second: /app/c.py"]);
    let turn = &session.turns[0];
    assert_eq!((turn.key.0.as_str(), turn.project.as_deref()), ("row1", Some("/app")));
    assert_eq!(turn.edits[0].change, written("a = 1\n", "a = 2\n"));
    assert_eq!(
        turn.reads,
        [Excerpt { path: "/app/a.py".into(), start: 1, text: "a = 1\n".into() }]
    );
    assert_eq!(turn.interjections, ["and add a test"]);
    assert!(
        matches!(&turn.claims[..], [Claim::Ledger(entry)] if entry.text == "Kept the old name.")
    );
    assert_eq!(turn.suspected[0].paths, ["/app/src/b.py"]);
    assert_eq!(turn.ending, Ending::Answered("Done.".into()));
    assert_eq!(turn.pin.as_deref(), Some("row13"));
}

#[test]
fn the_hosts_user_rows_are_no_prompts() {
    let mut transcript = start();
    for text in [
        "<task-notification>done</task-notification>",
        "<local-command-stdout>hi</local-command-stdout>",
        "<bash-input>ls</bash-input>",
        "<bash-stdout>a</bash-stdout>",
        "Stop hook feedback: no",
        "Operation stopped by hook: no",
        "<system-reminder>psst</system-reminder>",
    ] {
        transcript = transcript.user(text);
    }
    let transcript = transcript
        .user("skill text")
        .with("isMeta", json!(true))
        .user("summary")
        .with("isCompactSummary", json!(true))
        .user("wake up")
        .with("origin", json!({"kind": "task-notification"}))
        .write("/app/late.py")
        .user("Stop hook feedback is noisy")
        .with("origin", json!({"kind": "human"}))
        .user("Do it now")
        .with("origin", json!({"kind": "plugin", "asUser": true}));
    assert_eq!(
        summary(&transcript.read()),
        ["go: /app/late.py", "Stop hook feedback is noisy:", "Do it now:"]
    );
}

#[test]
fn wrappers_are_stripped_and_an_image_is_a_prompt() {
    let blocks = json!([
        {"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"},
        {"type": "text", "text": "fix it\n<system-reminder>x</system-reminder>"},
    ]);
    let session = Claude::default().user(blocks).user(json!([{"type": "image"}])).read();
    assert_eq!(summary(&session), ["fix it:", "[image]:"]);
}

#[test]
fn only_commands_that_reach_the_model_are_turns() {
    let session = start()
        .user("<command-name>/model</command-name><command-args></command-args>")
        .user("<local-command-stdout>Set</local-command-stdout>")
        .user("<task-notification>done</task-notification>")
        .answer("It finished.")
        .user("<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the sync</command-args>")
        .user("Expanded text").with("isMeta", json!(true))
        .write("/app/a.py")
        .user("<command-name>/exit</command-name>")
        .read();
    assert_eq!(summary(&session), ["go:", "/fix the sync: /app/a.py"]);
    assert_eq!(session.turns[1].key.0, "row5");
}

#[test]
fn messages_typed_meanwhile_are_kept_once() {
    let absorbed = json!({"type": "queue-operation", "operation": "remove", "reason": "absorbed_mid_turn", "content": "two"});
    let refusal =
        "The user doesn't want to proceed. To tell you how to proceed, the user said:\nfour";
    let session = start()
        .unlinked(queue("enqueue", Some("one")))
        .unlinked(queue("remove", None))
        .row(queued("one", "prompt"))
        .row(queued("<task-notification>x", "task-notification"))
        .unlinked(absorbed)
        .unlinked(queue("enqueue", Some("three")))
        .unlinked(queue("remove", None))
        .call("c", "Edit", json!({"file_path": "/app/a.py"}))
        .failure("c", refusal)
        .tool("AskUserQuestion", json!({}), json!({"questions": [], "answers": {"Which?": "five"}}))
        .unlinked(queue("enqueue", Some("next")))
        .unlinked(queue("dequeue", None))
        .user("next")
        .read();
    assert_eq!(session.turns[0].interjections, ["one", "two", "three", "four", "Which? five"]);
    assert_eq!(summary(&session), ["go:", "next:"]);
}

#[test]
fn failed_refused_and_unconfirmed_edits_are_no_edits() {
    let input = || json!({"file_path": "/app/a.py", "content": "x"});
    let turn = start()
        .call("a", "Write", input())
        .failure("a", "<tool_use_error>no</tool_use_error>")
        .call("b", "Bash", json!({"command": "sed -i s/a/b/ a.py; ls"}))
        .failure("b", "The user doesn't want to")
        .call("c", "Write", input())
        .only_turn();
    assert_eq!((turn.edits, turn.suspected, turn.ending), (vec![], vec![], Ending::Unfinished));
}

#[test]
fn results_find_their_calls_in_any_order() {
    let write = |path: &str| json!({"file_path": path, "content": "x"});
    let session = start()
        .call("a", "Write", write("/app/a.py"))
        .call("b", "Write", write("/app/b.py"))
        .result("b", json!({}))
        .from("row1")
        .result("a", json!({}))
        .result("c", json!({}))
        .call("c", "Write", write("/app/c.py"))
        .result("lost", json!({"filePath": "/app/d.py", "content": "x", "structuredPatch": []}))
        .call("REDACTED", "Grep", json!({}))
        .call("REDACTED", "Write", write("/app/e.py"))
        .failure("REDACTED", "no")
        .result("REDACTED", json!({}))
        .read();
    assert_eq!(summary(&session), ["go: /app/a.py /app/b.py /app/c.py /app/d.py /app/e.py"]);
}

#[test]
fn each_edit_tool_gives_the_fullest_change_that_was_recorded() {
    let hunks = json!([{"newStart": 2, "lines": ["-old", "+new", "\\ No newline at end of file"]}]);
    let steps = json!([{"old_string": "a", "new_string": "b", "replace_all": true}, {"old_string": "c", "new_string": "d"}]);
    let altered =
        json!({"filePath": "5", "originalFile": "a", "oldString": "a", "newString": "by the user"});
    let edits = start()
        .tool(
            "MultiEdit",
            json!({"file_path": "1", "edits": steps}),
            json!({"originalFileContents": "a a c c"}),
        )
        .tool(
            "Edit",
            json!({"file_path": "2", "old_string": "old", "new_string": "new"}),
            json!({"originalFile": null, "structuredPatch": hunks}),
        )
        .tool(
            "Write",
            json!({"file_path": "3", "content": "top\nnew\nend\n"}),
            json!({"type": "update", "structuredPatch": hunks}),
        )
        .tool("NotebookEdit", json!({"notebook_path": "4", "new_source": "cell"}), json!({}))
        .tool("Edit", json!({"file_path": "5", "old_string": "a", "new_string": "b"}), altered)
        .write("6")
        .only_turn()
        .edits;
    assert_eq!(edits[0].change, written("a a c c", "b b d c"));
    assert_eq!(patch_lines(&edits[1].change), ["-old", "+new"]);
    assert_eq!(edits[2].change, written("top\nold\nend\n", "top\nnew\nend\n"));
    assert_eq!(patch_lines(&edits[3].change), ["+cell"]);
    assert_eq!(edits[4].change, written("a", "by the user"));
    assert_eq!(
        edits[5].change,
        Change::Written { before: Before::Absent, after: "x = 1\n".into() }
    );
}

#[test]
fn successive_edits_of_a_file_are_held_as_one() {
    let turn = start()
        .edit("a", "1", "1", "2")
        .edit("b", "1", "1", "2")
        .edit("a", "2", "2", "3")
        .only_turn();
    let changes: Vec<_> = turn.edits.into_iter().map(|edit| edit.change).collect();
    assert_eq!(changes, [written("1", "3"), written("1", "2")]);
}

#[test]
fn a_replacement_that_would_swell_past_the_limit_stays_a_patch() {
    let text = "a".repeat(20_000);
    let input =
        json!({"file_path": "a", "old_string": "a", "new_string": text, "replace_all": true});
    let turn = start().tool("Edit", input, json!({"originalFile": text})).only_turn();
    assert_eq!(patch_lines(&turn.edits[0].change).len(), 2);
}

#[test]
fn named_tools_edit_files_too() {
    let transcript = start()
        .tool("mcp__fs__put", json!({"path": "a.py", "content": "x"}), json!([]))
        .tool("mcp__ide__refactor", json!({"symbol": "f"}), json!([]));
    assert_eq!(summary(&transcript.read()), ["go:"]);
    let edit_tools = vec!["put".to_owned(), "mcp__ide__refactor".to_owned()];
    let session =
        try_read(transcript.text(), &ReadOptions { edit_tools, ..Default::default() }).unwrap();
    assert_eq!(summary(&session), ["go: /app/a.py"]);
    assert!(session.turns[0].suspected[0].command.starts_with("mcp__ide__refactor"));
}

#[test]
fn a_recorded_shell_diff_outranks_guessing() {
    let run = |command: &str, diff| {
        start().tool("Bash", json!({"command": command}), json!({"bashEditDiff": diff})).only_turn()
    };
    let files = json!([
        {"filePath": "/app/a.py", "hunks": [{"newStart": 1, "lines": ["-a", "+b"]}]},
        {"filePath": "/app/b.py", "hunks": [{"newStart": 1, "lines": ["+b"]}], "created": true},
        {"filePath": "/app/c.py", "hunks": [], "deleted": true},
    ]);
    let whole = run("./codemod", json!({"files": files, "moreFiles": 0}));
    assert_eq!(patch_lines(&whole.edits[0].change), ["-a", "+b"]);
    assert_eq!(
        whole.edits[1].change,
        Change::Written { before: Before::Absent, after: "b\n".into() }
    );
    assert_eq!((&whole.edits[2].change, whole.edits[2].origin), (&Change::Deleted, Origin::Shell));
    assert_eq!(whole.suspected, []);

    let part = run(
        "./codemod",
        json!({"files": files, "moreFiles": 1, "changedFiles": ["/app/a.py", "/app/d.py"]}),
    );
    assert_eq!(part.edits[3].change, Change::Unrecorded);
    assert_eq!(part.suspected[0].paths, ["/app/d.py"]);

    assert_eq!(
        run("sed -i s/a/b/ a.py", json!({"files": [], "unavailable": true})).suspected.len(),
        1
    );
    assert_eq!(run("sed -i s/a/b/ a.py", json!({"files": []})).suspected, []);
    assert_eq!(run("git checkout main && git pull", json!({"files": files})).edits, []);
}

#[test]
fn endings() {
    let ending = |transcript: Claude| transcript.only_turn().ending;
    let text = |text: &str| json!({"type": "text", "text": text});
    let synthetic = || json!({"type": "assistant", "message": {"model": "<synthetic>", "content": [text("host")]}});
    assert_eq!(
        ending(start().reply("m", text("a")).reply("m", text("b")).row(synthetic())),
        Ending::Answered("a\n\nb".into())
    );
    assert_eq!(
        ending(start().call("m", "Grep", json!({})).reply("m", text("a"))),
        Ending::Unfinished
    );
    assert_eq!(
        ending(start().row(synthetic()).with("isApiErrorMessage", json!(true))),
        Ending::Errored
    );
    let stopped = start().write("/app/a.py").user("[Request interrupted by user]").only_turn();
    assert_eq!((stopped.edits.len(), stopped.ending), (1, Ending::Interrupted));
}

fn two_turns() -> Claude {
    Claude::default().turn("one", "1").turn("two", "2")
}

fn requests(transcript: &Claude) -> Vec<String> {
    transcript.read().turns.into_iter().map(|turn| turn.request).collect()
}

#[test]
fn a_rewind_leaves_turns_out_and_counts_them() {
    let transcript = two_turns().from("row3").row(json!({"type": "system"})).turn("instead", "3");
    assert_eq!(requests(&transcript), ["one", "instead"]);
    assert_eq!(transcript.read().undone, 1);
    let all =
        try_read(transcript.text(), &ReadOptions { include_undone: true, ..Default::default() });
    assert_eq!(summary(&all.unwrap()), ["one: /app/1", "two: /app/2", "instead: /app/3"]);
}

#[test]
fn a_new_root_is_a_rewind_only_if_the_host_counts_from_one_again() {
    let transcript = two_turns().from(Value::Null).user("anew");
    assert_eq!(requests(&transcript), ["one", "two", "anew"]);
    assert_eq!(requests(&transcript.with("turnPosition", json!({"promptIndex": 1}))), ["anew"]);
}

#[test]
fn broken_and_stray_links_lose_no_turn() {
    let mut rewritten = two_turns();
    rewritten.rows.extend_from_within(..4);
    for transcript in [
        two_turns().from("missing"),
        two_turns().from("row9"),
        two_turns().from("row1").row(json!({"type": "progress", "data": {"type": "hook_progress"}})),
        two_turns().from(Value::Null).row(json!({"type": "system", "subtype": "compact_boundary", "logicalParentUuid": "missing"})),
        rewritten.from("row3"),
    ] {
        assert_eq!(requests(&transcript.turn("three", "3")), ["one", "two", "three"]);
    }
}

#[test]
fn a_compaction_unpins_every_turn_that_it_touches() {
    let boundary = json!({"type": "system", "subtype": "compact_boundary"});
    let session = two_turns().from(Value::Null).row(boundary).write("3").turn("three", "4").read();
    let pins: Vec<_> = session.turns.iter().map(|turn| turn.pin.as_deref()).collect();
    assert_eq!(pins, [None, None, Some("row14")]);
    assert_eq!(summary(&session)[1], "two: /app/2 /app/3");
}

#[test]
fn a_copied_turn_keeps_its_review_key() {
    let copy = crate::support::read(two_turns().turn("three", "3").text().replace("s1", "s2"));
    assert_eq!(copy.id, "s2");
    assert_eq!(copy.turns[1].review_key(), two_turns().read().turns[1].review_key());
}

#[test]
fn redacted_ids_are_not_taken_for_repeats() {
    let mut transcript = two_turns().turn("two", "3");
    transcript.rows.iter_mut().for_each(|row| row["uuid"] = json!("REDACTED"));
    let turns = transcript.read().turns;
    assert_eq!(turns.len(), 3);
    assert_ne!(turns[1].key, turns[2].key);
}

#[test]
fn edits_before_any_prompt_get_a_turn() {
    assert_eq!(summary(&Claude::default().write("a").read()), ["[no prompt in this file]: /app/a"]);
    assert_eq!(Claude::default().answer("Hello.").read().turns, []);
}

#[test]
fn a_subfolder_is_not_a_new_project() {
    let session = start()
        .user("b")
        .with("cwd", json!("/app/tests"))
        .user("c")
        .with("cwd", json!("/apple"))
        .read();
    let projects: Vec<_> =
        session.turns.iter().filter_map(|turn| turn.project.as_deref()).collect();
    assert_eq!(projects, ["/app", "/app", "/apple"]);
}

#[test]
fn unknown_rows_and_fields_of_other_types_are_passed_over() {
    let odd = json!({"type": "novel", "message": "text", "data": [1], "attachment": 7, "cwd": {}});
    let session = start().row(odd).write("a").read();
    assert_eq!((summary(&session), session.warnings), (vec!["go: /app/a".to_owned()], vec![]));
}
