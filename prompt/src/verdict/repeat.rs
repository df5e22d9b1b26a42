//! Whether two notes make the same point. That takes the same code and much the same ideas: the
//! more closely their names agree, the less their wording has to.

use std::collections::BTreeSet;

use super::names::{is_file, segments};
use super::vocabulary::ideas;
use super::{code_names, identifiers_of, spans};
use crate::path::file_name;
use crate::text::{identifiers, mentions};

/// The share of ideas that two notes must have in common: when they name the same identifiers, when
/// there is at most one to go by, and when the later note shows signs of having moved on.
const SAME_NAMES: f64 = 0.25;
const FEW_NAMES: f64 = 0.35;
const MOVED_ON: f64 = 0.6;
/// With this many identifiers in common, one such sign is more often a matter of wording.
const MANY_SHARED: usize = 4;
const MANY_NAMES: f64 = 0.45;
/// If more than this share of the names in a diagnosis are new, it is about something else.
const MOST_NEW_NAMES: f64 = 0.3;
/// Words by which a note says that the code has changed since.
const CHANGE_WORDS: [&str; 9] =
    ["now", "no longer", "ahora", "ya no", "现在", "現在", "已经", "已經", "已改"];

/// What a note points at. Identifiers are folded, so that `itemCount` is `item_count`.
pub(super) struct Topic {
    files: BTreeSet<String>,
    names: BTreeSet<String>,
    /// Every word, since one note may leave bare a name that the other puts in backticks.
    words: BTreeSet<String>,
}

impl Topic {
    pub fn of(note: &str) -> Self {
        let files = code_names(note).into_iter().filter(|name| is_file(name));
        Self {
            files: files.map(|path| file_name(&path).to_owned()).collect(),
            names: identifiers_of(note).iter().map(|name| folded(name)).collect(),
            words: identifiers(note).map(folded).collect(),
        }
    }

    /// How many identifiers both notes mention.
    pub fn shared(&self, other: &Self) -> usize {
        let in_both = |name: &&String| self.words.contains(*name) && other.words.contains(*name);
        self.names.union(&other.names).filter(in_both).count()
    }

    /// Whether this note leaves out one of the first names, each taken by its last part.
    fn lacks(&self, names: &[Vec<String>], first: usize) -> bool {
        let mut leading = names.iter().take(first).filter_map(|parts| parts.last());
        leading.any(|name| !self.words.contains(name))
    }

    fn is_elsewhere(&self, other: &Self) -> bool {
        !self.files.is_empty() && !other.files.is_empty() && self.files.is_disjoint(&other.files)
    }
}

/// Whether `note` says again what `earlier` said, in any words.
pub fn repeats(note: &str, earlier: &str) -> bool {
    let (topic, earlier_topic) = (Topic::of(note), Topic::of(earlier));
    let shared = topic.shared(&earlier_topic);
    let (names, earlier_names) = (diagnosed(note), diagnosed(earlier));
    let new = names.iter().flatten().filter(|name| !earlier_topic.words.contains(*name)).count();
    // "`Cart` stores `count`" is not "`Cart` stores `total`", however alike they go on.
    let has_new_subject = earlier_topic.lacks(&names, 1)
        || earlier_topic.lacks(&names, 2) && topic.lacks(&earlier_names, 2);
    if topic.is_elsewhere(&earlier_topic) || has_new_subject {
        return false;
    }
    let is_mostly_new = new as f64 > MOST_NEW_NAMES * (new + shared) as f64;
    let needed = match (new > 0, reports_change(note) && !reports_change(earlier)) {
        (true, true) if is_mostly_new => return false,
        (false, false) if shared > 1 => SAME_NAMES,
        (false, false) => FEW_NAMES,
        (true, false) | (false, true) if shared >= MANY_SHARED => MANY_NAMES,
        _ if is_mostly_new => return false,
        _ => MOVED_ON,
    };
    note == earlier || overlap(&prose_ideas(note), &prose_ideas(earlier)) >= needed
}

/// The folded identifiers in each name that the diagnosis gives. Those in the remedy are often made
/// up for it, and differ from one wording to the next.
fn diagnosed(note: &str) -> Vec<Vec<String>> {
    let names = code_names(diagnosis(note)).into_iter().filter(|name| !is_file(name));
    names.map(|name| segments(&name).map(folded).collect()).collect()
}

/// All but the last sentence, which is the remedy unless it has news.
fn diagnosis(note: &str) -> &str {
    let body = note.trim_end_matches(['.', '。', ' ', '\n']);
    match body.rfind(". ").max(body.rfind('。')) {
        Some(at) if !reports_change(&note[at..]) => &note[..at],
        _ => note,
    }
}

fn reports_change(text: &str) -> bool {
    let text = text.to_lowercase();
    CHANGE_WORDS.iter().any(|word| mentions(&text, word))
}

fn prose_ideas(note: &str) -> BTreeSet<String> {
    let prose = spans(note).into_iter().filter(|span| !span.is_code).map(|span| span.text + " ");
    ideas(&prose.collect::<String>())
}

/// The cosine of two sets: 0 if they are disjoint, 1 if they are equal.
fn overlap(a: &BTreeSet<String>, b: &BTreeSet<String>) -> f64 {
    a.intersection(b).count() as f64 / ((a.len() * b.len()).max(1) as f64).sqrt()
}

fn folded(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}
