//! Sending questions through a provider's batch service, and collecting them on a later run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use async_trait::async_trait;
use syk_prompt::Skip;

use super::Plan;
use crate::model::{
    Bulk, Collected, Connection, Fault, Model, ModelError, ModelSpec, Question, Reply,
};
use crate::review::{Recall, Reuse, ReviewError, Reviewed, Reviewer};
use crate::store::{Review, Store, StoreError, Submission};
use crate::transcript::Session;

/// What a batched request costs, beside a direct one.
const PRICE_SHARE: f64 = 0.5;

/// The submitted questions that a run would otherwise buy again, by id.
#[derive(Default)]
pub struct Outstanding(HashMap<String, Fate>);

enum Fate {
    /// Holds why there is no answer yet.
    Waiting(String),
    Answered(Answer),
}

/// A collected reply, standing in for the model that gave it.
struct Answer {
    model: String,
    reply: Result<Reply, ModelError>,
}

#[derive(Debug, thiserror::Error)]
pub enum BulkError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl Outstanding {
    /// The plans' submitted questions, all as waiting. It sends nothing.
    pub fn waiting(reviewer: &Reviewer, plans: &[Arc<Plan>]) -> Result<Self, StoreError> {
        let mut fates = HashMap::new();
        for (Submission { model, batch }, ids) in submissions(reviewer, plans)? {
            let reason = match batch {
                Some(batch) => format!("it is in batch {batch}; collect it with --model {model}"),
                None => "its submission to a batch was never confirmed; look for the batch in the \
                         provider's console, or pass --again to ask anew"
                    .to_owned(),
            };
            fates.extend(ids.into_iter().map(|id| (id, Fate::Waiting(reason.clone()))));
        }
        Ok(Self(fates))
    }

    /// As `waiting`, with the replies of the batches sent to `spec` that have ended. A reviewer
    /// that reuses nothing gives up on a batch that cannot be found, but never on a running one.
    pub async fn collect(
        reviewer: &Reviewer,
        plans: &[Arc<Plan>],
        spec: &ModelSpec,
        connection: &Connection,
    ) -> Result<Self, BulkError> {
        let mut fates = HashMap::new();
        for (Submission { model, batch }, ids) in submissions(reviewer, plans)? {
            if model != spec.to_string() {
                continue;
            }
            let found = match &batch {
                Some(batch) => Some((batch, Bulk::connect(spec, connection)?.collect(batch).await)),
                None => None,
            };
            match found {
                Some((batch, Ok(Collected::Running { finished, total }))) => {
                    let reason = format!("batch {batch} is still running ({finished} of {total})");
                    fates.extend(ids.into_iter().map(|id| (id, Fate::Waiting(reason.clone()))));
                }
                Some((_, Ok(Collected::Ended(mut replies)))) => {
                    for id in ids {
                        let answer = Answer::new(reviewer, &model, replies.remove(&id));
                        fates.insert(id, Fate::Answered(answer));
                    }
                }
                _ if reviewer.reuse == Reuse::Nothing => reviewer.store.release_bulk(&ids)?,
                Some((batch, Err(error))) => {
                    let message =
                        format!("cannot collect batch {batch}: {error}. --again asks anew");
                    return Err(ModelError { message, ..error }.into());
                }
                None => {}
            }
        }
        let mut outstanding = Self::waiting(reviewer, plans)?;
        outstanding.0.extend(fates);
        Ok(outstanding)
    }

    /// `None` for a turn that is not out. A reply takes the usual path, repeat check included.
    pub(super) async fn review(
        &self,
        reviewer: &Reviewer,
        session: &Session,
        index: usize,
        recall: &mut Recall,
    ) -> Result<Option<Reviewed>, ReviewError> {
        let turn = &session.turns[index];
        let id = reviewer.question_id(&turn.review_key());
        Ok(match self.0.get(&id) {
            None => None,
            Some(Fate::Waiting(reason)) => {
                Some(Reviewed::free(Review::skipped(turn, Skip::Awaited(reason.clone()))))
            }
            Some(Fate::Answered(answer)) => {
                let already_paid = Reviewer { cap: None, ..reviewer.clone() };
                let reviewed =
                    already_paid.review_next(session, index..=index, answer, recall).await?;
                reviewer.store.release_bulk(&[id])?;
                Some(reviewed)
            }
        })
    }
}

/// Submits the questions that no other run has, and returns the new batches' ids.
pub async fn submit(
    store: &Store,
    bulk: &Bulk,
    model: &ModelSpec,
    questions: &[Question],
) -> Result<Vec<String>, BulkError> {
    let mut batches = Vec::new();
    for chunk in Bulk::chunks(questions) {
        // Marked before the request, since a crash during it would leave no other trace.
        let wanted: Vec<String> = chunk.iter().map(|question| question.id.clone()).collect();
        let ids = store.reserve_bulk(&wanted, &model.to_string())?;
        let reserved: HashSet<&String> = ids.iter().collect();
        let ours: Vec<Question> =
            chunk.iter().filter(|question| reserved.contains(&question.id)).cloned().collect();
        if ours.is_empty() {
            continue;
        }
        match bulk.submit(&ours).await {
            Ok(batch) => {
                store.confirm_bulk(&ids, &batch)?;
                batches.push(batch);
            }
            // The batch may exist.
            Err(error) if error.fault == Fault::Unanswered => return Err(error.into()),
            Err(refusal) => {
                store.release_bulk(&ids)?;
                return Err(refusal.into());
            }
        }
    }
    Ok(batches)
}

/// The ids of the questions that the plans need and that are out, by the request that took them.
fn submissions(
    reviewer: &Reviewer,
    plans: &[Arc<Plan>],
) -> Result<BTreeMap<Submission, Vec<String>>, StoreError> {
    let pending = plans.iter().flat_map(|plan| plan.pending());
    let pending: HashSet<String> = pending.map(|key| reviewer.question_id(key)).collect();
    let mut submissions: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for (id, submission) in reviewer.store.bulk_questions()? {
        if pending.contains(&id) {
            submissions.entry(submission).or_default().push(id);
        }
    }
    Ok(submissions)
}

impl Answer {
    fn new(reviewer: &Reviewer, model: &str, reply: Option<Result<Reply, ModelError>>) -> Self {
        let missing = || Err(ModelError::new(Fault::Unanswered, "the batch ended with no reply"));
        let mut reply = reply.unwrap_or_else(missing);
        if let (Ok(Reply { usage, .. }), Some(prices)) = (&mut reply, reviewer.prices.get(model)) {
            usage.cost_usd = Some(prices.cost(usage) * PRICE_SHARE);
        }
        Self { model: model.to_owned(), reply }
    }
}

#[async_trait]
impl Model for Answer {
    fn name(&self) -> &str {
        &self.model
    }

    async fn ask(&self, _: &Question) -> Result<Reply, ModelError> {
        self.reply.clone()
    }
}
