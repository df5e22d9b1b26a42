use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::fixture::{CACHING_CART, CART, CART_NOTE, Fixture, Turn};

/// A store with one note, whose file is not in the working tree.
fn reviewed(turn: Turn) -> Fixture {
    let fixture = Fixture::new();
    fixture.session(1, &[turn]);
    fixture.review(&[]).succeeded();
    fixture
}

fn is_stale(fixture: &Fixture) -> bool {
    fixture.sarif()["runs"][0]["results"][0]["properties"]["stale"].as_bool().unwrap()
}

#[test]
fn follows_the_code_that_the_turn_brought_in() {
    let fixture = reviewed(Turn::caching_cart());
    let with_proposal = format!("{CART}    def total_price(self): ...\n");
    let with_longer_name = format!("{CART}uncached_totals = []\n");
    let in_utf16 = format!("\u{feff}{CACHING_CART}");
    let in_utf16: Vec<u8> = in_utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(is_stale(&fixture));
    for (content, expected) in [
        (CACHING_CART.as_bytes(), false),
        (&in_utf16, false),
        (CART.as_bytes(), true),
        (with_proposal.as_bytes(), true),
        (with_longer_name.as_bytes(), true),
    ] {
        fixture.sandbox.write("shop/cart.py", content);
        assert_eq!(is_stale(&fixture), expected, "{}", String::from_utf8_lossy(content));
    }
}

#[test]
fn moved_code_is_not_gone_and_quoted_code_is() {
    let fixture = reviewed(Turn::caching_cart());
    fixture.sandbox.write("notes.md", CACHING_CART);
    assert!(is_stale(&fixture));
    fixture.sandbox.write("store/basket.py", CACHING_CART);
    assert!(!is_stale(&fixture));
}

#[test]
fn a_note_that_names_only_a_file_lasts_as_long_as_the_file() {
    let fixture = reviewed(Turn::caching_cart().noted("cart.py now stores the same sum twice."));
    assert!(is_stale(&fixture));
    fixture.sandbox.write("shop/cart.py", "");
    assert!(!is_stale(&fixture));
}

#[test]
fn a_repository_on_another_machine_is_unknown() {
    let fixture = Fixture::new();
    fixture.session_in(Path::new("/not/here/shop"), 1, &[Turn::caching_cart()]);
    fixture.review(&[]).succeeded();
    assert!(!is_stale(&fixture));
}

#[test]
fn nothing_outside_the_repository_or_irregular_is_read() {
    let outside = |fixture: &Fixture| fixture.sandbox.write("../outside/cart.py", CART);

    let linked = reviewed(Turn::caching_cart());
    symlink(outside(&linked).parent().unwrap(), linked.sandbox.project().join("shop")).unwrap();
    assert!(!is_stale(&linked));

    let climbing = Turn::new("Cache it").writes("../outside/cart.py", CART, CACHING_CART);
    let climbing = climbing.writes("main.py", "", "import cart\n");
    let climbing = reviewed(climbing.noted(CART_NOTE));
    outside(&climbing);
    assert!(!is_stale(&climbing));

    let piped = reviewed(Turn::caching_cart());
    piped.sandbox.allow(&["mkfifo"]);
    fs::create_dir(piped.sandbox.project().join("shop")).unwrap();
    assert!(piped.sandbox.command("mkfifo").arg("shop/cart.py").status().unwrap().success());
    assert!(!is_stale(&piped));
}

#[test]
fn a_stale_note_is_marked_and_sorts_last() {
    let fixture = Fixture::varied();
    for format in ["html", "markdown"] {
        let report = fixture.report(format);
        let stale = report.find("duplicates the setting").unwrap();
        assert!(report.find("in step with").unwrap() < stale);
        assert!(report.find("shared by all uploads").unwrap() < stale);
        assert_eq!(report.matches("the code it names is gone").count(), 1);
    }
}
