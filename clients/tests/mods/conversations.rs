//! Each mod alone, through a rewind, a branch, a restart and `syk forget`.

use crate::claude::*;
use crate::support::Step;

/// One turn's work, and what the mod's band then shows.
type Work = (Step, &'static str);

fn band_follows_the_conversation(claude: &Claude, listing: &str, [kept, undone]: [Work; 2]) {
    let terminal = claude.open(&[], (100, 30));
    for (request, (step, shown)) in [("begin here", kept.clone()), ("go astray", undone.clone())] {
        claude.turn(&terminal, request, [step]);
        terminal.wait_for(shown);
    }

    rewind(&terminal);
    terminal.wait_for(kept.1);
    terminal.wait_until_gone(undone.1);
    terminal.send("/branch");
    terminal.wait_for("Branched");
    terminal.wait_for(kept.1);
    terminal.quit();

    let terminal = claude.open(&["--continue"], (100, 30));
    terminal.wait_for(kept.1);
    terminal.quit();

    let rows = || claude.host.syk(&[listing, "--json"]).rows();
    assert_eq!(rows().len(), 1);
    claude.host.syk(&["forget", "--project", "."]).succeeded();
    assert!(rows().is_empty());
}

/// Batch review reads the tools' calls back from the transcripts.
fn assert_recovered(claude: &Claude, listing: &str) {
    let projects = claude.host.sandbox.home().join(".claude/projects");
    claude.host.syk(&["review", projects.to_str().unwrap()]).succeeded();
    assert!(!claude.host.syk(&[listing, "--json"]).rows().is_empty());
    assert!(claude.reviews().is_empty());
}

#[test]
#[ignore = "needs Claude Code"]
fn mental_model() {
    let claude = Claude::with(&["mental-model"]);
    let work =
        [(note("a total", "little"), "Want a total"), (note("a sync", "less"), "Want a sync")];
    band_follows_the_conversation(&claude, "intent", work);
    assert_recovered(&claude, "intent");
}

#[test]
#[ignore = "needs Claude Code"]
fn assumption_ledger() {
    let claude = Claude::with(&["assumption-ledger"]);
    let work =
        [(log("assumption", "Cents"), "Assumed (1)"), (log("decision", "Poll"), "Decided (1)")];
    band_follows_the_conversation(&claude, "ledger", work);
    assert_recovered(&claude, "ledger");
}

#[test]
#[ignore = "needs Claude Code"]
fn shouldnt_you_know() {
    let claude = Claude::with(&["shouldnt-you-know"]);
    claude.reviewer(Step::say(CART_NOTE));
    let work = [
        (claude.write("cart.py", CART), "know? cart_total"),
        (claude.write("README.md", "# Shop\n"), "(previous turn)"),
    ];
    band_follows_the_conversation(&claude, "notes", work);
}
