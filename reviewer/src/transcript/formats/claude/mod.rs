//! Claude Code's transcripts, from 1.0 on.

mod queue;
mod results;
mod speech;
mod subagents;
mod tools;
mod tree;
mod wire;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use syk_prompt::Ending;

use self::queue::Queue;
use self::speech::Speech;
use self::tools::{Tools, Worker};
use self::tree::Tree;
use self::wire::Row;
use super::{Head, Owner};
use crate::transcript::ReadOptions;
use crate::transcript::json::{Json, Object};
use crate::transcript::log::{Id, Log, NO_PROMPT, Opening, TurnId};

pub use subagents::subagent_folder_files;

pub fn recognises(record: &Object) -> bool {
    let has = |field| record[field].exists();
    match record["type"].name() {
        "" => false,
        "user" | "assistant" => record["message"].object()["content"].exists(),
        "summary" => has("leafUuid"),
        "file-history-snapshot" => has("snapshot"),
        _ => has("sessionId"),
    }
}

pub fn head(record: &Object) -> Option<Head> {
    let cwd = record["cwd"].path().filter(|_| recognises(record))?;
    let owner = if record["isSidechain"].is_true() { Owner::Host } else { Owner::User };
    Some(Head { cwd: Some(cwd), owner })
}

#[derive(Clone, Default)]
pub struct Reader {
    log: Log,
    tree: Tree,
    tools: Tools,
    subject: Subject,
    /// A slash command that has yet to show whether it goes to the model.
    command: Option<Opening>,
    queue: Queue,
    reply: Reply,
    /// How many turns there were when the host last dropped its context.
    forgotten: usize,
}

/// The latest reply.
#[derive(Clone, Default)]
struct Reply {
    id: String,
    calls_tool: bool,
}

/// Whose conversation the file is.
#[derive(Clone, Default, PartialEq)]
enum Subject {
    #[default]
    Unknown,
    /// It has held only sidechain rows so far. Holds the agent's id.
    Subagent(String),
    User,
}

impl Reader {
    pub fn take(&mut self, row: Row, options: &ReadOptions) {
        let kind = row.kind.name();
        let is_message = matches!(kind, "user" | "assistant");
        if kind == "queue-operation"
            && let Some(message) = self.queue.take(&row)
            && let Some(turn) = self.log.tip
        {
            self.log.interject(turn, message);
        }
        if (!is_message && !row.uuid.exists()) || self.tree.is_repeat(&row) {
            return;
        }
        if is_message {
            self.note_subject(&row);
        }
        if let Some(session) =
            row.session_id.id().filter(|id| self.log.session.as_deref() != Some(id))
        {
            self.log.session = Some(session.to_owned());
        }

        let above = self.tree.turn_above(&row);
        let turn = match kind {
            _ if row.is_sidechain.is_true() && self.subject == Subject::User => {
                self.retell(&row, &[row.agent_id], above, options);
                above
            }
            "user" => self.take_user(&row, above, options),
            "assistant" => self.take_reply(&row, above, options),
            _ => {
                self.take_bookkeeping(&row, above, options);
                above
            }
        };
        self.tree.place(row.uuid.id(), turn);
    }

    fn note_subject(&mut self, row: &Row) {
        match (&self.subject, row.is_sidechain.is_true()) {
            (Subject::Unknown, true) => {
                self.subject = Subject::Subagent(row.agent_id.name().to_owned())
            }
            (Subject::Unknown, false) => self.subject = Subject::User,
            // What came before was the host warming up a subagent.
            (Subject::Subagent(_), false) => {
                *self = Self { subject: Subject::User, ..Self::default() }
            }
            (Subject::Subagent(_), true) | (Subject::User, _) => {}
        }
    }

    fn take_user(
        &mut self,
        row: &Row,
        above: Option<TurnId>,
        options: &ReadOptions,
    ) -> Option<TurnId> {
        if row.has("tool_result") {
            self.tools.take_results(row, above, &mut self.log, options);
            let is_interrupted = row.text().starts_with(speech::INTERRUPTED);
            self.advance(row, above, is_interrupted.then_some(Ending::Interrupted));
            return above;
        }
        match Speech::of(row) {
            Speech::Prompt(request) => {
                self.command = None;
                // A root in mid-file is a cleared context, unless the host counts from 1 again.
                let is_root = !row.parent_uuid.exists();
                let is_first = row.turn_position.object()["promptIndex"].number() == Some(1);
                if is_root {
                    self.forget();
                }
                Some(self.open(opening(row, request), above.filter(|_| !(is_root && is_first))))
            }
            Speech::Command(request) => {
                self.command = Some(opening(row, request));
                above
            }
            // A subagent that is given more work may be given it by another of the user's turns.
            Speech::Hidden | Speech::Host
                if matches!(self.subject, Subject::Subagent(_)) && row.origin.exists() =>
            {
                Some(self.open(opening(row, row.text()), above))
            }
            Speech::Hidden => self.confirm_command(above),
            Speech::Interruption => {
                let turn = self.confirm_command(above);
                self.advance(row, turn, Some(Ending::Interrupted));
                turn
            }
            Speech::Host => {
                self.command = None;
                above
            }
            Speech::Blank => above,
        }
    }

    fn take_reply(
        &mut self,
        row: &Row,
        above: Option<TurnId>,
        options: &ReadOptions,
    ) -> Option<TurnId> {
        if row.is_api_error_message.is_true() {
            let turn = self.confirm_command(above);
            self.advance(row, turn, Some(Ending::Errored));
            return turn;
        }
        if row.is_synthetic() {
            return above;
        }
        let calls = Tools::calls(row, options);
        // A file can begin in mid-turn, after a compaction or a lost line. Its edits still count.
        let turn = self.confirm_command(above).or_else(|| {
            let matters = calls.iter().any(|(_, call)| call.may_change_files());
            matters.then(|| self.open(opening(row, NO_PROMPT.to_owned()), None))
        })?;
        let ending = self.ending(row, turn);
        self.advance(row, Some(turn), Some(ending));
        self.tools.take_calls(calls, row, Worker::Main(turn), &mut self.log, options);
        Some(turn)
    }

    /// A reply comes as one row for each of its blocks, and is an answer if none calls a tool.
    fn ending(&mut self, row: &Row, turn: TurnId) -> Ending {
        let message = &row.message.0;
        let continues = message.id.id() == Some(&self.reply.id);
        let calls_tool = row.has("tool_use")
            || message.stop_reason.name() == "tool_use"
            || (continues && self.reply.calls_tool);
        self.reply = Reply { id: message.id.name().to_owned(), calls_tool };
        if calls_tool {
            return Ending::Unfinished;
        }
        match (std::mem::take(&mut self.log[turn].turn.ending), row.text().trim()) {
            (ending, "") if continues => ending,
            (_, "") => Ending::Unfinished,
            (Ending::Answered(earlier), text) if continues => {
                Ending::Answered(earlier + "\n\n" + text)
            }
            (_, text) => Ending::Answered(text.to_owned()),
        }
    }

    fn take_bookkeeping(&mut self, row: &Row, turn: Option<TurnId>, options: &ReadOptions) {
        let (attachment, progress) = (&row.attachment.0, &row.data.0);
        match row.subtype.name() {
            "compact_boundary" => self.forget(),
            "local_command" => self.command = None,
            _ => {}
        }
        if let Some(turn) = turn
            && attachment.kind.name() == "queued_command"
            && matches!(attachment.command_mode.name(), "prompt" | "")
            && let Some(message) = Speech::queued(attachment.prompt, attachment.origin)
        {
            self.queue.delivered(&message);
            self.log.interject(turn, message);
        }
        if progress.kind.name() == "agent_progress"
            && let Some(echo) = progress.message.decode()
        {
            self.retell(&echo, &[row.parent_tool_use_id, progress.agent_id], turn, options);
        }
    }

    /// Takes a subagent's row that the main transcript holds, for a launch known by one of `names`.
    fn retell(&mut self, row: &Row, names: &[Json], turn: Option<TurnId>, options: &ReadOptions) {
        let Some(turn) = turn else { return };
        let named =
            names.iter().filter_map(|name| name.id()).find_map(|name| self.log.launch_named(name));
        let launch = named.or_else(|| self.log.latest_launch(turn));
        let launch =
            launch.unwrap_or_else(|| self.log.launch(turn, row.timestamp.time(), String::new()));
        let worker = Worker::Retold(launch);
        self.tools.take_calls(Tools::calls(row, options), row, worker, &mut self.log, options);
        self.tools.take_results(row, None, &mut self.log, options);
    }

    fn open(&mut self, opening: Opening, follows: Option<TurnId>) -> TurnId {
        self.queue.delivered(&opening.request);
        // A message that becomes a prompt was not absorbed by the turn before.
        if let Some(previous) = self.log.tip {
            self.log[previous].turn.interjections.pop_if(|message| *message == opening.request);
        }
        self.tree.forget_copies();
        self.log.tip = follows;
        let turn = self.log.open(opening);
        self.log[turn].turn.pin = Some(self.log[turn].turn.key.0.clone());
        turn
    }

    fn confirm_command(&mut self, above: Option<TurnId>) -> Option<TurnId> {
        let Some(command) = self.command.take() else { return above };
        let turn = self.open(command, above);
        self.tree.place(Some(&self.log[turn].turn.key.0), Some(turn));
        Some(turn)
    }

    /// Makes `row` the last of its turn.
    fn advance(&mut self, row: &Row, turn: Option<TurnId>, ending: Option<Ending>) {
        let Some(turn) = turn.map(|turn| &mut self.log[turn].turn) else { return };
        if let (Some(pin), Some(uuid)) = (&mut turn.pin, row.uuid.id()) {
            uuid.clone_into(pin);
        }
        if let Some(ending) = ending {
            turn.ending = ending;
        }
    }

    /// The host's conversation no longer holds any turn so far in full.
    fn forget(&mut self) {
        self.log.turns_since(self.forgotten).for_each(|turn| turn.pin = None);
        self.forgotten = self.log.count();
    }

    pub fn subagent_files(&self, transcript: &Path) -> Vec<PathBuf> {
        let mut files = subagent_folder_files(transcript);
        let found: HashSet<_> = files.iter().filter_map(|file| subagents::agent_id(file)).collect();
        let missing = self.tools.agents().filter(|(agent, _)| !found.contains(agent));
        let elsewhere = missing.filter_map(|(agent, session)| {
            subagents::other_places(transcript, session, agent).into_iter().find(|it| it.exists())
        });
        files.extend(elsewhere.collect::<Vec<_>>());
        files
    }

    pub fn into_log(mut self, file: &Path) -> Log {
        // Its rows carry the id of the session that launched it.
        if let (Subject::Subagent(agent), Some(session)) = (&self.subject, &mut self.log.session) {
            *session += &format!("-agent-{agent}");
        }
        self.log.aliases = subagents::aliases(file);
        self.log
    }
}

fn opening(row: &Row, request: String) -> Opening {
    let hint = || Id::Hint(format!("{} {}", row.session_id.name(), row.timestamp.name()));
    let id = row.uuid.id().map_or_else(hint, |uuid| Id::Unique(uuid.to_owned()));
    Opening { id, request, cwd: row.cwd.path(), started: row.timestamp.time() }
}
