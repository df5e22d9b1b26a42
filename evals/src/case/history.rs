//! Cases that name a public commit, one JSON object a line.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use syk_prompt::Turn;
use syk_reviewer::git::{self, Changes};

use super::{Case, Flaw, FlawKind, Label, PROJECT, Problem, Set, Source};
use crate::EvalError;
use crate::checks::Language;

static REPOSITORY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^\w[\w-]*/(\w[\w.-]*)$").unwrap());

#[derive(Deserialize)]
struct Row {
    id: String,
    repo: String,
    parent_commit: String,
    introducing_commit: String,
    #[serde(flatten)]
    finding: Finding,
}

#[derive(Deserialize)]
#[serde(tag = "label", rename_all = "snake_case")]
enum Finding {
    Clean,
    Flaw {
        flaw_kind: FlawKind,
        flaw: String,
        fix_direction: Option<String>,
        #[serde(default)]
        identifiers: Vec<Vec<String>>,
    },
}

#[derive(Clone, Debug)]
pub struct Commit {
    url: String,
    /// The name of its clone.
    folder: String,
    range: String,
}

impl Commit {
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn is_cloned(&self, clones: &Path) -> bool {
        clones.join(&self.folder).exists()
    }

    pub fn fetch(&self, clones: &Path) -> Result<(), EvalError> {
        let destination = clones.join(&self.folder);
        std::fs::create_dir_all(clones).map_err(|cause| EvalError::file(clones, cause))?;
        git::clone_bare(&self.url, clones, &self.folder).map_err(|cause| {
            let next = format!("put a full clone of {} there, or pass --clones", self.url);
            EvalError::file(&destination, format!("{cause}; {next}"))
        })
    }

    /// The request is the commit's subject. Its body may explain the flaw, and is never read.
    pub(super) fn turns(&self, clones: &Path) -> Result<Vec<Turn>, Problem> {
        let clone = clones.join(&self.folder);
        let session = git::read(&clone, &Changes::Range(self.range.clone()), None)
            .map_err(|cause| format!("{cause} (is {} a full clone?)", clone.display()))?;
        let placed = |turn| Turn { project: Some(PROJECT.to_owned()), ..turn };
        Ok(session.turns.into_iter().map(placed).collect())
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<Case>, Problem> {
    serde_json::Deserializer::from_str(text).into_iter().map(|row| case(row?)).collect()
}

fn case(row: Row) -> Result<Case, Problem> {
    let name = REPOSITORY.captures(&row.repo);
    let name = name.ok_or_else(|| format!("{}: `repo` must be GitHub's owner/name", row.id))?;
    let commit = Commit {
        url: format!("https://github.com/{}.git", row.repo),
        folder: name[1].to_owned(),
        range: format!("{}..{}", row.parent_commit, row.introducing_commit),
    };
    let flaw = match row.finding {
        Finding::Clean => None,
        Finding::Flaw { flaw_kind, flaw, fix_direction, identifiers } => {
            Some(Flaw { kind: flaw_kind, description: flaw, fix: fix_direction, identifiers })
        }
    };
    let label = Label { id: row.id, set: Set::History, flaw, user_language: Some(Language::En) };
    Ok(Case { label, source: Source::Commit(commit) })
}
