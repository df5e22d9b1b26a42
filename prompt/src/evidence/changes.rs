//! The code in a prompt. Room goes first to the files' names, then in turn to the diffs, the
//! definitions that enclose them, related definitions, and the rest of small files.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::markup::{Tag, one_line};
use super::related::{Related, rank};
use super::shares::{
    DIFF_CONTEXT, RELATED_CODE, SMALL_FILE, SMALLEST_DIFF, SURROUNDINGS, WIDE_CONTEXT,
};
use super::view::{View, reveal_fairly};
use crate::code::{
    ChangedFile, Fate, Line, Listing, Mark, SeenText, changed_files, declared_names, outline,
    seen_texts,
};
use crate::trigger::Role;
use crate::{Form, Subject};

/// About what the tags around one file take, besides its path.
const FILE_TAGS: usize = 64;
/// How many changed files that are not source get named.
const OTHERS_NAMED: usize = 12;

pub(super) struct Code<'a> {
    /// Source files that have a diff, the largest change first.
    diffs: Vec<ChangedFile<'a>>,
    /// A line for each changed file that has no diff to show, source first.
    mentions: Vec<String>,
    /// Files that the agent saw and did not change.
    unchanged: Vec<(String, Vec<Listing<'a>>)>,
    /// Numbers the files of `diffs`, and then those of `unchanged`.
    related: Vec<Related>,
    form: Form,
}

impl<'a> Code<'a> {
    pub fn gather(subject: &Subject<'a>, form: Form) -> Self {
        let seen = seen_texts(subject);
        let mut files = changed_files(subject, &seen);
        let unchanged = match form {
            Form::Standalone => unchanged_files(&seen, &files),
            Form::Appended => {
                files.retain(|file| !file.in_conversation);
                Vec::new()
            }
        };
        let (mut diffs, mut others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.changed_lines().next().is_some());
        diffs.sort_by_cached_key(|file| Reverse(file.changed_lines().count()));
        others.sort_by_key(|file| file.role);
        let listings = diffs.iter().map(|file| &file.listings[..]);
        let listings = listings.chain(unchanged.iter().map(|(_, it)| &it[..])).collect();
        let suspected = subject.turns.iter().flat_map(|turn| &turn.suspected);
        let commands: Vec<_> = suspected.map(|edit| Listing::unchanged(1, &edit.command)).collect();
        let related = rank(listings, &commands);
        Self { diffs, mentions: mentions(&others), unchanged, related, form }
    }

    /// The bytes in all the changed lines.
    pub fn diff_size(&self) -> usize {
        self.diffs.iter().flat_map(ChangedFile::changed_lines).map(Line::size).sum()
    }

    /// Shares are of `whole_room`, of which other evidence has `taken` some.
    pub fn lay_out(&self, whole_room: usize, taken: usize) -> String {
        let code_room = whole_room.saturating_sub(taken);
        let names = self.diffs.iter().map(|file| &file.path).chain(&self.mentions);
        let mut room = code_room.saturating_sub(names.map(|name| name.len() + 1).sum());
        let count = self.affordable(room);
        room = room.saturating_sub(count * FILE_TAGS);

        let mut views: Vec<View> = self.diffs.iter().map(|file| View::of(&file.listings)).collect();
        views.extend(self.unchanged.iter().map(|(_, listings)| View::of(listings)));
        room = reveal_fairly(&mut views[..count], room, additions);
        room = reveal_fairly(&mut views[..count], room, |it| it.changes(DIFF_CONTEXT));
        room = reveal_fairly(&mut views[..count], room, enclosing);
        if self.form == Form::Standalone {
            let share = room.min(RELATED_CODE.of(whole_room));
            room -= self.reveal_related(&mut views, share);
            room = SURROUNDINGS.of(whole_room).saturating_sub(whole_room - room);
            room = reveal_fairly(&mut views[..count], room, |it| it.changes(WIDE_CONTEXT));
            reveal_fairly(&mut views[..count], room, whole_if_small);
        }
        self.write(&views, code_room)
    }

    /// How many of the diffs can each be given enough room to be worth showing.
    fn affordable(&self, room: usize) -> usize {
        let mut needed = 0;
        let fitting = self.diffs.iter().take_while(|file| {
            let size: usize = file.changed_lines().map(Line::size).sum();
            needed += FILE_TAGS + SMALLEST_DIFF.min(size + SMALLEST_DIFF / 3);
            needed <= room
        });
        fitting.count().max(1).min(self.diffs.len())
    }

    /// Shows the best of the related blocks that fit whole. Returns the room that they took.
    fn reveal_related(&self, views: &mut [View], share: usize) -> usize {
        let mut room = share;
        for Related { file, listing, block } in &self.related {
            let view = &mut views[*file];
            let cost: usize = block.with_parents().map(|lines| view.cost(*listing, lines)).sum();
            if cost <= room && !(*file < self.diffs.len() && view.is_blank()) {
                block.with_parents().for_each(|lines| view.reveal(*listing, lines, &mut room));
            }
        }
        share - room
    }

    fn write(&self, views: &[View], room: usize) -> String {
        let (changed, unchanged) = views.split_at(self.diffs.len());
        let mut text = String::new();
        let mut left_out = Vec::new();
        for (file, view) in self.diffs.iter().zip(changed) {
            if view.is_blank() {
                left_out.push(one_line(&file.path));
            } else {
                let attributes = [("path", &*file.path), ("status", &file.fate.to_string())];
                text += &Tag::ChangedFile.around(&attributes, &view.text());
            }
        }
        if !left_out.is_empty() {
            left_out.insert(0, "Source, left out for lack of room:".to_owned());
        }
        left_out.extend(self.mentions.iter().cloned());
        text += &Tag::ChangedFilesNotShown.around(&[], &first_lines(&left_out, room));
        for ((path, _), view) in self.unchanged.iter().zip(unchanged) {
            text += &Tag::RelatedCode.around(&[("path", path)], &view.text());
        }
        text
    }
}

fn mentions(files: &[ChangedFile]) -> Vec<String> {
    let sources = files.iter().take_while(|file| file.role == Role::Source).count();
    let (named, rest) = files.split_at(files.len().min(sources + OTHERS_NAMED));
    let mention = |file: &ChangedFile| {
        let why = match (file.role, file.fate) {
            (Role::Source, Fate::Edited) => "no net change".to_owned(),
            (Role::Source, fate) => fate.to_string(),
            (role, _) => <&str>::from(role).to_owned(),
        };
        format!("{} ({why})", one_line(&file.path))
    };
    let more = (!rest.is_empty()).then(|| format!("and {} more that are not source", rest.len()));
    named.iter().map(mention).chain(more).collect()
}

/// As many of the lines as fit, and a count of the others.
fn first_lines(lines: &[String], room: usize) -> String {
    let mut size = 0;
    let fitting = lines.iter().take_while(|line| {
        size += line.len() + 1;
        size <= room.max(SMALLEST_DIFF)
    });
    let (shown, rest) = lines.split_at(fitting.count());
    let more = if rest.is_empty() { String::new() } else { format!("and {} more", rest.len()) };
    format!("{}\n{more}", shown.join("\n"))
}

/// Groups what was seen by file, so that no line is there twice.
fn unchanged_files<'a>(
    seen: &[SeenText<'a>],
    changed: &[ChangedFile],
) -> Vec<(String, Vec<Listing<'a>>)> {
    let changed: HashSet<&str> = changed.iter().map(|file| file.path.as_str()).collect();
    let mut texts: Vec<_> = seen.iter().filter(|it| !changed.contains(it.path.as_str())).collect();
    texts.sort_by_key(|text| (&text.path, text.start, Reverse(text.text.len())));
    let files = texts.chunk_by(|a, b| a.path == b.path).map(|texts| {
        let mut next: usize = 0;
        let listings = texts.iter().map(|seen| {
            let mut listing = Listing::unchanged(seen.start.max(next), seen.text);
            let end = seen.start.saturating_add(listing.lines.len());
            listing.lines.drain(..next.saturating_sub(seen.start).min(listing.lines.len()));
            next = next.max(end);
            listing
        });
        (texts[0].path.clone(), listings.collect())
    });
    files.collect()
}

/// The part of a diff to keep when not all of it fits: what was added below the licence and imports.
fn additions(listing: &Listing) -> Vec<Range<usize>> {
    let declares = |line: &Line| !declared_names(line.head()).is_empty();
    let first = listing.lines.iter().position(declares).unwrap_or(0);
    listing.around(DIFF_CONTEXT, |at| at >= first && listing.lines[at].mark == Mark::Added)
}

fn enclosing(listing: &Listing) -> Vec<Range<usize>> {
    let mut blocks = outline(&listing.lines);
    blocks.retain(|block| listing.lines[block.lines.clone()].iter().any(Line::is_changed));
    blocks.iter().flat_map(|block| block.with_parents()).collect()
}

fn whole_if_small(listing: &Listing) -> Vec<Range<usize>> {
    let whole = 0..listing.lines.len();
    (whole.len() <= SMALL_FILE).then_some(whole).into_iter().collect()
}
