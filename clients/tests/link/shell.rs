//! Edits that leave no diff in the transcript.

use serde_json::json;

use crate::session::*;
use crate::support::{Sandbox, eventually};

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "--quiet"]);
    commit(&sandbox, "cart.py", CART);
    sandbox
}

fn commit(sandbox: &Sandbox, path: &str, content: &str) {
    sandbox.write(path, content);
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "--quiet", "--message", "work"]);
}

/// A real model thinks for longer than the first snapshot takes, even on a busy machine.
fn begin_watched(session: &mut Session, request: &str) {
    session.sandbox.write("untracked.txt", request);
    session.begin(request);
    let object = session.sandbox.git(&["hash-object", "untracked.txt"]);
    let object = format!("objects/{}/{}", &object[..2], object[2..].trim());
    eventually(|| {
        let folders = std::fs::read_dir(session.sandbox.syk_home().join("snapshots"));
        let mut folders = folders.into_iter().flatten().flatten();
        folders.any(|it| it.path().join(&object).exists()).ok_or("no snapshot".into())
    });
}

#[test]
fn a_scripts_edit_is_reviewed_with_its_diff_and_without_the_users_earlier_one() {
    let sandbox = repository();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    sandbox.write("mine.py", "BY_THE_USER = 1\n");
    begin_watched(&mut session, "Run the generator");
    session.shell("python3 generate.py", |it| drop(it.write("sync.py", SYNC)));
    session.finish();

    let question = session.asked();

    assert!(prompt(&question).contains("+def push_changes(queue):"));
    assert!(!prompt(&question).contains("BY_THE_USER"));
}

#[test]
fn what_the_user_edits_while_the_agent_only_talks_is_not_reviewed() {
    let sandbox = repository();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    begin_watched(&mut session, "Explain the cart");
    sandbox.write("sync.py", SYNC);
    session.finish();

    assert_eq!(session.reviewed()["reason"], "no files changed");
}

#[test]
fn a_checkout_is_not_the_agents_change() {
    let sandbox = repository();
    sandbox.git(&["checkout", "--quiet", "-b", "feature"]);
    commit(&sandbox, "sync.py", SYNC);
    sandbox.git(&["checkout", "--quiet", "-"]);
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    begin_watched(&mut session, "Switch to the feature branch");
    session.shell("git checkout feature", |it| drop(it.git(&["checkout", "--quiet", "feature"])));
    session.finish();

    assert_eq!(session.reviewed()["reason"], "no files changed");
}

#[test]
fn outside_git_the_command_stands_in_for_the_diff() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.begin("Rename it");
    session.shell("sed -i s/cached/stored/ cart.py", |_| {});
    session.finish();

    let pinned = session.asked();
    session.client.reply(&pinned, json!({"kind": "unsent", "cause": "no such row"}));
    assert!(prompt(&session.asked()).contains("sed -i s/cached/stored/ cart.py"));
}

#[test]
fn a_background_agents_script_reopens_a_reviewed_turn() {
    let sandbox = repository();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    begin_watched(&mut session, "Add tax, and delegate the rest");
    session.write("tax.py", "RATE = 0.2\n");
    session.finish();
    let first = session.asked();
    session.answer(&first, "none");

    sandbox.write("sync.py", SYNC);
    session.client.call("tool/end", json!({"tool": "Bash"}));
    session.client.call("turn/start", json!({"turn": null, "host": session.host}));
    session.finish();

    assert!(prompt(&session.asked()).contains("+def push_changes(queue):"));
}
