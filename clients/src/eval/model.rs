//! Who answers an eval's questions: a model now, or whoever is handed an export.

use std::io::{BufWriter, Write};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use indicatif::ProgressBar;
use syk_evals::pace::{Pace, Stop};
use syk_evals::run::Answerer;
use syk_reviewer::Config;
use syk_reviewer::model::{self, HOW_TO_GET_A_MODEL, Model, ModelSpec, Question};

use crate::commands::REVIEW_FAILED;
use crate::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// claude[:ALIAS], codex[:ID], anthropic:ID, openai:ID, ollama:NAME or replay:FILE [default:
    /// the one in config.toml]
    #[arg(long, short)]
    model: Option<ModelSpec>,
    /// The model's address, in place of the provider's own
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Ask nothing, and write the questions here in OpenAI's batch input format
    #[arg(long, value_name = "FILE")]
    pub export: Option<PathBuf>,
    /// Who wrote the replies, for the record; useful with replay:FILE
    #[arg(long, value_name = "NAME", conflicts_with = "export")]
    answered_by: Option<String>,
    /// How many calls to make at once
    #[arg(long, short, value_name = "N", default_value = "4")]
    jobs: NonZeroUsize,
    /// Start no call once this many tokens have been spent
    #[arg(long, value_name = "N", default_value = "3000000")]
    max_tokens: NonZeroU64,
}

/// Counts the answers as they come, and shows each failure.
pub struct Progress {
    bar: ProgressBar,
    failed: usize,
}

impl ModelArgs {
    pub fn connect(&self, config: &Config) -> anyhow::Result<(Arc<dyn Model>, Answerer)> {
        let config = config.clone().naming(self.model.clone(), self.base_url.clone());
        let spec = config.model.as_ref().context(HOW_TO_GET_A_MODEL)?;
        let model = model::connect(spec, &config.connection())?;
        let answerer = Answerer::of(&*model, self.answered_by.as_deref());
        Ok((model, answerer))
    }

    pub fn pace(&self) -> Pace {
        Pace { jobs: self.jobs, max_tokens: self.max_tokens.get() }
    }

    /// In the order of their ids, which parts twins and hides the labels.
    pub fn write_export(&self, file: &Path, mut questions: Vec<Question>) -> anyhow::Result<()> {
        questions.sort_by(|a, b| a.id.cmp(&b.id));
        questions.dedup_by(|a, b| a.id == b.id);
        let mut out = BufWriter::new(super::create(file)?);
        for question in &questions {
            writeln!(out, "{}", model::batch_request(question, self.model.as_ref()))?;
        }
        out.flush()?;
        terminal::remark(format_args!(
            "Wrote {} to {}. Pass the replies back with --model replay:FILE.",
            terminal::counted(questions.len(), "question"),
            file.display()
        ));
        Ok(())
    }
}

impl Progress {
    pub fn new(total: usize) -> Self {
        Self { bar: ProgressBar::new(total as u64), failed: 0 }
    }

    pub fn step(&mut self, case: &str, failure: Option<&str>) {
        self.bar.inc(1);
        if let Some(failure) = failure {
            self.failed += 1;
            self.bar.suspend(|| terminal::warn(format_args!("{case}: {failure}")));
        }
    }

    pub fn finish(self, stop: Option<Stop>) -> ExitCode {
        self.bar.finish_and_clear();
        if let Some(stop) = stop {
            terminal::warn(format_args!("stopped early: {stop}"));
        }
        if stop.is_none() && self.failed == 0 {
            return ExitCode::SUCCESS;
        }
        terminal::remark("The same command asks again for what is missing, and for nothing else.");
        REVIEW_FAILED.into()
    }
}
