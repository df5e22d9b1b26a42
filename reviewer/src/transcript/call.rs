//! Tool calls of every agent in one vocabulary, and what each did once its result is known.

use std::collections::{HashMap, VecDeque};

use syk_prompt::{Change, Claim, Excerpt, Origin};

use super::change::{Record, Replacement, Rewrite};
use super::json::{Json, Object};
use super::shell::Script;
use super::work::Effect;
use super::{Detail, ReadOptions, patch, paths};
use crate::claims::Tool;

const PATH: &[&str] = &[
    "file_path",
    "filePath",
    "notebook_path",
    "path",
    "absolute_path",
    "relative_path",
    "target_file",
    "filepath",
    "filename",
    "file_name",
    "file",
];
const CONTENT: &[&str] = &["content", "contents", "file_text"];
const OLD: &[&str] =
    &["old_string", "oldString", "old_str", "old_text", "oldText", "old", "search"];
const NEW: &[&str] = &[
    "new_string",
    "newString",
    "new_str",
    "new_text",
    "newText",
    "new",
    "replace",
    "new_source",
    "insert_text",
    "code_edit",
    "body",
    "text",
];
const EVERYWHERE: &[&str] = &["replace_all", "replaceAll", "allow_multiple"];
const PATCH: &[&str] = &["patchText", "patch", "input", "diff"];

#[derive(Clone)]
pub enum Call {
    Edit {
        path: String,
        rewrite: Rewrite,
    },
    Patch(Vec<(String, Change)>),
    Shell(Script),
    Read {
        path: String,
        start: usize,
    },
    Claim(Claim),
    /// A task for a subagent.
    Delegate(String),
    /// An edit whose text cannot be told from the call.
    Opaque {
        call: String,
        paths: Vec<String>,
    },
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Succeeded,
    /// It ran and ended in an error, so a script's earlier commands still took effect.
    Failed,
    NotRun,
}

#[derive(Clone, Copy)]
enum Kind {
    Edit,
    /// Views, creates or edits, by its `command` argument.
    Editor,
    Delete,
    Shell,
    Read,
    Delegate,
}

impl Kind {
    fn of(name: &str, options: &ReadOptions) -> Option<Self> {
        Some(match name.to_ascii_lowercase().replace(['_', '-'], "").as_str() {
            "edit" | "multiedit" | "write" | "notebookedit" | "replace" | "editfile"
            | "writefile" | "createfile" | "writetofile" | "replaceinfile" | "strreplace"
            | "searchreplace" | "applypatch" | "applydiff" | "patch" => Self::Edit,
            "strreplaceeditor" | "strreplacebasededittool" | "texteditor" => Self::Editor,
            "deletefile" => Self::Delete,
            "bash" | "powershell" | "shell" | "shellcommand" | "execcommand" | "localshell"
            | "container.exec" | "runshellcommand" | "runcommand" | "runterminalcmd"
            | "executebash" | "executecommand" => Self::Shell,
            "read" | "readfile" => Self::Read,
            "task" | "agent" | "workflow" => Self::Delegate,
            _ => {
                // An MCP tool may be listed with or without the prefix that names its server.
                let mut prefixes = options.edit_tools.iter().filter_map(|it| name.strip_suffix(it));
                prefixes
                    .any(|prefix| prefix.is_empty() || prefix.ends_with("__"))
                    .then_some(Self::Edit)?
            }
        })
    }
}

/// Whether a tool that is not read-only can change files and leave no diff in the transcript.
pub fn can_edit_unseen(tool: &str) -> bool {
    match Kind::of(tool, &ReadOptions::default()) {
        Some(kind) => matches!(kind, Kind::Shell),
        None if tool.starts_with("mcp__") => Tool::called(tool).is_none(),
        // These run code that is not read as a command.
        None => matches!(tool, "Monitor" | "REPL"),
    }
}

impl Call {
    /// `arguments` is an object, an object in a string, or a patch. Relative paths start at `cwd`.
    pub fn parse(name: &str, arguments: Json, cwd: Option<&str>, options: &ReadOptions) -> Self {
        let (tool, kind) = (Tool::called(name), Kind::of(name, options));
        if tool.is_none() && kind.is_none() {
            return Self::Other;
        }
        let text = arguments.text();
        let arguments =
            text.as_deref().map(Json::parse).filter(|it| it.exists()).unwrap_or(arguments);
        let input = arguments.object();
        let path = || input.any(PATH).text().map(|path| paths::resolve(cwd, &path));
        let read = |start: Json| {
            let start = start.number().unwrap_or(1).max(1);
            options.detail.full(path).flatten().map(|path| Self::Read { path, start })
        };
        let call = match kind {
            Some(Kind::Editor) if input["command"].name() == "view" => {
                read(input["view_range"].items().first().copied().unwrap_or_default())
            }
            Some(Kind::Edit | Kind::Editor) => Some(match path() {
                Some(path) => {
                    let rewrite = options.detail.full(|| Rewrite::asked(&input));
                    Self::Edit { path, rewrite: rewrite.unwrap_or(Rewrite::Unknown) }
                }
                None => match input.any(PATCH).text().or(arguments.text()) {
                    Some(text) if text.contains(patch::BEGIN) => {
                        Self::patch(&text, cwd, options.detail)
                    }
                    _ => Self::Opaque {
                        call: format!("{name} {}", arguments.value()),
                        paths: Vec::new(),
                    },
                },
            }),
            Some(Kind::Delete) => path().map(|path| Self::Patch(vec![(path, Change::Deleted)])),
            Some(Kind::Shell) => {
                let folder = input.any(&["workdir", "dir_path", "directory"]).path();
                let folder = folder.map(|folder| paths::resolve(cwd, &folder));
                let command = command_line(input.any(&["command", "cmd"]));
                Some(Self::Shell(Script::parse(command, folder.as_deref().or(cwd), options.detail)))
            }
            Some(Kind::Read) => read(input.any(&["offset", "start_line"])),
            Some(Kind::Delegate) => {
                let task = input.any(&["prompt", "description"]).text().unwrap_or(name.into());
                Some(Self::Delegate(task.trim().to_owned()))
            }
            None => tool.and_then(|tool| tool.claim(&arguments.value()).ok()).map(Self::Claim),
        };
        call.unwrap_or(Self::Other)
    }

    fn patch(text: &str, cwd: Option<&str>, detail: Detail) -> Self {
        let changes = patch::envelope(text, detail).into_iter();
        Self::Patch(changes.map(|(path, change)| (paths::resolve(cwd, &path), change)).collect())
    }

    /// Whether its result can add nothing to a turn, and so need not be decoded.
    pub fn is_idle(&self) -> bool {
        match self {
            Self::Shell(script) => script.is_idle(),
            Self::Delegate(_) | Self::Other => true,
            _ => false,
        }
    }

    pub fn may_change_files(&self) -> bool {
        match self {
            Self::Edit { .. } | Self::Patch(_) | Self::Delegate(_) | Self::Opaque { .. } => true,
            Self::Shell(script) => script.writes(),
            Self::Read { .. } | Self::Claim(_) | Self::Other => false,
        }
    }

    pub fn effects(
        self,
        status: Status,
        detail: Detail,
        record: impl FnOnce() -> Record,
        output: impl FnOnce() -> String,
    ) -> Vec<Effect> {
        let edited = |(path, change)| Effect::edited(path, Origin::Agent, change);
        match (self, status) {
            (Self::Shell(script), _) => script.effects(status, output),
            (Self::Delegate(_) | Self::Other, _) | (_, Status::Failed | Status::NotRun) => {
                Vec::new()
            }
            (Self::Edit { path, rewrite }, _) => {
                vec![edited((path, detail.change(|| rewrite.change(record()))))]
            }
            (Self::Patch(changes), _) => changes.into_iter().map(edited).collect(),
            (Self::Read { path, start }, _) => {
                excerpt(path, start, &output()).into_iter().collect()
            }
            (Self::Claim(claim), _) => vec![Effect::Claimed(claim)],
            (Self::Opaque { call, paths }, _) => {
                vec![Effect::suspected(call, Origin::Agent, paths)]
            }
        }
    }
}

impl Rewrite {
    pub fn asked(input: &Object) -> Self {
        let replacement = |step: &Object| {
            let new = step.any(NEW).string()?;
            let old = step.any(OLD).string().unwrap_or_default();
            let expected = step["expected_replacements"].number();
            let everywhere = step.any(EVERYWHERE).is_true() || expected > Some(1);
            Some(Replacement { old, new, everywhere })
        };
        let steps: Vec<_> =
            input["edits"].objects().filter_map(|step| replacement(&step)).collect();
        match (replacement(input), input.any(CONTENT).string()) {
            _ if !steps.is_empty() => Self::Replace(steps),
            (Some(step), _) => Self::Replace(vec![step]),
            (None, Some(text)) => Self::Whole(text),
            (None, None) => input.any(PATCH).text().map_or(Self::Unknown, |it| Self::diff(&it)),
        }
    }

    fn diff(text: &str) -> Self {
        match patch::blocks(text) {
            steps if steps.is_empty() => Self::Patch(patch::unified(text)),
            steps => Self::Replace(steps),
        }
    }
}

/// A command given as one string, or as a program and its arguments.
fn command_line(command: Json) -> String {
    let mut words = command.texts();
    match words.as_slice() {
        [_] => words.remove(0),
        [_, flag, _] if matches!(flag.as_str(), "-c" | "-lc" | "-Command") => words.remove(2),
        _ => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(),
    }
}

/// Source that a tool showed the agent, from line `start` unless the lines are numbered.
pub fn excerpt(path: String, start: usize, output: &str) -> Option<Effect> {
    /// A host may put this many lines of its own above the listing.
    const HEADING: usize = 4;
    let mut listing = output.lines().take(HEADING + 1).enumerate();
    let first = listing.find_map(|(index, line)| Some((index, numbered(line)?.0)));
    let excerpt = match first.filter(|&(index, number)| index == 0 || number == start) {
        Some((index, start)) => {
            let lines = output.lines().skip(index).map_while(numbered);
            Excerpt { path, start, text: lines.flat_map(|(_, line)| [line, "\n"]).collect() }
        }
        None => Excerpt { path, start, text: output.to_owned() },
    };
    (!excerpt.text.trim().is_empty()).then_some(Effect::Read(excerpt))
}

fn numbered(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches("<content>").trim_start_matches(' ');
    let (number, rest) = line.split_at(line.find(|it: char| !it.is_ascii_digit())?);
    let text = ["\t", "→", ": ", "| "].iter().find_map(|mark| rest.strip_prefix(mark))?;
    Some((number.parse().ok()?, text))
}

/// Calls that wait for their results. Some transcripts use one id for many, answered in order.
#[derive(Clone)]
pub struct Pending<T>(HashMap<String, VecDeque<T>>);

impl<T> Default for Pending<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> Pending<T> {
    pub fn push(&mut self, id: &str, call: T) {
        self.0.entry(id.to_owned()).or_default().push_back(call);
    }

    /// The oldest call under `id`, passing over stale ones while a later one waits.
    pub fn take(&mut self, id: &str, is_stale: impl Fn(&T) -> bool) -> Option<T> {
        let calls = self.0.get_mut(id)?;
        while calls.len() > 1 && is_stale(&calls[0]) {
            calls.pop_front();
        }
        let call = calls.pop_front();
        if calls.is_empty() {
            self.0.remove(id);
        }
        call
    }
}
