//! What each API is sent, and what is made of its answer.

use serde_json::json;
use syk_reviewer::model::{Fault, Question, Reply, Usage};

use crate::support::*;

#[tokio::test]
async fn anthropic_is_sent_no_optional_settings_and_read_by_block_type() {
    let response = json!({
        "model": "claude-x-1",
        "content": [
            {"type": "thinking", "thinking": "", "signature": "s"},
            {"type": "text", "text": "no"},
            {"type": "something_new", "text": "ignored"},
            {"type": "text", "text": "ne"},
        ],
        "stop_reason": "end_turn",
        "usage": {
            "input_tokens": 5, "cache_creation_input_tokens": null,
            "cache_read_input_tokens": 100, "output_tokens": 7,
        },
    });
    let (answer, sent) = exchange("anthropic:claude-x", [ok(response)]).await;

    let usage = Usage { input_tokens: 105, cached_tokens: 100, output_tokens: 7, cost_usd: None };
    let answered_by = Some("claude-x-1".into());
    assert_eq!(answer, Ok(Reply { text: "none".into(), usage, answered_by }));
    assert_eq!(sent[0].url.path(), "/v1/messages");
    assert_eq!(sent[0].headers["x-api-key"], KEY);
    assert_eq!(sent[0].headers["anthropic-version"], "2026-10-21");
    let messages = json!([{"role": "user", "content": PROMPT}]);
    let expected = json!({"model": "claude-x", "max_tokens": 16000, "messages": messages});
    assert_eq!(body(&sent[0]), expected);
}

#[tokio::test]
async fn openai_is_sent_no_optional_settings_and_cache_reads_are_part_of_the_prompt() {
    let mut response = completion("none", "stop");
    response["usage"]["prompt_tokens_details"] = json!({"cached_tokens": 8});
    response["usage"]["cost"] = json!(0.5);
    let (answer, sent) = exchange("openai:gpt-x", [ok(response)]).await;

    let usage = Usage { input_tokens: 10, cached_tokens: 8, output_tokens: 2, cost_usd: Some(0.5) };
    assert_eq!(answer.unwrap().usage, usage);
    assert_eq!(sent[0].url.path(), "/v1/chat/completions");
    assert_eq!(sent[0].headers["authorization"], &format!("Bearer {KEY}"));
    let messages = json!([{"role": "user", "content": PROMPT}]);
    let expected = json!({"model": "gpt-x", "max_completion_tokens": 25000, "messages": messages});
    assert_eq!(body(&sent[0]), expected);
}

#[tokio::test]
async fn openai_content_may_come_in_parts() {
    let parts = json!([{"type": "thinking", "text": "hm"}, {"type": "text", "text": "none"}]);
    let response = json!({"choices": [{"message": {"content": parts}}]});
    assert_eq!(exchange("openai:m", [ok(response)]).await.0.unwrap().text, "none");
}

#[tokio::test]
async fn a_server_that_refuses_the_reply_cap_is_asked_without_it_from_then_on() {
    let vllm = "This model's maximum context length is 8192 tokens. However, you requested 25000 \
        output tokens and your prompt contains 900 input tokens.";
    let server = serve([error(400, "BadRequestError", vllm), ok(completion("none", "stop"))]).await;
    let model = connect("openai:m", &at(&server.uri())).unwrap();

    for id in ["a-t", "b-t"] {
        assert_eq!(model.ask(&question(id)).await.unwrap().text, "none");
    }

    let sent = requests(&server).await;
    let capped: Vec<_> = sent.iter().map(|it| body(it)["max_completion_tokens"].is_u64()).collect();
    assert_eq!(capped, [true, false, false]);
}

#[tokio::test]
async fn ollama_is_told_not_to_truncate_and_its_window_only_grows() {
    let server = serve([ok(chat("none", "stop"))]).await;
    let model = connect("ollama:qwen3:8b", &at(&server.uri())).unwrap();

    let long = Question { text: "word ".repeat(12_000), ..question("long-t") };
    for question in [question("short-t"), long, question("short-t")] {
        assert_eq!(model.ask(&question).await.unwrap().text, "none");
    }

    let sent = requests(&server).await;
    assert_eq!(sent[0].url.path(), "/api/chat");
    assert!(!sent[0].headers.contains_key("authorization"));
    assert!(["stream", "truncate", "shift"].iter().all(|field| body(&sent[0])[field] == false));
    let windows: Vec<_> = sent.iter().map(|it| body(it)["options"]["num_ctx"].clone()).collect();
    assert_eq!(windows, [12288, 28672, 28672]);
}

#[tokio::test]
async fn ollama_behind_its_openai_endpoint_is_not_trusted() {
    let mut response = completion("none", "stop");
    response["system_fingerprint"] = json!("fp_ollama");
    let error = exchange("openai:qwen3", [ok(response)]).await.0.unwrap_err();
    assert_eq!(error.fault, Fault::Fatal);
    assert_says(&error, "--model ollama:qwen3");
}

#[tokio::test]
async fn a_reply_that_is_not_whole_is_an_error_that_keeps_its_cost() {
    let with = |mut response: serde_json::Value, field: &str, value| {
        response[field] = value;
        response
    };
    let choice = |message| with(completion("", "stop"), "choices", json!([{"message": message}]));
    let category = json!({"category": "cyber"});
    for (spec, response, cause) in [
        ("anthropic:m", message("none", "max_tokens"), "cut off"),
        ("anthropic:m", message("", "model_context_window_exceeded"), "cut off"),
        ("anthropic:m", with(message("", "refusal"), "stop_details", category), "cyber"),
        ("anthropic:m", message("none", "tool_use"), "tool_use"),
        ("anthropic:m", message("none", "something_new"), "something_new"),
        ("anthropic:m", with(message("", "end_turn"), "content", json!([])), "empty"),
        ("openai:m", completion("none", "length"), "cut off"),
        ("openai:m", completion("none", "content_filter"), "refused"),
        ("openai:m", completion("none", "tool_calls"), "tool_calls"),
        ("openai:m", completion(" \n", "stop"), "empty"),
        ("openai:m", choice(json!({"content": null, "reasoning_content": "none"})), "empty"),
        ("openai:m", choice(json!({"content": null, "refusal": "I cannot"})), "I cannot"),
        ("openai:m", with(completion("", "stop"), "choices", json!([])), "empty"),
        ("ollama:m", chat("none", "length"), "cut off"),
        ("ollama:m", with(chat("none", "stop"), "done", json!(false)), "cut off"),
        ("ollama:m", chat("", "stop"), "empty"),
    ] {
        let (answer, sent) = exchange(spec, [ok(response)]).await;
        let error = answer.unwrap_err();
        assert_says(&error, cause);
        assert_eq!((error.fault, error.usage.input_tokens, sent.len()), (Fault::Unanswered, 10, 1));
    }
}
