//! Whether a note is about this conversation's code at all.

use std::collections::HashSet;

use super::code_names;
use super::names::{MOST_NAMES, is_compound, is_file, segments};
use super::vocabulary::is_generic;
use crate::code::{changed_files, declared_names};
use crate::path::file_name;
use crate::text::{identifiers, mentions};
use crate::{Before, Change, Edit, Ending, Subject, Turn};

/// How far back a name is looked for, which keeps the checks on a long session linear.
const SEARCHED_TURNS: usize = 200;

pub(super) fn is_grounded(note: &str, subject: &Subject) -> bool {
    let searched = || subject.newest_first().take(subject.turns.len() + SEARCHED_TURNS);
    let occurs = |name: &str| searched().flat_map(texts).any(|it| mentions(it, name));
    let is_found = |name: &String| {
        if is_file(name) {
            return occurs(file_name(name));
        }
        // `Cart.total` is seldom spelled that way in the code itself.
        let parts: Vec<&str> = segments(name).take(MOST_NAMES).collect();
        !parts.is_empty() && parts.iter().all(|part| occurs(part))
            || parts.iter().any(|part| is_compound(part) && occurs(part))
    };
    let names = code_names(note);
    // A name that is not found may be one that the note proposes, but a file is not proposed alone.
    names.iter().take(MOST_NAMES).any(is_found)
        || !names.iter().any(|name| is_file(name)) && names_in_prose(note, subject, &names)
}

/// Whether the note uses, as plain words, names that the changed files define. Beside code names
/// that were not found, one such word could be chance.
fn names_in_prose(note: &str, subject: &Subject, unfound: &[String]) -> bool {
    let files = changed_files(subject, &[]);
    let lines = files.iter().flat_map(|file| &file.listings).flat_map(|listing| &listing.lines);
    let stems = files.iter().filter_map(|file| file_name(&file.path).split('.').next());
    let defined: HashSet<&str> =
        lines.flat_map(|line| declared_names(line.head())).chain(stems).collect();
    let used: HashSet<&str> = identifiers(note)
        .filter(|word| word.len() > 2 && defined.contains(word) && !is_generic(word))
        .filter(|word| !unfound.iter().any(|name| mentions(name, word)))
        .collect();
    used.len() > unfound.len().min(2)
}

/// Everything in a turn in which a name could occur, the short texts first.
fn texts(turn: &Turn) -> impl Iterator<Item = &str> {
    let edits = || turn.edits.iter().chain(&turn.observed);
    let answer = match &turn.ending {
        Ending::Answered(answer) => Some(answer),
        Ending::Interrupted | Ending::Errored | Ending::Unfinished => None,
    };
    edits()
        .map(|edit| &edit.path)
        .chain([&turn.request])
        .chain(&turn.interjections)
        .chain(answer)
        .chain(turn.suspected.iter().flat_map(|edit| edit.paths.iter().chain([&edit.command])))
        .chain(edits().flat_map(edit_texts))
        .chain(turn.reads.iter().flat_map(|read| [&read.path, &read.text]))
        .map(String::as_str)
}

fn edit_texts(edit: &Edit) -> Vec<&String> {
    match &edit.change {
        Change::Written { before: Before::Text(before), after } => vec![after, before],
        Change::Written { after, .. } => vec![after],
        Change::Patched(hunks) => hunks.iter().flat_map(|hunk| &hunk.lines).collect(),
        Change::Deleted | Change::Unrecorded => Vec::new(),
    }
}
