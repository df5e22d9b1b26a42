//! Running an agent's CLI as a model: in an empty folder, with bounded output, and never past the
//! call that started it.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};

use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use super::rejection::quote;
use super::reply::RESPONSE_LIMIT;
use super::{Environment, Fault, HOW_TO_GET_A_MODEL, ModelError};

/// Set for every CLI that we start, so that syk's own hooks and mods do not review the reviewer.
pub const REVIEWER_VARIABLE: &str = "SYK_REVIEWER";

/// Replaces the CLI's own instructions, which describe a coding agent and cost thousands of tokens.
pub const INSTRUCTIONS: &str = "You have no tools. Answer the user's message as it asks.";

pub struct Program {
    name: &'static str,
    path: PathBuf,
    environment: Environment,
}

pub struct Finished {
    name: &'static str,
    pub status: ExitStatus,
    pub stdout: String,
    stderr: String,
}

impl Program {
    pub fn find(name: &'static str, environment: &Environment) -> Result<Self, ModelError> {
        let path = which::which_in(name, environment.get("PATH"), ".")
            .ok()
            .and_then(|path| std::path::absolute(path).ok());
        path.map(|path| Self { name, path, environment: environment.clone() }).ok_or_else(|| {
            let message = format!(
                "the `{name}` program is not installed or not on PATH. {HOW_TO_GET_A_MODEL}"
            );
            ModelError::new(Fault::Fatal, message)
        })
    }

    /// A private, empty folder, so that no project's settings or instructions apply.
    pub fn neutral_folder(&self) -> Result<TempDir, ModelError> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        builder.prefix("syk-").tempdir().map_err(|cause| self.cannot_run(&cause))
    }

    pub fn command(&self, folder: &Path) -> Command {
        let mut command = self.environment.command(&self.path);
        command.current_dir(folder).env("PWD", folder).env(REVIEWER_VARIABLE, "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        command.process_group(0);
        command.kill_on_drop(true);
        command
    }

    /// The prompt goes to standard input, since other users can read a command line.
    pub async fn run(&self, command: &mut Command, input: &str) -> Result<Finished, ModelError> {
        let mut group = Group(command.spawn().map_err(|cause| self.cannot_run(&cause))?);
        self.converse(&mut group.0, input).await.map_err(|cause| {
            ModelError::new(Fault::Unanswered, format!("cannot read `{}`: {cause}", self.name))
        })
    }

    pub fn cannot_run(&self, cause: &io::Error) -> ModelError {
        ModelError::new(Fault::Fatal, format!("cannot run {}: {cause}", self.path.display()))
    }

    async fn converse(&self, child: &mut Child, input: &str) -> io::Result<Finished> {
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("`command` pipes all three")
        };
        let write = async move {
            // A program that exits without reading says why in its output.
            let _ = stdin.write_all(input.as_bytes()).await;
            Ok(())
        };
        let ((), stdout, stderr) = tokio::try_join!(write, read(stdout), read(stderr))?;
        Ok(Finished { name: self.name, status: child.wait().await?, stdout, stderr })
    }
}

impl Finished {
    /// For a program that ended without saying how the call went.
    pub fn without_result(&self) -> ModelError {
        let Self { name, status, .. } = self;
        let said = if self.stderr.trim().is_empty() { &self.stdout } else { &self.stderr };
        let said = quote(said);
        // An option or setting that it does not know will be just as unknown next time.
        let is_misused = [
            "unknown option",
            "Unknown feature",
            "unexpected argument",
            "unrecognized subcommand",
            "config.toml",
        ]
        .iter()
        .any(|phrase| said.contains(phrase));
        let message = format!("`{name}` gave no result ({status}): {said}");
        let message = message.trim_end_matches([' ', ':', '.']);
        if is_misused {
            ModelError::new(
                Fault::Fatal,
                format!("{message}. Update `{name}` and check its settings."),
            )
        } else {
            ModelError::new(Fault::Unanswered, message)
        }
    }
}

async fn read(pipe: impl AsyncRead + Unpin) -> io::Result<String> {
    let mut bytes = Vec::new();
    pipe.take(RESPONSE_LIMIT as u64 + 1).read_to_end(&mut bytes).await?;
    if bytes.len() > RESPONSE_LIMIT {
        return Err(io::Error::other(format!("it wrote more than {} MiB", RESPONSE_LIMIT >> 20)));
    }
    Ok(String::from_utf8_lossy_owned(bytes))
}

/// A child and all that it started. npm installs a launcher, and killing that alone would leave the
/// real program running.
struct Group(Child);

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};

        // A child has an id only until it is reaped, so the id cannot have been reused.
        if let Some(leader) = self.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}
