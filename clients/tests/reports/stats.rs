use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Fixture, Turn};

fn total(fixture: &Fixture, flags: &[&str]) -> Value {
    fixture.sandbox.syk(&[&["stats", "--json"], flags].concat()).succeeded().rows().remove(0)
}

#[test]
fn counts_this_repository_or_all() {
    let fixture = Fixture::varied();
    let here = json!({"noted": 2, "silent": 1, "withheld": 1, "skipped": 1, "failed": 1});
    assert_eq!(total(&fixture, &[])["outcomes"], here);
    assert_eq!(total(&fixture, &["--all"])["outcomes"]["noted"], 3);
    assert_eq!(total(&fixture, &["--since", "2999-01-01"])["calls"], 0);

    let rows = fixture.sandbox.syk(&["stats", "--json", "--by", "month"]).succeeded().rows();
    assert_eq!((&rows[1]["model"], &rows[1]["calls"]), (&json!("anthropic:scripted"), &json!(5)));
    assert_eq!(rows[1]["usage"], rows[0]["usage"]);
    assert_eq!(rows[2]["period"], "month");
}

#[test]
fn says_why_notes_were_dismissed() {
    let fixture = Fixture::varied();
    let notes = fixture.sandbox.syk(&["notes", "--json"]).succeeded().rows();
    let id = |index: usize| notes[index]["id"].to_string();
    fixture.sandbox.syk(&["notes", "dismiss", &id(0), "--reason", "not-useful"]).succeeded();
    fixture.sandbox.syk(&["notes", "dismiss", &id(1)]).succeeded();
    let text = fixture.sandbox.syk(&["stats", "--all"]).succeeded().stdout;
    assert!(text.contains("1 open, 2 dismissed (1 as not useful)"), "{text}");
}

#[test]
fn shows_money_only_for_the_calls_that_have_a_price() {
    let fixture = Fixture::new();
    fixture.session(1, &[Turn::caching_cart()]);
    fixture.review(&[]).succeeded();
    assert!(!fixture.sandbox.syk(&["stats"]).succeeded().stdout.contains('$'));

    let prices = "[prices.'anthropic:scripted']\ninput = 3\noutput = 15\n";
    fixture.sandbox.write(fixture.sandbox.syk_home().join("config.toml"), prices);
    fixture.review(&["--again"]).succeeded();
    let text = fixture.sandbox.syk(&["stats"]).succeeded().stdout;
    assert!(text.contains("2 calls") && text.contains("the 1 call with a known price"), "{text}");
}

#[test]
fn a_copied_turn_is_paid_for_once_and_an_undone_one_still_is() {
    let fixture = Fixture::new();
    let first = Turn::new("Add a rate").writes("tax.py", "", "rate = 1\n");
    fixture.session(1, std::slice::from_ref(&first));
    fixture.session(2, &[first, Turn::caching_cart()]);
    fixture.review(&[]).succeeded();
    assert_eq!(total(&fixture, &[])["calls"], 2);

    for entry in fs::read_dir(fixture.transcripts()).unwrap() {
        let path = entry.unwrap().path();
        let transcript = fs::read_to_string(&path).unwrap();
        let first_turn = transcript.split_inclusive('\n').take_while(|row| !row.contains("cart"));
        fs::write(path, first_turn.collect::<String>()).unwrap();
    }
    fixture.review(&[]).succeeded();
    let total = total(&fixture, &[]);
    assert_eq!((&total["calls"], &total["notes"]["open"]), (&json!(2), &json!(0)));
}

#[test]
fn an_empty_store_says_what_to_do() {
    let ran = Fixture::new().sandbox.syk(&["stats"]).succeeded();
    assert!(ran.stdout.is_empty() && ran.stderr.contains("syk review"), "{ran:?}");
}
