use serde_json::json;

use crate::provider::Provider;
use crate::support::{Sandbox, Transcript};
use crate::{CART, NOTE, column};

const INTENT: &str = "mcp__mental-model__note";
const LEDGER: &str = "mcp__assumption-ledger__register_assumption";

fn session(sandbox: &Sandbox, id: &str) -> Transcript {
    Transcript::new(sandbox, id)
        .user("Count the items")
        .call(INTENT, json!({"want": "a counter", "in_their_head": "knows the cart"}))
        .call(
            LEDGER,
            json!({"kind": "considered-not-done", "text": "Derive the count", "why": "scope"}),
        )
        .call(LEDGER, json!({"kind": "assumption", "text": "Carts are small"}))
        .write("cart.py", CART)
        .answer("Done.")
        .user("In the header, I mean")
        .call(INTENT, json!({"want": "a counter in the header", "in_their_head": "knows the cart"}))
        .answer("Understood.")
}

/// Whether any file of syk's has this text in it.
fn is_on_disk(sandbox: &Sandbox, text: &str) -> bool {
    std::fs::read_dir(sandbox.syk_home().join("store")).unwrap().any(|file| {
        String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains(text)
    })
}

#[tokio::test]
async fn intent_and_ledger_are_recovered_once_and_given_to_the_reviewer() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    provider.review(&sandbox, &[&session(&sandbox, "one").save(&sandbox)]).succeeded();
    provider
        .review(&sandbox, &[&session(&sandbox, "one").user("Thanks").save(&sandbox)])
        .succeeded();
    let prompt = &provider.prompts()[0];
    assert!(prompt.contains("a counter") && prompt.contains("Derive the count"), "{prompt}");
    assert!(!prompt.contains("in the header"), "a later intent is not this turn's");
    let listings = ["intent", "ledger"].map(|command| sandbox.syk(&[command]).succeeded().stdout);
    insta::assert_snapshot!(listings.join("\n"));
    assert_eq!(
        column(&sandbox.syk(&["intent", "--json"]), "changed"),
        [json!([]), json!(["intent"])]
    );
}

#[tokio::test]
async fn a_run_carries_notes_and_intent_from_turn_to_turn() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying(NOTE).await);
    let file = session(&sandbox, "one")
        .turn("Add a tax rate", "tax.py", "RATE = 0.2\n")
        .turn("Add a discount", "discount.py", "DISCOUNT = 0.1\n")
        .save(&sandbox);
    provider.review(&sandbox, &[&file]).succeeded();
    let last = provider.prompts().pop().unwrap();
    assert!(last.contains("a counter in the header"), "{last}");
    assert_eq!(last.matches(NOTE).count(), 1);
    assert_eq!(sandbox.syk(&["prompt", &file, "--turn", "4"]).succeeded().stdout, last);
}

#[tokio::test]
async fn what_is_left_undone_is_listed_across_sessions_until_closed() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    let first = session(&sandbox, "one");
    first.save(&sandbox);
    first.branched("copy").save(&sandbox);
    session(&sandbox, "two").save(&sandbox);
    provider.review(&sandbox, &["sessions"]).succeeded();
    let open = || column(&sandbox.syk(&["ledger", "--open", "--json"]), "id");
    let ids = open();
    assert_eq!(ids.len(), 2);
    sandbox.syk(&["ledger", "close", &ids[0].to_string()]).succeeded();
    assert_eq!(open(), ids[1..]);
}

#[tokio::test]
async fn forgetting_deletes_from_disk_what_no_other_session_shares() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying(NOTE).await);
    let first = session(&sandbox, "one");
    first.save(&sandbox);
    first.branched("two").save(&sandbox);
    provider.review(&sandbox, &["sessions"]).succeeded();
    sandbox.syk(&["forget"]).exited(2);
    sandbox.syk(&["forget", "--session", "three"]).exited(2);
    assert_eq!(sandbox.syk(&["forget", "--older-than", "1d"]).stdout, "Forgot 0 sessions.\n");

    sandbox.syk(&["forget", "--session", "one"]).succeeded();
    assert_eq!(column(&sandbox.syk(&["notes", "--json"]), "session"), ["two"]);
    let traces = ["item_count", "Count the items", "a counter", "Carts are small"];
    assert_eq!(traces.map(|text| is_on_disk(&sandbox, text)), [true; 4]);
    sandbox.syk(&["forget", "--project", "."]).succeeded();
    assert_eq!(traces.map(|text| is_on_disk(&sandbox, text)), [false; 4]);
}
