//! Tells the code in a note from its prose.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::code::is_keyword;
use crate::text::{is_identifier_char, listed};

/// More than any real note has. Each name may cost a scan of the conversation.
pub(super) const MOST_NAMES: usize = 24;

const FILE_EXTENSIONS: &str = "rs py js jsx mjs cjs ts tsx go rb java kt scala swift c h cc cpp \
    hpp cs php sh sql ex exs erl hs lua dart zig vue svelte html css scss json yaml yml toml xml \
    md proto tf ipynb";

/// A stretch of a note, without the backticks that marked it as code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub is_code: bool,
}

/// Splits a note for display. Code is what is in backticks, or could be nothing else: `a_b`, `aB`,
/// `a.b`, `a()`, `a/b.c`.
pub fn spans(note: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut push = |text: &str, is_code| {
        spans.extend((!text.is_empty()).then(|| Span { text: text.to_owned(), is_code }));
    };
    let mut rest = note;
    while !rest.is_empty() {
        let (prose, quoted, after) = next_quoted(rest).unwrap_or((rest, "", ""));
        let mut written = 0;
        for word in words(prose).filter(|word| looks_like_code(prose, word)) {
            let end = word.end + if prose[word.end..].starts_with("()") { 2 } else { 0 };
            push(&prose[written..word.start], false);
            push(&prose[word.start..end], true);
            written = end;
        }
        push(&prose[written..], false);
        push(quoted, true);
        rest = after;
    }
    spans
}

/// The files and identifiers that a note names, in order, each once.
pub fn code_names(note: &str) -> Vec<String> {
    let mut distinct = HashSet::new();
    let mut names = Vec::new();
    for Span { text, .. } in spans(note).iter().filter(|span| span.is_code) {
        let found = words(text).map(|word| &text[word]).filter(|word| !is_keyword(word));
        let found = found.filter(|word| word.contains(|c: char| c.is_ascii_alphabetic()));
        // An identifier in another script has no ASCII word in it.
        let foreign = Some(text.as_str()).filter(|text| text.chars().all(is_foreign_letter));
        names.extend(found.chain(foreign).map(str::to_owned));
    }
    names.retain(|name| distinct.insert(name.clone()));
    names
}

/// The identifiers alone, spelled as a search of the code would find them: `Cart.total` gives two.
pub fn identifiers_of(note: &str) -> Vec<String> {
    let names = code_names(note);
    let parts = names.iter().filter(|name| !is_file(name)).flat_map(|name| segments(name));
    parts.take(MOST_NAMES).map(str::to_owned).collect()
}

pub(super) fn is_file(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| listed(FILE_EXTENSIONS, extension))
}

/// The identifiers in a name such as `self.cart.total` or `Cart::total`.
pub(super) fn segments(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', ':', '/', '-', '\\']).filter(|part| !part.is_empty() && !is_keyword(part))
}

/// Whether an identifier is spelled as no word of prose is.
pub(super) fn is_compound(word: &str) -> bool {
    let has_hump =
        |[left, right]: &[u8; 2]| left.is_ascii_lowercase() && right.is_ascii_uppercase();
    word.len() > 1 && word.contains('_') || word.as_bytes().array_windows().any(has_hump)
}

fn is_foreign_letter(c: char) -> bool {
    c.is_alphabetic() && !c.is_ascii()
}

/// The text before, inside and after the first pair of backticks.
fn next_quoted(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('`')?;
    let (quoted, after) = rest.trim_start_matches('`').split_once('`')?;
    Some((before, quoted, after.trim_start_matches('`')))
}

/// Runs of identifiers, with the dots, slashes, hyphens and double colons that join them.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(is_identifier_char)?;
        at = start;
        loop {
            at += text[at..].find(|c| !is_identifier_char(c)).unwrap_or(text.len() - at);
            let joins = |joint: &&str| {
                text[at..].strip_prefix(joint).is_some_and(|it| it.starts_with(is_identifier_char))
            };
            match ["::", ".", "/", "\\", "-"].into_iter().find(joins) {
                Some(joint) => at += joint.len(),
                None => return Some(start..at),
            }
        }
    })
}

fn looks_like_code(text: &str, range: &Range<usize>) -> bool {
    let (word, after) = (&text[range.clone()], &text[range.end..]);
    let is_call = after.starts_with('(') && !after.starts_with("(s)");
    let is_member = |part: &str| part.len() > 1 && part.starts_with(|c: char| !c.is_ascii_digit());
    let is_dotted = word.contains('.') && word.split('.').all(is_member);
    is_call || is_dotted || is_file(word) || is_compound(word) || word.contains("::")
}
