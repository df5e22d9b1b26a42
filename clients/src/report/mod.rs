//! Reports to pass on. Withheld notes are counted in them and never quoted.

mod excerpt;
mod markdown;
mod page;
mod sarif;

use std::collections::BTreeMap;

use syk_prompt::{mask, printable};
use syk_reviewer::history::{ExplainedNote, History, SessionHistory};
use syk_reviewer::store::{Dismissal, NoteState, Review};

use crate::terminal::counted;

const TITLE: &str = "Shouldn’t you know?";
const STALE: &str = "the code it names is gone";
const RECORDED: &str = "recorded reply";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Html,
    #[value(alias = "md")]
    Markdown,
    Sarif,
}

pub fn render(format: Format, history: &History) -> anyhow::Result<String> {
    Ok(match format {
        Format::Html => page::render(history)?,
        Format::Markdown => markdown::render(history)?,
        Format::Sarif => sarif::render(history)?,
    })
}

/// A repository's notes. Its stale ones make a group of their own, after all current groups.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group<'a> {
    is_stale: bool,
    repository: Option<&'a str>,
}

type ByFile<'a> = BTreeMap<Option<&'a str>, Vec<&'a ExplainedNote>>;

fn grouped(history: &History) -> BTreeMap<Group<'_>, ByFile<'_>> {
    let mut groups: BTreeMap<Group, ByFile> = BTreeMap::new();
    for explained in history.shown() {
        let listed = &explained.listed;
        let repository = listed.session.repository.as_deref();
        let files = groups.entry(Group { is_stale: listed.is_stale, repository }).or_default();
        let path = listed.location.as_ref().map(|location| location.path.as_str());
        files.entry(path).or_default().push(explained);
    }
    groups
}

/// Outside text with no secrets or control characters, still to be escaped for its format.
fn clean(text: &str) -> String {
    mask(&printable(text))
}

/// The last part of a repository's path, from whichever platform.
fn repository_title(repository: Option<&str>) -> String {
    let last = |path: &str| path.rsplit(['/', '\\']).find(|part| !part.is_empty()).map(clean);
    repository.and_then(last).unwrap_or_else(|| "No repository".to_owned())
}

fn short_id(session: &str) -> String {
    clean(session).chars().take(13).collect()
}

fn state_title(state: NoteState) -> &'static str {
    match state {
        NoteState::Dismissed(Dismissal::NotUseful) => "dismissed as not useful",
        NoteState::Dismissed(Dismissal::Intended) => "dismissed as intended",
        _ => state.name(),
    }
}

fn is_recorded(review: &Review) -> bool {
    review.call.as_ref().is_some_and(|call| call.recorded)
}

fn model_title(review: &Review) -> Option<String> {
    review.call.as_ref().map(|call| clean(call.answered_by.as_ref().unwrap_or(&call.model)))
}

/// What a reader must know before taking few notes for good news.
fn caveats(history: &History) -> Vec<String> {
    let reviews = history.sessions.iter().flat_map(|session| &session.reviews);
    let recorded = reviews.filter(|(_, review)| is_recorded(review)).count();
    let waiting = history.sessions.iter().map(SessionHistory::waiting).sum();
    let caveats = [
        (history.outcomes().failed, "went unjudged because the review failed"),
        (waiting, "had no review yet"),
        (recorded, "used recorded replies, replayed without asking a model"),
    ];
    let that_apply = caveats.into_iter().filter(|(turns, _)| *turns > 0);
    that_apply.map(|(turns, what)| format!("{} {what}.", counted(turns, "turn"))).collect()
}
