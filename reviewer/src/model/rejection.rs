//! What a provider's error means. Servers imitate each other's APIs but keep their own errors
//! (llama.cpp answers Anthropic's endpoint in its own envelope), so one reading serves them all.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::Value;

use super::{Fault, ModelError};

const QUOTE_CHARS: usize = 300;

const SPEND_CAPS: &[&str] = &[
    "insufficient_quota",
    "credit_balance",
    "credit balance",
    "spend_limit",
    "spend limit",
    "spending limit",
    "usage_limit",
    "usage limit",
    "billing_error",
    "quota exceeded. check your plan",
    "you've hit your",
];

/// The CLIs report these two kinds in words alone, with no status.
const SIGNED_OUT: &[&str] =
    &["not logged in", "run /login", "sign in again", "missing environment variable"];
const OUTAGES: &[&str] = &["connect", "high demand", "overloaded", "timed out"];

const OVERFLOWS: &[&str] = &[
    "prompt is too long",
    "request_too_large",
    "request too large",
    "context_length_exceeded",
    "exceed_context_size_error",
    "maximum context length",
    "maximum model length",
    "exceeds the context",
    "exceed context limit",
    "exceeds the available context",
    "ran out of room in the model's context window",
];

/// llama.cpp answers a request that it cannot parse with a 500.
const MALFORMED: &[&str] = &["json.exception", "failed to parse", "is required"];

static WINDOW: LazyLock<Regex> = LazyLock::new(|| {
    let lead = r"tokens > |tokens \(limit |context size \(|(?:context|model) length (?:is|of) ";
    Regex::new(&format!("(?:{lead})([0-9]+)")).expect("the pattern is valid")
});

#[derive(Debug, Default)]
pub struct Rejection {
    pub status: Option<u16>,
    /// The error's types and codes, which are steadier than its wording.
    pub codes: Vec<String>,
    pub message: String,
    pub retry_after: Option<Duration>,
    /// The provider's own verdict, where it gives one.
    pub should_retry: Option<bool>,
}

impl Rejection {
    pub fn from_text(status: Option<u16>, text: &str) -> Self {
        match serde_json::from_str(text) {
            Ok(body) => Self::from_json(status, &body),
            Err(_) => Self { status, message: text.to_owned(), ..Self::default() },
        }
    }

    pub fn from_json(status: Option<u16>, body: &Value) -> Self {
        let mut error = body;
        while !error["error"].is_null() {
            error = &error["error"];
        }
        let message =
            [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
        let codes = [&error["type"], &error["code"], &error["details"]["error_code"]];
        Self {
            status: status.or_else(|| error["code"].as_u64()?.try_into().ok()),
            codes: codes.into_iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            message: message.map_or_else(|| error.to_string(), str::to_owned),
            ..Self::default()
        }
    }

    pub fn fault(&self) -> Fault {
        // A long message goes on to quote the request, whose words mean nothing here.
        let words =
            format!("{} {:.QUOTE_CHARS$}", self.codes.join(" "), self.message).to_lowercase();
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let wait = Fault::RateLimited { retry_after: self.retry_after };
        match (self.status, self.should_retry) {
            _ if mentions(SPEND_CAPS) => Fault::Fatal,
            (Some(300..=399 | 401..=405 | 407), _) => Fault::Fatal,
            (None, _) if mentions(SIGNED_OUT) => Fault::Fatal,
            (status, _) if status == Some(413) || mentions(OVERFLOWS) => {
                let window = WINDOW.captures(&words).and_then(|found| found[1].parse().ok());
                Fault::Overflow { window }
            }
            (_, Some(false)) => Fault::Unanswered,
            (Some(429), _) => wait,
            (None, _) if mentions(OUTAGES) => Fault::Transient,
            (Some(500), None) if mentions(MALFORMED) => Fault::Unanswered,
            (Some(408 | 409 | 500 | 502..), _) | (_, Some(true)) => {
                self.retry_after.map_or(Fault::Transient, |_| wait)
            }
            _ => Fault::Unanswered,
        }
    }

    /// `source` is who answered, and `remedy` what to try if no question will work.
    pub fn into_error(self, source: &str, remedy: &str) -> ModelError {
        let fault = self.fault();
        let status = self.status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
        let cause = format!("{source} reported an error{status}: {}", quote(&self.message));
        let cause = cause.trim_end_matches([' ', ':', '.']);
        let next_step = match (fault, self.retry_after) {
            (Fault::Fatal, _) => format!(". {remedy}"),
            (Fault::RateLimited { .. }, Some(wait)) => format!(". Try again in {wait:.0?}."),
            _ => String::new(),
        };
        ModelError::new(fault, format!("{cause}{next_step}"))
    }

    /// For one request of a finished batch. No waiting or shrinking will change its answer.
    pub fn into_past_error(self, request: &str) -> ModelError {
        ModelError::new(Fault::Unanswered, format!("{request} failed: {}", quote(&self.message)))
    }
}

/// Someone else's words, made fit for one line of a terminal and for the store.
pub fn quote(text: &str) -> String {
    let safe = syk_prompt::mask(&syk_prompt::printable(text));
    let line = safe.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(QUOTE_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
