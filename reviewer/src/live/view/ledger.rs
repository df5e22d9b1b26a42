//! assumption-ledger: the latest turn's entries.

use syk_prompt::LedgerKind;

use super::text::{buttons_width, clipped, width};
use crate::claims::by_kind;
use crate::live::protocol::{Action, Button, Line, Span, Style};
use crate::store::{EntryState, StoredEntry};

const PER_KIND: usize = 3;

pub fn forms(mut entries: Vec<StoredEntry>, columns: usize) -> Vec<Vec<Line>> {
    entries.retain(|stored| stored.state == EntryState::Open);
    let pressing_first: Vec<&StoredEntry> = by_kind(&entries).flat_map(|(_, it)| it).collect();
    let Some(first) = pressing_first.first() else { return Vec::new() };
    let mut forms = vec![grouped(&entries, columns)];
    for shown in (1..=entries.len().min(2 * PER_KIND)).rev() {
        let rows = pressing_first[..shown].iter();
        let rows = rows.map(|stored| Line::fitted(&labelled(stored), do_it(stored), columns));
        forms.push([header(entries.len() - shown, columns)].into_iter().chain(rows).collect());
    }
    forms.push(vec![single_row(first, entries.len() - 1, columns)]);
    forms
}

fn grouped(entries: &[StoredEntry], columns: usize) -> Vec<Line> {
    let mut lines = vec![header(0, columns)];
    for (kind, group) in by_kind(entries) {
        lines.push(Line::of(vec![style(kind).on(format!("{} ({})", kind.title(), group.len()))]));
        for stored in group.iter().take(PER_KIND) {
            let item = [vec![Style::Plain.on(" · ")], words(stored)].concat();
            lines.push(Line::fitted(&item, do_it(stored), columns));
        }
        if group.len() > PER_KIND {
            let more = format!("   +{} more: /assumptions", group.len() - PER_KIND);
            lines.push(Line::of(vec![Style::Quiet.on(more)]));
        }
    }
    lines
}

fn header(left_out: usize, columns: usize) -> Line {
    let mut spans = vec![Style::Strong.on("Ledger for this turn")];
    spans.extend(
        (left_out > 0).then(|| Style::Quiet.on(format!(" +{left_out} more: /assumptions"))),
    );
    Line::fitted(&spans, vec![dismiss()], columns)
}

fn single_row(stored: &StoredEntry, left_out: usize, columns: usize) -> Line {
    let buttons = [do_it(stored), vec![dismiss()]].concat();
    let more =
        Vec::from_iter((left_out > 0).then(|| Style::Quiet.on(format!(" +{left_out} more"))));
    let room = columns.saturating_sub(buttons_width(&buttons) + width(&more));
    Line::fitted(&[clipped(&labelled(stored), room), more].concat(), buttons, columns)
}

fn labelled(stored: &StoredEntry) -> Vec<Span> {
    let label = match stored.entry.kind {
        LedgerKind::ConsideredNotDone => "Not done",
        kind => kind.title(),
    };
    [vec![style(stored.entry.kind).on(format!("{label} "))], words(stored)].concat()
}

fn words(StoredEntry { entry, .. }: &StoredEntry) -> Vec<Span> {
    let mut spans = Style::Plain.quoting(&entry.text);
    if let Some(why) = &entry.why {
        spans.push(Style::Quiet.on(" "));
        spans.extend(Style::Quiet.quoting(&format!("({why})")));
    }
    spans
}

/// It has no hotkey, because it starts a turn that costs money.
fn do_it(stored: &StoredEntry) -> Vec<Button> {
    let button = || Button::new("Do it", Action::DoIt { entry: stored.id });
    Vec::from_iter(stored.is_left_undone().then(button))
}

fn dismiss() -> Button {
    Button::new("Dismiss", Action::DismissLedger)
}

fn style(kind: LedgerKind) -> Style {
    match kind {
        LedgerKind::ConsideredNotDone => Style::Attention,
        LedgerKind::Assumption => Style::Assumed,
        LedgerKind::Decision => Style::Decided,
    }
}
