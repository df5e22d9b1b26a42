//! The conversation that the host has open. A clear, resume, branch or rewind replaces it whole,
//! so work still running for the old one has nowhere in the new one to land.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use syk_prompt::{Outcome, Skip, TurnKey};
use tokio::sync::{mpsc, oneshot};

use super::host_model::HostModel;
use super::protocol::{Host, Open, TurnEnd};
use super::service::Surroundings;
use super::tree::Tree;
use super::view::IntentBand;
use super::worker::{self, Ended, Task};
use crate::claims::Claims;
use crate::config::Config;
use crate::model::ModelSpec;
use crate::reading::{Reading, Start};
use crate::store::{self, SessionInfo, Store, StoredEntry};
use crate::transcript::Agent;

pub struct Conversation {
    pub info: SessionInfo,
    pub progress: SharedProgress,
    pub intent_band: IntentBand,
    /// Absent until a turn that may be reviewed starts.
    pub tree: Option<Tree>,
    project: String,
    tasks: mpsc::UnboundedSender<Task>,
    surroundings: Surroundings,
}

/// What the calls and the worker both need to know.
#[derive(Clone, Default)]
pub struct Progress {
    /// The host's word on which turns are live. A transcript shows a rewind only after the next
    /// prompt, and until then another process that reads it may store the undone turns as live.
    pub branch: Vec<TurnKey>,
    /// Whether the agent is working on the last of them.
    pub is_running: bool,
    /// The latest review since that turn began, with its turn's number.
    pub status: Option<(usize, Status)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Reviewing,
    Ended(Outcome),
}

#[derive(Clone, Default)]
pub struct SharedProgress(Arc<Mutex<Progress>>);

impl SharedProgress {
    pub fn lock(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress {
    pub fn running(&self) -> Option<&TurnKey> {
        self.branch.last().filter(|_| self.is_running)
    }

    /// A turn that needed no review leaves the line about the one before it up.
    pub fn show(&mut self, turn: usize, status: Status) {
        let is_routine = matches!(&status, Status::Ended(Outcome::Skipped(skip)) if !matches!(skip, Skip::Capped(_)));
        if is_routine {
            self.status.take_if(|(_, shown)| *shown == Status::Reviewing);
        } else {
            self.status = Some((turn, status));
        }
    }

    /// Takes the transcript's turns, which may not yet include the one that is running.
    pub fn adopt(&mut self, mut recorded: Vec<TurnKey>) {
        recorded.extend(self.running().filter(|turn| !recorded.contains(turn)).cloned());
        self.branch = recorded;
    }
}

impl Conversation {
    pub fn open(open: Open, previous: Option<&Self>, around: &Surroundings) -> store::Result<Self> {
        let Open { session, agent, project, transcript, latest_turn, call_log } = open;
        let agent = agent.unwrap_or(Agent::Other);
        let info = SessionInfo::live(&session, agent, Some(&project), transcript.as_deref());
        let start = match latest_turn {
            Some(turn) => Start::After(turn),
            None if previous.is_some_and(|previous| previous.info.id == session) => Start::Empty,
            None => Start::AtEnd,
        };
        // Good until the worker has read the transcript. A new branch shares its parent's turns.
        let mut branch = match (previous.map(Self::branch), &start) {
            (Some(parent), Start::After(turn)) if parent.contains(turn) => parent,
            _ => around.store.branch(&session)?,
        };
        branch.truncate(start.kept(&branch));
        let progress = SharedProgress::default();
        progress.lock().branch = branch;
        // Bad settings are reported by the first review.
        let options = Config::load(&around.home).unwrap_or_default().read_options();
        let reading = transcript.map(|file| Reading::new(&session, file, options, start));
        let model = HostModel { peer: around.peer.clone(), call_log };
        let conversation = Self {
            tasks: worker::spawn(around, &session, reading, model, &progress),
            info,
            progress,
            intent_band: IntentBand::default(),
            tree: None,
            project,
            surroundings: around.clone(),
        };
        conversation.store_branch()?;
        Ok(conversation)
    }

    pub fn store(&self) -> &Store {
        &self.surroundings.store
    }

    pub fn branch(&self) -> Vec<TurnKey> {
        self.progress.lock().branch.clone()
    }

    pub fn claims(&self) -> store::Result<Claims<'_>> {
        self.store_branch()?;
        Ok(Claims { store: self.store(), session: &self.info })
    }

    pub fn latest_entries(&self) -> store::Result<Vec<StoredEntry>> {
        let latest = self.progress.lock().branch.last().cloned();
        self.store().ledger(latest.as_slice())
    }

    pub fn start_turn(&mut self, turn: Option<TurnKey>, is_watched: bool) -> store::Result<()> {
        let mut progress = self.progress.lock();
        progress.is_running = true;
        let Some(turn) = turn else { return Ok(()) };
        if !progress.branch.contains(&turn) {
            progress.branch.push(turn);
        }
        progress.status.take_if(|(_, status)| *status != Status::Reviewing);
        drop(progress);
        self.tree = match self.tree.take() {
            _ if !is_watched => None,
            Some(mut tree) => {
                tree.start_turn();
                Some(tree)
            }
            None => Some(Tree::watch(self.project.clone(), self.surroundings.home.clone())),
        };
        self.info.active = jiff::Timestamp::now();
        self.store_branch()
    }

    pub fn end_turn(&mut self, TurnEnd { answer, host }: TurnEnd, is_reviewed: bool) {
        let mut progress = self.progress.lock();
        progress.is_running = false;
        let observed = self.tree.as_mut().map_or_else(|| oneshot::channel().1, Tree::end_turn);
        let turn = progress.branch.last().cloned();
        let reviewed_under = is_reviewed.then_some(host);
        let _ = self.tasks.send(Task::Ended(Ended { turn, answer, observed, reviewed_under }));
    }

    pub fn review_now(&self, model: Option<ModelSpec>, host: Host) {
        let _ = self.tasks.send(Task::ReviewNow { model, host });
    }

    fn store_branch(&self) -> store::Result<()> {
        let branch = self.branch();
        if self.store().branch(&self.info.id)? != branch {
            self.store().set_branch(&self.info, &branch)?;
        }
        Ok(())
    }
}
