//! One conversation's slow work, in order and on a thread of its own: reading the transcript, then
//! reviewing the turns that are due. Turns that end meanwhile pile up and go together.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use syk_prompt::{Edit, Outcome, TurnKey, triage};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::conversation::{SharedProgress, Status};
use super::host_model::HostModel;
use super::protocol::{Host, Notification};
use super::schedule::{Due, Schedule};
use super::service::Surroundings;
use crate::config::Config;
use crate::model::{self, Model, ModelSpec};
use crate::reading::{NO_TRANSCRIPT, Reading, since};
use crate::repository;
use crate::review::{Reuse, Reviewer};
use crate::store::{REVIEWS_OFF, Review, Switch};
use crate::transcript::Session;

/// How long after a turn's end is in the transcript its subagents' last rows may still arrive.
const STRAGGLERS: Duration = Duration::from_millis(1_500);

/// Whatever goes wrong here is only ever shown.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub enum Task {
    Ended(Ended),
    ReviewNow { model: Option<ModelSpec>, host: Host },
}

pub struct Ended {
    pub turn: Option<TurnKey>,
    pub answer: Option<String>,
    pub observed: oneshot::Receiver<Vec<Edit>>,
    /// Absent where no attached mod wants reviews.
    pub reviewed_under: Option<Host>,
}

struct Worker {
    around: Surroundings,
    session: String,
    reading: Option<Reading>,
    host_model: Arc<HostModel>,
    progress: SharedProgress,
    tasks: mpsc::UnboundedReceiver<Task>,
    schedule: Schedule,
    /// What the working tree showed of each turn.
    observed: HashMap<TurnKey, Vec<Edit>>,
}

/// Once the sender is dropped, the worker finishes the review that it is paying for and starts no
/// other.
pub fn spawn(
    around: &Surroundings,
    session: &str,
    reading: Option<Reading>,
    host_model: HostModel,
    progress: &SharedProgress,
) -> mpsc::UnboundedSender<Task> {
    let (sender, tasks) = mpsc::unbounded_channel();
    let (around, session, progress) = (around.clone(), session.to_owned(), progress.clone());
    let worker = Worker {
        around,
        session,
        reading,
        host_model: Arc::new(host_model),
        progress,
        tasks,
        schedule: Schedule::default(),
        observed: HashMap::new(),
    };
    tokio::task::spawn_blocking(|| worker.run());
    sender
}

impl Worker {
    fn run(mut self) {
        if let Err(error) = self.read().and_then(|session| self.adopt(&session)) {
            tracing::debug!(%error, "no transcript to start from");
        }
        let mut tasks = Vec::new();
        while self.tasks.blocking_recv_many(&mut tasks, usize::MAX) > 0 {
            while !tasks.is_empty() && !self.tasks.is_closed() {
                let Some(host) = self.work_off(std::mem::take(&mut tasks)) else { break };
                let more = self.tasks.recv_many(&mut tasks, usize::MAX);
                let is_quiet = async { tokio::time::timeout(STRAGGLERS, more).await.is_err() };
                if Handle::current().block_on(is_quiet) {
                    self.attempt(|it| it.review_stragglers(&host));
                }
            }
        }
    }

    /// Returns the host that the last turn among them ended under, if it was to be reviewed.
    fn work_off(&mut self, tasks: Vec<Task>) -> Option<Host> {
        let (mut ends, mut asked) = (Vec::new(), None);
        for task in tasks {
            match task {
                Task::Ended(end) => ends.push(end),
                Task::ReviewNow { model, host } => asked = Some((model, host)),
            }
        }
        let host = ends.last().and_then(|end| end.reviewed_under.clone());
        match (self.catch_up(ends).transpose(), &host) {
            (Some(read), Some(host)) => self.attempt(|it| it.review_due(&read?, host)),
            (Some(Err(error)), None) => tracing::warn!(%error, "the turn could not be read"),
            _ => {}
        }
        if let Some((model, host)) = asked {
            self.attempt(|it| it.review_now(model, &host));
        }
        host
    }

    /// Reads the transcript through the last of these ends, and schedules their turns.
    fn catch_up(&mut self, ends: Vec<Ended>) -> Result<Option<Session>> {
        let Some(Ended { turn: last, answer, .. }) = ends.last() else { return Ok(None) };
        let reading = self.reading.as_mut().ok_or(NO_TRANSCRIPT)?;
        // A turn that has woken up again is read at its next end.
        let has_woken = || last.is_some() && self.progress.lock().running() == last.as_ref();
        let is_in_vain = || has_woken() || self.tasks.is_closed();
        let mut session = reading.through(last.as_ref(), answer.as_deref(), is_in_vain)?;
        self.adopt(&session)?;
        // The tree has been compared meanwhile, on its own thread.
        for Ended { turn, observed, reviewed_under, .. } in ends {
            if reviewed_under.is_some() {
                since(&session, turn.as_ref()).iter().for_each(|it| self.schedule.watch(&it.key));
            }
            if let (Some(turn), Ok(edits)) = (turn, observed.blocking_recv())
                && self.observed.get(&turn).map_or(&[][..], Vec::as_slice) != edits
            {
                self.schedule.reopen(&turn);
                self.observed.insert(turn, edits);
            }
        }
        self.add_observed(&mut session);
        Ok(Some(session))
    }

    fn add_observed(&self, session: &mut Session) {
        for turn in &mut session.turns {
            turn.observed = self.observed.get(&turn.key).cloned().unwrap_or_default();
        }
    }

    fn review_due(&mut self, session: &Session, host: &Host) -> Result<()> {
        let running = self.progress.lock().running().cloned();
        for due in self.schedule.take_due(&session.turns, running.as_ref()) {
            let unsent = match &due {
                _ if self.tasks.is_closed() => break,
                _ if !self.around.store.is_on(Switch::Reviews)? => REVIEWS_OFF,
                _ if !host.is_attended => "no one was at the prompt; run `syk review`",
                Due::Wait(_) => "the turn was cut short, so its edits join the next review",
                Due::Review(turns) => {
                    // No stored review can have seen what the tree has only just shown.
                    let is_new =
                        session.turns[turns.clone()].iter().any(|it| !it.observed.is_empty());
                    let reuse = if is_new { Reuse::Nothing } else { Reuse::Any };
                    self.review(session, turns.clone(), None, host, reuse)?;
                    continue;
                }
            };
            due.turns().try_for_each(|index| self.skip(session, index, unsent))?;
        }
        Ok(())
    }

    fn review_stragglers(&mut self, host: &Host) -> Result<()> {
        if !self.reading.as_ref().is_some_and(Reading::has_changed) {
            return Ok(());
        }
        let mut session = self.read()?;
        self.add_observed(&mut session);
        self.review_due(&session, host)
    }

    /// Reviews the latest turn that changed source code, whatever was said of it before.
    fn review_now(&mut self, model: Option<ModelSpec>, host: &Host) -> Result<()> {
        let mut session = self.read()?;
        self.add_observed(&mut session);
        let rules = repository::rules(session.project())?;
        let last = (session.turns.iter().rposition(|turn| triage(turn, &rules).is_ok()))
            .ok_or("no turn of this conversation has changed source code")?;
        self.review(&session, last..=last, model, host, Reuse::Nothing)
    }

    fn review(
        &self,
        session: &Session,
        turns: RangeInclusive<usize>,
        named: Option<ModelSpec>,
        host: &Host,
        reuse: Reuse,
    ) -> Result<()> {
        let last = *turns.end();
        let review = async {
            let config = Config::load(&self.around.home)?.naming(named, None);
            let reviewer = Reviewer { reuse, ..Reviewer::new(self.around.store.clone(), &config) };
            let turns = reviewer.first_joining(session, *turns.start())?..=last;
            let rules = repository::rules(session.project())?;
            let mut model: Arc<dyn Model> = self.host_model.clone();
            if session.turns[turns.clone()].iter().any(|turn| triage(turn, &rules).is_ok()) {
                self.show(last + 1, Status::Reviewing);
                model = self.second_opinion(&config, host)?.unwrap_or(model);
            }
            Result::Ok(reviewer.review(session, turns, &*model).await?.review)
        };
        match Handle::current().block_on(self.around.stopping.run_until_cancelled(review)) {
            Some(Ok(review)) => self.report(last + 1, review.outcome),
            Some(Err(cause)) => self.keep(last, Review::failed(&session.turns[last], cause))?,
            None => {}
        }
        Ok(())
    }

    /// The model that the user named, if the conversation may go to it.
    fn second_opinion(&self, config: &Config, host: &Host) -> Result<Option<Arc<dyn Model>>> {
        let Some(spec) = &config.model else { return Ok(None) };
        let Some(reason) = host.confinement(&self.around.store)? else {
            return Ok(Some(model::connect(spec, &config.connection())?));
        };
        let text = format!("reviewing with this session's model, not {spec}, because {reason}.");
        self.around.peer.notify(Notification::Notice { text });
        Ok(None)
    }

    fn skip(&self, session: &Session, index: usize, why: &str) -> Result<()> {
        let rules = repository::rules(session.project())?;
        self.keep(index, Review::unsent(&session.turns[index], &rules, why))
    }

    /// Stores and reports how a turn ended that no model was asked about.
    fn keep(&self, index: usize, review: Review) -> Result<()> {
        self.around.store.add_review(&review)?;
        self.report(index + 1, review.outcome);
        Ok(())
    }

    fn read(&mut self) -> Result<Session> {
        Ok(self.reading.as_mut().ok_or(NO_TRANSCRIPT)?.now()?)
    }

    /// Takes the transcript's turns, and any claims made while the service was not there.
    fn adopt(&self, session: &Session) -> Result<()> {
        if !session.turns.is_empty() && !self.tasks.is_closed() {
            self.around.store.record(session)?;
            self.progress.lock().adopt(session.branch());
            self.around.peer.changed();
        }
        Ok(())
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = work(self) {
            let latest = self.progress.lock().branch.len();
            self.report(latest, Outcome::Failed(error.to_string()));
        }
    }

    fn report(&self, turn: usize, outcome: Outcome) {
        let reviewed = Notification::Reviewed {
            session: self.session.clone(),
            turn,
            outcome: outcome.name().to_owned(),
            note: if let Outcome::Noted(note) = &outcome { Some(note.clone()) } else { None },
            reason: outcome.reason(),
        };
        self.show(turn, Status::Ended(outcome));
        self.around.peer.notify(reviewed);
    }

    fn show(&self, turn: usize, status: Status) {
        self.progress.lock().show(turn, status);
        self.around.peer.changed();
    }
}
