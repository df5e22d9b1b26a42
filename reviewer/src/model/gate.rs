//! The pace that all calls to one model share.
//!
//! A rate limit stops every call for as long as the provider asks. They then start spaced apart, or
//! they would meet the limit again together. The spacing doubles with each new limit and wears off
//! with each answer.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{Fault, ModelError};

/// A longer wait is reported instead, since a rerun goes on from the same place.
pub const LONGEST_WAIT: Duration = Duration::from_secs(300);
const USUAL_WAIT: Duration = Duration::from_secs(1);
const FIRST_SPACING: Duration = Duration::from_millis(50);
const WIDEST_SPACING: Duration = Duration::from_secs(3);
const SPACING_KEPT_AFTER_AN_ANSWER: f64 = 0.9;
/// At the widest spacing, these outlast a limit that is counted by the minute.
const MOST_SLOWDOWNS_IN_A_ROW: u64 = 25;

pub struct Gate {
    /// Held while waiting, so that calls start in the order they came.
    queue: tokio::sync::Mutex<()>,
    pace: Mutex<Pace>,
}

struct Pace {
    since: Instant,
    /// Counted from `since`, because a provider can name a wait that no `Instant` can hold.
    pause: Duration,
    spacing: Duration,
    slowdowns: u64,
    slowdowns_at_last_answer: u64,
}

/// Remembers the pace that a call started under.
pub struct Pass {
    slowdowns: u64,
}

impl Gate {
    pub fn new() -> Self {
        let (pause, spacing) = (Duration::ZERO, Duration::ZERO);
        let pace = Pace {
            since: Instant::now(),
            pause,
            spacing,
            slowdowns: 0,
            slowdowns_at_last_answer: 0,
        };
        Self { queue: tokio::sync::Mutex::new(()), pace: Mutex::new(pace) }
    }

    pub async fn enter(&self) -> Result<Pass, ModelError> {
        let _first_in_line = self.queue.lock().await;
        loop {
            let admission = self.pace().admit();
            match admission {
                Ok(pass) => return Ok(pass),
                Err(wait) if wait <= LONGEST_WAIT => sleep(wait).await,
                Err(wait) => {
                    let minutes = wait.as_secs().div_ceil(60);
                    return Err(ModelError::new(
                        Fault::RateLimited { retry_after: Some(wait) },
                        format!("the rate limit lasts {minutes} minutes; try again then"),
                    ));
                }
            }
        }
    }

    pub fn answered(&self) {
        let mut pace = self.pace();
        pace.spacing = pace.spacing.mul_f64(SPACING_KEPT_AFTER_AN_ANSWER);
        pace.slowdowns_at_last_answer = pace.slowdowns;
    }

    /// Fails when waiting has stopped helping, or a long run would spend hours failing turn by turn.
    pub fn limited(&self, pass: Pass, retry_after: Option<Duration>) -> Result<(), ModelError> {
        let mut pace = self.pace();
        pace.hold(retry_after.unwrap_or(USUAL_WAIT));
        // Calls that were in flight together met one limit, not one each.
        if pass.slowdowns == pace.slowdowns {
            pace.slowdowns += 1;
            pace.spacing = (pace.spacing * 2).clamp(FIRST_SPACING, WIDEST_SPACING);
        }
        if pace.slowdowns - pace.slowdowns_at_last_answer >= MOST_SLOWDOWNS_IN_A_ROW {
            let message = "the provider's rate limit is not lifting; try again later";
            return Err(ModelError::new(Fault::Fatal, message));
        }
        Ok(())
    }

    fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pace {
    fn wait(&self) -> Duration {
        self.pause.saturating_sub(self.since.elapsed())
    }

    fn hold(&mut self, pause: Duration) {
        self.pause = pause.max(self.wait());
        self.since = Instant::now();
    }

    /// A pass, or how long until there is one.
    fn admit(&mut self) -> Result<Pass, Duration> {
        let wait = self.wait();
        // The timer counts whole milliseconds, so a spacing that has worn below one is over.
        if wait.as_millis() > 0 {
            return Err(wait);
        }
        self.hold(self.spacing);
        Ok(Pass { slowdowns: self.slowdowns })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meet_new_limit(gate: &Gate) -> Result<(), ModelError> {
        let slowdowns = gate.pace().slowdowns;
        gate.limited(Pass { slowdowns }, None)
    }

    #[test]
    fn calls_in_flight_together_slow_the_pace_once() {
        let gate = Gate::new();
        for _ in 0..64 {
            gate.limited(Pass { slowdowns: 0 }, None).unwrap();
        }
        assert_eq!(gate.pace().spacing, FIRST_SPACING);

        meet_new_limit(&gate).unwrap();
        assert_eq!(gate.pace().spacing, FIRST_SPACING * 2);
    }

    #[test]
    fn a_limit_that_never_lifts_is_fatal_until_a_call_is_answered() {
        let gate = Gate::new();
        for _ in 1..MOST_SLOWDOWNS_IN_A_ROW {
            meet_new_limit(&gate).unwrap();
        }
        assert_eq!(meet_new_limit(&gate).unwrap_err().fault, Fault::Fatal);

        gate.answered();
        assert!(gate.pace().spacing < WIDEST_SPACING);
        assert_eq!(meet_new_limit(&gate), Ok(()));
    }
}
