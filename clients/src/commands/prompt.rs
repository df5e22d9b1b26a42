//! `syk prompt`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use syk_prompt::triage;
use syk_reviewer::repository;
use syk_reviewer::review::Reviewer;
use syk_reviewer::{Config, Home, Store, transcript};

use super::selection::{ReadArgs, print_warnings};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A transcript, or - for standard input
    file: PathBuf,
    /// The turn's number, from 1 [default: the last that would be reviewed]
    #[arg(long, value_name = "N")]
    turn: Option<NonZeroUsize>,
    /// The most tokens in the prompt
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    #[command(flatten)]
    read: ReadArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::locate()?;
        let mut config = Config::load(&home)?;
        config.budget = self.budget.unwrap_or(config.budget);
        let session = transcript::read(&self.file, &self.read.options(&config))?;
        print_warnings(&session.warnings);
        let project = repository::rules(session.project())?;
        let index = match self.turn {
            Some(number) => number.get() - 1,
            None => (session.turns.iter().rposition(|turn| triage(turn, &project).is_ok()))
                .context("no turn in that session changed source; pick one with --turn")?,
        };
        let turns = terminal::counted(session.turns.len(), "turn");
        ensure!(
            index < session.turns.len(),
            "there is no turn {}: the session has {turns}",
            index + 1
        );
        if let Err(skip) = triage(&session.turns[index], &project) {
            terminal::warn(format_args!("this turn would not be reviewed: {skip}"));
        }

        let store = Store::open(&home)?;
        store.record(&session)?;
        let question = Reviewer::new(store, &config).question(&session, index)?;
        io::stdout().write_all(question.text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}
