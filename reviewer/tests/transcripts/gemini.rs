use serde_json::{Value, json};
use syk_prompt::Ending;

use crate::support::{Folder, lines, read, read_file, summary, written};

fn header() -> Value {
    json!({"sessionId": "g1", "projectHash": "0"})
}

fn user(id: &str) -> Value {
    json!({"id": id, "type": "user", "content": [{"text": id}]})
}

fn replaced(id: &str, status: &str) -> Value {
    let display =
        json!({"filePath": format!("/app/src/{id}"), "originalContent": "a", "newContent": "b"});
    let call = json!({"name": "replace", "args": {"file_path": format!("src/{id}")}, "status": status, "resultDisplay": display});
    json!({"id": id, "type": "gemini", "content": "", "toolCalls": [call]})
}

fn messages() -> Vec<Value> {
    let prompt = json!([{"text": "fix @a.py"}, {"text": "\n--- Content from referenced files ---"}, {"text": "a"}]);
    vec![
        json!({"id": "context", "type": "user", "content": "<session_context>x</session_context>"}),
        json!({"id": "first", "type": "user", "content": prompt}),
        replaced("a.py", "success"),
        replaced("b.py", "error"),
        json!({"id": "answer", "type": "gemini", "content": "Done."}),
        json!({"id": "second", "type": "user", "content": "expanded", "displayContent": [{"text": "/init"}]}),
        json!({"id": "stop", "type": "info", "content": "Request cancelled."}),
    ]
}

pub fn sample() -> Vec<Value> {
    [vec![header(), json!({"$set": {"lastUpdated": "now"}})], messages()].concat()
}

pub fn document() -> Value {
    json!({"sessionId": "g1", "projectHash": "0", "messages": messages()})
}

#[test]
fn lines_and_a_document_give_the_same_turns() {
    let session = read(lines(&sample()));
    assert_eq!(summary(&session), ["fix @a.py: /app/src/a.py", "/init:"]);
    let turns = &session.turns;
    assert_eq!(
        (turns[0].project.as_deref(), &turns[0].edits[0].change),
        (Some("/app"), &written("a", "b"))
    );
    assert_eq!(
        [&turns[0].ending, &turns[1].ending],
        [&Ending::Answered("Done.".into()), &Ending::Interrupted]
    );
    assert_eq!(&read(document().to_string()).turns, turns);
    assert_eq!(&read(format!("{:#}", document())).turns, turns);
}

#[test]
fn a_repeated_id_replaces_the_message() {
    let session = read(lines(&[
        header(),
        user("go"),
        replaced("a", "executing"),
        replaced("a", "success"),
        replaced("a", "success"),
    ]));
    assert_eq!(session.turns[0].edits.len(), 1);
}

#[test]
fn rewinds_and_snapshots_choose_the_live_turns() {
    let start = [header(), user("one"), user("two"), replaced("a", "success")];
    let after = |rest: &[Value]| {
        let session = read(lines(&[&start, rest].concat()));
        (summary(&session).join(" "), session.undone)
    };
    assert_eq!(after(&[json!({"$rewindTo": "two"}), user("three")]), ("one: three:".to_owned(), 1));
    assert_eq!(after(&[json!({"$rewindTo": "a"})]), ("one: two:".to_owned(), 0));
    let snapshot =
        json!({"$set": {"messages": [user("one"), user("four"), replaced("b", "success")]}});
    assert_eq!(after(&[snapshot]), ("one: four: /app/src/b".to_owned(), 1));
}

#[test]
fn the_project_comes_from_the_hosts_mark_or_hash() {
    let folder = Folder::new();
    folder.write("app/.project_root", "/marked\n");
    let file = folder.write("app/chats/session-1.jsonl", lines(&[header(), user("go")]));
    assert_eq!(read_file(&file).project(), Some("/marked"));

    let header = json!({"sessionId": "g1", "projectHash": "f53b52ad6d21cceb72dfa78fb67614fe14f110c58e68412b01508d6a485501c3"});
    let text =
        lines(&[header, user("go"), replaced("a", "success")]).replace("\"src/", "\"/app/src/");
    assert_eq!(read(text).project(), Some("/app"));
}
