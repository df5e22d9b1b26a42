//! Writers of small transcripts, and short ways to read them back.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use syk_prompt::{Change, Turn};
use syk_reviewer::transcript::{self, ReadError, ReadOptions, Session};
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }
}

pub fn try_read(content: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Session, ReadError> {
    let folder = Folder::new();
    transcript::read(&folder.write("session.jsonl", content), options)
}

pub fn read(content: impl AsRef<[u8]>) -> Session {
    try_read(content, &ReadOptions::default()).unwrap()
}

pub fn read_file(path: &Path) -> Session {
    transcript::read(path, &ReadOptions::default()).unwrap()
}

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Each turn as `request: path path`.
pub fn summary(session: &Session) -> Vec<String> {
    let line = |turn: &Turn| format!("{}: {}", turn.request, turn.edited_paths().join(" "));
    session.turns.iter().map(|turn| line(turn).trim_end().to_owned()).collect()
}

pub fn written(before: &str, after: &str) -> Change {
    Change::Written { before: syk_prompt::Before::Text(before.to_owned()), after: after.to_owned() }
}

pub fn patch_lines(change: &Change) -> Vec<&str> {
    let Change::Patched(hunks) = change else { panic!("not a patch: {change:?}") };
    hunks.iter().flat_map(|hunk| &hunk.lines).map(String::as_str).collect()
}

/// A Claude Code transcript. Each row hangs off the one before, and row `n` is `n` seconds in.
#[derive(Clone, Default)]
pub struct Claude {
    pub rows: Vec<Value>,
    agent: Option<&'static str>,
    parent: Value,
    clock: usize,
}

impl Claude {
    pub fn subagent(agent: &'static str, clock: usize) -> Self {
        Self { agent: Some(agent), clock, ..Self::default() }
    }

    pub fn row(mut self, mut row: Value) -> Self {
        let uuid = json!(format!("{}{}", self.agent.unwrap_or("row"), self.rows.len()));
        let second = jiff::Timestamp::from_second((self.clock + self.rows.len()) as i64).unwrap();
        let common = json!({
            "uuid": uuid, "parentUuid": self.parent, "sessionId": "s1", "cwd": "/app",
            "isSidechain": self.agent.is_some(), "agentId": self.agent, "timestamp": second,
        });
        for (name, value) in common.as_object().unwrap() {
            row.as_object_mut().unwrap().entry(name).or_insert(value.clone());
        }
        self.parent = uuid;
        self.rows.push(row);
        self
    }

    /// A row that is outside the tree.
    pub fn unlinked(mut self, row: Value) -> Self {
        self.rows.push(row);
        self
    }

    /// Sets a field of the last row.
    pub fn with(mut self, name: &str, value: Value) -> Self {
        self.rows.last_mut().unwrap()[name] = value;
        self
    }

    /// The next row hangs off this one.
    pub fn from(self, parent: impl Into<Value>) -> Self {
        Self { parent: parent.into(), ..self }
    }

    pub fn user(self, content: impl Into<Value>) -> Self {
        self.row(json!({"type": "user", "message": {"role": "user", "content": content.into()}}))
    }

    pub fn reply(self, id: &str, block: Value) -> Self {
        self.row(json!({"type": "assistant", "message": {"id": id, "content": [block]}}))
    }

    pub fn answer(self, text: &str) -> Self {
        let id = format!("message{}", self.rows.len());
        self.reply(&id, json!({"type": "text", "text": text}))
    }

    pub fn call(self, id: &str, name: &str, input: Value) -> Self {
        self.reply(id, json!({"type": "tool_use", "id": id, "name": name, "input": input}))
    }

    pub fn result(self, id: &str, result: Value) -> Self {
        let block = json!({"type": "tool_result", "tool_use_id": id, "content": "ok"});
        self.user(json!([block])).with("toolUseResult", result)
    }

    pub fn failure(self, id: &str, error: &str) -> Self {
        let block =
            json!({"type": "tool_result", "tool_use_id": id, "content": error, "is_error": true});
        self.user(json!([block])).with("toolUseResult", json!(error))
    }

    /// Two rows: a call and its success.
    pub fn tool(self, name: &str, input: Value, result: Value) -> Self {
        let id = format!("call-{:?}-{}", self.agent, self.rows.len()).replace('"', "");
        self.call(&id, name, input).result(&id, result)
    }

    pub fn write(self, path: &str) -> Self {
        self.tool(
            "Write",
            json!({"file_path": path, "content": "x = 1\n"}),
            json!({"type": "create"}),
        )
    }

    pub fn edit(self, path: &str, original: &str, old: &str, new: &str) -> Self {
        let input = json!({"file_path": path, "old_string": old, "new_string": new});
        self.tool("Edit", input, json!({"originalFile": original}))
    }

    /// Four rows: a prompt, a written file and an answer.
    pub fn turn(self, request: &str, path: &str) -> Self {
        self.user(request).write(path).answer("Done.")
    }

    pub fn text(&self) -> String {
        lines(&self.rows)
    }

    pub fn read(&self) -> Session {
        read(self.text())
    }

    pub fn only_turn(&self) -> Turn {
        let mut turns = self.read().turns;
        assert_eq!(turns.len(), 1);
        turns.remove(0)
    }
}

/// One busy transcript in each format and layout.
pub fn samples() -> Vec<String> {
    let pretty = |document: Value| serde_json::to_string_pretty(&document).unwrap();
    vec![
        crate::claude::sample().text(),
        lines(&crate::codex::sample()),
        lines(&crate::gemini::sample()),
        pretty(crate::gemini::document()),
        pretty(crate::opencode::sample()),
        pretty(crate::messages::anthropic()),
        crate::messages::openai().to_string(),
    ]
}
