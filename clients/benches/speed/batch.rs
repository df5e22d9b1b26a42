//! How close `syk review` comes to keeping every job waiting on the model.

use std::collections::HashMap;
use std::time::Duration;

use crate::generated::{SMALL_FILES, Transcript};
use crate::measure::{MB, brief, row};
use crate::model::Model;
use crate::samples::Samples;
use crate::support::Sandbox;

pub fn measure(samples: &Samples) {
    for jobs in [16, 64] {
        let sandbox = Sandbox::new();
        for _ in 0..jobs * 4 {
            Transcript::new(&sandbox.project(), SMALL_FILES).save(&sandbox.home(), 5);
        }
        run("generated", &sandbox, jobs, Duration::from_millis(200));
    }
    for jobs in [16, 64] {
        let sandbox = Sandbox::new();
        samples.copy(&sandbox.home(), jobs * 4 * MB);
        run("real", &sandbox, jobs, Duration::from_secs(1));
    }
}

fn run(kind: &str, sandbox: &Sandbox, jobs: usize, latency: Duration) {
    let folder = sandbox.home();
    let cost = Model::start(latency).review(sandbox, &folder, jobs);
    let mut by_file = HashMap::<_, usize>::new();
    for turn in sandbox.syk(&["review", "--json", folder.to_str().unwrap()]).succeeded().rows() {
        *by_file.entry(turn["file"].clone()).or_default() +=
            usize::from(turn["outcome"] != "skipped");
    }
    let calls: usize = by_file.values().sum();
    // A session's turns go in order, so no run is shorter than its longest session.
    let rounds = calls.div_ceil(jobs).max(by_file.into_values().max().unwrap());
    let share = (latency * rounds as u32).div_duration_f64(cost.time) * 100.0;
    row(
        format!("Batch, {jobs} jobs, {calls} {kind} turns, {} a call", brief(latency)),
        "90% of the ideal rate",
        format!("{share:.0}%: {cost}"),
    );
}
