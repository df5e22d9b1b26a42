//! The flags of `syk review`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::ensure;
use clap::ArgGroup;
use syk_reviewer::Config;
use syk_reviewer::git::Changes;
use syk_reviewer::model::ModelSpec;

use crate::commands::output::OutputArgs;
use crate::commands::selection::{ReadArgs, Selection};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("change").conflicts_with("selection"))]
#[command(group = ArgGroup::new("unsent"))]
pub struct Args {
    #[command(flatten)]
    pub(super) selection: Selection,
    #[command(flatten)]
    pub(super) read: ReadArgs,
    /// A commit, or a range such as main..HEAD, in place of a session
    #[arg(long, value_name = "RANGE", group = "change")]
    git: Option<String>,
    /// The staged change, in place of a session
    #[arg(long, group = "change")]
    staged: bool,
    /// What the git change was meant to do [default: the commits' subjects]
    #[arg(long, value_name = "TEXT", requires = "change")]
    pub(super) task: Option<String>,

    /// claude[:ALIAS], codex[:ID], anthropic:ID, openai:ID, ollama:NAME or replay:FILE
    /// [default: the CLI of the agent that had the session]
    #[arg(long, short, help_heading = "Model")]
    pub(super) model: Option<ModelSpec>,
    /// The model's address; for OpenAI-compatible servers it ends in /v1
    #[arg(long, value_name = "URL", help_heading = "Model")]
    base_url: Option<String>,
    /// How many sessions to review at once
    #[arg(long, short, value_name = "N", default_value = "4", help_heading = "Model")]
    pub(super) jobs: NonZeroUsize,
    /// How long one attempt at a call may take
    #[arg(long, value_name = "SECONDS", help_heading = "Model")]
    timeout: Option<NonZeroU64>,
    /// The most tokens in one prompt
    #[arg(long, value_name = "TOKENS", help_heading = "Model")]
    budget: Option<usize>,

    /// Show what would be sent and its size, and send nothing
    #[arg(long, group = "unsent", help_heading = "Spending")]
    pub(super) dry_run: bool,
    /// Write the requests in OpenAI's batch format, and send nothing
    #[arg(long, value_name = "FILE", group = "unsent", help_heading = "Spending")]
    pub(super) export: Option<PathBuf>,
    /// Send through Anthropic's Message Batches at half price; a later run collects
    #[arg(long, group = "unsent", help_heading = "Spending")]
    pub(super) bulk: bool,
    /// Stop before the run passes this many tokens
    #[arg(long, value_name = "N", help_heading = "Spending")]
    pub(super) max_tokens: Option<u64>,
    /// Do not ask before a large run
    #[arg(long, short, help_heading = "Spending")]
    pub(super) yes: bool,
    /// Ask anew, even where a review is stored
    #[arg(long, help_heading = "Spending")]
    pub(super) again: bool,

    #[command(flatten)]
    pub(super) output: OutputArgs,
}

impl Args {
    pub(super) fn changes(&self) -> Option<Changes> {
        self.git.clone().map(Changes::Range).or(self.staged.then_some(Changes::Staged))
    }

    pub(super) fn is_sending(&self) -> bool {
        !self.dry_run && self.export.is_none()
    }

    pub(super) fn overriding(&self, saved: Config) -> anyhow::Result<Config> {
        let named = saved.naming(self.model.clone(), self.base_url.clone());
        ensure!(
            self.base_url.is_none() || named.model.is_some(),
            "--base-url needs --model, such as --model openai:NAME"
        );
        let budget = self.budget.unwrap_or(named.budget);
        Ok(Config { timeout: self.timeout.or(named.timeout), budget, ..named })
    }
}
