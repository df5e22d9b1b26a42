//! History cases and the user's own.

use serde_json::json;

use crate::support::Sandbox;
use crate::{answer, eval, exported, read};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/session.jsonl");

#[test]
fn a_history_case_is_cloned_and_shows_its_subject_and_nothing_later() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "-q"]);
    let commit = |code: &str, message: &str| {
        sandbox.write("cart.py", code);
        sandbox.git(&["add", "."]);
        sandbox.git(&["commit", "-qm", message]);
        sandbox.git(&["rev-parse", "HEAD"]).trim().to_owned()
    };
    let parent = commit("items = []\n", "Start");
    let flawed = commit("items = []\ncart_total = 0\n", "Keep a total\n\nHidden body");
    commit("items = []\nhidden_fix = 1\n", "Hidden subject");
    sandbox.git(&["clone", "-q", "--bare", ".", "mirror/someone/shop.git"]);
    let rewrite = format!("url.{}/mirror/.insteadOf", sandbox.project().display());
    sandbox.git(&["config", "--global", &rewrite, "https://github.com/"]);
    let case = |repo: &str| {
        let row = json!({
            "id": "hidden-id", "repo": repo, "parent_commit": parent, "introducing_commit": flawed,
            "label": "flaw", "flaw_kind": "duplicated_state", "flaw": "Hidden flaw",
        });
        sandbox.write("history.jsonl", row.to_string());
        eval(&sandbox, "run --cases history.jsonl --clones clones --export questions.jsonl")
    };

    assert!(case("someone/shop").succeeded().stderr.contains("Cloning"));
    assert!(!case("someone/shop").succeeded().stderr.contains("Cloning"));
    let [(_, prompt)] = &exported(&sandbox, "questions.jsonl")[..] else { panic!() };
    assert!(prompt.contains("Keep a total") && prompt.contains("cart_total = 0"), "{prompt}");
    for hidden in ["Hidden", "hidden_fix", "hidden-id", "clones", &flawed] {
        assert!(!prompt.contains(hidden), "{hidden}");
    }
    assert!(case("someone/gone").exited(2).stderr.contains("pass --clones"));
    assert!(case("someone/..").exited(2).stderr.contains("owner/name"));
}

#[test]
fn a_reviewed_turn_becomes_a_masked_case_that_outlives_its_transcript() {
    let sandbox = Sandbox::new();
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let file = sandbox.write("session.jsonl", std::fs::read(EXAMPLE).unwrap());
    sandbox.syk(&["review", "session.jsonl", "--export", "questions.jsonl"]).succeeded();
    answer(&sandbox, |_| "none");
    sandbox.syk(&["review", "session.jsonl", "--model", "replay:replies.jsonl"]).succeeded();

    assert!(eval(&sandbox, "add --expect note").exited(2).stderr.contains("--flaw"));
    let add = format!("add --expect note --flaw {secret} --id mine");
    eval(&sandbox, &add).succeeded();
    assert!(eval(&sandbox, &add).exited(2).stderr.contains("it exists"));
    assert!(!read(&sandbox, "../syk/cases/mine.json").contains(&secret));
    for bad in ["--id ../out", "--turn 99"] {
        eval(&sandbox, &format!("add --expect none {bad}")).exited(2);
    }

    let reviewed = exported(&sandbox, "questions.jsonl").pop().unwrap();
    std::fs::remove_file(file).unwrap();
    eval(&sandbox, "run --cases own --export questions.jsonl").succeeded();
    assert_eq!(exported(&sandbox, "questions.jsonl"), [reviewed]);
}
