//! Which lines of a file have been chosen so far.

use std::ops::Range;

use super::shares::fair_limit;
use crate::code::Listing;

/// About what a hunk's `@@` line takes.
const HUNK_HEADER: usize = 20;

pub(super) struct View<'a> {
    listings: &'a [Listing<'a>],
    shown: Vec<Vec<bool>>,
}

impl<'a> View<'a> {
    pub fn of(listings: &'a [Listing<'a>]) -> Self {
        Self { listings, shown: listings.iter().map(|it| vec![false; it.lines.len()]).collect() }
    }

    /// The bytes that showing these lines of a listing would add.
    pub fn cost(&self, listing: usize, range: Range<usize>) -> usize {
        let hidden = range.filter(|at| !self.shown[listing][*at]);
        match hidden.map(|at| self.listings[listing].lines[at].size()).sum() {
            0 => 0,
            size => HUNK_HEADER + size,
        }
    }

    /// Shows lines from the start of `range` for as long as `room` lasts.
    pub fn reveal(&mut self, listing: usize, range: Range<usize>, room: &mut usize) {
        let mut header = HUNK_HEADER;
        for at in range {
            if !self.shown[listing][at] {
                let size = self.listings[listing].lines[at].size() + std::mem::take(&mut header);
                let Some(left) = room.checked_sub(size) else { return };
                *room = left;
                self.shown[listing][at] = true;
            }
        }
    }

    pub fn is_blank(&self) -> bool {
        !self.shown.iter().flatten().any(|shown| *shown)
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut left_out = 0;
        for (listing, shown) in self.listings.iter().zip(&self.shown) {
            listing.write(shown, &mut text);
            let lines = listing.lines.iter().zip(shown);
            left_out += lines.filter(|(line, shown)| line.is_changed() && !**shown).count();
        }
        if left_out > 0 {
            text += &format!("[{left_out} more changed lines left out]\n");
        }
        text
    }
}

/// Shows the `wanted` lines of every file, sharing `room` fairly. Returns the room that is left.
pub(super) fn reveal_fairly(
    views: &mut [View],
    mut room: usize,
    wanted: impl Fn(&Listing) -> Vec<Range<usize>>,
) -> usize {
    let ranges_of = |view: &View| -> Vec<(usize, Range<usize>)> {
        let listings = view.listings.iter().enumerate();
        listings.flat_map(|(at, it)| wanted(it).into_iter().map(move |range| (at, range))).collect()
    };
    let wishes: Vec<_> = views.iter().map(ranges_of).collect();
    let wants = views.iter().zip(&wishes).map(|(view, ranges)| {
        ranges.iter().map(|(listing, range)| view.cost(*listing, range.clone())).sum()
    });
    let limit = fair_limit(wants, room);
    for (view, ranges) in views.iter_mut().zip(wishes) {
        let granted = limit.min(room);
        let mut left = granted;
        ranges.into_iter().for_each(|(listing, range)| view.reveal(listing, range, &mut left));
        room -= granted - left;
    }
    room
}
