//! A run of consecutive lines from one file, with the changed ones marked.

use std::fmt::Write;
use std::ops::Range;

use crate::text::clip;

/// Longer lines are data or minified code.
const LONGEST_LINE: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Kept,
    Removed,
    Added,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub mark: Mark,
    pub text: &'a str,
}

#[derive(Clone, Debug)]
pub(crate) struct Listing<'a> {
    /// The first line's number in the old file and in the new, where that is known.
    pub start: Option<(usize, usize)>,
    pub lines: Vec<Line<'a>>,
}

impl<'a> Line<'a> {
    /// Reads one line of a unified diff. Remarks such as "\ No newline at end of file" are none.
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_end_matches(['\r', '\n']);
        let (mark, text) = match line.split_at_checked(1) {
            Some(("+", text)) => (Mark::Added, text),
            Some(("-", text)) => (Mark::Removed, text),
            Some((" ", text)) => (Mark::Kept, text),
            Some(("\\", _)) => return None,
            _ => (Mark::Kept, line),
        };
        Some(Self { mark, text })
    }

    pub fn is_changed(&self) -> bool {
        self.mark != Mark::Kept
    }

    /// As much of the text as is ever shown or searched.
    pub fn head(&self) -> &'a str {
        &self.text[..self.text.floor_char_boundary(LONGEST_LINE)]
    }

    /// The bytes that showing it takes.
    pub fn size(&self) -> usize {
        self.head().len() + 2
    }
}

impl<'a> Listing<'a> {
    pub fn unchanged(start: usize, text: &'a str) -> Self {
        let lines = text.lines().map(|text| Line { mark: Mark::Kept, text }).collect();
        Self { start: Some((start, start)), lines }
    }

    /// The changed lines with `context` lines on each side.
    pub fn changes(&self, context: usize) -> Vec<Range<usize>> {
        self.around(context, |at| self.lines[at].is_changed())
    }

    /// The lines whose index is `wanted`, with `context` lines on each side, merged where they touch.
    pub fn around(&self, context: usize, wanted: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for at in (0..self.lines.len()).filter(|at| wanted(*at)) {
            let around = at.saturating_sub(context)..self.lines.len().min(at + 1 + context);
            match ranges.last_mut() {
                Some(last) if last.end >= around.start => last.end = around.end,
                _ => ranges.push(around),
            }
        }
        ranges
    }

    /// The number, in the new file, of the line at `index`.
    pub fn number(&self, index: usize) -> Option<usize> {
        self.start.map(|(_, new)| new.saturating_add(lengths(&self.lines[..index]).1))
    }

    /// Writes the lines for which `shown` holds, as unified-diff hunks.
    pub fn write(&self, shown: &[bool], out: &mut String) {
        let mut start = self.start;
        let mut rest = &self.lines[..];
        for run in shown.chunk_by(|a, b| a == b) {
            let lines;
            (lines, rest) = rest.split_at(run.len());
            let (old_length, new_length) = lengths(lines);
            if run[0] {
                let _ = match start {
                    Some((old, new)) => {
                        writeln!(out, "@@ -{} +{} @@", span(old, old_length), span(new, new_length))
                    }
                    None => writeln!(out, "@@"),
                };
                lines.iter().for_each(|line| write_line(line, out));
            }
            start = start
                .map(|(old, new)| (old.saturating_add(old_length), new.saturating_add(new_length)));
        }
    }
}

fn write_line(line: &Line, out: &mut String) {
    out.push(match line.mark {
        Mark::Kept => ' ',
        Mark::Removed => '-',
        Mark::Added => '+',
    });
    out.push_str(&clip(line.text, LONGEST_LINE));
    out.push('\n');
}

/// An empty side of a hunk is numbered by the line before it.
fn span(start: usize, length: usize) -> String {
    format!("{},{length}", start.saturating_sub(usize::from(length == 0)))
}

/// How many of the lines are in the old file, and how many in the new.
fn lengths(lines: &[Line]) -> (usize, usize) {
    let without = |mark| lines.iter().filter(|line| line.mark != mark).count();
    (without(Mark::Added), without(Mark::Removed))
}
