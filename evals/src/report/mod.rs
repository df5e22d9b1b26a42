//! A run's figures. Each set of cases is reported apart, since the sets differ in difficulty.

mod baseline;
mod compare;
mod metric;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::Serialize;
use strum::VariantArray;
use syk_reviewer::model::Usage;

pub use self::baseline::{Baselines, Speaking};
pub use self::compare::{Comparison, SetComparison, Shift};
pub use self::metric::Metric;
use crate::case::{FlawKind, Set};
use crate::run::{Answerer, CaseResult, Run, Settings};
use crate::stats::{Rate, median};

#[derive(Clone, Debug, Serialize)]
pub struct Report<'a> {
    pub version: &'a str,
    pub started: Timestamp,
    pub settings: &'a Settings,
    pub graders: BTreeSet<&'a Answerer>,
    pub sets: Vec<SetReport<'a>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SetReport<'a> {
    pub set: Set,
    /// How many cases ended each way.
    pub outcomes: BTreeMap<&'static str, usize>,
    /// The notes, shown or withheld, that have no grade.
    pub ungraded: usize,
    /// Only the metrics that apply to some case.
    pub figures: Vec<Figure>,
    pub by_kind: Vec<KindFigures>,
    pub baselines: Option<Baselines>,
    #[serde(flatten)]
    pub lengths: Lengths,
    pub usage: Usage,
    pub grading_usage: Usage,
    pub cases: Vec<&'a CaseResult>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    pub metric: Metric,
    pub title: String,
    #[serde(flatten)]
    pub rate: Rate,
}

#[derive(Clone, Debug, Serialize)]
pub struct KindFigures {
    pub kind: FlawKind,
    pub caught: Rate,
    pub noted: Rate,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Lengths {
    pub median_words: Option<f64>,
    pub median_prompt_tokens: Option<f64>,
}

impl<'a> Report<'a> {
    pub fn of(run: &'a Run) -> Self {
        let grades = run.results().iter().filter_map(|result| result.graded.as_ref());
        Self {
            version: &run.version,
            started: run.started,
            settings: &run.settings,
            graders: grades.map(|graded| &graded.grader).collect(),
            sets: (run.results().chunk_by(|a, b| a.label.set == b.label.set))
                .map(|results| SetReport::of(results.iter().collect()))
                .collect(),
        }
    }
}

impl<'a> SetReport<'a> {
    fn of(cases: Vec<&'a CaseResult>) -> Self {
        let mut outcomes = BTreeMap::new();
        let mut kinds: BTreeMap<FlawKind, Vec<&CaseResult>> = BTreeMap::new();
        let (mut usage, mut grading_usage) = (Usage::default(), Usage::default());
        for case in &cases {
            *outcomes.entry(case.outcome.name()).or_default() += 1;
            if let Some(flaw) = &case.label.flaw {
                kinds.entry(flaw.kind).or_default().push(case);
            }
            usage += case.usage;
            grading_usage += case.graded.as_ref().map_or_default(|it| it.usage);
        }
        let figure =
            |&metric: &Metric| Figure { metric, title: metric.title(), rate: metric.rate(&cases) };
        let of_kind = |(kind, cases): (FlawKind, Vec<&CaseResult>)| KindFigures {
            kind,
            caught: Metric::Caught.rate(&cases),
            noted: Metric::NotesOnFlaws.rate(&cases),
        };
        Self {
            set: cases[0].label.set,
            outcomes,
            ungraded: cases.iter().filter(|case| case.awaits_grade()).count(),
            figures: (Metric::VARIANTS.iter().map(figure))
                .filter(|figure| figure.rate.of + figure.rate.unscored > 0)
                .collect(),
            by_kind: kinds.into_iter().map(of_kind).collect(),
            baselines: Baselines::of(&cases),
            lengths: Lengths::of(&cases),
            usage,
            grading_usage,
            cases,
        }
    }
}

impl Lengths {
    fn of(results: &[&CaseResult]) -> Self {
        let shown = results.iter().filter(|result| result.note().is_some());
        let asked = results.iter().filter_map(|result| result.exchange.as_ref());
        Self {
            median_words: median(shown.filter_map(|it| Some(it.checks?.words)).collect()),
            median_prompt_tokens: median(asked.map(|it| it.prompt_tokens).collect()),
        }
    }
}
