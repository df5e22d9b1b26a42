//! `syk forget`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{bail, ensure};
use jiff::Timestamp;
use syk_reviewer::store::Scope;
use syk_reviewer::{Home, Store};

use super::scope::{ScopeArgs, moment, sessions};
use crate::terminal;

#[derive(clap::Args)]
#[command(mut_arg("project", |arg| arg.help("The repository that holds this folder")))]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// Only the sessions last active before then, such as 90d or 2027-01-31
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    older_than: Option<Timestamp>,
    /// Do not ask first, as syk does on a terminal
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let named = self.scope.named()?;
        ensure!(
            named.is_some() || self.older_than.is_some(),
            "say what to forget: --session ID, --project DIR, --older-than 90d or --all"
        );
        let store = Store::open(&Home::locate()?)?;
        let scope = Scope { active_before: self.older_than, ..named.unwrap_or_default() };
        let doomed = sessions(&store, &scope)?;
        let count = terminal::counted(doomed.len(), "session");
        let question = format!("Delete {count}, with their notes, intents and ledger entries?");
        if !self.yes && !doomed.is_empty() && terminal::confirm(&question)? == Some(false) {
            bail!("nothing was deleted");
        }
        store.forget(&doomed)?;
        writeln!(io::stdout(), "Forgot {count}.")?;
        Ok(ExitCode::SUCCESS)
    }
}
