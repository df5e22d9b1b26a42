use serde_json::{Value, json};
use syk_prompt::Ending;

use crate::support::{lines, patch_lines, read, summary};

pub fn anthropic() -> Value {
    let call = |id: &str, input: Value| json!({"type": "tool_use", "id": id, "name": "str_replace_based_edit_tool", "input": input});
    let result = |id: &str, failed: bool| json!({"type": "tool_result", "tool_use_id": id, "content": "1\ta", "is_error": failed});
    json!([
        {"role": "user", "content": "fix it"},
        {"role": "assistant", "content": [
            call("1", json!({"command": "view", "path": "seen.py"})),
            call("2", json!({"command": "str_replace", "path": "a.py", "old_str": "top\na", "new_str": "top\nb"})),
            call("3", json!({"command": "create", "path": "failed.py", "file_text": "x"})),
        ]},
        {"role": "user", "content": [result("1", false), result("2", false), result("3", true), {"type": "text", "text": "hurry"}]},
        {"role": "assistant", "content": "Done."},
    ])
}

fn exchange(request: &str, path: &str, output: &str) -> Vec<Value> {
    let arguments = json!({"path": path, "content": "x"}).to_string();
    vec![
        json!({"role": "user", "content": [{"type": "text", "text": request}]}),
        json!({"role": "assistant", "content": null, "tool_calls": [{"id": "call_0", "function": {"name": "write_file", "arguments": arguments}}]}),
        json!({"role": "tool", "tool_call_id": "call_0", "content": output}),
    ]
}

pub fn openai() -> Value {
    let system = vec![json!({"role": "system", "content": "Be brief."})];
    let messages = [
        system,
        exchange("one", "a.py", "errors.py was written"),
        exchange("two", "b.py", "Error: read-only"),
        exchange("three", "c.py", r#"{"success": false}"#),
    ];
    json!({"model": "m", "messages": messages.concat()})
}

#[test]
fn an_anthropic_array() {
    let session = read(anthropic().to_string());
    assert_eq!(summary(&session), ["fix it: a.py"]);
    let turn = &session.turns[0];
    assert_eq!(patch_lines(&turn.edits[0].change), [" top", "-a", "+b"]);
    assert_eq!((turn.reads[0].text.as_str(), turn.interjections[0].as_str()), ("a\n", "hurry"));
    assert_eq!(turn.ending, Ending::Answered("Done.".into()));
}

#[test]
fn an_openai_request_whose_failures_have_no_flag() {
    assert_eq!(summary(&read(openai().to_string())), ["one: a.py", "two:", "three:"]);
}

#[test]
fn search_and_replace_blocks_are_read_as_a_diff() {
    for (open, close) in [
        ("------- SEARCH", "+++++++ REPLACE"),
        ("<<<<<<< SEARCH", ">>>>>>> REPLACE"),
        ("<<<<<<< SEARCH\n:start_line:4\n-------", ">>>>>>> REPLACE"),
    ] {
        let diff =
            format!("{open}\ntop\na\n=======\ntop\nb\n{close}\n\n{open}\ngone\n=======\n{close}");
        for diff in [diff.replace('\n', "\r\n"), diff] {
            let mut messages = exchange("fix it", "a.py", "ok");
            messages[1]["tool_calls"][0]["function"] =
                json!({"name": "replace_in_file", "arguments": {"path": "a.py", "diff": diff}});
            let session = read(json!(messages).to_string());
            let change = &session.turns[0].edits[0].change;
            assert_eq!(patch_lines(change), [" top", "-a", "+b", "-gone"], "{diff}");
        }
    }
}

#[test]
fn layout_makes_no_difference() {
    let messages = anthropic().as_array().unwrap().clone();
    let by_line = format!("[\n{}\n]", lines(&messages).trim_end().replace('\n', ",\n"));
    for text in [format!("{:#}", anthropic()), by_line, lines(&messages)] {
        assert_eq!(read(text).turns, read(anthropic().to_string()).turns);
    }
}

#[test]
fn conversations_that_open_with_the_same_words_are_told_apart() {
    let [one, other] =
        ["a.py", "b.py"].map(|path| read(json!(exchange("fix it", path, "ok")).to_string()));
    assert_ne!(one.id, other.id);
    assert_ne!(one.turns[0].key, other.turns[0].key);
}

#[test]
fn calls_may_be_items_of_the_responses_api() {
    let arguments = json!({"path": "a.py", "content": "x"}).to_string();
    let items = json!([
        {"role": "user", "content": [{"type": "input_text", "text": "go"}]},
        {"type": "function_call", "call_id": "c", "name": "write_file", "arguments": arguments},
        {"type": "function_call_output", "call_id": "c", "output": "ok"},
    ]);
    assert_eq!(read(items.to_string()).turns[0].edited_paths(), ["a.py"]);
}
