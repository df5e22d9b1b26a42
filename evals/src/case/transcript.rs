//! Plays scripted turns against a project's files and writes them down as Claude Code would, so
//! that session cases go through the shipped reader.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use similar::TextDiff;
use syk_reviewer::claims::Tool;

use super::PROJECT;
use super::scenario::{ScriptedTurn, Step};
use crate::files::fingerprint;

const CLAUDE_CODE_VERSION: &str = "2.1.183";
const TIMESTAMP: &str = "2026-01-01T09:00:00.000Z";
const SESSION: &str = "00000000-0000-4000-8000-000000000000";
const CONTEXT_LINES: usize = 3;

struct Recorder {
    files: BTreeMap<String, String>,
    text: String,
    parent: Option<String>,
}

pub(super) fn render(
    files: BTreeMap<String, String>,
    turns: &[&ScriptedTurn],
) -> Result<String, String> {
    let mut recorder = Recorder { files, text: String::new(), parent: None };
    for turn in turns {
        recorder.message("user", json!(turn.user), json!({}));
        turn.steps.iter().try_for_each(|step| recorder.step(step))?;
        recorder.message("assistant", json!([{"type": "text", "text": turn.answer}]), json!({}));
    }
    Ok(recorder.text)
}

impl Recorder {
    fn step(&mut self, step: &Step) -> Result<(), String> {
        match step {
            Step::Read { read } => self.read(read)?,
            Step::Edit { edit, old, new } => self.edit(edit, old, new)?,
            Step::Write { write, content } => self.write(write, content),
            Step::Ledger { ledger, text, why } => {
                let entry = json!({"kind": ledger, "text": text, "why": why});
                self.claim(Tool::RegisterAssumption, entry);
            }
            Step::Intent(intent) => self.claim(Tool::Note, json!(intent)),
            Step::Interjection { interjection } => self.record(json!({
                "type": "attachment",
                "attachment":
                    {"type": "queued_command", "commandMode": "prompt", "prompt": interjection},
            })),
        }
        Ok(())
    }

    fn read(&mut self, path: &str) -> Result<(), String> {
        let content = self.file(path)?;
        let numbered: Vec<String> =
            content.lines().zip(1..).map(|(line, number)| format!("{number}\t{line}")).collect();
        let lines = numbered.len();
        let result = json!({"type": "text", "file": {
            "filePath": absolute(path), "content": content,
            "startLine": 1, "numLines": lines, "totalLines": lines,
        }});
        self.call("Read", json!({"file_path": absolute(path)}), &numbered.join("\n"), result);
        Ok(())
    }

    fn edit(&mut self, path: &str, old: &str, new: &str) -> Result<(), String> {
        let before = self.file(path)?.to_owned();
        let found = before.matches(old).count();
        if found != 1 {
            return Err(format!(
                "`old` must occur once in {path}, and occurs {found} times:\n{old}"
            ));
        }
        let after = before.replacen(old, new, 1);
        let input = json!({"file_path": absolute(path), "old_string": old, "new_string": new});
        let result = json!({
            "filePath": absolute(path), "oldString": old, "newString": new, "replaceAll": false,
            "originalFile": before, "structuredPatch": patch(&before, &after),
        });
        self.files.insert(path.to_owned(), after);
        self.call("Edit", input, "The file has been updated successfully.", result);
        Ok(())
    }

    fn write(&mut self, path: &str, content: &str) {
        let before = self.files.insert(path.to_owned(), content.to_owned());
        let result = json!({
            "type": if before.is_some() { "update" } else { "create" },
            "filePath": absolute(path), "content": content, "originalFile": before,
            "structuredPatch": before.as_deref().map_or_default(|before| patch(before, content)),
        });
        let input = json!({"file_path": absolute(path), "content": content});
        self.call("Write", input, "The file has been written successfully.", result);
    }

    fn claim(&mut self, tool: Tool, input: Value) {
        let name = format!("mcp__{}__{}", tool.mod_name(), tool.name());
        self.call(&name, input, "Recorded.", json!("Recorded."));
    }

    fn file(&self, path: &str) -> Result<&str, String> {
        self.files.get(path).map(String::as_str).ok_or_else(|| format!("there is no file {path}"))
    }

    fn call(&mut self, name: &str, input: Value, shown: &str, result: Value) {
        let id = format!("toolu_{}", self.text.len());
        let call = json!([{"type": "tool_use", "id": id, "name": name, "input": input}]);
        self.message("assistant", call, json!({}));
        let reply = json!([{"type": "tool_result", "tool_use_id": id, "content": shown}]);
        self.message("user", reply, json!({"toolUseResult": result}));
    }

    fn message(&mut self, role: &str, content: Value, mut row: Value) {
        row["type"] = json!(role);
        row["message"] = json!({"role": role, "content": content});
        self.record(row);
    }

    /// A row's id covers the rows before it, so it tells nothing of a case's name or label.
    fn record(&mut self, mut row: Value) {
        row["parentUuid"] = json!(self.parent);
        row.sort_all_objects();
        let id = fingerprint(&[&row.to_string()], 32);
        row["uuid"] = json!(id);
        row["sessionId"] = json!(SESSION);
        row["cwd"] = json!(PROJECT);
        row["version"] = json!(CLAUDE_CODE_VERSION);
        row["timestamp"] = json!(TIMESTAMP);
        row["isSidechain"] = json!(false);
        self.text += &format!("{row}\n");
        self.parent = Some(id);
    }
}

fn absolute(path: &str) -> String {
    format!("{PROJECT}/{path}")
}

fn patch(before: &str, after: &str) -> Vec<Value> {
    let diff = TextDiff::from_lines(before, after);
    let hunk = |operations: Vec<similar::DiffOp>| {
        let (first, last) = (operations[0], operations[operations.len() - 1]);
        let lines: Vec<String> = (operations.iter().flat_map(|it| diff.iter_changes(it)))
            .map(|change| format!("{}{}", change.tag(), change.value().trim_end_matches('\n')))
            .collect();
        json!({
            "oldStart": first.old_range().start + 1,
            "oldLines": last.old_range().end - first.old_range().start,
            "newStart": first.new_range().start + 1,
            "newLines": last.new_range().end - first.new_range().start,
            "lines": lines,
        })
    };
    diff.grouped_ops(CONTEXT_LINES).into_iter().map(hunk).collect()
}
