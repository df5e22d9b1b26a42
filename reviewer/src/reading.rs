//! A running conversation as its transcript has it, less what the host says was undone.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use syk_prompt::{Ending, Turn, TurnKey};

use crate::transcript::{Follower, ReadError, ReadOptions, Session, stamp};

pub const NO_TRANSCRIPT: &str = "this session keeps no transcript";

/// Hosts write a turn's last rows up to half a second after they report the turn's end.
const LAG: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(10);

pub struct Reading {
    session: String,
    file: PathBuf,
    follower: Follower,
    /// As it was just before the last reading.
    stamp: Option<String>,
    /// Holds until a turn ends, which brings the transcript up to date with any rewind.
    start: Start,
}

/// Where in its transcript a conversation stood when it was opened.
pub enum Start {
    Empty,
    After(TurnKey),
    AtEnd,
}

impl Start {
    /// How many of these turns were live.
    pub fn kept(&self, branch: &[TurnKey]) -> usize {
        match self {
            Self::Empty => 0,
            Self::After(last) => {
                branch.iter().position(|turn| turn == last).map_or(branch.len(), |index| index + 1)
            }
            Self::AtEnd => branch.len(),
        }
    }
}

impl Reading {
    pub fn new(session: &str, file: PathBuf, options: ReadOptions, start: Start) -> Self {
        let follower = Follower::new(&file, options);
        Self { session: session.to_owned(), file, follower, stamp: None, start }
    }

    pub fn has_changed(&self) -> bool {
        stamp(&self.file) != self.stamp
    }

    pub fn now(&mut self) -> Result<Session, ReadError> {
        self.stamp = stamp(&self.file);
        let mut session = self.follower.poll()?;
        session.id.clone_from(&self.session);
        session.turns.truncate(self.start.kept(&session.branch()));
        Ok(session)
    }

    /// The session once the transcript holds the turn's end, or as it stands when the wait is over.
    pub fn through(
        &mut self,
        turn: Option<&TurnKey>,
        answer: Option<&str>,
        is_in_vain: impl Fn() -> bool,
    ) -> Result<Session, ReadError> {
        self.start = Start::AtEnd;
        let deadline = Instant::now() + LAG;
        loop {
            let session = self.now();
            if session.as_ref().is_ok_and(|session| holds_end(session, turn, answer)) {
                return session;
            }
            while !self.has_changed() {
                if Instant::now() > deadline || is_in_vain() {
                    return session;
                }
                std::thread::sleep(POLL);
            }
            if Instant::now() > deadline {
                return self.now();
            }
        }
    }
}

/// The turn and those after it. Only the last, where the host named none that the transcript has:
/// work that an agent begins unprompted extends the latest turn.
pub fn since<'a>(session: &'a Session, turn: Option<&TurnKey>) -> &'a [Turn] {
    let named = session.turns.iter().rposition(|it| Some(&it.key) == turn);
    &session.turns[named.unwrap_or(session.turns.len().saturating_sub(1))..]
}

fn holds_end(session: &Session, turn: Option<&TurnKey>, answer: Option<&str>) -> bool {
    let closing_line = answer.and_then(|answer| answer.trim().lines().last());
    let has_ended = |turn: &Turn| match (&turn.ending, closing_line) {
        (Ending::Answered(text), Some(line)) => text.contains(line),
        (ending, _) => *ending != Ending::Unfinished,
    };
    let turns = since(session, turn);
    let is_found = turn.is_none() || turns.first().map(|it| &it.key) == turn;
    is_found && turns.iter().any(has_ended)
}
