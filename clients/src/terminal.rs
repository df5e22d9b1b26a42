//! Everything that reaches a terminal goes through here, so that outside text stays text.

use std::fmt::{Display, Write as _};
use std::io::{self, BufWriter, Write};

use anstyle::{AnsiColor, Style};
use indicatif::HumanCount;
use serde::Serialize;
use syk_prompt::{printable, spans};
use syk_reviewer::history::Outcomes;
use syk_reviewer::model::Usage;
use textwrap::core::display_width;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const CODE: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Longer lines of prose are hard to read, however wide the terminal.
const WIDEST: usize = 100;

/// Standard output, which drops styles unless it is a terminal. Flush it when done.
pub fn out() -> impl Write {
    BufWriter::new(anstream::stdout())
}

pub fn width() -> usize {
    terminal_size::terminal_size().map_or(WIDEST, |(width, _)| WIDEST.min(width.0.into()))
}

pub fn warn(message: impl Display) {
    labelled(NOTICE, "warning", message);
}

pub fn error(message: impl Display) {
    labelled(BAD, "error", message);
}

/// A remark on standard error, for what is not part of a command's result.
pub fn remark(message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{}", printable(&message.to_string()));
}

/// Wrapped prose, each line led by `indent`.
pub fn paragraph(text: &str, indent: &str) -> String {
    fill(&printable(text), indent)
}

/// A note behind a bar, wrapped, with the code that it names drawn as code.
pub fn note(text: &str, indent: &str) -> String {
    let (text, bar) = (printable(text), format!("{indent}{NOTICE}│{NOTICE:#} "));
    if anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never {
        // With no colour to mark code, its backticks must stay.
        return fill(&text, &bar);
    }
    let mut styled = String::new();
    for span in spans(&text) {
        if span.is_code {
            // Word by word, so that no style is left open across a line break.
            let words = span.text.split(' ').map(|word| format!("{CODE}{word}{CODE:#}"));
            styled += &words.collect::<Vec<_>>().join(" ");
        } else {
            styled += &span.text;
        }
    }
    fill(&styled, &bar)
}

/// The start of `text` on one line of at most `columns`.
pub fn line(text: &str, columns: usize) -> String {
    let text = printable(text);
    let mut line = String::new();
    for word in text.split_whitespace() {
        for character in (!line.is_empty()).then_some(' ').into_iter().chain(word.chars()) {
            line.push(character);
            if line.len() > columns && display_width(&line) > columns {
                while !line.is_empty() && display_width(&line) >= columns {
                    line.pop();
                }
                return line + "…";
            }
        }
    }
    line
}

/// A path or an id, whole and on one line.
pub fn name(text: impl Display) -> String {
    printable(&text.to_string()).replace(['\n', '\t'], " ")
}

/// JSON lets the controls from DEL to U+009F stand unescaped, and some terminals obey them.
pub fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_string(value)?;
    for part in json.split_inclusive(char::is_control) {
        match part.char_indices().next_back() {
            Some((end, last)) if last.is_control() => {
                write!(out, "{}\\u{:04x}", &part[..end], u32::from(last))?;
            }
            _ => out.write_all(part.as_bytes())?,
        }
    }
    writeln!(out)
}

/// Such as "1 turn" and "1,200 turns".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

/// Such as "2 noted, 1 silent". Counts of nothing are left out.
pub fn listed<const N: usize>(counts: [(&str, usize); N]) -> String {
    let counts = counts.into_iter().filter(|(_, count)| *count > 0);
    let parts = counts.map(|(name, count)| format!("{} {name}", HumanCount(count as u64)));
    parts.reduce(|list, part| format!("{list}, {part}")).unwrap_or_else(|| "none".to_owned())
}

/// Such as "3 turns: 2 noted, 1 silent".
pub fn turns_by_outcome(outcomes: &Outcomes) -> String {
    match outcomes.total() {
        0 => counted(0, "turn"),
        total => format!("{}: {}", counted(total, "turn"), listed(outcomes.named())),
    }
}

/// Such as "4,100 tokens in, 90 out, $0.01".
pub fn spending(usage: &Usage) -> String {
    let mut text = format!("{} in", counted(usage.input_tokens, "token"));
    if usage.cached_tokens > 0 {
        let _ = write!(text, " ({} cached)", HumanCount(usage.cached_tokens));
    }
    let _ = write!(text, ", {} out", HumanCount(usage.output_tokens));
    if let Some(dollars) = usage.cost_usd {
        let _ = write!(text, ", ${dollars:.*}", if dollars < 0.1 { 4 } else { 2 });
    }
    text
}

/// Asks on standard error. `None` where no person is there to answer.
pub fn confirm(question: &str) -> io::Result<Option<bool>> {
    use io::IsTerminal;
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        return Ok(None);
    }
    write!(io::stderr(), "{} [y/N] ", printable(question))?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")))
}

fn labelled(style: Style, label: &str, message: impl Display) {
    let message = message.to_string();
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", printable(&message));
}

/// Paths and identifiers are never broken, so that they can be copied.
fn fill(text: &str, indent: &str) -> String {
    let options = textwrap::Options::new(width())
        .initial_indent(indent)
        .subsequent_indent(indent)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options)
}
