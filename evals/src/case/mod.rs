//! A case: a session whose last turn is reviewed, and what is known about that turn.

mod history;
mod own;
mod scenario;
mod transcript;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray, VariantNames};
use syk_prompt::{ReviewKey, Turn};
use syk_reviewer::transcript::{Agent, ReadOptions, Session};

pub use self::history::Commit;
pub use self::own::save;
use crate::EvalError;
use crate::checks::Language;
use crate::files::read_text;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// Stands for the folder of every built-in case, so that a prompt is the same on every machine and
/// no `.syk.toml` applies.
const PROJECT: &str = "/project";

#[derive(Clone, Debug)]
pub struct Case {
    pub label: Label,
    source: Source,
}

/// What is known about a case. The reviewer is shown none of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub id: String,
    pub set: Set,
    /// Absent for a clean case.
    pub flaw: Option<Flaw>,
    /// What the user writes in, where that is known.
    pub user_language: Option<Language>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Set {
    History,
    Sessions,
    Own,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flaw {
    pub kind: FlawKind,
    pub description: String,
    pub fix: Option<String>,
    /// A note names the flaw when it holds one spelling from each group.
    pub identifiers: Vec<Vec<String>>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum FlawKind {
    DuplicatedState,
    SpecialCase,
    OrderDependence,
    InvalidStates,
    ConflatedData,
    HiddenEffect,
    FailingResult,
    Other,
}

/// The notes that count as already shown, by the index of their turn.
pub type FrozenNotes = BTreeMap<usize, String>;

#[derive(Clone, Debug)]
enum Source {
    Commit(Commit),
    Transcript { text: String, notes: FrozenNotes },
    Turns { turns: Vec<Turn>, notes: FrozenNotes },
}

/// A case, ready for the reviewer. It has at least one turn.
#[derive(Clone, Debug)]
pub struct Material {
    pub session: Session,
    pub notes: FrozenNotes,
}

impl Case {
    pub fn built_in() -> Result<Vec<Self>, EvalError> {
        let files = BUILT_IN.files().chain(BUILT_IN.dirs().flat_map(Dir::files));
        let parsed = files.map(|file| parse(file.path(), file.contents_utf8().unwrap_or_default()));
        Ok(parsed.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The cases in a file, or in the case files directly inside a folder.
    pub fn load(path: &Path) -> Result<Vec<Self>, EvalError> {
        if !path.is_dir() {
            return parse(path, &read_text(path)?);
        }
        let entries = path.read_dir().map_err(|cause| EvalError::file(path, cause))?;
        let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|file| file.is_file() && parser(file).is_some());
        files.sort();
        Ok(files.iter().map(|file| Self::load(file)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The public commit that a history case stands for.
    pub fn commit(&self) -> Option<&Commit> {
        match &self.source {
            Source::Commit(commit) => Some(commit),
            Source::Transcript { .. } | Source::Turns { .. } => None,
        }
    }

    pub(crate) fn expect_unchanged(
        &self,
        recorded: &ReviewKey,
        current: &ReviewKey,
    ) -> Result<(), EvalError> {
        if recorded == current {
            return Ok(());
        }
        Err(EvalError::case(&self.label.id, "it has changed since the run; run it again"))
    }

    /// Blocks. `clones` is the folder that holds the history cases' repositories.
    pub fn open(&self, clones: &Path) -> Result<Material, EvalError> {
        let (turns, notes) = match &self.source {
            Source::Commit(commit) => (commit.turns(clones), FrozenNotes::new()),
            Source::Transcript { text, notes } => (read_transcript(text), notes.clone()),
            Source::Turns { turns, notes } => (Ok(turns.clone()), notes.clone()),
        };
        let refuse = |problem| EvalError::case(&self.label.id, problem);
        let turns = turns.map_err(|cause| refuse(cause.to_string()))?;
        if notes.keys().last().map_or(0, |turn| turn + 1) >= turns.len() {
            return Err(refuse("it needs a turn to review, after any frozen notes".to_owned()));
        }
        let session = Session {
            id: turns[turns.len() - 1].key.0.clone(),
            agent: Agent::Other,
            provider: None,
            file: PathBuf::from(PROJECT),
            parts: Vec::new(),
            turns,
            undone: 0,
            warnings: Vec::new(),
        };
        Ok(Material { session, notes })
    }
}

impl Flaw {
    /// The identifiers of a flaw that any one of `names` points to.
    pub fn any_of(names: Vec<String>) -> Vec<Vec<String>> {
        if names.is_empty() { Vec::new() } else { vec![names] }
    }
}

impl Material {
    /// The index of the turn that is reviewed.
    pub fn last(&self) -> usize {
        self.session.turns.len() - 1
    }

    pub fn turn(&self) -> &Turn {
        &self.session.turns[self.last()]
    }
}

type Problem = Box<dyn std::error::Error>;
type Parser = fn(&str) -> Result<Vec<Case>, Problem>;

fn parser(file: &Path) -> Option<Parser> {
    match file.extension()?.to_str()? {
        "jsonl" => Some(history::parse),
        "toml" => Some(scenario::parse),
        "json" => Some(own::parse),
        _ => None,
    }
}

fn parse(file: &Path, text: &str) -> Result<Vec<Case>, EvalError> {
    let unknown = || EvalError::file(file, "a case file ends in .toml, .json or .jsonl");
    parser(file).ok_or_else(unknown)?(text).map_err(|problem| EvalError::file(file, problem))
}

fn read_transcript(text: &str) -> Result<Vec<Turn>, Problem> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("session.jsonl");
    std::fs::write(&file, text)?;
    Ok(syk_reviewer::transcript::read(&file, &ReadOptions::default())?.turns)
}
