//! A session as Claude Code and the mods would play it: transcript rows, then calls.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::Sandbox;

pub const REVIEWS: &str = "shouldnt-you-know";
pub const INTENT: &str = "mental-model";
pub const LEDGER: &str = "assumption-ledger";

pub const CART: &str = "def cart_total(items):\n    return cached_total\n";
pub const CART_NOTE: &str =
    "`cart_total` in cart.py returns a stored copy. Derive it from `items`.";
pub const SYNC: &str = "def push_changes(queue):\n    send(queue.adds)\n";
pub const SYNC_NOTE: &str = "`push_changes` in sync.py drops deletions. Keep one operation log.";

pub struct Session<'a> {
    pub sandbox: &'a Sandbox,
    pub client: Client,
    pub id: String,
    /// What the host says of itself.
    pub host: Value,
    /// The parent of the next row.
    pub last_row: Option<String>,
}

impl<'a> Session<'a> {
    pub fn start(sandbox: &'a Sandbox, mods: &[&str]) -> Self {
        let mut client = Client::spawn(sandbox);
        client.call("initialize", json!({"protocol": 1}));
        for name in mods {
            client.call("attach", json!({"name": name}));
        }
        let host = json!({"isAttended": true, "dataRules": []});
        let mut session = Self { sandbox, client, id: String::new(), host, last_row: None };
        session.clear();
        session
    }

    pub fn clear(&mut self) {
        self.last_row = None;
        self.open(&fresh_id(), None);
    }

    pub fn open(&mut self, id: &str, latest_turn: Option<&str>) {
        self.id = id.to_owned();
        let open = json!({
            "session": id, "agent": "claude-code", "project": self.sandbox.project(),
            "transcript": self.transcript(), "latestTurn": latest_turn,
        });
        self.client.call("open", open);
    }

    pub fn transcript(&self) -> PathBuf {
        self.sandbox.root.join(format!("{}.jsonl", self.id))
    }

    /// Returns the turn's key.
    pub fn begin(&mut self, request: &str) -> String {
        let message = json!({"role": "user", "content": request});
        let key =
            self.row(json!({"type": "user", "message": message, "origin": {"kind": "human"}}));
        self.client.call("turn/start", json!({"turn": key, "host": self.host}));
        key
    }

    pub fn write(&mut self, path: &str, content: &str) {
        self.client.call("tool/start", json!({}));
        let original = fs::read_to_string(self.sandbox.project().join(path)).ok();
        let file = self.sandbox.write(path, content);
        let result = json!({
            "type": if original.is_some() { "update" } else { "create" }, "filePath": file,
            "content": content, "structuredPatch": [], "originalFile": original,
        });
        self.tool("Write", json!({"file_path": file, "content": content}), result);
    }

    /// Records a shell command that does `work`.
    pub fn shell(&mut self, command: &str, work: impl FnOnce(&Sandbox)) {
        self.client.call("tool/start", json!({}));
        work(self.sandbox);
        self.tool("Bash", json!({"command": command}), json!({"stdout": "", "stderr": ""}));
    }

    pub fn finish(&mut self) {
        self.announce_end();
        self.record_end();
    }

    pub fn announce_end(&mut self) {
        self.client.call("turn/end", json!({"answer": "Done.", "host": self.host}));
    }

    pub fn record_end(&mut self) {
        self.assistant(json!({"type": "text", "text": "Done."}), "end_turn");
        self.row(json!({"type": "system", "subtype": "turn_duration", "durationMs": 1}));
    }

    pub fn interrupt(&mut self) {
        let content = json!([{"type": "text", "text": "[Request interrupted by user]"}]);
        self.row(json!({"type": "user", "message": {"role": "user", "content": content}}));
        self.client.call("turn/end", json!({"answer": null, "host": self.host}));
    }

    pub fn edit_turn(&mut self, path: &str, content: &str) -> String {
        let key = self.begin(&format!("Change {path}"));
        self.write(path, content);
        self.finish();
        key
    }

    /// An edit turn whose review gets this reply.
    pub fn reviewed_turn(&mut self, path: &str, content: &str, reply: &str) -> String {
        let key = self.edit_turn(path, content);
        let question = self.asked();
        self.answer(&question, reply);
        key
    }

    /// The next question for the host's model. No review may end before it.
    #[track_caller]
    pub fn asked(&mut self) -> Value {
        self.next_of_review("ask")
    }

    /// How the next review ended. The model may not be asked before that.
    #[track_caller]
    pub fn reviewed(&mut self) -> Value {
        self.next_of_review("reviewed")["params"].take()
    }

    #[track_caller]
    pub fn answer(&mut self, question: &Value, text: &str) -> Value {
        let usage =
            json!({"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 40});
        self.client.reply(question, json!({"kind": "text", "text": text, "usage": usage}));
        self.reviewed()
    }

    pub fn claim(&mut self, tool: &str, arguments: Value) -> Value {
        self.client.call("claim", json!({"tool": tool, "arguments": arguments}))
    }

    pub fn note(&mut self, want: &str, knows: &str) -> Value {
        self.claim("mcp__mental-model__note", json!({"want": want, "in_their_head": knows}))
    }

    pub fn log(&mut self, kind: &str, text: &str) -> Value {
        self.claim(
            "mcp__assumption-ledger__register_assumption",
            json!({"kind": kind, "text": text}),
        )
    }

    pub fn command(&mut self, line: &str) -> String {
        let (name, args) = line[1..].split_once(' ').unwrap_or((&line[1..], ""));
        let command =
            json!({"name": name, "args": args, "cwd": self.sandbox.project(), "host": self.host});
        self.client.call("command", command).as_str().unwrap().to_owned()
    }

    pub fn lines(&mut self, rows: usize, columns: usize) -> Vec<Value> {
        serde_json::from_value(self.client.call("band", json!({"rows": rows, "columns": columns})))
            .unwrap()
    }

    /// The band with room for everything.
    pub fn band(&mut self) -> String {
        drawn(&self.lines(100, 200))
    }

    /// Presses the button with this label, and returns its effect.
    #[track_caller]
    pub fn press(&mut self, label: &str) -> Value {
        let lines = self.lines(100, 200);
        let mut buttons = lines.iter().flat_map(|line| line["buttons"].as_array().unwrap());
        let button = buttons.rfind(|button| button["label"] == label);
        let button = button.unwrap_or_else(|| panic!("no {label:?} in\n{}", drawn(&lines)));
        self.client.call("press", button["action"].clone())
    }

    #[track_caller]
    fn next_of_review(&mut self, method: &str) -> Value {
        let message = self.client.next(|it| it["method"] == "ask" || it["method"] == "reviewed");
        assert_eq!(message["method"], method, "{message}");
        message
    }

    fn tool(&mut self, name: &str, input: Value, result: Value) {
        let id = fresh_id();
        self.assistant(
            json!({"type": "tool_use", "id": id, "name": name, "input": input}),
            "tool_use",
        );
        let content = json!([{"type": "tool_result", "tool_use_id": id, "content": "ok"}]);
        let message = json!({"role": "user", "content": content});
        self.row(json!({"type": "user", "message": message, "toolUseResult": result}));
        self.client.call("tool/end", json!({"tool": name}));
    }

    fn assistant(&mut self, block: Value, stop: &str) {
        let message =
            json!({"id": fresh_id(), "role": "assistant", "content": [block], "stop_reason": stop});
        self.row(json!({"type": "assistant", "message": message}));
    }

    fn row(&mut self, mut row: Value) -> String {
        let uuid = fresh_id();
        row["uuid"] = json!(uuid);
        row["parentUuid"] = json!(self.last_row.replace(uuid.clone()));
        row["sessionId"] = json!(self.id);
        row["cwd"] = json!(self.sandbox.project());
        row["timestamp"] = json!(jiff::Timestamp::now());
        let mut file =
            OpenOptions::new().append(true).create(true).open(self.transcript()).unwrap();
        file.write_all(format!("{row}\n").as_bytes()).unwrap();
        uuid
    }
}

pub fn prompt(question: &Value) -> &str {
    question["params"]["prompt"].as_str().unwrap()
}

/// As the terminal would draw the lines, less the space that pushes buttons to the right.
pub fn drawn(lines: &[Value]) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let button = |button: &Value| match button["style"].as_str() {
        Some("bare") => format!("{}: {}", text(&button["hotkey"]), text(&button["label"])),
        _ => format!("[ {} ]", text(&button["label"])),
    };
    let row = |line: &Value| {
        let words: String =
            line["spans"].as_array().unwrap().iter().map(|it| text(&it["text"])).collect();
        let buttons = line["buttons"].as_array().unwrap().iter().map(button);
        let parts: Vec<String> =
            Some(words).filter(|it| !it.is_empty()).into_iter().chain(buttons).collect();
        parts.join(" ").trim_end().to_owned()
    };
    lines.iter().map(row).collect::<Vec<_>>().join("\n")
}

fn fresh_id() -> String {
    format!("{:032x}", fastrand::u128(..))
}
