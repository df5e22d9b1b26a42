//! `syk serve`.

use std::process::ExitCode;
use std::time::Duration;

use syk_reviewer::{Home, live};

/// Time to delete snapshots and stop a model's process. Claude Code kills us after half a second.
const SHUTDOWN: Duration = Duration::from_millis(300);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve a host, such as Claude Code's mods, over JSON-RPC
    Serve {
        /// Speak on standard input and output, one message a line
        #[arg(long, required = true)]
        stdio: bool,
    },
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::locate()?;
        if let Err(error) = crate::setup::refresh(&home) {
            tracing::warn!("the installed mods were not brought up to date: {error:#}");
        }
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(async {
            tokio::select! {
                served = live::serve(home, tokio::io::stdin(), tokio::io::stdout()) => served,
                terminated = terminated() => terminated,
            }
        });
        runtime.shutdown_timeout(SHUTDOWN);
        served?;
        Ok(ExitCode::SUCCESS)
    }
}

async fn terminated() -> std::io::Result<()> {
    cfg_select! {
        unix => {
            use tokio::signal::unix::{SignalKind, signal};
            signal(SignalKind::terminate())?.recv().await;
            Ok(())
        }
        _ => tokio::signal::ctrl_c().await,
    }
}
