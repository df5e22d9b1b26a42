//! Puts a case to the shipped reviewer.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use syk_prompt::{Outcome, Template, count_tokens, mask};
use syk_reviewer::model::{Fault, Model, ModelError, Question, Reply, Usage};
use syk_reviewer::review::{Provenance, Reviewer};
use syk_reviewer::{Config, Store};

use crate::EvalError;
use crate::case::{Case, Material};
use crate::checks::{Checks, Size};
use crate::files::fingerprint;
use crate::pace::Attempt;
use crate::run::{CaseResult, Exchange};

#[derive(Clone)]
pub struct Solver {
    pub template: Template,
    pub config: Config,
    /// The folder that holds the history cases' repositories.
    pub clones: PathBuf,
}

/// Answers for one case, and remembers the exchange.
struct Witness<'a> {
    source: Source<'a>,
    heard: Mutex<Option<Exchange>>,
    /// The tokens paid for, as caps count them.
    spent: AtomicU64,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    /// An earlier result spares the call if it answered the same prompt.
    Model(&'a dyn Model, Option<&'a CaseResult>),
    /// The result's reply stands, whatever the prompt is now.
    Record(&'a CaseResult),
}

impl Solver {
    /// The question that `solve` would ask.
    pub async fn question(&self, case: &Case) -> Result<(Material, Question), EvalError> {
        let (reviewer, material) = self.prepare(case).await?;
        let question = reviewer.question(&material.session, material.last())?;
        Ok((material, question))
    }

    pub async fn solve(
        &self,
        case: &Case,
        model: &dyn Model,
        earlier: Option<&CaseResult>,
    ) -> Result<Attempt<CaseResult>, EvalError> {
        self.review(case, Source::Model(model, earlier)).await
    }

    /// Judges a recorded reply again, by today's parser, checks and labels, with no model.
    pub async fn rescore(&self, case: &Case, old: &CaseResult) -> Result<CaseResult, EvalError> {
        let new = self.review(case, Source::Record(old)).await?.value;
        case.expect_unchanged(&old.key, &new.key)?;
        Ok(if old.exchange.is_some() {
            new
        } else {
            CaseResult { label: new.label, ..old.clone() }
        })
    }

    async fn review(
        &self,
        case: &Case,
        source: Source<'_>,
    ) -> Result<Attempt<CaseResult>, EvalError> {
        let (reviewer, material) = self.prepare(case).await?;
        let witness = Witness { source, heard: Mutex::default(), spent: AtomicU64::default() };
        let last = material.last();
        let reviewed = reviewer.review(&material.session, last..=last, &witness).await?;
        let (usage, review) = (reviewed.review.usage(), reviewed.review);
        let exchange = witness.heard.into_inner().unwrap_or_else(PoisonError::into_inner);
        let value = CaseResult {
            label: case.label.clone(),
            key: review.key,
            size: Size::of(material.turn()),
            exchange,
            checks: review.outcome.written().map(|note| Checks::of(note, &case.label)),
            outcome: review.outcome,
            usage,
            graded: None,
        };
        let fault = match reviewed.provenance {
            Provenance::Asked(fault) => fault,
            _ => None,
        };
        Ok(Attempt { value, spent: witness.spent.into_inner(), fault })
    }

    /// Each case has a store of its own, so that no case sees another's notes.
    async fn prepare(&self, case: &Case) -> Result<(Reviewer, Material), EvalError> {
        let (case, clones) = (case.clone(), self.clones.clone());
        let opening = tokio::task::spawn_blocking(move || case.open(&clones));
        let material = opening.await.expect("opening a case never panics")?;
        let mut reviewer = Reviewer::new(Store::in_memory()?, &self.config);
        reviewer.template = self.template.clone();
        reviewer.cap = None;
        reviewer.store.record(&material.session)?;
        for (turn, note) in &material.notes {
            reviewer.assume_shown(&material.session, *turn, note)?;
        }
        Ok((reviewer, material))
    }
}

#[async_trait]
impl Model for Witness<'_> {
    fn name(&self) -> &str {
        match self.source {
            Source::Model(model, _) => model.name(),
            Source::Record(_) => "recorded",
        }
    }

    async fn ask(&self, question: &Question) -> Result<Reply, ModelError> {
        let (exchange, usage) = self.answer(question).await?;
        let (text, answered_by) = (exchange.reply.clone(), exchange.answered_by.clone());
        *self.heard.lock().unwrap_or_else(PoisonError::into_inner) = Some(exchange);
        Ok(Reply { text, usage, answered_by })
    }
}

impl Witness<'_> {
    async fn answer(&self, question: &Question) -> Result<(Exchange, Usage), ModelError> {
        let recall = |result: &CaseResult| Some((result.exchange.clone()?, result.usage));
        let (model, earlier) = match self.source {
            Source::Model(model, earlier) => (model, earlier),
            Source::Record(result) => {
                let missing = || ModelError::new(Fault::Unanswered, "no reply was recorded");
                return recall(result).ok_or_else(missing);
            }
        };
        let prompt_hash = fingerprint(&[&question.text], 12);
        let kept = (earlier.filter(|result| !matches!(result.outcome, Outcome::Failed(_))))
            .and_then(recall)
            .filter(|(exchange, _)| exchange.prompt_hash == prompt_hash);
        // Recorded replies are free, so those in a newer file take the place of the kept ones.
        if let Some(kept) = kept.clone().filter(|_| !model.is_recorded()) {
            return Ok(kept);
        }
        let heard = |Reply { text, usage, answered_by }| {
            let (prompt_tokens, reply) = (count_tokens(&question.text), mask(&text).to_string());
            (Exchange { prompt_hash, prompt_tokens, reply, answered_by }, usage)
        };
        let asked = model.ask(question).await;
        if !model.is_recorded() {
            let usage = asked.as_ref().map_or_else(|error| error.usage, |reply| reply.usage);
            self.spent.fetch_add(usage.fresh_tokens(), Ordering::Relaxed);
        }
        asked.map(heard).or_else(|error| kept.ok_or(error))
    }
}
