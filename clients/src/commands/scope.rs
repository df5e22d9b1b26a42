//! Which stored sessions a command is about.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use syk_reviewer::store::{Scope, SessionInfo, Store};
use syk_reviewer::{git, repository};

use crate::terminal;

#[derive(clap::Args)]
#[group(id = "scope", multiple = false)]
pub struct ScopeArgs {
    /// The session with this id, or the start of it
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    session: Option<String>,
    /// The repository that holds this folder [default: the current one, or outside one, all]
    #[arg(long, value_name = "DIR", visible_alias = "repository")]
    project: Option<PathBuf>,
    /// Every repository
    #[arg(long)]
    all: bool,
}

impl ScopeArgs {
    /// What the flags name, if any was given.
    pub fn named(&self) -> anyhow::Result<Option<Scope>> {
        let repository = self.project.as_deref().map(repository_of).transpose()?;
        let is_named = self.all || self.session.is_some() || repository.is_some();
        Ok(is_named.then(|| Scope {
            repository,
            id_prefix: self.session.clone(),
            ..Scope::default()
        }))
    }

    pub fn scope(&self) -> anyhow::Result<Scope> {
        if let Some(scope) = self.named()? {
            return Ok(scope);
        }
        let here = Path::new(".");
        let is_in_repository = git::repository_root(&absolute(here)?).is_some();
        let repository = is_in_repository.then(|| repository_of(here)).transpose()?;
        Ok(Scope { repository, ..Scope::default() })
    }

    /// Least recently active first.
    pub fn sessions(&self, store: &Store) -> anyhow::Result<Vec<SessionInfo>> {
        sessions(store, &self.scope()?)
    }

    /// Tells the user where there is none.
    pub fn latest(&self, store: &Store) -> anyhow::Result<Option<SessionInfo>> {
        let latest = self.sessions(store)?.pop();
        if latest.is_none() {
            terminal::remark("No session is stored here. `syk review` reads the latest one.");
        }
        Ok(latest)
    }
}

/// An id must pick out one session.
pub fn sessions(store: &Store, scope: &Scope) -> anyhow::Result<Vec<SessionInfo>> {
    let mut sessions = store.sessions(scope)?;
    if let Some(prefix) = &scope.id_prefix {
        if sessions.iter().any(|session| session.id == *prefix) {
            sessions.retain(|session| session.id == *prefix);
        }
        match sessions.len() {
            0 => bail!("no stored session's id starts with `{prefix}`"),
            1 => {}
            count => bail!("{count} sessions' ids start with `{prefix}`; give more of the id"),
        }
    }
    Ok(sessions)
}

/// Reads "7d", "12h", "2 weeks" or "2027-01-31" as a moment in the past.
pub fn moment(text: &str) -> Result<Timestamp, String> {
    let ago = |span: Span| ZonedDateTime::now().checked_sub(span.abs());
    let midnight = |date: Date| date.to_zoned_datetime(TimeZone::system());
    let zoned = text.parse().and_then(ago).or_else(|_| text.parse().and_then(midnight));
    let hint = "expected an age such as 12h, 7d or 2w, or a date such as 2027-01-31";
    zoned.map(|zoned| zoned.timestamp()).map_err(|_| hint.to_owned())
}

/// A folder that has been deleted still names its stored sessions.
pub fn absolute(folder: &Path) -> anyhow::Result<PathBuf> {
    let resolved = dunce::canonicalize(folder).or_else(|_| std::path::absolute(folder));
    let resolved = resolved.with_context(|| format!("cannot find {}", folder.display()))?;
    Ok(resolved.components().collect())
}

fn repository_of(folder: &Path) -> anyhow::Result<String> {
    Ok(repository::name(&absolute(folder)?.to_string_lossy()))
}
