//! One transcript that `syk watch` follows: which turn is due, and what has not been told yet.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use syk_prompt::{Ending, ReviewKey, Turn, TurnKey, relative_path};
use tokio::time::Instant;

use crate::store::{IntentVersion, NoteId, Result, Review, Store, StoredEntry};
use crate::transcript::{Agent, Session};

/// How long a turn must stay answered. Some agents write a message before the tool calls in it.
const SETTLE: Duration = Duration::from_secs(1);

/// Something to show about a turn.
pub struct News {
    pub agent: Agent,
    pub session: String,
    /// From 1.
    pub turn: usize,
    pub item: Item,
}

pub enum Item {
    Intent(IntentVersion),
    Entry(StoredEntry),
    /// The turn ended, having changed these files.
    Edited(Vec<String>),
    /// Holds the id of its note, where it wrote one.
    Reviewed(Review, Option<NoteId>),
}

#[derive(PartialEq, Eq, Hash)]
enum ItemId {
    Intent(TurnKey, usize),
    Entry(i64),
    Edited(ReviewKey),
    /// A review that asked a model is news each time, and a skip only once.
    Reviewed(ReviewKey, Option<Timestamp>),
}

pub struct Followed {
    pub session: Arc<Session>,
    /// The answered turns that no review has been started for, oldest first.
    waiting: Vec<Waiting>,
    taken: HashSet<ReviewKey>,
    is_busy: bool,
    told: HashSet<ItemId>,
}

struct Waiting {
    index: usize,
    key: ReviewKey,
    due: Instant,
}

impl Followed {
    pub fn new(session: Arc<Session>) -> Self {
        let (waiting, taken, told) = Default::default();
        Self { session, waiting, taken, is_busy: false, told }
    }

    /// Takes in the transcript as it now stands. A turn that gains edits late waits again.
    pub fn update(&mut self, session: Arc<Session>, past: &HashSet<TurnKey>) {
        let known: HashMap<ReviewKey, Instant> =
            self.waiting.drain(..).map(|waiting| (waiting.key, waiting.due)).collect();
        for (index, turn) in session.turns.iter().enumerate() {
            if matches!(turn.ending, Ending::Answered(_)) && !past.contains(&turn.key) {
                let key = turn.review_key();
                let due = known.get(&key).copied().unwrap_or_else(|| Instant::now() + SETTLE);
                self.waiting.push(Waiting { index, key, due });
            }
        }
        self.waiting.retain(|waiting| !self.taken.contains(&waiting.key));
        self.session = session;
    }

    /// When the next review may start. A session's turns are reviewed one after another.
    pub fn due(&self) -> Option<Instant> {
        self.waiting.first().filter(|_| !self.is_busy).map(|waiting| waiting.due)
    }

    /// The index of the turn to review now. Call `finish` when that is over.
    pub fn take_due(&mut self) -> Option<usize> {
        self.due().filter(|due| *due <= Instant::now())?;
        let Waiting { index, key, .. } = self.waiting.remove(0);
        self.taken.insert(key);
        self.is_busy = true;
        Some(index)
    }

    pub fn finish(&mut self) {
        self.is_busy = false;
    }

    /// Read from the store, so that it does not matter which process made a review.
    pub fn take_news(&mut self, store: &Store, past: &HashSet<TurnKey>) -> Result<Vec<News>> {
        let Session { id, agent, turns, .. } = &*self.session;
        let branch = self.session.branch();
        let mut items = Vec::new();
        for version in store.intents(&branch)?.all() {
            let id = ItemId::Intent(branch[version.turn - 1].clone(), version.version);
            items.push((version.turn, id, Item::Intent(version.clone())));
        }
        for entry in store.ledger(&branch)? {
            items.push((entry.turn, ItemId::Entry(entry.id), Item::Entry(entry)));
        }
        for Waiting { index, key, .. } in &self.waiting {
            let paths = edited(&turns[*index]);
            if !paths.is_empty() {
                items.push((index + 1, ItemId::Edited(key.clone()), Item::Edited(paths)));
            }
        }
        let notes = store.notes(&branch)?;
        for (turn, review) in store.reviews(&branch)? {
            let note = notes.iter().find(|note| note.review == review).map(|note| note.id);
            let asked = review.call.as_ref().map(|_| review.finished);
            let id = ItemId::Reviewed(review.key.clone(), asked);
            items.push((turn, id, Item::Reviewed(review, note)));
        }
        items.retain(|(turn, ..)| !past.contains(&branch[turn - 1]));
        items.sort_by_key(|(turn, ..)| *turn);
        let news = items.into_iter().filter_map(|(turn, item_id, item)| {
            let is_new = self.told.insert(item_id);
            is_new.then(|| News { agent: *agent, session: id.clone(), turn, item })
        });
        Ok(news.collect())
    }
}

fn edited(turn: &Turn) -> Vec<String> {
    let relative = |path| relative_path(path, turn.project.as_deref());
    turn.edited_paths().into_iter().map(relative).collect()
}
