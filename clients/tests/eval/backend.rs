//! Runs against a model's API, played by a mock.

use wiremock::matchers::{any, body_string_contains};
use wiremock::{Mock, MockServer, ResponseTemplate};

use crate::support::completion;
use crate::{GRADE, NOTE, eval, figure, sandbox};

async fn server() -> (MockServer, String) {
    let server = MockServer::start().await;
    let options = format!("--cases cases --model openai:mock --base-url {}/v1", server.uri());
    (server, options)
}

async fn reply(server: &MockServer, to: &str, text: &str) {
    let response = ResponseTemplate::new(200).set_body_json(completion(text));
    Mock::given(body_string_contains(to)).respond_with(response).mount(server).await;
}

async fn calls(server: &MockServer) -> usize {
    server.received_requests().await.unwrap().len()
}

#[tokio::test]
async fn no_reply_or_grade_is_bought_twice() {
    let (sandbox, (server, options)) = (sandbox(), server().await);
    reply(&server, "known_flaw", GRADE).await;
    reply(&server, "cart_total", NOTE).await;
    for command in ["run", "grade", "run", "grade"] {
        eval(&sandbox, &format!("{command} {options}")).succeeded();
    }
    assert_eq!(calls(&server).await, 4);
    assert_eq!(figure(&sandbox, "worth"), [2, 2, 0]);

    eval(&sandbox, &format!("grade {options} --again")).succeeded();
    assert_eq!(calls(&server).await, 6);
}

#[tokio::test]
async fn a_capped_run_goes_on_where_it_stopped() {
    let (sandbox, (server, options)) = (sandbox(), server().await);
    reply(&server, "cart_total", "none").await;
    let command = format!("run {options} --jobs 1 --max-tokens 50");
    assert!(eval(&sandbox, &command).exited(1).stderr.contains("--max-tokens was reached"));
    assert_eq!(calls(&server).await, 1);
    eval(&sandbox, &command).succeeded();
    assert_eq!(calls(&server).await, 2);
}

#[tokio::test]
async fn a_bad_key_stops_the_run_at_once() {
    let (sandbox, (server, options)) = (sandbox(), server().await);
    Mock::given(any()).respond_with(ResponseTemplate::new(401)).mount(&server).await;
    eval(&sandbox, &format!("run {options} --jobs 1")).exited(1);
    assert_eq!(calls(&server).await, 1);
}

#[test]
fn no_model_is_chosen_for_the_user() {
    assert!(eval(&sandbox(), "run").exited(2).stderr.contains("--model"));
}
