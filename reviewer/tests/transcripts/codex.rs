use serde_json::{Value, json};
use syk_prompt::{Before, Change, Ending, Origin};
use syk_reviewer::transcript::{self, Session};

use crate::support::{Folder, lines, patch_lines, read_file, summary};

const PATCH: &str = "*** Begin Patch\n*** Update File: a.py\n@@ def f():\n-old\n+new\n*** Add File: b.py\n+b\n*** End Patch";
const APPLIED: &str = "Success. Updated the following files:\nM a.py\n";

/// A UUIDv7 made at time `n`.
fn id(n: u32) -> String {
    format!("{n:08x}-0000-7000-8000-000000000000")
}

fn row(kind: &str, payload: Value) -> Value {
    json!({"timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload})
}

fn event(payload: Value) -> Value {
    row("event_msg", payload)
}

fn item(payload: Value) -> Value {
    row("response_item", payload)
}

pub fn meta(n: u32) -> Value {
    row("session_meta", json!({"id": id(n), "cwd": "/app"}))
}

fn started(n: u32) -> Value {
    event(json!({"type": "task_started", "turn_id": id(n)}))
}

fn typed(text: &str) -> Value {
    event(json!({"type": "user_message", "message": text}))
}

fn said(role: &str, text: &str) -> Value {
    item(
        json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}),
    )
}

fn complete() -> Value {
    event(json!({"type": "task_complete", "last_agent_message": "Done."}))
}

fn custom(call: &str, name: &str, input: &str) -> Value {
    item(json!({"type": "custom_tool_call", "call_id": call, "name": name, "input": input}))
}

fn function(call: &str, name: &str, arguments: Value) -> Value {
    item(
        json!({"type": "function_call", "call_id": call, "name": name, "arguments": arguments.to_string()}),
    )
}

fn output(call: &str, output: impl Into<Value>) -> Value {
    item(json!({"type": "function_call_output", "call_id": call, "output": output.into()}))
}

fn patched(call: &str, path: &str, success: bool) -> Value {
    let changes = json!({path: {"type": "update", "unified_diff": "@@ -3 +3 @@\n-old\n+new\n"}});
    event(
        json!({"type": "patch_apply_end", "call_id": call, "success": success, "changes": changes}),
    )
}

fn turn(n: u32, request: &str) -> Vec<Value> {
    vec![started(n), said("user", request), typed(request), patched("p", request, true), complete()]
}

fn read(rows: &[Value]) -> Session {
    crate::support::read(lines(&[&[meta(1)], rows].concat()))
}

fn during_turn(rows: &[Value]) -> syk_prompt::Turn {
    read(&[&[started(2), typed("go")], rows].concat()).turns.remove(0)
}

pub fn sample() -> Vec<Value> {
    let opening = vec![
        meta(1),
        started(2),
        said("user", "<environment_context>x</environment_context>"),
        typed("# Context from my IDE\n## My request for Codex:\nfix it\n"),
        function(
            "r",
            "exec_command",
            json!({"cmd": "sed -n '10,11p' a.py", "workdir": "/app/src"}),
        ),
        output("r", "Process exited with code 0\nOutput:\nten\neleven\n"),
        custom("p", "apply_patch", PATCH),
        output("p", APPLIED),
        typed("and hurry"),
        custom("s", "exec", r#"await tools.exec_command({cmd: "echo \"x\" > c.py"})"#),
        output("s", json!([{"type": "input_text", "text": "Script completed\nOutput:\n"}])),
        function("n", "mcp__syk__note", json!({"want": "speed", "in_their_head": "little"})),
        output("n", "Noted."),
        complete(),
    ];
    [opening, turn(3, "next")].concat()
}

#[test]
fn a_rollout_is_read_into_turns_keyed_by_turn_id() {
    let session = crate::support::read(lines(&sample()));
    assert_eq!(summary(&session), ["fix it: /app/a.py /app/b.py", "next: /app/next"]);
    let turn = &session.turns[0];
    assert_eq!((&session.id, &turn.key.0), (&id(1), &id(2)));
    assert_eq!(patch_lines(&turn.edits[0].change), ["-old", "+new"]);
    assert_eq!(
        turn.edits[1].change,
        Change::Written { before: Before::Absent, after: "b\n".into() }
    );
    let read = &turn.reads[0];
    assert_eq!(
        (read.path.as_str(), read.start, read.text.as_str()),
        ("/app/src/a.py", 10, "ten\neleven\n")
    );
    assert_eq!(turn.suspected[0].command, r#"echo "x" > c.py"#);
    assert_eq!(
        (turn.interjections.as_slice(), turn.claims.len()),
        (["and hurry".to_owned()].as_slice(), 1)
    );
    assert_eq!(turn.ending, Ending::Answered("Done.".into()));
}

#[test]
fn prompts_are_found_in_items_and_as_a_last_resort_in_raw_messages() {
    let completed = event(
        json!({"type": "item_completed", "item": {"type": "UserMessage", "content": [{"type": "text", "text": "new"}]}}),
    );
    let session = read(&[started(2), said("user", "new"), completed, typed("new"), complete()]);
    assert_eq!(
        (summary(&session), session.turns[0].interjections.len()),
        (vec!["new:".to_owned()], 0)
    );

    let compacted =
        row("compacted", json!({"replacement_history": [said("user", "one")["payload"]]}));
    let session = read(&[
        said("user", "# AGENTS.md instructions for /app"),
        said("user", "one"),
        said("assistant", "Done."),
        compacted,
        said("user", "<turn_aborted>x</turn_aborted>"),
        said("user", "two"),
    ]);
    assert_eq!(summary(&session), ["one:", "two:"]);
}

#[test]
fn a_prompt_written_ahead_of_its_task_still_takes_the_tasks_id() {
    assert_eq!(read(&[typed("go"), started(2), complete()]).turns[0].key.0, id(2));
}

#[test]
fn a_repeated_turn_id_is_not_a_repeated_key() {
    let turns = read(&[turn(2, "a"), vec![typed("b"), started(2)], turn(2, "c")].concat()).turns;
    assert!(turns[1..].iter().all(|turn| turn.key != turns[0].key) && turns.len() > 1);
}

#[test]
fn turns_without_ids_get_keys_that_no_other_session_has() {
    let key =
        |session| crate::support::read(lines(&[meta(session), typed("go")])).turns.remove(0).key;
    assert_eq!(key(1), key(1));
    assert_ne!(key(1), key(2));
}

#[test]
fn the_earliest_rollouts_have_bare_items() {
    let header = json!({"id": "early", "timestamp": "2025-08-01T00:00:00Z", "instructions": null});
    let rows = [said("user", "go"), custom("p", "apply_patch", PATCH), output("p", APPLIED)];
    let bare = rows.iter().map(|row| row["payload"].clone());
    let session = crate::support::read(lines(
        &[header, json!({"record_type": "state"})].into_iter().chain(bare).collect::<Vec<_>>(),
    ));
    assert_eq!(
        (summary(&session), session.id.as_str()),
        (vec!["go: a.py b.py".to_owned()], "early")
    );
}

#[test]
fn a_patch_counts_once_however_it_is_recorded() {
    let patch = "*** Begin Patch\n*** Update File: a.py\n-old\n+new\n*** End Patch";
    let script = format!("await tools.apply_patch({})", json!(patch));
    let file_change = json!({"type": "FileChange", "id": "exec-1", "status": "completed", "changes": patched("", "a.py", true)["payload"]["changes"]});
    let in_shell = json!({"command": ["bash", "-lc", format!("applypatch <<'P'\n{patch}\nP")]});
    let wrapped = json!({"output": APPLIED, "metadata": {"exit_code": 0}}).to_string();
    for rows in [
        vec![custom("p", "apply_patch", patch), patched("p", "a.py", true), output("p", APPLIED)],
        vec![custom("p", "apply_patch", patch), output("p", APPLIED), patched("p", "a.py", true)],
        vec![
            custom("p", "apply_patch", patch),
            output("p", "still running"),
            patched("p", "a.py", true),
        ],
        vec![function("p", "apply_patch", json!({"input": patch})), output("p", APPLIED)],
        vec![function("p", "shell", in_shell), output("p", wrapped.clone())],
        vec![
            function("p", "shell", json!({"command": ["apply_patch", patch]})),
            output("p", wrapped),
        ],
        vec![
            custom("p", "exec", &script),
            event(json!({"type": "item_completed", "item": file_change})),
            output("p", "Script completed"),
        ],
    ] {
        let turn = during_turn(&rows);
        assert_eq!(
            (turn.edited_paths(), turn.edits.len(), turn.suspected.len()),
            (vec!["/app/a.py"], 1, 0),
            "{rows:?}"
        );
        assert_eq!(patch_lines(&turn.edits[0].change), ["-old", "+new"]);
    }
    let unreported = during_turn(&[custom("p", "exec", &script), output("p", "Script completed")]);
    assert_eq!(unreported.suspected[0].paths, ["/app/a.py"]);
}

#[test]
fn patches_that_did_not_apply_are_no_edits() {
    let turn = during_turn(&[
        custom("a", "apply_patch", PATCH),
        output("a", "apply_patch verification failed: no such lines"),
        custom("b", "apply_patch", PATCH),
        patched("b", "a.py", false),
        output("b", "patch rejected by user"),
        function("c", "shell_command", json!({"command": "sed -i s/a/b/ a.py"})),
        output("c", "Exit code: 2\nOutput:\nsed: can't read a.py"),
        custom("d", "apply_patch", PATCH),
    ]);
    assert_eq!((turn.edits, turn.suspected), (vec![], vec![]));
}

#[test]
fn a_move_deletes_the_old_path() {
    let patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n-old\n+new\n*** Delete File: c.py\n*** End Patch";
    let changes = json!({"a.py": {"update": {"unified_diff": "@@ -1 +1 @@\n-old\n+new", "move_path": "b.py"}}, "c.py": {"type": "delete"}});
    for rows in [
        vec![custom("p", "apply_patch", patch), output("p", APPLIED)],
        vec![event(json!({"type": "patch_apply_end", "success": true, "changes": changes}))],
    ] {
        let edits = during_turn(&rows).edits;
        assert_eq!([&edits[0].change, &edits[2].change], [&Change::Deleted; 2]);
        assert_eq!(
            (edits[1].path.as_str(), patch_lines(&edits[1].change)),
            ("/app/b.py", vec!["-old", "+new"])
        );
    }
}

#[test]
fn a_scripted_claim_is_taken_from_its_event() {
    let arguments = json!({"kind": "assumption", "text": "Ids are unique."});
    let call = json!({"type": "McpToolCall", "id": "m", "server": "syk", "tool": "register_assumption", "arguments": arguments});
    assert_eq!(
        during_turn(&[event(json!({"type": "item_completed", "item": call}))]).claims.len(),
        1
    );
}

#[test]
fn numbered_listings_lose_their_numbers() {
    let turn = during_turn(&[
        function("r", "exec_command", json!({"cmd": "nl -ba a.py | sed -n '7,8p'"})),
        output("r", "Output:\n     7\tseven\n     8\t\n"),
    ]);
    assert_eq!((turn.reads[0].start, turn.reads[0].text.as_str()), (7, "seven\n\n"));
}

#[test]
fn endings() {
    let ending = |rows: &[Value]| during_turn(rows).ending;
    assert_eq!(
        ending(&[event(
            json!({"type": "agent_message", "message": "Looking.", "phase": "commentary"})
        )]),
        Ending::Unfinished
    );
    assert_eq!(ending(&[said("assistant", "Done.")]), Ending::Answered("Done.".into()));
    assert_eq!(ending(&[event(json!({"type": "turn_aborted"}))]), Ending::Interrupted);
    assert_eq!(
        ending(&[event(json!({"type": "error"})), event(json!({"type": "task_complete"}))]),
        Ending::Errored
    );
}

#[test]
fn a_rollback_withdraws_turns() {
    let rollback = vec![event(json!({"type": "thread_rolled_back", "num_turns": 2}))];
    let session =
        read(&[turn(2, "a"), turn(3, "b"), turn(4, "c"), rollback, turn(5, "d")].concat());
    assert_eq!(
        (summary(&session).join(", ").as_str(), session.undone),
        ("a: /app/a, d: /app/d", 2)
    );
}

#[test]
fn a_fork_has_only_its_own_turns() {
    let fork = vec![row("session_meta", json!({"id": id(5), "forked_from_id": id(1)})), meta(1)];
    let session =
        crate::support::read(lines(&[fork, turn(2, "/copied"), turn(5, "/own")].concat()));
    assert_eq!(
        (summary(&session), session.id, session.undone),
        (vec!["/own: /own".to_owned()], id(5), 0)
    );
}

pub fn worker(n: u32, parent: u32) -> String {
    let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": id(parent)}}});
    let task = item(
        json!({"type": "agent_message", "content": [{"text": "Type: NEW_TASK\nPayload:\nhelp"}]}),
    );
    let header = row("session_meta", json!({"id": id(n), "cwd": "/app", "source": source}));
    lines(&[header, started(n + 1), task, patched("p", &format!("w{n}.py"), true), complete()])
}

#[test]
fn workers_edits_go_to_their_parents_turn_or_else_stand_alone() {
    let folder = Folder::new();
    let name = |n| format!("rollout-{}.jsonl", id(n));
    let child = folder.write(
        &name(10),
        worker(10, 1).replace("help", "") + &lines(&[function("s", "spawn_agent", json!({}))]),
    );
    folder.write(&name(20), worker(20, 10));
    let silent = folder.write(&name(1), lines(&[meta(1), started(2), typed("go")]));
    assert_eq!(transcript::list(folder.path()), [silent, child.clone()]);
    assert_eq!(summary(&read_file(&child)), ["[no prompt in this file]: /app/w10.py /app/w20.py"]);

    let parent = folder.write(
        &name(1),
        lines(&[meta(1), started(2), typed("go"), function("s", "spawn_agent", json!({}))]),
    );
    assert_eq!(transcript::list(folder.path()), [parent.as_path()]);
    let session = read_file(&parent);
    assert_eq!(summary(&session), ["go: /app/w10.py /app/w20.py"]);
    assert_eq!(session.turns[0].edits[0].origin, Origin::Subagent);
    assert_eq!(session.parts.len(), 2);
}

#[test]
fn a_rewind_into_a_new_rollout_goes_on_from_the_turns_that_it_kept() {
    let folder = Folder::new();
    let write = |day: u32, part: &str, first: usize, turns: &[Vec<Value>]| {
        let mut rows = [vec![meta(1)], turns.concat()].concat();
        rows.iter_mut().zip(first..).for_each(|(row, ordinal)| row["ordinal"] = json!(ordinal));
        folder.write(&format!("2027/01/0{day}/rollout-0{day}-{}{part}.jsonl", id(1)), lines(&rows))
    };
    write(1, "", 0, &[turn(2, "a"), turn(3, "b")]);
    write(2, "_x", 6, &[turn(4, "c"), turn(5, "d")]);
    let last = write(3, "_y", 12, &[turn(6, "e")]);
    let session = read_file(&last);
    assert_eq!(summary(&session), ["a: /app/a", "c: /app/c", "e: /app/e"]);
    assert_eq!((session.undone, transcript::list(folder.path())), (2, vec![last]));
}

#[test]
fn the_provider_is_the_last_that_the_thread_itself_used() {
    let opening = |n, name| row("session_meta", json!({"id": id(n), "model_provider": name}));
    let settings = json!({"model_provider_id": "lmstudio"});
    let resumed = event(json!({"type": "thread_settings_applied", "thread_settings": settings}));
    let provider = |rows: &[Value]| crate::support::read(lines(rows)).provider;
    let fork = [vec![opening(5, "ollama"), opening(1, "openai")], turn(6, "a.py")].concat();
    assert_eq!(provider(&fork).as_deref(), Some("ollama"));
    assert_eq!(provider(&[fork, vec![resumed]].concat()).as_deref(), Some("lmstudio"));
}
