//! What to make of a reply. Prompts alone stop neither invented notes nor repeated ones, so both
//! are checked here. Withholding a good note is the worse error, and every check leans to passing.

mod grounding;
mod names;
mod place;
mod repeat;
mod reply;
mod vocabulary;

use crate::{Check, Outcome, Subject};
pub use names::{Span, code_names, identifiers_of, spans};
pub use place::{locate, settler};
pub use repeat::repeats;
use reply::Reply;

pub fn judge(reply: &str, subject: &Subject) -> Outcome {
    match Reply::parse(reply) {
        Reply::Empty => Outcome::Failed("the model's reply held no answer".to_owned()),
        Reply::Refusal => Outcome::Failed("the model declined to review".to_owned()),
        Reply::Nothing => Outcome::Silent,
        Reply::Note(note) => match failed_check(&note, subject) {
            Some(check) => Outcome::Withheld(note, check),
            None => Outcome::Noted(note),
        },
    }
}

fn failed_check(note: &str, subject: &Subject) -> Option<Check> {
    let repeats_any = |notes: &[String]| notes.iter().any(|earlier| repeats(note, earlier));
    if !grounding::is_grounded(note, subject) {
        Some(Check::Ungrounded)
    } else if repeats_any(subject.dismissed) {
        Some(Check::Dismissed)
    } else {
        repeats_any(subject.shown).then_some(Check::Repeat)
    }
}
