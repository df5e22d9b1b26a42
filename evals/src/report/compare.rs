//! Two runs, case by case. Cases that only one has, or that changed in between, are left out.

use serde::Serialize;
use strum::VariantArray;

use super::metric::Score;
use super::{Lengths, Metric};
use crate::case::Set;
use crate::run::{CaseResult, Run, Settings};
use crate::stats::{Paired, Rate};

#[derive(Clone, Debug, Serialize)]
pub struct Comparison<'a> {
    pub settings: [&'a Settings; 2],
    /// The results, in either run, that have no counterpart in the other.
    pub unpaired: usize,
    pub sets: Vec<SetComparison<'a>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SetComparison<'a> {
    pub set: Set,
    pub cases: usize,
    pub shifts: Vec<Shift<'a>>,
    pub lengths: [Lengths; 2],
}

#[derive(Clone, Debug, Serialize)]
pub struct Shift<'a> {
    pub metric: Metric,
    pub title: String,
    /// Each run's own rate on the shared cases.
    pub rates: [Rate; 2],
    pub paired: Option<Paired>,
    /// For each run, the cases where the metric holds in that run alone.
    pub only_in: [Vec<&'a str>; 2],
}

impl<'a> Comparison<'a> {
    pub fn of(first: &'a Run, second: &'a Run) -> Self {
        let counterpart = |one: &'a CaseResult| {
            let other = second.result(&one.label.id)?;
            (other.key == one.key && other.label == one.label).then_some((one, other))
        };
        let pairs: Vec<_> = first.results().iter().filter_map(counterpart).collect();
        Self {
            settings: [&first.settings, &second.settings],
            unpaired: first.results().len() + second.results().len() - 2 * pairs.len(),
            sets: (pairs.chunk_by(|a, b| a.0.label.set == b.0.label.set))
                .map(SetComparison::of)
                .collect(),
        }
    }
}

impl<'a> SetComparison<'a> {
    fn of(pairs: &[(&'a CaseResult, &'a CaseResult)]) -> Self {
        let (first, second): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
        let shifts = Metric::VARIANTS.iter().map(|metric| Shift::of(*metric, &first, &second));
        Self {
            set: first[0].label.set,
            cases: pairs.len(),
            shifts: shifts.filter(|shift| shift.rates.iter().any(|rate| rate.of > 0)).collect(),
            lengths: [Lengths::of(&first), Lengths::of(&second)],
        }
    }
}

impl<'a> Shift<'a> {
    fn of(metric: Metric, first: &[&'a CaseResult], second: &[&'a CaseResult]) -> Self {
        let both = metric.scores(first).into_iter().zip(metric.scores(second));
        let (ids, scores): (Vec<&str>, Vec<(bool, bool)>) = (first.iter().zip(both))
            .filter_map(|(result, scores)| match scores {
                (Score::Scored(a), Score::Scored(b)) => Some((result.label.id.as_str(), (a, b))),
                _ => None,
            })
            .unzip();
        let only_in = [(true, false), (false, true)].map(|wanted| {
            ids.iter().zip(&scores).filter(|(_, it)| **it == wanted).map(|(id, _)| *id).collect()
        });
        let rates = [metric.rate(first), metric.rate(second)];
        Self { metric, title: metric.title(), rates, paired: Paired::of(&scores), only_in }
    }
}
