//! Text that a terminal will show and not obey.

use std::iter::Peekable;
use std::str::Chars;

const ESCAPE: char = '\u{1b}';
const BELL: char = '\u{7}';

/// Drops escape sequences, control characters but for line feed and tab, and the invisible
/// characters that reorder or hide text.
pub fn printable(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            ESCAPE => skip_sequence(&mut chars),
            '\n' | '\t' => kept.push(c),
            '\u{2028}' | '\u{2029}' => kept.push('\n'),
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}' => {}
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}' => {}
            _ if c.is_control() => {}
            _ => kept.push(c),
        }
    }
    kept
}

/// Skips what follows an escape character. A sequence left open ends with its line.
fn skip_sequence(chars: &mut Peekable<Chars>) {
    match chars.next_if(char::is_ascii_graphic) {
        Some('[') => {
            while chars.next_if(|c| (' '..='?').contains(c)).is_some() {}
            chars.next_if(char::is_ascii_graphic);
        }
        Some(']' | 'P' | 'X' | '^' | '_') => {
            while chars.next_if(|c| !matches!(*c, ESCAPE | BELL | '\n')).is_some() {}
        }
        Some('(' | ')') => {
            chars.next_if(char::is_ascii_graphic);
        }
        _ => {}
    }
}
