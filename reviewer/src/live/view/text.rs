//! Styled text and buttons, measured and broken into rows.

use std::ops::Range;

use syk_prompt::{printable, spans};
use textwrap::core::display_width;
use textwrap::{Options, WrapAlgorithm};

use crate::live::protocol::{Action, Button, ButtonStyle, Line, Span, Style};

impl Style {
    pub(super) fn on(self, text: impl Into<String>) -> Span {
        Span { text: text.into(), style: self }
    }

    /// A model's words as one paragraph, with code names drawn as code.
    pub(crate) fn quoting(self, text: &str) -> Vec<Span> {
        let paragraph = printable(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let styled = spans(&paragraph).into_iter();
        styled.map(|span| if span.is_code { Self::Code } else { self }.on(span.text)).collect()
    }
}

impl Button {
    pub(super) fn new(label: impl Into<String>, action: Action) -> Self {
        Self { label: label.into(), hotkey: None, hint: None, style: ButtonStyle::Boxed, action }
    }

    pub(super) fn on_key(self, hotkey: char) -> Self {
        Self { hotkey: Some(hotkey), ..self }
    }

    pub(super) fn styled(self, style: ButtonStyle) -> Self {
        Self { style, ..self }
    }

    /// With the gap before it.
    fn width(&self) -> usize {
        let frame = if self.style == ButtonStyle::Bare { "k: " } else { "[  ]" };
        1 + frame.len() + display_width(&self.label)
    }
}

impl Line {
    pub(super) fn of(spans: Vec<Span>) -> Self {
        Self { spans, buttons: Vec::new() }
    }

    /// One row, in which the text gives way to the buttons.
    pub(super) fn fitted(spans: &[Span], buttons: Vec<Button>, columns: usize) -> Self {
        let room = columns.saturating_sub(buttons_width(&buttons));
        Self { spans: clipped(spans, room), buttons }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn width(spans: &[Span]) -> usize {
    spans.iter().map(|span| display_width(&span.text)).sum()
}

pub fn buttons_width(buttons: &[Button]) -> usize {
    buttons.iter().map(Button::width).sum()
}

/// Buttons alone, on as few rows as hold them.
pub fn button_rows(buttons: Vec<Button>, columns: usize) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for button in buttons {
        match lines.last_mut().map(|line| &mut line.buttons) {
            Some(row) if buttons_width(row) + button.width() <= columns + 1 => row.push(button),
            _ => lines.push(Line { spans: Vec::new(), buttons: vec![button] }),
        }
    }
    lines
}

/// At most `limit` rows. The last ends in an ellipsis if there was more.
pub fn wrapped(spans: &[Span], columns: usize, limit: usize) -> Vec<Vec<Span>> {
    let text = joined(spans);
    let options = Options::new(columns).wrap_algorithm(WrapAlgorithm::FirstFit);
    let mut end = 0;
    let rows = textwrap::wrap(&text, options).into_iter().zip(1..=limit).map(|(row, number)| {
        let start = end + text[end..].find(&*row).unwrap_or(0);
        end = start + row.len();
        if number < limit {
            slice(spans, start..end)
        } else {
            clipped(&slice(spans, start..text.len()), columns)
        }
    });
    rows.collect()
}

pub fn clipped(spans: &[Span], columns: usize) -> Vec<Span> {
    if width(spans) <= columns {
        return spans.to_vec();
    }
    let text = joined(spans);
    let word = textwrap::core::Word::from(text.as_str());
    let kept = word.break_apart(columns.saturating_sub(1)).next().map_or(0, |head| head.len());
    [slice(spans, 0..kept), vec![Style::Quiet.on("…")]].concat()
}

fn joined(spans: &[Span]) -> String {
    spans.iter().map(|span| span.text.as_str()).collect()
}

/// By bytes of the joined text.
fn slice(spans: &[Span], bytes: Range<usize>) -> Vec<Span> {
    let mut offset = 0;
    let within = |Span { text, style }: &Span| {
        let local = |at: usize| at.saturating_sub(offset).min(text.len());
        let part = &text[local(bytes.start)..local(bytes.end)];
        offset += text.len();
        (!part.is_empty()).then(|| style.on(part))
    };
    spans.iter().filter_map(within).collect()
}
