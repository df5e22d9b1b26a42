//! One provider's address and key. Every request is built here, so the key can go nowhere else.

use std::error::Error;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, RequestBuilder, Response, Url, redirect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::rejection::{Rejection, quote};
use super::reply::RESPONSE_LIMIT;
use super::{Connection, Fault, HOW_TO_GET_A_MODEL, ModelError};

const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
/// Anything shorter is a placeholder for a local server, and may well be part of a word.
const SHORTEST_REAL_KEY: usize = 6;

pub struct Provider {
    pub address: &'static str,
    /// The variable by which the provider's own clients are sent elsewhere. A key set beside it
    /// belongs to that address, so ignoring it would hand a gateway's key to the vendor.
    pub address_variable: &'static str,
    /// Turns what the user wrote into the URL that request paths are added to.
    pub root: fn(&str) -> String,
    pub key: Option<Key>,
    pub headers: &'static [(&'static str, &'static str)],
    /// What to try when no question will work.
    pub remedy: &'static str,
}

pub struct Key {
    pub variable: &'static str,
    pub header: &'static str,
    pub prefix: &'static str,
}

pub struct Endpoint {
    client: Client,
    root: Url,
    key: Option<String>,
    remedy: &'static str,
    has_answered: AtomicBool,
}

impl Endpoint {
    pub fn new(provider: &Provider, connection: &Connection) -> Result<Self, ModelError> {
        let variable = |name| connection.environment.text(name);
        let chosen = connection.base_url.clone().or_else(|| variable(provider.address_variable));
        let address = chosen.as_deref().unwrap_or(provider.address).trim_end_matches('/');
        let root = Url::parse(&(provider.root)(address))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                fatal(format!(
                    "the model's address is not an http or https URL; check --base-url and {}",
                    provider.address_variable
                ))
            })?;

        let mut headers = HeaderMap::new();
        for (name, value) in provider.headers {
            headers.insert(*name, HeaderValue::from_static(value));
        }
        let key = provider.key.as_ref().and_then(|key| variable(key.variable));
        match (&provider.key, &key) {
            (Some(rule), Some(key)) => drop(headers.insert(rule.header, rule.header_value(key)?)),
            // Only the vendor is sure to want a key. A local server takes none.
            (Some(rule), None) if address == provider.address => {
                return Err(fatal(format!("{} is not set. {HOW_TO_GET_A_MODEL}", rule.variable)));
            }
            _ => {}
        }
        let client = client(&root, headers)
            .map_err(|error| fatal(format!("cannot set up HTTP: {}", root_cause(&error))))?;
        Ok(Self { client, root, key, remedy: provider.remedy, has_answered: false.into() })
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T, ModelError> {
        self.decode(&self.send(self.client.post(self.url(path)).json(body), RESPONSE_LIMIT).await?)
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, ModelError> {
        self.decode(&self.download(path, RESPONSE_LIMIT).await?)
    }

    pub async fn download(&self, path: &[&str], limit: usize) -> Result<Vec<u8>, ModelError> {
        self.send(self.client.get(self.url(path)), limit).await
    }

    pub fn error(&self, mut rejection: Rejection) -> ModelError {
        if let Some(key) = self.key.as_ref().filter(|key| key.len() >= SHORTEST_REAL_KEY) {
            rejection.message = rejection.message.replace(key, "[key]");
        }
        rejection.into_error(&self.origin(), self.remedy)
    }

    /// Leaves out the user name, password, path and query, any of which may hold a secret.
    fn origin(&self) -> String {
        self.root.origin().ascii_serialization()
    }

    fn url(&self, path: &[&str]) -> Url {
        let mut url = self.root.clone();
        url.path_segments_mut().expect("an http URL has a path").pop_if_empty().extend(path);
        url
    }

    async fn send(&self, request: RequestBuilder, limit: usize) -> Result<Vec<u8>, ModelError> {
        let mut response = request.send().await.map_err(|error| self.broken(&error))?;
        self.has_answered.store(true, Ordering::Relaxed);
        let status = response.status();
        if status.is_redirection() {
            return Err(fatal(format!(
                "{} answered with a redirect (HTTP {}), which is not followed, so that the key and \
                 the conversation go nowhere else. Pass the final address as --base-url.",
                self.origin(),
                status.as_u16()
            )));
        }
        let body = self.read(&mut response, limit).await;
        if status.is_success() {
            return body;
        }
        // The status still says what to do when the body cannot be read.
        let text = String::from_utf8_lossy(body.as_deref().unwrap_or_default());
        let header = |name| response.headers().get(name)?.to_str().ok();
        Err(self.error(Rejection {
            retry_after: retry_after(header("retry-after-ms"), header("retry-after")),
            should_retry: header("x-should-retry").and_then(|verdict| verdict.parse().ok()),
            ..Rejection::from_text(Some(status.as_u16()), &text)
        }))
    }

    async fn read(&self, response: &mut Response, limit: usize) -> Result<Vec<u8>, ModelError> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(&error))? {
            if body.len() + chunk.len() > limit {
                let message = format!("{} sent more than {} MiB", self.origin(), limit >> 20);
                return Err(ModelError::new(Fault::Unanswered, message));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    fn decode<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, ModelError> {
        // The parser's own message would quote the body.
        let garbage = |_| {
            let message = format!(
                "{} sent a response that is not in the API's format; check the address",
                self.origin()
            );
            ModelError::new(Fault::Unanswered, message)
        };
        let body: Value = serde_json::from_slice(body).map_err(garbage)?;
        // A gateway that has already sent its 200 reports a failure in the body.
        if !body["error"].is_null() {
            return Err(self.error(Rejection::from_json(None, &body)));
        }
        serde_json::from_value(body).map_err(garbage)
    }

    fn broken(&self, error: &reqwest::Error) -> ModelError {
        let (origin, cause) = (self.origin(), root_cause(error));
        // A server that has answered may be restarting. One that never has is not there.
        if error.is_connect() && !self.has_answered.load(Ordering::Relaxed) {
            return fatal(format!(
                "cannot connect to {origin}: {cause}. Check that the server is running and the \
                 address is right."
            ));
        }
        ModelError::new(Fault::Transient, format!("the connection to {origin} failed: {cause}"))
    }
}

impl Key {
    fn header_value(&self, key: &str) -> Result<HeaderValue, ModelError> {
        let mut value = HeaderValue::from_str(&format!("{}{key}", self.prefix))
            .map_err(|_| fatal(format!("{} holds a character that no key has", self.variable)))?;
        value.set_sensitive(true);
        Ok(value)
    }
}

fn client(root: &Url, headers: HeaderMap) -> reqwest::Result<Client> {
    let mut builder = Client::builder()
        .user_agent(concat!("syk/", env!("CARGO_PKG_VERSION")))
        .default_headers(headers)
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_DEADLINE);
    if is_loopback(root) {
        builder = builder.no_proxy();
    }
    // Loading the system's certificates is most of a client's start-up.
    if root.scheme() == "http" {
        builder = builder.tls_certs_only([]);
    }
    builder.build()
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}

fn retry_after(milliseconds: Option<&str>, seconds_or_date: Option<&str>) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let until = |text| {
        let date = httpdate::parse_http_date(text).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    let precise = milliseconds.and_then(seconds).map(|wait| wait / 1000);
    precise.or_else(|| seconds_or_date.and_then(|text| seconds(text).or_else(|| until(text))))
}

/// The outer errors only repeat the URL.
fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| quote(&error.to_string()), root_cause)
}

fn fatal(message: String) -> ModelError {
    ModelError::new(Fault::Fatal, message)
}
