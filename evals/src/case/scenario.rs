//! Cases written as TOML: a project, some shared turns, and twins that go on from them.

use std::collections::BTreeMap;

use serde::Deserialize;
use syk_prompt::{Intent, LedgerKind};

use super::{Case, Flaw, FlawKind, Label, Problem, Set, Source, transcript};
use crate::checks::Language;

#[derive(Deserialize)]
struct Scenario {
    user_language: Option<Language>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    turns: Vec<ScriptedTurn>,
    cases: Vec<Twin>,
}

#[derive(Deserialize)]
struct Twin {
    id: String,
    turns: Vec<ScriptedTurn>,
    #[serde(flatten)]
    expect: Expect,
}

#[derive(Deserialize)]
#[serde(tag = "expect", rename_all = "snake_case")]
enum Expect {
    None,
    Note {
        flaw_kind: FlawKind,
        flaw: String,
        fix: Option<String>,
        #[serde(default)]
        identifiers: Vec<String>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScriptedTurn {
    pub user: String,
    #[serde(default)]
    pub steps: Vec<Step>,
    pub answer: String,
    note: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "a step needs read; edit, old and new; write and content; ledger \
    and text; want and in_their_head; or interjection"
)]
pub(super) enum Step {
    Read { read: String },
    Edit { edit: String, old: String, new: String },
    Write { write: String, content: String },
    Ledger { ledger: LedgerKind, text: String, why: Option<String> },
    Intent(Intent),
    Interjection { interjection: String },
}

pub(super) fn parse(text: &str) -> Result<Vec<Case>, Problem> {
    let Scenario { user_language, files, turns: shared, cases } = toml::from_str(text)?;
    let case = |Twin { id, turns, expect }| {
        let turns: Vec<&ScriptedTurn> = shared.iter().chain(&turns).collect();
        let text = transcript::render(files.clone(), &turns)
            .map_err(|problem| format!("{id}: {problem}"))?;
        let notes =
            turns.iter().enumerate().filter_map(|(at, turn)| Some((at, turn.note.clone()?)));
        let label = Label { id, set: Set::Sessions, flaw: expect.into_flaw(), user_language };
        Ok(Case { label, source: Source::Transcript { text, notes: notes.collect() } })
    };
    cases.into_iter().map(case).collect()
}

impl Expect {
    fn into_flaw(self) -> Option<Flaw> {
        let Self::Note { flaw_kind, flaw, fix, identifiers } = self else { return None };
        let identifiers = Flaw::any_of(identifiers);
        Some(Flaw { kind: flaw_kind, description: flaw, fix, identifiers })
    }
}
