//! `syk`: commands, reports and host adapters. They forward and draw; the reviewer decides.

mod commands;
mod eval;
mod hosts;
mod report;
mod serve;
mod setup;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tracing_subscriber::EnvFilter;

/// Tells you when a coding agent's change is held up by a workaround.
#[derive(Parser)]
#[command(name = "syk", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Review saved sessions or a git change; with no arguments, this project's latest session
    Review(Box<commands::review::Args>),
    /// List the notes for this repository, or dismiss or restore one
    Notes(commands::notes::Args),
    /// Count outcomes, tokens and what became of notes, by model and over time
    Stats(commands::stats::Args),
    /// List the turns of saved sessions and say which would be reviewed, with no model
    Turns(commands::turns::Args),
    /// Print the exact prompt for one turn
    Prompt(commands::prompt::Args),
    /// Show how the agent's reading of you changed over a session
    Intent(commands::intent::Args),
    /// List what the agent assumed, decided and left undone
    Ledger(commands::ledger::Args),
    /// Delete stored sessions, with their notes, intents and ledger entries
    Forget(commands::forget::Args),
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Hosts(hosts::Command),
    #[command(flatten)]
    Serve(serve::Command),
    #[command(flatten)]
    Eval(eval::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Review(args) => args.run(),
            Self::Notes(args) => args.run(),
            Self::Stats(args) => args.run(),
            Self::Turns(args) => args.run(),
            Self::Prompt(args) => args.run(),
            Self::Intent(args) => args.run(),
            Self::Ledger(args) => args.run(),
            Self::Forget(args) => args.run(),
            Self::Setup(command) => command.run(),
            Self::Hosts(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Eval(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "syk", &mut script);
                io::Write::write_all(&mut io::stdout(), &script)?;
                Ok(ExitCode::SUCCESS)
            }
        }
    }
}

fn main() -> ExitCode {
    if let Ok(filter) = EnvFilter::try_from_env("SYK_LOG") {
        tracing_subscriber::fmt().with_env_filter(filter).with_writer(anstream::stderr).init();
    }
    Cli::parse().command.run().unwrap_or_else(|error| match error.downcast_ref::<io::Error>() {
        // The reader, such as `head`, has all that it wants.
        Some(cause) if cause.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        _ => {
            terminal::error(format_args!("{error:#}"));
            commands::BAD_INPUT.into()
        }
    })
}
