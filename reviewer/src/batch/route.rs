//! Where a run sends the turns that need a model.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use syk_prompt::{Outcome, Skip};

use super::bulk::Outstanding;
use super::plan::Listing;
use crate::model::{self, Connection, Fault, Model, Question};
use crate::review::{
    Cap, Provenance, Recall, Reuse, ReviewError, Reviewed, Reviewer, expected_tokens,
};
use crate::store::Review;
use crate::transcript::{Agent, Session};

pub struct Route {
    way: Way,
    outstanding: Outstanding,
}

enum Way {
    Hold(Holding),
    Named(Lane),
    /// Each session goes to the vendor that already has it.
    Vendors(HashMap<(Agent, Option<String>), Result<Lane, String>>),
}

/// Keeps every question back, for the caller to show, export or submit.
struct Holding {
    reason: String,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    ids: HashSet<String>,
    tokens: u64,
}

struct Lane {
    model: Arc<dyn Model>,
    /// Why nothing more is sent this way.
    closed: OnceLock<Skip>,
}

impl Route {
    pub fn hold(reason: &str) -> Self {
        Self::new(Way::Hold(Holding { reason: reason.to_owned(), held: Mutex::default() }))
    }

    pub fn to(model: Arc<dyn Model>) -> Self {
        Self::new(Way::Named(Lane::new(model)))
    }

    pub fn to_vendors<'a>(
        sessions: impl IntoIterator<Item = &'a Listing>,
        connection: &Connection,
    ) -> Self {
        let mut lanes = HashMap::new();
        for Listing { agent, provider, .. } in sessions {
            lanes.entry((*agent, provider.clone())).or_insert_with(|| {
                let vendor = model::connect_vendor(*agent, provider.as_deref(), connection);
                vendor.map(Lane::new).map_err(|error| error.message)
            });
        }
        Self::new(Way::Vendors(lanes))
    }

    /// Questions that are out with a batch service are answered from there, or left to wait.
    pub fn minding(self, outstanding: Outstanding) -> Self {
        Self { outstanding, ..self }
    }

    fn new(way: Way) -> Self {
        Self { way, outstanding: Outstanding::default() }
    }

    pub(super) async fn send(
        &self,
        reviewer: &Reviewer,
        session: &Session,
        index: usize,
        recall: &mut Recall,
    ) -> Result<Reviewed, ReviewError> {
        let turn = &session.turns[index];
        let unasked = |outcome| Ok(Reviewed::free(Review::new(turn, outcome, None)));
        if let Some(reviewed) = self.outstanding.review(reviewer, session, index, recall).await? {
            return Ok(reviewed);
        }
        let lane = match &self.way {
            Way::Hold(holding) => {
                let question = reviewer.next_question(session, index, recall)?;
                let (skip, provenance) = holding.take(reviewer, question);
                return Ok(Reviewed { review: Review::skipped(turn, skip), provenance });
            }
            Way::Named(lane) => lane,
            Way::Vendors(lanes) => match lanes.get(&(session.agent, session.provider.clone())) {
                Some(Ok(lane)) => lane,
                Some(Err(problem)) => return unasked(Outcome::Failed(problem.clone())),
                None => return unasked(Outcome::Failed("the file changed during the run".into())),
            },
        };
        // An export leaves out the turns that are already reviewed, and so do its replies.
        let key = turn.review_key();
        if reviewer.reuse != Reuse::Nothing
            && !lane.model.may_answer(&reviewer.question_id(&key))
            && let Some(review) =
                (Reviewer { reuse: Reuse::Any, ..reviewer.clone() }).stored(&key)?
        {
            return Ok(Reviewed::free(review));
        }
        if let Some(skip) = lane.closed.get() {
            return unasked(Outcome::Skipped(skip.clone()));
        }
        let reviewed = reviewer.review_next(session, index..=index, &*lane.model, recall).await?;
        if let Some(skip) = reason_to_stop(&reviewed) {
            lane.closed.get_or_init(|| skip);
        }
        Ok(reviewed)
    }
}

impl Holding {
    fn take(&self, reviewer: &Reviewer, question: Question) -> (Skip, Provenance) {
        let unsent = Skip::Unsent(self.reason.clone());
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        if held.ids.contains(&question.id) {
            return (unsent, Provenance::Free);
        }
        held.tokens += expected_tokens(&question);
        let allowance = reviewer.cap.as_ref().map(Cap::allowance);
        if let Some(passed) = allowance.filter(|allowance| held.tokens > allowance.limit.tokens) {
            return (Skip::Capped(passed.token_limit()), Provenance::Free);
        }
        held.ids.insert(question.id.clone());
        (unsent, Provenance::Held(question))
    }
}

impl Lane {
    fn new(model: Arc<dyn Model>) -> Self {
        Self { model, closed: OnceLock::new() }
    }
}

/// A smaller prompt might still fit under a cap, but would jump its session's order.
fn reason_to_stop(reviewed: &Reviewed) -> Option<Skip> {
    match (&reviewed.review.outcome, &reviewed.provenance) {
        (Outcome::Skipped(capped @ Skip::Capped(_)), _) => Some(capped.clone()),
        (_, Provenance::Asked(Some(Fault::Fatal))) => {
            Some(Skip::Unsent("the run stopped at a failure that every call would meet".into()))
        }
        _ => None,
    }
}
