//! `syk install` and `syk doctor` where something is missing or broken.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::Sandbox;

fn with_program(name: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let program =
        sandbox.write(sandbox.root.join("bin").join(name), format!("#!/bin/sh\n{script}"));
    fs::set_permissions(program, Permissions::from_mode(0o755)).unwrap();
    sandbox
}

/// With line breaks undone.
pub fn prose(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn install_names_a_missing_agent_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let ran = sandbox.syk(&["install", "codex"]).exited(2);

    assert!(ran.stderr.contains("cannot find `codex` on PATH"), "{ran:?}");
    assert!(!sandbox.syk_home().exists());
}

#[test]
fn install_lists_the_mods_when_one_is_misspelt() {
    let ran = Sandbox::new().syk(&["install", "claude-code", "mental"]).exited(2);

    assert!(ran.stderr.contains("shouldnt-you-know, mental-model, assumption-ledger"), "{ran:?}");
}

#[test]
fn an_agent_without_mods_is_refused_by_install_and_named_by_doctor() {
    let sandbox = with_program("claude", "echo '2.1.99 (Claude Code)'");
    let fix = "Claude Code 2.1.99 is too old: syk needs 2.1.287 or later";

    assert!(sandbox.syk(&["install", "claude-code"]).exited(2).stderr.contains(fix));
    assert!(prose(&sandbox.syk(&["doctor"]).exited(1).stdout).contains(fix));
}

#[test]
fn install_passes_on_the_agents_own_complaint() {
    let script = "[ $1 = --version ] && echo 2.1.358 && exit; echo 'blocked by policy' >&2; exit 1";
    let ran = with_program("claude", script).syk(&["install", "claude-code"]).exited(2);

    assert!(ran.stderr.contains("`claude plugin ") && ran.stderr.contains("blocked by policy"));
}

#[test]
fn doctor_goes_on_past_each_problem_and_names_its_fix() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.syk_home().join("store/syk.db"), "not a database".repeat(99));
    sandbox.write(sandbox.syk_home().join("config.toml"), "model = 'anthropic:x'");
    let report = prose(&sandbox.syk(&["doctor"]).exited(1).stdout);

    for expected in ["`claude` is not on PATH", "move it aside", "ANTHROPIC_API_KEY"] {
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
fn doctor_needs_no_agent_once_a_model_is_named() {
    let sandbox = Sandbox::new();
    assert!(prose(&sandbox.syk(&["doctor"]).exited(1).stdout).contains("set `model` in"));

    sandbox.write(sandbox.syk_home().join("config.toml"), "model = 'ollama:coder'");
    assert!(sandbox.syk(&["doctor"]).succeeded().stdout.contains("ollama:coder"));
}
