//! One HTML file that needs nothing else. The template escapes every value, and the page's policy
//! allows its own style and script alone.

mod highlight;
mod notes;
mod timeline;

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use sha2::{Digest, Sha256};
use syk_reviewer::history::History;
use syk_reviewer::store::SessionInfo;

use super::{RECORDED, STALE, TITLE, caveats, clean, repository_title};
use crate::terminal::counted;

pub fn render(history: &History) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("counted", |count: u64, noun: &str| counted(count, noun));
    environment.add_global("labels", context! { stale => STALE, recorded => RECORDED });
    environment.add_template("note.html", include_str!("note.html"))?;
    environment.add_template("parts.html", include_str!("parts.html"))?;
    environment.add_template("page.html", include_str!("page.html"))?;

    let sessions = || history.sessions.iter().map(|session| &session.info);
    let repositories: BTreeSet<_> = sessions().map(|info| info.repository.as_deref()).collect();
    let agents: BTreeSet<_> = sessions().map(|info| info.agent.to_string()).collect();
    let states: BTreeSet<_> = history.shown().map(|shown| shown.listed.note.state.name()).collect();
    let day = |info: &SessionInfo| local(info.active, "%-d %b %Y");
    environment.get_template("page.html")?.render(context! {
        title => TITLE,
        version => env!("CARGO_PKG_VERSION"),
        style => inline(include_str!("style.css")),
        script => inline(include_str!("filters.js")),
        first_day => sessions().next().map(day),
        last_day => sessions().next_back().map(day),
        note_count => history.shown().count(),
        turn_count => history.outcomes().total(),
        outcomes => Serde(history.outcomes().named()),
        caveats => caveats(history),
        repositories => Vec::from_iter(repositories.into_iter().map(repository)),
        agents => Serde(agents),
        states => Serde(states),
        groups => notes::groups(history, &environment.get_template("note.html")?)?,
        chart => timeline::chart(history),
        sessions => timeline::sessions(history),
    })
}

/// A style or script of our own, with the hash by which the page's policy allows it.
fn inline(source: &str) -> Value {
    // A browser hashes the text after it has normalised line endings.
    let text = source.replace("\r\n", "\n");
    let hash = format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(&text)));
    context! { text => Value::from_safe_string(text), hash => Value::from_safe_string(hash) }
}

fn repository(path: Option<&str>) -> Value {
    context! { title => repository_title(path), path => clean(path.unwrap_or("unknown")) }
}

fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}
