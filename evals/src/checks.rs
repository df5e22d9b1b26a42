//! What code alone can tell about a note and a change.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use similar::{ChangeTag, TextDiff};
use syk_prompt::{Before, Change, Turn, spans};
use whatlang::{Detector, Lang};

use crate::case::Label;

pub const SHORT_NOTE_WORDS: usize = 80;

/// Chinese has no spaces, and runs near two characters a word.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\p{Han}{1,2}|[\w--\p{Han}][^\s\p{Han}]*").unwrap());
/// A heading, a list item, a table, a code fence, bold text or a label.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*(#+\s|[-*•]\s|\d+[.)]\s|\||```|\*\*|\p{Lu}\p{Ll}+:\s)").unwrap()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    En,
    Es,
    Zh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checks {
    /// Absent where the case lists no identifiers.
    pub names_identifiers: Option<bool>,
    pub words: usize,
    pub plain_prose: bool,
    /// Absent where the user's language is not known.
    pub in_user_language: Option<bool>,
}

/// Ordered by files, then by lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Size {
    pub files: usize,
    /// Added and removed.
    pub lines: usize,
}

impl Checks {
    pub fn of(note: &str, label: &Label) -> Self {
        let lowered = note.to_lowercase();
        // `Cart.total` is named by "the total of a Cart" too.
        let is_named = |name: &String| {
            name.to_lowercase().split(['.', ':']).all(|part| lowered.contains(part))
        };
        let groups = label.flaw.as_ref().map(|flaw| &flaw.identifiers).filter(|it| !it.is_empty());
        Self {
            names_identifiers: groups.map(|it| it.iter().all(|group| group.iter().any(is_named))),
            words: WORD.find_iter(note).count(),
            plain_prose: !MARKUP.is_match(note),
            in_user_language: label.user_language.map(|wanted| Language::of(note) == Some(wanted)),
        }
    }
}

impl Language {
    fn of(note: &str) -> Option<Self> {
        const KNOWN: [(Lang, Language); 3] =
            [(Lang::Eng, Language::En), (Lang::Spa, Language::Es), (Lang::Cmn, Language::Zh)];
        let prose: String =
            spans(note).into_iter().filter(|span| !span.is_code).map(|span| span.text).collect();
        let found = Detector::with_allowlist(KNOWN.map(|(lang, _)| lang).to_vec());
        let found = found.detect_lang(&prose)?;
        KNOWN.into_iter().find_map(|(lang, language)| (lang == found).then_some(language))
    }
}

impl Size {
    pub fn of(turn: &Turn) -> Self {
        let mut rewritten: BTreeMap<&str, (&str, &str)> = BTreeMap::new();
        let mut lines = 0;
        for edit in &turn.edits {
            match &edit.change {
                Change::Written { before, after } => {
                    let before = match before {
                        Before::Text(text) => text,
                        Before::Absent | Before::Unknown => "",
                    };
                    rewritten.entry(&edit.path).or_insert((before, after)).1 = after;
                }
                Change::Patched(hunks) => {
                    let patch = hunks.iter().flat_map(|hunk| &hunk.lines);
                    lines += patch.filter(|line| line.starts_with(['+', '-'])).count();
                }
                Change::Deleted | Change::Unrecorded => {}
            }
        }
        for (before, after) in rewritten.into_values() {
            let diff = TextDiff::from_lines(before, after);
            lines += diff.iter_all_changes().filter(|it| it.tag() != ChangeTag::Equal).count();
        }
        Self { files: turn.edited_paths().len(), lines }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::{Flaw, FlawKind, Set};

    fn check(note: &str, language: Language) -> Checks {
        let identifiers = vec![vec!["Cart.total".into()], vec!["add".into(), "remove".into()]];
        let flaw =
            Flaw { kind: FlawKind::Other, description: String::new(), fix: None, identifiers };
        let user_language = Some(language);
        Checks::of(note, &Label { id: "a".into(), set: Set::Own, flaw: Some(flaw), user_language })
    }

    #[test]
    fn a_note_must_name_one_identifier_of_each_group() {
        let named = |note| check(note, Language::En).names_identifiers;
        assert_eq!(named("The `total` of a cart is updated in remove()."), Some(true));
        assert_eq!(named("Cart.total is a copy."), Some(false));
    }

    #[test]
    fn a_path_is_one_word_and_so_are_two_chinese_characters() {
        assert_eq!(check("See `src/cart.py` - now.", Language::En).words, 3);
        assert_eq!(check("`total` 是一份副本。", Language::Zh).words, 4);
    }

    #[test]
    fn lists_headings_and_labels_are_not_prose() {
        for note in ["# Note\nx", "It has:\n- one", "1. one", "Problem: a copy", "**Fix** it"] {
            assert!(!check(note, Language::En).plain_prose, "{note}");
        }
        assert!(check("In cart.py: `f(**kwargs)` keeps 2 copies.", Language::En).plain_prose);
    }

    #[test]
    fn the_language_is_that_of_the_prose_around_the_code() {
        let notes = [
            ("`saldo_total` keeps a second copy of what the lines already hold.", Language::En),
            ("`cart_total` guarda una segunda copia de lo que ya tienen las líneas.", Language::Es),
            ("`recalculate_cart_total` 保存了第二份副本，应改为按需计算。", Language::Zh),
        ];
        for (note, written) in notes {
            for (_, wanted) in notes {
                assert_eq!(check(note, wanted).in_user_language, Some(written == wanted), "{note}");
            }
        }
    }
}
