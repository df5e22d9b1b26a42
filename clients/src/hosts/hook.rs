//! `syk hook`. Agents read a failing exit status as "block this" or "retry that", so nothing that
//! goes wrong here, a bad argument or a panic included, reaches the status.

use std::io::{self, Read, Write};
use std::process::{self, Command, Stdio};
use std::time::Duration;
use std::{env, panic, thread};

use anyhow::{Context, bail, ensure};
use syk_reviewer::model::REVIEWER_VARIABLE;

use super::codex;
use crate::setup::{Mod, Mods};
use crate::terminal;

/// An event holds a prompt or a tool's output, which agents keep far below this.
const MAX_EVENT_BYTES: u64 = 64 << 20;
/// The longest that the agent waits for us, as when a stopped process holds the store's lock.
const DEADLINE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(override_usage = "syk hook codex [MOD]...")]
pub struct Args {
    /// The agent, then the mods to act for [default: all of them]
    #[arg(allow_hyphen_values = true, value_name = "codex [MOD]")]
    words: Vec<String>,
}

impl Args {
    pub fn run(self) {
        // The agent that syk runs as its reviewer must not be reviewed in turn.
        if env::var_os(REVIEWER_VARIABLE).is_some() {
            return;
        }
        if let Ok(Err(error)) = panic::catch_unwind(|| self.answer()) {
            terminal::error(format_args!("{error:#}"));
        }
    }

    fn answer(&self) -> anyhow::Result<()> {
        thread::Builder::new().spawn(|| {
            thread::sleep(DEADLINE);
            terminal::error("gave up after a second; `syk review` catches up on missed turns");
            process::exit(0);
        })?;
        let Some(("codex", mods)) = self.words.split_first().map(|(host, rest)| (&**host, rest))
        else {
            bail!("the only agent with a hook is codex, as in `syk hook codex`");
        };
        let mods = mods.iter().map(|name| name.parse().with_context(|| format!("no mod {name:?}")));
        let mods = Mods::named(mods.collect::<Result<Vec<Mod>, _>>()?);

        let mut event = Vec::new();
        let size = io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut event)? as u64;
        ensure!(size <= MAX_EVENT_BYTES, "the event is over {} MiB", MAX_EVENT_BYTES >> 20);
        let event = serde_json::from_slice(&event).context("this is not a Codex hook event")?;
        if let Some(answer) = codex::answer(event, &mods) {
            let mut out = io::stdout().lock();
            terminal::json_line(&mut out, &answer)?;
            out.flush()?;
        }
        Ok(())
    }
}

/// The agent waits for whatever holds the hook's streams, and signals its process group.
pub fn start_worker(session: &str) -> anyhow::Result<()> {
    let mut worker = Command::new(env::current_exe()?);
    worker.args(["work", "--", session]);
    worker.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut worker, 0);
    worker.spawn().map(drop).context("cannot start the review")
}
