//! Which cases a command is about, and where their repositories lie.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use syk_evals::case::{Case, Set};
use syk_evals::run::{CaseResult, Run};
use syk_evals::solve::Solver;
use syk_prompt::Template;
use syk_reviewer::{Config, Home};

use crate::terminal;

/// Under the data folder.
pub const OWN_CASES: &str = "cases";
const CLONES: &str = "clones";

#[derive(clap::Args)]
#[command(next_help_heading = "Cases")]
pub struct CaseArgs {
    /// sessions, history, own, or a case file or folder; repeat it or use commas [default:
    /// sessions, or those that the run file names]
    #[arg(long, value_name = "SET|PATH", value_delimiter = ',')]
    cases: Vec<PathBuf>,
    /// The folder of the history cases' repositories; missing ones are cloned into it [default:
    /// under syk's data folder]
    #[arg(long, value_name = "DIR")]
    clones: Option<PathBuf>,
}

/// Cases by id.
pub struct Library(BTreeMap<String, Case>);

impl CaseArgs {
    /// Those given, or else those of the runs in hand, or else the session cases.
    pub fn names(&self, runs: &[Run]) -> BTreeSet<PathBuf> {
        match (&self.cases[..], runs) {
            ([], []) => BTreeSet::from([Set::Sessions.to_string().into()]),
            ([], runs) => runs.iter().flat_map(|run| run.cases.clone()).collect(),
            (given, _) => given.iter().cloned().collect(),
        }
    }

    pub fn library(&self, home: &Home, runs: &[Run]) -> anyhow::Result<Library> {
        let mut cases = Vec::new();
        for name in &self.names(runs) {
            cases.extend(match name.to_str().and_then(|name| name.parse().ok()) {
                Some(set) => in_set(set, home)?,
                None if name.exists() => Case::load(name)?,
                None => {
                    bail!("{} is not sessions, history, own, a file or a folder", name.display())
                }
            });
        }
        let mut by_id = BTreeMap::new();
        for case in cases {
            let id = case.label.id.clone();
            ensure!(by_id.insert(id.clone(), case).is_none(), "two cases have the id {id}");
        }
        Ok(Library(by_id))
    }

    /// Clones the repositories that `cases` need and the folder lacks.
    pub fn solver<'a>(
        &self,
        home: &Home,
        template: Template,
        config: Config,
        cases: impl IntoIterator<Item = &'a Case>,
    ) -> anyhow::Result<Solver> {
        let clones = self.clones.clone().map_or_else(|| home.private_folder(CLONES), Ok)?;
        for commit in cases.into_iter().filter_map(Case::commit) {
            if !commit.is_cloned(&clones) {
                terminal::remark(format_args!(
                    "Cloning {} into {}",
                    commit.url(),
                    clones.display()
                ));
                commit.fetch(&clones)?;
            }
        }
        Ok(Solver { template, config, clones })
    }
}

impl Library {
    /// Those whose id holds one of `parts`, or all where there is none.
    pub fn matching(&self, parts: &[String]) -> Vec<&Case> {
        let is_wanted = |case: &&Case| {
            parts.is_empty() || parts.iter().any(|part| case.label.id.contains(part))
        };
        self.0.values().filter(is_wanted).collect()
    }

    pub fn behind(&self, result: &CaseResult, run: &Path) -> anyhow::Result<&Case> {
        let id = &result.label.id;
        self.0.get(id).with_context(|| {
            format!("cannot find the case {id} of {}; say where it is with --cases", run.display())
        })
    }
}

fn in_set(set: Set, home: &Home) -> anyhow::Result<Vec<Case>> {
    Ok(match set {
        Set::Own => Case::load(&home.private_folder(OWN_CASES)?)?,
        Set::History | Set::Sessions => {
            Case::built_in()?.into_iter().filter(|case| case.label.set == set).collect()
        }
    })
}
