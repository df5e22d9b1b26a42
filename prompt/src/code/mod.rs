//! Source code as far as a conversation reveals it: net changes, and the blocks around them.

mod draft;
mod files;
mod listing;
mod outline;

pub(crate) use files::{ChangedFile, Fate, SeenText, changed_files, changed_source, seen_texts};
pub(crate) use listing::{Line, Listing, Mark};
pub(crate) use outline::{Block, declared_names, is_comment, is_keyword, outline};
