//! Timing, and the rows of the table.

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::fs;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::{SYK, Sandbox};

pub const MB: usize = 1_000_000;

/// What one process took.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Cost {
    pub time: Duration,
    pub megabytes: f64,
}

impl Cost {
    pub fn of_syk(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        Self::of(sandbox, SYK, arguments)
    }

    /// GNU time reads the peak, since a child of this process would start with this one's.
    pub fn of(sandbox: &Sandbox, program: impl AsRef<OsStr>, arguments: &[&str]) -> Self {
        let report = sandbox.root.join("peak");
        let mut command = sandbox.command(which::which("time").expect("GNU time is needed"));
        command.args(["--format=%M", "--output"]).arg(&report).arg(program).args(arguments);
        let (time, output) = timed(|| command.stdout(Stdio::null()).output().unwrap());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Self { time, megabytes: megabytes(&fs::read_to_string(report).unwrap()) }
    }
}

impl Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {:.0} MB", brief(self.time), self.megabytes)
    }
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let started = Instant::now();
    let result = work();
    (started.elapsed(), result)
}

pub fn median<T: PartialOrd>(values: impl IntoIterator<Item = T>) -> T {
    let mut values = Vec::from_iter(values);
    values.sort_by(|a, b| a.partial_cmp(b).unwrap());
    values.swap_remove(values.len() / 2)
}

pub fn median_of<T: PartialOrd>(runs: usize, run: impl FnMut() -> T) -> T {
    median(std::iter::repeat_with(run).take(runs))
}

pub fn megabytes(kibibytes: &str) -> f64 {
    kibibytes.trim().parse::<f64>().unwrap() * 1024.0 / MB as f64
}

pub fn brief(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        ms @ ..1.0 => format!("{ms:.2} ms"),
        ms @ ..10.0 => format!("{ms:.1} ms"),
        ms @ ..1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.1} s", ms / 1000.0),
    }
}

pub fn row(work: impl Display, target: &str, measured: impl Display) {
    println!("| {work} | {target} | {measured} |");
}
