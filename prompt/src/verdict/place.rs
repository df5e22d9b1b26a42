//! Ties a note to the changed lines that it is about.

use std::cell::LazyCell;
use std::cmp::Reverse;

use super::names::{MOST_NAMES, identifiers_of};
use super::repeat::Topic;
use crate::code::{Block, ChangedFile, Fate, Line, Listing, Mark, changed_source, outline};
use crate::path::file_name;
use crate::text::mentions;
use crate::{Location, Outcome, Project, Turn, printable, repeats};

/// The changed line that best matches the note: in a file that it names, if there is one, and
/// holding the names that it gives first.
pub fn locate(note: &str, turns: &[Turn], project: &Project) -> Option<Location> {
    let names = identifiers_of(note);
    let files = changed_source(turns, project);
    let candidates = files.iter().map(|file| {
        let (weight, line) = best_line(file, &names).unwrap_or_default();
        ((mentions(note, &file.path), names_file(note, file), weight), file, line)
    });
    let (fit, file, line) = candidates.min_by_key(|(fit, ..)| Reverse(*fit))?;
    (fit != (false, false, 0) || files.len() == 1)
        .then(|| Location { path: printable(&file.path), line })
}

/// Tells which earlier notes a review closes: by a new note on the same code, or by finding nothing
/// after that code was changed. Silence about other code says nothing of it.
pub fn settler<'a>(
    outcome: &'a Outcome,
    turns: &'a [Turn],
    project: &'a Project,
) -> impl Fn(&str) -> bool {
    let changes = LazyCell::new(|| {
        let files = changed_source(turns, project).into_iter();
        files.map(|file| (touched_code(&file), file)).collect::<Vec<_>>()
    });
    move |earlier_note| match outcome {
        Outcome::Noted(note) => {
            Topic::of(note).shared(&Topic::of(earlier_note)) > 0 || repeats(note, earlier_note)
        }
        Outcome::Silent => {
            let names = identifiers_of(earlier_note);
            changes.iter().any(|(touched, file)| {
                let by_file_alone = names.is_empty() || file.fate == Fate::Deleted;
                by_file_alone && names_file(earlier_note, file)
                    || names.iter().any(|name| mentions(touched, name))
            })
        }
        Outcome::Withheld(..) | Outcome::Skipped(_) | Outcome::Failed(_) => false,
    }
}

fn names_file(note: &str, file: &ChangedFile) -> bool {
    mentions(note, file_name(&file.path))
}

/// Names count for more the earlier the note gives them.
fn weight(line: &Line, names: &[String]) -> usize {
    let found = names.iter().enumerate().filter(|(_, name)| mentions(line.head(), name));
    found.map(|(position, _)| 1 << (MOST_NAMES - position)).max().unwrap_or(0)
}

/// The weight and number of the file's best changed line. Added lines go before removed ones.
fn best_line(file: &ChangedFile, names: &[String]) -> Option<(usize, Option<usize>)> {
    let lines = file.listings.iter().flat_map(|listing| {
        let changed = listing.lines.iter().enumerate().filter(|(_, line)| line.is_changed());
        changed
            .map(move |(at, line)| ((line.mark == Mark::Added, weight(line, names)), listing, at))
    });
    let ((_, weight), listing, at) = lines.min_by_key(|(fit, ..)| Reverse(*fit))?;
    Some((weight, listing.number(at)))
}

/// The changed lines, and the first lines of the definitions that they lie in.
fn touched_code(file: &ChangedFile) -> String {
    let heads = file.listings.iter().flat_map(|Listing { lines, .. }| {
        let is_changed = |block: &Block| lines[block.lines.clone()].iter().any(Line::is_changed);
        outline(lines).into_iter().filter(is_changed).map(|block| &lines[block.head])
    });
    heads.chain(file.changed_lines()).flat_map(|line| [line.head(), "\n"]).collect()
}
