//! The user's own signed-in Codex, through `codex exec`.

mod settings;

use std::path::Path;
use std::sync::LazyLock;

use async_trait::async_trait;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::program::{INSTRUCTIONS, Program};
use super::rejection::Rejection;
use super::reply::Stop;
use super::retry::Backend;
use super::{Environment, Fault, ModelError, Reply, Usage};
use settings::Settings;

const ARGUMENTS: &[&str] = &[
    "exec",
    "--json",
    "--ephemeral",
    "--ignore-user-config",
    "--skip-git-repo-check",
    "--sandbox",
    "read-only",
];

const REMEDY: &str =
    "Run `codex` to check your sign-in, model and limits, or pass another --model.";

static STATUS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"status:? ([45][0-9][0-9])").expect("the pattern is valid"));

pub struct Codex {
    program: Program,
    id: Option<String>,
    settings: Settings,
    catalog: OnceCell<String>,
}

/// Where `codex exec` sends a review.
pub fn configured_provider(environment: &Environment) -> Result<String, ModelError> {
    Ok(Settings::load(environment)?.provider().to_owned())
}

impl Codex {
    pub fn find(id: Option<String>, environment: &Environment) -> Result<Self, ModelError> {
        let program = Program::find("codex", environment)?;
        Ok(Self { program, id, settings: Settings::load(environment)?, catalog: OnceCell::new() })
    }

    /// Codex's list of models with their tools taken out. No setting removes those.
    async fn catalog_without_tools(&self, folder: &Path) -> Result<String, ModelError> {
        let mut command = self.program.command(folder);
        let finished = self.program.run(command.args(["debug", "models", "--bundled"]), "").await?;
        let mut catalog: Catalog = serde_json::from_str(&finished.stdout).map_err(|_| {
            let cause = finished.without_result();
            let message =
                format!("cannot turn off Codex's tools without its list of models: {cause}");
            ModelError::new(Fault::Fatal, message)
        })?;
        for model in &mut catalog.models {
            model.extend([
                ("apply_patch_tool_type".to_owned(), Value::Null),
                ("tool_mode".to_owned(), Value::Null),
                ("multi_agent_version".to_owned(), Value::Null),
                ("experimental_supported_tools".to_owned(), json!([])),
                ("supports_search_tool".to_owned(), json!(false)),
            ]);
        }
        Ok(json!({"models": catalog.models}).to_string())
    }
}

#[async_trait]
impl Backend for Codex {
    async fn complete(&self, prompt: &str) -> Result<Reply, ModelError> {
        let folder = self.program.neutral_folder()?;
        let folder = folder.path();
        let catalog = self.catalog.get_or_try_init(|| self.catalog_without_tools(folder)).await?;
        let mut command = self.program.command(folder);
        command.args(ARGUMENTS).args(self.id.iter().flat_map(|id| ["--model", id]));
        self.settings.apply(&mut command);
        let files =
            [("model_catalog_json", catalog.as_str()), ("model_instructions_file", INSTRUCTIONS)];
        for (setting, content) in files {
            let path = folder.join(setting);
            std::fs::write(&path, content).map_err(|cause| self.program.cannot_run(&cause))?;
            settings::set(&mut command, setting, &path.to_string_lossy().as_ref().into());
        }
        let finished = self.program.run(command.arg("-"), prompt).await?;
        outcome(&finished.stdout).unwrap_or_else(|| Err(finished.without_result()))
    }
}

#[derive(Deserialize)]
struct Catalog {
    models: Vec<serde_json::Map<String, Value>>,
}

/// Other events, `error` among them, are progress and warnings.
#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "item.completed")]
    Item { item: Item },
    #[serde(rename = "turn.completed")]
    Completed {
        #[serde(default)]
        usage: Tokens,
    },
    #[serde(rename = "turn.failed")]
    Failed { error: Failure },
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    AgentMessage { text: String },
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input_tokens: u64,
    cached_input_tokens: u64,
    output_tokens: u64,
}

fn outcome(events: &str) -> Option<Result<Reply, ModelError>> {
    let mut text = String::new();
    for event in events.lines().filter_map(|line| serde_json::from_str(line).ok()) {
        match event {
            Event::Item { item: Item::AgentMessage { text: latest } } => text = latest,
            Event::Completed { usage } => {
                let reply = Reply { text, usage: usage.into(), answered_by: None };
                return Some(reply.ended_by(Stop::Finished));
            }
            Event::Failed { error: Failure { message } } => {
                let status = STATUS.captures(&message).and_then(|found| found[1].parse().ok());
                let rejection = Rejection::from_text(status, &message);
                return Some(Err(rejection.into_error("`codex`", REMEDY)));
            }
        }
    }
    None
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let Tokens { input_tokens, cached_input_tokens: cached_tokens, output_tokens } = tokens;
        Self { input_tokens, cached_tokens, output_tokens, cost_usd: None }
    }
}
