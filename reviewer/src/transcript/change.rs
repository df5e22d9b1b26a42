//! The fullest `Change` that an edit's arguments and the host's record of it can give.

use syk_prompt::{Before, Change, Hunk};

use super::patch;

/// How many times their own size a file and its replacements may write when they are replayed.
const REPLAY_LIMIT: usize = 32;

/// What the agent asked an edit tool to do.
#[derive(Clone)]
pub enum Rewrite {
    Whole(String),
    Replace(Vec<Replacement>),
    Patch(Vec<Hunk>),
    Unknown,
}

#[derive(Clone)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

/// What the host noted when the edit ran. The user may have altered it, so this outranks the ask.
pub struct Record {
    pub before: Before,
    pub after: Option<String>,
    pub hunks: Vec<Hunk>,
}

impl Default for Record {
    fn default() -> Self {
        Self { before: Before::Unknown, after: None, hunks: Vec::new() }
    }
}

impl Rewrite {
    pub fn change(self, record: Record) -> Change {
        let Record { before, after, hunks } = record;
        let after = after.or_else(|| match (&self, &before) {
            (Self::Whole(text), _) => Some(text.clone()),
            (Self::Replace(steps), Before::Text(text)) => replay(text, steps),
            (Self::Replace(steps), Before::Absent) => replay("", steps),
            _ => None,
        });
        match (before, after, self) {
            (Before::Unknown, Some(after), _) => {
                let before = revert(&after, &hunks).map_or(Before::Unknown, Before::Text);
                Change::Written { before, after }
            }
            (before, Some(after), _) => Change::Written { before, after },
            (_, None, Self::Replace(steps)) if hunks.is_empty() => {
                Change::Patched(steps.iter().map(Replacement::hunk).collect())
            }
            (_, None, Self::Patch(asked)) if hunks.is_empty() => patch::patched(asked),
            (_, None, _) => patch::patched(hunks),
        }
    }
}

impl Replacement {
    fn hunk(&self) -> Hunk {
        fn same<'a>(pairs: impl Iterator<Item = (&'a &'a str, &'a &'a str)>) -> usize {
            pairs.take_while(|(old, new)| old == new).count()
        }
        let (old, new): (Vec<_>, Vec<_>) = (self.old.lines().collect(), self.new.lines().collect());
        let head = same(old.iter().zip(&new));
        let tail = same(old[head..].iter().rev().zip(new[head..].iter().rev()));
        let parts = [
            (' ', &old[..head]),
            ('-', &old[head..old.len() - tail]),
            ('+', &new[head..new.len() - tail]),
            (' ', &old[old.len() - tail..]),
        ];
        let lines = parts
            .iter()
            .flat_map(|(mark, lines)| lines.iter().map(move |it| format!("{mark}{it}")));
        Hunk { start: None, lines: lines.collect() }
    }
}

/// Nothing where a step does not apply, or the steps would write too much.
fn replay(before: &str, steps: &[Replacement]) -> Option<String> {
    let size = before.len() + steps.iter().map(|step| step.new.len()).sum::<usize>();
    let mut budget = size.saturating_mul(REPLAY_LIMIT);
    let mut text = None;
    for Replacement { old, new, everywhere } in steps {
        let current = text.as_deref().unwrap_or(before);
        let count =
            if *everywhere { current.matches(old).count() } else { current.contains(old).into() };
        budget = budget.checked_sub(count.checked_mul(new.len())?.checked_add(current.len())?)?;
        text = Some((count > 0).then(|| current.replacen(old, new, count))?);
    }
    text
}

/// The file as it was before `hunks`, whose starts are lines of `after`.
fn revert(after: &str, hunks: &[Hunk]) -> Option<String> {
    let mut lines = after.split_inclusive('\n');
    let (mut before, mut next) = (String::new(), 1);
    for hunk in hunks {
        let start = hunk.start?;
        for _ in 0..start.checked_sub(next)? {
            before += lines.next()?;
        }
        next = start;
        for line in &hunk.lines {
            if let Some(removed) = line.strip_prefix('-') {
                before.extend([removed, "\n"]);
                continue;
            }
            let kept = lines.next()?;
            before += if line.starts_with('+') { "" } else { kept };
            next += 1;
        }
    }
    (!hunks.is_empty()).then(|| before + &lines.collect::<String>())
}
