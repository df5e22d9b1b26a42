//! `syk watch`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use jiff::ZonedDateTime;
use serde_json::{Value, json};
use syk_prompt::{Outcome, Skip};
use syk_reviewer::beside::{Item, News, Watch, model_for};
use syk_reviewer::model::ModelSpec;
use syk_reviewer::store::{NoteId, Review};
use syk_reviewer::transcript::Agent;
use syk_reviewer::{Config, Home, Store};

use crate::terminal::{self, BAD, BOLD, DIM, NOTICE};

const INDENT: &str = "  ";

#[derive(clap::Args)]
pub struct Args {
    /// Follow the sessions begun in this folder or under it [default: the current checkout]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The model to ask [default: the one in config.toml, or else each session's own vendor]
    #[arg(long)]
    model: Option<ModelSpec>,
    /// The model's address; for OpenAI it ends in /v1
    #[arg(long, value_name = "URL", requires = "model")]
    base_url: Option<String>,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let home = Home::locate()?;
        let project = self.project()?;
        let config = Config::load(&home)?.naming(self.model, self.base_url);
        if config.model.is_some() {
            // A missing key is better found now than at the first edit.
            model_for(&config, Agent::Other, None)?;
        }

        let mut watch = Watch::start(Store::open(&home)?, config, project.clone())?;
        terminal::remark(format_args!(
            "Watching {} for new turns. Ctrl-C stops.",
            project.display()
        ));
        let mut screen = Screen::default();
        loop {
            let found = tokio::select! {
                found = watch.next() => found?,
                // Returning, where the default would kill us, also ends a reviewer in flight.
                interrupted = tokio::signal::ctrl_c() => return Ok(interrupted?),
            };
            let mut out = terminal::out();
            for news in found {
                match news {
                    Ok(news) if self.json => terminal::json_line(&mut out, &row(&news))?,
                    Ok(news) => screen.draw(&mut out, &news)?,
                    Err(unreadable) => terminal::warn(unreadable),
                }
            }
            out.flush()?;
        }
    }

    fn project(&self) -> anyhow::Result<PathBuf> {
        let folder = self.project.clone().unwrap_or_else(|| ".".into());
        let folder = dunce::canonicalize(&folder)
            .with_context(|| format!("cannot find {}", folder.display()))?;
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let checkout = folder.ancestors().find(|above| above.join(".git").exists());
        Ok(checkout.filter(|_| self.project.is_none()).unwrap_or(&folder).to_owned())
    }
}

/// Draws news under a heading for its turn.
#[derive(Default)]
struct Screen {
    /// The session and turn of the latest heading.
    heading: Option<(String, usize)>,
}

impl Screen {
    fn draw(&mut self, out: &mut impl Write, news: &News) -> io::Result<()> {
        let Some(text) = text(&news.item) else { return Ok(()) };
        let News { agent, session, turn, .. } = news;
        let heading = Some((session.clone(), *turn));
        if self.heading != heading {
            let (time, session) = (ZonedDateTime::now().strftime("%R"), terminal::name(session));
            writeln!(out, "\n{BOLD}Turn {turn}{BOLD:#} {DIM}{time} {agent} {session}{DIM:#}")?;
            self.heading = heading;
        }
        writeln!(out, "{text}")
    }
}

fn text(item: &Item) -> Option<String> {
    match item {
        Item::Intent(version) => Some(format!(
            "{}\n{}",
            terminal::paragraph(&format!("Want: {}", version.intent.want), INDENT),
            terminal::paragraph(&format!("Knows: {}", version.intent.in_their_head), INDENT),
        )),
        Item::Entry(stored) => Some(terminal::paragraph(&super::entry_line(&stored.entry), INDENT)),
        Item::Edited(paths) => {
            let columns = terminal::width().saturating_sub(INDENT.len());
            let line = terminal::line(&format!("Changed {}", paths.join(", ")), columns);
            Some(format!("{INDENT}{DIM}{line}{DIM:#}"))
        }
        Item::Reviewed(review, note) => review_text(review, *note),
    }
}

fn review_text(review: &Review, note: Option<NoteId>) -> Option<String> {
    let cost = Some(review.usage()).filter(|usage| usage.input_tokens > 0);
    let cost = cost.map(|usage| terminal::spending(&usage));
    let (style, label) = match &review.outcome {
        Outcome::Noted(text) => {
            let details: Vec<String> =
                note.map(|id| format!("note {id}")).into_iter().chain(cost).collect();
            let title =
                format!("{NOTICE}Shouldn't you know?{NOTICE:#} {DIM}{}{DIM:#}", details.join(", "));
            return Some(format!("{INDENT}{title}\n{}", terminal::note(text, INDENT)));
        }
        Outcome::Skipped(Skip::NoEdits | Skip::Joined) => return None,
        Outcome::Silent | Outcome::Withheld(..) => (DIM, "No note"),
        Outcome::Skipped(_) => (DIM, "Not reviewed"),
        Outcome::Failed(_) => (BAD, "Review failed"),
    };
    let cost = cost.map(|cost| format!(" ({cost})")).unwrap_or_default();
    let line = terminal::paragraph(&format!("{label}: {}{cost}", review.outcome.reason()), INDENT);
    Some(format!("{style}{line}{style:#}"))
}

fn row(News { agent, session, turn, item }: &News) -> Value {
    let mut row = match item {
        Item::Intent(version) => json!({
            "event": "intent",
            "version": version.version,
            "want": version.intent.want,
            "in_their_head": version.intent.in_their_head,
        }),
        Item::Entry(stored) => json!({
            "event": "ledger",
            "id": stored.id,
            "kind": stored.entry.kind,
            "text": stored.entry.text,
            "why": stored.entry.why,
        }),
        Item::Edited(paths) => json!({"event": "edited", "edited": paths}),
        Item::Reviewed(review, note) => {
            let shown = matches!(review.outcome, Outcome::Noted(_));
            json!({
                "event": "review",
                "outcome": review.outcome.name(),
                "id": note.filter(|_| shown),
                "note": review.outcome.written().filter(|_| shown),
                "reason": review.outcome.reason(),
                "usage": review.call.as_ref().map(|call| call.usage),
            })
        }
    };
    row["agent"] = json!(agent);
    row["session"] = json!(session);
    row["turn"] = json!(turn);
    row
}
