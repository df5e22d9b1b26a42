//! The review that follows a turn's end. Hooks and `syk watch` share it, so they ask about the
//! same turns under the same key, and the job lets only one of them pay.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;

use crate::config::Config;
use crate::model::{self, Model, ModelError, Question, Reply};
use crate::repository;
use crate::review::{ReviewError, Reviewer};
use crate::store::{REVIEWS_OFF, Result, Review, Store, Switch};
use crate::transcript::{Agent, Session};

#[derive(Clone)]
pub struct Automatic {
    reviewer: Reviewer,
    config: Config,
}

/// Stands in for a model that could not be set up, so that only turns which need one fail.
struct Unreachable(ModelError);

/// The model that the user named, or else the vendor that already has the conversation.
pub fn model_for(
    config: &Config,
    agent: Agent,
    provider: Option<&str>,
) -> std::result::Result<Arc<dyn Model>, ModelError> {
    match &config.model {
        Some(spec) => model::connect(spec, &config.connection()),
        None => model::connect_vendor(agent, provider, &config.connection()),
    }
}

impl Automatic {
    pub fn new(store: Store, config: Config) -> Self {
        // A call that another process has just seen fail is not paid for again.
        let run_start = Some(Timestamp::now());
        Self { reviewer: Reviewer { run_start, ..Reviewer::new(store, &config) }, config }
    }

    /// Leaves an outcome for the turn in the store. Turns cut short just before it are reviewed
    /// with it.
    pub async fn review(&self, session: &Session, index: usize) -> Result<()> {
        match self.ask(session, index).await {
            Ok(()) => Ok(()),
            Err(ReviewError::Settings(error)) => {
                self.reviewer.store.add_review(&Review::failed(&session.turns[index], error))
            }
            Err(ReviewError::Store(error)) => Err(error),
        }
    }

    async fn ask(&self, session: &Session, index: usize) -> std::result::Result<(), ReviewError> {
        let store = &self.reviewer.store;
        if !store.is_on(Switch::Reviews)? {
            let rules = repository::rules(session.project())?;
            return Ok(store.add_review(&Review::unsent(
                &session.turns[index],
                &rules,
                REVIEWS_OFF,
            ))?);
        }
        let first = self.reviewer.first_joining(session, index)?;
        let mut reviewer = self.reviewer.clone();
        let model = model_for(&self.config, session.agent, session.provider.as_deref());
        let model = model.unwrap_or_else(|error| {
            // A call that is never made spends nothing.
            reviewer.cap = None;
            Arc::new(Unreachable(error))
        });
        reviewer.review(session, first..=index, &*model).await.map(drop)
    }
}

#[async_trait]
impl Model for Unreachable {
    fn name(&self) -> &str {
        "none"
    }

    async fn ask(&self, _: &Question) -> std::result::Result<Reply, ModelError> {
        Err(self.0.clone())
    }
}
