//! assumption-ledger.

use crate::claude::*;
use crate::support::Step;

/// Its `/peek` prints the ledger's state, and it refuses to send a follow-up about paging.
const OTHER_MOD: &str = "export const register = on => {
  on('session.start', async ($, e, next) => {
    await $.command.register({ name: 'peek', description: 'Reads the ledger' })
    return next(e)
  })
  on('command.run', { command: 'peek' }, async $ => {
    const { value } = await $.state.get({ plugin: 'assumption-ledger', key: 'pending' })
    return { text: value.map(it => `${it.turn}=${it.kind}`).join(), isTextDisplayOnly: true }
  })
  on('prompt.submit', ($, e, next) => (e.text.includes('paging') ? { drop: 'Busy' } : next(e)))
}";

#[test]
#[ignore = "needs Claude Code"]
fn alone() {
    entries_are_shown_followed_up_listed_and_written(&Claude::with(&["assumption-ledger"]));
}

#[test]
#[ignore = "needs Claude Code"]
fn beside_the_other_mods() {
    entries_are_shown_followed_up_listed_and_written(&Claude::with(ALL));
}

fn entries_are_shown_followed_up_listed_and_written(claude: &Claude) {
    let (sandbox, api) = (&claude.host.sandbox, &claude.host.api);
    let terminal = claude.open(&[&claude.other_mod(OTHER_MOD)], (100, 60));

    api.on("the errand", [Step::say("Ran it.").after(A_WHILE)]);
    let mut steps = vec![log("considered-not-done", "Back off on 429"), log("guess", "Nothing")];
    steps.extend(["A", "B", "C", "[D](__init__)"].map(|text| log("assumption", text)));
    steps.extend([claude.write("cart.py", CART), subagent("the errand")]);
    let first = claude.turn(&terminal, "add retries", steps);
    assert!(first.mentions("`kind` must be one of"));
    terminal.wait_for("OK.");
    for text in ["Considered, not done (1)", "Assumed (4)", "+1 more: /assumptions"] {
        terminal.wait_for(text);
    }
    terminal.send("/peek");
    terminal.wait_for("1=considered-not-done,1=assumption");

    api.on(
        "You left this undone",
        [log("decision", &"x".repeat(500)), Step::say("Backing off now.")],
    );
    terminal.click("Do it");
    terminal.wait_for("Backing off now.");
    let second = api.requests_for("You left this undone").pop().unwrap();
    assert_eq!(offered(&second, LEDGER_TOOL).unwrap(), offered(&first, LEDGER_TOOL).unwrap());
    terminal.wait_for("Decided (1)");
    terminal.click("Dismiss");
    terminal.wait_until_gone("Ledger for this turn");

    terminal.send("/assumptions");
    terminal.wait_for("Turn 1: Back off on 429 (closed)");
    terminal.wait_for("Turn 1: [D](__init__)");
    terminal.wait_for(&format!("Turn 2: {}…", "x".repeat(399)));
    terminal.send("/assumptions write");
    terminal.wait_for("Wrote 6 entries");
    terminal.send("/assumptions write");
    terminal.wait_for("Nothing new to write");
    let written = std::fs::read_to_string(sandbox.project().join("DECISIONS-log.md")).unwrap();
    assert_eq!(written.matches("Back off on 429").count(), 1);

    claude.turn(&terminal, "list them all", [log("considered-not-done", "Add paging")]);
    let open = claude.host.syk(&["ledger", "--open", "--json"]).rows();
    assert_eq!(Vec::from_iter(open.iter().map(|row| &row["text"])), ["Add paging"]);
    terminal.click("Do it");
    terminal.wait_for("❯ You left this undone: Add paging.");
    terminal.press(&["C-c"]);
    terminal.wait_until_gone("❯ You left this undone: Add paging.");
    assert_eq!(api.requests_for("You left this undone").len(), 2);

    terminal.send("/assumptions off");
    terminal.wait_for("The ledger is off");
    let off = claude.turn(&terminal, "go on quietly", [log("decision", "Unrecorded")]);
    assert!(offered(&off, LEDGER_TOOL).is_none());
    assert_eq!(claude.host.syk(&["ledger", "--json"]).rows().len(), 7);
    terminal.send("/clear");
    terminal.wait_until_gone("go on quietly");
    assert!(offered(&claude.turn(&terminal, "start afresh", []), LEDGER_TOOL).is_none());
    terminal.send("/assumptions on");
    terminal.wait_for("The ledger is on");
    assert!(offered(&claude.turn(&terminal, "go on aloud", []), LEDGER_TOOL).is_some());

    claude.assert_agent_never_read("Turn 1: Back off");
    assert_eq!(claude.reviews().is_empty(), !claude.has("shouldnt-you-know"));
}
