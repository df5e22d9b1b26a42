use serde_json::{Value, json};
use syk_prompt::{Change, Ending, Origin};
use syk_reviewer::transcript::ReadOptions;

use crate::support::{patch_lines, read, summary, try_read, written};

fn user(id: &str, created: u64, parts: Value) -> Value {
    json!({"info": {"id": id, "role": "user", "time": {"created": created}}, "parts": parts})
}

fn step(parent: &str, finish: &str, parts: Value) -> Value {
    json!({"info": {"role": "assistant", "parentID": parent, "finish": finish}, "parts": parts})
}

fn tool(name: &str, status: &str, input: Value, metadata: Value) -> Value {
    let output = "<path>a</path>\n<content>4: four\n5: five\n\n(End of file)</content>";
    json!({"type": "tool", "tool": name, "state": {"status": status, "input": input, "metadata": metadata, "output": output}})
}

pub fn sample() -> Value {
    let text = |text: &str| json!({"type": "text", "text": text});
    let changed = |path: &str| json!({"type": "patch", "files": [path]});
    let patch =
        json!({"patchText": "*** Begin Patch\n*** Update File: b.py\n-1\n+2\n*** End Patch"});
    let messages = json!([
        user("msg_1", 1, json!([text("one"), {"type": "text", "text": "file text", "synthetic": true}])),
        step("msg_1", "tool-calls", json!([
            tool("read", "completed", json!({"filePath": "a.py", "offset": 4}), json!({})),
            tool("edit", "completed", json!({"filePath": "/app/a.py"}), json!({"diff": "--- a\n+++ a\n@@ -1 +1 @@\n-a\n+b\n"})),
            tool("write", "error", json!({"filePath": "/app/failed.py", "content": "x"}), json!({})),
            tool("apply_patch", "completed", patch, json!({"files": [{"filePath": "/app/b.py", "before": "1", "after": "2"}]})),
            changed("/app/by-the-user.py"),
        ])),
        user("msg_c", 2, json!([{"type": "compaction"}])),
        step("msg_c", "stop", json!([text("Done.")])),
        user("msg_2", 3, json!([text("two")])),
        step("msg_2", "tool-calls", json!([tool("bash", "completed", json!({"command": "./generate"}), json!({"exit": 0})), changed("/app/c.py")])),
        {"info": {"role": "assistant", "parentID": "msg_2", "error": {"name": "MessageAbortedError"}}, "parts": []},
    ]);
    json!({"info": {"id": "ses_1", "directory": "/app"}, "messages": messages})
}

#[test]
fn an_export_is_read_after_any_status_line() {
    let session = read(format!("[info] Exporting session: ses_1\n{:#}", sample()));
    assert_eq!(summary(&session), ["one: /app/a.py /app/b.py", "two: /app/c.py"]);
    let [one, two] = &session.turns[..] else { unreachable!() };
    assert_eq!(patch_lines(&one.edits[0].change), ["-a", "+b"]);
    assert_eq!(one.edits[1].change, written("1", "2"));
    assert_eq!((one.reads[0].start, one.reads[0].text.as_str()), (4, "four\nfive\n"));
    assert_eq!((&two.edits[0].change, two.edits[0].origin), (&Change::Unrecorded, Origin::Shell));
    assert_eq!(
        [&one.ending, &two.ending],
        [&Ending::Answered("Done.".into()), &Ending::Interrupted]
    );
    assert_eq!(session.warnings, []);
}

#[test]
fn a_forks_copies_keep_their_keys() {
    let fork = sample().to_string().replace("msg_", "msg_new").replace("ses_1", "ses_2");
    assert_eq!(read(fork).turns, read(sample().to_string()).turns);
}

#[test]
fn reverted_turns_are_left_out() {
    let mut export = sample();
    export["info"]["revert"] = json!({"messageID": "msg_2"});
    let session = read(export.to_string());
    assert_eq!((session.turns.len(), session.undone), (1, 1));
}

#[test]
fn a_cut_export_advises_redirecting() {
    for text in [format!("{:#}", sample()), sample().to_string()] {
        let error = try_read(&text[..text.len() / 2], &ReadOptions::default()).unwrap_err();
        assert!(error.to_string().contains("redirecting to a file"), "{error}");
    }
}
