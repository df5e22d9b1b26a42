//! `syk watch`, `syk hook` and `syk mcp`: for agents that cannot run the mods.

mod codex;
mod hook;
mod mcp;
mod watch;

use std::process::ExitCode;

use syk_prompt::LedgerEntry;
use syk_reviewer::Home;
use syk_reviewer::beside::work_off_queue;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Follow this project's agents from a second pane, and print notes as they come
    Watch(watch::Args),
    /// Serve the note and register_assumption tools to an MCP client, over standard input and output
    Mcp(mcp::Args),
    /// Answer one hook event on standard input; `syk install codex` sets this up
    Hook(hook::Args),
    /// Review the turns that a hook queued
    #[command(hide = true)]
    Work { session: String },
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Watch(args) => block_on(args.run())?,
            Self::Mcp(args) => block_on(args.run())?,
            Self::Hook(args) => args.run(),
            Self::Work { session } => block_on(work(&session))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn work(session: &str) -> anyhow::Result<()> {
    work_off_queue(&Home::locate()?, session).await.map_err(anyhow::Error::from_boxed)
}

fn block_on(task: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(task)
}

fn entry_line(LedgerEntry { kind, text, why }: &LedgerEntry) -> String {
    let why = why.as_ref().map(|why| format!(" (why: {why})")).unwrap_or_default();
    format!("{}: {text}{why}", kind.title())
}
