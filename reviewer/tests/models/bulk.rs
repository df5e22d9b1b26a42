use std::assert_matches;

use serde_json::json;
use syk_reviewer::model::{Bulk, Collected, ModelSpec, Question};
use wiremock::{MockServer, ResponseTemplate};

use crate::support::*;

fn bulk(server: &MockServer) -> Bulk {
    Bulk::connect(&ModelSpec::Anthropic("m".into()), &at(&server.uri())).unwrap()
}

#[test]
fn another_provider_is_pointed_to_export() {
    let refused = Bulk::connect(&ModelSpec::Openai("m".into()), &with_only([]));
    assert_says(&refused.err().unwrap(), "--export");
}

#[test]
fn chunks_are_bounded_in_count_and_in_bytes() {
    let sizes = |questions: Vec<Question>| {
        Bulk::chunks(&questions).iter().map(|chunk| chunk.len()).collect::<Vec<_>>()
    };
    let of_mib = |mib: usize| Question { text: "x".repeat(mib << 20), ..question("k-t") };
    assert_eq!(sizes(vec![]), [0; 0]);
    assert_eq!(sizes(vec![question("k-t"); 10_001]), [5000, 5000, 1]);
    assert_eq!(sizes([16, 16, 1, 33].map(of_mib).into()), [2, 1, 1]);
}

#[tokio::test]
async fn a_submission_waits_out_a_rate_limit() {
    let limit = error(429, "rate_limit_error", "slow").insert_header("retry-after", "0");
    let server = serve([limit, ok(json!({"id": "msgbatch_1"}))]).await;

    assert_eq!(bulk(&server).submit(&[question("a-t")]).await.unwrap(), "msgbatch_1");

    let sent = requests(&server).await;
    assert_eq!(sent[1].url.path(), "/v1/messages/batches");
    let request = &body(&sent[1])["requests"][0];
    assert_eq!(request["custom_id"], "a-t");
    assert_eq!(request["params"]["messages"][0]["content"], PROMPT);
}

#[tokio::test]
async fn a_submission_that_may_have_arrived_is_not_repeated() {
    let server = serve([error(504, "timeout_error", "gateway timeout")]).await;
    let error = bulk(&server).submit(&[question("a-t")]).await.unwrap_err();
    assert_says(&error, "may still have been created");
    assert_eq!(requests(&server).await.len(), 1);
}

#[tokio::test]
async fn results_come_from_the_same_address_once_the_batch_has_ended() {
    let elsewhere = MockServer::start().await;
    let batch = |state: &str, processing: usize| {
        let counts = json!({"processing": processing, "succeeded": 4 - processing});
        ok(json!({
            "id": "b1", "processing_status": state, "request_counts": counts,
            "results_url": elsewhere.uri(),
        }))
    };
    let error = json!({"type": "error", "error": {"type": "api_error", "message": "oops"}});
    let results = [
        ("d-t", json!({"type": "expired"})),
        ("c-t", json!({"type": "errored", "error": error})),
        ("b-t", json!({"type": "succeeded", "message": message("none", "max_tokens")})),
        ("a-t", json!({"type": "succeeded", "message": message("none", "end_turn")})),
    ]
    .map(|(id, result)| json!({"custom_id": id, "result": result}).to_string());
    let results = ResponseTemplate::new(200).set_body_string(results.join("\n"));
    let server = serve([batch("in_progress", 3), batch("ended", 0), results]).await;
    let bulk = bulk(&server);

    let early = bulk.collect("b1").await.unwrap();
    assert_matches!(early, Collected::Running { finished: 1, total: 4 });

    let Collected::Ended(answers) = bulk.collect("b1").await.unwrap() else { panic!("running") };
    assert_eq!(answers["a-t"].as_ref().unwrap().text, "none");
    for (id, cause) in [("b-t", "cut off"), ("c-t", "oops"), ("d-t", "expired")] {
        assert_says(answers[id].as_ref().unwrap_err(), cause);
    }
    assert_eq!(requests(&server).await[2].url.path(), "/v1/messages/batches/b1/results");
    assert!(requests(&elsewhere).await.is_empty());
}
