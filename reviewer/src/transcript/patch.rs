//! The ways that agents write a diff: unified, as structured hunks, as search-and-replace blocks,
//! and `*** Begin Patch`.

use std::sync::LazyLock;

use regex::Regex;
use syk_prompt::{Before, Change, Hunk};

use super::Detail;
use super::change::Replacement;
use super::json::Json;

pub const BEGIN: &str = "*** Begin Patch";

/// The hunks of one file's unified diff.
pub fn unified(diff: &str) -> Vec<Hunk> {
    hunks(diff.lines().skip_while(|line| !line.starts_with("@@")))
}

/// The hunks in a list of `{newStart, lines}`.
pub fn structured(list: Json) -> Vec<Hunk> {
    let hunks = list.objects().map(|hunk| {
        let mut lines = hunk["lines"].texts();
        lines.retain(|line| line.starts_with([' ', '-', '+']));
        Hunk { start: hunk["newStart"].number().map(|start| start.max(1)), lines }
    });
    hunks.collect()
}

/// The `SEARCH … ======= … REPLACE` blocks of one file, as Cline and Roo Code write them.
pub fn blocks(diff: &str) -> Vec<Replacement> {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let line_hints = r"(?:(?::(?:start|end)_line:.*\n)+-{3,}\r?\n)?";
        let search = format!(r"^[-<]{{3,}} SEARCH\r?\n{line_hints}((?s:.*?))");
        Regex::new(&format!(r"(?m){search}^={{7}}\r?\n((?s:.*?))^[+>]{{3,}} REPLACE"))
            .expect("the pattern is a constant")
    });
    let block = |(_, [old, new]): (_, [&str; 2])| Replacement {
        old: old.to_owned(),
        new: new.to_owned(),
        everywhere: false,
    };
    BLOCK.captures_iter(diff).map(|found| block(found.extract())).collect()
}

/// Each file that a `*** Begin Patch` text changes. A moved file is deleted at its old path.
pub fn envelope(text: &str, detail: Detail) -> Vec<(String, Change)> {
    let is_body = |line: &&str| !line.starts_with("*** ") || line.starts_with("*** End of File");
    let mut changes = Vec::new();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let header = line.strip_prefix("*** ").and_then(|line| line.split_once(" File: "));
        let Some((action, mut path)) = header else { continue };
        let moved = lines.next_if(|line| line.starts_with("*** Move to: "));
        if let Some((_, target)) = moved.and_then(|line| line.split_once(": ")) {
            changes.push((path.trim().to_owned(), Change::Deleted));
            path = target;
        }
        let body = std::iter::from_fn(|| lines.next_if(is_body));
        let change = match action {
            "Add" => detail.change(|| created(body)),
            "Delete" => Change::Deleted,
            _ => detail.change(|| patched(hunks(body))),
        };
        changes.push((path.trim().to_owned(), change));
    }
    changes
}

pub fn patched(hunks: Vec<Hunk>) -> Change {
    if hunks.is_empty() { Change::Unrecorded } else { Change::Patched(hunks) }
}

/// The new file that a diff's added lines make.
pub fn created<'a>(lines: impl Iterator<Item = &'a str>) -> Change {
    let added = lines.filter_map(|line| line.strip_prefix('+'));
    Change::Written { before: Before::Absent, after: added.flat_map(|line| [line, "\n"]).collect() }
}

fn hunks<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    let mut hunk = Hunk { start: None, lines: Vec::new() };
    for line in lines {
        match line.as_bytes().first() {
            Some(b'@') => {
                let next = Hunk { start: new_start(line), lines: Vec::new() };
                hunks.push(std::mem::replace(&mut hunk, next));
            }
            Some(b' ' | b'-' | b'+') => hunk.lines.push(line.to_owned()),
            // Models often drop the space that leads a blank line of context.
            None => hunk.lines.push(" ".to_owned()),
            Some(_) => {}
        }
    }
    hunks.push(hunk);
    hunks.retain(|hunk| hunk.lines.iter().any(|line| !line.starts_with(' ')));
    hunks
}

/// The 7 of `@@ -5,2 +7,3 @@`.
fn new_start(header: &str) -> Option<usize> {
    let (_, range) = header.strip_prefix("@@ -")?.split_once(" +")?;
    range.split([',', ' ']).next()?.parse().ok().map(|start: usize| start.max(1))
}
