//! Makes many calls to a model: a few at once, within a cap, and none after a fatal failure.

use std::cell::Cell;
use std::num::NonZeroUsize;

use futures_util::{StreamExt, stream};
use strum::Display;
use syk_reviewer::model::Fault;

use crate::EvalError;

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub jobs: NonZeroUsize,
    /// No call starts once this many have been spent.
    pub max_tokens: u64,
}

pub struct Attempt<T> {
    pub value: T,
    /// The tokens bought just now, as caps count them.
    pub spent: u64,
    /// Present if the call failed.
    pub fault: Option<Fault>,
}

/// Why some attempts were never started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Stop {
    #[strum(to_string = "--max-tokens was reached")]
    Capped,
    #[strum(to_string = "every call would fail in the same way")]
    Fatal,
}

impl<T> Attempt<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Attempt<U> {
        Attempt { value: change(self.value), spent: self.spent, fault: self.fault }
    }
}

impl Pace {
    /// Hands each value to `keep` as it arrives. Calls in flight are finished and kept whatever
    /// stops the rest, since they are paid for.
    pub async fn work<T>(
        self,
        attempts: impl Iterator<Item = impl Future<Output = Result<Attempt<T>, EvalError>>>,
        mut keep: impl FnMut(T) -> Result<(), EvalError>,
    ) -> Result<Option<Stop>, EvalError> {
        let (reason, stopped) = (Cell::new(None), Cell::new(None));
        let started = attempts.take_while(|_| {
            stopped.set(reason.get());
            stopped.get().is_none()
        });
        let mut finished = stream::iter(started).buffer_unordered(self.jobs.get());
        let (mut spent, mut first_error) = (0_u64, None);
        while let Some(attempt) = finished.next().await {
            let kept = attempt.and_then(|attempt| {
                spent = spent.saturating_add(attempt.spent);
                keep(attempt.value).map(|()| attempt.fault)
            });
            if matches!(kept, Err(_) | Ok(Some(Fault::Fatal))) {
                reason.set(Some(Stop::Fatal));
            } else if spent >= self.max_tokens {
                reason.set(reason.get().or(Some(Stop::Capped)));
            }
            first_error = first_error.or(kept.err());
        }
        first_error.map_or(Ok(stopped.get()), Err)
    }
}
