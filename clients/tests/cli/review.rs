use serde_json::json;

use crate::provider::{Provider, refusal, reply};
use crate::support::{SYK, Sandbox, Transcript, batch_reply, run};
use crate::{CART, NOTE, cart_session, column, save_sessions};

fn four_turns(sandbox: &Sandbox) -> String {
    cart_session(sandbox, "one")
        .turn("Explain it", "README.md", "A cart.\n")
        .turn("Add a tax rate", "tax.py", "RATE = 0.2\n")
        .turn("Add a discount", "discount.py", "DISCOUNT = 0.1\n")
        .save(sandbox)
}

async fn notes_the_cart() -> Provider {
    Provider::start(|prompt, _| match prompt {
        _ if prompt.contains("DISCOUNT") => reply("`PaymentGateway` keeps `retry_state` twice."),
        _ if prompt.contains("RATE") => reply("**None.**"),
        _ => reply(NOTE),
    })
    .await
}

#[tokio::test]
async fn a_session_is_printed_turn_by_turn() {
    let (sandbox, provider) = (Sandbox::new(), notes_the_cart().await);
    let file = four_turns(&sandbox);
    insta::assert_snapshot!(run(&mut provider.command(&sandbox, &[&file]), "").succeeded().stdout);
}

#[tokio::test]
async fn the_prompt_command_prints_what_is_sent() {
    let (sandbox, provider) = (Sandbox::new(), notes_the_cart().await);
    let file = four_turns(&sandbox);
    provider.review(&sandbox, &[&file]).succeeded();
    let printed = sandbox.syk(&["prompt", &file, "--turn", "3"]).succeeded().stdout;
    assert_eq!(printed, provider.prompts()[1]);
    assert!(printed.contains(NOTE), "the earlier note is fed forward");
    assert!(sandbox.syk(&["prompt", &file, "--turn", "5"]).exited(2).stderr.contains("4 turns"));
}

#[tokio::test]
async fn a_rerun_prints_stored_outcomes_and_retries_only_failures() {
    let sandbox = Sandbox::new();
    let provider = Provider::start(|_, call| reply(if call == 1 { "" } else { "none" })).await;
    let file = four_turns(&sandbox);
    let first = provider.review(&sandbox, &[&file]).exited(1);
    assert_eq!(column(&first, "outcome"), ["silent", "skipped", "failed", "silent"]);

    let second = provider.review(&sandbox, &[&file]).succeeded();
    assert_eq!(column(&second, "stored"), [true, false, false, true]);
    assert_eq!(second.rows()[0]["usage"], first.rows()[0]["usage"]);
    assert_eq!(provider.calls(), 4);

    let without_a_model = sandbox.syk(&["review", &file, "--json"]).succeeded();
    assert_eq!(column(&without_a_model, "outcome"), ["silent", "skipped", "silent", "silent"]);
}

#[tokio::test]
async fn another_model_or_again_asks_anew() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying(NOTE).await);
    let file = cart_session(&sandbox, "one").save(&sandbox);
    provider.review(&sandbox, &[&file]).succeeded();
    assert_eq!(column(&provider.review(&sandbox, &[&file, "--again"]), "outcome"), ["noted"]);
    let other = ["review", &file, "--model", "openai:other", "--base-url", &provider.url()];
    sandbox.syk(&other).succeeded();
    assert_eq!(provider.calls(), 3);
    let notes = sandbox.syk(&["notes", "--json"]);
    assert_eq!(column(&notes, "state"), ["superseded", "superseded", "open"]);
}

#[tokio::test]
async fn copies_of_a_turn_are_bought_and_counted_once() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying(NOTE).await);
    let original = cart_session(&sandbox, "one");
    original.save(&sandbox);
    original.branched("two").save(&sandbox);
    let ran = provider.review(&sandbox, &["sessions"]).succeeded();
    assert_eq!(column(&ran, "outcome"), ["noted", "noted"]);
    assert!(ran.stderr.starts_with("1 turn: 1 noted. 1 call"), "{}", ran.stderr);
    assert_eq!((provider.calls(), sandbox.syk(&["notes", "--json"]).rows().len()), (1, 1));
}

#[tokio::test]
async fn a_grown_transcript_has_only_its_changes_reviewed() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    let session = cart_session(&sandbox, "one").user("Add tax").write("tax.py", "RATE = 1\n");
    provider.review(&sandbox, &[&session.save(&sandbox)]).succeeded();
    let file = session.write("late.py", "LATE = 1\n").save(&sandbox);
    assert_eq!(column(&provider.review(&sandbox, &[&file]), "stored"), [true, false]);
}

#[tokio::test]
async fn an_overflow_is_asked_again_with_less() {
    let sandbox = Sandbox::new();
    let provider = Provider::start(|prompt, _| match prompt.len() {
        ..10_000 => reply("none"),
        _ => refusal(400, "context_length_exceeded", "too long"),
    })
    .await;
    let long: String = (0..2_000).map(|n| format!("PRICE_{n} = {n}\n")).collect();
    let file =
        Transcript::new(&sandbox, "one").turn("Add prices", "prices.py", &long).save(&sandbox);
    assert_eq!(column(&provider.review(&sandbox, &[&file]), "outcome"), ["silent"]);
    let sizes: Vec<usize> = provider.prompts().iter().map(String::len).collect();
    assert!(sizes.len() > 1 && sizes.is_sorted_by(|a, b| a > b), "{sizes:?}");
}

#[tokio::test]
async fn a_bad_key_stops_the_run() {
    let sandbox = Sandbox::new();
    let provider = Provider::start(|_, _| refusal(401, "invalid_api_key", "Bad key")).await;
    save_sessions(&sandbox, 5, 3);
    let ran = provider.review(&sandbox, &["sessions", "--jobs", "1"]).exited(1);
    assert_eq!((provider.calls(), ran.rows().len()), (1, 15));
    assert!(ran.stderr.contains("Bad key"), "{}", ran.stderr);
}

#[test]
fn with_no_model_at_hand_it_says_how_to_get_one() {
    let sandbox = Sandbox::new();
    let file = cart_session(&sandbox, "one").save(&sandbox);
    let mut command = sandbox.command(SYK);
    let ran = run(command.args(["review", &file]).env("ANTHROPIC_API_KEY", "unused"), "").exited(1);
    assert!(ran.stderr.contains("ollama:NAME"), "{}", ran.stderr);
}

#[test]
fn exported_requests_are_answered_by_replay() {
    let sandbox = Sandbox::new();
    let file = four_turns(&sandbox);
    sandbox.syk(&["review", &file, "--export", "requests.jsonl"]).succeeded();
    let requests = std::fs::read_to_string(sandbox.project().join("requests.jsonl")).unwrap();
    assert_eq!(requests.lines().count(), 3);
    let answer = |request| batch_reply(request, NOTE);
    sandbox.write("replies.jsonl", requests.lines().take(2).map(answer).collect::<String>());

    let ran =
        sandbox.syk(&["review", &file, "--model", "replay:replies.jsonl", "--json"]).exited(1);
    assert_eq!(column(&ran, "outcome"), ["noted", "skipped", "withheld", "failed"]);
    assert!(ran.stderr.contains("Recorded replies"), "{}", ran.stderr);
    let again = sandbox.syk(&["review", &file, "--export", "rest.jsonl"]).succeeded();
    assert!(again.stdout.contains("Wrote 1 request "), "{}", again.stdout);
    sandbox.write("last.jsonl", requests.lines().skip(2).map(answer).collect::<String>());
    let ran = sandbox.syk(&["review", &file, "--model", "replay:last.jsonl", "--json"]).succeeded();
    assert_eq!(column(&ran, "stored"), [true, false, true, false]);
}

#[test]
fn a_transcript_is_never_overwritten_by_output() {
    let sandbox = Sandbox::new();
    let session = cart_session(&sandbox, "one");
    let file = session.save(&sandbox);
    for flag in ["--export", "--output"] {
        assert!(
            sandbox.syk(&["review", &file, flag, &file]).exited(2).stderr.contains("overwritten")
        );
    }
    assert_eq!(std::fs::read_to_string(sandbox.project().join(file)).unwrap(), session.text());
}

#[tokio::test]
async fn bad_input_is_named_and_the_rest_go_on() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    let file = cart_session(&sandbox, "one").save(&sandbox);
    sandbox.write("sessions/other.jsonl", "{\"temperature\": 21}\n");
    let found = provider.review(&sandbox, &["sessions"]).succeeded();
    assert!(found.rows().len() == 1 && found.stderr.contains("other.jsonl"), "{found:?}");
    let named = provider.review(&sandbox, &["sessions/other.jsonl", "missing", &file]).exited(2);
    assert!(named.rows().len() == 1 && named.stderr.contains("missing"), "{named:?}");
}

#[tokio::test]
async fn with_no_path_it_takes_the_projects_latest_session() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    assert!(provider.review(&sandbox, &[]).exited(2).stderr.contains("no saved session"));
    let name = sandbox.project().to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "-");
    let folder = sandbox.home().join(".claude/projects").join(name);
    let old = sandbox.write(folder.join("old.jsonl"), cart_session(&sandbox, "old").text());
    let month_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(30 * 86_400);
    std::fs::File::open(old).unwrap().set_modified(month_ago).unwrap();
    sandbox.write(folder.join("new.jsonl"), cart_session(&sandbox, "new").text());

    assert_eq!(column(&provider.review(&sandbox, &[]), "session"), ["new"]);
    assert_eq!(column(&provider.review(&sandbox, &["--since", "7d"]), "session"), ["new"]);
    assert_eq!(column(&provider.review(&sandbox, &["--all"]), "session"), ["old", "new"]);
}

#[tokio::test]
async fn standard_input_and_git_changes_are_sources_too() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying(NOTE).await);
    let piped = cart_session(&sandbox, "one").text();
    let ran = run(&mut provider.command(&sandbox, &["-", "--json"]), piped);
    assert_eq!(column(&ran, "outcome"), ["noted"]);

    sandbox.git(&["init"]);
    sandbox.write("cart.py", CART);
    sandbox.git(&["add", "."]);
    provider.review(&sandbox, &["--staged", "--task", "Count things", "--fail-on-note"]).exited(3);
    assert!(provider.prompts()[1].contains("Count things"));
    sandbox.git(&["commit", "-m", "Count the items"]);
    assert_eq!(column(&provider.review(&sandbox, &["--git", "HEAD"]), "outcome"), ["noted"]);
}

#[test]
fn turns_are_listed_with_the_triggers_decision() {
    let sandbox = Sandbox::new();
    let file = four_turns(&sandbox);
    sandbox.write(".syk.toml", "\u{feff}skip = [\"tax.py\"]\r\n");
    insta::assert_snapshot!(sandbox.syk(&["turns", &file]).succeeded().stdout);
    let listed = sandbox.syk(&["turns", &file, "--json"]);
    assert_eq!(column(&listed, "review"), [true, false, false, true]);
    assert_eq!(listed.rows()[0]["edited"], json!([sandbox.project().join("cart.py")]));
}

#[tokio::test]
async fn undone_turns_are_counted_and_reviewed_on_request() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    let start = cart_session(&sandbox, "one");
    let rewound = start.clone().turn("Add tax", "tax.py", "RATE = 1\n").rewound_to(&start);
    let file = rewound.user("Never mind").answer("Very well.").save(&sandbox);
    let live = provider.review(&sandbox, &[&file]);
    assert!(live.rows().len() == 2 && live.stderr.contains("1 undone turn"), "{live:?}");
    let all = provider.review(&sandbox, &[&file, "--include-undone"]);
    assert_eq!(column(&all, "outcome"), ["silent", "silent", "skipped"]);
}
