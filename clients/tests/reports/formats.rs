use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use crate::fixture::{CACHING_CART, CART_NOTE, Fixture, SECRET, Turn};

const FORMATS: [&str; 3] = ["html", "markdown", "sarif"];

#[test]
fn no_report_holds_a_secret_a_control_character_or_a_withheld_note() {
    let fixture = Fixture::varied();
    for format in FORMATS {
        let report = fixture.report(format);
        assert!(report.contains("duplicates the setting"), "{report}");
        for unwanted in [SECRET, "\u{1b}", "\u{202e}", "imagined_cache"] {
            assert!(!report.contains(unwanted), "{format} holds {unwanted:?}");
        }
    }
}

#[test]
fn the_page_has_each_note_with_its_request_diff_and_claims() {
    let page = Fixture::varied().report("html");
    let card = page.split("<article").find(|card| card.contains("in step with")).unwrap();
    for part in ["Show the cart", "A running total", "Prices never change", "line added pointed"] {
        assert!(card.contains(part), "{part} is not in {card}");
    }
    assert!(page.contains("3 notes on 7 turns"));
    assert!(page.contains("1 turn went unjudged"));
    assert!(!page.contains("<img"));
    assert_eq!(page.matches("</script>").count(), 1);
}

#[test]
fn one_command_turns_real_transcripts_into_a_page_of_all_their_notes() {
    let Some(fixture) = Fixture::real() else { return };
    let page = std::fs::read_to_string(fixture.sandbox.project().join("all.html")).unwrap();
    let notes = fixture.sandbox.syk(&["notes", "--all", "--json"]).succeeded().rows();
    assert!(notes.len() > 10);
    assert_eq!(page.matches("<article").count(), notes.len());
}

#[test]
fn markdown_has_no_markup_from_outside() {
    let markdown = Fixture::varied().report("markdown");
    let mut in_diff = false;
    for event in Parser::new_ext(&markdown, Options::all()) {
        match event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. })
            | Event::Html(_)
            | Event::InlineHtml(_) => panic!("{event:?} in {markdown}"),
            Event::Start(tag) => in_diff = matches!(tag, Tag::CodeBlock(_)),
            Event::Text(text) if !in_diff => {
                assert!(!["@", "://", "#12"].iter().any(|link| text.contains(link)), "{text}");
            }
            _ => {}
        }
    }
    assert!(markdown.contains("#### `shop/cart.py:4`"), "{markdown}");
    assert!(markdown.contains("+        self.cached_total += item.price\n```"), "{markdown}");
}

#[test]
fn sarif_places_notes_and_admits_failures() {
    let log = Fixture::varied().sarif();
    let [elsewhere, here] = &log["runs"].as_array().unwrap()[..] else { panic!("{log}") };
    assert_eq!(elsewhere["originalUriBaseIds"]["%SRCROOT%"]["uri"], "file:///not/here/uploader/");
    assert_eq!(here["invocations"][0]["executionSuccessful"], false);
    let place = |result: usize| &here["results"][result]["locations"][0]["physicalLocation"];
    assert_eq!(here["results"][0]["message"]["text"], CART_NOTE);
    assert_eq!(place(0)["artifactLocation"]["uri"], "shop/cart.py");
    assert_eq!(place(0)["region"]["startLine"], 4);
    assert_eq!(place(1)["artifactLocation"]["uri"], "a%20%22%3Cb%3E%60%23%3F.py");
}

#[test]
fn paths_start_at_the_repository_when_the_agent_worked_in_a_subfolder() {
    let fixture = Fixture::new();
    fixture.sandbox.write("server/shop/cart.py", CACHING_CART);
    fixture.session_in(&fixture.sandbox.project().join("server"), 1, &[Turn::caching_cart()]);
    let markdown = fixture.review(&["--format", "markdown"]).succeeded().stdout;
    assert!(markdown.contains("`server/shop/cart.py:4`"), "{markdown}");
}

#[test]
fn a_dismissed_note_is_suppressed_with_its_reason() {
    let fixture = Fixture::new();
    fixture.session(1, &[Turn::caching_cart()]);
    fixture.review(&[]).succeeded();
    fixture.sandbox.syk(&["notes", "dismiss", "1", "--reason", "intended"]).succeeded();
    let suppressions = &fixture.sarif()["runs"][0]["results"][0]["suppressions"];
    assert_eq!(suppressions[0]["justification"], "dismissed as intended");
}

#[test]
fn a_turn_that_a_resume_copied_counts_once() {
    let fixture = Fixture::new();
    let first = Turn::caching_cart().claims("A running total", "Prices never change");
    fixture.session(1, std::slice::from_ref(&first));
    fixture.session(2, &[first, Turn::new("Thanks")]);
    let page = fixture.review(&["--format", "html"]).succeeded().stdout;
    assert!(page.contains("1 note on 2 turns"));
    assert_eq!(page.matches("<div class=\"session\"").count(), 1);
}

#[test]
fn replayed_replies_are_labelled_everywhere() {
    let fixture = Fixture::new();
    fixture.session(1, &[Turn::caching_cart()]);
    let transcripts = fixture.transcripts();
    let review = |flags: &[&str]| {
        let arguments = [&["review", transcripts.to_str().unwrap()], flags].concat();
        fixture.sandbox.syk(&arguments).succeeded()
    };
    review(&["--export", "questions.jsonl"]);
    let question = std::fs::read_to_string(fixture.sandbox.project().join("questions.jsonl"));
    fixture
        .sandbox
        .write("replies.jsonl", crate::support::batch_reply(&question.unwrap(), CART_NOTE));
    review(&["--model", "replay:replies.jsonl"]);
    for format in FORMATS {
        assert!(fixture.report(format).contains("recorded reply"), "{format}");
    }
    let stats = fixture.sandbox.syk(&["stats"]).succeeded().stdout;
    assert!(stats.contains("replay:replies.jsonl (recorded)"), "{stats}");
}

#[test]
fn a_turn_that_was_never_sent_is_not_passed_off_as_clean() {
    let fixture = Fixture::new();
    fixture.session(1, &[Turn::caching_cart()]);
    fixture.review(&["--dry-run"]).succeeded();
    for format in FORMATS {
        assert!(fixture.report(format).contains("1 turn had no review yet"), "{format}");
    }
}

#[test]
fn an_empty_store_gives_whole_reports() {
    let fixture = Fixture::new();
    assert!(fixture.report("html").contains("There are no notes."));
    assert!(fixture.report("markdown").contains("**0 notes** on 0 turns."));
    assert_eq!(fixture.sarif()["runs"][0]["results"], json!([]));
}
