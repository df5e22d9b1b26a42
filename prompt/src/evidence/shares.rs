//! The numbers that decide what is shown. A share is a ceiling: what a part does not use goes to
//! the changed code.

/// A percentage of the room for evidence.
#[derive(Clone, Copy)]
pub(super) struct Share(usize);

pub(super) const REQUESTS: Share = Share(15);
pub(super) const EARLIER_REQUESTS: Share = Share(5);
pub(super) const SUSPECTED_EDITS: Share = Share(25);
/// Suspected edits may grow past their share until, with the diffs, they take this much.
pub(super) const ALL_EDITS: Share = Share(60);
pub(super) const CLOSING_MESSAGE: Share = Share(3);
pub(super) const CLAIMS: Share = Share(6);
pub(super) const GUIDANCE: Share = Share(5);
/// For the notes already shown, and again for the dismissed ones.
pub(super) const NOTES: Share = Share(7);
pub(super) const RELATED_CODE: Share = Share(15);
/// Code that is merely near a change is added only until all the evidence takes this much.
pub(super) const SURROUNDINGS: Share = Share(50);

/// Lines on each side of a change that count as part of the diff.
pub(super) const DIFF_CONTEXT: usize = 3;
/// Lines on each side of a change that are shown when there is room, whatever encloses it.
pub(super) const WIDE_CONTEXT: usize = 12;
/// A changed file of at most this many lines is shown whole when there is room.
pub(super) const SMALL_FILE: usize = 200;
/// The fewest bytes worth showing of a diff. Files that would get less are only named.
pub(super) const SMALLEST_DIFF: usize = 600;
/// The fewest bytes worth showing of a request, a command or a note.
pub(super) const SMALLEST_PASSAGE: usize = 240;
/// The most bytes of diff kept for showing beside one note.
pub(super) const DISPLAYED_DIFFS: usize = 48 * 1024;

impl Share {
    pub fn of(self, room: usize) -> usize {
        room / 100 * self.0
    }
}

/// The most that any one claimant gets when `room` is shared out: those who want less than that
/// are served in full, and the others get equal parts of the rest.
pub(super) fn fair_limit(wants: impl Iterator<Item = usize>, mut room: usize) -> usize {
    let mut wants: Vec<usize> = wants.collect();
    wants.sort_unstable();
    for (served, want) in wants.iter().enumerate() {
        let part = room / (wants.len() - served);
        if *want > part {
            return part;
        }
        room -= want;
    }
    usize::MAX
}
