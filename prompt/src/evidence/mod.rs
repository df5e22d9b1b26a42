//! Chooses what the reviewer gets to see. Sizes here are in bytes, which cost nothing to count;
//! the template checks the result in tokens.

mod changes;
mod conversation;
mod markup;
mod related;
mod shares;
mod view;

use crate::code::changed_source;
use crate::{Form, Project, Subject, Turn, mask, printable};
use changes::Code;
use markup::Tag;
use shares::{ALL_EDITS, DIFF_CONTEXT, DISPLAYED_DIFFS, SUSPECTED_EDITS};
use view::View;

pub(crate) struct Evidence<'a> {
    subject: Subject<'a>,
    form: Form,
    code: Code<'a>,
}

impl<'a> Evidence<'a> {
    pub fn gather(subject: &Subject<'a>, form: Form) -> Self {
        Self { subject: *subject, form, code: Code::gather(subject, form) }
    }

    /// Lays out about `room` bytes. Code gets all that the words around it leave.
    pub fn lay_out(&self, room: usize) -> String {
        let Self { subject, form, .. } = self;
        let (requests, closing) = match form {
            Form::Standalone => {
                (conversation::requests(subject, room), conversation::closing(subject, room))
            }
            Form::Appended => Default::default(),
        };
        let opening = self.lead() + &requests;
        let spare = ALL_EDITS.of(room).saturating_sub(self.code.diff_size());
        let for_commands = spare.max(SUSPECTED_EDITS.of(room));
        let rest = [
            conversation::suspected_edits(subject, *form, for_commands),
            closing,
            // The host's conversation lacks a subagent's entries, and which intent still stands.
            conversation::claims(subject, room),
            conversation::guidance(subject, room),
            conversation::notes(Tag::NotesAlreadyShown, subject.shown, room),
            conversation::notes(Tag::NotesDismissed, subject.dismissed, room),
        ]
        .concat();
        let code = self.code.lay_out(room, opening.len() + rest.len());
        [opening, code, rest].concat()
    }

    /// Always comes first, so that no prompt starts with a slash and is taken for a command.
    fn lead(&self) -> String {
        let turns = match self.subject.turns.len() {
            0 | 1 => "latest turn".to_owned(),
            count => format!("latest {count} turns, taken as one"),
        };
        match self.form {
            Form::Standalone => format!(
                "Under review is a coding agent's {turns}. Below are what the user asked for and \
                 what the agent changed. This is a selection, and code outside it is unseen.\n\n"
            ),
            Form::Appended => format!(
                "Under review is the agent's {turns}. Whatever the conversation above does not \
                 show of it follows here.\n\n"
            ),
        }
    }
}

/// One source file's net change, for showing beside a note.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct FileDiff {
    pub path: String,
    /// Unified-diff hunks, masked and printable. Empty if the change was not recorded.
    pub diff: String,
}

/// The net changes to source files, cut to a size that suits a page.
pub fn file_diffs(turns: &[Turn], project: &Project) -> Vec<FileDiff> {
    let files = changed_source(turns, project);
    let mut views: Vec<View> = files.iter().map(|file| View::of(&file.listings)).collect();
    view::reveal_fairly(&mut views, DISPLAYED_DIFFS, |listing| listing.changes(DIFF_CONTEXT));
    let diffs = files.iter().zip(&views).map(|(file, view)| FileDiff {
        path: printable(&file.path),
        diff: mask(&printable(&view.text())),
    });
    diffs.collect()
}
