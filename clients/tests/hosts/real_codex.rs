//! The plugin in the real Codex.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::fixture::{NOTE, Running, question, wait_for_workers};
use crate::mcp::{assumption, intent};
use crate::setup::prose;
use crate::support::{Host, SYK, Step, Terminal};

const PATCH: &str =
    "*** Begin Patch\n*** Add File: sync.py\n+items = []\n+deleted = []\n*** End Patch\n";

fn installed() -> Host {
    let host = Host::codex();
    host.syk(&["install", "codex"]).succeeded();
    host.api.on(question(), [Step::say(NOTE)]);
    host
}

fn open_and_trust(host: &Host, arguments: &[&str]) -> Terminal {
    let codex = host.open(&[&["--no-alt-screen"], arguments].concat(), (130, 60));
    codex.wait_for("Hooks need review");
    codex.choose("Down", "› 2.");
    codex.wait_until_gone("Hooks need review");
    codex.wait_for("for shortcuts");
    codex
}

/// Runs one turn in a new session, and returns the session's id.
fn exec(host: &Host, arguments: &[&str]) -> String {
    let ran =
        host.run(&[&["exec", "--dangerously-bypass-hook-trust", "--json"], arguments].concat());
    let rows = ran.succeeded().rows();
    rows.iter().find_map(|row| row["thread_id"].as_str()).unwrap().to_owned()
}

fn stored(host: &Host, command: &str, session: &str, field: &str) -> Vec<Value> {
    let rows = host.syk(&[command, "--session", session, "--json"]).succeeded().rows();
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
#[ignore = "needs Codex"]
fn an_edit_gets_a_note_that_only_the_user_sees() {
    let host = installed();
    host.api.on(
        "track deletions",
        [
            Step::call("apply_patch", json!(PATCH)),
            Step::call("mcp__syk__note", intent("a safe sync")),
            Step::call("mcp__syk__register_assumption", assumption("ids are unique")),
            Step::say("Tracked them."),
        ],
    );
    host.api.on("what next", [Step::say("Tests next.")]);
    host.api.on("and then", [Step::say("Docs last.")]);
    let watch = Running::watch(host.command(SYK).args(["watch", "--json"]));
    let untrusted = prose(&host.syk(&["doctor"]).exited(1).stdout);
    assert!(untrusted.contains("until you trust them"), "{untrusted}");

    let codex = open_and_trust(&host, &[]);
    codex.send("track deletions");
    codex.wait_for("Assumed: ids are unique");
    assert_eq!(watch.review()["note"], NOTE);
    assert!(!codex.shows("must update both"));
    codex.send("what next");
    codex.wait_for("Tests next.");
    codex.wait_for(NOTE);
    codex.send("and then");
    codex.wait_for("Docs last.");
    wait_for_workers(&host.sandbox);

    assert!(!host.api.requests().iter().any(|request| request.mentions("must update both")));
    let reviews = host.api.requests_for(question());
    assert_eq!(reviews.len(), 1, "the reviewer's own Codex starts no review");
    assert!(reviews[0].mentions("ids are unique"));
    assert!(
        host.api
            .requests_for("track deletions")
            .iter()
            .any(|it| it.mentions("before you write more"))
    );
    assert!(host.api.requests_for("what next")[0].mentions("Want: a safe sync"));

    // Trust outlasts an upgrade, which installs the same hooks again.
    host.syk(&["install", "codex"]).succeeded();
    host.syk(&["doctor"]).succeeded();
}

#[test]
#[ignore = "needs Codex"]
fn both_tools_land_in_the_session_that_called_them() {
    let host = installed();
    for name in ["alpha", "beta", "gamma"] {
        let calls = [
            Step::call("mcp__syk__note", intent(name)),
            Step::call("mcp__syk__register_assumption", assumption(name)),
        ];
        host.api.on(&format!("work on {name}"), calls);
    }
    let alpha = exec(&host, &["work on alpha"]);
    let beta = exec(&host, &["work on beta"]);
    let fork = exec(&host, &["fork", &alpha, "work on gamma"]);
    wait_for_workers(&host.sandbox);

    for (session, expected) in [(&alpha, "alpha"), (&beta, "beta"), (&fork, "gamma")] {
        assert_eq!(stored(&host, "intent", session, "want"), [expected]);
        assert_eq!(stored(&host, "ledger", session, "text"), [expected]);
    }
    assert!(host.api.requests_for("work on alpha")[0].mentions("considered-not-done"));
    assert_eq!(host.syk(&["ledger", "--json"]).rows()[0]["session"], fork);
}

#[test]
#[ignore = "needs Codex"]
fn an_edit_made_through_code_is_reviewed_after_codex_has_exited() {
    let host = installed();
    let code = format!("text(await tools.apply_patch({}))", json!(PATCH));
    host.api.on("track deletions", [Step::call("exec", json!(code))]);
    let session = exec(&host, &["--model", "gpt-6.2-sol", "track deletions"]);
    wait_for_workers(&host.sandbox);

    assert_eq!(stored(&host, "notes", &session, "note"), [NOTE]);
    let first = &host.api.requests_for("track deletions")[0];
    assert!(first.mentions("in_their_head"), "the tools are not left to be searched for");
}

#[test]
#[ignore = "needs Codex"]
fn mods_come_and_go_one_by_one_and_other_settings_stay() {
    let host = Host::codex();
    let config = host.sandbox.home().join(".codex/config.toml");
    let own = format!("# Mine.\n{}", fs::read_to_string(&config).unwrap());
    fs::write(&config, &own).unwrap();
    let is_reminded = |request: &str| {
        host.api.on(request, []);
        exec(&host, &[request]);
        host.api.requests_for(request)[0].mentions("mcp__syk__note")
    };

    let said = prose(&host.syk(&["install", "codex", "shouldnt-you-know"]).succeeded().stdout);
    assert!(said.contains("Hooks need review") && said.contains("`syk watch`"), "{said}");
    assert!(!is_reminded("first"));
    let said = host.syk(&["install", "codex", "mental-model"]).succeeded().stdout;
    assert!(said.starts_with("Installed in Codex: shouldnt-you-know, mental-model."), "{said}");
    assert!(is_reminded("second"));
    host.syk(&["uninstall", "codex", "mental-model"]).succeeded();
    assert!(!is_reminded("third"));
    wait_for_workers(&host.sandbox);

    fs::remove_dir_all(host.sandbox.syk_home().join("plugins")).unwrap();
    host.syk(&["uninstall", "codex"]).succeeded();
    assert_eq!(fs::read_to_string(&config).unwrap(), own);
}

#[test]
#[ignore = "needs Codex"]
fn a_rewound_turn_takes_its_note_and_intent_with_it() {
    let host = installed();
    let note = |want| Step::call("mcp__syk__note", intent(want));
    host.api.on("plan it", [note("a plan"), Step::say("Planned.")]);
    host.api.on("track deletions", [note("a list"), Step::call("apply_patch", json!(PATCH))]);
    let shell_edit = Step::call("exec_command", json!({"cmd": "sed -i s/items/rows/ sync.py"}));
    host.api.on("rename it", [shell_edit, Step::say("Renamed.")]);
    let codex = open_and_trust(&host, &[]);
    codex.send("plan it");
    codex.wait_for("you want: a plan");
    codex.send("track deletions");
    codex.wait_for("you want: a list");
    wait_for_workers(&host.sandbox);

    codex.wait_until_idle();
    codex.press(&["Escape", "Escape"]);
    codex.wait_for("rewind");
    codex.press(&["Enter"]);
    codex.wait_for("Conversation reverted");
    codex.press(&["C-u"]);
    codex.send("rename it");
    codex.wait_for("Renamed.");

    assert!(!codex.shows("must update both"));
    let requests = host.api.requests_for("rename it");
    assert!(requests[0].mentions("Want: a plan") && !requests[0].mentions("Want: a list"));
    assert!(requests[1].mentions("before you write more"), "a shell edit is a write");
    host.api.wait_for(question(), 2);
    wait_for_workers(&host.sandbox);
}

#[test]
#[ignore = "needs Codex"]
fn a_subagents_edit_and_ledger_belong_to_the_turn_that_started_it() {
    let host = installed();
    let spawn = Step::call("multi_agent_v1__spawn_agent", json!({"message": "do the chore"}));
    host.api.on("hand it over", [spawn, Step::say("Handed over.").after(Duration::from_secs(15))]);
    let chore = [
        Step::call("apply_patch", json!(PATCH)),
        Step::call("mcp__syk__note", intent("a chore")),
        Step::call("mcp__syk__register_assumption", assumption("ids are unique")),
    ];
    host.api.on("do the chore", chore);
    let session = exec(&host, &["hand it over"]);
    wait_for_workers(&host.sandbox);

    assert_eq!(stored(&host, "notes", &session, "note"), [NOTE]);
    assert_eq!(stored(&host, "ledger", &session, "turn"), [1]);
    assert!(stored(&host, "intent", &session, "want").is_empty());
    let by_subagent = host.api.requests_for("do the chore");
    assert!(!by_subagent.iter().any(|request| request.mentions("before you write more")));
}
