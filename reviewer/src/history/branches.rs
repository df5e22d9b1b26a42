//! Which session each turn counts under.

use std::collections::{BTreeMap, HashSet};

use syk_prompt::TurnKey;

use crate::store::{Note, Result, Review, SessionInfo, Store};

pub struct Branch<'a> {
    pub session: &'a SessionInfo,
    pub turns: Vec<TurnKey>,
    /// For each turn, whether it counts here.
    owned: Vec<bool>,
}

impl<'a> Branch<'a> {
    /// The branches that own a turn, least recently active first.
    pub fn all(store: &Store, sessions: &'a [SessionInfo]) -> Result<Vec<Self>> {
        let mut sessions: Vec<&SessionInfo> = sessions.iter().collect();
        sessions.sort_by_key(|session| (session.active, &session.id));
        let mut taken = HashSet::new();
        let mut branches = Vec::new();
        for session in sessions.into_iter().rev() {
            let turns = store.branch(&session.id)?;
            let owned: Vec<bool> = turns.iter().map(|turn| taken.insert(turn.clone())).collect();
            if owned.contains(&true) {
                branches.push(Self { session, turns, owned });
            }
        }
        branches.reverse();
        Ok(branches)
    }

    /// Takes a turn's number, from 1.
    pub fn owns(&self, turn: usize) -> bool {
        self.owned[turn - 1]
    }

    pub fn owned_turns(&self) -> usize {
        self.owned.iter().filter(|is_owned| **is_owned).count()
    }

    pub fn notes(&self, store: &Store) -> Result<Vec<Note>> {
        Ok(store.notes(&self.turns)?.into_iter().filter(|note| self.owns(note.turn)).collect())
    }

    pub fn latest_reviews(&self, store: &Store) -> Result<Vec<(usize, Review)>> {
        let mut reviews = store.reviews(&self.turns)?;
        reviews.sort_by_key(|(_, review)| review.finished);
        let latest = BTreeMap::from_iter(reviews);
        Ok(latest.into_iter().filter(|(turn, _)| self.owns(*turn)).collect())
    }
}
