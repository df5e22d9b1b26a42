//! What a reviewer would score that never read the code.

use std::cmp::Reverse;

use serde::Serialize;

use crate::checks::Size;
use crate::run::CaseResult;
use crate::stats::{Rate, auc};

#[derive(Clone, Debug, Serialize)]
pub struct Baselines {
    pub reviewer: Speaking,
    pub always_speak: Speaking,
    /// Speaks on the largest changes, as near as ties allow to as often as the reviewer did.
    pub size_only: Speaking,
    /// `size_only` at every threshold, from speaking never to speaking always.
    pub size_curve: Vec<Speaking>,
    /// How well size alone tells flaw cases from clean ones: 0.5 is chance.
    pub size_auc: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Speaking {
    pub on_flaws: Rate,
    pub on_clean: Rate,
}

impl Baselines {
    /// Over the cases that the reviewer gave a verdict on. `None` unless they have both labels.
    pub(super) fn of(results: &[&CaseResult]) -> Option<Self> {
        let answered = results.iter().copied().filter(|result| result.spoke().is_some());
        let (flaws, clean): (Vec<_>, Vec<_>) = answered.partition(|it| it.label.flaw.is_some());
        let speaking = |speaks: &dyn Fn(&CaseResult) -> bool| {
            let rate = |cases: &[&CaseResult]| Rate::of(cases.iter().map(|it| Some(speaks(it))));
            Speaking { on_flaws: rate(&flaws), on_clean: rate(&clean) }
        };
        let sizes = |cases: &[&CaseResult]| cases.iter().map(|it| it.size).collect::<Vec<Size>>();

        let mut thresholds = [sizes(&flaws), sizes(&clean)].concat();
        thresholds.sort_unstable_by_key(|size| Reverse(*size));
        thresholds.dedup();
        let mut size_curve = vec![speaking(&|_| false)];
        size_curve.extend(thresholds.iter().map(|least| speaking(&|it| it.size >= *least)));

        let reviewer = speaking(&|result| result.note().is_some());
        Some(Self {
            reviewer,
            always_speak: speaking(&|_| true),
            size_only: *size_curve.iter().min_by_key(|it| it.notes().abs_diff(reviewer.notes()))?,
            size_curve,
            size_auc: auc(&sizes(&flaws), sizes(&clean))?,
        })
    }
}

impl Speaking {
    fn notes(&self) -> usize {
        self.on_flaws.hits + self.on_clean.hits
    }
}
