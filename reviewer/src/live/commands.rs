//! `/syk` and `/assumptions`.

use std::path::Path;
use std::sync::LazyLock;

use indicatif::HumanCount;
use regex::Regex;
use syk_prompt::{Outcome, printable};

use super::conversation::{Conversation, Status};
use super::peer::CallError;
use super::protocol::{Command, CommandName, Host, Style};
use super::view::counted;
use crate::Home;
use crate::claims::{LOG_FILE, ledger_markdown, write_ledger};
use crate::config::Config;
use crate::model::{ModelSpec, Usage};
use crate::review::Cap;
use crate::store::{Note, Review, StoredEntry, Switch};

type Result = std::result::Result<String, CallError>;

pub fn run(open: &Conversation, home: &Home, Command { name, args, cwd, host }: Command) -> Result {
    let args = args.trim();
    let (verb, rest) = args.split_once(char::is_whitespace).unwrap_or((args, ""));
    let switch = |switch, said: &str| {
        open.store().set_switch(switch, matches!(verb, "on" | "confine"))?;
        Ok::<_, CallError>(said.to_owned())
    };
    let markdown = match (name, verb, rest.trim()) {
        (CommandName::Syk, "", _) => summary(open, &Config::load(home)?, &host)?,
        (CommandName::Syk, "review", model) => review(open, model, host)?,
        (CommandName::Syk, "on", "") => switch(Switch::Reviews, "Reviews are on.")?,
        (CommandName::Syk, "off", "") => {
            switch(Switch::Reviews, "Reviews are off in every session until `/syk on`.")?
        }
        (CommandName::Syk, "allow", "") => switch(
            Switch::PresumedRules,
            "A model that you name is used unless the host reports data rules. \
             `/syk confine` undoes this.",
        )?,
        (CommandName::Syk, "confine", "") => switch(
            Switch::PresumedRules,
            "A model that you name is used only if the host reports that there are no data rules.",
        )?,
        (CommandName::Syk, ..) => {
            "Use `/syk` alone, or with `review [MODEL]`, `off`, `on`, `allow` or `confine`.".into()
        }
        (CommandName::Assumptions, "", _) => list_ledger(open)?,
        (CommandName::Assumptions, "write", path) => write(open, &cwd, path)?,
        (CommandName::Assumptions, "on", "") => switch(Switch::Ledger, "The ledger is on.")?,
        (CommandName::Assumptions, "off", "") => {
            switch(Switch::Ledger, "The ledger is off in every session until `/assumptions on`.")?
        }
        (CommandName::Assumptions, ..) => {
            "Use `/assumptions` alone, or with `write [PATH]`, `off` or `on`.".into()
        }
    };
    Ok(printable(&markdown))
}

fn review(open: &Conversation, model: &str, host: Host) -> Result {
    let named = Some(model).filter(|model| !model.is_empty()).map(str::parse::<ModelSpec>);
    Ok(match (named.transpose(), host.confinement(open.store())?) {
        (Err(error), _) => format!("Not reviewed: {error}"),
        (Ok(Some(spec)), Some(reason)) => format!("Not sent to `{spec}`, because {reason}."),
        (Ok(model), _) => {
            open.review_now(model, host);
            "Reviewing the latest edits.".to_owned()
        }
    })
}

fn summary(open: &Conversation, config: &Config, host: &Host) -> Result {
    let (store, branch) = (open.store(), open.branch());
    let state = if store.is_on(Switch::Reviews)? { "on" } else { "off" };
    let model = match (&config.model, host.confinement(store)?) {
        (None, _) => "this session's model".to_owned(),
        (Some(spec), None) => format!("`{spec}`"),
        (Some(spec), Some(reason)) => {
            format!("this session's model, not `{spec}`, because {reason}")
        }
    };
    let reviews = store.reviews(&branch)?;
    let allowance = Cap::Daily(config.daily).allowance();
    let (today, cap) = (store.spent(&allowance.account)?, allowance.limit);
    let [made, most_reviews, tokens, most_tokens] =
        [today.reviews, cap.reviews, today.tokens, cap.tokens].map(HumanCount);
    // The figures come last, where long notes cannot push them off the screen.
    let notes = store.notes(&branch)?.into_iter().filter(Note::was_shown).map(|note| {
        format!("**Turn {}, {}:** {}\n", note.turn, note.state.name(), literal(note.text()))
    });
    let figures = [
        format!("Reviews are {state}, by {model}."),
        format!("- Last turn: {}", last_turn(open, &reviews)),
        format!("- This session: {}", spending(&reviews)),
        format!(
            "- Today: {made} of {most_reviews} reviews, {tokens} of {most_tokens} uncached tokens"
        ),
    ];
    Ok(notes.chain(figures).collect::<Vec<_>>().join("\n"))
}

fn last_turn(open: &Conversation, reviews: &[(usize, Review)]) -> String {
    let progress = open.progress.lock();
    let latest = progress.branch.len();
    let stored = reviews.last().filter(|(turn, _)| *turn == latest).map(|(_, it)| &it.outcome);
    let described =
        |outcome: &Outcome| format!("{} ({})", outcome.name(), literal(&outcome.reason()));
    match (&progress.status, stored) {
        (Some((turn, Status::Ended(outcome))), _) if *turn == latest => described(outcome),
        (Some((turn, Status::Reviewing)), _) if *turn == latest => "being reviewed".to_owned(),
        (_, Some(outcome)) => described(outcome),
        (Some((_, Status::Reviewing)), None) => "waiting for an earlier review".to_owned(),
        _ if latest == 0 => "there has been none".to_owned(),
        _ => "not reviewed; `/syk review` reviews it now".to_owned(),
    }
}

fn spending(reviews: &[(usize, Review)]) -> String {
    let is_own_call =
        |it: &&Review| it.call.is_some() && !matches!(it.outcome, Outcome::Skipped(_));
    let calls: Vec<&Review> =
        reviews.iter().map(|(_, review)| review).filter(is_own_call).collect();
    let mut usage = Usage::default();
    calls.iter().for_each(|review| usage += review.usage());
    let Usage { input_tokens, cached_tokens, output_tokens, cost_usd } = usage;
    let [input, cached, output] = [input_tokens, cached_tokens, output_tokens].map(HumanCount);
    format!(
        "{}, {input} tokens in ({cached} cached), {output} out{}",
        counted(calls.len(), "review"),
        cost_usd.map_or_default(|dollars| format!(", ${dollars:.2}")),
    )
}

fn list_ledger(open: &Conversation) -> Result {
    let mut entries = open.claims()?.ledger()?;
    for StoredEntry { entry, .. } in &mut entries {
        entry.text = literal(&entry.text);
        entry.why = entry.why.as_deref().map(literal);
    }
    Ok(match entries.len() {
        0 => "The ledger has no entries in this session.".to_owned(),
        count => format!("This session's ledger ({count})\n\n{}", ledger_markdown(&entries)),
    })
}

fn write(open: &Conversation, cwd: &Path, path: &str) -> Result {
    let name = if path.is_empty() { LOG_FILE } else { path };
    let file = match name.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => cwd.join(name),
    };
    Ok(match write_ledger(&file, &open.info.id, &open.claims()?.ledger()?) {
        Ok(0) => format!("Nothing new to write to `{name}`."),
        Ok(1) => format!("Wrote 1 entry to `{name}`."),
        Ok(count) => format!("Wrote {count} entries to `{name}`."),
        Err(cause) => format!("Could not write `{name}`: {cause}"),
    })
}

/// A model's words as one paragraph of Markdown, in which only code names are marked up.
fn literal(text: &str) -> String {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\\`*_~\[\]<]").expect("the pattern is valid"));
    let marked_up = Style::Plain.quoting(text).into_iter().map(|span| match span.style {
        Style::Code => format!("`{}`", span.text),
        _ => MARK.replace_all(&span.text, r"\$0").into_owned(),
    });
    marked_up.collect()
}
