//! Installing into the real Claude Code, and watching it with nothing installed.

use std::fs;

use serde_json::{Value, json};

use crate::fixture::{FLAWED_CODE, NOTE, Running, question};
use crate::setup::prose;
use crate::support::{Host, SYK, Step, Terminal};

fn settings(host: &Host) -> Value {
    let file = host.sandbox.home().join(".claude/settings.json");
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn script_an_edit(host: &Host) {
    let file = host.sandbox.project().join("sync.py");
    let write = Step::call("Write", json!({"file_path": file, "content": FLAWED_CODE}));
    host.api.on(question(), [Step::say(NOTE)]);
    host.api.on("track deletions", [write, Step::say("Tracked them.")]);
}

fn ask_for_the_edit(host: &Host) -> Terminal {
    let claude = host.open(&[], (100, 30));
    claude.wait_for("accept edits on");
    claude.send("track deletions");
    claude
}

#[test]
#[ignore = "needs Claude Code"]
fn watch_prints_a_note_with_no_mod_installed() {
    let host = Host::claude_code();
    script_an_edit(&host);
    let pane = Terminal::start(&host.sandbox, host.command(SYK).arg("watch"), (140, 24));
    pane.wait_for("Watching");

    let claude = ask_for_the_edit(&host);
    pane.wait_for("must update both");
    host.api.on("thanks", [Step::say("Any time.")]);
    claude.send("thanks");
    claude.wait_for("Any time.");

    assert_eq!(host.api.requests_for(question()).len(), 1);
    assert!(!host.api.requests().iter().any(|request| request.mentions("must update both")));
    pane.quit();
}

#[test]
#[ignore = "needs Claude Code"]
fn watch_shows_the_mods_review_without_buying_another() {
    let host = Host::claude_code();
    host.syk(&["install", "claude-code", "shouldnt-you-know"]).succeeded();
    script_an_edit(&host);
    let watch = Running::watch(host.command(SYK).args(["watch", "--json"]));

    let claude = ask_for_the_edit(&host);
    assert_eq!(watch.review()["note"], NOTE);
    claude.wait_for("Derive it from items");

    let reviews = host.api.requests_for(question());
    assert_eq!(reviews.len(), 1);
    assert!(reviews[0].body["messages"].as_array().unwrap().len() > 3, "the mod's own review");
}

#[test]
#[ignore = "needs Claude Code"]
fn mods_come_and_go_one_by_one_and_other_settings_stay() {
    let host = Host::claude_code();
    let own = json!({"model": "opus", "permissions": {"deny": ["WebFetch"]}, "env": {"A": "1"}});
    host.sandbox.write(host.sandbox.home().join(".claude/settings.json"), own.to_string());
    let enabled =
        || Vec::from_iter(settings(&host)["enabledPlugins"].as_object().unwrap().keys().cloned());

    host.syk(&["install", "claude-code", "mental-model"]).succeeded();
    assert_eq!(enabled(), ["mental-model@syk", "syk@syk"]);
    assert_eq!(settings(&host)["pluginConfigs"]["syk@syk"]["options"]["binary"], SYK);
    host.syk(&["install", "claude-code"]).succeeded();
    host.syk(&["doctor"]).succeeded();
    host.syk(&["uninstall", "claude-code", "mental-model"]).succeeded();
    assert_eq!(enabled(), ["assumption-ledger@syk", "shouldnt-you-know@syk", "syk@syk"]);

    host.syk(&["uninstall", "claude-code"]).succeeded();
    let mut left = settings(&host);
    left.as_object_mut().unwrap().retain(|_, value| *value != json!({}));
    assert_eq!(left, own);
    assert!(!host.sandbox.syk_home().join("plugins/claude-code").exists());
    let again = host.syk(&["uninstall", "claude-code"]).succeeded();
    assert_eq!(again.stdout, "Nothing to remove from Claude Code.\n");
}

#[test]
#[ignore = "needs Claude Code"]
fn what_doctor_says_to_run_mends_the_mods() {
    let host = Host::claude_code();
    let install = ["install", "claude-code", "mental-model"];
    let bundle = host.sandbox.syk_home().join("plugins/claude-code");
    let is_mended_by = |problem: &str, fix: &dyn Fn()| {
        let report = prose(&host.syk(&["doctor"]).exited(1).stdout);
        assert!(report.contains(problem), "{report}");
        fix();
        host.syk(&["doctor"]).succeeded();
    };
    let reinstall = || drop(host.syk(&install).succeeded());

    let moved = host.sandbox.root.join("another syk");
    fs::copy(SYK, &moved).unwrap();
    crate::support::run(host.command(&moved).args(install), "").succeeded();
    is_mended_by(
        "do not run this syk binary. Run `syk install claude-code mental-model`",
        &reinstall,
    );

    fs::remove_dir_all(&bundle).unwrap();
    is_mended_by("not those of this syk", &reinstall);

    host.run(&["plugin", "disable", "mental-model@syk"]).succeeded();
    is_mended_by("mental-model@syk is disabled", &reinstall);

    // An older version's mod is rewritten as soon as the link starts the newer binary.
    fs::write(bundle.join("mental-model/hooks/hooks.json"), "{}").unwrap();
    is_mended_by("not those of this syk", &|| drop(host.syk(&["serve", "--stdio"]).succeeded()));
}
