//! The agents that syk installs into, and what it needs from each.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use strum::{Display, VariantArray};
use syk_reviewer::Home;
use syk_reviewer::transcript::Agent;

use super::Mods;
use super::claude_code::ClaudeCode;
use super::codex::Codex;
use super::program::Program;

/// The name of our marketplace in every agent.
pub const MARKETPLACE: &str = "syk";
/// The plugin in it that leads to this binary.
pub const MAIN_PLUGIN: &str = "syk@syk";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Display, VariantArray)]
pub enum Host {
    #[strum(to_string = "Claude Code")]
    ClaudeCode,
    Codex,
}

/// Our plugins in one agent.
pub trait Plugins {
    fn program(&self) -> &Program;

    fn installed(&self) -> Result<Mods>;

    /// Also brings the mods that were there up to date.
    fn add(&self, mods: &Mods) -> Result<()>;

    /// Some mod stays installed.
    fn remove(&self, mods: &Mods) -> Result<()>;

    /// Takes out all that `add` put in, or whatever is left of it.
    fn remove_all(&self) -> Result<()>;

    /// What the user should know just after installing `mods`.
    fn next_steps(&self, mods: &Mods) -> Vec<String>;

    /// What keeps the installed mods from working.
    fn obstacles(&self) -> Result<Vec<Obstacle>>;
}

pub struct Obstacle {
    pub problem: String,
    pub fix: String,
}

impl Host {
    pub fn agent(self) -> Agent {
        match self {
            Self::ClaudeCode => Agent::ClaudeCode,
            Self::Codex => Agent::Codex,
        }
    }

    pub fn program_name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude",
            Self::Codex => "codex",
        }
    }

    /// For Claude Code, the first with mods. For Codex, the first that syk was tested with.
    pub fn oldest_version(self) -> [u32; 3] {
        match self {
            Self::ClaudeCode => [2, 1, 287],
            Self::Codex => [0, 177, 0],
        }
    }

    pub fn plugins(self, home: &Home) -> Result<Box<dyn Plugins>> {
        let (program, home, binary) = (Program::find(self)?, home.clone(), own_path()?);
        Ok(match self {
            Self::ClaudeCode => Box::new(ClaudeCode { program, home, binary }),
            Self::Codex => Box::new(Codex { program, home, binary }),
        })
    }

    /// For the problems that a fresh install mends.
    pub fn reinstall(self, mods: &Mods, problem: impl Into<String>) -> Obstacle {
        let named = if *mods == Mods::all() { Vec::new() } else { mods.names() };
        let arguments = [&[self.agent().to_string().as_str()], named.as_slice()].concat().join(" ");
        Obstacle { problem: problem.into(), fix: format!("Run `syk install {arguments}`.") }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.problem, self.fix)
    }
}

pub fn is_same_file(one: impl AsRef<Path>, other: impl AsRef<Path>) -> bool {
    let resolved = dunce::canonicalize(one).ok();
    resolved.is_some() && resolved == dunce::canonicalize(other).ok()
}

/// A link on PATH is preferred to its target, which a package manager may move at an upgrade.
fn own_path() -> Result<String> {
    let running = std::env::current_exe().context("cannot find the running syk binary")?;
    let linked = which::which("syk").ok().filter(|found| is_same_file(found, &running));
    let path = std::path::absolute(linked.unwrap_or(running))?;
    let text = path.to_str().map(str::to_owned);
    text.with_context(|| format!("{} is not UTF-8; move syk to another folder", path.display()))
}
