//! Gemini CLI's sessions: one document, or lines in which later records revise earlier ones.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use syk_prompt::{Before, Ending};

use super::side_file;
use crate::transcript::call::{Call, Status};
use crate::transcript::change::Record;
use crate::transcript::json::{Json, Object};
use crate::transcript::log::{Id, Log, NO_PROMPT, Opening};
use crate::transcript::work::Effect;
use crate::transcript::{ReadOptions, patch, paths};

/// The files that an `@` mention names follow this line in the prompt.
const ATTACHED: &str = "--- Content from referenced files ---";

pub fn recognises(record: &Object) -> bool {
    let is_header = record["sessionId"].exists()
        && !record["type"].exists()
        && record.any(&["projectHash", "startTime"]).exists();
    let is_message = matches!(record["type"].name(), "user" | "gemini")
        && record["id"].exists()
        && record["content"].exists();
    is_header
        || is_message
        || record["$set"].exists()
        || record["messages"].objects().any(|it| it["type"].name() == "gemini")
}

/// Whether a session under `~/.gemini/tmp` belongs to `project`. Its records name no folder.
pub fn is_kept_for(file: &Path, project: &Path) -> bool {
    let hash = project_hash(&project.to_string_lossy());
    file.iter().any(|part| *part == *hash)
        || marked_root(file).is_some_and(|root| Path::new(&root).starts_with(project))
}

#[derive(Clone, Default)]
pub struct Reader {
    session: Option<String>,
    project_hash: String,
    project: Option<String>,
    /// Every message ever written, in its latest form.
    messages: Vec<Message>,
    positions: HashMap<String, usize>,
    /// The positions that no rewind or snapshot has dropped, in rising order.
    live: Vec<usize>,
}

#[derive(Clone)]
struct Message {
    id: Option<String>,
    at: Option<Timestamp>,
    body: Body,
}

#[derive(Clone)]
enum Body {
    Prompt(String),
    Step(Vec<Effect>, Ending),
    Notice,
}

impl Reader {
    pub fn take(&mut self, record: &Object, options: &ReadOptions) {
        if record["type"].exists() {
            return self.take_message(record, options);
        }
        if let Some(&position) = self.positions.get(record["$rewindTo"].name()) {
            self.live.truncate(self.live.partition_point(|&live| live < position));
        }
        let update = record["$set"].object();
        for fields in [record, &update] {
            self.session = fields["sessionId"].id().map(str::to_owned).or(self.session.take());
            if let Some(hash) = fields["projectHash"].string() {
                self.project_hash = hash;
            }
            if fields["messages"].is_array() {
                self.live.clear();
                fields["messages"]
                    .objects()
                    .for_each(|message| self.take_message(&message, options));
            }
        }
    }

    fn take_message(&mut self, fields: &Object, options: &ReadOptions) {
        let content = fields["content"];
        let body = match fields["type"].name() {
            "user" => request(fields.any(&["displayContent", "content"]))
                .map_or(Body::Notice, Body::Prompt),
            "gemini" => self.step(fields, options),
            "info" if content.prose().starts_with("Request cancelled") => {
                Body::Step(Vec::new(), Ending::Interrupted)
            }
            "error" => Body::Step(Vec::new(), Ending::Errored),
            _ => Body::Notice,
        };
        let message = Message {
            id: fields["id"].id().map(str::to_owned),
            at: fields["timestamp"].time(),
            body,
        };
        let next = self.messages.len();
        let position =
            message.id.clone().map_or(next, |id| *self.positions.entry(id).or_insert(next));
        match self.messages.get_mut(position) {
            Some(earlier) => *earlier = message,
            None => self.messages.push(message),
        }
        if let Err(place) = self.live.binary_search(&position) {
            self.live.insert(place, position);
        }
    }

    fn step(&mut self, message: &Object, options: &ReadOptions) -> Body {
        let answer = message["content"].prose();
        let mut ending =
            if answer.trim().is_empty() { Ending::Unfinished } else { Ending::Answered(answer) };
        let mut effects = Vec::new();
        for fields in message["toolCalls"].objects() {
            ending = if fields["status"].name() == "cancelled" {
                Ending::Interrupted
            } else {
                Ending::Unfinished
            };
            let display = fields["resultDisplay"].object();
            let mut call = Call::parse(fields["name"].name(), fields["args"], None, options);
            if let Call::Edit { path, .. } = &mut call {
                let full = display["filePath"].path().unwrap_or_else(|| path.clone());
                self.project = self.project.take().or_else(|| self.project_of(&full, path));
                *path = full;
            }
            let output = || {
                let part = fields["result"].objects().next().unwrap_or_default();
                part["functionResponse"].object()["response"].object()["output"].prose()
            };
            // A shell call succeeds whatever its command's exit code, and its output is a report.
            let is_shell = matches!(call, Call::Shell(_));
            let status = match fields["status"].name() {
                "success" if is_shell && has_failed(&output()) => Status::Failed,
                "success" => Status::Succeeded,
                _ => Status::NotRun,
            };
            let shown = || if is_shell { String::new() } else { output() };
            effects.extend(call.effects(status, options.detail, || record(&display), shown));
        }
        Body::Step(effects, ending)
    }

    /// The project's folder, from a file's full path and the path that the agent gave for it.
    fn project_of(&self, full: &str, given: &str) -> Option<String> {
        const DEPTH: usize = 32;
        let mut folders =
            std::iter::successors(paths::parent(full), |folder| paths::parent(folder)).take(DEPTH);
        let hashed = folders.find(|folder| project_hash(folder) == self.project_hash);
        let stripped = || full.strip_suffix(given)?.strip_suffix(['/', '\\']);
        hashed.or_else(stripped).map(str::to_owned)
    }

    pub fn into_log(self, file: &Path, options: &ReadOptions) -> Log {
        let cwd = marked_root(file).or(self.project);
        let live: HashSet<usize> = self.live.into_iter().collect();
        let mut log = Log::default();
        let mut current = None;
        for (position, Message { id, at, body }) in self.messages.into_iter().enumerate() {
            let is_live = live.contains(&position);
            let open = |log: &mut Log, request| {
                let id = id.clone().map_or_else(|| Id::Hint(format!("{at:?}")), Id::Unique);
                let tip = log.tip;
                let turn = log.open(Opening { id, request, cwd: cwd.clone(), started: at });
                log.tip = if is_live { log.tip } else { tip };
                turn
            };
            match body {
                Body::Prompt(request) => current = Some(open(&mut log, request)),
                Body::Step(effects, ending) if is_live || options.include_undone => {
                    let turn = if is_live { log.tip } else { current };
                    let changes_files = effects.iter().any(Effect::is_change);
                    if let Some(turn) =
                        turn.or_else(|| changes_files.then(|| open(&mut log, NO_PROMPT.to_owned())))
                    {
                        log[turn].work.add(at, effects);
                        log[turn].turn.ending = ending;
                    }
                }
                Body::Step(..) | Body::Notice => {}
            }
        }
        log.session = self.session;
        log
    }
}

fn request(content: Json) -> Option<String> {
    let text = content.prose();
    let typed = text.split(ATTACHED).next().unwrap_or_default().trim();
    (!typed.is_empty() && !typed.starts_with("<session_context>")).then(|| typed.to_owned())
}

fn record(display: &Object) -> Record {
    let before = match display["originalContent"].string() {
        _ if display["isNewFile"].is_true() => Before::Absent,
        Some(text) => Before::Text(text),
        None => Before::Unknown,
    };
    Record {
        before,
        after: display["newContent"].string(),
        hunks: patch::unified(&display["fileDiff"].prose()),
    }
}

fn has_failed(report: &str) -> bool {
    let code = report.lines().rev().find_map(|line| line.strip_prefix("Exit Code: "));
    code.is_some_and(|code| code != "0")
}

/// The project that `<project>/chats/<session>` is kept for, where the host has marked it.
fn marked_root(file: &Path) -> Option<String> {
    let chats = file.parent().filter(|folder| folder.ends_with("chats"))?;
    side_file(&chats.with_file_name(".project_root")).map(|root| root.trim().to_owned())
}

fn project_hash(folder: &str) -> String {
    Sha256::digest(folder).iter().map(|byte| format!("{byte:02x}")).collect()
}
