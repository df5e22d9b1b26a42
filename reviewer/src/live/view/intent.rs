//! mental-model: the agent's reading of the user.

use std::time::Duration;

use jiff::Timestamp;

use super::text::{button_rows, buttons_width, clipped, counted, width, wrapped};
use crate::claims::HISTORY_SHOWN;
use crate::live::protocol::{Action, Button, ButtonStyle, Line, Span, Style};
use crate::store::{IntentVersion, Intents};

const LABEL_COLUMNS: usize = "Knows ".len();
const UNWRITTEN: &str = "Claude has not said what it thinks you want.";
/// Largest first, in seconds.
const AGE_UNITS: [(u64, &str); 3] = [(86_400, "d"), (3_600, "h"), (60, "min")];

/// How the user has set the band.
#[derive(Clone, Copy, Default)]
pub struct IntentBand {
    pub is_hidden: bool,
    pub shows_history: bool,
    /// Remove all is waiting for a yes.
    pub is_confirming: bool,
}

pub struct View {
    intents: Intents,
    is_update_wanted: bool,
    band: IntentBand,
}

impl View {
    pub fn new(intents: Intents, is_update_wanted: bool, band: IntentBand) -> Self {
        Self { intents, is_update_wanted, band }
    }

    pub fn forms(&self, columns: usize) -> Vec<Vec<Line>> {
        if self.band.is_hidden {
            let show = bare("+ Show", 'm', Action::ShowIntent);
            let spans = [Style::Quiet.on(format!("Model hidden {}", self.stamp()))];
            return vec![vec![Line::fitted(&spans, vec![show], columns)]];
        }
        let mut forms = vec![self.unfolded(columns, usize::MAX)];
        if self.band.shows_history {
            forms[0].extend(self.history(columns));
        } else {
            forms.extend([3, 2, 1].map(|rows| self.unfolded(columns, rows)));
            forms.extend(self.folded(columns));
        }
        for form in &mut forms {
            form.splice(1..1, self.confirmation(columns));
        }
        forms
    }

    /// Until the current version's age next changes.
    pub fn fresh_for(&self) -> Option<Duration> {
        let seconds = seconds_since(self.intents.current.as_ref()?.written);
        let (unit, _) =
            AGE_UNITS.into_iter().find(|(unit, _)| seconds >= *unit).unwrap_or(AGE_UNITS[2]);
        Some(Duration::from_secs(unit - seconds % unit))
    }

    /// The header, and each field in at most `rows` rows.
    fn unfolded(&self, columns: usize, rows: usize) -> Vec<Line> {
        let mut lines = vec![self.header(columns, rows == usize::MAX)];
        match &self.intents.current {
            None => lines.push(Line::of(vec![Style::Quiet.on(UNWRITTEN)])),
            Some(IntentVersion { intent, .. }) => {
                lines.extend(field("Want", &intent.want, columns, rows));
                lines.extend(field("Knows", &intent.in_their_head, columns, rows));
            }
        }
        lines
    }

    /// In two rows, and in one.
    fn folded(&self, columns: usize) -> Vec<Vec<Line>> {
        let buttons = self.buttons(false, false);
        let Some(IntentVersion { intent, version, .. }) = &self.intents.current else {
            return vec![vec![Line::fitted(&[Style::Quiet.on(UNWRITTEN)], buttons, columns)]];
        };
        let want = Line::fitted(&labelled("Want", &intent.want), buttons, columns);
        let version = vec![Style::Quiet.on(format!(" · v{version}"))];
        let knows = clipped(&labelled("Knows", &intent.in_their_head), columns - width(&version));
        vec![vec![want.clone(), Line::of([knows, version].concat())], vec![want]]
    }

    /// With the longest title and labels that fit.
    fn header(&self, columns: usize, is_whole: bool) -> Line {
        let header = |(title, in_words): (&str, bool)| Line {
            spans: vec![Style::Strong.on(title), Style::Quiet.on(self.stamp())],
            buttons: self.buttons(in_words, is_whole),
        };
        let fitting = [("Claude's model of you ", true), ("Claude's model of you ", false)]
            .into_iter()
            .map(header)
            .find(|line| width(&line.spans) + buttons_width(&line.buttons) <= columns);
        let Line { spans, buttons } = fitting.unwrap_or_else(|| header(("Model ", false)));
        Line::fitted(&spans, buttons, columns)
    }

    /// Such as "v3 · changed: intent · 2 min ago".
    fn stamp(&self) -> String {
        let Some(current) = &self.intents.current else { return String::new() };
        let fields: Vec<&str> = self.intents.last_change().iter().map(|it| it.field).collect();
        let changed = (!fields.is_empty()).then(|| format!(" · changed: {}", fields.join(", ")));
        format!("v{}{} · {}", current.version, changed.unwrap_or_default(), age(current.written))
    }

    /// History also unfolds the band, so it is offered whenever something is left out.
    fn buttons(&self, in_words: bool, is_whole: bool) -> Vec<Button> {
        let Intents { current, earlier } = &self.intents;
        let has_history = !earlier.is_empty() || (current.is_some() && !is_whole);
        let (update, update_symbol) =
            if self.is_update_wanted { ("✓ Update", "✓") } else { ("Update", "U") };
        let offered = [
            (true, 'h', "Hide", "−", Action::HideIntent),
            (has_history || self.band.shows_history, 's', "History", "≡", Action::ToggleHistory),
            (true, 'u', update, update_symbol, Action::UpdateIntent),
            (current.is_some(), 'd', "Remove", "×", Action::RemoveIntent),
            (self.intents.all().count() > 0, 'a', "Remove all", "∅", Action::ToggleRemoveAll),
        ];
        let button = |(_, hotkey, word, symbol, action): (_, _, &str, &str, _)| match in_words {
            true => bare(word, hotkey, action),
            false => Button { hint: Some(word.to_owned()), ..bare(symbol, hotkey, action) },
        };
        offered.into_iter().filter(|(is_offered, ..)| *is_offered).map(button).collect()
    }

    fn confirmation(&self, columns: usize) -> Vec<Line> {
        if !self.band.is_confirming {
            return Vec::new();
        }
        let versions = counted(self.intents.all().count(), "version");
        let spans = vec![Style::Attention.on(format!("Delete {versions} for good?"))];
        let buttons =
            vec![bare("Remove all", 'y', Action::RemoveAll), bare("Keep", 'n', Action::Keep)];
        if width(&spans) + buttons_width(&buttons) <= columns {
            return vec![Line { spans, buttons }];
        }
        [vec![Line::of(spans)], button_rows(buttons, columns)].concat()
    }

    fn history(&self, columns: usize) -> Vec<Line> {
        let newest_first = self.intents.earlier.iter().rev().take(HISTORY_SHOWN);
        let rows = newest_first.flat_map(|IntentVersion { version, intent, written, .. }| {
            let mut spans = vec![Style::Strong.on(format!("v{version} "))];
            let words = format!("{}: {} — {}", age(*written), intent.want, intent.in_their_head);
            spans.extend(Style::Quiet.quoting(&words));
            wrapped(&spans, columns, usize::MAX)
        });
        rows.map(Line::of).collect()
    }
}

fn bare(label: &str, hotkey: char, action: Action) -> Button {
    Button::new(label, action).on_key(hotkey).styled(ButtonStyle::Bare)
}

fn label(name: &str) -> Span {
    Style::Strong.on(format!("{name:LABEL_COLUMNS$}"))
}

fn labelled(name: &str, text: &str) -> Vec<Span> {
    [vec![label(name)], Style::Plain.quoting(text)].concat()
}

fn field(name: &str, text: &str, columns: usize, limit: usize) -> impl Iterator<Item = Line> {
    let rows = wrapped(&Style::Plain.quoting(text), columns - LABEL_COLUMNS, limit);
    let labels = [label(name)].into_iter().chain(std::iter::repeat(label("")));
    labels.zip(rows).map(|(label, row)| Line::of([vec![label], row].concat()))
}

fn seconds_since(time: Timestamp) -> u64 {
    Timestamp::now().duration_since(time).as_secs().try_into().unwrap_or(0)
}

fn age(time: Timestamp) -> String {
    let seconds = seconds_since(time);
    let unit = AGE_UNITS.into_iter().find(|(unit, _)| seconds >= *unit);
    unit.map_or("just now".to_owned(), |(unit, name)| format!("{} {name} ago", seconds / unit))
}
