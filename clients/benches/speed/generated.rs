//! Made-up Claude Code sessions, in which each turn reads a file of its own and edits it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// How many functions a file holds. These give about 4 KB and 50 KB of transcript for each turn.
pub const SMALL_FILES: usize = 2;
pub const LARGE_FILES: usize = 150;
pub const ANSWER: &str = "Done.";

pub struct Transcript {
    pub id: String,
    project: PathBuf,
    functions: usize,
    turns: usize,
    last_row: Option<String>,
}

pub struct Turn {
    pub key: String,
    /// The edited file, and what it now holds.
    pub file: (PathBuf, String),
    pub rows: String,
}

impl Transcript {
    pub fn new(project: &Path, functions: usize) -> Self {
        Self { id: fresh_id(), project: project.to_owned(), functions, turns: 0, last_row: None }
    }

    pub fn save(&mut self, folder: &Path, turns: usize) -> PathBuf {
        let path = folder.join(format!("{}.jsonl", self.id));
        fs::create_dir_all(folder).unwrap();
        fs::write(&path, (0..turns).map(|_| self.turn(0).rows).collect::<String>()).unwrap();
        path
    }

    /// The edit adds one line, and this many more.
    pub fn turn(&mut self, more_lines: usize) -> Turn {
        let number = self.turns;
        self.turns += 1;
        let (path, before) = self.file(number);
        let more = (0..more_lines).map(|line| format!("\nRATE_{line} = base_rate() * {line}"));
        let (old, new) =
            ("import math", format!("cached_total_{number} = 0") + &String::from_iter(more));
        let after = before.replacen(old, &new, 1);
        let request = format!("Keep a running total in module {number}, to make it faster");
        let mut rows = self.row("user", json!({"content": request}), Value::Null);
        let key = self.last_row.clone().unwrap();
        let read = json!({"filePath": path, "content": before, "startLine": 1});
        let read = json!({"type": "text", "file": read});
        rows += &self.tool("Read", json!({"file_path": path}), &before, read);
        let added = new.lines().map(|line| format!("+{line}"));
        let lines = Vec::from_iter([format!("-{old}")].into_iter().chain(added));
        let count = lines.len() - 1;
        let hunk =
            json!({"oldStart": 1, "oldLines": 1, "newStart": 1, "newLines": count, "lines": lines});
        let edited = json!({"filePath": path, "originalFile": before, "structuredPatch": [hunk]});
        let edit = json!({"file_path": path, "old_string": old, "new_string": new});
        rows += &self.tool("Edit", edit, "The file has been updated.", edited);
        rows += &self.assistant(json!({"type": "text", "text": ANSWER}), "end_turn");
        Turn { key, file: (path, after), rows }
    }

    /// The file of a turn, as it is before that turn.
    pub fn file(&self, number: usize) -> (PathBuf, String) {
        let function = |index| {
            format!(
                "\n\ndef price_{number}_{index}(order):\n    \
                 return sum(line.cents * line.quantity for line in order.lines) + {index}\n"
            )
        };
        let functions: String = (0..self.functions).map(function).collect();
        let path = format!("shop/part_{}/module_{number}.py", number / 50);
        (self.project.join(path), format!("import math\n{functions}"))
    }

    fn tool(&mut self, name: &str, input: Value, output: &str, result: Value) -> String {
        let id = fresh_id();
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        let content = json!([{"type": "tool_result", "tool_use_id": id, "content": output}]);
        self.assistant(call, "tool_use") + &self.row("user", json!({"content": content}), result)
    }

    fn assistant(&mut self, block: Value, stop: &str) -> String {
        let message = json!({"id": fresh_id(), "content": [block], "stop_reason": stop});
        self.row("assistant", message, Value::Null)
    }

    fn row(&mut self, role: &str, mut message: Value, result: Value) -> String {
        let uuid = fresh_id();
        message["role"] = role.into();
        let row = json!({
            "type": role, "message": message, "toolUseResult": result, "uuid": uuid,
            "parentUuid": self.last_row.replace(uuid.clone()), "sessionId": self.id,
            "cwd": self.project, "timestamp": jiff::Timestamp::now(),
        });
        format!("{row}\n")
    }
}

pub fn fresh_id() -> String {
    format!("{:032x}", fastrand::u128(..))
}
