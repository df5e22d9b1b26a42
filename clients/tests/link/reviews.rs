//! When a review happens, and what the user is shown of it.

use serde_json::json;

use crate::session::*;
use crate::support::{Sandbox, ScriptedApi, Step};

fn configure(sandbox: &Sandbox, settings: &str) {
    sandbox.write(sandbox.syk_home().join("config.toml"), settings);
}

#[test]
fn a_note_is_shown_and_counts_as_sent_only_once_it_is_in_the_prompt() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.edit_turn("cart.py", CART);
    let question = session.asked();
    assert!(question["params"]["upTo"].is_string());
    assert_eq!(session.band(), "syk ◌ reviewing…");

    assert_eq!(session.answer(&question, CART_NOTE)["note"], CART_NOTE);
    assert_eq!(
        session.band(),
        "Shouldn't you know? cart_total in cart.py returns a stored copy. Derive it from items.\n\
         [ Put in prompt ] [ Dismiss ] [ Not useful ] [ Intended ]"
    );
    let spans = session.lines(9, 200)[0]["spans"].take();
    assert_eq!(spans[2], json!({"text": "cart_total", "style": "code"}));

    let effect = session.press("Put in prompt");
    assert_eq!(effect["text"], format!("Shouldn't you know?\n{CART_NOTE}"));
    assert_ne!(session.band(), "");
    session.client.call("press", effect["done"].clone());
    assert_eq!(session.band(), "");
    assert!(session.command("/syk").contains("Turn 1, sent"));
}

#[test]
fn the_review_waits_for_the_transcript() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.begin("Add a total");
    session.announce_end();
    session.write("cart.py", CART);
    session.record_end();

    let question = session.asked();

    assert_eq!(session.answer(&question, CART_NOTE)["outcome"], "noted");
}

#[test]
fn an_edit_that_is_recorded_just_after_the_turns_end_is_reviewed() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.begin("Add a total");
    session.finish();
    assert_eq!(session.reviewed()["outcome"], "skipped");

    session.write("cart.py", CART);
    session.record_end();

    let question = session.asked();
    assert_eq!(session.answer(&question, CART_NOTE)["outcome"], "noted");
}

#[test]
fn each_ending_has_its_own_line() {
    let sandbox = Sandbox::new();
    configure(&sandbox, "daily.reviews = 4");
    let mut session = Session::start(&sandbox, &[REVIEWS]);

    session.reviewed_turn("a.py", CART, "none");
    assert_eq!(session.band(), "syk ✓ nothing found");

    session.reviewed_turn("b.py", CART, "  ");
    assert_eq!(session.band(), "syk ✗ review failed: the model's reply had no text");

    session.edit_turn("c.py", CART);
    let question = session.asked();
    session
        .client
        .reply(&question, json!({"kind": "api-error", "status": 429, "error": "rate_limit"}));
    session.reviewed();
    assert_eq!(session.band(), "syk ✗ review failed: the API answered 429 (rate limit)");

    session.reviewed_turn("d.py", CART, "`frobnicate_widgets` in nowhere.rs keeps two copies.");
    assert!(session.band().starts_with("syk – note withheld"));

    session.edit_turn("e.py", CART);
    session.reviewed();
    assert_eq!(session.band(), "syk ■ not reviewed: the daily cap of 4 reviews was reached");

    session.edit_turn("README.md", "# Shop\n");
    session.reviewed();
    assert_eq!(session.band(), "");
    let summary = session.command("/syk");
    assert!(summary.contains("Last turn: skipped (only docs changed)"), "{summary}");
    assert!(summary.contains("4 reviews, 3,000 tokens in (2,700 cached), 120 out"), "{summary}");
}

#[test]
fn bad_settings_fail_the_review_by_name() {
    let sandbox = Sandbox::new();
    configure(&sandbox, "modle = 'x'");
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.edit_turn("cart.py", CART);

    let reviewed = session.reviewed();

    assert_eq!(reviewed["outcome"], "failed");
    assert!(reviewed["reason"].as_str().unwrap().contains("config.toml"));
}

#[test]
fn a_question_that_the_host_cannot_pin_is_asked_again_alone() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.edit_turn("cart.py", CART);
    let pinned = session.asked();
    session.client.reply(&pinned, json!({"kind": "unsent", "cause": "no such row"}));

    let alone = session.asked();
    assert!(alone["params"]["upTo"].is_null());
    assert!(prompt(&alone).contains("return cached_total"));

    let usage = json!({"output_tokens": alone["params"]["maxTokens"]});
    session.client.reply(&alone, json!({"kind": "text", "text": "none", "usage": usage}));
    assert_eq!(session.reviewed()["reason"], "the model's reply was cut off");
}

#[test]
fn turns_that_pile_up_go_together_and_see_the_earlier_note() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.edit_turn("cart.py", CART);
    let slow = session.asked();
    session.edit_turn("sync.py", SYNC);
    session.edit_turn("tax.py", "RATE = 0.2\n");
    assert_eq!(session.band(), "syk ◌ reviewing… (turn 1)");

    session.answer(&slow, CART_NOTE);
    let together = session.asked();
    assert!(session.band().starts_with("Shouldn't you know? (2 turns ago) cart_total"));
    assert!(["latest 2 turns", CART_NOTE].iter().all(|it| prompt(&together).contains(it)));

    assert_eq!(session.answer(&together, SYNC_NOTE)["turn"], 3);
    assert!(session.band().starts_with("Shouldn't you know? push_changes"));
    session.press("Dismiss");
    assert_eq!(session.band(), "");
}

#[test]
fn an_interrupted_turn_joins_the_next_even_one_without_edits() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.begin("Add a total");
    session.write("cart.py", CART);
    session.interrupt();
    assert!(session.reviewed()["reason"].as_str().unwrap().contains("join the next review"));

    session.begin("Never mind the tests");
    session.finish();

    let question = session.asked();
    assert!(prompt(&question).contains("latest 2 turns"));
    assert_eq!(session.answer(&question, CART_NOTE)["outcome"], "noted");
}

#[test]
fn a_turn_that_wakes_up_is_reviewed_again_only_if_it_edits_again() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.reviewed_turn("cart.py", CART, "none");
    let wake_up = json!({"turn": null, "host": session.host});
    session.client.call("turn/start", wake_up.clone());
    session.finish();

    session.client.call("turn/start", wake_up);
    session.write("sync.py", SYNC);
    session.finish();

    let question = session.asked();
    assert_eq!(session.answer(&question, SYNC_NOTE)["turn"], 1);
    assert!(session.command("/syk").contains("This session: 2 reviews"));
}

#[test]
fn a_note_is_dated_by_later_turns_and_leaves_when_its_code_is_fixed() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.reviewed_turn("cart.py", CART, CART_NOTE);

    session.reviewed_turn("sync.py", SYNC, "none");
    assert!(session.band().starts_with("Shouldn't you know? (previous turn) cart_total"));

    session.reviewed_turn("cart.py", "def cart_total(items):\n    return sum(items)\n", "none");
    assert_eq!(session.band(), "syk ✓ nothing found");
}

#[test]
fn a_dismissed_concern_stays_quiet_in_later_sessions() {
    for label in ["Dismiss", "Not useful", "Intended"] {
        let sandbox = Sandbox::new();
        let mut first = Session::start(&sandbox, &[REVIEWS]);
        first.reviewed_turn("cart.py", CART, CART_NOTE);
        first.press(label);

        let mut later = Session::start(&sandbox, &[REVIEWS]);
        later.edit_turn("cart.py", &CART.replace("cached", "stored"));
        let question = later.asked();

        assert_eq!(later.answer(&question, CART_NOTE)["outcome"], "withheld");
    }
}

#[test]
fn off_is_remembered_and_review_still_works() {
    let sandbox = Sandbox::new();
    Session::start(&sandbox, &[REVIEWS]).command("/syk off");
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.edit_turn("cart.py", CART);
    assert_eq!(session.reviewed()["reason"], "not sent: reviews are off");

    for reply in ["none", CART_NOTE] {
        session.command("/syk review");
        let question = session.asked();
        session.answer(&question, reply);
    }
    assert!(session.band().contains("cart_total"));

    session.command("/syk on");
    session.reviewed_turn("sync.py", SYNC, "none");
}

#[test]
fn a_run_that_no_one_watches_is_left_for_batch() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.host["isAttended"] = json!(false);
    session.edit_turn("cart.py", CART);

    assert!(session.reviewed()["reason"].as_str().unwrap().contains("`syk review`"));
}

#[test]
fn another_model_is_asked_only_where_no_data_rule_may_apply() {
    let sandbox = Sandbox::new();
    let api = ScriptedApi::start();
    api.on("cart_total", [Step::say(CART_NOTE)]);
    configure(&sandbox, &format!("model = 'anthropic:other'\nbase_url = '{}'", api.url()));
    let mut session = Session::start(&sandbox, &[REVIEWS]);

    for (path, rules) in [("a.py", json!(["zdr"])), ("b.py", json!(null))] {
        session.host["dataRules"] = rules;
        session.reviewed_turn(path, SYNC, "none");
        assert!(session.command("/syk").contains("not `anthropic:other`, because"));
        assert!(session.command("/syk review anthropic:other").starts_with("Not sent"));
    }
    session.command("/syk allow");
    session.host["dataRules"] = json!(["hipaa"]);
    session.reviewed_turn("c.py", SYNC, "none");
    session.command("/syk confine");
    session.host["dataRules"] = json!(null);
    session.reviewed_turn("d.py", SYNC, "none");
    assert!(api.requests().is_empty());

    session.host["dataRules"] = json!([]);
    session.edit_turn("cart.py", CART);
    assert_eq!(session.reviewed()["note"], CART_NOTE);
    assert_eq!(api.requests()[0].body["model"], "other");
}

#[test]
fn the_reviewer_is_given_the_agents_claims() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS, INTENT, LEDGER]);
    session.begin("Add a total");
    session.note("a total on the cart page", "unaware of discounts");
    session.log("considered-not-done", "Derive the total on read");
    session.write("cart.py", CART);
    session.finish();

    let question = session.asked();

    assert!(prompt(&question).contains("a total on the cart page"));
    assert!(prompt(&question).contains("Derive the total on read"));
}

#[test]
fn the_other_mods_alone_ask_no_model() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[INTENT, LEDGER]);
    session.edit_turn("cart.py", CART);

    // Questions come in order, so one about the first turn would be read here.
    session.client.call("attach", json!({"name": REVIEWS}));
    session.edit_turn("README.md", "# Shop\n");

    assert_eq!(session.reviewed()["turn"], 2);
}

#[test]
fn a_later_turn_without_edits_does_not_hide_a_failure() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.edit_turn("cart.py", CART);
    let slow = session.asked();
    session.begin("Thanks");
    session.finish();

    session.client.reply(&slow, json!({"kind": "aborted"}));

    assert_eq!([session.reviewed()["turn"].take(), session.reviewed()["turn"].take()], [1, 2]);
    assert!(session.band().starts_with("syk ✗ review failed (turn 1): the model timed out"));
}
