//! `syk intent`.

use std::io::{self, Write};
use std::process::ExitCode;

use serde_json::json;
use syk_reviewer::claims::intent_changes;
use syk_reviewer::store::IntentVersion;
use syk_reviewer::{Home, Store};

use super::scope::ScopeArgs;
use crate::terminal::{self, BOLD, DIM};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: ScopeArgs,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let store = Store::open(&Home::locate()?)?;
        let Some(session) = self.scope.latest(&store)? else { return Ok(ExitCode::SUCCESS) };
        let intents = store.intents(&store.branch(&session.id)?)?;
        if intents.all().next().is_none() {
            terminal::remark(format_args!(
                "The agent recorded no intent in session {}. `syk install` adds mental-model.",
                session.id
            ));
        }

        let mut out = terminal::out();
        let mut previous: Option<&IntentVersion> = None;
        for version in intents.all() {
            let changes = previous.map(|was| intent_changes(&was.intent, &version.intent));
            let changed: Vec<&str> = changes.iter().flatten().map(|change| change.field).collect();
            if self.json {
                let row = json!({
                    "session": session.id,
                    "version": version.version,
                    "turn": version.turn,
                    "want": version.intent.want,
                    "in_their_head": version.intent.in_their_head,
                    "changed": changed,
                    "current": intents.current.as_ref() == Some(version),
                    "time": version.written,
                });
                terminal::json_line(&mut out, &row)?;
            } else {
                write_version(&mut out, version, previous, &changed)?;
            }
            previous = Some(version);
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }
}

/// A field that stayed the same is left out, so that what remains is the drift.
fn write_version(
    out: &mut impl Write,
    IntentVersion { version, turn, intent, .. }: &IntentVersion,
    previous: Option<&IntentVersion>,
    changed: &[&str],
) -> io::Result<()> {
    let changed = match changed {
        [] => String::new(),
        fields => format!(", changed: {}", fields.join(" and ")),
    };
    writeln!(out, "{BOLD}v{version}{BOLD:#} {DIM}turn {turn}{changed}{DIM:#}")?;
    let was = previous.map(|previous| &previous.intent);
    for (label, now, was) in [
        ("Want:", &intent.want, was.map(|was| &was.want)),
        ("Knows:", &intent.in_their_head, was.map(|was| &was.in_their_head)),
    ] {
        if was != Some(now) {
            writeln!(out, "{}", terminal::paragraph(&format!("{label} {now}"), "  "))?;
        }
    }
    Ok(())
}
