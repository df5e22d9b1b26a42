//! `syk review`.

mod args;
mod input;
mod printer;
mod tally;

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use jiff::Timestamp;
use syk_prompt::count_tokens;
use syk_reviewer::batch::{self, Batch, BulkError, Event, Outstanding, Plan, Route};
use syk_reviewer::history::History;
use syk_reviewer::model::{self, Bulk, ModelSpec, Question, batch_request};
use syk_reviewer::review::{Cap, Provenance, Reuse, Reviewer};
use syk_reviewer::{Config, Home, Store};
use tokio_util::sync::CancellationToken;

pub use args::Args;

use self::printer::Printer;
use super::output::{self, Format};
use super::{BAD_INPUT, INTERRUPTED, NOTE_FOUND, REVIEW_FAILED};
use crate::{report, terminal};

/// A run of more tokens than this needs the user's word.
const LARGE_RUN_TOKENS: usize = 2_000_000;
/// How long calls in flight, which are already paid for, may go on after Ctrl-C.
const GRACE: Duration = Duration::from_secs(5);

struct Run {
    args: Args,
    config: Config,
    batch: Arc<Batch>,
    plans: Vec<Arc<Plan>>,
    stop: CancellationToken,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::locate()?;
        let config = self.overriding(Config::load(&home)?)?;
        let reviewer = Reviewer {
            reuse: match &self.model {
                _ if self.again => Reuse::Nothing,
                // An export's replies come back under the name of their file.
                Some(named) if self.export.is_none() => Reuse::Model(named.to_string()),
                _ => Reuse::Any,
            },
            run_start: Some(Timestamp::now()),
            cap: self.max_tokens.map(Cap::for_run),
            ..Reviewer::new(Store::open(&home)?, &config)
        };
        let batch = Arc::new(Batch { reviewer, read: self.read.options(&config) });
        let (plans, problems) = input::plan(&self, &batch)?;
        if plans.is_empty() {
            return Ok(BAD_INPUT.into());
        }
        let run = Run { args: self, config, batch, plans, stop: CancellationToken::new() };
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let code = match runtime.block_on(run.carry_out()) {
            Err(error) if matches!(error.downcast_ref(), Some(BulkError::Model(_))) => {
                terminal::error(error);
                REVIEW_FAILED
            }
            ended => ended?,
        };
        Ok(if problems.has_bad_input { BAD_INPUT } else { code }.into())
    }
}

impl Run {
    async fn carry_out(&self) -> anyhow::Result<u8> {
        let Self { args, batch, plans, .. } = self;
        let store = &batch.reviewer.store;
        let bulk = args.bulk.then(|| self.connect_bulk()).transpose()?;
        let route = self.route()?;
        if args.is_sending() && !self.is_approved().await? {
            bail!("nothing was sent");
        }
        let route = route.minding(self.outstanding().await?);

        let mut export =
            args.export.as_deref().map(output::create).transpose()?.map(BufWriter::new);
        let mut printer = Printer::new(&args.output, plans, store)?;
        let mut to_submit = Vec::new();
        self.work(route, |plan, event| {
            if let Some(question) = held(&event) {
                if let Some(export) = &mut export {
                    writeln!(export, "{}", batch_request(question, self.config.model.as_ref()))?;
                }
                to_submit.extend(bulk.is_some().then(|| question.clone()));
            }
            printer.take(plan, event)
        })
        .await?;
        export.as_mut().map(Write::flush).transpose()?;
        let (mut out, tally) = printer.finish()?;

        if let Format::Report(format) = args.output.format() {
            let ids: Vec<&str> = plans.iter().map(|plan| plan.listing.session.as_str()).collect();
            let sessions = ids.iter().filter_map(|id| store.session(id).transpose());
            let history = History::load(store, &sessions.collect::<Result<Vec<_>, _>>()?)?;
            out.write_all(report::render(format, &history)?.as_bytes())?;
        }
        let mut closing = tally.closing_lines();
        let undone: usize = plans.iter().map(|plan| plan.listing.undone).sum();
        if undone > 0 {
            let turns = terminal::counted(undone, "undone turn");
            closing.push(format!("Left out {turns}; --include-undone reviews those too."));
        }
        if let Some(file) = &args.export {
            let (file, requests) = (file.display(), terminal::counted(tally.held, "request"));
            closing.push(format!(
                "Wrote {requests} to {file}. Pass the replies as --model replay:FILE."
            ));
        }
        if let Some((bulk, model)) = bulk.filter(|_| !self.stop.is_cancelled()) {
            for id in batch::submit(store, &bulk, model, &to_submit).await? {
                closing.push(format!("Submitted batch {id}. Run this again later to collect it."));
            }
        }
        match args.output.format() {
            Format::Text => writeln!(out, "{}", terminal::paragraph(&closing.join("\n"), ""))?,
            Format::Json | Format::Report(_) => terminal::remark(closing.join("\n")),
        }
        out.flush()?;
        tally.failures.iter().take(tally::FAILURES_SHOWN).for_each(terminal::error);

        Ok(if self.stop.is_cancelled() {
            INTERRUPTED
        } else if !tally.failures.is_empty() {
            REVIEW_FAILED
        } else if args.output.fail_on_note && self.has_standing_note()? {
            NOTE_FOUND
        } else {
            0
        })
    }

    fn route(&self) -> anyhow::Result<Route> {
        let Self { args, config, plans, .. } = self;
        let waiting = || plans.iter().filter(|plan| plan.pending().next().is_some());
        Ok(match &config.model {
            _ if args.dry_run => Route::hold("this is a dry run"),
            _ if args.export.is_some() => Route::hold("it was exported"),
            _ if args.bulk => Route::hold("it goes into a batch"),
            // Stored outcomes are printed again without a key.
            Some(spec) if waiting().next().is_some() => {
                Route::to(model::connect(spec, &config.connection())?)
            }
            _ => Route::to_vendors(waiting().map(|plan| &plan.listing), &config.connection()),
        })
    }

    fn connect_bulk(&self) -> anyhow::Result<(Bulk, &ModelSpec)> {
        let spec = self.config.model.as_ref().context("--bulk needs --model anthropic:ID")?;
        Ok((Bulk::connect(spec, &self.config.connection())?, spec))
    }

    async fn outstanding(&self) -> anyhow::Result<Outstanding> {
        let Self { args, config, batch, plans, .. } = self;
        Ok(match config.model.as_ref().filter(|_| args.is_sending()) {
            Some(spec) => {
                Outstanding::collect(&batch.reviewer, plans, spec, &config.connection()).await?
            }
            None => Outstanding::waiting(&batch.reviewer, plans)?,
        })
    }

    /// Measures the run only if it could be large, since that reads every waiting session again.
    async fn is_approved(&self) -> anyhow::Result<bool> {
        let Self { args, config, batch, plans, .. } = self;
        let waiting: HashSet<_> = plans.iter().flat_map(|plan| plan.pending()).collect();
        let is_free = matches!(config.model, Some(ModelSpec::Replay(_)));
        let at_most = waiting.len().saturating_mul(config.budget);
        if args.yes || args.max_tokens.is_some() || is_free || at_most <= LARGE_RUN_TOKENS {
            return Ok(true);
        }
        let submitted = Outstanding::waiting(&batch.reviewer, plans)?;
        let route = Route::hold("it is being measured").minding(submitted);
        let mut events = batch.run(plans, route, args.jobs, self.stop.clone());
        let (mut turns, mut tokens) = (0, 0);
        while let Some((_, event)) = events.recv().await {
            if let Some(question) = held(&event) {
                (turns, tokens) = (turns + 1, tokens + count_tokens(&question.text));
            }
        }
        if tokens <= LARGE_RUN_TOKENS {
            return Ok(true);
        }
        let (turns, tokens) =
            (terminal::counted(turns, "turn"), terminal::counted(tokens, "token"));
        terminal::confirm(&format!("Send {turns}, about {tokens}?"))?.with_context(|| {
            format!("this run would send {turns}, about {tokens}; pass --yes, or --max-tokens N")
        })
    }

    /// Hands over each event until the run ends, or Ctrl-C and its grace have passed.
    async fn work(
        &self,
        route: Route,
        mut take: impl FnMut(usize, Event) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut events = self.batch.run(&self.plans, route, self.args.jobs, self.stop.clone());
        let interrupt = async {
            tokio::signal::ctrl_c().await?;
            self.stop.cancel();
            terminal::remark("Stopping. The next run goes on from here.");
            tokio::time::timeout(GRACE, tokio::signal::ctrl_c()).await.unwrap_or(Ok(()))
        };
        let all = async {
            while let Some((plan, event)) = events.recv().await {
                take(plan, event)?;
            }
            Ok(())
        };
        tokio::select! {
            biased;
            stopped = interrupt => Ok(stopped?),
            ended = all => ended,
        }
    }

    fn has_standing_note(&self) -> anyhow::Result<bool> {
        let store = &self.batch.reviewer.store;
        for plan in &self.plans {
            let notes = store.notes(&store.branch(&plan.listing.session)?)?;
            if notes.iter().any(|note| note.state.is_standing()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn held(event: &Event) -> Option<&Question> {
    let Event::Turn { reviewed, .. } = event else { return None };
    match &reviewed.provenance {
        Provenance::Held(question) => Some(question),
        Provenance::Free | Provenance::Asked(_) => None,
    }
}
