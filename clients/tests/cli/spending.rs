use std::process::Stdio;
use std::time::Duration;

use crate::provider::Provider;
use crate::support::{Sandbox, TOKENS_PER_CALL, Transcript, eventually, run};
use crate::{cart_session, column, save_sessions};

#[tokio::test]
async fn a_dry_run_sizes_each_prompt_and_sends_none() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    save_sessions(&sandbox, 2, 2);
    let ran = provider.review(&sandbox, &["sessions", "--dry-run"]).succeeded();
    assert!(column(&ran, "prompt_tokens").iter().all(|tokens| tokens.as_u64() > Some(500)));
    assert!(ran.stderr.contains("4 prompts to send") && provider.calls() == 0, "{ran:?}");
}

#[tokio::test]
async fn a_run_stops_at_its_cap_and_the_next_goes_on() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    save_sessions(&sandbox, 4, 3);
    let ran = provider.review(&sandbox, &["sessions", "--max-tokens", "6000"]).succeeded();
    let spent = provider.calls() as u64 * TOKENS_PER_CALL;
    assert!((1..=6_000).contains(&spent) && ran.stderr.contains("cap of 6000 tokens"), "{ran:?}");
    provider.review(&sandbox, &["sessions"]).succeeded();
    assert_eq!(provider.calls(), 12);
}

#[tokio::test]
async fn a_large_run_needs_a_yes() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    let table: String =
        (0..4_000).map(|n| format!("{n},1,2,3,4,5,6,7,8,9,1,2,3,4,5,6\n")).collect();
    let add = |session: Transcript, n| session.turn("Add data", &format!("t{n}.py"), &table);
    let file = (0..18).fold(Transcript::new(&sandbox, "one"), add).save(&sandbox);
    let ran = provider.review(&sandbox, &[&file, "--budget", "200000"]).exited(2);
    assert!(ran.stderr.contains("18 turns") && ran.stderr.contains("--yes"), "{}", ran.stderr);
    assert_eq!(provider.calls(), 0);
}

#[tokio::test]
async fn money_is_shown_only_with_the_users_prices() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    let file = cart_session(&sandbox, "one").save(&sandbox);
    assert!(!provider.review(&sandbox, &[&file]).stderr.contains('$'));
    let prices = "[prices.\"openai:mock\"]\ninput = 2\noutput = 10\n";
    sandbox.write(sandbox.syk_home().join("config.toml"), prices);
    assert!(provider.review(&sandbox, &[&file, "--again"]).stderr.contains("$0.0030"));
}

#[tokio::test]
async fn ctrl_c_keeps_the_calls_in_flight_and_starts_no_more() {
    let (sandbox, provider) =
        (Sandbox::new(), Provider::slowly_silent(Duration::from_millis(300)).await);
    save_sessions(&sandbox, 1, 200);
    let mut command = provider.command(&sandbox, &["sessions", "--json", "--yes"]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| (provider.calls() > 0).ok_or("no call".into()));
    run(sandbox.command("sh").args(["-c", &format!("kill -INT {}", child.id())]), "").succeeded();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let stored = column(&provider.review(&sandbox, &["sessions", "--dry-run"]), "stored");
    assert_eq!(stored.iter().filter(|stored| **stored == true).count(), provider.calls());
    assert!(provider.calls() < 200);
}
