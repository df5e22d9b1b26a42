//! Prints the table in docs/speed.md, measured through the real binary. Linux only.

mod batch;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/link/client.rs"]
mod client;
mod generated;
mod growth;
mod history;
mod hook;
mod live;
mod measure;
mod model;
mod samples;
#[path = "../../tests/support/sandbox.rs"]
mod support;

use std::fs;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use self::samples::Samples;

#[derive(Parser)]
struct Args {
    /// The absolute path of a folder of Claude Code transcripts. They are only copied
    transcripts: PathBuf,
    /// [default: all of them]
    parts: Vec<Part>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    History,
    Batch,
    Live,
    Hook,
    Growth,
}

fn main() {
    let Args { transcripts, parts, .. } = Args::parse();
    let samples = Samples::find(&transcripts);
    eprint!("Load average: {}", fs::read_to_string("/proc/loadavg").unwrap());
    println!("| Work | Target | Measured |\n|---|---|---|");
    for part in if parts.is_empty() { Part::value_variants() } else { &parts } {
        match part {
            Part::History => history::measure(&samples),
            Part::Batch => batch::measure(&samples),
            Part::Live => live::measure(),
            Part::Hook => hook::measure(),
            Part::Growth => growth::measure(),
        }
    }
}
