//! shouldnt-you-know, installed alone.

use std::time::Duration;

use serde_json::{Value, json};

use crate::claude::*;
use crate::support::{Request, Step};

const TITLE: &str = "Shouldn't you know?";

/// The review's request is the agent's last one, its answer, and then the question.
#[track_caller]
fn assert_shares_prefix(review: &Request, agent: &Request) {
    fn without_cache_marks(value: &Value) -> Value {
        match value {
            Value::Object(fields) => (fields.iter().filter(|(name, _)| *name != "cache_control"))
                .map(|(name, field)| (name.clone(), without_cache_marks(field)))
                .collect(),
            Value::Array(items) => items.iter().map(without_cache_marks).collect(),
            plain => plain.clone(),
        }
    }
    let (review, agent) = (without_cache_marks(&review.body), without_cache_marks(&agent.body));
    for part in ["model", "system", "tools", "thinking"] {
        assert_eq!(review[part], agent[part], "{part}");
    }
    let [asked, held] = [&review, &agent].map(|body| body["messages"].as_array().unwrap());
    assert_eq!(asked.len(), held.len() + 2);
    assert_eq!(asked[..held.len()], held[..]);
}

#[test]
#[ignore = "needs Claude Code"]
fn an_edit_gets_a_note_that_only_the_user_can_pass_on() {
    let claude = Claude::with(&["shouldnt-you-know"]);
    let file = claude.host.sandbox.write("cart.py", "def cart_total(items):\n    return 0\n");
    let terminal = claude.open(&[], (80, 24));

    claude.reviewer(Step::say(CART_NOTE).after(A_WHILE));
    let edit =
        json!({"file_path": file, "old_string": "return 0", "new_string": "return cached_total"});
    let steps = [Step::call("Read", json!({"file_path": file})), Step::call("Edit", edit)];
    let agent = claude.turn(&terminal, "speed up the total", steps);
    terminal.wait_for("syk ◌ reviewing…");
    terminal.wait_for("Shouldn't you know? cart_total in cart.py returns a stored copy.");
    assert_shares_prefix(&claude.reviews()[0], &agent);
    assert!(offered(&agent, NOTE_TOOL).is_none() && offered(&agent, LEDGER_TOOL).is_none());

    claude.turn(&terminal, "write the readme", [claude.write("README.md", "# Shop\n")]);
    terminal.wait_for("Shouldn't you know? (previous turn)");
    terminal.send("/syk");
    terminal.wait_for("Last turn: skipped (only docs changed)");
    terminal.wait_for("This session: 1 review, 4,100 tokens in (4,000 cached), 30 out");
    claude.turn(&terminal, "thank you", []);
    claude.host.api.on("<summary>", [Step::say("<summary>The total is cached.</summary>")]);
    terminal.send("/compact");
    terminal.wait_for("Compacted");
    assert_eq!(claude.reviews().len(), 1);
    claude.assert_agent_never_read("stored copy");
    claude.assert_agent_never_read("only docs changed");

    band_keys(&terminal, &["Enter"]);
    terminal.wait_until_gone("[ Put in prompt ]");
    claude.assert_agent_never_read("stored copy");
    claude.host.api.on(TITLE, [Step::say("Good point.")]);
    terminal.press(&["Enter"]);
    assert!(claude.host.api.wait_for(TITLE, 1)[0].mentions(CART_NOTE));
    terminal.wait_for("Good point.");
    assert_eq!(claude.host.syk(&["notes", "--json"]).rows()[0]["state"], "sent");

    claude.reviewer(Step::fail(403));
    claude.turn(&terminal, "add syncing", [claude.write("sync.py", SYNC)]);
    terminal.wait_for("syk ✗ review failed: the API answered 403");

    for (stop, cause) in [("max_tokens", "reply was cut off"), ("refusal", "declined to review")] {
        claude.reviewer(Step::stopping("none", stop));
        terminal.send("/syk review");
        terminal.wait_for(cause);
    }

    claude.reviewer(Step::say(format!(
        "{SYNC_NOTE}{} The end.",
        " It goes on at length.".repeat(22)
    )));
    terminal.send("/syk review");
    terminal.wait_for("[ Put in prompt ] [ Dismiss ] [ Not useful ] [ Intended ] [ Read all ]");
    assert!(!terminal.shows("The end."));
    terminal.click("Read all");
    terminal.wait_for("The end.");
    terminal.press(&["Escape"]);
    terminal.wait_until_gone("The end.");
    terminal.press(&["C-x", "Tab", "r"]);
    terminal.wait_for("The end.");
    terminal.press(&["Escape"]);
    terminal.wait_until_gone("The end.");
    terminal.click("Intended");
    terminal.wait_until_gone("[ Put in prompt ]");
    assert_eq!(claude.host.syk(&["notes", "--json"]).rows()[1]["state"], "dismissed");
    claude.assert_agent_never_read("drops deletions");
}

#[test]
#[ignore = "needs Claude Code"]
fn shell_subagent_and_interrupted_edits_are_reviewed_with_their_diffs() {
    let claude = Claude::with(&["shouldnt-you-know"]);
    let (sandbox, api) = (&claude.host.sandbox, &claude.host.api);
    sandbox.write("cart.py", "def cart_total(items):\n    return 0\n");
    sandbox.write("generate.sh", "sed -i s/0/cached_total/ cart.py\n");
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "--quiet", "--message", "start"]);
    let terminal = claude.open(&[], (100, 30));

    // As a real model would, it thinks for longer than the first snapshot takes.
    let generate = bash("bash generate.sh").after(A_WHILE);
    claude.turn(&terminal, "regenerate", [generate]);
    terminal.wait_for("syk ✓ nothing found");
    assert!(claude.reviews()[0].mentions("+    return cached_total"));

    claude.reviewer(Step::say(SYNC_NOTE));
    api.on("the errand", [claude.write("sync.py", SYNC).after(A_WHILE), Step::say("Ran it.")]);
    claude.turn(&terminal, "delegate it", [subagent("the errand")]);
    terminal.wait_for("push_changes in sync.py drops deletions");
    assert!(claude.reviews()[1].mentions("+    send(queue.adds)"));
    claude.assert_agent_never_read("drops deletions");

    claude.reviewer(Step::say("`TAX_RATE` in tax.py is also in the database. Read it from there."));
    let stalled = Step::say("Too late.").after(Duration::from_secs(60));
    api.on("add tax", [claude.write("tax.py", "TAX_RATE = 0.2\n"), stalled]);
    terminal.send("add tax");
    api.wait_for("add tax", 2);
    terminal.press(&["Escape"]);
    terminal.wait_for("Interrupted");
    assert_eq!(claude.reviews().len(), 2);
    claude.turn(&terminal, "leave it there", []);
    terminal.wait_for("TAX_RATE in tax.py");
    assert!(claude.reviews()[2].mentions(SYNC_NOTE));

    // This subagent finishes after the next prompt.
    claude.reviewer(Step::say("`retry_limit` in queue.py is set in two places. Keep one."));
    let slow_write = claude.write("queue.py", "retry_limit = 3\n").after(2 * A_WHILE);
    api.on("the slow job", [slow_write, Step::say("Ran it.")]);
    claude.turn(&terminal, "hand it off", [subagent("the slow job")]);
    claude.turn(&terminal, "meanwhile, hello", []);
    terminal.wait_for("retry_limit in queue.py");
    assert!(claude.reviews()[3].mentions("+retry_limit = 3"));

    terminal.send("/syk off");
    terminal.wait_for("Reviews are off");
    claude.turn(&terminal, "add shipping", [claude.write("shipping.py", "FLAT_FEE = 5\n")]);
    terminal.send("/syk");
    terminal.wait_for("Last turn: skipped (not sent: reviews are off)");
    assert_eq!(claude.reviews().len(), 4);
}
