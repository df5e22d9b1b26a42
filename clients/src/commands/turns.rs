//! `syk turns`.

use std::io::{self, Write};
use std::process::ExitCode;

use rayon::prelude::*;
use serde::Serialize;
use syk_prompt::{Project, mask, relative_path, triage};
use syk_reviewer::repository;
use syk_reviewer::transcript::{self, Detail, ReadOptions, Session, Warning};
use syk_reviewer::{Config, Home};

use super::BAD_INPUT;
use super::selection::{Problems, ReadArgs, Selected, Selection, print_warnings};
use crate::terminal::{self, BOLD, DIM, GOOD};

/// Transcripts are read this many at a time, which bounds memory while keeping their order.
const FILES_AT_ONCE: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    read: ReadArgs,
    /// One JSON object a line
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    file: &'a str,
    session: &'a str,
    turn: usize,
    prompt: &'a str,
    edited: Vec<&'a str>,
    review: bool,
    reason: String,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let config = Config::load(&Home::locate()?)?;
        let options = ReadOptions { detail: Detail::Outline, ..self.read.options(&config) };
        let transcripts = self.selection.transcripts()?;
        let (mut out, mut problems, mut readable) = (terminal::out(), Problems::default(), 0);
        for chunk in transcripts.chunks(FILES_AT_ONCE) {
            let outline =
                |selected: &Selected| self.outline(transcript::read(&selected.path, &options)?);
            let outlines: Vec<_> = chunk.par_iter().with_max_len(1).map(outline).collect();
            for (selected, outline) in chunk.iter().zip(outlines) {
                match outline {
                    Ok((text, warnings)) => {
                        print_warnings(&warnings);
                        out.write_all(&text)?;
                        readable += 1;
                    }
                    Err(error) => problems.unreadable(selected, error),
                }
            }
        }
        out.flush()?;
        problems.ensure_explained(readable)?;
        Ok(if problems.has_bad_input { BAD_INPUT.into() } else { ExitCode::SUCCESS })
    }

    fn outline(&self, session: Session) -> anyhow::Result<(Vec<u8>, Vec<Warning>)> {
        let project = repository::rules(session.project())?;
        let mut text = Vec::new();
        self.write_turns(&mut text, &session, &project)?;
        Ok((text, session.warnings))
    }

    fn write_turns(
        &self,
        out: &mut Vec<u8>,
        session: &Session,
        project: &Project,
    ) -> io::Result<()> {
        let file = session.file.to_string_lossy();
        if !self.json {
            let turns = terminal::counted(session.turns.len(), "turn");
            let undone = (session.undone > 0).then(|| format!(", {} undone", session.undone));
            let about = format!("{}, {turns}{}", session.agent, undone.unwrap_or_default());
            writeln!(out, "{BOLD}{}{BOLD:#} {DIM}({about}){DIM:#}", terminal::name(&file))?;
        }
        let width = terminal::width();
        for (index, turn) in session.turns.iter().enumerate() {
            let verdict = triage(turn, project);
            let row = Row {
                file: &file,
                session: &session.id,
                turn: index + 1,
                prompt: &mask(&turn.request),
                edited: turn.edited_paths(),
                review: verdict.is_ok(),
                reason: match verdict {
                    Err(skip) => skip.to_string(),
                    Ok(()) if turn.suspected.is_empty() => "source changed".to_owned(),
                    Ok(()) => "source changed, or a command seems to have changed it".to_owned(),
                },
            };
            if self.json {
                terminal::json_line(out, &row)?;
                continue;
            }
            let prompt = terminal::line(row.prompt, width.saturating_sub(6));
            let (style, verdict) = if row.review { (GOOD, "review") } else { (DIM, "skip") };
            writeln!(out, "{:>4}  {prompt}", row.turn)?;
            writeln!(out, "      {style}{verdict}: {}{style:#}", terminal::name(&row.reason))?;
            for path in row.edited {
                let path = relative_path(path, turn.project.as_deref());
                writeln!(out, "        {DIM}{}{DIM:#}", terminal::name(path))?;
            }
        }
        Ok(())
    }
}
