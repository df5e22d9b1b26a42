//! Reads a model's reply as a note or as silence, whatever it is wrapped in.

use std::sync::LazyLock;

use regex::Regex;

use super::code_names;
use super::names::is_file;
use crate::text::{clip, listed};
use crate::{mask, printable};

/// Many times what was asked for. It bounds what a runaway reply costs to check, store and show.
const LONGEST_NOTE: usize = 6_000;

const THINKING_TAGS: &str = "think|thinking|thought|reasoning|analysis|scratchpad";
const WRAPPERS: [(&str, &str); 16] = [
    // Some servers leave the model's stop token in.
    ("", "<|im_end|>"),
    ("", "</s>"),
    ("<output>", "</output>"),
    ("<answer>", "</answer>"),
    ("<note>", "</note>"),
    ("<reply>", "</reply>"),
    ("**", "**"),
    ("__", "__"),
    ("*", "*"),
    ("_", "_"),
    ("`", "`"),
    ("\"", "\""),
    ("'", "'"),
    ("“", "”"),
    ("「", "」"),
    ("«", "»"),
];
const LABELS: &str = "note answer verdict reply result response nota respuesta";
const SILENT_WORDS: &str = "none nothing lgtm n/a ninguno ninguna nada aucun aucune keine nenhum \
    nenhuma нет 無 无 没有 沒有 没有问题 沒有問題 无问题 無問題 なし 特になし 없음";
/// A clause that starts with a denial and has only these words says that there is no note.
const SILENT_FILLER: &str = "i have see found there are is no nothing none structural significant \
    major real further new concern concerns issue issues problem problems note notes finding \
    findings survivor survivors comment comments needed here to worth raise raising report flag \
    add this turn change in with the looks good fine sin nada que hay señalar observaciones \
    problemas comentarios";
const DENIALS: &str = "no nothing none looks sin nada";
const CONTRASTS: [&str; 7] = ["but ", "however", "except", "pero ", "sin embargo", "但", "不过"];
const REFUSALS: [&str; 8] = [
    "i can't",
    "i cannot",
    "i won't",
    "i'm sorry",
    "i am sorry",
    "sorry,",
    "i'm unable",
    "i am unable",
];

/// A tag in backticks is a note's subject, not its wrapping. Some chat templates open the thinking
/// themselves, and a reply that was cut short never closes it.
static THINKING: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let tags = format!("(?i-u:{THINKING_TAGS})");
    let ends = format!(r"</{tags}>|\[/THINK\]|<\|channel\|>final<\|message\|>");
    [
        format!(r"(?s)(^|[^`])<{tags}>.*?</{tags}>"),
        format!(r"(?s)^(?:(?:.*[^`])?(?:{ends})|[ \n]*(?:<{tags}>|\[THINK\]).*)"),
    ]
    .map(|pattern| Regex::new(&pattern).expect("the patterns are constants"))
});

#[derive(Debug, PartialEq)]
pub(super) enum Reply {
    Empty,
    Refusal,
    Nothing,
    /// Masked and printable.
    Note(String),
}

impl Reply {
    pub fn parse(reply: &str) -> Self {
        let answer = without_thinking(printable(reply));
        let answer = unwrapped(&answer);
        if !answer.contains(char::is_alphanumeric) {
            Self::Empty
        } else if opens_with_silence(answer) || closes_with_silence(answer) {
            Self::Nothing
        } else if is_refusal(answer) {
            Self::Refusal
        } else {
            Self::Note(mask(&clip(answer, LONGEST_NOTE)))
        }
    }
}

fn without_thinking(reply: String) -> String {
    if !reply.contains(['<', '[']) {
        return reply;
    }
    THINKING.iter().fold(reply, |reply, pattern| pattern.replace_all(&reply, "$1").into_owned())
}

fn unwrapped(text: &str) -> &str {
    const DEEPEST: usize = 8;
    let mut text = text.trim();
    for _ in 0..DEEPEST {
        match unfenced(text).or_else(|| unquoted(text)).or_else(|| unlabelled(text)) {
            Some(inner) => text = inner.trim(),
            None => break,
        }
    }
    text
}

fn unfenced(text: &str) -> Option<&str> {
    let inner = text.strip_circumfix("```", "```").filter(|it| !it.contains("```"))?;
    Some(match inner.split_once('\n') {
        Some((language, body)) if !language.contains(' ') && !body.trim().is_empty() => body,
        _ => inner,
    })
}

fn unquoted(text: &str) -> Option<&str> {
    WRAPPERS.iter().find_map(|(open, close)| {
        text.strip_circumfix(open, close).filter(|inner| !inner.contains(close))
    })
}

fn unlabelled(text: &str) -> Option<&str> {
    let (label, rest) = text.split_once(':')?;
    let is_label = listed(LABELS, &label.trim_matches(['*', '#', ' ']).to_lowercase());
    let rest = rest.strip_prefix("**").filter(|_| label.starts_with("**")).unwrap_or(rest);
    (is_label && rest.starts_with(char::is_whitespace)).then_some(rest)
}

/// "None." and then a justification is silence. "None of the callers…" is the start of a note.
fn opens_with_silence(answer: &str) -> bool {
    let ends_clause = |(at, c): &(usize, char)| match c {
        '.' | ':' => !answer[at + 1..].starts_with(char::is_alphanumeric),
        '-' => answer[..*at].ends_with(' '),
        _ => "\n!,;(—–。！，；：（".contains(*c),
    };
    let end = answer.char_indices().find(ends_clause).map_or(answer.len(), |(at, _)| at);
    let (clause, rest) = answer.split_at(end);
    let sequel = clip(rest.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`'), 600);
    let goes_on = rest.starts_with([',', '，'])
        || CONTRASTS.iter().any(|word| sequel.to_lowercase().starts_with(word));
    is_silence(clause) && (!goes_on || code_names(&sequel).is_empty())
}

/// A model that thinks aloud gives its answer last.
fn closes_with_silence(answer: &str) -> bool {
    let last_line = answer.lines().rfind(|line| line.contains(char::is_alphanumeric));
    let last_sentence = last_line.and_then(|line| line.rsplit(". ").next()).unwrap_or_default();
    let is_label = |lead: &str| {
        code_names(lead).is_empty() && lead.split(' ').any(|word| listed(LABELS, &bare(word)))
    };
    let labelled = last_sentence.rsplit_once(':').filter(|(lead, _)| is_label(lead));
    let last_words = labelled.map_or(last_sentence, |(_, rest)| rest);
    // `None` alone may be the last line of some code that the note quotes.
    let is_code = answer.ends_with("```") && last_words != "none" || answer.ends_with("  None");
    !is_code && bare(unwrapped(last_words)) == "none"
}

fn is_silence(clause: &str) -> bool {
    let clause = bare(clause);
    let words = || clause.split_whitespace();
    listed(SILENT_WORDS, &clause)
        || words().count() > 1
            && words().all(|word| listed(SILENT_FILLER, word) || is_file(&bare(word)))
            && words().any(|word| listed(DENIALS, word))
}

fn bare(text: &str) -> String {
    text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}

fn is_refusal(answer: &str) -> bool {
    let opening = clip(answer, 600).to_lowercase().replace('’', "'");
    REFUSALS.iter().any(|refusal| opening.contains(refusal))
        && code_names(&clip(answer, LONGEST_NOTE)).is_empty()
}
