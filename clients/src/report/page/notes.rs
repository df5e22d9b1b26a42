//! The notes as the page's template takes them.

use minijinja::value::Serde;
use minijinja::{Error, Template, Value, context};
use syk_prompt::{FileDiff, identifiers_of, spans};
use syk_reviewer::claims::by_kind;
use syk_reviewer::history::{DiffLine, ExplainedNote, History, LineKind, diff_lines};
use syk_reviewer::store::{EntryState, IntentVersion, StoredEntry};

use super::highlight::tokens;
use super::repository;
use crate::report::excerpt::{Excerpt, uses_any};
use crate::report::{clean, grouped, is_recorded, model_title, short_id, state_title};

const DIFF_RADIUS: usize = 9;
/// Further files are only listed, which keeps a page of many notes light.
const MOST_DIFFS: usize = 4;

/// Each note is drawn as soon as it is described, since its description dwarfs its HTML.
pub fn groups(history: &History, card: &Template) -> Result<Vec<Value>, Error> {
    let mut groups = Vec::new();
    for (group, by_file) in grouped(history) {
        let mut files = Vec::new();
        for (path, notes) in by_file {
            let cards =
                notes.into_iter().map(|shown| card.render(context! { note => note(shown) }));
            let cards = Value::from_safe_string(cards.collect::<Result<_, _>>()?);
            files.push(context! { path => path.map(clean), cards });
        }
        let repository = repository(group.repository);
        groups.push(context! { repository, is_stale => group.is_stale, files });
    }
    Ok(groups)
}

pub fn intent(IntentVersion { version, turn, intent, .. }: &IntentVersion) -> Value {
    context! {
        version => *version,
        turn => *turn,
        want => prose(&intent.want),
        in_their_head => prose(&intent.in_their_head),
    }
}

pub fn ledger(entries: &[StoredEntry]) -> Vec<Value> {
    let entries = by_kind(entries).flat_map(|(_, entries)| entries);
    let shown = |StoredEntry { turn, entry, state, .. }: &StoredEntry| {
        context! {
            kind => entry.kind.title(),
            turn => *turn,
            text => prose(&entry.text),
            why => entry.why.as_deref().map(prose),
            is_closed => *state == EntryState::Closed,
        }
    };
    entries.map(shown).collect()
}

fn note(explained: &ExplainedNote) -> Value {
    let ExplainedNote { listed, evidence, .. } = explained;
    let (note, location) = (&listed.note, listed.location.as_ref());
    let names = identifiers_of(note.text());
    let location_in = |file: &FileDiff| location.filter(|location| location.path == file.path);
    let is_named = |file: &FileDiff| uses_any(&file.diff, &names);
    let (mut drawn, mut others): (Vec<_>, Vec<_>) =
        evidence.diffs.iter().partition(|file| location_in(file).is_some() || is_named(file));
    drawn.sort_by_key(|file| location_in(file).is_none());
    others.extend(drawn.drain(MOST_DIFFS.min(drawn.len())..));
    let draw = |file| diff(file, location_in(file).and_then(|location| location.line), &names);
    context! {
        id => note.id,
        text => prose(note.text()),
        state => note.state.name(),
        state_title => state_title(note.state),
        line => location.and_then(|location| location.line),
        agent => listed.session.agent.to_string(),
        session => short_id(&listed.session.id),
        turn => note.turn,
        repository => repository(listed.session.repository.as_deref()),
        is_stale => listed.is_stale,
        model => model_title(&note.review),
        is_recorded => is_recorded(&note.review),
        request => clean(evidence.request.trim()),
        intent => explained.intent.as_ref().map(intent),
        ledger => ledger(&explained.ledger),
        diffs => Vec::from_iter(drawn.into_iter().map(draw)),
        other_files => Vec::from_iter(others.into_iter().map(|file| clean(&file.path))),
    }
}

fn diff(file: &FileDiff, pointed_at: Option<usize>, names: &[String]) -> Value {
    let text = clean(&file.diff);
    let count = |kind| diff_lines(&text).filter(|line| line.kind == kind).count();
    let line = |line: DiffLine| {
        context! {
            kind => Serde(line.kind),
            number => line.number,
            is_pointed_at => pointed_at.is_some() && line.number == pointed_at,
            tokens => Serde(tokens(line.text, names)),
        }
    };
    let lines = |lines: Vec<DiffLine>| Vec::from_iter(lines.into_iter().map(line));
    let Excerpt { before, around, after } = Excerpt::new(&text, pointed_at, names, DIFF_RADIUS);
    context! {
        path => clean(&file.path),
        added => count(LineKind::Added),
        removed => count(LineKind::Removed),
        before => lines(before),
        around => lines(around),
        after => lines(after),
    }
}

fn prose(text: &str) -> Vec<Value> {
    let text = clean(text);
    spans(&text)
        .into_iter()
        .map(|span| context! { text => span.text, is_code => span.is_code })
        .collect()
}
