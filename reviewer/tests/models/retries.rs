//! Which errors are asked again, and which are handed to the caller at once.

use std::assert_matches;
use std::time::{Duration, Instant, SystemTime};

use futures_util::future::join_all;
use serde_json::json;
use syk_reviewer::model::Fault;
use wiremock::ResponseTemplate;

use crate::support::*;

fn limited(header: &str, wait: &str) -> ResponseTemplate {
    error(429, "rate_limit_error", "slow down").insert_header(header, wait)
}

#[tokio::test]
async fn a_passing_fault_is_asked_again() {
    let faults = [
        error(408, "timeout", "late"),
        error(409, "conflict", "busy"),
        error(429, "rate_limit_error", "slow down"),
        error(500, "api_error", "oops"),
        error(529, "overloaded_error", "Overloaded"),
        ResponseTemplate::new(502).set_body_string("<html>Bad Gateway</html>"),
        error(400, "invalid_request_error", "odd").insert_header("x-should-retry", "true"),
        ok(json!({"error": {"code": 502, "message": "the gateway lost its provider"}})),
    ];
    let exchanges =
        faults.map(|fault| exchange("anthropic:m", [fault, ok(message("none", "end_turn"))]));
    for (answer, sent) in join_all(exchanges).await {
        assert_eq!((answer.unwrap().text.as_str(), sent.len()), ("none", 2));
    }
}

#[tokio::test]
async fn retries_run_out() {
    let (fault, limit) = tokio::join!(
        exchange("openai:m", [error(503, "server_error", "down")]),
        exchange("openai:m", [limited("retry-after", "0")]),
    );
    assert_eq!((fault.0.unwrap_err().fault, fault.1.len()), (Fault::Transient, 4));
    let still_limited = Fault::RateLimited { retry_after: Some(Duration::ZERO) };
    assert_eq!((limit.0.unwrap_err().fault, limit.1.len()), (still_limited, 6));
}

#[tokio::test]
async fn what_cannot_pass_is_asked_once() {
    let coded = |code: &str| status(429, json!({"error": {"code": code, "message": "no"}}));
    let monthly = json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}});
    let unparsed = "[json.exception.parse_error.101] parse error at line 1";
    let echoed = format!("invalid input: {} credit_balance", "x ".repeat(200));
    for (response, fault) in [
        (error(401, "authentication_error", "invalid x-api-key"), Fault::Fatal),
        (error(402, "billing_error", "pay"), Fault::Fatal),
        (error(403, "permission_error", "no"), Fault::Fatal),
        (error(404, "not_found_error", "model: m"), Fault::Fatal),
        (
            error(400, "invalid_request_error", "You have reached your API usage limits"),
            Fault::Fatal,
        ),
        (error(400, "invalid_request_error", "Your credit balance is too low"), Fault::Fatal),
        (status(429, monthly), Fault::Fatal),
        (error(429, "insufficient_quota", "no").insert_header("retry-after", "1"), Fault::Fatal),
        (coded("credit_balance_exhausted"), Fault::Fatal),
        (coded("organization_spend_limit_exceeded"), Fault::Fatal),
        (coded("project_spend_limit_exceeded"), Fault::Fatal),
        (coded("organization_usage_limit_exceeded"), Fault::Fatal),
        (error(400, "invalid_request_error", "messages: bad"), Fault::Unanswered),
        (error(400, "invalid_request_error", &echoed), Fault::Unanswered),
        (error(500, "server_error", unparsed), Fault::Unanswered),
        (error(500, "api_error", "x").insert_header("x-should-retry", "false"), Fault::Unanswered),
    ] {
        let (answer, sent) = exchange("openai:m", [response]).await;
        let error = answer.unwrap_err();
        assert_eq!((error.fault, sent.len()), (fault, 1), "{error}");
    }
}

#[tokio::test]
async fn overflow_is_reported_with_the_window_in_any_server_s_words() {
    let anthropic = "prompt is too long: 210000 tokens > 200000 maximum";
    let llama = json!({"error": {
        "code": 400, "type": "exceed_context_size_error", "n_ctx": 2048,
        "message": "request (3031 tokens) exceeds the available context size (2048 tokens)",
    }});
    let vllm =
        json!({"object": "error", "message": "This model's maximum context length is 4096 tokens"});
    let openai = json!({"error": {"code": "context_length_exceeded", "message": "Too much."}});
    for (response, window) in [
        (error(400, "invalid_request_error", anthropic), Some(200_000)),
        (status(400, llama), Some(2048)),
        (status(400, vllm), Some(4096)),
        (status(400, openai), None),
        (ResponseTemplate::new(413), None),
    ] {
        for spec in ["anthropic:m", "openai:m"] {
            let (answer, sent) = exchange(spec, [response.clone()]).await;
            assert_eq!((answer.unwrap_err().fault, sent.len()), (Fault::Overflow { window }, 1));
        }
    }
}

#[tokio::test]
async fn ollama_is_asked_for_the_window_that_overflowed() {
    let overflow = status(400, json!({"error": "the input length exceeds the context length"}));
    let running = ok(json!({"models": [
        {"name": "other:latest", "context_length": 1},
        {"name": "tiny:latest", "context_length": 2048},
    ]}));
    let (answer, _) = exchange("ollama:tiny", [overflow, running]).await;
    assert_eq!(answer.unwrap_err().fault, Fault::Overflow { window: Some(2048) });
}

#[tokio::test]
async fn a_rate_limit_holds_back_other_calls_too() {
    let server = serve([limited("retry-after", "1"), ok(completion("none", "stop"))]).await;
    let model = connect("openai:m", &at(&server.uri())).unwrap();
    let started = Instant::now();
    let ask = async |id| {
        model.ask(&question(id)).await.unwrap();
        started.elapsed()
    };

    let waits = tokio::join!(ask("first-t"), async {
        while requests(&server).await.is_empty() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
        ask("second-t").await
    });

    assert!(waits.0.min(waits.1) >= Duration::from_secs(1), "{waits:?}");
}

#[tokio::test]
async fn a_long_wait_is_reported_and_nothing_more_is_sent() {
    let tomorrow = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(86_400));
    for limit in [
        limited("retry-after", "3600"),
        limited("retry-after", &tomorrow),
        limited("retry-after", "18000000000000000000"),
        limited("retry-after-ms", "3600000"),
    ] {
        let server = serve([limit]).await;
        let model = connect("openai:m", &at(&server.uri())).unwrap();
        for id in ["first-t", "second-t"] {
            let error = model.ask(&question(id)).await.unwrap_err();
            assert_matches!(error.fault, Fault::RateLimited { retry_after: Some(_) });
        }
        assert_eq!(requests(&server).await.len(), 1);
    }
}
