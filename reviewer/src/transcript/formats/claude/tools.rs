//! Calls paired with their results by id, wherever in the file each stands.

use std::collections::{BTreeMap, HashSet};

use super::results;
use super::wire::Row;
use crate::transcript::ReadOptions;
use crate::transcript::call::{Call, Pending, Status};
use crate::transcript::change::Record;
use crate::transcript::log::{Log, TurnId};
use crate::transcript::work::Work;

/// Who made a call.
#[derive(Clone, Copy, PartialEq)]
pub enum Worker {
    Main(TurnId),
    /// A subagent whose rows the main transcript holds, by its launch.
    Retold(usize),
}

#[derive(Clone, Default)]
pub struct Tools {
    pending: Pending<Waiting>,
    /// Calls whose success was written before they were.
    early: HashSet<String>,
    /// Each subagent's id, and the session that launched it.
    agents: BTreeMap<String, String>,
}

#[derive(Clone)]
struct Waiting {
    call: Call,
    worker: Worker,
    launch: Option<usize>,
}

impl Tools {
    pub fn calls<'a>(row: &Row<'a>, options: &ReadOptions) -> Vec<(&'a str, Call)> {
        let calls = row.blocks("tool_use").map(|block| {
            let call = match block.name.name() {
                // More work for a subagent that is already running, named by its id.
                "SendMessage" => {
                    block.input.object()["to"].string().map_or(Call::Other, Call::Delegate)
                }
                name => Call::parse(name, block.input, row.cwd.path().as_deref(), options),
            };
            (block.id.name(), call)
        });
        calls.collect()
    }

    pub fn take_calls(
        &mut self,
        calls: Vec<(&str, Call)>,
        row: &Row,
        worker: Worker,
        log: &mut Log,
        options: &ReadOptions,
    ) {
        for (id, call) in calls {
            let launch = match (&call, worker) {
                (Call::Delegate(task), Worker::Main(turn)) => {
                    Some(log.launch(turn, row.timestamp.time(), task.clone()))
                }
                _ => None,
            };
            launch.inspect(|&launch| log.name_launch(launch, id));
            if self.early.remove(id) {
                let effects =
                    call.effects(Status::Succeeded, options.detail, Record::default, String::new);
                worker.work(log).add(row.timestamp.time(), effects);
            } else {
                self.pending.push(id, Waiting { call, worker, launch });
            }
        }
    }

    pub fn take_results(
        &mut self,
        row: &Row,
        above: Option<TurnId>,
        log: &mut Log,
        options: &ReadOptions,
    ) {
        // The row's one structured result cannot be told apart among several.
        let result = if row.blocks("tool_result").count() == 1 {
            row.tool_use_result
        } else {
            Default::default()
        };
        for block in row.blocks("tool_result") {
            let id = block.tool_use_id.name();
            let is_stale = |it: &Waiting| above.is_some_and(|turn| it.worker != Worker::Main(turn));
            let unannounced = || {
                Some(Waiting {
                    worker: Worker::Main(above?),
                    call: results::proven_edit(result)?,
                    launch: None,
                })
            };
            let Some(Waiting { call, worker, launch }) =
                self.pending.take(id, is_stale).or_else(unannounced)
            else {
                self.early.extend(
                    block.tool_use_id.id().filter(|_| !block.is_error.is_true()).map(str::to_owned),
                );
                continue;
            };
            if let Some(launch) = launch {
                self.note_launch(launch, row, log);
            }
            if let Worker::Main(caller) = worker {
                results::users_words(block, result)
                    .into_iter()
                    .for_each(|words| log.interject(caller, words));
            }
            let effects = results::effects(call, block, result, options.detail);
            if !effects.is_empty() {
                worker.work(log).add(row.timestamp.time(), effects);
            }
        }
    }

    fn note_launch(&mut self, launch: usize, row: &Row, log: &mut Log) {
        let result = row.tool_use_result.object();
        log.launch_mut(launch).edited =
            result["toolStats"].object()["editFileCount"].number() > Some(0);
        if let Some(name) = result.any(&["agentId", "runId"]).id() {
            log.name_launch(launch, name);
            let session =
                row.forked_from.object()["sessionId"].id().unwrap_or(row.session_id.name());
            self.agents.insert(name.to_owned(), session.to_owned());
        }
    }

    pub fn agents(&self) -> impl Iterator<Item = (&str, &str)> {
        self.agents.iter().map(|(agent, session)| (agent.as_str(), session.as_str()))
    }
}

impl Worker {
    fn work(self, log: &mut Log) -> &mut Work {
        match self {
            Self::Main(turn) => &mut log[turn].work,
            Self::Retold(launch) => &mut log.launch_mut(launch).retold,
        }
    }
}
