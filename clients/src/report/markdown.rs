//! A report for a pull request. Outside text can make no HTML, image, link or mention in it.

use std::fmt::{self, Write};
use std::sync::LazyLock;

use regex::Regex;
use syk_prompt::{identifiers_of, spans};
use syk_reviewer::history::{ExplainedNote, History};

use super::excerpt::Excerpt;
use super::{
    RECORDED, STALE, TITLE, caveats, clean, grouped, is_recorded, model_title, repository_title,
    short_id, state_title,
};
use crate::terminal::{counted, line, turns_by_outcome};

const DIFF_RADIUS: usize = 5;
const REQUEST_COLUMNS: usize = 300;

/// Forges turn these words into links after they have read the Markdown, so no backslash stops
/// them: mentions, mail and web addresses, and references to issues.
static LINKED_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\S*(?:@|://|www\.|[#!]\d|gh-\d)\S*").expect("valid"));
static MARKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\\`*_\[\]|~$#]").expect("valid"));
static LIST_OR_RULE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\d*)([-+=.)/])").expect("valid"));

pub fn render(history: &History) -> Result<String, fmt::Error> {
    let mut out = String::new();
    let notes = counted(history.shown().count(), "note");
    writeln!(out, "## {TITLE}\n\n**{notes}** on {}.", turns_by_outcome(&history.outcomes()))?;
    for caveat in caveats(history) {
        writeln!(out, "\n{caveat}")?;
    }
    for (group, files) in grouped(history) {
        let stale = if group.is_stale { ": notes on code that is gone" } else { "" };
        writeln!(out, "\n### {}{stale}", prose(&repository_title(group.repository)))?;
        for explained in files.into_values().flatten() {
            write_note(&mut out, explained)?;
        }
    }
    Ok(out)
}

fn write_note(out: &mut String, explained: &ExplainedNote) -> fmt::Result {
    let ExplainedNote { listed, evidence, .. } = explained;
    let note = &listed.note;
    let place = listed.location.as_ref().map(|location| code(&one_line(&location.to_string())));
    let place = place.as_deref().unwrap_or("No file named");
    writeln!(out, "\n#### {place}\n\n{}", prose(note.text()))?;
    if !evidence.request.trim().is_empty() {
        writeln!(out, "\n> **Request:** {}", prose(&line(&evidence.request, REQUEST_COLUMNS)))?;
    }
    if let Some(location) = &listed.location
        && let Some(file) = evidence.diffs.iter().find(|file| file.path == location.path)
    {
        let (diff, names) = (clean(&file.diff), identifiers_of(note.text()));
        let lines = Excerpt::new(&diff, location.line, &names, DIFF_RADIUS).around;
        let lines: String =
            lines.iter().map(|line| format!("{}{}\n", line.kind.sign(), line.text)).collect();
        writeln!(out, "\n{fence}diff\n{lines}{fence}", fence = fence(&lines, 3))?;
    }
    let session = code(&one_line(&short_id(&listed.session.id)));
    let facts = [
        Some(format!("Note {}", note.id)),
        Some(state_title(note.state).to_owned()),
        listed.is_stale.then(|| format!("**{STALE}**")),
        Some(format!("{} session {session}, turn {}", listed.session.agent, note.turn)),
        model_title(&note.review).as_deref().map(prose),
        is_recorded(&note.review).then(|| RECORDED.to_owned()),
    ];
    writeln!(out, "\n{}", Vec::from_iter(facts.into_iter().flatten()).join(" · "))
}

/// Outside text as one line of Markdown that shows exactly that text, its code drawn as code.
pub fn prose(text: &str) -> String {
    let text = one_line(text);
    let mut markdown = String::new();
    // Two code spans side by side would be read as other spans, so neighbours are joined.
    let mut pending_code = String::new();
    let mut push = |piece: &str, is_code: bool| {
        if is_code {
            pending_code += piece;
        } else if !piece.is_empty() {
            markdown += &code(&std::mem::take(&mut pending_code));
            markdown += &escape(piece);
        }
    };
    for span in spans(&text) {
        let mut done = 0;
        for word in LINKED_WORD.find_iter(&span.text) {
            push(&span.text[done..word.start()], span.is_code);
            push(word.as_str(), true);
            done = word.end();
        }
        push(&span.text[done..], span.is_code);
    }
    markdown += &code(&pending_code);
    LIST_OR_RULE.replace(&markdown, r"$1\$2").into_owned()
}

fn one_line(text: &str) -> String {
    Vec::from_iter(clean(text).split_whitespace()).join(" ")
}

fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    MARKUP.replace_all(&text, r"\$0").into_owned()
}

fn code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let pad = if text.contains('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}", fence = fence(text, 1))
}

/// More backticks than `text` has in a row, so that it cannot close them.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    const PIECES: &[&str] = &[
        "`",
        "``",
        "```",
        "\\",
        "<b>",
        "<!--",
        "&lt;",
        "![a](b)",
        "[a]: b",
        "[^1]",
        "@team",
        "#12",
        "http://x.example",
        "www.x.example",
        "*",
        "__",
        "~~",
        "$",
        "|",
        "> ",
        "# ",
        "- ",
        "1. ",
        "---",
        "===",
        "+",
        "\n",
        "\n\n",
        "    ",
        " ",
        "word",
        "é",
    ];

    #[test]
    fn any_text_comes_back_as_one_paragraph_of_that_text() {
        let mut random = fastrand::Rng::with_seed(1);
        let bare = |text: &str| text.replace(['`', ' '], "");
        for _ in 0..3_000 {
            let pieces = (0..random.usize(1..8)).map(|_| PIECES[random.usize(..PIECES.len())]);
            let text: String = pieces.collect();
            let markdown = prose(&text);
            let mut shown = String::new();
            for event in
                Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION)
            {
                match event {
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    Event::Code(code) => shown += &code,
                    Event::Text(plain) => {
                        assert!(!LINKED_WORD.is_match(&plain), "{text:?} as {markdown:?}");
                        shown += &plain;
                    }
                    markup => panic!("{text:?} as {markdown:?} gives {markup:?}"),
                }
            }
            let read: String = spans(&one_line(&text)).iter().map(|span| &*span.text).collect();
            assert_eq!(bare(&shown), bare(&read), "{text:?} as {markdown:?}");
        }
    }
}
