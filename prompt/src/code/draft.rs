//! Plays edits onto a file of which only some lines are known, to get their net effect.

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Line, Listing, Mark};

/// A hunk said to start further down than this is treated as having no number.
const LAST_LINE: usize = 200_000;
/// How many look-alike places are tried for a hunk, which keeps repetitive files linear.
const CANDIDATES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Slot<'a> {
    Known(&'a str),
    /// Holds the line's index in the old file.
    Unseen(usize),
}

#[derive(Debug)]
pub(super) struct Draft<'a> {
    old: Vec<Slot<'a>>,
    new: Vec<Slot<'a>>,
    extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Extent {
    Whole,
    /// The lines are where they are in the file, which may go on past them.
    Numbered,
    /// The lines are somewhere in the file.
    Floating,
}

/// Some consecutive lines, and what they became.
pub(super) struct Replacement<'a> {
    /// From 0, in the file as it stands.
    at: Option<usize>,
    old: Vec<&'a str>,
    new: Vec<&'a str>,
}

impl<'a> Replacement<'a> {
    pub fn of_hunk(hunk: &'a crate::Hunk) -> Self {
        let side = |other| {
            let lines = hunk.lines.iter().filter_map(|line| Line::parse(line));
            lines.filter(|line| line.mark != other).map(|line| line.text).collect()
        };
        Self { at: index(hunk.start), old: side(Mark::Added), new: side(Mark::Removed) }
    }

    pub fn of_file(old: &'a str, new: &'a str) -> Self {
        Self { at: Some(0), old: old.lines().collect(), new: new.lines().collect() }
    }
}

fn index(line_number: Option<usize>) -> Option<usize> {
    line_number.filter(|number| *number <= LAST_LINE).map(|number| number.saturating_sub(1))
}

impl<'a> Draft<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self::unedited(known(text.lines()), Extent::Whole)
    }

    /// Starts from lines that were read, if they hold the text that `edit` replaces.
    pub fn from_excerpt(start: usize, text: &'a str, edit: &Replacement<'a>) -> Option<Self> {
        let lines = (0..index(Some(start))?).map(Slot::Unseen).chain(known(text.lines()));
        let draft = Self::unedited(lines.collect(), Extent::Numbered);
        let found = draft.search(&edit.old)?;
        // An append leaves the old text in place, so a read made after it holds that too.
        let is_later = edit.new.len() > edit.old.len() && draft.search(&edit.new) == Some(found);
        (!is_later && edit.at.is_none_or(|at| draft.fits(at, &edit.old))).then_some(draft)
    }

    /// Starts from nothing but what `edit` says was there.
    pub fn from_edit(edit: &Replacement<'a>) -> Self {
        let skipped = (0..edit.at.unwrap_or(0)).map(Slot::Unseen);
        let old = skipped.clone().chain(known(edit.old.iter().copied())).collect();
        let new = skipped.chain(known(edit.new.iter().copied())).collect();
        Self { old, new, extent: edit.at.map_or(Extent::Floating, |_| Extent::Numbered) }
    }

    fn unedited(lines: Vec<Slot<'a>>, extent: Extent) -> Self {
        Self { old: lines.clone(), new: lines, extent }
    }

    /// Returns false, changing nothing, if the edit has no place among the known lines.
    pub fn apply(&mut self, edit: &Replacement<'a>) -> bool {
        let stated = edit.at.filter(|at| self.fits(*at, &edit.old));
        let Some(at) = stated.or_else(|| self.search(&edit.old)) else {
            return false;
        };
        let end = at + edit.old.len();
        while self.new.len() < end {
            let unseen = Slot::Unseen(self.old.len());
            self.old.push(unseen);
            self.new.push(unseen);
        }
        let replaced = self.new.splice(at..end, known(edit.new.iter().copied()));
        for (slot, text) in replaced.zip(&edit.old) {
            if let Slot::Unseen(index) = slot {
                self.old[index] = Slot::Known(text);
            }
        }
        true
    }

    /// Returns false, changing nothing, if what the file held at first cannot be worked out.
    pub fn rewrite(&mut self, before: Option<&'a str>, after: &'a str) -> bool {
        if self.extent == Extent::Whole {
            self.new = known(after.lines());
            return true;
        }
        let Some(edit) = before.map(|before| Replacement::of_file(before, after)) else {
            return false;
        };
        let fits = self.new.len() <= edit.old.len() && self.fits(0, &edit.old);
        if fits && self.apply(&edit) {
            self.extent = Extent::Whole;
        }
        fits
    }

    fn fits(&self, at: usize, lines: &[&str]) -> bool {
        let in_range = match self.extent {
            Extent::Whole => at + lines.len() <= self.new.len(),
            Extent::Numbered => true,
            Extent::Floating => false,
        };
        let agrees = |(slot, line): (&Slot, &&str)| match slot {
            Slot::Known(text) => text == line,
            Slot::Unseen(_) => true,
        };
        in_range && self.new.iter().skip(at).zip(lines).all(agrees)
    }

    fn search(&self, lines: &[&'a str]) -> Option<usize> {
        let (offset, longest) = lines.iter().enumerate().max_by_key(|(_, line)| line.len())?;
        let wanted = known(lines.iter().copied());
        let windows = self.new.windows(lines.len()).enumerate();
        let candidates = windows.filter(|(_, window)| window[offset] == Slot::Known(longest));
        candidates.take(CANDIDATES).find(|(_, window)| *window == wanted).map(|(at, _)| at)
    }

    /// The net change, as one listing for each run of known lines.
    pub fn listings(&self) -> Vec<Listing<'a>> {
        let mut listings = Vec::new();
        let mut open: Option<Listing> = None;
        let (mut old_number, mut new_number) = (1, 1);
        for op in capture_diff_slices(Algorithm::Myers, &self.old, &self.new) {
            let (tag, old, new) = op.as_tag_tuple();
            let (old_mark, new) =
                if tag == DiffTag::Equal { (Mark::Kept, 0..0) } else { (Mark::Removed, new) };
            let old = self.old[old].iter().map(|slot| (old_mark, slot));
            for (mark, slot) in old.chain(self.new[new].iter().map(|slot| (Mark::Added, slot))) {
                let start = (self.extent != Extent::Floating).then_some((old_number, new_number));
                match *slot {
                    Slot::Unseen(_) => listings.extend(open.take()),
                    Slot::Known(text) => {
                        let listing = open.get_or_insert(Listing { start, lines: Vec::new() });
                        listing.lines.push(Line { mark, text });
                    }
                }
                old_number += usize::from(mark != Mark::Added);
                new_number += usize::from(mark != Mark::Removed);
            }
        }
        listings.extend(open);
        listings
    }
}

fn known<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Slot<'a>> {
    lines.map(Slot::Known).collect()
}
