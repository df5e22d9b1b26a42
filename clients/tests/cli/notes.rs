use crate::provider::{Provider, reply};
use crate::support::{SYK, Sandbox, Transcript, run};
use crate::{CART, NOTE, cart_session, column};

#[tokio::test]
async fn a_dismissed_concern_stays_quiet_in_later_sessions_until_restored() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying(NOTE).await);
    let outcome = |id| {
        let file = cart_session(&sandbox, id).save(&sandbox);
        column(&provider.review(&sandbox, &[&file]), "outcome").remove(0)
    };
    assert_eq!(outcome("one"), "noted");
    sandbox.write("cart.py", CART);
    sandbox.syk(&["notes", "--fail-on-note"]).exited(3);
    sandbox.syk(&["notes", "dismiss", "1", "--reason", "intended"]).succeeded();
    sandbox.syk(&["notes", "--fail-on-note"]).succeeded();
    assert_eq!(outcome("two"), "withheld");
    assert_eq!(column(&sandbox.syk(&["notes", "--json"]), "state"), ["dismissed"]);
    assert_eq!(column(&sandbox.syk(&["notes", "--withheld", "--json"]), "session"), ["two"]);

    sandbox.syk(&["notes", "restore", "1"]).succeeded();
    assert_eq!(outcome("three"), "noted");
    for id in ["2", "99"] {
        sandbox.syk(&["notes", "dismiss", id]).exited(2);
    }
}

#[tokio::test]
async fn a_rewind_takes_a_note_away_and_reopens_what_the_undone_turn_resolved() {
    let sandbox = Sandbox::new();
    let provider = Provider::start(|_, call| reply(if call == 0 { NOTE } else { "none" })).await;
    let states = |session: &Transcript| {
        provider.review(&sandbox, &[&session.save(&sandbox)]).succeeded();
        column(&sandbox.syk(&["notes", "--json"]), "state")
    };
    let start = Transcript::new(&sandbox, "one").user("Hello").answer("Hello.");
    let noted = start.clone().turn("Count the items", "cart.py", CART);
    let fixed = noted.clone().turn("Derive it", "cart.py", "class Cart:\n    lines = []\n");
    assert_eq!(states(&fixed), ["resolved"]);
    let fix_undone = fixed.rewound_to(&noted).user("Leave it").answer("Left.");
    assert_eq!(states(&fix_undone), ["open"]);
    assert!(states(&fix_undone.rewound_to(&start).user("Start over").answer("Yes.")).is_empty());
}

#[tokio::test]
async fn inside_a_repository_only_its_notes_are_listed() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying(NOTE).await);
    sandbox.git(&["init"]);
    sandbox.git(&["init", "../other"]);
    provider.review(&sandbox, &[&cart_session(&sandbox, "one").save(&sandbox)]).succeeded();
    let listed_in = |folder: &str| {
        let mut command = sandbox.command(SYK);
        run(command.args(["notes", "--json"]).current_dir(sandbox.root.join(folder)), "")
            .rows()
            .len()
    };
    assert_eq!(["app/sessions", "other", "home"].map(listed_in), [1, 0, 1]);
}
