use syk_prompt::{
    Check, Location, Outcome, Project, Subject, code_names, judge, locate, settler, spans,
};

use crate::support::{CART, cart_turn, created, rewritten, turn};

const NOTE: &str = "`Cart.total` in cart.py repeats `items`; compute it instead.";

fn outcome(reply: &str) -> Outcome {
    judge(reply, &Subject::new(&[cart_turn()], &Project::default()))
}

#[test]
fn silence_is_recognised_in_any_wrapping() {
    for reply in [
        "none",
        " None.\n",
        "**none**",
        "\"none\"",
        "`none`",
        "“None.”",
        "```\nnone\n```",
        "```text\nnone\n```",
        "<think>`total` may drift…</think>\nnone",
        "`total` may drift…</think>none",
        "None. The change looks fine.",
        "**None.** `total` is only a cache.",
        "none\n\n`total` is updated everywhere.",
        "None — `total` is derived.",
        "None, the change is sound.",
        "Verdict: none",
        "**Answer:** none",
        "I checked `total` and `items`.\n\nnone",
        "I checked `total`. Final answer: none",
        "I checked `total`.\n```\nnone\n```",
        "[THINK]`total` may drift[/THINK]none",
        "<|channel|>analysis<|message|>`total`<|end|><|channel|>final<|message|>none",
        "none<|im_end|>",
        "No issues found in cart.py.",
        "No concerns.",
        "No structural issues found.",
        "Nothing to report.",
        "Ninguna.",
        "無",
        "无。",
    ] {
        assert_eq!(outcome(reply), Outcome::Silent, "{reply}");
    }
}

#[test]
fn a_note_may_begin_or_end_like_silence() {
    for reply in [
        "None of the callers of `remove` update `total`.",
        "`None` stands for both unknown and empty in `Cart.total`.",
        "None, 0 and -1 all mean empty in `Cart.total`.",
        "Nothing updates `total` in `remove`.",
        "No structural concerns. But `remove` leaves `total` wrong.",
        "Nonetheless `total` drifts.",
        "`total` should start as None.",
        "`add` strips `<think>` and `</think>` from `items` twice.",
        "`add` strips <think> by hand, so `total` drifts.",
        "Callers that reset `total`: none.",
        "`total` repeats `items`",
        "I can't see what keeps `total` right.",
    ] {
        assert_eq!(outcome(reply), Outcome::Noted(reply.to_owned()));
    }
}

#[test]
fn a_note_is_unwrapped() {
    for wrapping in [
        "\"{}\"",
        "```\n{}\n```",
        "<thinking>none?</thinking>\n\n{}",
        "<think>a</think><think>b</think>{}",
        "Note: {}",
        "\x1b[1m{}\x1b[0m",
    ] {
        assert_eq!(outcome(&wrapping.replace("{}", NOTE)), Outcome::Noted(NOTE.to_owned()));
    }
}

#[test]
fn no_answer_is_a_failure_and_never_silence() {
    for reply in [
        "",
        " \n",
        "```\n```",
        "...",
        "<think>none</think>",
        "<think>so, none",
        "I can't help with that.",
        "I apologize, but I cannot review this.",
    ] {
        assert_eq!(outcome(reply).name(), "failed", "{reply}");
    }
}

#[test]
fn a_stored_note_is_masked() {
    let noted = outcome("cart.py holds password = 'hunter22' twice.");
    assert_eq!(noted.written(), Some("cart.py holds password = '[masked]' twice."));
}

#[test]
fn a_note_must_name_something_in_the_conversation() {
    for note in [
        "shop/cart.py stores a sum twice.",
        "Cart.total is stored twice.",
        "remove() forgets the sum.",
        "The Cart class keeps a total beside its items.",
        "Cart keeps a total beside its items; add `compute_sum()`.",
        "price_of被调用了两次。",
        "El campo `total` repite un dato.",
    ] {
        assert_eq!(outcome(note).name(), "noted", "{note}");
    }
    for note in [
        "Consider giving each fact in this code one source of truth.",
        "`OrderCache.flush` in cache.py drops the items of a cart.",
        "`SessionManager.items` and `refresh_all()` duplicate the total.",
        "`tot` is stored twice, e.g. in `self`.",
        "这个结构有重复的状态。",
    ] {
        assert_eq!(outcome(note), Outcome::Withheld(note.to_owned(), Check::Ungrounded));
    }
}

#[test]
fn repeats_of_shown_and_dismissed_notes_are_withheld() {
    let (turns, project, earlier) = ([cart_turn()], Project::default(), [NOTE.to_owned()]);
    let subject = Subject::new(&turns, &project);
    let withheld = |check| Outcome::Withheld(NOTE.to_owned(), check);
    assert_eq!(judge(NOTE, &Subject { shown: &earlier, ..subject }), withheld(Check::Repeat));
    assert_eq!(
        judge(NOTE, &Subject { dismissed: &earlier, ..subject }),
        withheld(Check::Dismissed)
    );
}

#[test]
fn code_is_told_from_prose() {
    let note = "In src/cart.py, e.g. `self.total += n` and sync() make itemCount read-only (v1.2).";
    let marked: String = spans(note)
        .iter()
        .map(|span| if span.is_code { format!("[{}]", span.text) } else { span.text.clone() })
        .collect();
    assert_eq!(
        marked,
        "In [src/cart.py], e.g. [self.total += n] and [sync()] make [itemCount] read-only (v1.2)."
    );
    assert_eq!(code_names(note), ["src/cart.py", "self.total", "n", "sync", "itemCount"]);
}

#[test]
fn a_note_is_placed_on_the_line_it_is_about() {
    let mut turn = cart_turn();
    turn.edits.push(created("shop/a.py", "x = 1\ntotal = 2\n"));
    let turns = [turn];
    let at = |path: &str, line| Some(Location { path: path.to_owned(), line: Some(line) });
    assert_eq!(locate(NOTE, &turns, &Project::default()), at("shop/cart.py", 7));
    assert_eq!(
        locate("`price_of` is added into `total`.", &turns, &Project::default()),
        at("shop/cart.py", 11)
    );
    assert_eq!(locate("a.py has a `total` too.", &turns, &Project::default()), at("shop/a.py", 2));
    assert_eq!(locate("`unheard_of` is odd.", &turns, &Project::default()), None);
}

#[test]
fn only_a_review_of_the_same_code_settles_a_note() {
    let fix = [turn("", vec![rewritten("shop/cart.py", &format!("{CART}total = 0\n"), CART)])];
    let elsewhere = [turn("", vec![created("shop/tax.py", "RATE = 21\n")])];
    let noted = |note: &str| Outcome::Noted(note.to_owned());
    assert!(settler(&Outcome::Silent, &fix, &Project::default())(NOTE));
    assert!(!settler(&Outcome::Silent, &elsewhere, &Project::default())(NOTE));
    assert!(
        settler(&noted("`total` is now cached in `checkout` too."), &fix, &Project::default())(
            NOTE
        )
    );
    assert!(!settler(&noted("`RATE` is in tax.py twice."), &elsewhere, &Project::default())(NOTE));
    assert!(!settler(
        &Outcome::Withheld(NOTE.to_owned(), Check::Repeat),
        &fix,
        &Project::default()
    )(NOTE));
    assert!(!settler(&Outcome::Failed("timed out".to_owned()), &fix, &Project::default())(NOTE));
}
