//! `syk eval run` and `syk eval rescore`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use futures_util::{StreamExt, TryStreamExt, stream};
use syk_evals::files::read_text;
use syk_evals::run::{CaseResult, Run, Settings};
use syk_prompt::{Outcome, Template};
use syk_reviewer::{Config, Home};

use super::cases::CaseArgs;
use super::model::{ModelArgs, Progress};
use super::text;

#[derive(clap::Args)]
pub struct Args {
    /// The run file. A run that is already there is continued
    #[arg(long, short, value_name = "FILE", default_value = "run.json", conflicts_with = "export")]
    output: PathBuf,
    /// A file with the question to ask in place of the shipped one
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// The most tokens in a prompt
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Only the cases whose id holds this text; repeat it or use commas
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,
    #[command(flatten)]
    cases: CaseArgs,
    #[command(flatten)]
    model: ModelArgs,
}

#[derive(clap::Args)]
pub struct RescoreArgs {
    /// The run file, which is updated. A note that stays the same keeps its grade
    run: PathBuf,
    #[command(flatten)]
    cases: CaseArgs,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::locate()?;
        let mut config = Config::load(&home)?;
        config.budget = self.budget.unwrap_or(config.budget);
        let template = self.template()?;
        let library = self.cases.library(&home, &[])?;
        let cases = library.matching(&self.only);
        ensure!(
            !cases.is_empty(),
            "no case matches; check --cases and --only, or `syk eval add` one"
        );

        if let Some(file) = &self.model.export {
            let solver = self.cases.solver(&home, template, config, cases.iter().copied())?;
            let questions = stream::iter(&cases)
                .map(|case| solver.question(case))
                .buffer_unordered(self.model.pace().jobs.get())
                .map_ok(|(_, question)| question);
            self.model.write_export(file, questions.try_collect().await?)?;
            return Ok(ExitCode::SUCCESS);
        }

        let (model, answerer) = self.model.connect(&config)?;
        let settings = Settings { answerer, template: template.hash(), budget: config.budget };
        let earlier = Run::resume(&self.output, settings)?;
        let solver = self.cases.solver(&home, template, config, cases.iter().copied())?;
        let mut run = earlier.clone();
        run.cases.extend(self.cases.names(&[]));
        // Learns that the file cannot be written before anything is paid for.
        run.save(&self.output)?;
        let mut progress = Progress::new(cases.len());
        let attempts =
            cases.iter().map(|case| solver.solve(case, &*model, earlier.result(&case.label.id)));
        let keep = |result: CaseResult| {
            let failure = match &result.outcome {
                Outcome::Failed(cause) => Some(cause.as_str()),
                _ => None,
            };
            progress.step(&result.label.id, failure);
            run.put(result);
            // Only a reply that was paid for is worth writing the whole file for.
            if model.is_recorded() { Ok(()) } else { run.save(&self.output) }
        };
        let stop = self.model.pace().work(attempts, keep).await?;
        run.save(&self.output)?;
        let code = progress.finish(stop);
        text::print_summary(&self.output, &run)?;
        Ok(code)
    }

    fn template(&self) -> anyhow::Result<Template> {
        let Some(file) = &self.template else { return Ok(Template::shipped()) };
        let text = read_text(file)?;
        ensure!(!text.trim().is_empty(), "the template {} is empty", file.display());
        Ok(Template::new(text))
    }
}

impl RescoreArgs {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::locate()?;
        let mut run = Run::load(&self.run)?;
        let library = self.cases.library(&home, std::slice::from_ref(&run))?;
        let results = run.results().to_vec();
        let cases = results.iter().map(|result| library.behind(result, &self.run));
        let cases = cases.collect::<anyhow::Result<Vec<_>>>()?;
        let config = Config::load(&home)?;
        let solver =
            self.cases.solver(&home, Template::shipped(), config, cases.iter().copied())?;
        for (case, result) in cases.into_iter().zip(&results) {
            run.put(solver.rescore(case, result).await?);
        }
        run.save(&self.run)?;
        text::print_summary(&self.run, &run)?;
        Ok(ExitCode::SUCCESS)
    }
}
