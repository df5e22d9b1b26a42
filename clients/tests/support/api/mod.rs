//! A scripted model on loopback that speaks the Messages and Responses APIs and logs each request.

mod messages;
mod responses;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::{Mock, MockServer, ResponseTemplate, matchers};

/// The newest user message that holds a trigger picks that trigger's steps, and the number of
/// replies since that message picks the step. Anything else is answered with "OK.".
pub struct ScriptedApi {
    server: MockServer,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    script: Vec<(String, Vec<Step>)>,
    log: Vec<Request>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub trigger: Option<String>,
    pub body: Value,
}

/// One reply of the model.
#[derive(Clone, Debug)]
pub struct Step {
    reply: Reply,
    delay: Duration,
}

#[derive(Clone, Debug)]
enum Reply {
    Text { text: String, stop: &'static str },
    Call { name: String, input: Value },
    Status(u16),
}

/// A conversation as far as the script cares, in either API.
enum Entry<'a> {
    User(Vec<&'a str>),
    Model,
}

impl Step {
    pub fn say(text: impl Into<String>) -> Self {
        Self::stopping(text, "end_turn")
    }

    /// With one of the Messages API's stop reasons.
    pub fn stopping(text: impl Into<String>, stop: &'static str) -> Self {
        Self::of(Reply::Text { text: text.into(), stop })
    }

    /// For Codex, name an MCP tool `mcp__SERVER__TOOL`, and give `apply_patch` its patch as a string.
    pub fn call(name: &str, input: Value) -> Self {
        Self::of(Reply::Call { name: name.to_owned(), input })
    }

    pub fn fail(status: u16) -> Self {
        Self::of(Reply::Status(status))
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    fn of(reply: Reply) -> Self {
        Self { reply, delay: Duration::ZERO }
    }
}

impl Request {
    /// Whether `text` is in any string of the body.
    pub fn mentions(&self, text: &str) -> bool {
        let quoted = json!(text).to_string();
        self.body.to_string().contains(&quoted[1..quoted.len() - 1])
    }
}

impl ScriptedApi {
    pub fn start() -> Self {
        let state = Arc::new(Mutex::new(State::default()));
        let shared = Arc::clone(&state);
        let respond = move |request: &wiremock::Request| shared.lock().unwrap().answer(request);
        // The server runs on a thread of its own, so this runtime is only needed to set it up.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let server = runtime.block_on(async {
            let server = MockServer::builder().disable_request_recording().start().await;
            let model_call = matchers::path_regex("^/v1/(messages|responses)$");
            Mock::given(model_call).respond_with(respond).mount(&server).await;
            server
        });
        Self { server, state }
    }

    /// Without `/v1`.
    pub fn url(&self) -> String {
        self.server.uri()
    }

    /// Sets or replaces a trigger's steps. Where a message holds several triggers the one set first
    /// wins, so set the reviewer's first: its question quotes the user's request.
    pub fn on(&self, trigger: &str, steps: impl IntoIterator<Item = Step>) {
        let script = &mut self.state.lock().unwrap().script;
        let steps = steps.into_iter().collect();
        match script.iter_mut().find(|(known, _)| known == trigger) {
            Some((_, replaced)) => *replaced = steps,
            None => script.push((trigger.to_owned(), steps)),
        }
    }

    /// Every request so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.state.lock().unwrap().log.clone()
    }

    pub fn requests_for(&self, trigger: &str) -> Vec<Request> {
        let mut requests = self.requests();
        requests.retain(|request| request.trigger.as_deref() == Some(trigger));
        requests
    }

    #[track_caller]
    pub fn wait_for(&self, trigger: &str, count: usize) -> Vec<Request> {
        super::eventually(|| match self.requests_for(trigger) {
            requests if requests.len() >= count => Ok(requests),
            requests => Err(format!("{} of {count} requests held {trigger:?}", requests.len())),
        })
    }
}

impl State {
    fn answer(&mut self, request: &wiremock::Request) -> ResponseTemplate {
        let body: Value = request.body_json().unwrap();
        let is_messages = request.url.path().ends_with("messages");
        let entries =
            if is_messages { messages::entries(&body) } else { responses::entries(&body) };
        let (trigger, step) = self.pick(&entries).unzip();
        let Step { reply, delay } = step.flatten().unwrap_or_else(|| Step::say("OK."));
        let id = format!("{:016x}", fastrand::u64(..));
        let response = match &reply {
            Reply::Status(status) => ResponseTemplate::new(*status).set_body_json(
                json!({"type": "error", "error": {"type": "api_error", "message": "scripted failure"}}),
            ),
            Reply::Text { text, stop } if is_messages => messages::text(&body, &id, text, stop),
            Reply::Call { name, input } if is_messages => messages::call(&body, &id, name, input),
            Reply::Text { text, .. } => responses::text(&id, text),
            Reply::Call { name, input } => responses::call(&id, name, input),
        };
        self.log.push(Request { trigger, body });
        response.set_delay(delay)
    }

    fn pick(&self, entries: &[Entry]) -> Option<(String, Option<Step>)> {
        let mut replies = 0;
        for entry in entries.iter().rev() {
            match entry {
                Entry::Model => replies += 1,
                Entry::User(texts) if texts.is_empty() => {}
                Entry::User(texts) => {
                    let (trigger, steps) = texts.iter().rev().find_map(|text| {
                        self.script.iter().find(|(trigger, _)| text.contains(trigger))
                    })?;
                    return Some((trigger.clone(), steps.get(replies).cloned()));
                }
            }
        }
        None
    }
}

fn texts(content: &Value) -> Vec<&str> {
    let blocks = content.as_array().into_iter().flatten();
    content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect()
}

fn event_stream(events: &[Value]) -> ResponseTemplate {
    let frame =
        |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    let body: String = events.iter().map(frame).collect();
    ResponseTemplate::new(200).set_body_raw(body, "text/event-stream")
}
