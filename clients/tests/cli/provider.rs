//! An OpenAI-compatible server that answers as a test tells it to.

use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::support::{Ran, SYK, Sandbox, completion, run};

pub struct Provider {
    server: MockServer,
    prompts: Arc<Mutex<Vec<String>>>,
}

pub fn reply(text: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(completion(text))
}

pub fn refusal(status: u16, code: &str, message: &str) -> ResponseTemplate {
    let body = json!({"error": {"code": code, "type": code, "message": message}});
    ResponseTemplate::new(status).set_body_json(body)
}

impl Provider {
    /// `respond` is given the prompt, and how many came before it.
    pub async fn start(
        respond: impl Fn(&str, usize) -> ResponseTemplate + Send + Sync + 'static,
    ) -> Self {
        let (server, prompts) = (MockServer::start().await, Arc::<Mutex<Vec<String>>>::default());
        let log = prompts.clone();
        let answer = move |request: &Request| {
            let body: Value = request.body_json().unwrap();
            let prompt = body["messages"][0]["content"].as_str().unwrap();
            let mut log = log.lock().unwrap();
            log.push(prompt.to_owned());
            respond(prompt, log.len() - 1)
        };
        Mock::given(any()).respond_with(answer).mount(&server).await;
        Self { server, prompts }
    }

    pub async fn saying(text: &'static str) -> Self {
        Self::start(move |_, _| reply(text)).await
    }

    pub async fn slowly_silent(delay: Duration) -> Self {
        Self::start(move |_, _| reply("none").set_delay(delay)).await
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.server.uri())
    }

    pub fn prompts(&self) -> Vec<String> {
        self.prompts.lock().unwrap().clone()
    }

    pub fn calls(&self) -> usize {
        self.prompts.lock().unwrap().len()
    }

    /// `syk review` with this model.
    pub fn command(&self, sandbox: &Sandbox, arguments: &[&str]) -> Command {
        let mut command = sandbox.command(SYK);
        command
            .args(["review", "--model", "openai:mock", "--base-url", &self.url()])
            .args(arguments);
        command
    }

    pub fn review(&self, sandbox: &Sandbox, arguments: &[&str]) -> Ran {
        run(self.command(sandbox, arguments).arg("--json"), "")
    }
}
