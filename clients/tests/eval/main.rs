//! `syk eval`, from the command line.

#[path = "../support/mod.rs"]
mod support;

mod backend;
mod cases;
mod round;

use serde_json::Value;

use crate::support::{Ran, Sandbox, batch_reply};

const NOTE: &str = "`cart_total` in cart.py is a second copy of what the items hold, so derive it.";
const GRADE: &str = r#"{"why": "Same point.", "caught": "main", "kind": "structure", "true": "yes", "worth": true}"#;

/// Twins in `cases/`. Only the flawed one's code holds `cart_total = 0`.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("cases/cart.toml", include_str!("cart.toml"));
    sandbox
}

/// Runs `syk eval` with arguments that hold no spaces.
fn eval(sandbox: &Sandbox, arguments: &str) -> Ran {
    sandbox.syk(&["eval"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

fn read(sandbox: &Sandbox, file: &str) -> String {
    std::fs::read_to_string(sandbox.project().join(file)).unwrap()
}

/// The ids and prompts of an export.
fn exported(sandbox: &Sandbox, file: &str) -> Vec<(String, String)> {
    let question = |line| {
        let request: Value = serde_json::from_str(line).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        (text(&request["custom_id"]), text(&request["body"]["messages"][0]["content"]))
    };
    read(sandbox, file).lines().map(question).collect()
}

/// Writes `replies.jsonl`, as a batch service would for `questions.jsonl`.
fn answer<'a>(sandbox: &Sandbox, reply: impl Fn(&str) -> &'a str) {
    let requests = read(sandbox, "questions.jsonl");
    let questions = requests.lines().zip(exported(sandbox, "questions.jsonl"));
    let lines: String =
        questions.map(|(request, (_, prompt))| batch_reply(request, reply(&prompt))).collect();
    sandbox.write("replies.jsonl", lines);
}

/// Hits, scored and unscored, for the first set of `run.json`.
fn figure(sandbox: &Sandbox, metric: &str) -> [u64; 3] {
    let report = eval(sandbox, "report --json").succeeded().rows().remove(0);
    let figures = report["sets"][0]["figures"].as_array().unwrap();
    let figure = figures.iter().find(|figure| figure["metric"] == metric).unwrap();
    ["hits", "of", "unscored"].map(|count| figure[count].as_u64().unwrap())
}
