//! Cases made from the user's own turns. Each is whole in one JSON file, since agents delete their
//! old transcripts.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use syk_prompt::{Turn, is_secret_path, mask};

use super::{Case, Flaw, FrozenNotes, Label, Problem, Set, Source};
use crate::EvalError;
use crate::files::write_json;

#[derive(Serialize, Deserialize)]
struct Saved {
    id: String,
    flaw: Option<Flaw>,
    notes: FrozenNotes,
    turns: Vec<Turn>,
}

/// Writes a new case, about the last of `turns`, with secrets masked. Returns its path.
pub fn save(
    folder: &Path,
    id: &str,
    flaw: Option<Flaw>,
    turns: &[Turn],
    notes: FrozenNotes,
) -> Result<PathBuf, EvalError> {
    if id.is_empty() || !id.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
    {
        return Err(EvalError::case(id, "an id is made of letters, digits, - and _"));
    }
    let path = folder.join(format!("{id}.json"));
    if path.exists() {
        return Err(EvalError::file(&path, "it exists; delete it, or give another --id"));
    }
    let turns = turns.iter().cloned().map(without_secret_files).collect();
    let mut saved = serde_json::to_value(Saved { id: id.to_owned(), flaw, notes, turns })
        .map_err(|cause| EvalError::case(id, cause))?;
    mask_strings(&mut saved);
    write_json(&path, &saved).map(|()| path)
}

pub(super) fn parse(text: &str) -> Result<Vec<Case>, Problem> {
    let Saved { id, flaw, notes, turns } = serde_json::from_str(text)?;
    let label = Label { id, set: Set::Own, flaw, user_language: None };
    Ok(vec![Case { label, source: Source::Turns { turns, notes } }])
}

fn without_secret_files(mut turn: Turn) -> Turn {
    turn.edits.retain(|edit| !is_secret_path(&edit.path));
    turn.observed.retain(|edit| !is_secret_path(&edit.path));
    turn.reads.retain(|read| !is_secret_path(&read.path));
    turn
}

fn mask_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = mask(text).to_string(),
        Value::Array(items) => items.iter_mut().for_each(mask_strings),
        Value::Object(fields) => fields.values_mut().for_each(mask_strings),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
