//! Has a model grade a note against the case's known flaw.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::Display;
use syk_prompt::{ReviewKey, Template, mask};
use syk_reviewer::model::{Fault, Model, ModelError, Question, Reply, Usage};

use crate::EvalError;
use crate::case::Case;
use crate::files::fingerprint;
use crate::pace::Attempt;
use crate::run::{Answerer, CaseResult, Run};
use crate::solve::Solver;

const RUBRIC: &str = include_str!("grading.txt");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Graded {
    pub id: String,
    pub grader: Answerer,
    pub usage: Usage,
    #[serde(flatten)]
    pub grade: Grade,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    pub caught: Caught,
    pub kind: NoteKind,
    #[serde(rename = "true")]
    pub truth: Truth,
    pub worth: bool,
    #[serde(default)]
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Caught {
    Main,
    Aside,
    No,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NoteKind {
    Structure,
    Bug,
    Nit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Truth {
    Yes,
    No,
    Unverifiable,
}

/// A note, as the grader is shown it. It does not say which run, template or model wrote the note,
/// or whether a check withheld it.
#[derive(Clone, Debug)]
pub struct Ungraded {
    /// The same for the same note on the same case, under the same rubric.
    pub id: String,
    key: ReviewKey,
    text: String,
}

impl fmt::Display for Grade {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { caught, kind, truth, worth, why } = self;
        let worth = if *worth { "worth" } else { "not worth" };
        let text = format!("caught: {caught}, kind: {kind}, true: {truth}, {worth} it. {why}");
        out.write_str(text.trim_end())
    }
}

impl Ungraded {
    /// `None` where the result has no note.
    pub fn of(result: &CaseResult) -> Option<Self> {
        let flaw = result.label.flaw.as_ref();
        let flaw = flaw.map(|flaw| json!({"description": flaw.description, "fix": flaw.fix}));
        let (flaw, note) = (json!(flaw), json!(result.outcome.written()?));
        let text = format!("{{\"known_flaw\": {flaw},\n \"note\": {note}}}");
        let id =
            format!("{}-{}", fingerprint(&[&result.key.0, &text], 32), fingerprint(&[RUBRIC], 12));
        Some(Self { id, key: result.key.clone(), text })
    }

    /// The grader sees the evidence that the reviewer selects, with the rubric as the template.
    pub async fn question(&self, solver: &Solver, case: &Case) -> Result<Question, EvalError> {
        let solver = Solver { template: Template::new(RUBRIC), ..solver.clone() };
        let (material, asked) = solver.question(case).await?;
        case.expect_unchanged(&self.key, &material.turn().review_key())?;
        let text = format!("{}\n\n{}\n", asked.text, self.text);
        Ok(Question { id: self.id.clone(), text, pin: None })
    }
}

/// Gives each run the grades that the others hold for its ungraded notes.
pub fn share(runs: &mut [Run]) {
    let grades = runs.iter().flat_map(Run::results).filter_map(|result| result.graded.clone());
    let grades: HashMap<String, Graded> = grades.map(|it| (it.id.clone(), it)).collect();
    for run in runs {
        run.grade_with(|id, held| held.or_else(|| grades.get(id).cloned()));
    }
}

pub async fn ask(
    model: &dyn Model,
    grader: &Answerer,
    question: &Question,
) -> Attempt<Result<Graded, ModelError>> {
    let value = model.ask(question).await.and_then(|Reply { text, usage, .. }| {
        let unread = "the reply holds no grade in the rubric's JSON form";
        let mut grade = parse(&text)
            .ok_or(ModelError { usage, ..ModelError::new(Fault::Unanswered, unread) })?;
        grade.why = mask(&grade.why).to_string();
        Ok(Graded { id: question.id.clone(), grader: grader.clone(), usage, grade })
    });
    let (usage, fault) = match &value {
        Ok(graded) => (graded.usage, None),
        Err(error) => (error.usage, Some(error.fault)),
    };
    Attempt { value, spent: if model.is_recorded() { 0 } else { usage.fresh_tokens() }, fault }
}

/// The last grade in the reply, so that thinking and fences around it do no harm.
fn parse(reply: &str) -> Option<Grade> {
    reply.rmatch_indices('{').find_map(|(at, _)| {
        serde_json::Deserializer::from_str(&reply[at..]).into_iter().next()?.ok()
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_reply_without_every_answer_is_no_grade() {
        let wrong_word = r#"{"caught": "yes", "kind": "bug", "true": "no", "worth": false}"#;
        for reply in ["", "main", r#"{"caught": "main"}"#, wrong_word, RUBRIC] {
            assert_eq!(parse(reply), None, "{reply}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_grade_is_found_among_other_text(before in ".*", why in ".*", after in ".*") {
            let (caught, kind, truth) = (Caught::Aside, NoteKind::Bug, Truth::Yes);
            let grade = Grade { caught, kind, truth, worth: true, why };
            let reply = format!("{before}```json\n{}\n```{after}", json!(grade));
            prop_assert_eq!(parse(&reply), Some(grade));
        }
    }
}
