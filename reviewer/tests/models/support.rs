use std::ffi::OsStr;
use std::sync::Arc;

use serde_json::{Value, json};
use syk_reviewer::model::{self, Connection, Environment, Model, ModelError, Question, Reply};
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers};

pub const KEY: &str = "plain-words-that-no-pattern-would-mask";
pub const PROMPT: &str = "Is this change held up by a workaround?";

pub type Answer = Result<Reply, ModelError>;

pub fn question(id: &str) -> Question {
    Question { id: id.to_owned(), text: PROMPT.to_owned(), pin: None }
}

/// Cut off from the developer's own keys, addresses and programs.
pub fn with_only<const N: usize>(variables: [(&str, &dyn AsRef<OsStr>); N]) -> Connection {
    let variables = variables.map(|(name, value)| (name.to_owned(), value.as_ref().to_owned()));
    Connection { environment: Environment::Only(variables.into()), ..Connection::default() }
}

pub fn at(address: &str) -> Connection {
    let keys = with_only([("ANTHROPIC_API_KEY", &KEY), ("OPENAI_API_KEY", &KEY)]);
    Connection { base_url: Some(format!("{address}/v1")), ..keys }
}

pub fn connect(spec: &str, connection: &Connection) -> Result<Arc<dyn Model>, ModelError> {
    model::connect(&spec.parse().unwrap(), connection)
}

pub async fn ask(spec: &str, connection: &Connection) -> Answer {
    connect(spec, connection)?.ask(&question("key-template")).await
}

/// Gives these responses in order, and the last one from then on.
pub async fn serve(responses: impl IntoIterator<Item = ResponseTemplate>) -> MockServer {
    let server = MockServer::start().await;
    let mut responses = responses.into_iter().peekable();
    while let Some(response) = responses.next() {
        let times = if responses.peek().is_some() { 1 } else { u64::MAX };
        Mock::given(matchers::any())
            .respond_with(response)
            .up_to_n_times(times)
            .mount(&server)
            .await;
    }
    server
}

pub async fn requests(server: &MockServer) -> Vec<Request> {
    server.received_requests().await.unwrap()
}

/// One question to a new server, and the requests that it led to.
pub async fn exchange(
    spec: &str,
    responses: impl IntoIterator<Item = ResponseTemplate>,
) -> (Answer, Vec<Request>) {
    let server = serve(responses).await;
    (ask(spec, &at(&server.uri())).await, requests(&server).await)
}

pub fn body(request: &Request) -> Value {
    request.body_json().unwrap()
}

pub fn status(code: u16, body: Value) -> ResponseTemplate {
    ResponseTemplate::new(code).set_body_json(body)
}

pub fn ok(body: Value) -> ResponseTemplate {
    status(200, body)
}

pub fn error(code: u16, kind: &str, message: &str) -> ResponseTemplate {
    status(code, json!({"type": "error", "error": {"type": kind, "message": message}}))
}

pub fn message(text: &str, stop: &str) -> Value {
    json!({
        "content": [{"type": "text", "text": text}],
        "stop_reason": stop,
        "usage": {"input_tokens": 10, "output_tokens": 2},
    })
}

pub fn completion(text: &str, finish: &str) -> Value {
    json!({
        "choices": [{"message": {"content": text}, "finish_reason": finish}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 2},
    })
}

pub fn chat(text: &str, reason: &str) -> Value {
    json!({
        "message": {"content": text, "thinking": "hm"},
        "done": true,
        "done_reason": reason,
        "prompt_eval_count": 10,
        "eval_count": 2,
    })
}

#[track_caller]
pub fn assert_says(error: &ModelError, words: &str) {
    assert!(error.message.contains(words), "{words:?} is not in {error:?}");
}
