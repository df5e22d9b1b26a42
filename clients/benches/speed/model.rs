//! A mock model on loopback with a fixed latency.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::json;
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers};

use crate::measure::Cost;
use crate::support::Sandbox;

pub struct Model(MockServer);

impl Model {
    pub fn start(latency: Duration) -> Self {
        let respond = move |request: &Request| {
            let message = json!({"content": reply(&String::from_utf8_lossy(&request.body))});
            let body = json!({"choices": [{"message": message, "finish_reason": "stop"}]});
            ResponseTemplate::new(200).set_body_json(body).set_delay(latency)
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let server = MockServer::builder().disable_request_recording().start().await;
            Mock::given(matchers::any()).respond_with(respond).mount(&server).await;
            Self(server)
        })
    }

    pub fn review(&self, sandbox: &Sandbox, transcripts: &Path, jobs: usize) -> Cost {
        let (url, jobs) = (format!("--base-url={}/v1", self.0.uri()), format!("--jobs={jobs}"));
        let path = transcripts.to_str().unwrap();
        Cost::of_syk(sandbox, &["review", path, "--json", "--yes", "-m=openai:mock", &url, &jobs])
    }
}

/// A note on every tenth turn of a generated session, and silence on all else.
pub fn reply(prompt: &str) -> String {
    static TENTH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\+cached_total_(\d*9) =").unwrap());
    match TENTH.captures(prompt).map(|found| found.extract()) {
        Some((_, [turn])) => format!(
            "`cached_total_{turn}` in module_{turn}.py repeats what `price_{turn}_0` computes, so \
             it goes stale whenever a line changes. Derive it from the order."
        ),
        None => "none".to_owned(),
    }
}
