//! Where a key goes, and where it never does.

use syk_reviewer::model::{Connection, Fault};
use wiremock::ResponseTemplate;

use crate::support::*;

#[test]
fn a_vendor_without_its_key_says_how_to_get_a_model() {
    for (spec, variable) in [("anthropic:m", "ANTHROPIC_API_KEY"), ("openai:m", "OPENAI_API_KEY")] {
        let error = connect(spec, &with_only([(variable, &" ")])).err().unwrap();
        assert_eq!(error.fault, Fault::Fatal);
        assert_says(&error, &format!("{variable} is not set"));
        assert_says(&error, "ollama:NAME");
    }
}

#[tokio::test]
async fn a_local_server_needs_no_key_and_never_gets_another_vendor_s() {
    let server = serve([ok(completion("none", "stop"))]).await;
    let base_url = Some(format!("{}/v1/", server.uri()));
    let connection = Connection { base_url, ..with_only([("ANTHROPIC_API_KEY", &KEY)]) };

    ask("openai:m", &connection).await.unwrap();

    let sent = &requests(&server).await[0];
    assert_eq!(sent.url.path(), "/v1/chat/completions");
    assert!(!format!("{:?}", sent.headers).contains(KEY));
    assert!(!sent.headers.contains_key("authorization"));
}

#[tokio::test]
async fn the_providers_own_address_variables_count_and_the_base_url_wins() {
    let server = serve([error(404, "not_found_error", "")]).await;
    let (uri, bare) = (server.uri(), server.address().to_string());
    let environment = with_only([
        ("ANTHROPIC_BASE_URL", &format!("{uri}/gateway")),
        ("OPENAI_BASE_URL", &format!("{uri}/openai/v1?api-version=1")),
        ("OLLAMA_HOST", &bare),
    ]);

    for spec in ["anthropic:m", "openai:m", "ollama:m"] {
        ask(spec, &environment).await.unwrap_err();
    }
    ask("anthropic:m", &Connection { base_url: Some(uri), ..environment }).await.unwrap_err();

    let sent = requests(&server).await;
    let paths: Vec<_> = sent.iter().map(|request| request.url.path()).collect();
    let expected =
        ["/gateway/v1/messages", "/openai/v1/chat/completions", "/api/chat", "/v1/messages"];
    assert_eq!(paths, expected);
    assert_eq!(sent[1].url.query(), Some("api-version=1"));
}

#[test]
fn an_address_must_be_an_http_url() {
    for address in ["localhost:8080/v1", "file:///v1", "", "http://"] {
        let connection = Connection { base_url: Some(address.into()), ..with_only([]) };
        assert_says(&connect("openai:m", &connection).err().unwrap(), "--base-url");
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = serve([ok(completion("none", "stop"))]).await;
    for code in [301, 302, 307, 308] {
        let redirect = ResponseTemplate::new(code).insert_header("location", elsewhere.uri());
        let (answer, sent) = exchange("anthropic:m", [redirect]).await;
        assert_says(&answer.unwrap_err(), "redirect");
        assert_eq!(sent.len(), 1);
    }
    assert!(requests(&elsewhere).await.is_empty());
}

#[tokio::test]
async fn an_error_is_one_short_printable_line_without_secrets() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let hostile = format!("\x1b[2Jbad key {KEY}\n\x07and {token} {}", "long ".repeat(9000));
    let server = serve([error(401, "authentication_error", &hostile)]).await;
    let connection = at(&server.uri().replace("//", "//user:hunter2@"));

    let error = ask("openai:m", &connection).await.unwrap_err();

    assert_says(&error, "bad key [key] and");
    assert!(error.message.len() < 600 && !error.message.contains(char::is_control), "{error}");
    assert!(
        [KEY, &token, "hunter2"].iter().all(|secret| !error.message.contains(secret)),
        "{error}"
    );
}

#[test]
fn a_key_that_cannot_be_sent_is_not_quoted() {
    let connection = with_only([("OPENAI_API_KEY", &format!("{KEY}\nx-extra: 1"))]);
    let error = connect("openai:m", &connection).err().unwrap();
    assert_says(&error, "OPENAI_API_KEY holds");
    assert!(!format!("{error:?} {connection:?}").contains(KEY));
}
