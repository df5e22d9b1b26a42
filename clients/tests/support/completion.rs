//! Replies in OpenAI's formats.

use serde_json::{Value, json};

pub const TOKENS_PER_CALL: u64 = 1_100;

pub fn completion(text: &str) -> Value {
    json!({
        "choices": [{"message": {"content": text}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": TOKENS_PER_CALL - 100, "completion_tokens": 100},
    })
}

/// The line of a batch's output that answers this line of its input.
pub fn batch_reply(request: &str, text: &str) -> String {
    let id = &serde_json::from_str::<Value>(request).unwrap()["custom_id"];
    let response = json!({"status_code": 200, "body": completion(text)});
    format!("{}\n", json!({"custom_id": id, "response": response}))
}
