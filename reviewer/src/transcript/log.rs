//! Turns under construction: their keys, the branch that they form, and the subagents they launch.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};
use std::path::Path;

use jiff::Timestamp;
use syk_prompt::{Origin, Turn, TurnKey};

use super::paths;
use super::work::{Effect, Work};

/// Stands for the request of work whose prompt was lost, or was given in another file.
pub const NO_PROMPT: &str = "[no prompt in this file]";
/// Stands for a request that has no text.
pub const IMAGE_ONLY: &str = "[image]";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TurnId(usize);

#[derive(Clone)]
pub struct Opening {
    pub id: Id,
    pub request: String,
    pub cwd: Option<String>,
    pub started: Option<Timestamp>,
}

#[derive(Clone)]
pub enum Id {
    /// The prompt's own id, which copies of the turn keep and no other turn has.
    Unique(String),
    /// Anything that copies share. The key also takes in the request and all earlier ones.
    Hint(String),
}

#[derive(Clone)]
pub struct Draft {
    /// All but what `work` holds.
    pub turn: Turn,
    pub work: Work,
    pub follows: Option<TurnId>,
}

/// A task handed to a subagent.
#[derive(Clone)]
pub struct Launch {
    pub turn: TurnId,
    pub at: Option<Timestamp>,
    pub task: String,
    /// The subagent's work as the main transcript has it. Its own file is fuller.
    pub retold: Work,
    /// Whether the host counted edits by the subagent.
    pub edited: bool,
}

#[derive(Clone, Default)]
pub struct Log {
    pub session: Option<String>,
    pub provider: Option<String>,
    /// The last turn of the live branch, which the next turn follows.
    pub tip: Option<TurnId>,
    /// For a subagent's log: what the transcript that launched it may call it, surest first.
    pub aliases: Vec<String>,
    drafts: Vec<Draft>,
    keys: HashSet<TurnKey>,
    launches: Vec<Launch>,
    /// The launches that go by each name. A subagent that is given more work has several.
    named: HashMap<String, Vec<usize>>,
}

impl Log {
    pub fn open(&mut self, opening: Opening) -> TurnId {
        let Opening { id, request, cwd, started } = opening;
        let previous = self.tip.map(|tip| &self[tip].turn);
        let derive = |hint: &str| {
            let parts = [previous.map_or("", |turn| &turn.key.0), hint, &request];
            TurnKey(blake3::hash(parts.join("\0").as_bytes()).to_hex()[..32].to_owned())
        };
        let mut key = match id {
            Id::Unique(id) => TurnKey(id),
            Id::Hint(hint) => derive(&hint),
        };
        if self.keys.contains(&key) {
            key = derive(&format!("{} {}", key.0, self.drafts.len()));
        }
        // An agent that went into a subfolder is still in the same project.
        let project = match (previous.and_then(|turn| turn.project.as_ref()), cwd) {
            (Some(project), Some(cwd)) if !paths::is_within(&cwd, project) => Some(cwd),
            (project, cwd) => project.cloned().or(cwd),
        };
        self.keys.insert(key.clone());
        let turn = Turn { key, project, started, request, ..Turn::default() };
        self.drafts.push(Draft { turn, work: Work::default(), follows: self.tip });
        *self.tip.insert(TurnId(self.drafts.len() - 1))
    }

    /// Keys a turn by an id that came after its prompt, unless another turn has that id.
    pub fn identify(&mut self, turn: TurnId, id: &str) {
        let key = TurnKey(id.to_owned());
        if self.keys.insert(key.clone()) {
            self[turn].turn.key = key;
        }
    }

    /// Hosts record some messages twice, and the same words said twice add nothing.
    pub fn interject(&mut self, turn: TurnId, message: String) {
        const LOOK_BACK: usize = 32;
        let said = &mut self[turn].turn.interjections;
        if !message.is_empty() && !said.iter().rev().take(LOOK_BACK).any(|it| *it == message) {
            said.push(message);
        }
    }

    pub fn turns_since(&mut self, count: usize) -> impl Iterator<Item = &mut Turn> {
        self.drafts.iter_mut().skip(count).map(|draft| &mut draft.turn)
    }

    /// The live turns, newest first.
    pub fn branch(&self) -> impl Iterator<Item = TurnId> {
        std::iter::successors(self.tip, |&turn| self[turn].follows)
    }

    pub fn count(&self) -> usize {
        self.drafts.len()
    }

    pub fn launch(&mut self, turn: TurnId, at: Option<Timestamp>, task: String) -> usize {
        let launch = self.launches.len();
        self.name_launch(launch, &task);
        self.launches.push(Launch { turn, at, task, retold: Work::default(), edited: false });
        launch
    }

    pub fn name_launch(&mut self, launch: usize, name: &str) {
        let launches = self.named.entry(name.to_owned()).or_default();
        if launches.last() != Some(&launch) {
            launches.push(launch);
        }
    }

    pub fn launch_named(&self, name: &str) -> Option<usize> {
        self.named.get(name)?.last().copied()
    }

    pub fn latest_launch(&self, turn: TurnId) -> Option<usize> {
        self.launches.last().filter(|launch| launch.turn == turn).map(|_| self.launches.len() - 1)
    }

    pub fn launch_mut(&mut self, launch: usize) -> &mut Launch {
        &mut self.launches[launch]
    }

    /// Credits each subagent's work to the turn that launched it.
    pub fn absorb(&mut self, mut subagents: Vec<Self>) {
        let mut found = HashSet::new();
        // By age, so that a subagent comes before those that it launched in its turn.
        subagents.sort_by_key(|log| log.drafts.first().map(|draft| draft.turn.started));
        for subagent in subagents {
            let task = subagent.drafts.first().map(|draft| &draft.turn.request);
            let mut names = subagent.aliases.iter().chain(task);
            let launches = names.find_map(|name| self.named.get(name)).cloned().unwrap_or_default();
            let mut credited = None;
            for draft in subagent.drafts {
                let started = draft.turn.started;
                let launch = last_begun(&launches, started, |&launch| self.launches[launch].at);
                let launch = launch.map(|index| launches[index]);
                let running =
                    || last_begun(&self.drafts, started, |it| it.turn.started).map(TurnId);
                let turn = launch.map(|launch| self.launches[launch].turn).or_else(running);
                // A forked subagent's file begins with a copy of this conversation.
                if let Some(turn) = turn.filter(|_| !self.keys.contains(&draft.turn.key)) {
                    self[turn].work.delegate(draft.work);
                    found.extend(launch);
                    credited = Some(turn);
                }
            }
            let Some(turn) = credited else { continue };
            let first = self.launches.len();
            self.launches.extend(subagent.launches.into_iter().map(|it| Launch { turn, ..it }));
            for (name, launches) in subagent.named {
                self.named.entry(name).or_default().extend(launches.iter().map(|it| first + it));
            }
        }
        for (index, launch) in std::mem::take(&mut self.launches).into_iter().enumerate() {
            let Launch { turn, at, task, mut retold, edited } = launch;
            if !found.contains(&index) {
                if edited && !retold.has_changes() {
                    retold.add(at, [Effect::suspected(task, Origin::Subagent, Vec::new())]);
                }
                self[turn].work.delegate(retold);
            }
        }
    }

    /// The recorded id, or else one that stays the same as the session grows.
    pub fn session_id(&self, file: &Path) -> String {
        let first_key = || self.drafts.first().map(|draft| draft.turn.key.0.clone());
        let name = || file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.session.clone().or_else(first_key).unwrap_or_else(name)
    }

    /// The turns, oldest first, and how many are off the live branch.
    pub fn into_turns(self, include_undone: bool) -> (Vec<Turn>, usize) {
        let live: HashSet<_> = self.branch().collect();
        let undone = self.drafts.len() - live.len();
        let drafts = self.drafts.into_iter().enumerate();
        let kept = drafts.filter(|(index, _)| include_undone || live.contains(&TurnId(*index)));
        (kept.map(|(_, draft)| draft.work.into_turn(draft.turn)).collect(), undone)
    }
}

/// The last of `items` begun by `time`, or else the first. With no time to go by, the last.
fn last_begun<T>(
    items: &[T],
    time: Option<Timestamp>,
    began: impl Fn(&T) -> Option<Timestamp>,
) -> Option<usize> {
    let begun = items.partition_point(|item| time.is_none() || began(item) <= time);
    (!items.is_empty()).then_some(begun.saturating_sub(1))
}

impl Index<TurnId> for Log {
    type Output = Draft;

    fn index(&self, turn: TurnId) -> &Draft {
        &self.drafts[turn.0]
    }
}

impl IndexMut<TurnId> for Log {
    fn index_mut(&mut self, turn: TurnId) -> &mut Draft {
        &mut self.drafts[turn.0]
    }
}
