//! The built-in cases, their recorded run, and the figures made of runs.

mod cases;
mod figures;
mod recorded;

use syk_evals::case::{Case, Set};
use syk_evals::solve::Solver;
use syk_prompt::Template;
use syk_reviewer::Config;

fn built_in(set: Set) -> Vec<Case> {
    Case::built_in().unwrap().into_iter().filter(|case| case.label.set == set).collect()
}

/// For the session cases, which need no clones.
fn solver() -> Solver {
    Solver { template: Template::shipped(), config: Config::default(), clones: "unused".into() }
}
