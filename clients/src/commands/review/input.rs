//! From the flags of `syk review` to a plan for each session.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use syk_reviewer::batch::{Batch, BatchError, Plan, Source};
use syk_reviewer::{git, transcript};

use super::Args;
use crate::commands::scope::absolute;
use crate::commands::selection::{Problems, Selected, print_warnings};

/// Empty only if a file that the user named was bad input.
pub fn plan(args: &Args, batch: &Batch) -> anyhow::Result<(Vec<Arc<Plan>>, Problems)> {
    let (mut plans, mut problems) = (Vec::new(), Problems::default());
    if let Some(changes) = args.changes() {
        let session = git::read(&absolute(Path::new("."))?, &changes, args.task.as_deref())?;
        plans.push(batch.plan(Source::Read(session.into()))?);
    } else {
        let transcripts = args.selection.transcripts()?;
        let planned: Vec<_> = transcripts.par_iter().map(|it| plan_file(batch, it)).collect();
        for (selected, plan) in transcripts.iter().zip(planned) {
            match plan {
                Ok(plan) => plans.push(plan),
                Err(error) if error.is_about_the_store() => return Err(error.into()),
                Err(error) => problems.unreadable(selected, error),
            }
        }
        problems.ensure_explained(plans.len())?;
    }
    plans.iter().for_each(|plan| print_warnings(&plan.listing.warnings));
    Ok((plans.into_iter().map(Arc::new).collect(), problems))
}

fn plan_file(batch: &Batch, Selected { path, .. }: &Selected) -> Result<Plan, BatchError> {
    batch.plan(match path.is_file() {
        true => Source::File(path.clone()),
        // Standard input, or a pipe.
        false => Source::Read(transcript::read(path, &batch.read)?.into()),
    })
}
