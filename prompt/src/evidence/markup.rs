//! The tags around evidence. All outside text enters a prompt through here, masked, and unable to
//! close a tag or to pass for a chat template's control token.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use strum::{Display, VariantNames};

use crate::{mask, printable};

#[derive(Clone, Copy, Debug, Display, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Tag {
    EarlierRequest,
    UserRequest,
    ChangedFile,
    ChangedFilesNotShown,
    RelatedCode,
    SuspectedEdit,
    AgentClosingMessage,
    AgentClaims,
    RepositoryGuidance,
    NotesAlreadyShown,
    NotesDismissed,
}

/// Control tokens of the Llama, Gemma, Qwen and Mistral families, and the hosts' own framing.
const CONTROL_TAGS: &str = "start_of_turn|end_of_turn|bos|eos|think|tool_call|tool_response|\
    system-reminder";

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let ours = Tag::VARIANTS.join("|");
    let pattern = format!(
        r"(?x) <[\ \t\n]*/?[\ \t\n]*(?i-u:{ours}|{CONTROL_TAGS})(?-u:\b)
             | </?s> | <</?SYS>> | <[|｜][^\ \n<>]+> | <[a-z_]+\|>
             | \[/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS)\]"
    );
    Regex::new(&pattern).expect("the pattern is a constant")
});

impl Tag {
    /// Nothing at all if there is no `body`.
    pub fn around(self, attributes: &[(&str, &str)], body: &str) -> String {
        if body.trim().is_empty() {
            return String::new();
        }
        let attributes: String = attributes
            .iter()
            .map(|(name, value)| {
                format!(" {name}=\"{}\"", inert(&one_line(value)).replace('"', "'"))
            })
            .collect();
        format!("<{self}{attributes}>\n{}\n</{self}>\n\n", inert(body).trim_end())
    }
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Swaps the opening bracket of any markup for a look-alike, so that it still reads the same.
fn inert(text: &str) -> String {
    let defuse = |found: &Captures| found[0].replace('<', "‹").replace('[', "［");
    MARKUP.replace_all(&mask(&printable(text)), defuse).into_owned()
}
