//! Follows a project's transcripts, and reviews each turn that ends from now on.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::{LocalBoxFuture, OptionFuture};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use syk_prompt::{Ending, TurnKey};

use super::automatic::Automatic;
use super::followed::{Followed, News};
use super::notifications::Notifications;
use crate::config::Config;
use crate::store::{Store, StoreError};
use crate::transcript::{self, Detail, Follower, ReadError, ReadOptions, Search};

/// A transcript that has been still for longer is not in the middle of a turn.
const RECENT: SignedDuration = SignedDuration::from_hours(1);

pub struct Watch {
    store: Store,
    automatic: Automatic,
    search: Search,
    options: ReadOptions,
    notifications: Notifications,
    /// The turns that were over before the watch began. A fork's copies have the same keys.
    past: HashSet<TurnKey>,
    followers: BTreeMap<PathBuf, Follower>,
    /// By session id, since archiving a session moves its transcript.
    followed: BTreeMap<String, Followed>,
    /// Each yields the id of the session that it was about.
    reviews: FuturesUnordered<LocalBoxFuture<'static, Result<String, StoreError>>>,
    /// The transcripts whose last reading failed, so that it is reported once.
    unreadable: HashSet<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot watch the agents' folders: {0}")]
    Notify(#[from] notify::Error),
}

impl Watch {
    /// Watches the sessions that began in the folder `project` or under it.
    pub fn start(store: Store, config: Config, project: PathBuf) -> Result<Self, WatchError> {
        // The store changes when a mod or a hook has finished a review.
        let store_folder = store.path().parent().map(Path::to_owned);
        let folders = transcript::folders().into_iter().chain(store_folder);
        let mut watch = Self {
            notifications: Notifications::new(folders.collect())?,
            search: Search { project: Some(project), since: None },
            options: config.read_options(),
            automatic: Automatic::new(store.clone(), config),
            store,
            past: HashSet::new(),
            followers: BTreeMap::new(),
            followed: BTreeMap::new(),
            reviews: FuturesUnordered::new(),
            unreadable: HashSet::new(),
        };
        watch.learn_the_past();
        Ok(watch)
    }

    /// Waits until there is something to show: news, or a transcript that cannot be read. Reviews
    /// only advance while this is awaited.
    pub async fn next(&mut self) -> Result<Vec<Result<News, ReadError>>, WatchError> {
        let mut found = Vec::new();
        while found.is_empty() {
            let due = self.followed.values().filter_map(Followed::due).min();
            tokio::select! {
                () = self.notifications.changed() => {}
                Some(()) = OptionFuture::from(due.map(tokio::time::sleep_until)) => {}
                Some(reviewed) = self.reviews.next() => {
                    self.followed.entry(reviewed?).and_modify(Followed::finish);
                }
            }
            for path in self.changed_transcripts()? {
                found.extend(self.read(path)?.map(Err));
            }
            for followed in self.followed.values_mut() {
                found.extend(followed.take_news(&self.store, &self.past)?.into_iter().map(Ok));
            }
            self.start_due_reviews();
        }
        Ok(found)
    }

    /// Recent transcripts are followed from here on, so that only what is appended is read again.
    fn learn_the_past(&mut self) {
        let since = Some(Timestamp::now() - RECENT);
        for path in transcript::find(&Search { since, ..self.search.clone() }) {
            let mut follower = Follower::new(&path, self.options.clone());
            let mut turns = follower.poll().map_or_default(|session| session.turns);
            turns.pop_if(|running| running.ending == Ending::Unfinished);
            self.past.extend(turns.into_iter().map(|turn| turn.key));
            self.followers.insert(path, follower);
        }
        let mut older = transcript::find(&self.search);
        older.retain(|path| !self.followers.contains_key(path));
        let outline = ReadOptions { detail: Detail::Outline, ..self.options.clone() };
        let sessions = older.par_iter().filter_map(|path| transcript::read(path, &outline).ok());
        self.past.par_extend(sessions.flat_map_iter(|session| session.branch()));
    }

    fn changed_transcripts(&mut self) -> notify::Result<Vec<PathBuf>> {
        let files = self.notifications.take()?.into_iter().flat_map(|path| match path.is_dir() {
            true => transcript::list(&path),
            false => vec![path],
        });
        let files: HashSet<PathBuf> = files.filter(|path| path.is_file()).collect();
        let is_ours =
            |path: &PathBuf| self.followers.contains_key(path) || self.search.admits(path);
        Ok(files.into_iter().filter(is_ours).collect())
    }

    /// Returns what went wrong, unless that was already reported.
    fn read(&mut self, path: PathBuf) -> Result<Option<ReadError>, StoreError> {
        let follower = (self.followers.entry(path.clone()))
            .or_insert_with(|| Follower::new(&path, self.options.clone()));
        let session = match follower.poll() {
            Ok(session) => Arc::new(session),
            // An agent has begun the file, or is rewriting it.
            Err(error) if error.is_no_transcript() => return Ok(None),
            Err(error) => return Ok(self.unreadable.insert(path).then_some(error)),
        };
        self.unreadable.remove(&path);
        // A mod keeps the record itself, and learns of a rewind before the transcript does.
        let has_new_turn = session.turns.iter().any(|turn| !self.past.contains(&turn.key));
        if has_new_turn && !self.store.is_attended(&session.id)? {
            self.store.record(&session)?;
        }
        let followed = self
            .followed
            .entry(session.id.clone())
            .or_insert_with(|| Followed::new(session.clone()));
        followed.update(session, &self.past);
        Ok(None)
    }

    fn start_due_reviews(&mut self) {
        for followed in self.followed.values_mut() {
            let Some(index) = followed.take_due() else { continue };
            let (store, automatic) = (self.store.clone(), self.automatic.clone());
            let session = followed.session.clone();
            let review = async move {
                // A mod reviews for less, as its model has the conversation cached.
                if !store.is_attended(&session.id)? {
                    automatic.review(&session, index).await?;
                }
                Ok(session.id.clone())
            };
            self.reviews.push(review.boxed_local());
        }
    }
}
