use serde_json::{Value, json};
use wiremock::matchers::{method, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::{Ran, SYK, Sandbox, run};
use crate::{CART, NOTE, cart_session, column};

const BATCHES: &str = "/v1/messages/batches";

fn review(sandbox: &Sandbox, server: &MockServer, arguments: &[&str]) -> Ran {
    let model = ["--model", "anthropic:mock", "--base-url", &server.uri()];
    let mut command = sandbox.command(SYK);
    command.args(["review", "sessions", "--json"]).args(model).args(arguments);
    run(command.env("ANTHROPIC_API_KEY", "made-up"), "")
}

async fn answer(server: &MockServer, verb: &str, at: &str, response: ResponseTemplate) {
    Mock::given(method(verb)).and(path(at)).respond_with(response).mount(server).await;
}

async fn submissions(server: &MockServer) -> Vec<Value> {
    let requests = server.received_requests().await.unwrap();
    requests.iter().filter(|it| it.method == "POST").map(|it| it.body_json().unwrap()).collect()
}

fn batch(status: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(json!({"id": "b1", "processing_status": status}))
}

#[tokio::test]
async fn a_batch_is_submitted_once_and_checked_for_repeats_on_collection() {
    let (sandbox, server) = (Sandbox::new(), MockServer::start().await);
    cart_session(&sandbox, "one")
        .turn("Tidy", "cart.py", &format!("{CART}\n# tidy\n"))
        .save(&sandbox);
    answer(&server, "POST", BATCHES, batch("in_progress")).await;
    answer(&server, "GET", &format!("{BATCHES}/b1"), batch("in_progress")).await;
    assert!(review(&sandbox, &server, &["--bulk"]).succeeded().stderr.contains("batch b1"));
    for arguments in [&["--bulk"][..], &["--bulk", "--again"], &[]] {
        assert!(review(&sandbox, &server, arguments).succeeded().stderr.contains("still running"));
    }
    let [submitted] = &submissions(&server).await[..] else { panic!("not submitted once") };

    let result = |request: &Value| {
        let message =
            json!({"content": [{"type": "text", "text": NOTE}], "stop_reason": "end_turn"});
        let result = json!({"type": "succeeded", "message": message});
        format!("{}\n", json!({"custom_id": request["custom_id"], "result": result}))
    };
    let results: String =
        submitted["requests"].as_array().unwrap().iter().rev().map(result).collect();
    server.reset().await;
    answer(&server, "GET", &format!("{BATCHES}/b1"), batch("ended")).await;
    let results = ResponseTemplate::new(200).set_body_string(results);
    answer(&server, "GET", &format!("{BATCHES}/b1/results"), results).await;
    for _ in 0..2 {
        let ran = review(&sandbox, &server, &["--bulk"]).succeeded();
        assert_eq!(column(&ran, "outcome"), ["noted", "withheld"]);
    }
    assert_eq!(server.received_requests().await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_submission_with_no_answer_is_repeated_only_on_request() {
    let (sandbox, server) = (Sandbox::new(), MockServer::start().await);
    cart_session(&sandbox, "one").save(&sandbox);
    answer(&server, "POST", BATCHES, ResponseTemplate::new(504)).await;
    review(&sandbox, &server, &["--bulk"]).exited(1);
    assert!(review(&sandbox, &server, &["--bulk"]).stderr.contains("never confirmed"));
    assert_eq!(submissions(&server).await.len(), 1);
    review(&sandbox, &server, &["--bulk", "--again"]).exited(1);
    assert_eq!(submissions(&server).await.len(), 2);
}
