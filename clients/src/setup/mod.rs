//! `syk install`, `syk uninstall` and `syk doctor`.
//!
//! An agent's settings are only ever changed through its own plugin commands.

mod bundle;
mod claude_code;
mod codex;
mod doctor;
mod host;
mod mods;
mod program;

use std::io::Write;
use std::process::ExitCode;

use syk_reviewer::Home;

pub use mods::{Mod, Mods};

use self::bundle::Bundle;
use self::host::Host;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add syk to an agent, or bring it up to date
    Install(Target),
    /// Take syk out of an agent; stored notes are kept
    Uninstall(Target),
    /// Check the agents, the mods, the store and the model, and name each fix
    Doctor,
}

#[derive(clap::Args)]
pub struct Target {
    host: Host,
    /// [default: all of them]
    #[arg(value_name = "MOD")]
    mods: Vec<Mod>,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::locate()?;
        let report = match self {
            Self::Install(Target { host, mods }) => install(&home, host, &Mods::named(mods))?,
            Self::Uninstall(Target { host, mods }) => uninstall(&home, host, &Mods::named(mods))?,
            Self::Doctor => return doctor::run(&home),
        };
        let mut out = terminal::out();
        for paragraph in report {
            writeln!(out, "{}", terminal::paragraph(&paragraph, ""))?;
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Brings installed Claude Code mods up to this binary's version, from their next load on. Codex's
/// plugin holds no logic to bring up to date.
pub fn refresh(home: &Home) -> anyhow::Result<()> {
    let bundle = Bundle::new(home, Host::ClaudeCode);
    if bundle.folder().exists() {
        bundle.write()?;
    }
    Ok(())
}

fn install(home: &Home, host: Host, mods: &Mods) -> anyhow::Result<Vec<String>> {
    let plugins = host.plugins(home)?;
    plugins.program().supported_version()?;
    plugins.add(mods)?;
    let mut report = vec![format!("Installed in {host}: {}.", plugins.installed()?)];
    report.extend(plugins.next_steps(mods));
    report.extend(plugins.obstacles()?.iter().map(ToString::to_string));
    Ok(report)
}

fn uninstall(home: &Home, host: Host, mods: &Mods) -> anyhow::Result<Vec<String>> {
    let plugins = host.plugins(home)?;
    let installed = plugins.installed()?;
    let kept = installed.without(mods);
    let removed = installed.without(&kept);
    match kept.is_empty() {
        true => plugins.remove_all()?,
        false => plugins.remove(&removed)?,
    }
    Ok(match removed.is_empty() {
        true => vec![format!("Nothing to remove from {host}.")],
        false => vec![
            format!("Removed from {host}: {removed}."),
            "Stored notes are kept. `syk forget --all` deletes them.".to_owned(),
        ],
    })
}
