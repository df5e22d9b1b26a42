//! Plain message arrays, as the Anthropic and OpenAI APIs take them.

use syk_prompt::Ending;

use crate::transcript::ReadOptions;
use crate::transcript::call::{Call, Pending, Status};
use crate::transcript::change::Record;
use crate::transcript::json::{Json, Object};
use crate::transcript::log::{Id, Log, NO_PROMPT, Opening, TurnId};

/// How a result that failed tends to begin, where no flag says so.
const FAILURES: &[&str] = &[
    "error",
    "failed",
    "failure",
    "exception",
    "traceback",
    "cannot",
    "could not",
    "unable to",
    "no such file",
    "not found",
    "permission denied",
    "rejected",
    "denied",
    "user rejected",
    "the user rejected",
    "user denied",
    "cancelled",
    "canceled",
    "invalid",
];

pub fn recognises(record: Json) -> bool {
    let is_message = |message: Object| {
        matches!(message["role"].name(), "user" | "assistant" | "system" | "developer")
            && message.any(&["content", "tool_calls"]).exists()
    };
    messages(record).into_iter().map(Json::object).any(is_message)
}

/// A record is a list of messages, a request that holds one, or a single message.
fn messages(record: Json) -> Vec<Json> {
    match record.object()["messages"] {
        _ if record.is_array() => record.items(),
        list if list.is_array() => list.items(),
        _ => vec![record],
    }
}

#[derive(Clone, Default)]
pub struct Reader {
    log: Log,
    pending: Pending<(TurnId, Call)>,
    /// A prompt that waits for its first reply. With no ids or times, only that tells one
    /// "fix the bug" from another.
    prompt: Option<String>,
}

impl Reader {
    pub fn take(&mut self, record: Json, options: &ReadOptions) {
        for raw in messages(record) {
            let message = raw.object();
            // In the Responses API a call and its output are items with no role.
            match message.any(&["role", "type"]).name() {
                "user" => self.take_user(message["content"], options),
                "assistant" | "function_call" | "custom_tool_call" => {
                    self.open(|| raw.value().to_string());
                    self.take_reply(&message, options);
                }
                "tool" | "function" | "function_call_output" | "custom_tool_call_output" => {
                    self.take_result(&message, options)
                }
                _ => {}
            }
        }
    }

    fn take_user(&mut self, content: Json, options: &ReadOptions) {
        let results: Vec<_> =
            content.objects().filter(|block| block["type"].name() == "tool_result").collect();
        results.iter().for_each(|result| self.take_result(result, options));
        let text = content.prose().trim().to_owned();
        match self.log.tip {
            Some(turn) if !results.is_empty() => self.log.interject(turn, text),
            _ if text.is_empty() => {}
            _ => {
                self.open(String::new);
                self.prompt = Some(text);
            }
        }
    }

    fn take_reply(&mut self, message: &Object, options: &ReadOptions) {
        let parse = |name: Json, arguments| Call::parse(name.name(), arguments, None, options);
        let blocks =
            message["content"].objects().filter(|block| block["type"].name() == "tool_use");
        let mut calls: Vec<_> =
            blocks.map(|block| (block["id"], parse(block["name"], block["input"]))).collect();
        for call in message["tool_calls"].objects() {
            let function = call.any(&["function", "custom"]).object();
            calls
                .push((call["id"], parse(function["name"], function.any(&["arguments", "input"]))));
        }
        let function = message["function_call"].object();
        calls.extend(
            function["name"]
                .exists()
                .then(|| (function["name"], parse(function["name"], function["arguments"]))),
        );
        calls.extend(message["call_id"].exists().then(|| {
            (message["call_id"], parse(message["name"], message.any(&["arguments", "input"])))
        }));

        if self.log.tip.is_none() && calls.iter().any(|(_, call)| call.may_change_files()) {
            self.prompt = Some(NO_PROMPT.to_owned());
            self.open(String::new);
        }
        let Some(turn) = self.log.tip else { return };
        let answer = message["content"].prose();
        let is_answer = calls.is_empty() && !answer.trim().is_empty();
        self.log[turn].turn.ending =
            if is_answer { Ending::Answered(answer) } else { Ending::Unfinished };
        for (id, call) in calls {
            self.pending.push(id.name(), (turn, call));
        }
    }

    fn take_result(&mut self, result: &Object, options: &ReadOptions) {
        let id = result.any(&["tool_use_id", "tool_call_id", "call_id", "name"]);
        let is_stale = |(turn, _): &(TurnId, Call)| Some(*turn) != self.log.tip;
        let Some((turn, call)) = self.pending.take(id.name(), is_stale) else { return };
        let (flag, output) = (result["is_error"], result.any(&["content", "output"]).prose());
        let failed = if flag.exists() { flag.is_true() } else { reads_as_failure(&output) };
        let status = if failed { Status::Failed } else { Status::Succeeded };
        let effects = call.effects(status, options.detail, Record::default, || output);
        self.log[turn].work.add(None, effects);
    }

    fn open(&mut self, first_reply: impl FnOnce() -> String) {
        if let Some(request) = self.prompt.take() {
            self.log.open(Opening {
                id: Id::Hint(first_reply()),
                request,
                cwd: None,
                started: None,
            });
        }
    }

    pub fn into_log(mut self) -> Log {
        self.open(String::new);
        self.log
    }
}

fn reads_as_failure(output: &str) -> bool {
    let report = Json::parse(output).object();
    let opening: String =
        output.trim_start().chars().take(80).flat_map(char::to_lowercase).collect();
    let first_line = opening.lines().next().unwrap_or_default();
    let ends_word = |rest: &str| matches!(rest, "" | ".") || rest.starts_with([' ', ':', ',']);
    (report["error"].exists() && !report["error"].is_false())
        || report.any(&["success", "ok"]).is_false()
        || matches!(report["status"].name(), "error" | "failed")
        || FAILURES.iter().filter_map(|word| first_line.strip_prefix(word)).any(ends_word)
        || [" failed", " not found", "error:"].iter().any(|words| first_line.contains(words))
}
