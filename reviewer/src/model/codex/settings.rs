//! The settings that `codex exec` runs under.
//!
//! The user's config.toml is ignored, because it brings MCP servers, hooks and a `notify` command.
//! What says where a conversation goes is carried over, so that it goes where it went before.

use std::io::ErrorKind;

use tokio::process::Command;
use toml::{Table, Value};

use crate::model::{Environment, Fault, ModelError};

const CARRIED_OVER: &[&str] = &[
    "model",
    "model_provider",
    "model_providers",
    "openai_base_url",
    "chatgpt_base_url",
    "cli_auth_credentials_store",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
];

const FIXED: &[&str] = &[
    "approval_policy=\"never\"",
    "web_search=\"disabled\"",
    "analytics.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "skills.include_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "project_doc_max_bytes=0",
];

/// Those that bring tools, run other programs or retry without end.
const FEATURES: &[&str] = &[
    "apps",
    "browser_use",
    "computer_use",
    "daemon_auto_start",
    "goals",
    "hooks",
    "image_generation",
    "model_catalog_lookup",
    "multi_agent",
    "plugins",
    "shell_snapshot",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unbounded_connection_retries",
    "unified_exec",
    "view_image",
];

#[derive(Default)]
pub struct Settings {
    carried: Table,
    /// Tokens and headers, which must not be on a command line that other users can read.
    secrets: Vec<(String, String)>,
}

impl Settings {
    pub fn load(environment: &Environment) -> Result<Self, ModelError> {
        let Some(home) = environment.codex_home() else { return Ok(Self::default()) };
        let path = home.join("config.toml");
        let unreadable = |cause: &str| {
            let message = format!("cannot read Codex's settings in {}: {cause}", path.display());
            ModelError::new(Fault::Fatal, message)
        };
        match std::fs::read_to_string(&path) {
            Ok(text) => toml::from_str(&text).map(Self::carry).map_err(|e| unreadable(e.message())),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(cause) => Err(unreadable(&cause.to_string())),
        }
    }

    pub fn provider(&self) -> &str {
        self.carried.get("model_provider").and_then(Value::as_str).unwrap_or("openai")
    }

    pub fn apply(&self, command: &mut Command) {
        command.args(FIXED.iter().flat_map(|setting| ["-c", setting]));
        command.args(FEATURES.iter().flat_map(|feature| ["--disable", feature]));
        for (name, value) in &self.carried {
            set(command, name, value);
        }
        command.envs(self.secrets.iter().cloned());
    }

    fn carry(mut config: Table) -> Self {
        let profile = config.get("profile").and_then(Value::as_str);
        let profile = profile.and_then(|name| config.get("profiles")?.get(name)?.as_table());
        config.extend(profile.cloned().unwrap_or_default());
        config.retain(|name, _| CARRIED_OVER.contains(&name));

        let mut secrets = Vec::new();
        let mut in_environment = |secret: Value| {
            let variable = format!("SYK_CODEX_SECRET_{}", secrets.len());
            secrets.push((variable.clone(), secret.as_str().unwrap_or_default().to_owned()));
            Value::String(variable)
        };
        let providers = config.get_mut("model_providers").and_then(Value::as_table_mut);
        for provider in providers.into_iter().flatten().filter_map(|(_, it)| it.as_table_mut()) {
            // Codex's own retries would multiply with ours.
            provider.insert("request_max_retries".to_owned(), 0.into());
            provider.insert("stream_max_retries".to_owned(), 0.into());
            if let Some(token) = provider.remove("experimental_bearer_token") {
                provider.entry("env_key").or_insert(in_environment(token));
            }
            if let Some(Value::Table(headers)) = provider.remove("http_headers")
                && let Value::Table(named) =
                    provider.entry("env_http_headers").or_insert(Table::new().into())
            {
                for (header, value) in headers {
                    named.entry(header).or_insert(in_environment(value));
                }
            }
        }
        Self { carried: config, secrets }
    }
}

pub fn set(command: &mut Command, name: &str, value: &Value) {
    command.arg("-c").arg(format!("{name}={value}"));
}
