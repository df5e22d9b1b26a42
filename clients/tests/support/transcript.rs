//! Writing a Claude Code transcript, turn by turn.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Sandbox;

#[derive(Clone)]
pub struct Transcript {
    id: String,
    project: PathBuf,
    rows: Vec<Value>,
    /// The row that the next one follows.
    leaf: Value,
}

impl Transcript {
    pub fn new(sandbox: &Sandbox, id: &str) -> Self {
        Self { id: id.to_owned(), project: sandbox.project(), rows: Vec::new(), leaf: Value::Null }
    }

    pub fn user(self, text: &str) -> Self {
        self.row("user", json!(text))
    }

    pub fn answer(self, text: &str) -> Self {
        self.row("assistant", json!([{"type": "text", "text": text}]))
    }

    pub fn call(self, tool: &str, input: Value) -> Self {
        let id = format!("call-{}-{}", self.id, self.rows.len());
        self.row("assistant", json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]))
            .row("user", json!([{"type": "tool_result", "tool_use_id": id, "content": "Done"}]))
    }

    pub fn write(self, path: &str, content: &str) -> Self {
        let input = json!({"file_path": self.project.join(path), "content": content});
        self.call("Write", input)
    }

    /// A whole turn that writes one file.
    pub fn turn(self, request: &str, path: &str, content: &str) -> Self {
        self.user(request).write(path, content).answer("Done.")
    }

    /// Goes on from where `earlier` ended, as after a rewind.
    pub fn rewound_to(self, earlier: &Self) -> Self {
        Self { leaf: earlier.leaf.clone(), ..self }
    }

    /// A copy with the same rows in a session of its own, as `/branch` makes.
    pub fn branched(&self, id: &str) -> Self {
        let mut copy = Self { id: id.to_owned(), ..self.clone() };
        copy.rows.iter_mut().for_each(|row| row["sessionId"] = json!(id));
        copy
    }

    pub fn text(&self) -> String {
        self.rows.iter().map(|row| format!("{row}\n")).collect()
    }

    /// Saves it as `sessions/ID.jsonl` in the project, and returns that path.
    pub fn save(&self, sandbox: &Sandbox) -> String {
        let path = format!("sessions/{}.jsonl", self.id);
        sandbox.write(&path, self.text());
        path
    }

    fn row(mut self, role: &str, content: Value) -> Self {
        let uuid = json!(format!("{}-{}", self.id, self.rows.len()));
        self.rows.push(json!({
            "type": role,
            "uuid": uuid,
            "parentUuid": std::mem::replace(&mut self.leaf, uuid.clone()),
            "sessionId": self.id,
            "cwd": self.project,
            "timestamp": jiff::Timestamp::now(),
            "message": {"role": role, "content": content},
        }));
        self
    }
}
