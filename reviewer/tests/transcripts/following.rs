use std::io::Write;

use serde_json::json;
use syk_reviewer::transcript::{Follower, ReadOptions};

use crate::support::{Claude, Folder, lines, read_file, summary};

#[test]
fn a_file_followed_in_torn_pieces_ends_as_one_read_whole() {
    for text in [
        crate::claude::sample().text(),
        lines(&crate::codex::sample()),
        lines(&crate::gemini::sample()),
    ] {
        let folder = Folder::new();
        let path = folder.write("main.jsonl", "");
        let mut file = std::fs::File::options().append(true).open(&path).unwrap();
        let mut follower = Follower::new(&path, ReadOptions::default());
        for piece in text.as_bytes().chunks(7) {
            file.write_all(piece).unwrap();
            assert_eq!(follower.poll().map_or_default(|session| session.warnings), []);
        }
        assert_eq!(follower.poll().unwrap(), read_file(&path));
    }
}

#[test]
fn only_what_was_appended_is_read() {
    let folder = Folder::new();
    let first = Claude::default().turn("one", "a");
    let mut follower =
        Follower::new(folder.write("main.jsonl", first.text()), ReadOptions::default());
    follower.poll().unwrap();
    folder.write(
        "main.jsonl",
        first.turn("two", "b").text().replace("\"one\"", "\"ONE\"").trim_end(),
    );
    assert_eq!(summary(&follower.poll().unwrap()), ["one: /app/a", "two: /app/b"]);
}

#[test]
fn a_file_that_appears_shrinks_or_is_replaced_is_read_anew() {
    let folder = Folder::new();
    let mut follower = Follower::new(folder.path().join("main.jsonl"), ReadOptions::default());
    assert!(follower.poll().is_err());
    for text in [
        Claude::default().turn("one", "a").text(),
        Claude::default().user("short").text(),
        lines(&crate::codex::sample()),
        format!("{:#}", crate::gemini::document()),
    ] {
        let path = folder.write("main.jsonl", text);
        assert_eq!(follower.poll().unwrap(), read_file(&path));
    }
}

#[test]
fn a_late_subagent_changes_the_review_key() {
    let folder = Folder::new();
    let main = Claude::default()
        .user("go")
        .tool("Agent", json!({}), json!({"agentId": "x1"}))
        .answer("Started.");
    let mut follower =
        Follower::new(folder.write("main.jsonl", main.text()), ReadOptions::default());
    folder.write("main/subagents/agent-x1.jsonl", "");
    let before = follower.poll().unwrap();
    folder
        .write("main/subagents/agent-x1.jsonl", Claude::subagent("x1", 9).turn("task", "a").text());
    let after = follower.poll().unwrap();
    assert_eq!((summary(&after), before.warnings), (vec!["go: /app/a".to_owned()], vec![]));
    assert_ne!(before.turns[0].review_key(), after.turns[0].review_key());
}
