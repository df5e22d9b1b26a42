//! The record of a run: its settings, and each case's reply, checks and grade. It holds no code
//! and no prompts, so it can be shared and committed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use syk_prompt::{Outcome, ReviewKey};
use syk_reviewer::model::{Model, Usage};

use crate::EvalError;
use crate::case::Label;
use crate::checks::{Checks, Size};
use crate::files::{read_text, write_json};
use crate::grade::{Graded, Ungraded};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The version of syk that began it.
    pub version: String,
    pub started: Timestamp,
    pub settings: Settings,
    /// The sets, files and folders that its cases came from, as the user named them.
    pub cases: BTreeSet<PathBuf>,
    /// Sorted by set and id.
    results: Vec<CaseResult>,
}

/// What all the results of a run have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub answerer: Answerer,
    /// The template's hash.
    pub template: String,
    pub budget: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Answerer {
    /// As `--model` spells it, or as the user names whoever wrote recorded replies.
    pub model: String,
    /// Whether the replies were obtained elsewhere.
    pub recorded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    #[serde(flatten)]
    pub label: Label,
    /// Changes whenever the case's last turn does.
    pub key: ReviewKey,
    pub size: Size,
    /// Absent where the model was not asked, or gave no reply.
    pub exchange: Option<Exchange>,
    pub outcome: Outcome,
    /// As the provider reports it, failed calls included.
    pub usage: Usage,
    /// Present where the model wrote a note, shown or withheld.
    pub checks: Option<Checks>,
    pub graded: Option<Graded>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub prompt_hash: String,
    /// By syk's own count.
    pub prompt_tokens: usize,
    pub reply: String,
    /// As the provider names the model.
    pub answered_by: Option<String>,
}

impl Answerer {
    /// A recorded model's own name is a path on this machine, and says nothing of who answered.
    pub fn of(model: &dyn Model, answered_by: Option<&str>) -> Self {
        let recorded = model.is_recorded();
        let name = if recorded { "an unnamed model" } else { model.name() };
        Self { model: answered_by.unwrap_or(name).to_owned(), recorded }
    }
}

impl std::fmt::Display for Answerer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}{}", self.model, if self.recorded { " (recorded)" } else { "" })
    }
}

impl Run {
    pub fn load(path: &Path) -> Result<Self, EvalError> {
        serde_json::from_str(&read_text(path)?)
            .map_err(|cause| EvalError::file(path, format!("it is not an eval run: {cause}")))
    }

    /// Goes on with the run at `path`, or begins one. Anything else at that path is left alone.
    pub fn resume(path: &Path, settings: Settings) -> Result<Self, EvalError> {
        if !path.exists() {
            let version = env!("CARGO_PKG_VERSION").to_owned();
            let (started, cases, results) = (Timestamp::now(), BTreeSet::new(), Vec::new());
            return Ok(Self { version, started, settings, cases, results });
        }
        let run = Self::load(path)?;
        if run.settings != settings {
            let Settings { answerer, template, budget } = run.settings;
            let problem = format!(
                "it holds a run with other settings (model {answerer}, template {template}, \
                 budget {budget}); write to another file, or delete it"
            );
            return Err(EvalError::file(path, problem));
        }
        Ok(run)
    }

    pub fn save(&self, path: &Path) -> Result<(), EvalError> {
        write_json(path, self)
    }

    pub fn results(&self) -> &[CaseResult] {
        &self.results
    }

    pub fn result(&self, id: &str) -> Option<&CaseResult> {
        self.results.iter().find(|result| result.label.id == id)
    }

    /// Replaces the case's earlier result, and keeps its grade if the note is the same.
    pub fn put(&mut self, mut result: CaseResult) {
        let place = |result: &CaseResult| (result.label.set, result.label.id.clone());
        match self.results.binary_search_by_key(&place(&result), place) {
            Ok(at) => {
                let id = Ungraded::of(&result).map(|note| note.id);
                let earlier = self.results[at].graded.take();
                result.graded = earlier.filter(|graded| Some(&graded.id) == id.as_ref());
                self.results[at] = result;
            }
            Err(at) => self.results.insert(at, result),
        }
    }

    /// Gives the grade to every result whose note it is about.
    pub fn set_grade(&mut self, graded: &Graded) {
        self.grade_with(|id, held| if id == graded.id { Some(graded.clone()) } else { held });
    }

    /// `choose` is given each note's grading id and the grade that it holds.
    pub(crate) fn grade_with(&mut self, choose: impl Fn(&str, Option<Graded>) -> Option<Graded>) {
        for result in &mut self.results {
            if let Some(note) = Ungraded::of(result) {
                result.graded = choose(&note.id, result.graded.take());
            }
        }
    }
}

impl CaseResult {
    pub fn awaits_grade(&self) -> bool {
        self.outcome.written().is_some() && self.graded.is_none()
    }
}
