//! The files that some turns changed, and the files that the agent has seen.

use std::collections::{BTreeMap, HashSet};

use super::draft::{Draft, Replacement};
use super::{Line, Listing};
use crate::trigger::Role;
use crate::{Before, Change, Edit, Hunk, Origin, Project, Subject, Turn, relative_path};

/// How far back code that was read or written is looked for, in turns and in bytes.
const RECALLED_TURNS: usize = 30;
const RECALLED_BYTES: usize = 1 << 20;
/// Each hunk costs a pass over its file, and no prompt has room for this many.
const MOST_HUNKS: usize = 2_000;

#[derive(Debug)]
pub(crate) struct ChangedFile<'a> {
    pub path: String,
    pub role: Role,
    pub fate: Fate,
    /// Whether the agent's own conversation shows all of the change.
    pub in_conversation: bool,
    /// Empty unless the file is source.
    pub listings: Vec<Listing<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum Fate {
    #[strum(to_string = "edited")]
    Edited,
    #[strum(to_string = "created")]
    Created,
    #[strum(to_string = "written whole; what it held before is unknown")]
    Overwritten,
    #[strum(to_string = "deleted")]
    Deleted,
    #[strum(to_string = "changed in ways that cannot all be shown")]
    Unrecorded,
}

/// Part or all of a source file, as it was last seen.
#[derive(Debug)]
pub(crate) struct SeenText<'a> {
    pub path: String,
    pub start: usize,
    pub text: &'a str,
}

/// Every change to one file, in order.
struct History<'a> {
    role: Role,
    edits: Vec<&'a Edit>,
    in_conversation: bool,
}

impl<'a> ChangedFile<'a> {
    pub fn changed_lines(&self) -> impl Iterator<Item = &Line<'a>> {
        self.listings.iter().flat_map(|listing| &listing.lines).filter(|line| line.is_changed())
    }
}

/// The net change to each file, sorted by path.
pub(crate) fn changed_files<'a>(
    subject: &Subject<'a>,
    seen: &[SeenText<'a>],
) -> Vec<ChangedFile<'a>> {
    let mut histories: BTreeMap<String, History> = BTreeMap::new();
    for turn in subject.turns {
        let folder = turn.project.as_deref();
        let path_of = |edit: &Edit| relative_path(&edit.path, folder);
        let observed: HashSet<String> = turn.observed.iter().map(path_of).collect();
        let recorded = turn.edits.iter().filter(|edit| !observed.contains(&path_of(edit)));
        for edit in recorded.chain(&turn.observed) {
            let history = histories.entry(path_of(edit)).or_insert_with(|| History {
                role: subject.project.role(&edit.path, folder),
                edits: Vec::new(),
                in_conversation: true,
            });
            history.edits.push(edit);
            history.in_conversation &= edit.origin == Origin::Agent;
        }
    }
    histories.into_iter().map(|(path, history)| history.net(path, seen)).collect()
}

impl<'a> History<'a> {
    fn net(self, path: String, seen: &[SeenText<'a>]) -> ChangedFile<'a> {
        let mut fate = Fate::Edited;
        let mut hunks_left = MOST_HUNKS;
        // An edit that does not fit what is known of the file begins another draft.
        let mut drafts: Vec<Draft> = Vec::new();
        for edit in self.edits.iter().filter(|_| self.role == Role::Source) {
            match &edit.change {
                Change::Written { before, after } => {
                    let (old, first_fate) = match before {
                        Before::Text(text) => (Some(text.as_str()), Fate::Edited),
                        Before::Absent => (None, Fate::Created),
                        Before::Unknown => (None, Fate::Overwritten),
                    };
                    if drafts.is_empty() || fate == Fate::Deleted {
                        fate = first_fate;
                    }
                    if !drafts.last_mut().is_some_and(|draft| draft.rewrite(old, after)) {
                        let mut draft = Draft::whole(old.unwrap_or_default());
                        draft.rewrite(old, after);
                        drafts.push(draft);
                    }
                }
                Change::Patched(hunks) => {
                    for hunk in hunks.iter().take(hunks_left) {
                        patch(&mut drafts, hunk, seen.iter().filter(|text| text.path == path));
                    }
                    if hunks.len() > hunks_left {
                        fate = Fate::Unrecorded;
                    }
                    hunks_left = hunks_left.saturating_sub(hunks.len());
                }
                Change::Deleted => {
                    drafts.clear();
                    fate = Fate::Deleted;
                }
                Change::Unrecorded => fate = Fate::Unrecorded,
            }
        }
        let listings = drafts.iter().flat_map(Draft::listings).collect();
        ChangedFile { path, role: self.role, fate, in_conversation: self.in_conversation, listings }
    }
}

fn patch<'a: 'b, 'b>(
    drafts: &mut Vec<Draft<'a>>,
    hunk: &'a Hunk,
    seen: impl Iterator<Item = &'b SeenText<'a>>,
) {
    /// How many drafts and excerpts a hunk is tried against, which keeps many hunks linear.
    const TRIES: usize = 16;
    let edit = Replacement::of_hunk(hunk);
    if drafts.iter_mut().rev().take(TRIES).any(|draft| draft.apply(&edit)) {
        return;
    }
    let mut seeds = seen.take(if drafts.len() < TRIES { TRIES } else { 0 });
    let seeded = seeds.find_map(|seen| {
        let mut draft = Draft::from_excerpt(seen.start, seen.text, &edit)?;
        draft.apply(&edit).then_some(draft)
    });
    drafts.push(seeded.unwrap_or_else(|| Draft::from_edit(&edit)));
}

/// Source that the agent read or wrote lately, newest first. Text that an earlier turn went on to
/// change is left out, since it would show code that is gone.
pub(crate) fn seen_texts<'a>(subject: &Subject<'a>) -> Vec<SeenText<'a>> {
    let mut texts = Vec::new();
    let mut outdated = HashSet::new();
    let mut room = RECALLED_BYTES;
    for (age, turn) in subject.newest_first().take(subject.turns.len() + RECALLED_TURNS).enumerate()
    {
        let folder = turn.project.as_deref();
        let mut keep = |spelled: &str, start, text: &'a str| {
            let is_source = subject.project.role(spelled, folder) == Role::Source;
            if text.len() <= room && is_source {
                room -= text.len();
                texts.push(SeenText { path: relative_path(spelled, folder), start, text });
            }
        };
        if age >= subject.turns.len() {
            let suspected = turn.suspected.iter().flat_map(|edit| &edit.paths);
            outdated.extend(suspected.map(|path| relative_path(path, folder)));
            for edit in turn.edits.iter().chain(&turn.observed).rev() {
                let is_last = outdated.insert(relative_path(&edit.path, folder));
                if let (true, Change::Written { after, .. }) = (is_last, &edit.change) {
                    keep(&edit.path, 1, after);
                }
            }
        }
        for read in turn.reads.iter().rev() {
            if !outdated.contains(&relative_path(&read.path, folder)) {
                keep(&read.path, read.start, &read.text);
            }
        }
    }
    texts
}

/// The source files that these turns changed, as far as they alone show them.
pub(crate) fn changed_source<'a>(turns: &'a [Turn], project: &'a Project) -> Vec<ChangedFile<'a>> {
    let subject = Subject::new(turns, project);
    let mut files = changed_files(&subject, &seen_texts(&subject));
    files.retain(|file| file.role == Role::Source);
    files
}
