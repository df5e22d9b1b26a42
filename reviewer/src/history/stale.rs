//! Whether the code that a note names is still in the working tree. In doubt, it is.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use syk_prompt::{FileDiff, identifiers_of};

use super::diff::{LineKind, diff_lines};
use crate::store::{Evidence, Note, NoteId};

const MAX_FILE_BYTES: u64 = 4 << 20;
/// Limits on the search for moved code, in each checkout.
const MAX_SEARCHED_BYTES: u64 = 256 << 20;
const MAX_SEARCHED_ENTRIES: usize = 100_000;

/// What a note names, as the note's turn left it.
pub struct NamedCode {
    note: NoteId,
    places: Vec<Place>,
}

struct Place {
    /// Relative to the checkout.
    path: PathBuf,
    /// Empty where the note is about the file as a whole.
    names: HashSet<String>,
}

/// The identifiers in a piece of code, whatever its language.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|c: char| !(c.is_alphanumeric() || c == '_'));
    words.filter(|word| word.starts_with(|c: char| !c.is_numeric()))
}

impl NamedCode {
    /// Only names that the diff shows count, since a note also names code that it proposes. Those
    /// that the turn brought in come first: the class around a workaround outlives its removal.
    pub fn of(note: &Note, evidence: &Evidence) -> Option<Self> {
        let named: HashSet<String> = HashSet::from_iter(identifiers_of(note.text()));
        let on_lines = |file: &FileDiff, kinds: [LineKind; 2]| -> HashSet<String> {
            let lines = diff_lines(&file.diff).filter(|line| kinds.contains(&line.kind));
            lines.flat_map(|line| words(line.text)).filter_map(|w| named.get(w)).cloned().collect()
        };
        let left = |file: &FileDiff| on_lines(file, [LineKind::Kept, LineKind::Added]);
        let found = |file: &FileDiff| on_lines(file, [LineKind::Kept, LineKind::Removed]);
        let brought = |file: &FileDiff| &left(file) - &found(file);
        let places_of = |names_in: &dyn Fn(&FileDiff) -> HashSet<String>| {
            let places = evidence.diffs.iter().map(|file| Place::new(file, names_in(file)));
            let places: Vec<Place> = places.filter(|place| !place.names.is_empty()).collect();
            (!places.is_empty()).then_some(places)
        };
        let whole_file = || {
            let path = &evidence.location.as_ref()?.path;
            let file = evidence.diffs.iter().find(|file| file.path == *path)?;
            let outlived_turn = diff_lines(&file.diff).any(|line| line.kind.is_in_changed_file());
            outlived_turn.then(|| vec![Place::new(file, HashSet::new())])
        };
        let places = places_of(&brought).or_else(|| places_of(&left)).or_else(whole_file)?;
        Some(Self { note: note.id, places })
    }
}

impl Place {
    fn new(file: &FileDiff, names: HashSet<String>) -> Self {
        Self { path: PathBuf::from(&file.path), names }
    }

    fn is_vacated(&self, tree: &mut Tree) -> bool {
        match tree.read(&self.path) {
            Content::Missing => true,
            Content::Unknown => false,
            Content::Names(held) => !self.names.is_empty() && self.names.is_disjoint(held),
        }
    }

    /// Code keeps its language when it moves, which rules out transcripts and reports that quote it.
    fn has_moved_to(&self, file: &Path, tree: &mut Tree) -> bool {
        if self.names.is_empty() {
            return file.file_name() == self.path.file_name();
        }
        file.extension() == self.path.extension()
            && matches!(tree.read(file), Content::Names(held) if self.names.is_subset(held))
    }
}

/// The notes whose code is neither where it was nor anywhere else in the checkout.
pub fn gone(checkout: &Path, code: &[NamedCode]) -> Vec<NoteId> {
    let Ok(root) = checkout.canonicalize() else { return Vec::new() };
    let wanted = code.iter().flat_map(|code| &code.places).flat_map(|place| &place.names);
    let wanted = wanted.map(String::as_str).collect();
    let mut tree = Tree { root: &root, wanted, files: HashMap::new(), bytes_read: 0 };
    let mut lost: Vec<&NamedCode> = code.iter().collect();
    lost.retain(|code| code.places.iter().all(|place| place.is_vacated(&mut tree)));
    let walk = ignore::WalkBuilder::new(&root).same_file_system(true).build();
    for (count, entry) in walk.flatten().enumerate() {
        if lost.is_empty() || count > MAX_SEARCHED_ENTRIES || tree.bytes_read > MAX_SEARCHED_BYTES {
            return Vec::new();
        }
        if let Ok(file) = entry.path().strip_prefix(&root) {
            lost.retain(|code| !code.places.iter().any(|old| old.has_moved_to(file, &mut tree)));
        }
    }
    lost.into_iter().map(|code| code.note).collect()
}

/// A checkout's files, each read at most once.
struct Tree<'a> {
    root: &'a Path,
    wanted: HashSet<&'a str>,
    files: HashMap<PathBuf, Content>,
    bytes_read: u64,
}

enum Content {
    Missing,
    /// Outside the checkout, not a regular file, too large or unreadable.
    Unknown,
    /// The wanted names that the file holds.
    Names(HashSet<String>),
}

impl Tree<'_> {
    fn read(&mut self, path: &Path) -> &Content {
        self.files.entry(path.to_owned()).or_insert_with(|| match read_inside(self.root, path) {
            Ok(Some(text)) => {
                self.bytes_read += text.len() as u64;
                let held = words(&text).filter(|word| self.wanted.contains(word));
                Content::Names(held.map(str::to_owned).collect())
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Content::Missing,
            Ok(None) | Err(_) => Content::Unknown,
        })
    }
}

/// `path` comes from a transcript, so it may lead anywhere, by itself or through a link.
fn read_inside(root: &Path, path: &Path) -> io::Result<Option<String>> {
    if !path.components().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(None);
    }
    let real = root.join(path).canonicalize()?;
    let metadata = real.metadata()?;
    if !(real.starts_with(root) && metadata.is_file() && metadata.len() <= MAX_FILE_BYTES) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(File::open(real)?.take(MAX_FILE_BYTES)).read_to_end(&mut bytes)?;
    Ok(Some(String::from_utf8_lossy_owned(bytes)))
}
