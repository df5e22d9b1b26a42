//! Making other people's text safe to send, store and print, and measuring it.

mod mask;
mod printable;

use std::borrow::Cow;

pub use mask::mask;
pub use printable::printable;

/// tiktoken's pattern overflows its stack on a megabyte of blanks, so text is counted in pieces.
const COUNTING_PIECE: usize = 16 * 1024;
/// How far a cut moves to miss a word. Half of a key would no longer be recognised and masked.
const LONGEST_WORD: usize = 200;

/// Counts by `o200k_base`, which is loaded on first use.
pub fn count_tokens(mut text: &str) -> usize {
    let mut count = 0;
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.floor_char_boundary(COUNTING_PIECE));
        count += tiktoken_rs::o200k_base_singleton().count_ordinary(piece);
        text = rest;
    }
    count
}

/// About the first `limit` bytes, ending between words.
pub(crate) fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(limit)];
    let word = head.bytes().rev().take(LONGEST_WORD).take_while(u8::is_ascii_graphic).count();
    format!("{}…", &head[..head.len() - word]).into()
}

/// Like [`clip`], but keeps the end too: after a long paste, that is where the request is.
pub(crate) fn abridge(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let tail = &text[text.ceil_char_boundary(text.len() - limit / 3)..];
    let word = tail.bytes().take(LONGEST_WORD).take_while(u8::is_ascii_graphic).count();
    format!("{} [cut] …{}", clip(text, limit - limit / 3), &tail[word..]).into()
}

/// Whether `word` is in a list written with single spaces.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    // The search is much quicker than the split, and most words fail it.
    list.contains(word) && list.split(' ').any(|entry| entry == word)
}

pub(crate) fn is_identifier_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_identifier_char(c))
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// Whether `name` occurs in `text` other than as part of a longer identifier.
pub(crate) fn mentions(text: &str, name: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), name).any(|at| {
        !text[..at].ends_with(is_identifier_char)
            && !text[at + name.len()..].starts_with(is_identifier_char)
    })
}
