//! llama.cpp and Ollama, serving a tiny model.

use serde_json::Value;

use crate::session::{self, FILE, LARGE, SMALL};
use crate::support::{Ran, Sandbox};

/// As set in `.ci/local-models.sh`.
const WINDOW: u64 = 2048;

fn review(model: &str, server: &str, lines: usize) -> Ran {
    let address = std::env::var(server).expect("run this through .ci/local-models.sh");
    let sandbox = Sandbox::new();
    session::write(&sandbox, "Add the prices", lines);
    let base_url = format!("{address}/v1");
    sandbox.syk(&["review", FILE, "--json", "--model", model, "--base-url", &base_url])
}

/// A prompt that the server had cut to fit would fill the window exactly.
#[track_caller]
fn assert_fitted(row: &Value) {
    let tokens = row["usage"]["input_tokens"].as_u64().unwrap();
    assert!((WINDOW / 8..WINDOW - 8).contains(&tokens), "{row}");
}

#[test]
#[ignore = "needs llama.cpp"]
fn llama_cpp_answers_on_both_endpoints_without_a_key_and_overflow_shrinks_the_prompt() {
    for lines in [SMALL, LARGE] {
        for model in ["openai:tiny", "anthropic:tiny"] {
            assert_fitted(&session::row(review(model, "SYK_TEST_LLAMA", lines), "silent"));
        }
    }
}

#[test]
#[ignore = "needs Ollama"]
fn ollama_answers_and_overflow_shrinks_the_prompt() {
    // The model is primed to say "Paris", which names nothing in the session.
    for lines in [SMALL, LARGE] {
        assert_fitted(&session::row(review("ollama:tiny", "SYK_TEST_OLLAMA", lines), "withheld"));
    }
}

#[test]
#[ignore = "needs Ollama"]
fn ollama_s_own_refusals_name_the_next_step() {
    for (model, next_step) in [("ollama:absent", "ollama pull"), ("openai:tiny", "ollama:tiny")] {
        let row = session::row(review(model, "SYK_TEST_OLLAMA", SMALL), "failed");
        assert!(row["reason"].as_str().unwrap().contains(next_step), "{row}");
    }
}
