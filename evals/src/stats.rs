//! Shares with their uncertainty. Every interval is a 95% one.

use serde::Serialize;

const Z: f64 = 1.959_964;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub hits: usize,
    /// The cases that were scored.
    pub of: usize,
    /// The cases that would count, but have no answer or no grade.
    pub unscored: usize,
    /// With Wilson's interval. Absent when nothing was scored.
    pub share: Option<Estimate>,
}

/// Two runs' scores on the cases that both scored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Paired {
    pub pairs: usize,
    pub only_first: usize,
    pub only_second: usize,
    /// The second share less the first, with Agresti and Min's interval.
    pub difference: Estimate,
    /// By McNemar's exact test, two-sided.
    pub p: f64,
}

impl Rate {
    /// `None` stands for an unscored case.
    pub fn of(scores: impl IntoIterator<Item = Option<bool>>) -> Self {
        let scores: Vec<Option<bool>> = scores.into_iter().collect();
        let count = |wanted| scores.iter().filter(|score| **score == wanted).count();
        let (hits, unscored) = (count(Some(true)), count(None));
        let of = scores.len() - unscored;
        Self { hits, of, unscored, share: (of > 0).then(|| wilson(hits as f64, of as f64)) }
    }
}

impl Paired {
    pub fn of(scores: &[(bool, bool)]) -> Option<Self> {
        let count = |wanted| scores.iter().filter(|pair| **pair == wanted).count();
        let (only_first, only_second) = (count((true, false)), count((false, true)));
        let (lost, won, pairs) = (only_first as f64, only_second as f64, scores.len() as f64);
        // Half a pair is added to each of the four cells.
        let padded = pairs + 2.0;
        let centre = (won - lost) / padded;
        let margin = Z * (won + lost + 1.0 - (won - lost).powi(2) / padded).sqrt() / padded;
        (!scores.is_empty()).then(|| Self {
            pairs: scores.len(),
            only_first,
            only_second,
            difference: Estimate {
                value: (won - lost) / pairs,
                low: (centre - margin).max(-1.0),
                high: (centre + margin).min(1.0),
            },
            p: sign_test(only_first, only_second),
        })
    }
}

pub fn median(mut values: Vec<usize>) -> Option<f64> {
    values.sort_unstable();
    let upper = *values.get(values.len() / 2)?;
    Some((values[(values.len() - 1) / 2] + upper) as f64 / 2.0)
}

/// The chance that one of `positives` ranks above one of `negatives`, with ties as a half.
pub fn auc<T: Ord>(positives: &[T], mut negatives: Vec<T>) -> Option<f64> {
    negatives.sort_unstable();
    let halves = |value| {
        negatives.partition_point(|it| it < value) + negatives.partition_point(|it| it <= value)
    };
    let pairs = positives.len() * negatives.len();
    (pairs > 0).then(|| positives.iter().map(halves).sum::<usize>() as f64 / (2 * pairs) as f64)
}

fn wilson(hits: f64, of: f64) -> Estimate {
    let value = hits / of;
    let centre = (hits + Z * Z / 2.0) / (of + Z * Z);
    let margin = Z * (hits * (1.0 - value) + Z * Z / 4.0).sqrt() / (of + Z * Z);
    let (low, high) = ((centre - margin).clamp(0.0, value), (centre + margin).clamp(value, 1.0));
    Estimate { value, low, high }
}

fn sign_test(one: usize, other: usize) -> f64 {
    let tosses = (one + other) as f64;
    // In logarithms, since a half to the power of a large run underflows.
    let mut chance = tosses * 0.5_f64.ln();
    let mut tail = chance.exp();
    for heads in (1..=one.min(other)).map(|heads| heads as f64) {
        chance += ((tosses - heads + 1.0) / heads).ln();
        tail += chance.exp();
    }
    (2.0 * tail).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: f64, wanted: f64) {
        assert!((found - wanted).abs() < 5e-4, "{found} is not {wanted}");
    }

    #[test]
    fn unscored_cases_are_outside_the_share() {
        let rate = Rate::of([&[Some(true); 10][..], &[Some(false); 19], &[None; 5]].concat());
        assert_eq!((rate.hits, rate.of, rate.unscored), (10, 29, 5));
        assert_near(rate.share.unwrap().low, 0.1994);
        assert_near(rate.share.unwrap().high, 0.5265);
        assert_eq!(Rate::of([None]).share, None);
    }

    #[test]
    fn only_the_pairs_that_differ_decide_significance() {
        let scores = [&[(false, true); 4][..], &[(true, false)], &[(true, true); 25]].concat();
        let paired = Paired::of(&scores).unwrap();
        assert_near(paired.p, 0.375);
        assert_near(paired.difference.value, 0.1);
        assert!(paired.difference.low < 0.0 && paired.difference.high > 0.1);
        assert_near(Paired::of(&[(false, true); 8]).unwrap().p, 2.0 / 256.0);
        assert_near(Paired::of(&[(true, true)]).unwrap().p, 1.0);
        assert_eq!(Paired::of(&[]), None);
    }

    #[test]
    fn ties_count_as_half_in_a_ranking() {
        assert_eq!(auc(&[2, 3], vec![2, 1]), Some(0.875));
        assert_eq!(auc(&[1], vec![]), None);
    }

    #[test]
    fn the_median_of_an_even_count_lies_between_the_middle_two() {
        assert_eq!(median(vec![9, 1, 2, 3]), Some(2.5));
        assert_eq!(median(vec![]), None);
    }
}
