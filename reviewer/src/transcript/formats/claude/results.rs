//! What Claude Code records of a tool call's result, in the block and in `toolUseResult`.

use std::collections::HashSet;

use syk_prompt::{Before, Change, Excerpt, Origin};

use super::wire::Block;
use crate::transcript::call::{Call, Status, excerpt};
use crate::transcript::change::{Record, Rewrite};
use crate::transcript::json::{Json, Object};
use crate::transcript::shell::Script;
use crate::transcript::work::Effect;
use crate::transcript::{Detail, patch};

const FEEDBACK: &str = "the user said:\n";

pub fn status(block: &Block) -> Status {
    if !block.is_error.is_true() {
        return Status::Succeeded;
    }
    let error = block.content.prose();
    let has_run = ["Exit code", "Command failed", "Command timed out"];
    let error = error.trim_start_matches("Error: ");
    if has_run.iter().any(|it| error.starts_with(it)) { Status::Failed } else { Status::NotRun }
}

pub fn effects(call: Call, block: &Block, result: Json, detail: Detail) -> Vec<Effect> {
    let status = status(block);
    match call {
        Call::Shell(script) if result.mentions("\"bashEditDiff\":") => {
            shell_diff(script, &result.object()["bashEditDiff"].object(), status, detail)
        }
        Call::Read { path, start } if status == Status::Succeeded => {
            let file = result.object()["file"].object();
            match file["content"].string() {
                Some(text) => {
                    let start = file["startLine"].number().unwrap_or(start).max(1);
                    vec![Effect::Read(Excerpt { path, start, text })]
                }
                None => excerpt(path, start, &block.content.prose()).into_iter().collect(),
            }
        }
        Call::Edit { path, rewrite } if status == Status::Succeeded => {
            vec![Effect::edited(
                path,
                Origin::Agent,
                detail.change(|| change(rewrite, &result.object())),
            )]
        }
        call => call.effects(status, detail, Record::default, || block.content.prose()),
    }
}

/// The edit that a result proves, for when the row of its call is lost or comes later.
pub fn proven_edit(result: Json) -> Option<Call> {
    let result = result.mentions("\"structuredPatch\":").then(|| result.object())?;
    Some(Call::Edit { path: result["filePath"].string()?, rewrite: Rewrite::Unknown })
}

/// What the user said in refusing a call, or in answer to the agent's questions.
pub fn users_words(block: &Block, result: Json) -> Option<String> {
    if block.is_error.is_true() {
        let refusal = block.content.prose();
        let (lead, words) = refusal.split_once(FEEDBACK)?;
        return lead.starts_with("The user doesn't want").then(|| words.trim().to_owned());
    }
    let result = result.mentions("\"answers\":").then(|| result.object())?;
    let answers = result["answers"].object();
    let pairs = answers.fields().map(|(question, answer)| format!("{question} {}", answer.prose()));
    Some(pairs.collect::<Vec<_>>().join("\n"))
}

fn change(asked: Rewrite, result: &Object) -> Change {
    let before = match result.any(&["originalFile", "originalFileContents"]).string() {
        _ if result["type"].name() == "create" => Before::Absent,
        Some(text) => Before::Text(text),
        None => Before::Unknown,
    };
    // The result repeats the arguments as they were applied, after any change by the user.
    let rewrite = match Rewrite::asked(result) {
        applied @ (Rewrite::Whole(_) | Rewrite::Replace(_)) if result["filePath"].exists() => {
            applied
        }
        _ => asked,
    };
    rewrite.change(Record {
        before,
        after: None,
        hunks: patch::structured(result["structuredPatch"]),
    })
}

fn shell_diff(script: Script, diff: &Object, status: Status, detail: Detail) -> Vec<Effect> {
    if script.only_moves_tree() {
        return Vec::new();
    }
    let mut shown = HashSet::new();
    let mut effects = Vec::new();
    for file in diff["files"].objects() {
        let Some(path) = file["filePath"].string() else { continue };
        let hunks = || patch::structured(file["hunks"]);
        let change = if file["deleted"].is_true() {
            Change::Deleted
        } else if file["created"].is_true() {
            detail.change(|| {
                patch::created(hunks().iter().flat_map(|it| &it.lines).map(String::as_str))
            })
        } else {
            detail.change(|| patch::patched(hunks()))
        };
        shown.insert(path.clone());
        effects.push(Effect::edited(path, Origin::Shell, change));
    }
    let mut named = diff["changedFiles"].texts();
    named.retain(|path| !shown.contains(path));
    let more = diff["moreFiles"].number().unwrap_or(diff["moreFiles"].is_true().into());
    effects.extend(
        named.iter().map(|path| Effect::edited(path.clone(), Origin::Shell, Change::Unrecorded)),
    );
    if more > 0 || !named.is_empty() {
        // With no diff of these files, the command is the only evidence of how they changed.
        let paths = if named.len() >= more { named } else { Vec::new() };
        effects.push(Effect::suspected(script.command().to_owned(), Origin::Shell, paths));
    } else if !diff["files"].exists()
        || (diff["unavailable"].exists() && !diff["unavailable"].is_false())
    {
        effects.extend(script.effects(status, String::new));
    }
    effects
}
