//! Counts of outcomes, spending and what became of notes.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;
use strum::{Display, EnumString, VariantNames};
use syk_prompt::{Outcome, Skip};

use super::branches::Branch;
use crate::model::Usage;
use crate::store::{Call, Dismissal, NoteState, Result, Review, SessionInfo, Store};

/// Every call counts, even one that was repeated later or whose turn was undone: it was paid for.
#[derive(Clone, Debug)]
pub struct Stats {
    pub total: Tally,
    pub by_model: BTreeMap<ModelUsed, Tally>,
    /// By the first day of each period in which a model was asked.
    pub by_period: BTreeMap<Date, Tally>,
    pub period: Period,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModelUsed {
    /// As `--model` spells it.
    pub name: String,
    pub recorded: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    pub calls: usize,
    /// The calls whose replies were obtained elsewhere and replayed.
    pub recorded_calls: usize,
    /// The calls that the cost in `usage` covers.
    pub priced_calls: usize,
    pub outcomes: Outcomes,
    pub notes: NoteCounts,
    pub usage: Usage,
    /// As providers name them.
    pub answered_by: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Outcomes {
    pub noted: usize,
    pub silent: usize,
    pub withheld: usize,
    pub skipped: usize,
    pub failed: usize,
}

/// The shown notes, by what became of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct NoteCounts {
    pub open: usize,
    pub sent: usize,
    pub dismissed: usize,
    /// Of the dismissed, those that the user gave this reason for.
    pub not_useful: usize,
    /// Likewise.
    pub intended: usize,
    pub superseded: usize,
    pub resolved: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Period {
    Day,
    Week,
    Month,
}

impl Stats {
    /// Without a `period`, it takes one that suits the span of the calls.
    pub fn load(
        store: &Store,
        sessions: &[SessionInfo],
        since: Option<Timestamp>,
        period: Option<Period>,
    ) -> Result<Self> {
        let is_recent = |review: &Review| since.is_none_or(|since| review.finished >= since);
        let mut turns = HashSet::new();
        let mut total = Tally::default();
        let mut notes = Vec::new();
        for branch in Branch::all(store, sessions)? {
            let latest = branch.latest_reviews(store)?.into_iter().map(|(_, review)| review);
            let skips = latest.filter(|review| is_recent(review) && call_of(review).is_none());
            total.outcomes.extend(skips.map(|review| review.outcome));
            notes.extend(branch.notes(store)?.into_iter().filter(|note| is_recent(&note.review)));
            turns.extend(branch.turns);
        }
        for session in sessions {
            turns.extend(store.undone(&session.id)?);
        }
        let mut reviews = store.reviews(&Vec::from_iter(turns))?;
        reviews.retain(|(_, review)| is_recent(review) && call_of(review).is_some());
        // Floating-point sums depend on their order.
        reviews.sort_by_key(|(_, review)| review.finished);

        let times = reviews.iter().map(|(_, review)| review.finished);
        let period = period.unwrap_or_else(|| Period::spanning(times, 14));
        let (by_model, by_period) = (BTreeMap::new(), BTreeMap::new());
        let mut stats = Self { total, by_model, by_period, period };
        for (_, review) in &reviews {
            stats.count(review, |tally, call| tally.add(call, &review.outcome));
        }
        for note in &notes {
            stats.count(&note.review, |tally, _| tally.notes.add(note.state));
        }
        Ok(stats)
    }

    /// Applies `add` to each tally that the review's call belongs in.
    fn count(&mut self, review: &Review, add: impl Fn(&mut Tally, &Call)) {
        let Some(call) = call_of(review) else { return };
        let model = ModelUsed { name: call.model.clone(), recorded: call.recorded };
        add(&mut self.total, call);
        add(self.by_model.entry(model).or_default(), call);
        add(self.by_period.entry(self.period.start(review.finished)).or_default(), call);
    }
}

/// A turn that was reviewed together with a later one only mirrors that turn's call.
fn call_of(review: &Review) -> Option<&Call> {
    review.call.as_ref().filter(|_| review.outcome != Outcome::Skipped(Skip::Joined))
}

impl Tally {
    fn add(&mut self, call: &Call, outcome: &Outcome) {
        self.calls += 1;
        self.recorded_calls += usize::from(call.recorded);
        self.priced_calls += usize::from(call.usage.cost_usd.is_some());
        self.outcomes.extend([outcome]);
        self.usage += call.usage;
        self.answered_by.extend(call.answered_by.clone());
    }
}

impl Outcomes {
    /// Each count under its outcome's name.
    pub fn named(&self) -> [(&'static str, usize); 5] {
        [
            ("noted", self.noted),
            ("silent", self.silent),
            ("withheld", self.withheld),
            ("skipped", self.skipped),
            ("failed", self.failed),
        ]
    }

    pub fn total(&self) -> usize {
        self.named().iter().map(|(_, count)| count).sum()
    }
}

impl<O: Borrow<Outcome>> Extend<O> for Outcomes {
    fn extend<I: IntoIterator<Item = O>>(&mut self, outcomes: I) {
        for outcome in outcomes {
            *match outcome.borrow() {
                Outcome::Noted(_) => &mut self.noted,
                Outcome::Silent => &mut self.silent,
                Outcome::Withheld(..) => &mut self.withheld,
                Outcome::Skipped(_) => &mut self.skipped,
                Outcome::Failed(_) => &mut self.failed,
            } += 1;
        }
    }
}

impl<'a> FromIterator<&'a Outcome> for Outcomes {
    fn from_iter<I: IntoIterator<Item = &'a Outcome>>(outcomes: I) -> Self {
        let mut counts = Self::default();
        counts.extend(outcomes);
        counts
    }
}

impl NoteCounts {
    fn add(&mut self, state: NoteState) {
        match state {
            NoteState::Open => self.open += 1,
            NoteState::Sent => self.sent += 1,
            NoteState::Dismissed(why) => {
                self.dismissed += 1;
                self.not_useful += usize::from(why == Dismissal::NotUseful);
                self.intended += usize::from(why == Dismissal::Intended);
            }
            NoteState::Superseded => self.superseded += 1,
            NoteState::Resolved => self.resolved += 1,
            NoteState::Withheld => {}
        }
    }
}

impl Period {
    /// The shortest period of which about `count` cover these times.
    pub fn spanning(times: impl Iterator<Item = Timestamp> + Clone, count: i64) -> Self {
        let seconds = times.map(Timestamp::as_second);
        let span = seconds.clone().max().unwrap_or(0) - seconds.min().unwrap_or(0);
        match span / (24 * 60 * 60) / count {
            0 => Self::Day,
            1..7 => Self::Week,
            _ => Self::Month,
        }
    }

    /// The first day of the period that holds `time`, in local time. Weeks start on Monday.
    pub fn start(self, time: Timestamp) -> Date {
        let date = time.to_zoned_datetime(TimeZone::system()).date();
        match self {
            Self::Day => date,
            Self::Week => date.saturating_sub(date.weekday().to_monday_zero_offset().days()),
            Self::Month => date.first_of_month(),
        }
    }

    pub fn length(self) -> jiff::Span {
        match self {
            Self::Day => 1.day(),
            Self::Week => 1.week(),
            Self::Month => 1.month(),
        }
    }
}
