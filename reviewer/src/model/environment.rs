//! The variables that back ends read: keys, addresses, and where programs are.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::PathBuf;

#[derive(Clone, Default)]
pub enum Environment {
    #[default]
    Inherited,
    /// These and no others, for the back end and for any program that it starts.
    Only(HashMap<String, OsString>),
}

impl Environment {
    /// Where Claude Code keeps its settings and sessions.
    pub fn claude_home(&self) -> Option<PathBuf> {
        self.folder("CLAUDE_CONFIG_DIR", ".claude")
    }

    /// Where Codex keeps its settings and sessions.
    pub fn codex_home(&self) -> Option<PathBuf> {
        self.folder("CODEX_HOME", ".codex")
    }

    /// Where Gemini CLI keeps them. Its variable names the folder above.
    pub fn gemini_home(&self) -> Option<PathBuf> {
        Some(self.folder("GEMINI_CLI_HOME", "")?.join(".gemini"))
    }

    fn folder(&self, variable: &str, under_home: &str) -> Option<PathBuf> {
        let user = match self {
            Self::Inherited => std::env::home_dir(),
            Self::Only(_) => self.get("HOME").map(PathBuf::from),
        };
        self.get(variable).map(PathBuf::from).or_else(|| Some(user?.join(under_home)))
    }

    /// An empty variable counts as unset.
    pub(super) fn get(&self, name: &str) -> Option<OsString> {
        let value = match self {
            Self::Inherited => std::env::var_os(name),
            Self::Only(variables) => variables.get(name).cloned(),
        };
        value.filter(|value| !value.is_empty())
    }

    /// Without the line break that `export KEY=$(cat file)` keeps from a Windows file.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        Some(self.get(name)?.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
    }

    pub(super) fn command(&self, program: impl AsRef<OsStr>) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(program);
        if let Self::Only(variables) = self {
            command.env_clear().envs(variables);
        }
        command
    }
}

/// Leaves out the values, which may be keys.
impl fmt::Debug for Environment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inherited => out.write_str("Inherited"),
            Self::Only(variables) => out.debug_tuple("Only").field(&variables.keys()).finish(),
        }
    }
}
