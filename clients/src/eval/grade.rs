//! `syk eval grade`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use futures_util::{StreamExt, TryStreamExt, stream};
use syk_evals::EvalError;
use syk_evals::grade::{self, Graded, Ungraded};
use syk_evals::run::Run;
use syk_prompt::Template;
use syk_reviewer::model::ModelError;
use syk_reviewer::{Config, Home};

use super::cases::CaseArgs;
use super::model::{ModelArgs, Progress};
use super::text;

#[derive(clap::Args)]
pub struct Args {
    /// Run files, which are updated. A note that one of them has a grade for is not graded again
    #[arg(value_name = "RUN", default_value = "run.json")]
    runs: Vec<PathBuf>,
    /// Grade every note afresh, as for a second grader
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    cases: CaseArgs,
    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::locate()?;
        let config = Config::load(&home)?;
        let mut runs =
            self.runs.iter().map(|file| Run::load(file)).collect::<Result<Vec<_>, _>>()?;
        if !self.again {
            grade::share(&mut runs);
        }
        let library = self.cases.library(&home, &runs)?;
        // By id, so that a note found in several runs is graded once.
        let mut notes = BTreeMap::new();
        for (file, run) in self.runs.iter().zip(&runs) {
            for result in run.results().iter().filter(|it| self.again || it.awaits_grade()) {
                if let Some(note) = Ungraded::of(result) {
                    notes.insert(note.id.clone(), (library.behind(result, file)?, note));
                }
            }
        }
        let cases = notes.values().map(|(case, _)| *case);
        let solver = self.cases.solver(&home, Template::shipped(), config, cases)?;
        let save = |runs: &[Run]| self.runs.iter().zip(runs).try_for_each(|(to, run)| run.save(to));
        save(&runs)?;

        if let Some(file) = &self.model.export {
            let questions = stream::iter(notes.values())
                .map(|(case, note)| note.question(&solver, case))
                .buffer_unordered(self.model.pace().jobs.get());
            self.model.write_export(file, questions.try_collect().await?)?;
            return Ok(ExitCode::SUCCESS);
        }

        let (model, grader) = self.model.connect(&solver.config)?;
        let mut progress = Progress::new(notes.len());
        let attempts = notes.values().map(async |(case, note)| {
            let attempt = grade::ask(&*model, &grader, &note.question(&solver, case).await?).await;
            Ok::<_, EvalError>(attempt.map(|graded| (case.label.id.as_str(), graded)))
        });
        let keep = |(case, graded): (&str, Result<Graded, ModelError>)| {
            progress.step(case, graded.as_ref().err().map(|error| error.message.as_str()));
            let Ok(graded) = graded else { return Ok(()) };
            runs.iter_mut().for_each(|run| run.set_grade(&graded));
            if model.is_recorded() { Ok(()) } else { save(&runs) }
        };
        let stop = self.model.pace().work(attempts, keep).await?;
        save(&runs)?;
        let code = progress.finish(stop);
        for (file, run) in self.runs.iter().zip(&runs) {
            text::print_summary(file, run)?;
        }
        Ok(code)
    }
}
