//! The part of a diff that a note points at.

use syk_reviewer::history::{DiffLine, LineKind, diff_lines, words};

/// A diff, cut in three.
pub struct Excerpt<'a> {
    pub before: Vec<DiffLine<'a>>,
    pub around: Vec<DiffLine<'a>>,
    pub after: Vec<DiffLine<'a>>,
}

impl<'a> Excerpt<'a> {
    /// Centres on the line with this number, or else on the first change that has one of `names`.
    pub fn new(diff: &'a str, number: Option<usize>, names: &[String], radius: usize) -> Self {
        let mut lines: Vec<DiffLine> = diff_lines(diff).collect();
        let is_change = |line: &DiffLine| matches!(line.kind, LineKind::Added | LineKind::Removed);
        let centre = (lines.iter().position(|line| number.is_some() && line.number == number))
            .or_else(|| lines.iter().position(|line| is_change(line) && uses_any(line.text, names)))
            .or_else(|| lines.iter().position(is_change))
            .unwrap_or(0);
        // Cutting off a line or two saves nothing.
        let cut = |spare: usize| if spare > radius + 3 { spare - radius } else { 0 };
        let after = lines.split_off(lines.len() - cut(lines.len().saturating_sub(centre + 1)));
        let around = lines.split_off(cut(centre));
        Self { before: lines, around, after }
    }
}

pub fn uses_any(code: &str, names: &[String]) -> bool {
    words(code).any(|word| names.iter().any(|name| name == word))
}
