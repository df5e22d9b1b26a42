//! Leases on reviews in progress, so that none is bought twice and no cap is passed.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, params};
use syk_prompt::ReviewKey;

use super::column::Micros;
use super::notes::Finding;
use super::{Result, Review, Store, StoreError, execute, reviews, select};

/// How long a living but stalled holder keeps a job from the others.
const LEASE: Duration = Duration::from_secs(60);

/// What may be spent from one account.
#[derive(Clone, Debug)]
pub struct Allowance {
    pub account: String,
    /// For the user, such as "the daily cap".
    pub name: &'static str,
    pub limit: Spent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spent {
    pub reviews: u64,
    pub tokens: u64,
}

/// Why a job was not given out.
pub enum Refusal {
    /// Another worker finished the review first.
    Done(Box<Review>),
    /// Another worker is on it.
    Busy,
    /// Holds the limit in the way, such as "the daily cap of 300 reviews".
    Capped(String),
}

/// The sole right to buy one review. Dropping it frees the review for others.
pub struct Job {
    store: Store,
    lease: i64,
    /// The account charged, and the tokens set aside until the real count is known.
    charge: Option<(String, u64)>,
}

impl Allowance {
    pub fn token_limit(&self) -> String {
        format!("{} of {} tokens", self.name, self.limit.tokens)
    }
}

impl Store {
    /// Takes the job unless `standing` finds, among the key's stored reviews, one that will do.
    pub fn take_job(
        &self,
        key: &ReviewKey,
        standing: impl FnOnce(Vec<Review>) -> Option<Review>,
        allowance: Option<&Allowance>,
        expected_tokens: u64,
    ) -> Result<std::result::Result<Job, Refusal>> {
        let holders = &self.0.holders;
        holders.join().map_err(|cause| StoreError::io(self.path(), cause))?;
        let lease = self.write(|db| {
            if let Some(review) = standing(reviews::with_key(db, key)?) {
                return Ok(Err(Refusal::Done(review.into())));
            }
            if self.is_held(db, key)? {
                return Ok(Err(Refusal::Busy));
            }
            if let Some(allowance @ Allowance { account, name, limit }) = allowance {
                let spent = spent(db, account)?;
                if spent.reviews >= limit.reviews {
                    return Ok(Err(Refusal::Capped(format!(
                        "{name} of {} reviews",
                        limit.reviews
                    ))));
                }
                if spent.tokens.saturating_add(expected_tokens) > limit.tokens {
                    return Ok(Err(Refusal::Capped(allowance.token_limit())));
                }
                charge(db, account, 1, signed(expected_tokens))?;
            }
            let sql = "REPLACE INTO jobs (key, holder, expires) VALUES (?, ?, ?)";
            execute(db, sql, params![key.0, holders.own_name, lease_end()])?;
            Ok(Ok(db.last_insert_rowid()))
        })?;
        let charge = allowance.map(|allowance| (allowance.account.clone(), expected_tokens));
        Ok(lease.map(|lease| Job { store: self.clone(), lease, charge }))
    }

    pub fn spent(&self, account: &str) -> Result<Spent> {
        self.read(|db| spent(db, account))
    }

    fn is_held(&self, db: &Connection, key: &ReviewKey) -> rusqlite::Result<bool> {
        let sql = "SELECT holder FROM jobs WHERE key = ? AND expires > ?";
        let running = params![key.0, Micros(Timestamp::now())];
        let holders: Vec<String> = select(db, sql, running, |row| row.get(0))?;
        Ok(holders.iter().any(|holder| self.0.holders.is_alive(holder)))
    }
}

impl Job {
    /// Keeps the lease for as long as it is polled. Returns only if the store fails.
    pub async fn hold(&self) -> StoreError {
        loop {
            tokio::time::sleep(LEASE / 4).await;
            let sql = "UPDATE jobs SET expires = ? WHERE lease = ?";
            let renew = |db: &Connection| execute(db, sql, params![lease_end(), self.lease]);
            if let Err(error) = self.store.write(renew) {
                return error;
            }
        }
    }

    /// Stores the finding, unless the lease has passed to another worker. Says whether it did.
    pub fn finish(self, finding: &Finding) -> Result<bool> {
        self.store.write(|db| {
            if let Some((account, set_aside)) = &self.charge {
                let used = finding.review.usage().fresh_tokens();
                charge(db, account, 0, signed(used) - signed(*set_aside))?;
            }
            let is_holder = self.release(db)? > 0;
            if is_holder {
                finding.insert(db)?;
            }
            Ok(is_holder)
        })
    }

    fn release(&self, db: &Connection) -> rusqlite::Result<usize> {
        execute(db, "DELETE FROM jobs WHERE lease = ?", [self.lease])
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        // If this fails, the lease runs out instead.
        let _ = self.store.write(|db| self.release(db));
    }
}

fn lease_end() -> Micros {
    Micros(Timestamp::now() + LEASE)
}

/// Clamped so that no count from a provider can overflow an account.
fn signed(tokens: u64) -> i64 {
    u32::try_from(tokens).unwrap_or(u32::MAX).into()
}

fn spent(db: &Connection, account: &str) -> rusqlite::Result<Spent> {
    let sql = "SELECT reviews, tokens FROM spending WHERE account = ?";
    let mut found = select(db, sql, [account], |row| {
        let count = |column| row.get(column).map(i64::unsigned_abs);
        Ok(Spent { reviews: count(0)?, tokens: count(1)? })
    })?;
    Ok(found.pop().unwrap_or_default())
}

fn charge(db: &Connection, account: &str, reviews: i64, tokens: i64) -> rusqlite::Result<usize> {
    let sql = "INSERT INTO spending VALUES (?1, ?2, ?3)
               ON CONFLICT DO UPDATE SET reviews = reviews + ?2, tokens = tokens + ?3";
    execute(db, sql, params![account, reviews, tokens])
}
