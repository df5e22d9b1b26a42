//! mental-model.

use crate::claude::*;
use crate::support::Step;

const REMINDER: &str = "tool to record what the user wants";
const NUDGE: &str = "before you write more";

#[test]
#[ignore = "needs Claude Code"]
fn alone() {
    keeps_a_note_of_the_user_who_can_see_and_remove_it(&Claude::with(&["mental-model"]));
}

#[test]
#[ignore = "needs Claude Code"]
fn beside_the_other_mods() {
    keeps_a_note_of_the_user_who_can_see_and_remove_it(&Claude::with(ALL));
}

fn keeps_a_note_of_the_user_who_can_see_and_remove_it(claude: &Claude) {
    let api = &claude.host.api;
    let terminal = claude.open(&[], (100, 60));
    terminal.wait_for("Claude has not said what it thinks you want.");

    let mut no_writes = vec![bash("node -e 'console.log(1)'")];
    no_writes.extend(claude.has("assumption-ledger").then(|| log("decision", "Look first")));
    let first = claude.turn(&terminal, "look around", no_writes);
    assert!(offered(&first, NOTE_TOOL).is_some());
    assert_eq!(offered(&first, LEDGER_TOOL).is_some(), claude.has("assumption-ledger"));
    assert!(first.mentions(REMINDER) && !first.mentions("IMPORTANT: Use the"));
    assert!(!first.mentions(NUDGE));

    let writes = [claude.write("cart.py", CART), claude.write("sync.py", SYNC)];
    let second = since(&claude.turn(&terminal, "write both", writes), "write both");
    assert!(second.contains("IMPORTANT: Use the"));
    assert_eq!(second.matches(NUDGE).count(), 1);

    let steps =
        [note("a total", "little"), note("a total with tax", "little"), claude.write("a.py", CART)];
    let third = since(&claude.turn(&terminal, "note it down", steps), "note it down");
    assert!(third.contains("Saved as note v2. Since v1: intent changed") && !third.contains(NUDGE));
    terminal.wait_for("v2 · changed: intent");
    terminal.wait_for("Want a total with tax");

    let errand = [
        claude.write("b.py", CART).after(A_WHILE),
        note("the errand's wish", "nothing"),
        Step::say("Ran it."),
    ];
    api.on("the errand", errand);
    let fourth = claude.turn(&terminal, "delegate it", [subagent("the errand")]);
    assert!(since(&fourth, "delegate it").contains("Want: a total with tax"));
    assert!(!since(&fourth, "delegate it").contains(REMINDER));
    assert_eq!(fourth.body["system"], first.body["system"]);
    let by_subagent = api.wait_for("the errand", 3).pop().unwrap();
    assert!([REMINDER, NUDGE, "a total with tax"].iter().all(|it| !by_subagent.mentions(it)));
    terminal.wait_for("OK.");
    terminal.wait_until_idle();

    band_keys(&terminal, &["u"]);
    terminal.wait_for("✓");
    assert!(since(&claude.turn(&terminal, "carry on", []), "carry on").contains(REMINDER));

    terminal.press(&["C-x", "Tab", "s"]);
    terminal.wait_for("a total — little");
    terminal.press(&["h"]);
    terminal.wait_for("Model hidden v2");
    terminal.press(&["m", "d"]);
    terminal.wait_for("Claude has not said");
    terminal.press(&["a"]);
    terminal.wait_for("Delete 1 version for good?");
    terminal.press(&["n"]);
    terminal.wait_until_gone("for good?");
    assert_eq!(claude.host.syk(&["intent", "--json"]).rows().len(), 1);
    terminal.press(&["a", "y"]);
    terminal.wait_until_gone("a total — little");
    terminal.press(&["Escape"]);

    assert!(!since(&claude.turn(&terminal, "once more", []), "once more").contains("Want:"));
    assert!(claude.host.syk(&["intent", "--json"]).rows().is_empty());

    let drift: Vec<Step> = (1..=14).map(|step| note(&format!("wish {step}"), "more")).collect();
    claude.turn(&terminal, "drift away", drift);
    terminal.wait_for("Want wish 14");
    band_keys(&terminal, &["s"]);
    terminal.wait_for("wish 2 — more");
    assert!(!terminal.shows("wish 1 — more"), "twelve earlier versions are shown");
    assert_eq!(claude.host.syk(&["intent", "--json"]).rows().len(), 14);
    assert_eq!(claude.reviews().is_empty(), !claude.has("shouldnt-you-know"));
}
