//! The agent's work goes on without the service.

use std::fs;
use std::process::Command;
use std::time::Duration;

use crate::claude::*;
use crate::support::{SYK, Step, Terminal, eventually, run};

/// The id of the one `syk serve` that this terminal's host has started.
fn service(terminal: &Terminal) -> String {
    eventually(|| {
        let tasks = fs::read_dir(format!("/proc/{}/task", terminal.pid())).unwrap().flatten();
        let children: String =
            tasks.flat_map(|it| fs::read_to_string(it.path().join("children"))).collect();
        let is_service = |pid: &&str| {
            fs::read_to_string(format!("/proc/{pid}/cmdline"))
                .is_ok_and(|it| it.contains("\0serve\0"))
        };
        children.split_whitespace().find(is_service).map(Into::into).ok_or("no service runs".into())
    })
}

fn signal(name: &str, pid: &str) {
    run(Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, pid]), "").succeeded();
}

#[test]
#[ignore = "needs Claude Code"]
fn a_missing_killed_or_hung_service_is_reported_once_and_comes_back() {
    let claude = Claude::with(ALL);
    let binary = claude.host.sandbox.root.join("bin/moved-syk");
    let setting = serde_json::json!({"binary": binary}).to_string();
    run(&mut claude.host.agent(&["plugin", "configure", "syk@syk", "--values-stdin"]), setting)
        .succeeded();
    let terminal = claude.host.open(&[], (120, 100));

    terminal.wait_for("cannot start");
    terminal.wait_for("accept edits on");
    claude.turn(&terminal, "work alone", [note("a total", "little"), claude.write("a.py", CART)]);
    claude.turn(&terminal, "carry on", []);
    assert_eq!(terminal.screen().matches("cannot start").count(), 1);

    claude.host.sandbox.link("moved-syk", SYK.as_ref());
    claude.reviewer(Step::say(CART_NOTE).after(Duration::from_secs(60)));
    claude.turn(&terminal, "speed up the total", [claude.write("cart.py", CART)]);
    terminal.wait_for("Want a total");
    claude.host.api.wait_for(REVIEW, 1);

    claude.reviewer(Step::say(CART_NOTE));
    signal("KILL", &service(&terminal));
    terminal.wait_for("the service stopped. It is being restarted.");
    terminal.wait_for("cart_total in cart.py");

    claude.reviewer(Step::say(SYNC_NOTE));
    signal("STOP", &service(&terminal));
    claude.turn(&terminal, "add syncing", [log("decision", "Poll"), claude.write("sync.py", SYNC)]);
    terminal.wait_for("the service stopped answering");
    terminal.wait_for("push_changes in sync.py");
    terminal.wait_for("Decided (1)");
    assert_eq!(terminal.screen().matches("It is being restarted.").count(), 2);
}

#[test]
#[ignore = "needs Claude Code"]
fn a_headless_run_leaves_its_review_to_batch() {
    let claude = Claude::with(ALL);
    let api = &claude.host.api;
    claude.reviewer(Step::say(CART_NOTE));
    api.on(
        "speed up the total",
        [log("decision", "Cache it"), claude.write("cart.py", CART), Step::say("Done.")],
    );

    let ran = claude
        .host
        .run(&["-p", "speed up the total", "--permission-mode", "acceptEdits"])
        .succeeded();
    assert_eq!(ran.stdout.trim(), "Done.");
    assert!(claude.reviews().is_empty());

    let projects = claude.host.sandbox.home().join(".claude/projects");
    let rows =
        claude.host.syk(&["review", "--json", projects.to_str().unwrap()]).succeeded().rows();
    assert_eq!(rows[0]["note"], CART_NOTE);
    assert_eq!(claude.host.syk(&["ledger", "--json"]).rows().len(), 1);
}
