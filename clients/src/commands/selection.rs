//! Which transcripts a command is about.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use jiff::Timestamp;
use syk_reviewer::transcript::{self, ReadOptions, Search, Warning};
use syk_reviewer::{Config, git};

use super::scope::{absolute, moment};
use crate::terminal;

#[derive(clap::Args)]
#[group(id = "selection")]
pub struct Selection {
    /// Transcripts, folders of them, or - for standard input [default: this project's latest]
    #[arg(value_name = "PATH", conflicts_with_all = ["all", "since", "project"])]
    paths: Vec<PathBuf>,
    /// Every session in the agents' own folders
    #[arg(long)]
    all: bool,
    /// The sessions active since then, such as 7d or 2027-01-31
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// The sessions of the project in this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct ReadArgs {
    /// Also read the turns that a rewind undid, or that a resume left off the conversation
    #[arg(long)]
    include_undone: bool,
}

pub struct Selected {
    pub path: PathBuf,
    /// Whether the user gave this very file, rather than a place to look.
    is_named: bool,
}

/// Reports the files that could not be read, while the rest go on.
#[derive(Default)]
pub struct Problems {
    pub has_bad_input: bool,
}

impl Selection {
    /// Never empty.
    pub fn transcripts(&self) -> anyhow::Result<Vec<Selected>> {
        let found = |path| Selected { path, is_named: false };
        let mut selected = Vec::new();
        for path in &self.paths {
            if path.is_dir() {
                let listed = transcript::list(path);
                ensure!(!listed.is_empty(), "found no transcripts in {}", path.display());
                selected.extend(listed.into_iter().map(found));
            } else {
                selected.push(Selected { path: path.clone(), is_named: true });
            }
        }
        if self.paths.is_empty() {
            selected.extend(self.search()?.into_iter().rev().map(found));
        }
        let mut seen = HashSet::new();
        selected.retain(|selected| seen.insert(selected.path.clone()));
        Ok(selected)
    }

    /// Newest first.
    fn search(&self) -> anyhow::Result<Vec<PathBuf>> {
        let wants_latest = !self.all && self.since.is_none() && self.project.is_none();
        let here = wants_latest.then_some(Path::new("."));
        let project = self.project.as_deref().or(here).map(absolute).transpose()?;
        let mut found = transcript::find(&Search { project: project.clone(), since: self.since });
        if wants_latest {
            // Agents are mostly started at the root, wherever the user stands now.
            if found.is_empty()
                && let Some(root) = project.as_deref().and_then(git::repository_root)
            {
                found = transcript::find(&Search { project: Some(root), since: None });
            }
            found.truncate(1);
        }
        if found.is_empty() {
            let folders: Vec<String> =
                transcript::folders().iter().map(|folder| folder.display().to_string()).collect();
            bail!(
                "found no saved session{} in {}; pass a transcript, or the folder that holds yours",
                project.map(|project| format!(" of {}", project.display())).unwrap_or_default(),
                folders.join(", "),
            );
        }
        Ok(found)
    }
}

impl ReadArgs {
    pub fn options(&self, config: &Config) -> ReadOptions {
        ReadOptions { include_undone: self.include_undone, ..config.read_options() }
    }
}

impl Problems {
    /// Fails if nothing was readable and no error has said so.
    pub fn ensure_explained(&self, readable: usize) -> anyhow::Result<()> {
        ensure!(readable > 0 || self.has_bad_input, "none of those files is a transcript");
        Ok(())
    }

    pub fn unreadable(&mut self, selected: &Selected, error: impl Display) {
        self.has_bad_input |= selected.is_named;
        if selected.is_named { terminal::error(error) } else { terminal::warn(error) }
    }
}

pub fn print_warnings(warnings: &[Warning]) {
    for Warning { file, line, problem } in warnings {
        let line = line.map_or_default(|line| format!(":{line}"));
        terminal::warn(format_args!("{}{line}: {problem}", file.display()));
    }
}
