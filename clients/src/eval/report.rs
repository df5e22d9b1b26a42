//! `syk eval report` and `syk eval compare`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::ValueEnum;
use syk_evals::report::{Comparison, Report};
use syk_evals::run::Run;

use super::{html, text};
use crate::terminal;

#[derive(clap::Args)]
pub struct ReportArgs {
    /// A run file
    #[arg(default_value = "run.json")]
    run: PathBuf,
    /// [default: by the name of --output, or else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// In the text report, also show each case with its note and grade
    #[arg(long)]
    notes: bool,
}

#[derive(clap::Args)]
pub struct CompareArgs {
    /// The run to compare against
    first: PathBuf,
    /// The run with the change
    second: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

impl ReportArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let run = Run::load(&self.run)?;
        let report = Report::of(&run);
        let mut out: Box<dyn Write> = match &self.output {
            Some(file) => Box::new(anstream::AutoStream::never(super::create(file)?)),
            None => Box::new(terminal::out()),
        };
        match self.format() {
            Format::Text => text::report(&mut out, &report, self.notes)?,
            Format::Json => terminal::json_line(&mut out, &report)?,
            Format::Html => out.write_all(html::page(&report)?.as_bytes())?,
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }

    fn format(&self) -> Format {
        let by_name = || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.json.then_some(Format::Json).or(self.format).or_else(by_name).unwrap_or(Format::Text)
    }
}

impl CompareArgs {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (first, second) = (Run::load(&self.first)?, Run::load(&self.second)?);
        let comparison = Comparison::of(&first, &second);
        ensure!(
            !comparison.sets.is_empty(),
            "the runs share no case; run both on the same --cases"
        );
        let mut out = terminal::out();
        if self.json {
            terminal::json_line(&mut out, &comparison)?;
        } else {
            text::comparison(&mut out, &comparison)?;
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}
