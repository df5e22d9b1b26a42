//! Running plans with bounded concurrency.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::sync::Arc;

use syk_prompt::{Outcome, Skip};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{Batch, BatchError, Plan, Route};
use crate::review::{Recall, Reviewed};

/// Holds back the workers when their events are not being taken.
const EVENT_BACKLOG: usize = 256;

/// What became of a part of the plan at some index. A plan's events come in order.
#[derive(Debug)]
pub enum Event {
    Turn { number: usize, title: String, reviewed: Box<Reviewed> },
    Ended(Result<(), BatchError>),
}

struct Worker {
    batch: Arc<Batch>,
    route: Route,
    stop: CancellationToken,
    events: mpsc::Sender<(usize, Event)>,
}

impl Batch {
    /// Works on at most `jobs` sessions at once. After `stop`, it starts no call. Dropping the
    /// receiver abandons the calls in flight.
    pub fn run(
        self: &Arc<Self>,
        plans: &[Arc<Plan>],
        route: Route,
        jobs: NonZeroUsize,
        stop: CancellationToken,
    ) -> mpsc::Receiver<(usize, Event)> {
        let (events, receiver) = mpsc::channel(EVENT_BACKLOG);
        let worker = Arc::new(Worker { batch: self.clone(), route, stop, events });
        let mut queue: Vec<(usize, Arc<Plan>)> = plans.iter().cloned().enumerate().collect();
        // A session cannot be split, so a long one started last would run on alone.
        queue.sort_by_cached_key(|(_, plan)| Reverse(plan.pending().count()));
        tokio::spawn(async move {
            let all = async {
                let mut running = JoinSet::new();
                for (index, plan) in queue {
                    if running.len() >= jobs.get() {
                        running.join_next().await;
                    }
                    let worker = worker.clone();
                    running.spawn(async move {
                        let ended = worker.work_through(index, plan).await;
                        worker.report(index, Event::Ended(ended)).await;
                    });
                }
                running.join_all().await;
            };
            tokio::select! {
                () = all => {}
                () = worker.events.closed() => {}
            }
        });
        receiver
    }
}

impl Worker {
    async fn work_through(&self, index: usize, mut plan: Arc<Plan>) -> Result<(), BatchError> {
        let mut session = None;
        if plan.pending().next().is_some() && !self.stop.is_cancelled() {
            let (batch, planned) = (self.batch.clone(), plan.clone());
            let opening = tokio::task::spawn_blocking(move || batch.open(&planned));
            let (opened, current) = opening.await.expect("reading a transcript never panics")?;
            (session, plan) = (Some(opened), Arc::new(current));
        }
        let mut recall = Recall::default();
        for (position, (turn, settled)) in plan.listing.turns.iter().zip(&plan.settled).enumerate()
        {
            let reviewed = match (settled, &session) {
                (Some(review), _) => Reviewed::free(review.clone()),
                (None, Some(session)) if !self.stop.is_cancelled() => {
                    self.route.send(&self.batch.reviewer, session, position, &mut recall).await?
                }
                (None, _) => {
                    let stopped = Skip::Unsent("the run was stopped".to_owned());
                    Reviewed::free(turn.review(Outcome::Skipped(stopped)))
                }
            };
            let (number, title) = (position + 1, turn.title.clone());
            self.report(index, Event::Turn { number, title, reviewed: reviewed.into() }).await;
        }
        Ok(())
    }

    async fn report(&self, index: usize, event: Event) {
        // With no receiver left, this task is about to be aborted.
        let _ = self.events.send((index, event)).await;
    }
}
