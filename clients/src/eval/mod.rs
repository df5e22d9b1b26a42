//! `syk eval`.

mod add;
mod cases;
mod grade;
mod html;
mod model;
mod report;
mod run;
mod text;

use std::fs::File;
use std::path::Path;
use std::process::ExitCode;

use anyhow::ensure;
use syk_evals::run::Run;

use crate::commands::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Measure the reviewer on cases whose flaws are known
    #[command(subcommand)]
    Eval(Box<Action>),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Put cases to the reviewer, and record its replies in a run file
    Run(run::Args),
    /// Have a model grade the notes of one or more runs
    Grade(grade::Args),
    /// Show a run's figures, with intervals and baselines
    Report(report::ReportArgs),
    /// Compare two runs case by case
    Compare(report::CompareArgs),
    /// Judge a run's recorded replies again by today's checks, with no model
    Rescore(run::RescoreArgs),
    /// Turn one of your own turns into a case
    Add(add::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Eval(action) = self;
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            match *action {
                Action::Run(args) => args.run().await,
                Action::Grade(args) => args.run().await,
                Action::Report(args) => args.run(),
                Action::Compare(args) => args.run(),
                Action::Rescore(args) => args.run().await,
                Action::Add(args) => args.run(),
            }
        })
    }
}

/// For an export or a report. These can be made again and a run cannot, so none is overwritten.
fn create(path: &Path) -> anyhow::Result<File> {
    let is_run = path.is_file() && Run::load(path).is_ok();
    ensure!(!is_run, "{} holds a run, and would be overwritten; name another file", path.display());
    output::create(path)
}
