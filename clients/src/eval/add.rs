//! `syk eval add`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;
use syk_evals::case::{self, Flaw, FlawKind};
use syk_prompt::TurnKey;
use syk_reviewer::{Config, Home, Store, transcript};

use super::cases::OWN_CASES;
use crate::commands::scope::ScopeArgs;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A transcript [default: that of the latest stored session]
    #[arg(conflicts_with = "scope")]
    file: Option<PathBuf>,
    #[command(flatten)]
    scope: ScopeArgs,
    /// The turn's number, from 1 [default: the last that a model reviewed]
    #[arg(long, value_name = "N")]
    turn: Option<NonZeroUsize>,
    /// What the reviewer should do on this turn
    #[arg(long, value_enum)]
    expect: Expect,
    /// What a note should point out [default: the note that the turn got]
    #[arg(long, value_name = "TEXT")]
    flaw: Option<String>,
    /// The change that would remove the flaw
    #[arg(long, value_name = "TEXT")]
    fix: Option<String>,
    /// The kind of flaw
    #[arg(long, default_value = "other", value_parser = flaw_kinds())]
    kind: FlawKind,
    /// A name that a good note would use; with several, any one will do
    #[arg(long = "identifier", value_name = "NAME")]
    identifiers: Vec<String>,
    /// The case's name [default: from the turn]
    #[arg(long)]
    id: Option<String>,
    /// The folder to write the case to [default: the one that `--cases own` reads]
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Expect {
    Note,
    None,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let home = Home::locate()?;
        let store = Store::open(&home)?;
        let session = transcript::read(&self.file(&store)?, &Config::load(&home)?.read_options())?;
        let branch: Vec<TurnKey> = session.turns.iter().map(|turn| turn.key.clone()).collect();
        let reviewed = store.reviews(&branch)?.into_iter().rfind(|(_, it)| it.call.is_some());
        let number = (self.turn.map(NonZeroUsize::get).or(reviewed.map(|(number, _)| number)))
            .context("no turn of that session has been reviewed; pick one with --turn")?;
        let count = terminal::counted(branch.len(), "turn");
        ensure!(number <= branch.len(), "there is no turn {number}: the session has {count}");
        let turns = &session.turns[..number];
        let turn = &turns[number - 1];
        ensure!(
            !turn.edits.is_empty() || !turn.suspected.is_empty(),
            "turn {number} changed no file; `syk turns` lists those that did"
        );

        let (own, earlier): (Vec<_>, Vec<_>) =
            store.notes(&branch[..number])?.into_iter().partition(|note| note.turn == number);
        let shown = earlier.iter().filter(|note| note.was_shown());
        let frozen = shown.map(|note| (note.turn - 1, note.text().to_owned())).collect();
        let flaw = self.flaw(own.last().map(|note| note.text()))?;
        let id = self.id.unwrap_or_else(|| format!("own-{}", &turn.review_key().0[..8]));
        let folder = self.to.map_or_else(|| home.private_folder(OWN_CASES), Ok)?;
        let file = case::save(&folder, &id, flaw, turns, frozen)?;

        let mut out = terminal::out();
        writeln!(out, "Saved turn {number} as {}", terminal::name(file.display()))?;
        out.flush()?;
        terminal::remark("It holds the session's requests and code, so read it before sharing it.");
        Ok(ExitCode::SUCCESS)
    }

    fn file(&self, store: &Store) -> anyhow::Result<PathBuf> {
        if let Some(file) = &self.file {
            return Ok(file.clone());
        }
        let stored = self.scope.sessions(store)?.into_iter().rev().filter_map(|it| it.file);
        (stored.map(PathBuf::from).find(|file| file.is_file()))
            .context("no stored session here still has its transcript; name a transcript file")
    }

    fn flaw(&self, note: Option<&str>) -> anyhow::Result<Option<Flaw>> {
        if self.expect == Expect::None {
            let describes_flaw =
                self.flaw.is_some() || self.fix.is_some() || !self.identifiers.is_empty();
            ensure!(!describes_flaw, "--flaw, --fix and --identifier go with --expect note");
            return Ok(None);
        }
        let description = (self.flaw.as_deref().or(note))
            .context("this turn got no note; say what one should point out with --flaw")?;
        Ok(Some(Flaw {
            kind: self.kind,
            description: description.to_owned(),
            fix: self.fix.clone(),
            identifiers: Flaw::any_of(self.identifiers.clone()),
        }))
    }
}

fn flaw_kinds() -> impl TypedValueParser<Value = FlawKind> {
    PossibleValuesParser::new(FlawKind::VARIANTS).try_map(|kind| kind.parse::<FlawKind>())
}
