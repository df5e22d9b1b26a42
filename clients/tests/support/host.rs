//! A real agent in a sandbox, talking to a scripted API. Tests that use one are `#[ignore]`d and
//! run by `host_tests` in `.ci/hosts.sh`, which installs the agents and takes the network away.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use super::{Ran, SYK, Sandbox, ScriptedApi, Terminal, run};

const API_KEY: &str = "sk-ant-not-a-key-only-for-the-scripted-api";

/// What the agents, and the shell commands in scripts, expect to find.
const SYSTEM_PROGRAMS: &[&str] =
    &["bash", "cat", "env", "grep", "ls", "mkdir", "mv", "node", "rm", "sed", "sleep", "uname"];

pub struct Host {
    pub sandbox: Sandbox,
    pub api: ScriptedApi,
    /// The agent's name on the sandbox's PATH.
    program: &'static str,
    variables: Vec<(&'static str, String)>,
    terminal_flags: &'static [&'static str],
}

impl Host {
    /// Past its first-run dialogs, and on a terminal allowed to edit and run commands unasked.
    pub fn claude_code() -> Self {
        let mut host = Self::new("claude", "SYK_TEST_CLAUDE");
        host.variables.extend([
            ("ANTHROPIC_API_KEY", API_KEY.to_owned()),
            ("ANTHROPIC_BASE_URL", host.api.url()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".to_owned()),
        ]);
        let state = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": [API_KEY[API_KEY.len() - 20..]], "rejected": []},
            "projects": {host.sandbox.project().to_str().unwrap(): {"hasTrustDialogAccepted": true}},
        });
        host.sandbox.write(host.sandbox.home().join(".claude.json"), state.to_string());
        host.terminal_flags = &["--allowedTools", "Bash", "--permission-mode", "acceptEdits"];
        host
    }

    /// On `gpt-5.5`, which calls its tools directly and not through code.
    pub fn codex() -> Self {
        let host = Self::new("codex", "SYK_TEST_CODEX");
        let (url, project) = (host.api.url(), host.sandbox.project());
        let config = format!(
            r#"model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
analytics.enabled = false
notice.model_migrations."gpt-5.5" = "gpt-6-sol"

[features]
apps = false
remote_plugin = false
daemon_updates = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"

[projects.{project:?}]
trust_level = "trusted"
"#
        );
        host.sandbox.write(host.sandbox.home().join(".codex/config.toml"), config);
        host
    }

    fn new(program: &'static str, variable: &str) -> Self {
        let installed = std::env::var_os(variable).map(PathBuf::from);
        let installed =
            installed.unwrap_or_else(|| panic!("source .ci/hosts.sh to set {variable}"));
        assert!(is_offline(), "run this through `host_tests` in .ci/hosts.sh");
        let sandbox = Sandbox::new();
        sandbox.allow(SYSTEM_PROGRAMS);
        sandbox.link(program, &installed);
        sandbox.git(&["init", "--quiet"]);
        let shell = sandbox.root.join("bin/bash").to_str().unwrap().to_owned();
        let variables = vec![("SHELL", shell), ("TERM", "xterm-256color".to_owned())];
        Self { sandbox, api: ScriptedApi::start(), program, variables, terminal_flags: &[] }
    }

    /// Any program, in the environment that leads the agent to the scripted API.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command.envs(self.variables.iter().cloned());
        command
    }

    /// The agent's own command.
    pub fn agent(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(self.sandbox.root.join("bin").join(self.program));
        command.args(arguments);
        command
    }

    /// Runs the agent to its end, as for `claude -p` or `codex exec`.
    pub fn run(&self, arguments: &[&str]) -> Ran {
        run(&mut self.agent(arguments), "")
    }

    pub fn syk(&self, arguments: &[&str]) -> Ran {
        run(self.command(SYK).args(arguments), "")
    }

    /// Opens the agent on a terminal of `(columns, rows)`. Wait for its prompt before typing.
    pub fn open(&self, arguments: &[&str], size: (u16, u16)) -> Terminal {
        Terminal::start(&self.sandbox, self.agent(self.terminal_flags).args(arguments), size)
    }
}

fn is_offline() -> bool {
    let devices = fs::read_to_string("/proc/net/dev").unwrap();
    devices.lines().filter_map(|line| line.split_once(':')).all(|(name, _)| name.trim() == "lo")
}
