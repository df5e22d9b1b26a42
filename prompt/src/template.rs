//! The question put to the reviewer, and the prompt made of it: evidence first, question last.

use crate::evidence::Evidence;
use crate::{Form, Subject, count_tokens};

/// The most tokens in a prompt, unless the user or the model's window says otherwise.
pub const DEFAULT_BUDGET: usize = 12_000;

/// A little more than code averages, so that the first layout seldom leaves room unused.
const BYTES_PER_TOKEN: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    question: String,
}

impl Template {
    pub fn shipped() -> Self {
        Self::new(include_str!("../template.txt"))
    }

    /// `text` is plain: it has no placeholders, and can speak of the evidence as lying above it.
    pub fn new(text: impl AsRef<str>) -> Self {
        Self { question: text.as_ref().trim().replace("\r\n", "\n") }
    }

    /// Twelve hex digits that change whenever the question does.
    pub fn hash(&self) -> String {
        blake3::hash(self.question.as_bytes()).to_hex()[..12].to_owned()
    }

    /// At most `budget` tokens, unless that is too few for the question and the barest evidence.
    pub fn render(&self, subject: &Subject, form: Form, budget: usize) -> String {
        let evidence = Evidence::gather(subject, form);
        let mut room = budget.saturating_mul(BYTES_PER_TOKEN).saturating_sub(self.question.len());
        loop {
            let shown = evidence.lay_out(room);
            let prompt = format!("{shown}{}", self.question);
            // No token is shorter than a byte, so a short prompt spares loading the tokenizer.
            if prompt.len() <= budget || room == 0 {
                return prompt;
            }
            let tokens = count_tokens(&prompt);
            if tokens <= budget {
                return prompt;
            }
            // Shrinks by the overshoot and a little more, so that few rounds are needed.
            let kept = budget as f64 / tokens as f64 * 0.95;
            room = (room.min(shown.len()) as f64 * kept) as usize;
        }
    }
}
