//! Codex's tool calls. A patch is recorded as a call, as an event, or as both.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use syk_prompt::{Before, Change, Origin};

use super::wire::Payload;
use crate::transcript::call::{Call, Pending, Status};
use crate::transcript::change::Record;
use crate::transcript::json::Json;
use crate::transcript::shell::Script;
use crate::transcript::work::Effect;
use crate::transcript::{Detail, ReadOptions, patch, paths};

/// The command in `tools.exec_command({cmd: "…"})`.
static SCRIPTED_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)(?-u:\b)(?:cmd|command)["']? *: *("(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`)"#)
        .expect("the pattern is valid")
});
const REFUSALS: &[&str] = &[
    "aborted",
    "rejected",
    "failed in sandbox",
    "verification failed",
    "Script failed",
    "Script error",
];

#[derive(Clone, Default)]
pub struct Tools {
    pending: Pending<Waiting>,
    /// Calls whose patch or claim has been taken, from their output or from an event.
    settled: HashSet<String>,
    patch_events: usize,
}

#[derive(Clone)]
struct Waiting {
    calls: Vec<Call>,
    /// The count when the call was made. A script's patch event has an id of its own.
    patch_events: usize,
    turn: usize,
}

impl Tools {
    pub fn take_call(
        &mut self,
        call: &Payload,
        turn: usize,
        cwd: Option<&str>,
        options: &ReadOptions,
    ) {
        let arguments =
            [call.arguments, call.input, call.action].into_iter().find(|it| it.exists());
        let arguments = arguments.unwrap_or_default();
        let parse = |name: &str| vec![Call::parse(name, arguments, cwd, options)];
        let calls = match (call.namespace.name().trim_end_matches('_'), call.name.name()) {
            (server, name) if server.starts_with("mcp") => parse(&format!("{server}__{name}")),
            (_, "exec") => scripted(&arguments.prose(), cwd, options.detail),
            (_, "") => parse("local_shell"),
            (_, name) => parse(name),
        };
        self.pending
            .push(call.call_id.name(), Waiting { calls, patch_events: self.patch_events, turn });
    }

    pub fn take_output(&mut self, output: &Payload, turn: usize, detail: Detail) -> Vec<Effect> {
        let id = output.call_id;
        let Some(mut waiting) = self.pending.take(id.name(), |it| it.turn != turn) else {
            return Vec::new();
        };
        // With no id to match it by, any patch event since the call is taken to be the call's.
        let was_told = self.patch_events > waiting.patch_events;
        // What several commands print together is not one file's text.
        let shares_output = waiting.calls.len() > 1;
        waiting.calls.retain(|call| match call {
            Call::Opaque { .. } => !was_told,
            _ if applies_patch(call) && id.id().is_none() => !was_told,
            _ if shares_output => call.may_change_files(),
            _ => !call.is_idle(),
        });
        if waiting.calls.is_empty() {
            return Vec::new();
        }
        let (ending, text) = outcome(output.output);
        let mut effects = Vec::new();
        for call in waiting.calls {
            let status = match ending {
                _ if !applies_patch(&call) => ending.unwrap_or(Status::Succeeded),
                _ if text.contains("Success. Updated") => Status::Succeeded,
                _ => ending.unwrap_or(Status::NotRun),
            };
            // No event repeats what a plain command did.
            let is_command = matches!(&call, Call::Shell(_)) && !applies_patch(&call);
            if is_command || (status == Status::Succeeded && self.settle(id)) {
                effects.extend(call.effects(status, detail, Record::default, || text.clone()));
            }
        }
        effects
    }

    /// A `patch_apply_end` event or a `FileChange` item.
    pub fn take_patch(
        &mut self,
        event: &Payload,
        cwd: Option<&str>,
        detail: Detail,
    ) -> Vec<Effect> {
        self.patch_events += 1;
        let succeeded = event.success.is_true() || event.status.name() == "completed";
        if !self.settle(event.call()) || !succeeded {
            return Vec::new();
        }
        let mut changes = Vec::new();
        for (path, change) in event.changes.object().fields() {
            let fields = change.object();
            // Before `type`, the kind was the one key of an outer object.
            let (kind, fields) = match (fields["type"].name(), fields.fields().next()) {
                ("", Some((kind, inner))) => (kind.to_owned(), inner.object()),
                (kind, _) => (kind.to_owned(), change.object()),
            };
            let moved_to = fields["move_path"].string();
            changes.extend(moved_to.as_ref().map(|_| (path.to_owned(), Change::Deleted)));
            let change = match kind.as_str() {
                "delete" => Change::Deleted,
                "add" => detail.change(|| Change::Written {
                    before: Before::Absent,
                    after: fields["content"].prose(),
                }),
                _ => detail
                    .change(|| patch::patched(patch::unified(&fields["unified_diff"].prose()))),
            };
            changes.push((moved_to.unwrap_or_else(|| path.to_owned()), change));
        }
        // Codex lists a patch's files in no fixed order, and a review's key must not depend on it.
        changes.sort_by(|(one, _), (other, _)| one.cmp(other));
        let edited = |(path, change): (String, _)| {
            Effect::edited(paths::resolve(cwd, &path), Origin::Agent, change)
        };
        changes.into_iter().map(edited).collect()
    }

    /// An `mcp_tool_call_end` event or a `McpToolCall` item: the only trace of a scripted MCP call.
    pub fn take_mcp_call(
        &mut self,
        event: &Payload,
        cwd: Option<&str>,
        options: &ReadOptions,
    ) -> Vec<Effect> {
        let inner: Option<Payload> = event.invocation.decode();
        let call = inner.as_ref().unwrap_or(event);
        let name = format!("mcp__{}__{}", call.server.name(), call.tool.name());
        let result = event.result.object();
        let failed = event.status.name() == "failed"
            || result["Err"].exists()
            || result["Ok"].object()["isError"].is_true();
        if !self.settle(event.call()) || failed {
            return Vec::new();
        }
        Call::parse(&name, call.arguments, cwd, options).effects(
            Status::Succeeded,
            options.detail,
            Record::default,
            String::new,
        )
    }

    /// Whether this is the first word on the call.
    fn settle(&mut self, id: Json) -> bool {
        id.id().is_none_or(|id| self.settled.insert(id.to_owned()))
    }

    /// Ids need be unique only within a turn.
    pub fn begin_turn(&mut self) {
        self.settled = HashSet::new();
    }
}

/// What a JavaScript `exec` call seems to do. It is read, never run.
fn scripted(code: &str, cwd: Option<&str>, detail: Detail) -> Vec<Call> {
    let commands = SCRIPTED_COMMAND.captures_iter(code).map(|found| {
        let literal = &found[1];
        let command = Json::parse(literal)
            .string()
            .unwrap_or_else(|| literal[1..literal.len() - 1].to_owned());
        Call::Shell(Script::parse(command, cwd, detail))
    });
    let patch = code.contains("tools.apply_patch(").then(|| {
        let changes = patch::envelope(&code.replace("\\n", "\n"), Detail::Outline);
        let paths = changes.into_iter().map(|(path, _)| paths::resolve(cwd, &path)).collect();
        Call::Opaque { call: code.to_owned(), paths }
    });
    commands.chain(patch).collect()
}

fn applies_patch(call: &Call) -> bool {
    matches!(call, Call::Patch(_)) || matches!(call, Call::Shell(script) if script.applies_patch())
}

/// How a call ended, where its output says, and what it printed. The output is text or blocks of
/// text, with a heading, or JSON in a string, or both.
fn outcome(output: Json) -> (Option<Status>, String) {
    let text = output.object()["content"].string().unwrap_or_else(|| output.texts().concat());
    let first_line = text.lines().next().unwrap_or_default();
    let (heading, body) = text.split_once("Output:\n").unwrap_or((first_line, &text));
    let wrapped = Json::parse(body).object();
    let (body, code) = match wrapped["output"].string() {
        Some(body) => {
            let codes = [wrapped["exit_code"], wrapped["metadata"].object()["exit_code"]];
            (body, codes.into_iter().find(|code| code.exists()).map(Json::raw))
        }
        None => {
            let code = |lead| heading.lines().find_map(|line| line.strip_prefix(lead));
            (body.to_owned(), code("Exit code: ").or(code("Process exited with code ")))
        }
    };
    let status = match code {
        Some("0") => Some(Status::Succeeded),
        Some(_) => Some(Status::Failed),
        None => REFUSALS.iter().any(|it| heading.contains(it)).then_some(Status::NotRun),
    };
    (status, body)
}
