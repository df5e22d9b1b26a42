//! Pure judgment: what a turn is, whether it deserves a review, what to ask, and what to make of
//! the reply. Nothing here touches a file, a clock, a process or the network.

mod claim;
mod code;
mod evidence;
mod outcome;
mod path;
mod subject;
mod template;
mod text;
mod trigger;
mod turn;
mod verdict;

pub use claim::{Claim, Intent, LedgerEntry, LedgerKind};
pub use evidence::{FileDiff, file_diffs};
pub use outcome::{Check, Location, Outcome, Skip};
pub use path::{is_secret_path, relative_path};
pub use subject::{Form, Subject};
pub use template::{DEFAULT_BUDGET, Template};
pub use text::{count_tokens, mask, printable};
pub use trigger::{InvalidGlob, Project, triage};
pub use turn::{
    Before, Change, Edit, Ending, Excerpt, Hunk, Origin, ReviewKey, SuspectedEdit, Turn, TurnKey,
};
pub use verdict::{Span, code_names, identifiers_of, judge, locate, repeats, settler, spans};
