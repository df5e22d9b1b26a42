//! The yes-or-no questions that are asked of each result.

use serde::Serialize;
use strum::VariantArray;
use syk_prompt::{Outcome, Skip};

use crate::checks::SHORT_NOTE_WORDS;
use crate::grade::{Caught, Grade, NoteKind, Truth};
use crate::run::CaseResult;
use crate::stats::Rate;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Caught,
    Mentioned,
    Named,
    NotesOnFlaws,
    NotesOnClean,
    Worth,
    True,
    Structural,
    Short,
    PlainProse,
    UserLanguage,
    WithheldWorth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Score {
    NotApplicable,
    Unscored,
    Scored(bool),
}

impl Metric {
    pub fn title(self) -> String {
        let title = match self {
            Self::Caught => "Known flaw is the main point",
            Self::Mentioned => "Known flaw is mentioned",
            Self::Named => "Its identifiers are named",
            Self::NotesOnFlaws => "Flaw cases with a note",
            Self::NotesOnClean => "Clean cases with a note",
            Self::Worth => "Notes worth the interruption",
            Self::True => "Notes borne out by the code",
            Self::Structural => "Notes about structure",
            Self::Short => return format!("Notes of at most {SHORT_NOTE_WORDS} words"),
            Self::PlainProse => "Notes in plain prose",
            Self::UserLanguage => "Notes in the user's language",
            Self::WithheldWorth => "Withheld notes that were worth it",
        };
        title.to_owned()
    }

    /// Whether a comparison should name the cases that moved.
    pub fn is_headline(self) -> bool {
        matches!(self, Self::Caught | Self::NotesOnClean)
    }

    pub(super) fn rate(self, results: &[&CaseResult]) -> Rate {
        Rate::of(self.scores(results).into_iter().filter_map(|score| match score {
            Score::NotApplicable => None,
            Score::Unscored => Some(None),
            Score::Scored(hit) => Some(Some(hit)),
        }))
    }

    /// One for each result.
    pub(super) fn scores(self, results: &[&CaseResult]) -> Vec<Score> {
        let mut scores: Vec<Score> = results.iter().map(|result| self.score(result)).collect();
        // A silent case is a miss without a grade, so before grading every scored case is a miss.
        let awaits_grading = results.iter().any(|result| result.note().is_some())
            && results.iter().all(|result| result.graded.is_none());
        if awaits_grading && matches!(self, Self::Caught | Self::Mentioned) {
            let applicable = scores.iter_mut().filter(|score| **score != Score::NotApplicable);
            applicable.for_each(|score| *score = Score::Unscored);
        }
        scores
    }

    fn score(self, result: &CaseResult) -> Score {
        let flaw = result.label.flaw.as_ref();
        let (spoke, checks) = (result.spoke(), result.checks);
        let has_note = spoke == Some(true);
        let graded = |test: fn(&Grade) -> bool| result.graded.as_ref().map(|it| test(&it.grade));
        let if_spoke = |hit: Option<bool>| if spoke? { hit } else { Some(false) };
        let (applies, hit) = match self {
            Self::Caught => (flaw.is_some(), if_spoke(graded(|it| it.caught == Caught::Main))),
            Self::Mentioned => (flaw.is_some(), if_spoke(graded(|it| it.caught != Caught::No))),
            Self::Named => (
                flaw.is_some_and(|flaw| !flaw.identifiers.is_empty()),
                if_spoke(checks.and_then(|it| it.names_identifiers)),
            ),
            Self::NotesOnFlaws => (flaw.is_some(), spoke),
            Self::NotesOnClean => (flaw.is_none(), spoke),
            Self::Worth => (has_note, graded(|it| it.worth)),
            Self::True => (has_note, graded(|it| it.truth == Truth::Yes)),
            Self::Structural => (has_note, graded(|it| it.kind == NoteKind::Structure)),
            Self::Short => (has_note, checks.map(|it| it.words <= SHORT_NOTE_WORDS)),
            Self::PlainProse => (has_note, checks.map(|it| it.plain_prose)),
            Self::UserLanguage => (
                has_note && result.label.user_language.is_some(),
                checks.and_then(|it| it.in_user_language),
            ),
            Self::WithheldWorth => {
                (matches!(result.outcome, Outcome::Withheld(..)), graded(|it| it.worth))
            }
        };
        if applies { hit.map_or(Score::Unscored, Score::Scored) } else { Score::NotApplicable }
    }
}

impl CaseResult {
    /// The note, if the user would have seen it.
    pub(super) fn note(&self) -> Option<&str> {
        self.outcome.written().filter(|_| self.spoke() == Some(true))
    }

    /// Whether the user would have seen a note. `None` where the reviewer gave no verdict.
    pub(super) fn spoke(&self) -> Option<bool> {
        match self.outcome {
            Outcome::Noted(_) => Some(true),
            Outcome::Failed(_) | Outcome::Skipped(Skip::Capped(_) | Skip::Unsent(_)) => None,
            Outcome::Silent | Outcome::Withheld(..) | Outcome::Skipped(_) => Some(false),
        }
    }
}
