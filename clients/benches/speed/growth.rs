//! The same work on ten times the input, and beside a full store.

use std::time::Duration;

use crate::generated::{LARGE_FILES, SMALL_FILES, Transcript};
use crate::hook;
use crate::live::Session;
use crate::measure::{Cost, median_of, row};
use crate::model::Model;
use crate::support::Sandbox;

const LINEAR: &str = "At most ten times";
const FLAT: &str = "No slower";
const USUAL_TURNS: usize = 40;

pub fn measure() {
    let model = Model::start(Duration::ZERO);
    let review = |sessions: usize, turns: usize, functions: usize| {
        let sandbox = Sandbox::new();
        let cost = add(&sandbox, &model, sessions, turns, functions);
        (sandbox, cost)
    };
    let tenfold =
        |work: &str, cost: &dyn Fn(usize) -> Cost| compare(work, LINEAR, [1, 10].map(cost));
    row("`syk review`, one turn, new store", "", median_of(11, || review(1, 1, SMALL_FILES).1));
    tenfold("`syk review`, a 2 MB session, then 20 MB", &|n| {
        review(1, n * USUAL_TURNS, LARGE_FILES).1
    });
    tenfold("`syk review`, 500 turns in a session, then 5,000", &|n| {
        review(1, n * 500, SMALL_FILES).1
    });
    tenfold("`syk review`, 500 one-turn sessions, then 5,000", &|n| {
        review(n * 500, 1, SMALL_FILES).1
    });

    let stores =
        [10_000, 100_000].map(|reviews| review(reviews / USUAL_TURNS, USUAL_TURNS, SMALL_FILES));
    let [(small, filling_small), (full, filling_full)] = &stores;
    compare("`syk review`, 10,000 turns, then 100,000", LINEAR, [*filling_small, *filling_full]);
    let list = |sandbox: &Sandbox, words: &[&str]| median_of(11, || Cost::of_syk(sandbox, words));
    for command in ["notes", "stats"] {
        let costs = [small, full].map(|sandbox| list(sandbox, &[command, "--all"]));
        compare(
            &format!("`syk {command} --all`, 10,000 stored reviews, then 100,000"),
            LINEAR,
            costs,
        );
    }

    let empty = Sandbox::new();
    let [alone, beside] = [&empty, full].map(|sandbox| {
        sandbox.git(&["init"]);
        let mut transcript = Transcript::new(&sandbox.project(), LARGE_FILES);
        let file = transcript.save(&sandbox.root, USUAL_TURNS);
        model.review(sandbox, &file, 1);
        let listings = ["notes", "stats"].map(|command| list(sandbox, &[command]).to_string());
        let calls = Session::open(sandbox, transcript, file).measure_calls(sandbox);
        [&listings[..], &[calls, hook::times(sandbox)]].concat()
    });
    let works = ["`syk notes`", "`syk stats`", "A call over the link", "`syk hook codex`"];
    for (work, (alone, beside)) in works.iter().zip(alone.into_iter().zip(beside)) {
        let work = format!("{work} in one repository, then beside 100,000 stored reviews");
        row(work, FLAT, format!("{alone} → {beside}"));
    }
}

/// Reviews new sessions of a project other than the sandbox's own.
fn add(sandbox: &Sandbox, model: &Model, sessions: usize, turns: usize, functions: usize) -> Cost {
    for _ in 0..sessions {
        Transcript::new(&sandbox.root.join("other"), functions).save(&sandbox.home(), turns);
    }
    model.review(sandbox, &sandbox.home(), 16)
}

fn compare(work: &str, target: &str, [small, large]: [Cost; 2]) {
    row(work, target, format!("{small} → {large}"));
}
