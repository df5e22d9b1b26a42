//! Outcomes over time, and turn by turn in each session, as the page's template takes them.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use minijinja::value::Serde;
use minijinja::{Value, context};
use syk_reviewer::history::{History, Outcomes, Period, SessionHistory};
use syk_reviewer::store::Review;

use super::{local, notes, repository};
use crate::report::{clean, is_recorded, short_id};

/// As many as a phone can draw.
const MOST_COLUMNS: usize = 60;

/// A column for each period up to the latest session's. A single column would say nothing.
pub fn chart(history: &History) -> Option<Value> {
    let times = history.sessions.iter().map(|session| session.info.active);
    let period = Period::spanning(times, MOST_COLUMNS as i64 - 1);
    let mut counts: BTreeMap<Date, Outcomes> = BTreeMap::new();
    for session in &history.sessions {
        counts.entry(period.start(session.info.active)).or_default().extend(session.outcomes());
    }
    let (first, last) = (counts.keys().next()?, counts.keys().next_back()?);
    let starts = last.series(-period.length()).take_while(|start| start >= first);
    let label = if period == Period::Month { "%b %Y" } else { "%-d %b %Y" };
    let column = |start: Date| {
        let outcomes = counts.get(&start).copied().unwrap_or_default();
        context! { label => start.strftime(label).to_string(), outcomes => Serde(outcomes.named()) }
    };
    let mut columns: Vec<Value> = starts.take(MOST_COLUMNS).map(column).collect();
    columns.reverse();
    let tallest = counts.values().map(Outcomes::total).max().filter(|turns| *turns > 0)?;
    (columns.len() > 1).then(|| context! { period => period.to_string(), tallest, columns })
}

/// Newest first.
pub fn sessions(history: &History) -> Vec<Value> {
    let notes = history.shown().map(|shown| &shown.listed.note);
    let note_ids: HashMap<_, _> = notes.map(|note| (&note.review.turn, note.id)).collect();
    let turn = |(number, review): &(usize, Review)| {
        context! {
            number => *number,
            outcome => review.outcome.name(),
            reason => clean(&review.outcome.reason()),
            note => note_ids.get(&review.turn).copied(),
            is_recorded => is_recorded(review),
        }
    };
    let session = |session: &SessionHistory| {
        context! {
            id => short_id(&session.info.id),
            agent => session.info.agent.to_string(),
            repository => repository(session.info.repository.as_deref()),
            time => local(session.info.active, "%-d %b %Y, %R"),
            outcomes => Serde(session.outcomes().collect::<Outcomes>().named()),
            turns => Vec::from_iter(session.reviews.iter().map(turn)),
            intents => Vec::from_iter(session.intents.iter().map(notes::intent)),
            ledger => notes::ledger(&session.ledger),
        }
    };
    history.sessions.iter().rev().map(session).collect()
}
