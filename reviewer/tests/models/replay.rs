use std::sync::Arc;

use serde_json::{Value, json};
use syk_reviewer::model::{Fault, Model, ModelError, ModelSpec, batch_request};

use crate::support::*;

fn line(id: &str, code: u16, body: Value) -> String {
    let response = json!({"status_code": code, "body": body});
    format!(
        "{}\n",
        json!({"id": "batch_req_1", "custom_id": id, "response": response, "error": null})
    )
}

fn replay(content: impl AsRef<[u8]>) -> Result<Arc<dyn Model>, ModelError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    connect(&format!("replay:{}", file.path().display()), &with_only([]))
}

#[test]
fn a_request_is_one_line_of_batch_input() {
    let model = ModelSpec::Openai("gpt-x".into());
    let expected = json!({
        "custom_id": "key-t",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": {"model": "gpt-x", "messages": [{"role": "user", "content": PROMPT}]},
    });
    assert_eq!(batch_request(&question("key-t"), Some(&model)), expected);
}

#[tokio::test]
async fn windows_encodings_give_the_same_reply() {
    let text = line("key-t", 200, completion("`sync` 重複", "stop"));
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    for content in [
        text.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        windows.clone().into_bytes(),
    ] {
        let model = replay(content).unwrap();
        assert!(model.is_recorded());
        assert_eq!(model.ask(&question("key-t")).await.unwrap().text, "`sync` 重複");
    }
}

#[tokio::test]
async fn a_question_without_a_whole_reply_fails_alone_and_says_why() {
    let overflow = json!({"error": {"code": "context_length_exceeded", "message": "too long"}});
    let lines = [
        line("old-aaa", 200, completion("none", "stop")),
        line("cut-t", 200, completion("none", "length")),
        line("long-t", 400, overflow),
        r#"{"custom_id":"late-t","response":null,"error":{"message":"expired"}}"#.into(),
        r#"{"custom_id":"vllm-t","response":{"status_code":400},"error":"no such model"}"#.into(),
        r#"{"custom_id":"torn-t","resp"#.into(),
    ];
    let model = replay(lines.join("\n")).unwrap();
    for (id, cause) in [
        ("old-bbb", "another template (aaa, not bbb)"),
        ("cut-t", "cut off"),
        ("long-t", "too long"),
        ("late-t", "expired"),
        ("vllm-t", "no such model"),
        ("torn-t", "no recorded reply"),
    ] {
        let error = model.ask(&question(id)).await.unwrap_err();
        assert_eq!(error.fault, Fault::Unanswered);
        assert_says(&error, cause);
    }
}

#[tokio::test]
async fn a_rerun_can_be_joined_on_either_side() {
    let failure = line("key-t", 500, json!({}));
    let reply = line("key-t", 200, completion("none", "stop"));
    for content in [format!("{failure}{reply}"), format!("{reply}{failure}")] {
        assert_eq!(replay(content).unwrap().ask(&question("key-t")).await.unwrap().text, "none");
    }
}

#[test]
fn the_wrong_file_is_refused() {
    let requests = batch_request(&question("key-t"), None).to_string();
    assert_says(&replay(requests).err().unwrap(), "output file");
    assert_says(&replay(vec![b'x'; 5 << 20]).err().unwrap(), "a line is over");
    assert_says(&connect("replay:missing.jsonl", &with_only([])).err().unwrap(), "missing.jsonl");
}
