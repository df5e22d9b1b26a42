//! A scripted reviewer, a Codex transcript to append to, and a `syk` that keeps running.

use std::fs::OpenOptions;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Request, SYK, Sandbox, ScriptedApi, Step, eventually, run};

pub const NOTE: &str = "`deleted` in sync.py repeats what `items` already says, so every removal \
                        must update both. Derive it from `items` instead.";
pub const FLAWED_CODE: &str = "items = []\ndeleted = []\n";

/// A phrase that only the reviewer's question holds, however the template is worded.
pub fn question() -> &'static str {
    include_str!("../../../prompt/template.txt").lines().max_by_key(|line| line.len()).unwrap()
}

/// A sandbox whose configured model is scripted to answer with [`NOTE`].
pub struct Desk {
    pub sandbox: Sandbox,
    pub api: ScriptedApi,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self { sandbox: Sandbox::new(), api: ScriptedApi::start() };
        desk.sandbox.git(&["init", "--quiet"]);
        desk.configure("");
        desk.reply(Step::say(NOTE));
        desk
    }

    pub fn configure(&self, more: &str) {
        let config = format!("model = 'anthropic:test'\nbase_url = '{}'\n{more}", self.api.url());
        self.sandbox.write(self.sandbox.syk_home().join("config.toml"), config);
    }

    pub fn reply(&self, step: Step) {
        self.api.on(question(), [step]);
    }

    pub fn reviews(&self) -> Vec<Request> {
        self.api.requests_for(question())
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(SYK);
        command.env("ANTHROPIC_API_KEY", "not-a-key").args(arguments);
        command
    }

    /// Returns the hook's answer, or null where it gave none.
    pub fn hook(&self, event: &Value) -> Value {
        let ran = run(&mut self.command(&["hook", "codex"]), event.to_string()).succeeded();
        ran.rows().pop().unwrap_or_default()
    }
}

/// Waits until no review that a hook queued is left.
pub fn wait_for_workers(sandbox: &Sandbox) {
    let store = rusqlite::Connection::open(sandbox.syk_home().join("store/syk.db")).unwrap();
    eventually(|| {
        match store.query_row("SELECT count(*) FROM queued_turns", [], |row| row.get(0)) {
            Ok(0_u32) => Ok(()),
            queued => Err(format!("still queued: {queued:?}")),
        }
    });
}

/// Codex's record of a session, written as Codex writes it.
pub struct Rollout {
    pub path: PathBuf,
    pub session: String,
    project: PathBuf,
}

impl Rollout {
    pub fn new(sandbox: &Sandbox, session: &str) -> Self {
        Self::in_project(sandbox, session, sandbox.project())
    }

    pub fn in_project(sandbox: &Sandbox, session: &str, project: PathBuf) -> Self {
        let name =
            format!(".codex/sessions/2027/01/04/rollout-2027-01-04T10-00-00-{session}.jsonl");
        let path = sandbox.write(sandbox.home().join(name), "");
        let rollout = Self { path, session: session.to_owned(), project };
        rollout.append("session_meta", json!({"id": session, "cwd": rollout.project}));
        rollout
    }

    pub fn switch_provider(&self, name: &str) -> &Self {
        let settings = json!({"model_provider_id": name});
        let event = json!({"type": "thread_settings_applied", "thread_settings": settings});
        self.append("event_msg", event);
        self
    }

    pub fn begin(&self, turn: &str, request: &str) -> &Self {
        self.append("event_msg", json!({"type": "task_started", "turn_id": turn}));
        self.item(
            turn,
            json!({"type": "UserMessage", "content": [{"type": "text", "text": request}]}),
        )
    }

    pub fn add_file(&self, turn: &str, file: &str, content: &str) -> &Self {
        let path = self.project.join(file);
        let changes = json!({path.to_str().unwrap(): {"type": "add", "content": content}});
        let id = format!("{turn}-{file}");
        self.item(
            turn,
            json!({"type": "FileChange", "id": id, "changes": changes, "status": "completed"}),
        )
    }

    pub fn answer(&self, turn: &str) {
        let end = json!({"type": "task_complete", "turn_id": turn, "last_agent_message": "Done."});
        self.append("event_msg", end);
    }

    pub fn interrupt(&self, turn: &str) {
        let end = json!({"type": "turn_aborted", "turn_id": turn, "reason": "interrupted"});
        self.append("event_msg", end);
    }

    /// A whole turn that adds one file.
    pub fn edit_turn(&self, turn: &str, file: &str) {
        self.begin(turn, "track deletions").add_file(turn, file, FLAWED_CODE).answer(turn);
    }

    /// What Codex gives a hook.
    pub fn event(&self, name: &str, turn: &str) -> Value {
        json!({
            "hook_event_name": name, "session_id": self.session, "turn_id": turn,
            "transcript_path": self.path, "cwd": self.project,
        })
    }

    fn item(&self, turn: &str, item: Value) -> &Self {
        self.append("event_msg", json!({"type": "item_completed", "turn_id": turn, "item": item}));
        self
    }

    fn append(&self, kind: &str, payload: Value) {
        let line = json!({"timestamp": "2027-01-04T10:00:00Z", "type": kind, "payload": payload});
        let mut file = OpenOptions::new().append(true).open(&self.path).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

/// A process whose output is read line by line. It is killed when dropped.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer);
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(reader)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self { child: command.spawn().unwrap(), lines }
    }

    /// Returns once `syk watch` is ready.
    pub fn watch(command: &mut Command) -> Self {
        let watch = Self::start(command);
        let first = watch.line();
        assert!(first.starts_with("Watching"), "{first}");
        watch
    }

    #[track_caller]
    pub fn line(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(90)).expect("another line of output")
    }

    #[track_caller]
    pub fn row(&self) -> Value {
        let line = self.line();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}"))
    }

    /// The next row of `syk watch --json` that is about a review.
    #[track_caller]
    pub fn review(&self) -> Value {
        std::iter::repeat_with(|| self.row()).find(|row| row["event"] == "review").unwrap()
    }

    pub fn send(&mut self, message: &Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
