//! SARIF 2.1.0, for code scanning and editors. Each repository is a run.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use syk_prompt::Outcome;
use syk_reviewer::history::{ExplainedNote, History, SessionHistory};

use super::{RECORDED, STALE, clean, is_recorded, markdown, model_title, state_title};
use crate::terminal::counted;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RULE: &str = "structural-workaround";
const ROOT: &str = "%SRCROOT%";
const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Default)]
struct Run {
    results: Vec<Value>,
    gaps: Vec<Value>,
}

pub fn render(history: &History) -> serde_json::Result<String> {
    let mut runs: BTreeMap<Option<&str>, Run> = BTreeMap::new();
    for session in &history.sessions {
        let run = runs.entry(session.info.repository.as_deref()).or_default();
        run.gaps.extend(gaps(session));
    }
    for explained in history.shown() {
        let run = runs.entry(explained.listed.session.repository.as_deref()).or_default();
        run.results.push(result(explained));
    }
    if runs.is_empty() {
        // Consumers refuse a log with no run, where an empty run clears their old alerts.
        runs.insert(None, Run::default());
    }
    let runs: Vec<Value> = runs.into_iter().map(|(repository, run)| run.json(repository)).collect();
    let log = json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": runs });
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

impl Run {
    fn json(self, repository: Option<&str>) -> Value {
        let mut root = json!({ "description": { "text": "The repository's root." } });
        if let Some(uri) = repository.and_then(file_uri) {
            root["uri"] = format!("{}/", uri.trim_end_matches('/')).into();
        }
        json!({
            "tool": { "driver": {
                "name": "syk",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": [{
                    "id": RULE,
                    "name": "StructuralWorkaround",
                    "shortDescription": { "text": "A change is held up by a workaround" },
                    "fullDescription": { "text":
                        "The change stays correct only through a workaround, such as state kept \
                         in step by hand, a required order of calls or a special case."
                    },
                    "help": { "text":
                        "A model wrote this note. Weigh it, then change the code or run \
                         `syk notes dismiss` with the note's id."
                    },
                    "properties": { "tags": ["maintainability"] },
                }],
            }},
            "originalUriBaseIds": { ROOT: root },
            "invocations": [{
                "executionSuccessful": self.gaps.is_empty(),
                "toolExecutionNotifications": self.gaps,
            }],
            "results": self.results,
        })
    }
}

fn result(ExplainedNote { listed, evidence, .. }: &ExplainedNote) -> Value {
    let note = &listed.note;
    let labels = [(listed.is_stale, STALE), (is_recorded(&note.review), RECORDED)];
    let labels = labels.iter().filter(|(applies, _)| *applies);
    let labels: String = labels.map(|(_, label)| format!(" ({label})")).collect();
    let text = format!("{}{labels}", note.text());
    let stands = note.state.is_standing();
    let suppression = (!stands).then(|| {
        json!({ "kind": "external", "status": "accepted", "justification": state_title(note.state) })
    });
    // Code scanning drops a result that has no file and line.
    let location = match &listed.location {
        Some(location) => Some(physical_location(&location.path, location.line)),
        None => evidence.diffs.first().map(|file| physical_location(&file.path, None)),
    };
    json!({
        "ruleId": RULE,
        "ruleIndex": 0,
        "level": if stands && !listed.is_stale { "warning" } else { "note" },
        "message": { "text": plain(&text), "markdown": literal_braces(&markdown::prose(&text)) },
        "locations": Vec::from_iter(location),
        "partialFingerprints": { "sykReview/v1": note.review.key },
        "suppressions": Vec::from_iter(suppression),
        "properties": {
            "id": note.id,
            "state": note.state.name(),
            "stale": listed.is_stale,
            "agent": listed.session.agent,
            "session": clean(&listed.session.id),
            "turn": note.turn,
            "model": model_title(&note.review),
            "recorded": is_recorded(&note.review),
        },
    })
}

/// The turns of which the results say nothing, though no model cleared them.
fn gaps(session: &SessionHistory) -> impl Iterator<Item = Value> {
    let failures = session.reviews.iter().filter_map(|(turn, review)| match &review.outcome {
        Outcome::Failed(cause) => Some(format!("the review of turn {turn} failed: {cause}")),
        _ => None,
    });
    let waiting = Some(session.waiting()).filter(|turns| *turns > 0);
    let waiting = waiting.map(|turns| format!("{} had no review yet", counted(turns, "turn")));
    failures.chain(waiting).map(|gap| {
        let text = format!("In session {}, {gap}", session.info.id);
        json!({ "level": "error", "message": { "text": plain(&text) } })
    })
}

fn physical_location(path: &str, line: Option<usize>) -> Value {
    let artifact = match file_uri(path) {
        Some(uri) => json!({ "uri": uri }),
        None => json!({ "uri": uri_path(path), "uriBaseId": ROOT }),
    };
    let region = json!({ "startLine": line.unwrap_or(1).max(1) });
    json!({ "physicalLocation": { "artifactLocation": artifact, "region": region } })
}

/// `None` for a relative path. A transcript's paths may be those of another platform.
fn file_uri(path: &str) -> Option<String> {
    let is_absolute = matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
    is_absolute.then(|| format!("file:///{}", uri_path(path).trim_start_matches('/')))
}

fn uri_path(path: &str) -> String {
    utf8_percent_encode(&clean(path).replace('\\', "/"), ESCAPED_IN_PATH).to_string()
}

/// Even a plain message takes `[text](address)` for a link.
fn plain(text: &str) -> String {
    literal_braces(&clean(text)).replace("](", "] (")
}

/// A message takes `{0}` for a placeholder.
fn literal_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
