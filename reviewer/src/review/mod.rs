//! The one path that live, batch and eval reviews all take: trigger, job, prompt, model, verdict,
//! checks, store.

mod ask;
mod cap;
mod context;
mod recall;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use jiff::Timestamp;
use syk_prompt::{Ending, Form, Outcome, ReviewKey, Skip, Template, judge, triage};

pub use cap::{Cap, expected_tokens};
pub(crate) use recall::Recall;

use self::context::Context;
use crate::config::{Config, Prices, SettingsError};
use crate::model::{Fault, Model, Question};
use crate::repository;
use crate::store::{Call, Refusal, Review, Store, StoreError};
use crate::transcript::Session;

/// How often to look at a review that another worker holds.
const BUSY_POLL: Duration = Duration::from_millis(50);

/// It reads a session's intent and ledger from the store, so record the session there first.
#[derive(Clone)]
pub struct Reviewer {
    pub store: Store,
    pub template: Template,
    pub budget: usize,
    pub reuse: Reuse,
    /// Whatever a call gave after this moment stands, even a failure. A run sets it to its start,
    /// so that copies of a turn are tried once.
    pub run_start: Option<Timestamp>,
    pub cap: Option<Cap>,
    pub prices: HashMap<String, Prices>,
}

/// Which stored answers spare a new call.
#[derive(Clone, Debug, PartialEq)]
pub enum Reuse {
    Any,
    /// Only those of the model with this name.
    Model(String),
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reviewed {
    pub review: Review,
    pub provenance: Provenance,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Provenance {
    /// Found in the store, or decided without a model.
    Free,
    /// A model was asked just now. Holds the fault, if it failed.
    Asked(Option<Fault>),
    /// The question was made and kept back.
    Held(Question),
}

#[derive(Debug, thiserror::Error)]
pub enum ReviewError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

impl Reviewed {
    /// Whether a model gave this outcome some other time.
    pub fn is_stored(&self) -> bool {
        self.provenance == Provenance::Free && self.review.call.is_some()
    }

    pub(crate) fn free(review: Review) -> Self {
        Self { review, provenance: Provenance::Free }
    }
}

impl Reviewer {
    /// As reviews that start on their own need it: any stored answer stands, under the daily cap.
    pub fn new(store: Store, config: &Config) -> Self {
        Self {
            store,
            template: Template::shipped(),
            budget: config.budget,
            reuse: Reuse::Any,
            run_start: None,
            cap: Some(Cap::Daily(config.daily)),
            prices: config.prices.clone(),
        }
    }

    /// Reviews some turns, given by index, together. The review is kept under the last of them.
    /// Dropping the future abandons it, and frees it for other workers.
    pub async fn review(
        &self,
        session: &Session,
        turns: RangeInclusive<usize>,
        model: &dyn Model,
    ) -> Result<Reviewed, ReviewError> {
        self.review_next(session, turns, model, &mut Recall::default()).await
    }

    /// As `review`, for turns that come after those which `recall` has been used for.
    pub(crate) async fn review_next(
        &self,
        session: &Session,
        turns: RangeInclusive<usize>,
        model: &dyn Model,
        recall: &mut Recall,
    ) -> Result<Reviewed, ReviewError> {
        let last = &session.turns[*turns.end()];
        let key = last.review_key();
        let skipped = |skip: Skip| {
            let review = Review::skipped(last, skip);
            self.store.add_review(&review)?;
            Ok(Reviewed::free(review))
        };
        if let Some(review) = self.stored(&key)? {
            return Ok(Reviewed::free(review));
        }
        let project = repository::rules(session.project())?;
        let mut verdicts = session.turns[turns.clone()].iter().map(|turn| triage(turn, &project));
        if let Some(Err(skip)) = verdicts.next_back()
            && verdicts.all(|verdict| verdict.is_err())
        {
            return skipped(skip);
        }

        let context = Context::gather(&self.store, session, turns, project, recall)?;
        let question = self.render(&context, context.form_for(model), self.budget);
        let cap = self.cap.as_ref().filter(|_| !model.is_recorded());
        let (allowance, expected) = (cap.map(Cap::allowance), expected_tokens(&question));
        let job = loop {
            let standing = |stored| self.standing(stored);
            match self.store.take_job(&key, standing, allowance.as_ref(), expected)? {
                Ok(job) => break job,
                Err(Refusal::Done(review)) => return Ok(Reviewed::free(*review)),
                Err(Refusal::Busy) => tokio::time::sleep(BUSY_POLL).await,
                Err(Refusal::Capped(limit)) => return skipped(Skip::Capped(limit)),
            }
        };

        let (reply, call) = tokio::select! {
            asked = self.ask(&context, question, model) => asked,
            error = job.hold() => return Err(error.into()),
        };
        let (outcome, fault) = match reply {
            Ok(text) => (judge(&text, &context.subject()), None),
            Err(error) => (Outcome::Failed(error.message), Some(error.fault)),
        };
        tracing::info!(key = key.0, outcome = outcome.name(), ?call.usage, call.milliseconds);
        let finding = context.finding(outcome, call);
        if !job.finish(&finding)? {
            tracing::warn!(key = key.0, "the lease ran out, so another worker stores this review");
        }
        Ok(Reviewed { review: finding.review, provenance: Provenance::Asked(fault) })
    }

    /// The first of the turns that go into a review of `turn`: those just before it that were cut
    /// short and never reviewed, or that were reviewed together with it before.
    pub fn first_joining(&self, session: &Session, turn: usize) -> Result<usize, StoreError> {
        for (index, earlier) in session.turns[..turn].iter().enumerate().rev() {
            let reviews = self.store.reviews_with_key(&earlier.review_key())?;
            let joins = match reviews.iter().find(|review| review.call.is_some()) {
                Some(review) => review.outcome == Outcome::Skipped(Skip::Joined),
                None => !matches!(earlier.ending, Ending::Answered(_)),
            };
            if !joins {
                return Ok(index + 1);
            }
        }
        Ok(0)
    }

    /// The standalone question about a turn, whether or not it deserves a review.
    pub fn question(&self, session: &Session, turn: usize) -> Result<Question, ReviewError> {
        self.next_question(session, turn, &mut Recall::default())
    }

    pub(crate) fn next_question(
        &self,
        session: &Session,
        turn: usize,
        recall: &mut Recall,
    ) -> Result<Question, ReviewError> {
        Ok(self.render(&self.context(session, turn, recall)?, Form::Standalone, self.budget))
    }

    /// The stored review that spares a call about this key.
    pub fn stored(&self, key: &ReviewKey) -> Result<Option<Review>, StoreError> {
        Ok(self.standing(self.store.reviews_with_key(key)?))
    }

    /// Stores `note` as shown after a turn, with no call and no checks.
    pub fn assume_shown(
        &self,
        session: &Session,
        turn: usize,
        note: &str,
    ) -> Result<(), ReviewError> {
        let context = self.context(session, turn, &mut Recall::default())?;
        let finding = context.finding(Outcome::Noted(note.to_owned()), Call::default());
        Ok(self.store.add_finding(&finding)?)
    }

    /// What matches a recorded reply to the question about a turn.
    pub fn question_id(&self, key: &ReviewKey) -> String {
        format!("{}-{}", key.0, self.template.hash())
    }

    fn context<'a>(
        &self,
        session: &'a Session,
        turn: usize,
        recall: &mut Recall,
    ) -> Result<Context<'a>, ReviewError> {
        let project = repository::rules(session.project())?;
        Ok(Context::gather(&self.store, session, turn..=turn, project, recall)?)
    }

    fn render(&self, context: &Context, form: Form, budget: usize) -> Question {
        Question {
            id: self.question_id(&context.last().review_key()),
            text: self.template.render(&context.subject(), form, budget),
            pin: context.last().pin.clone().filter(|_| form == Form::Appended),
        }
    }

    fn standing(&self, newest_first: Vec<Review>) -> Option<Review> {
        newest_first.into_iter().find(|review| {
            let Some(call) = &review.call else { return false };
            let is_from_this_run = self.run_start.is_some_and(|start| review.finished >= start);
            let is_answer = !matches!(review.outcome, Outcome::Failed(_));
            match &self.reuse {
                Reuse::Any => is_from_this_run || is_answer,
                Reuse::Model(name) => call.model == *name && (is_from_this_run || is_answer),
                Reuse::Nothing => is_from_this_run,
            }
        })
    }
}
