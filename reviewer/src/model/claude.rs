//! The user's own signed-in Claude Code, through `claude -p`.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::Value;

use super::anthropic::Tokens;
use super::program::{INSTRUCTIONS, Program};
use super::rejection::Rejection;
use super::reply::Stop;
use super::retry::Backend;
use super::{Environment, ModelError, Reply, Usage};

/// `--safe-mode` leaves out hooks, plugins, MCP servers and CLAUDE.md. Unlike `--bare`, it keeps
/// the sign-in.
const ARGUMENTS: &[&str] = &[
    "-p",
    "--safe-mode",
    "--tools",
    "",
    "--strict-mcp-config",
    "--no-session-persistence",
    "--system-prompt",
    INSTRUCTIONS,
    "--output-format",
    "json",
];

const ENVIRONMENT: [(&str, &str); 2] = [
    // Otherwise `@path` anywhere in a transcript sends that file.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    // Its own ten retries would outlast the deadline and hide a rate limit from the other calls.
    ("CLAUDE_CODE_MAX_RETRIES", "1"),
];

const REMEDY: &str =
    "Run `claude` to check your sign-in, model and limits, or pass another --model.";

pub struct Claude {
    program: Program,
    alias: Option<String>,
}

impl Claude {
    pub fn find(alias: Option<String>, environment: &Environment) -> Result<Self, ModelError> {
        Ok(Self { program: Program::find("claude", environment)?, alias })
    }
}

#[async_trait]
impl Backend for Claude {
    async fn complete(&self, prompt: &str) -> Result<Reply, ModelError> {
        let folder = self.program.neutral_folder()?;
        let mut command = self.program.command(folder.path());
        command.args(ARGUMENTS).envs(ENVIRONMENT);
        command.args(self.alias.iter().flat_map(|alias| ["--model", alias]));
        // A prompt that starts with a slash would be run as a command.
        let lead = if prompt.trim_start().starts_with('/') { "Message:\n" } else { "" };
        let finished = self.program.run(&mut command, &format!("{lead}{prompt}")).await?;
        match Report::parse(&finished.stdout) {
            Some(report) if report.is_error || finished.status.success() => report.into_reply(),
            _ => Err(finished.without_result()),
        }
    }
}

#[derive(Deserialize)]
struct Report {
    /// The only sign of an API error: `subtype` still says "success".
    #[serde(default)]
    is_error: bool,
    result: String,
    api_error_status: Option<u16>,
    stop_reason: Option<String>,
    usage: Option<Tokens>,
    total_cost_usd: Option<f64>,
    #[serde(default, rename = "modelUsage")]
    models: BTreeMap<String, Value>,
}

impl Report {
    /// With the user's `verbose` setting, the report is the last of a list of messages.
    fn parse(output: &str) -> Option<Self> {
        let report = match serde_json::from_str(output).ok()? {
            Value::Array(mut messages) => messages.pop()?,
            report => report,
        };
        serde_json::from_value(report).ok()
    }

    fn into_reply(self) -> Result<Reply, ModelError> {
        let usage =
            Usage { cost_usd: self.total_cost_usd, ..self.usage.unwrap_or_default().into() };
        if self.is_error {
            let rejection = Rejection::from_text(self.api_error_status, &self.result);
            return Err(ModelError { usage, ..rejection.into_error("`claude`", REMEDY) });
        }
        let stop = self.stop_reason.as_deref().map_or(Stop::Finished, Stop::named);
        let author = self.models.into_iter().max_by_key(|(_, used)| used["outputTokens"].as_u64());
        Reply { text: self.result, usage, answered_by: author.map(|(id, _)| id) }.ended_by(stop)
    }
}
