//! The stored diff of one file, read back line by line.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiffLine<'a> {
    pub kind: LineKind,
    /// In the changed file, where the line is there and its hunk's position is known.
    pub number: Option<usize>,
    /// Without its sign.
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    Added,
    Removed,
    Kept,
    /// A hunk's header, or a remark about what the diff leaves out.
    Remark,
}

impl LineKind {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Added => "+",
            Self::Removed => "-",
            Self::Kept => " ",
            Self::Remark => "",
        }
    }

    pub fn is_in_changed_file(self) -> bool {
        matches!(self, Self::Added | Self::Kept)
    }
}

pub fn diff_lines(diff: &str) -> impl Iterator<Item = DiffLine<'_>> {
    let mut next: Option<usize> = None;
    diff.lines().map(move |line| {
        let (kind, text) = [LineKind::Added, LineKind::Removed, LineKind::Kept]
            .into_iter()
            .find_map(|kind| Some((kind, line.strip_prefix(kind.sign())?)))
            .unwrap_or((LineKind::Remark, line));
        let number = next.filter(|_| kind.is_in_changed_file());
        next = match kind {
            LineKind::Added | LineKind::Kept => next.and_then(|number| number.checked_add(1)),
            LineKind::Removed => next,
            LineKind::Remark => hunk_start(line),
        };
        DiffLine { kind, number, text }
    })
}

/// The 7 of "@@ -3,2 +7,4 @@".
fn hunk_start(header: &str) -> Option<usize> {
    let ranges = header.strip_prefix("@@")?.split("@@").next()?;
    ranges.split_once('+')?.1.split([',', ' ']).next()?.parse().ok()
}
