//! Processes that die, and processes that race.

use std::collections::HashSet;
use std::process::{Child, Stdio};
use std::time::Duration;

use syk_prompt::Outcome;
use syk_reviewer::config::DailyCap;
use syk_reviewer::model::{self, Connection, Environment};
use syk_reviewer::review::Reviewer;
use syk_reviewer::{Config, Home, Store, transcript};

use crate::provider::Provider;
use crate::support::Sandbox;
use crate::{column, save_sessions};

fn stored_keys(sandbox: &Sandbox) -> HashSet<String> {
    let store = Store::open(&Home::at(sandbox.syk_home())).unwrap();
    store.check().unwrap();
    let sessions = store.sessions(&Default::default()).unwrap();
    let branches = sessions.iter().map(|session| store.branch(&session.id).unwrap());
    let reviews = branches.flat_map(|branch| store.reviews(&branch).unwrap());
    reviews.map(|(_, review)| review.key.0).collect()
}

#[tokio::test]
async fn a_hundred_kills_lose_nothing_and_repeat_only_calls_in_flight() {
    const JOBS: usize = 2;
    const TURNS: usize = 20 * 20;
    let (sandbox, provider) =
        (Sandbox::new(), Provider::slowly_silent(Duration::from_millis(20)).await);
    save_sessions(&sandbox, 20, 20);
    let arguments = ["sessions", "--yes", "--jobs", &JOBS.to_string()];
    let (mut random, mut kept) = (fastrand::Rng::with_seed(9), HashSet::new());
    for kill in 0..100 {
        let calls = provider.calls();
        let mut command = provider.command(&sandbox, &arguments);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        // Some kills land in start-up, and the rest among the calls however slow the machine is.
        while kill % 4 > 0 && provider.calls() == calls && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(2));
        }
        std::thread::sleep(Duration::from_micros(random.u64(..60_000)));
        child.kill().unwrap();
        child.wait().unwrap();

        let now_kept = stored_keys(&sandbox);
        assert!(now_kept.is_superset(&kept), "kill {kill} lost an outcome");
        // A request from the last process may still be on its way into the log.
        assert!(provider.calls() - calls <= now_kept.len() - kept.len() + 2 * JOBS);
        kept = now_kept;
    }
    let ran = provider.review(&sandbox, &arguments).succeeded();
    assert_eq!(column(&ran, "outcome"), ["silent"; TURNS]);
    assert_eq!(column(&ran, "stored").iter().filter(|it| **it == true).count(), kept.len());
    assert!(provider.calls() <= TURNS + 100 * JOBS && !kept.is_empty());
}

#[tokio::test]
async fn sixteen_processes_share_a_new_store_and_buy_each_review_once() {
    let (sandbox, provider) =
        (Sandbox::new(), Provider::slowly_silent(Duration::from_millis(30)).await);
    save_sessions(&sandbox, 8, 4);
    let start = |_| {
        let mut command = provider.command(&sandbox, &["sessions"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in (0..16).map(start).collect::<Vec<Child>>() {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stdout).contains("32 turns: 32 silent"));
    }
    assert_eq!(provider.calls(), 32);
}

#[tokio::test]
async fn sixteen_connections_never_pass_the_daily_cap() {
    let (sandbox, provider) =
        (Sandbox::new(), Provider::slowly_silent(Duration::from_millis(30)).await);
    save_sessions(&sandbox, 16, 2);
    let config = Config { daily: DailyCap { reviews: 11, tokens: u64::MAX }, ..Config::default() };
    let environment = Environment::Only(Default::default());
    let connection =
        Connection { base_url: Some(provider.url()), environment, ..config.connection() };
    let model = model::connect(&"openai:mock".parse().unwrap(), &connection).unwrap();
    let review_session = |number: usize| {
        let file = sandbox.project().join(format!("sessions/s{number}.jsonl"));
        let session = transcript::read(&file, &config.read_options()).unwrap();
        let reviewer = Reviewer::new(Store::open(&Home::at(sandbox.syk_home())).unwrap(), &config);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        [0, 1]
            .map(|turn| runtime.block_on(reviewer.review(&session, turn..=turn, &*model)).unwrap())
    };
    let reviewed: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..16).map(|n| scope.spawn(move || review_session(n))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let is_capped =
        |outcome: &Outcome| outcome.reason() == "the daily cap of 11 reviews was reached";
    assert_eq!(reviewed.iter().filter(|it| is_capped(&it.review.outcome)).count(), 32 - 11);
    assert_eq!(provider.calls(), 11);
}
