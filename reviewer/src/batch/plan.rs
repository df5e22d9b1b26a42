//! What a session needs, found without reading a transcript that has not changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use syk_prompt::{Outcome, ReviewKey, Skip, Turn, TurnKey, mask, triage};

use super::{Batch, BatchError};
use crate::repository::Settings;
use crate::review::ReviewError;
use crate::store::Review;
use crate::transcript::{self, Agent, Session, Warning};

/// Enough of a request to fill a line.
const TITLE_CHARS: usize = 100;

#[derive(Clone, Debug)]
pub enum Source {
    /// Read again when its turn comes, so that a whole history is never in memory.
    File(PathBuf),
    /// From a source that cannot be read twice, such as standard input or git.
    Read(Arc<Session>),
}

pub struct Plan {
    pub source: Source,
    pub listing: Listing,
    /// For each turn, the review that already stands.
    pub(super) settled: Vec<Option<Review>>,
}

/// The part of a session that a rerun prints.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listing {
    pub session: String,
    pub agent: Agent,
    pub provider: Option<String>,
    pub warnings: Vec<Warning>,
    /// How many turns were left out as undone.
    pub undone: usize,
    pub(super) turns: Vec<ListedTurn>,
    project: Option<String>,
    parts: Vec<PathBuf>,
    /// A digest of everything that the listing depends on.
    basis: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ListedTurn {
    pub title: String,
    turn: TurnKey,
    key: ReviewKey,
    skip: Option<Skip>,
}

impl Source {
    pub fn file(&self) -> &Path {
        match self {
            Self::File(file) => file,
            Self::Read(session) => &session.file,
        }
    }

    fn stamp(&self) -> Option<String> {
        match self {
            Self::File(file) => transcript::stamp(file),
            Self::Read(_) => None,
        }
    }
}

impl Plan {
    pub fn is_pending(&self, index: usize) -> bool {
        self.settled.get(index).is_none_or(Option::is_none)
    }

    /// The keys of the turns that need a model.
    pub fn pending(&self) -> impl Iterator<Item = &ReviewKey> {
        let turns = self.listing.turns.iter().zip(&self.settled);
        turns.filter(|(_, settled)| settled.is_none()).map(|(turn, _)| &turn.key)
    }
}

impl ListedTurn {
    pub fn review(&self, outcome: Outcome) -> Review {
        let (key, turn) = (self.key.clone(), self.turn.clone());
        Review { key, turn, outcome, call: None, finished: jiff::Timestamp::now() }
    }
}

impl Batch {
    /// Records the session in the store, unless it is there already.
    pub fn plan(&self, source: Source) -> Result<Plan, BatchError> {
        let stamp = source.stamp();
        let kept = self.reviewer.store.listing(source.file()).map_err(ReviewError::from)?;
        let listing = match kept {
            Some(listing) if self.is_current(&listing, stamp.as_deref())? => listing,
            _ => self.list(&*self.read(&source)?, stamp.as_deref())?,
        };
        Ok(self.settle(source, listing)?)
    }

    /// The plan's session, with the plan brought up to date if its transcript has grown since.
    pub(super) fn open(&self, plan: &Plan) -> Result<(Arc<Session>, Plan), BatchError> {
        let stamp = plan.source.stamp();
        let session = self.read(&plan.source)?;
        let keys = session.turns.iter().map(Turn::review_key);
        let listing = match keys.eq(plan.listing.turns.iter().map(|turn| turn.key.clone())) {
            true => plan.listing.clone(),
            false => self.list(&session, stamp.as_deref())?,
        };
        Ok((session, self.settle(plan.source.clone(), listing)?))
    }

    fn read(&self, source: &Source) -> Result<Arc<Session>, BatchError> {
        Ok(match source {
            Source::File(file) => Arc::new(transcript::read(file, &self.read)?),
            Source::Read(session) => session.clone(),
        })
    }

    fn list(&self, session: &Session, stamp: Option<&str>) -> Result<Listing, ReviewError> {
        let settings = Settings::load(session.project())?;
        let project = settings.rules()?;
        let mut turns = Vec::new();
        let mut skips = Vec::new();
        for turn in &session.turns {
            let listed = ListedTurn {
                title: mask(turn.request.trim()).chars().take(TITLE_CHARS).collect(),
                turn: turn.key.clone(),
                key: turn.review_key(),
                skip: triage(turn, &project).err(),
            };
            if let Some(skip) = &listed.skip {
                let review = listed.review(Outcome::Skipped(skip.clone()));
                skips.push(Review { finished: turn.started.unwrap_or(review.finished), ..review });
            }
            turns.push(listed);
        }
        let listing = Listing {
            session: session.id.clone(),
            agent: session.agent,
            provider: session.provider.clone(),
            warnings: session.warnings.clone(),
            undone: if self.read.include_undone { 0 } else { session.undone },
            turns,
            project: session.project().map(str::to_owned),
            parts: session.parts.clone(),
            basis: stamp.map(|stamp| self.basis(stamp, &session.parts, &settings)),
        };
        self.reviewer.store.record_listed(session, &skips, &listing)?;
        Ok(listing)
    }

    fn is_current(&self, listing: &Listing, stamp: Option<&str>) -> Result<bool, ReviewError> {
        let Some(stamp) = stamp else { return Ok(false) };
        let settings = Settings::load(listing.project.as_deref())?;
        Ok(listing.basis == Some(self.basis(stamp, &listing.parts, &settings)))
    }

    fn basis(&self, stamp: &str, parts: &[PathBuf], settings: &Settings) -> String {
        let parts: Vec<_> = parts.iter().map(|part| transcript::stamp(part)).collect();
        let all = (env!("CARGO_PKG_VERSION"), stamp, parts, &self.read, settings);
        blake3::hash(format!("{all:?}").as_bytes()).to_string()
    }

    fn settle(&self, source: Source, listing: Listing) -> Result<Plan, ReviewError> {
        let standing = |turn: &ListedTurn| {
            let skipped = || turn.skip.clone().map(|skip| turn.review(Outcome::Skipped(skip)));
            Ok(self.reviewer.stored(&turn.key)?.or_else(skipped))
        };
        let settled = listing.turns.iter().map(standing).collect::<Result<_, ReviewError>>()?;
        Ok(Plan { source, listing, settled })
    }
}
