//! What a file is for, going by where it lies.

use strum::IntoStaticStr;

use super::conventions::{FileName, Level, folder_role};
use crate::path::{Place, is_secret_path};

/// Deeper than any real path. Each folder is judged by all those above it.
const DEEPEST_FOLDER: usize = 64;

/// Each is named as it reads in "only … changed".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
pub(crate) enum Role {
    #[strum(to_string = "source files")]
    Source,
    #[strum(to_string = "tests")]
    Test,
    #[strum(to_string = "docs")]
    Docs,
    #[strum(to_string = "lock files")]
    Lock,
    #[strum(to_string = "generated files")]
    Generated,
    #[strum(to_string = "vendored files")]
    Vendored,
    #[strum(to_string = "scratch files")]
    Scratch,
    #[strum(to_string = "the agent's own notes")]
    AgentNotes,
    #[strum(to_string = "assets")]
    Asset,
    #[strum(to_string = "files of secrets")]
    Secret,
    #[strum(to_string = "paths skipped by .syk.toml")]
    Excluded,
}

impl Role {
    pub(super) fn at(place: &Place, is_project_known: bool) -> Self {
        match place {
            Place::Inside(names) => Self::below_root(names),
            Place::Outside { path, shared } => match temporary_depth(&path.names) {
                // Any folder there may be the project.
                Some(depth) if !is_project_known && path.names.len() > depth + 1 => {
                    Self::below_root(&path.names[depth + 1..])
                }
                // A project that itself lives in a temporary folder has real neighbours there.
                Some(depth) if *shared <= depth => Self::Scratch,
                _ => Self::below_root(&path.names[*shared..]),
            },
        }
    }

    fn below_root(names: &[&str]) -> Self {
        let Some((name, folders)) = within_worktree(names).split_last() else {
            return Self::Source;
        };
        if is_secret_path(name) {
            return Self::Secret;
        }
        let lowercase = name.to_ascii_lowercase();
        let file = FileName::new(name, &lowercase);
        let by_folder = folders.iter().enumerate().take(DEEPEST_FOLDER).find_map(|(at, folder)| {
            Some((folder_role(folder, Level::within(&folders[..at]), &file)?, &folders[..at]))
        });
        match by_folder.unwrap_or_else(|| (file.role(Level::within(folders)), folders)) {
            (Self::Test, above) if file.is_kept_from_tests(above) => Self::Source,
            (role, _) => role,
        }
    }
}

/// Agents check out worktrees inside their own folders, and each is a project root again.
fn within_worktree<'a, 'b>(names: &'a [&'b str]) -> &'a [&'b str] {
    let holds_worktrees = |name: &&str| matches!(*name, "worktrees" | ".worktrees");
    match names.iter().rposition(holds_worktrees) {
        Some(at) if at + 2 < names.len() && names[..=at].iter().any(|it| it.starts_with('.')) => {
            &names[at + 2..]
        }
        _ => names,
    }
}

/// How many leading names make up the system's temporary folder, if the path lies in it.
fn temporary_depth(names: &[&str]) -> Option<usize> {
    match names {
        ["tmp" | "dev" | "$TMPDIR" | "${TMPDIR}", ..] => Some(1),
        ["var", "tmp", ..] => Some(2),
        ["var", "folders", ..] => Some(5),
        [drive, rest @ ..] if drive.ends_with(':') => {
            let is_temporary =
                |name: &&str| name.eq_ignore_ascii_case("temp") || name.eq_ignore_ascii_case("tmp");
            rest.iter().position(is_temporary).map(|at| at + 2)
        }
        _ => None,
    }
}
