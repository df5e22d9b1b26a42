//! Codex's rollouts. Most things are recorded twice: as the model saw them and as the user did.

mod parts;
mod tools;
mod wire;
pub mod workers;

use std::collections::HashMap;

use jiff::Timestamp;
use syk_prompt::Ending;

use self::tools::Tools;
use self::wire::{Payload, Row};

use crate::transcript::ReadOptions;
use crate::transcript::json::{Json, Object};
use crate::transcript::log::{Id, Log, NO_PROMPT, Opening, TurnId};
use crate::transcript::work::Effect;

pub use parts::earlier_parts;

pub fn recognises(record: &Object) -> bool {
    match record["type"].name() {
        "session_meta" | "turn_context" | "response_item" | "event_msg" => {
            record["payload"].exists()
        }
        // The first rollouts had a bare header, and then bare items.
        "" => {
            ["id", "timestamp", "instructions"].iter().all(|field| !record[field].raw().is_empty())
        }
        _ => false,
    }
}

pub fn is_codex_event(record: Json) -> bool {
    matches!(record.object()["type"].name(), "thread.started" | "item.completed")
}

#[derive(Clone, Default)]
pub struct Reader {
    log: Log,
    tools: Tools,
    /// The thread that the history began in, which a fork shares with its parent.
    root: String,
    fork: Fork,
    is_subagent: bool,
    has_workers: bool,
    has_prompt_events: bool,
    cwd: Option<String>,
    provider: Option<String>,
    now: Option<Timestamp>,
    /// The current row's place in the thread, which goes back at a rewind.
    ordinal: Option<usize>,
    opened_at: HashMap<TurnId, usize>,
    task: Option<Task>,
    /// A user-role item, which is the prompt only if no event says what the user typed.
    heard: Option<String>,
    /// The last prompt, until the agent acts on it. Hosts may announce one twice.
    fresh: Option<String>,
}

/// How far a fork has got through its copy of the parent's history.
#[derive(Clone, Copy, Default, PartialEq)]
enum Fork {
    #[default]
    Own,
    Undecided,
    Copying,
}

/// Runs from `task_started` to its end. Old rollouts have none.
#[derive(Clone)]
struct Task {
    id: Option<String>,
    turn: Option<TurnId>,
}

impl Reader {
    pub fn take(&mut self, row: Row, raw: Json, options: &ReadOptions) {
        let (kind, payload) = match row.payload {
            Some(payload) => (row.kind.name(), payload.0),
            None if row.kind.exists() => ("response_item", raw.decode().unwrap_or_default()),
            None => ("session_meta", raw.decode().unwrap_or_default()),
        };
        (self.now, self.ordinal) = (row.timestamp.time(), row.ordinal.number());
        match (kind, payload.kind.name()) {
            ("session_meta", _) => self.take_meta(&payload),
            ("turn_context", _) => self.cwd = payload.cwd.path().or(self.cwd.take()),
            ("event_msg", "task_started" | "turn_started") => self.start_task(payload.turn_id.id()),
            _ if self.fork == Fork::Copying => {}
            ("event_msg", "item_completed") => {
                self.take_event(&payload.item.decode().unwrap_or_default(), options)
            }
            ("event_msg", _) => self.take_event(&payload, options),
            ("response_item", _) => self.take_item(&payload, options),
            _ => {}
        }
    }

    fn take_meta(&mut self, meta: &Payload) {
        if !meta.id.exists() {
            return;
        }
        let id = meta.id.id();
        if self.log.session.is_none() && self.cwd.is_none() {
            self.log.session = id.map(str::to_owned);
            self.cwd = meta.cwd.path();
            self.is_subagent = meta.source.object()["subagent"].exists();
            self.fork = if meta.forked_from_id.exists() { Fork::Undecided } else { Fork::Own };
        } else if self.log.session.as_deref() != id && self.log.count() == 0 {
            self.fork = Fork::Undecided;
        } else if let Some(cut) = self.ordinal.filter(|_| self.log.session.as_deref() == id) {
            let is_kept = |turn: &TurnId| self.opened_at.get(turn).is_none_or(|&at| at < cut);
            let tip = self.log.branch().find(is_kept);
            self.rewind(tip);
        }
        if self.log.session.as_deref() == id {
            self.take_provider(meta.model_provider);
        }
        self.root = meta.forked_from_id.id().or(id).unwrap_or_default().to_owned();
    }

    /// The last provider is the one that has the whole conversation.
    fn take_provider(&mut self, name: Json) {
        self.provider = name.id().map(str::to_owned).or(self.provider.take());
    }

    fn rewind(&mut self, tip: Option<TurnId>) {
        (self.log.tip, self.task, self.fresh, self.heard) = (tip, None, None, None);
    }

    fn start_task(&mut self, id: Option<&str>) {
        let session = self.log.session.clone();
        if let (Fork::Undecided | Fork::Copying, Some(began), Some(forked)) =
            (self.fork, id.and_then(minted), session.as_deref().and_then(minted))
        {
            self.fork = if began < forked { Fork::Copying } else { Fork::Own };
            self.log = Log::default();
            (self.log.session, self.heard) = (session, None);
        }
        // The prompt can be written just ahead of its task.
        let turn = self.log.tip.filter(|_| self.task.is_none() && self.fresh.is_some());
        // Early versions numbered each session's turns from zero.
        let id = id.filter(|id| !id.bytes().all(|it| it.is_ascii_digit())).map(str::to_owned);
        if let (Some(turn), Some(id)) = (turn, &id) {
            self.log.identify(turn, id);
        }
        self.task = Some(Task { id, turn });
        self.tools.begin_turn();
    }

    fn take_event(&mut self, event: &Payload, options: &ReadOptions) {
        match event.kind.name() {
            "user_message" | "UserMessage" if matches!(event.message_kind.name(), "" | "plain") => {
                let text = event.message.string().unwrap_or_else(|| event.content.prose());
                (self.has_prompt_events, self.heard) = (true, None);
                self.take_prompt(wire::request(&text));
            }
            "agent_message" => self.take_reply(event.message, event.phase),
            "AgentMessage" => self.take_reply(event.content, event.phase),
            "patch_apply_end" | "FileChange" => {
                let effects = self.tools.take_patch(event, self.cwd.as_deref(), options.detail);
                self.record(effects);
            }
            "mcp_tool_call_end" | "McpToolCall" => {
                let effects = self.tools.take_mcp_call(event, self.cwd.as_deref(), options);
                self.record(effects);
            }
            "thread_settings_applied" => {
                self.take_provider(event.thread_settings.object()["model_provider_id"]);
            }
            "error" => self.end(Ending::Errored),
            "task_complete" | "turn_complete" => {
                match event.last_agent_message.string() {
                    _ if event.error.exists() => self.end(Ending::Errored),
                    Some(answer) => self.end(Ending::Answered(answer)),
                    None => drop(self.turn()),
                }
                (self.task, self.fresh) = (None, None);
            }
            "turn_aborted" => {
                self.end(Ending::Interrupted);
                self.task = None;
            }
            "thread_rolled_back" => {
                self.settle_heard();
                let tip = self.log.branch().nth(event.num_turns.number().unwrap_or(0));
                self.rewind(tip);
            }
            kind => {
                self.has_workers |= ["collab", "Collab", "sub_agent", "SubAgent"]
                    .iter()
                    .any(|it| kind.starts_with(it))
            }
        }
    }

    fn take_item(&mut self, item: &Payload, options: &ReadOptions) {
        match (item.kind.name(), item.role.name()) {
            ("message", "user") => {
                let mut texts = item.content.texts();
                texts.retain(|text| !wire::is_injected(text));
                if !texts.is_empty() {
                    self.settle_heard();
                    self.heard = Some(wire::request(&texts.join("\n")));
                }
            }
            ("message", "assistant") => self.take_reply(item.content, item.phase),
            // A worker's task. Its text is often encrypted.
            ("agent_message", _)
                if self.is_subagent && self.task.as_ref().is_some_and(|it| it.turn.is_none()) =>
            {
                let text = item.content.prose();
                let task = text.split_once("Payload:\n").map_or(&*text, |(_, task)| task).trim();
                self.take_prompt(if task.is_empty() { NO_PROMPT } else { task }.to_owned());
            }
            ("function_call" | "custom_tool_call" | "local_shell_call", _) => {
                self.end(Ending::Unfinished);
                self.has_workers |=
                    item.name.mentions("spawn_agent") || item.input.mentions("spawn_agent");
                self.tools.take_call(item, self.log.count(), self.cwd.as_deref(), options);
            }
            ("function_call_output" | "custom_tool_call_output", _) => {
                let effects = self.tools.take_output(item, self.log.count(), options.detail);
                self.record(effects);
            }
            _ => {}
        }
    }

    fn take_prompt(&mut self, request: String) {
        if self.fresh.replace(request.clone()).as_ref() == Some(&request)
            && self.task.as_ref().is_none_or(|it| it.turn.is_some())
        {
            return;
        }
        match self.task.as_ref().and_then(|task| task.turn) {
            Some(turn) => self.log.interject(turn, request),
            None => drop(self.open(request)),
        }
    }

    fn take_reply(&mut self, text: Json, phase: Json) {
        let is_answer = phase.name() != "commentary";
        self.end(if is_answer { Ending::Answered(text.prose()) } else { Ending::Unfinished });
    }

    fn settle_heard(&mut self) {
        let lacks_prompt = self.task.as_ref().is_some_and(|task| task.turn.is_none());
        if let Some(request) = self.heard.take().filter(|_| !self.has_prompt_events || lacks_prompt)
        {
            self.take_prompt(request);
        }
    }

    fn open(&mut self, request: String) -> TurnId {
        let id = self.task.as_ref().and_then(|task| task.id.clone());
        let id = id.map_or_else(|| Id::Hint(self.root.clone()), Id::Unique);
        let turn = self.log.open(Opening { id, request, cwd: self.cwd.clone(), started: self.now });
        self.opened_at.extend(self.ordinal.map(|ordinal| (turn, ordinal)));
        match &mut self.task {
            Some(task) => task.turn = Some(turn),
            None => self.tools.begin_turn(),
        }
        turn
    }

    /// The turn that the agent is working on. A task with no prompt carries on the turn before.
    fn turn(&mut self) -> Option<TurnId> {
        self.settle_heard();
        self.fresh = None;
        self.log.tip
    }

    fn end(&mut self, ending: Ending) {
        if let Some(turn) = self.turn() {
            self.log[turn].turn.ending = ending;
        }
    }

    fn record(&mut self, effects: Vec<Effect>) {
        let changes_files = effects.iter().any(Effect::is_change);
        if let Some(turn) =
            self.turn().or_else(|| changes_files.then(|| self.open(NO_PROMPT.to_owned())))
        {
            self.log[turn].work.add(self.now, effects);
        }
    }

    /// The thread's id, if it has spawned workers.
    pub fn spawner(&self) -> Option<&str> {
        self.log.session.as_deref().filter(|_| self.has_workers)
    }

    pub fn into_log(mut self) -> Log {
        self.settle_heard();
        self.log.provider = self.provider;
        self.log
    }
}

/// When a UUIDv7 was made, in a form that sorts by time.
fn minted(id: &str) -> Option<&str> {
    id.get(..13).filter(|_| id.len() == 36 && id.as_bytes()[14] == b'7')
}
