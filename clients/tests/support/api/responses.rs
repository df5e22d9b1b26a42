//! OpenAI's Responses API.

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::{Entry, event_stream, texts};

pub fn entries(body: &Value) -> Vec<Entry<'_>> {
    let items = body["input"].as_array().into_iter().flatten();
    items
        .filter_map(|item| match (item["role"].as_str(), item["type"].as_str()) {
            (Some("user"), _) => Some(Entry::User(texts(&item["content"]))),
            (Some("assistant"), _) | (_, Some("function_call" | "custom_tool_call")) => {
                Some(Entry::Model)
            }
            _ => None,
        })
        .collect()
}

pub fn text(id: &str, text: &str) -> ResponseTemplate {
    let content = json!([{"type": "output_text", "text": text}]);
    response(id, json!({"type": "message", "role": "assistant", "content": content}))
}

pub fn call(id: &str, name: &str, input: &Value) -> ResponseTemplate {
    let (namespace, name) = match name.rsplit_once("__") {
        Some((namespace, name)) => (Some(namespace), name),
        None => (None, name),
    };
    let mut item = match input {
        Value::String(text) => json!({"type": "custom_tool_call", "input": text}),
        _ => {
            json!({"type": "function_call", "namespace": namespace, "arguments": input.to_string()})
        }
    };
    item["name"] = name.into();
    item["call_id"] = format!("call_{id}").into();
    response(id, item)
}

fn response(id: &str, mut item: Value) -> ResponseTemplate {
    item["id"] = format!("item_{id}").into();
    let usage = json!({"input_tokens": 200, "output_tokens": 30, "total_tokens": 230});
    event_stream(&[
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id, "usage": usage}}),
    ])
}
