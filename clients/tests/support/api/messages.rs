//! Anthropic's Messages API.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::{Entry, event_stream, texts};

pub fn entries(body: &Value) -> Vec<Entry<'_>> {
    // Claude Code's request for a title quotes the user's prompt, and must not run its steps.
    if body["system"].to_string().contains("naming a coding session") {
        return Vec::new();
    }
    let messages = body["messages"].as_array().into_iter().flatten();
    messages
        .filter_map(|message| match message["role"].as_str()? {
            "assistant" => Some(Entry::Model),
            "user" => {
                let mut typed = texts(&message["content"]);
                typed.retain(|text| !text.trim_start().starts_with("<system-reminder>"));
                Some(Entry::User(typed))
            }
            _ => None,
        })
        .collect()
}

pub fn text(request: &Value, id: &str, text: &str, stop: &str) -> ResponseTemplate {
    let block = |text: &str| json!({"type": "text", "text": text});
    let delta = json!({"type": "text_delta", "text": text});
    message(request, id, stop, [block(text), block(""), delta])
}

pub fn call(request: &Value, id: &str, name: &str, input: &Value) -> ResponseTemplate {
    let block = |input: &Value| json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": input});
    let delta = json!({"type": "input_json_delta", "partial_json": input.to_string()});
    message(request, id, "tool_use", [block(input), block(&json!({})), delta])
}

/// A message of one block: `whole`, or when streamed, `empty` and then `delta`.
fn message(
    request: &Value,
    id: &str,
    stop: &str,
    [whole, empty, delta]: [Value; 3],
) -> ResponseTemplate {
    let usage = json!({
        "input_tokens": 20,
        "cache_creation_input_tokens": 80,
        "cache_read_input_tokens": 4000,
        "output_tokens": 30,
    });
    let message = |content: Value, stop: Option<&str>| {
        json!({
            "id": format!("msg_{id}"), "type": "message", "role": "assistant",
            "model": request["model"], "content": content, "stop_reason": stop, "usage": usage,
        })
    };
    if request["stream"] != true {
        return ResponseTemplate::new(200).set_body_json(message(json!([whole]), Some(stop)));
    }
    event_stream(&[
        json!({"type": "message_start", "message": message(json!([]), None)}),
        json!({"type": "content_block_start", "index": 0, "content_block": empty}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}
