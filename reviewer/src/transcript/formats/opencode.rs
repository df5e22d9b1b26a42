//! The document that `opencode export` prints.

use std::collections::HashMap;

use syk_prompt::{Before, Change, Ending, Origin};

use crate::transcript::call::{Call, Status};
use crate::transcript::change::Record;
use crate::transcript::json::Object;
use crate::transcript::log::{Id, Log, Opening, TurnId};
use crate::transcript::work::Effect;
use crate::transcript::{ReadOptions, patch};

pub fn recognises(record: &Object) -> bool {
    record["info"].exists()
        && record["messages"].is_array()
        && (record["messages"].mentions("\"parts\"")
            || record["info"].object()["directory"].exists())
}

#[derive(Clone, Default)]
pub struct Reader {
    log: Log,
}

impl Reader {
    pub fn take(&mut self, export: &Object, options: &ReadOptions) {
        let session = export["info"].object();
        let cwd = session["directory"].path();
        let reverted = session["revert"].object()["messageID"].id();
        self.log.session = session["id"].id().map(str::to_owned).or(self.log.session.take());
        let mut prompts = HashMap::new();
        let mut tip_before_revert = None;
        for message in export["messages"].objects() {
            let (info, parts) =
                (message["info"].object(), message["parts"].objects().collect::<Vec<_>>());
            if reverted.is_some() && info["id"].id() == reverted {
                tip_before_revert = Some(self.log.tip);
            }
            if info["role"].name() == "user" {
                let Some(request) = request(&parts) else { continue };
                // A fork gives its copies new ids, and keeps their times.
                let created = info["time"].object()["created"];
                let id = Id::Hint(created.raw().to_owned());
                let turn = self.log.open(Opening {
                    id,
                    request,
                    cwd: cwd.clone(),
                    started: created.time(),
                });
                prompts.extend(info["id"].id().map(|id| (id, turn)));
            } else if let Some(turn) =
                prompts.get(info["parentID"].name()).copied().or(self.log.tip)
                && !info["summary"].is_true()
            {
                self.take_step(turn, &parts, cwd.as_deref(), options);
                self.log[turn].turn.ending = ending(&info, &parts);
            }
        }
        self.log.tip = tip_before_revert.unwrap_or(self.log.tip);
    }

    fn take_step(
        &mut self,
        turn: TurnId,
        parts: &[Object],
        cwd: Option<&str>,
        options: &ReadOptions,
    ) {
        let work = &mut self.log[turn].work;
        // Who can have made a change that no edit call accounts for. With nobody, the user did.
        let mut unseen_hand = None;
        for part in of_type(parts, "tool") {
            let state = part["state"].object();
            let metadata = state["metadata"].object();
            let status = match (state["status"].name(), metadata["exit"].raw()) {
                ("completed", "" | "0") => Status::Succeeded,
                ("completed", _) => Status::Failed,
                _ => Status::NotRun,
            };
            let call = match Call::parse(part["tool"].name(), state["input"], cwd, options) {
                Call::Patch(changes) => Call::Patch(with_whole_files(changes, &metadata)),
                call => call,
            };
            unseen_hand = match &call {
                Call::Shell(script) if !script.only_moves_tree() => Some(Origin::Shell),
                Call::Delegate(_) => Some(Origin::Subagent),
                _ => unseen_hand,
            };
            work.add(
                None,
                call.effects(
                    status,
                    options.detail,
                    || record(&metadata),
                    || state["output"].prose(),
                ),
            );
        }
        let Some(origin) = unseen_hand else { return };
        for path in of_type(parts, "patch").flat_map(|part| part["files"].texts()) {
            if !work.has_edited(&path) {
                work.add(None, [Effect::edited(path, origin, Change::Unrecorded)]);
            }
        }
    }

    pub fn into_log(self) -> Log {
        self.log
    }
}

fn of_type<'p, 'a>(parts: &'p [Object<'a>], kind: &'p str) -> impl Iterator<Item = &'p Object<'a>> {
    parts.iter().filter(move |part| part["type"].name() == kind)
}

fn text(parts: &[Object]) -> Option<String> {
    let said = of_type(parts, "text").filter(|part| !part["synthetic"].is_true());
    let text = said.map(|part| part["text"].prose()).collect::<Vec<_>>().join("\n");
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn request(parts: &[Object]) -> Option<String> {
    let first = |kind, field| of_type(parts, kind).find_map(|part| part[field].string());
    text(parts).or_else(|| first("subtask", "prompt")).or_else(|| first("file", "filename"))
}

fn ending(info: &Object, parts: &[Object]) -> Ending {
    match (info["error"].object()["name"].name(), info["finish"].name()) {
        ("MessageAbortedError", _) => Ending::Interrupted,
        ("", "stop") => Ending::Answered(text(parts).unwrap_or_default()),
        ("", "")
            if of_type(parts, "tool").next().is_none()
                && info["time"].object()["completed"].exists() =>
        {
            text(parts).map_or(Ending::Unfinished, Ending::Answered)
        }
        ("", _) => Ending::Unfinished,
        _ => Ending::Errored,
    }
}

fn record(metadata: &Object) -> Record {
    let file = metadata["filediff"].object();
    let before = match file["before"].string() {
        _ if metadata["exists"].is_false() => Before::Absent,
        Some(text) => Before::Text(text),
        None => Before::Unknown,
    };
    Record {
        before,
        after: file["after"].string(),
        hunks: patch::unified(&metadata["diff"].prose()),
    }
}

/// Some versions record each patched file in full, as it was and as it became.
fn with_whole_files(
    mut changes: Vec<(String, Change)>,
    metadata: &Object,
) -> Vec<(String, Change)> {
    let files = metadata["files"].objects();
    let files: HashMap<_, _> =
        files.filter_map(|file| Some((file["filePath"].string()?, file))).collect();
    for (path, change) in &mut changes {
        if let (Change::Patched(_), Some(file)) = (&change, files.get(path))
            && let (Some(before), Some(after)) = (file["before"].string(), file["after"].string())
        {
            *change = Change::Written { before: Before::Text(before), after };
        }
    }
    changes
}
