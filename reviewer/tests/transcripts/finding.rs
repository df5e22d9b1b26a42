use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use syk_reviewer::transcript::{self, Search};

use crate::support::{Claude, Folder, lines};

fn session() -> String {
    Claude::default().unlinked(json!({"type": "mode", "sessionId": "s1"})).turn("go", "a").text()
}

fn listed(folder: &Folder) -> Vec<String> {
    let name = |path: &Path| {
        path.strip_prefix(folder.path()).unwrap().to_string_lossy().replace('\\', "/")
    };
    transcript::list(folder.path()).iter().map(|path| name(path)).collect()
}

#[test]
fn a_folder_lists_each_session_once() {
    let folder = Folder::new();
    let sidechain = Claude::subagent("x1", 0).user("task").text();
    let checker =
        json!({"type": "session_meta", "payload": {"source": {"subagent": {"other": "guardian"}}}});
    for name in [
        ".hidden/a.jsonl",
        "agent-swarm.jsonl",
        "b.jsonl",
        "b.jsonl.zst",
        "c.jsonl.zst",
        "notes.md",
    ] {
        folder.write(name, session());
    }
    folder.write("agent-x1.jsonl", &sidechain);
    folder.write("b/subagents/agent-x1.jsonl", &sidechain);
    folder.write("b/tool-results/big.json", "[]");
    folder.write("rollout-checker.jsonl", lines(&[checker]));
    folder.write("rollout-orphan.jsonl", crate::codex::worker(10, 1));
    assert_eq!(
        listed(&folder),
        [".hidden/a.jsonl", "agent-swarm.jsonl", "b.jsonl", "c.jsonl.zst", "rollout-orphan.jsonl"]
    );
}

#[cfg(unix)]
#[test]
fn loops_and_pipes_do_not_stall_a_listing_and_a_named_pipe_is_read() {
    let folder = Folder::new();
    let file = folder.write("a.jsonl", session());
    let link =
        |target: &Path, name| std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
    link(folder.path(), "loop");
    link(Path::new("self.jsonl"), "self.jsonl");
    link(&file, "link.jsonl");
    let pipe = folder.path().join("pipe.jsonl");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_eq!(listed(&folder), ["a.jsonl", "link.jsonl"]);
    assert_eq!(transcript::stamp(&pipe), None);

    std::thread::scope(|scope| {
        scope.spawn(|| std::fs::write(&pipe, session()).unwrap());
        assert_eq!(crate::support::read_file(&pipe).turns.len(), 1);
    });
}

#[test]
fn a_search_goes_by_the_recorded_folder_and_the_time_of_writing() {
    let folder = Folder::new();
    folder.write("tmp/app/.project_root", "/app");
    let files = [
        folder.write("projects/-misleading/a.jsonl", session()),
        folder.write("sessions/rollout-a.jsonl", lines(&[crate::codex::meta(1)])),
        folder.write("tmp/app/chats/session-1.json", crate::gemini::document().to_string()),
    ];
    let project = |folder: &str| Search { project: Some(folder.into()), since: None };
    let since = |hours| Search {
        project: None,
        since: Some(Timestamp::now() + SignedDuration::from_hours(hours)),
    };
    for file in &files {
        let verdicts = [project("/app"), project("/"), project("/ap"), since(-1), since(1)]
            .map(|it| it.admits(file));
        assert_eq!(verdicts, [true, true, false, true, false], "{file:?}");
    }
    for name in ["tmp/app/logs.json", "projects/p/a/subagents/agent-1.jsonl"] {
        assert!(!Search::default().admits(&folder.write(name, session())));
    }
}

#[test]
fn the_stamp_follows_subagents_too() {
    let folder = Folder::new();
    let main = folder.write("main.jsonl", session());
    let first = transcript::stamp(&main).unwrap();
    assert_eq!(transcript::stamp(&main).unwrap(), first);
    folder.write("main/subagents/agent-x1.jsonl", "{}");
    assert_ne!(transcript::stamp(&main).unwrap(), first);
}
