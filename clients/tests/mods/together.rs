//! All three mods, through every change of conversation.

use crate::claude::*;
use crate::support::{Step, Terminal, eventually};

/// As the bands draw them, which the conversation above does not.
const CART_BANDS: [&str; 3] =
    ["Want a faster total", "Not done Drop the copy", "cart_total in cart.py"];
const SYNC_BANDS: [&str; 3] =
    ["Want offline sync", "Assumed No deletes", "push_changes in sync.py"];

#[track_caller]
fn wait_for_bands(terminal: &Terminal, shown: [&str; 3], gone: [&str; 3]) {
    shown.iter().for_each(|text| drop(terminal.wait_for(text)));
    gone.iter().for_each(|text| drop(terminal.wait_until_gone(text)));
}

#[test]
#[ignore = "needs Claude Code"]
fn bands_share_a_small_screen_and_follow_the_conversation() {
    let claude = Claude::with(ALL);
    let terminal = claude.open(&[], (80, 24));

    claude.reviewer(Step::say(CART_NOTE));
    let steps = [
        note("a faster total", "knows that it is slow"),
        log("considered-not-done", "Drop the copy"),
        log("decision", "Cache in memory"),
        claude.write("cart.py", CART),
    ];
    claude.turn(&terminal, "speed up the total", steps);
    wait_for_bands(&terminal, CART_BANDS, SYNC_BANDS);
    for button in ["[ Put in prompt ]", "[ Do it ]", "h: −"] {
        terminal.wait_for(button);
    }
    terminal.point_at("a: ∅");
    terminal.wait_for("Remove all");
    terminal.point_at("Not done");
    let question = since(&claude.reviews()[0], REVIEW);
    assert!(question.contains("a faster total") && question.contains("Drop the copy"));

    claude.reviewer(Step::say(SYNC_NOTE));
    let steps = [
        note("offline sync", "has not thought about conflicts"),
        log("assumption", "No deletes"),
        log("decision", "Poll"),
        claude.write("sync.py", SYNC),
    ];
    claude.turn(&terminal, "add syncing", steps);
    wait_for_bands(&terminal, SYNC_BANDS, CART_BANDS);

    rewind(&terminal);
    wait_for_bands(&terminal, CART_BANDS, SYNC_BANDS);
    let after_rewind = claude.turn(
        &terminal,
        "what next",
        [log("considered-not-done", "Drop the copy"), log("decision", "Wait")],
    );
    assert!(since(&after_rewind, "what next").contains("a faster total"));
    assert!(!after_rewind.mentions("offline sync"));

    terminal.send("/branch");
    terminal.wait_for("Branched");
    wait_for_bands(&terminal, CART_BANDS, SYNC_BANDS);
    terminal.quit();

    let terminal = claude.open(&["--continue"], (80, 24));
    wait_for_bands(&terminal, CART_BANDS, SYNC_BANDS);
    let late = "`TAX_RATE` in tax.py is also in the database. Read it from there.";
    claude.reviewer(Step::say(late).after(A_WHILE));
    claude.turn(
        &terminal,
        "add tax",
        [log("decision", "One rate"), claude.write("tax.py", "TAX_RATE = 0.2\n")],
    );
    claude.host.api.wait_for(REVIEW, 3);
    terminal.send("/clear");
    terminal.wait_for("Claude has not said");
    let session = eventually(|| {
        let notes = claude.host.syk(&["notes", "--json"]).rows();
        let stored =
            notes.iter().find(|row| row["note"] == late).ok_or("the late note is not stored")?;
        Ok(stored["session"].as_str().unwrap().to_owned())
    });
    claude.turn(&terminal, "start afresh", []);
    assert!(!terminal.shows("Shouldn't you know?"));

    terminal.send(&format!("/resume {session}"));
    terminal.wait_for("TAX_RATE in tax.py");
    terminal.wait_for("Want a faster total");
    terminal.send("/assumptions");
    terminal.wait_for("Turn 3: One rate");
    assert!(!terminal.shows("No deletes"));

    claude.host.api.on("You left this undone", [Step::say("Dropped it.")]);
    claude.turn(&terminal, "anything else", [log("considered-not-done", "Drop the copy")]);
    terminal.click("Do it");
    let follow_up = claude.host.api.wait_for("You left this undone", 1).remove(0);
    assert!(since(&follow_up, "You left this undone").contains("Want: a faster total"));
    for note in ["stored copy", "drops deletions", "also in the database"] {
        claude.assert_agent_never_read(note);
    }
}
