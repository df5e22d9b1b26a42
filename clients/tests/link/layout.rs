//! How the three bands share the room.

use serde_json::json;
use textwrap::core::display_width;

use crate::session::*;
use crate::support::Sandbox;

/// What Claude Code leaves above its prompt in a terminal of 80 by 24.
const SMALL: (usize, usize) = (7, 75);

fn crowd(session: &mut Session, words: &str) {
    session.begin("Add a total");
    session.note("a total on the cart page", "knows that the tests pass");
    session.note(&format!("a total with tax {words}"), &format!("has not chosen a rate {words}"));
    session.log("considered-not-done", &format!("Derive the total on read {words}"));
    session.log("assumption", "Prices are in cents");
    session.log("decision", "Round half up");
    session.write("cart.py", CART);
    session.finish();
    let question = session.asked();
    assert_eq!(session.answer(&question, &format!("{CART_NOTE} {words}"))["outcome"], "noted");
}

#[test]
fn bands_fold_as_the_room_shrinks() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS, INTENT, LEDGER]);
    crowd(&mut session, &"and more words to fill the row ".repeat(2));

    let rooms = [(20, 115), (11, 75), SMALL, (4, 75)];
    let screens = rooms.map(|(rows, columns)| drawn(&session.lines(rows, columns)));

    insta::assert_snapshot!(screens.join("\n\n").replace("1 min ago", "just now"));
}

#[test]
fn a_long_note_keeps_its_buttons_and_opens_whole_in_a_pane() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS, INTENT, LEDGER]);
    crowd(&mut session, &format!("{}The end.", "It goes on at length. ".repeat(30)));

    let band = drawn(&session.lines(SMALL.0, SMALL.1));
    assert!(
        band.ends_with("…\n[ Put in prompt ] [ Dismiss ] [ Not useful ] [ Intended ] [ Read all ]")
    );

    assert_eq!(session.client.call("press", json!({"do": "read-note"}))["kind"], "open-pane");
    let pane = session.client.call("pane", json!({"columns": 70}));
    assert!(drawn(pane.as_array().unwrap()).contains("end.\n[ Put in prompt ]"));
}

#[test]
fn a_history_that_overflows_has_the_room_to_itself() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS, INTENT, LEDGER]);
    crowd(&mut session, "");
    session.press("History");
    session.press("Remove all");

    let band = drawn(&session.lines(SMALL.0, SMALL.1));
    assert!(band.contains("for good?") && band.lines().count() <= SMALL.0, "{band}");
}

#[test]
fn any_text_fits_any_usable_room() {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces = [
        "word ",
        "`code_name` ",
        "總計金額",
        "é",
        "🙂 ",
        "a-very-long-unbroken-name",
        "\n",
        "\t",
        "`",
    ];
    for _ in 0..6 {
        let sandbox = Sandbox::new();
        let mut session = Session::start(&sandbox, &[REVIEWS, INTENT, LEDGER]);
        let words: String =
            (0..random.usize(..60)).map(|_| random.choice(pieces).unwrap()).collect();
        crowd(&mut session, &words);
        for _ in 0..40 {
            let (rows, columns) = (random.usize(6..30), random.usize(45..160));
            let band = drawn(&session.lines(rows, columns));
            assert!(band.lines().count() <= rows, "over {rows} rows:\n{band}");
            assert!(
                band.lines().all(|line| display_width(line) <= columns),
                "over {columns}:\n{band}"
            );
            assert!(band.contains("[ Put in prompt ]") && band.contains("[ Do it ]"), "{band}");
        }
        assert!(!session.lines(0, 0).is_empty());
    }
}
