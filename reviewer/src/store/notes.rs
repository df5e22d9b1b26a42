//! Notes, what they were about, and what became of them.

use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use syk_prompt::{FileDiff, Location, Outcome, TurnKey};

use super::column::{Json, json, turn_number};
use super::{Result, Review, Store, execute, select};

pub type NoteId = i64;

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub id: NoteId,
    /// The turn's number on the branch that was asked about, from 1.
    pub turn: usize,
    pub state: NoteState,
    pub review: Review,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum NoteState {
    Open,
    Sent,
    Dismissed(Dismissal),
    /// A later note took its place.
    Superseded,
    /// A later review of the same code found nothing.
    Resolved,
    /// A check stopped it, so it was never shown.
    Withheld,
}

/// What the user did with a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Sent,
    Dismissed(Dismissal),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Dismissal {
    #[default]
    Unexplained,
    NotUseful,
    Intended,
}

/// Kept beside a note, because agents delete their old transcripts. Masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The folder that the paths here are relative to.
    pub project: Option<String>,
    pub request: String,
    pub diffs: Vec<FileDiff>,
    pub location: Option<Location>,
}

/// All that one call to a model adds to the store.
pub struct Finding {
    pub review: Review,
    /// Present where the review wrote a note.
    pub evidence: Option<Evidence>,
    pub repository: Option<String>,
    /// The earlier notes that this review supersedes or resolves.
    pub settles: Vec<NoteId>,
    /// The reviews that stand for the earlier turns that this one covered.
    pub joined: Vec<Review>,
}

impl Note {
    pub fn text(&self) -> &str {
        self.review.outcome.written().unwrap_or_default()
    }

    pub fn was_shown(&self) -> bool {
        self.state != NoteState::Withheld
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let review = Review::from_row(row)?;
        let state = match (&review.outcome, json(row, "action")?, json(row, "settled_by")?) {
            (Outcome::Withheld(..), ..) => NoteState::Withheld,
            (_, Some(Action::Dismissed(why)), _) => NoteState::Dismissed(why),
            (_, Some(Action::Sent), _) => NoteState::Sent,
            (_, None, Some(Outcome::Noted(_))) => NoteState::Superseded,
            (_, None, Some(_)) => NoteState::Resolved,
            (_, None, None) => NoteState::Open,
        };
        Ok(Self { id: row.get("note")?, turn: turn_number(row)?, state, review })
    }
}

impl NoteState {
    /// Whether, as far as anyone has said, the concern still holds.
    pub fn is_standing(self) -> bool {
        matches!(self, Self::Open | Self::Sent)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Finding {
    pub(super) fn insert(&self, db: &Connection) -> rusqlite::Result<()> {
        for joined in &self.joined {
            joined.insert(db)?;
        }
        let review = self.review.insert(db)?;
        if let Some(evidence) = &self.evidence {
            let sql = "INSERT INTO notes (review, repository, evidence) VALUES (?, ?, ?)";
            execute(db, sql, params![review, self.repository, Json(evidence)])?;
        }
        // By way of `notes`, since the user may have had one forgotten while the model thought.
        let sql = "INSERT INTO settlements
                   SELECT id, ? FROM notes WHERE id IN (SELECT value FROM json_each(?))";
        execute(db, sql, params![review, Json(&self.settles)]).map(drop)
    }
}

impl Store {
    /// Stores a finding that needed no job, such as a note frozen in an eval case.
    pub fn add_finding(&self, finding: &Finding) -> Result<()> {
        self.write(|db| finding.insert(db))
    }

    /// The branch's notes, withheld ones too, in turn order.
    pub fn notes(&self, branch: &[TurnKey]) -> Result<Vec<Note>> {
        let sql = "
            SELECT branch.key AS position, notes.id AS note, action, reviews.*, (
                SELECT later.outcome
                FROM settlements CROSS JOIN reviews AS later ON later.id = settlements.review
                WHERE settlements.note = notes.id
                  AND +later.turn IN (SELECT value FROM json_each(?1))
            ) AS settled_by
            FROM json_each(?1) AS branch
            CROSS JOIN reviews ON reviews.turn = branch.value
            CROSS JOIN notes ON notes.review = reviews.id
            ORDER BY position, note";
        self.read(|db| select(db, sql, [Json(branch)], Note::from_row))
    }

    /// The notes that these turns' reviews superseded or resolved.
    pub(crate) fn settled_by(&self, turns: &[TurnKey]) -> Result<Vec<NoteId>> {
        let sql = "SELECT note FROM json_each(?) AS turns
                   CROSS JOIN reviews ON turn = turns.value
                   CROSS JOIN settlements ON review = reviews.id";
        self.read(|db| select(db, sql, [Json(turns)], |row| row.get(0)))
    }

    pub fn evidence(&self, note: NoteId) -> Result<Option<Evidence>> {
        let sql = "SELECT evidence FROM notes WHERE id = ?";
        Ok(self.read(|db| select(db, sql, [note], |row| json(row, "evidence")))?.pop())
    }

    /// The text of the notes dismissed in a repository, oldest first.
    pub fn dismissed(&self, repository: Option<&str>) -> Result<Vec<String>> {
        let sql = "SELECT action, outcome FROM notes JOIN reviews ON reviews.id = notes.review
                   WHERE repository IS ? AND action IS NOT NULL ORDER BY notes.id";
        let dismissed_text = |row: &Row| {
            Ok(match (json(row, "action")?, json(row, "outcome")?) {
                (Action::Dismissed(_), Outcome::Noted(text)) => Some(text),
                _ => None,
            })
        };
        let texts = self.read(|db| select(db, sql, [repository], dismissed_text))?;
        Ok(texts.into_iter().flatten().collect())
    }

    /// `None` restores the note. Says whether a shown note has this id.
    pub fn act_on_note(&self, note: NoteId, action: Option<Action>) -> Result<bool> {
        let sql = "UPDATE notes SET action = ? FROM reviews
                   WHERE notes.id = ? AND reviews.id = review AND outcome -> 'noted' IS NOT NULL";
        self.write(|db| execute(db, sql, params![action.map(Json), note])).map(|rows| rows > 0)
    }
}
