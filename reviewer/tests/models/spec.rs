use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use syk_reviewer::model::ModelSpec;

#[test]
fn an_id_keeps_its_own_colons_and_slashes() {
    assert_eq!("ollama:qwen3:8b".parse(), Ok(ModelSpec::Ollama("qwen3:8b".into())));
    assert_eq!("openai:Qwen/Qwen3-8B".parse(), Ok(ModelSpec::Openai("Qwen/Qwen3-8B".into())));
    assert_eq!(r"replay:C:\out.jsonl".parse(), Ok(ModelSpec::Replay(r"C:\out.jsonl".into())));
}

#[test]
fn anything_else_is_refused_with_the_choices() {
    for text in ["", "gpt-5", "anthropic", "openai:", "claude: ", "claude:--bare", "codex:a\nb"] {
        let error = text.parse::<ModelSpec>().unwrap_err().to_string();
        assert!(error.contains("ollama:NAME"), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_model_is_printed_as_it_was_written(
        text in "claude|codex|(claude|codex|anthropic|openai|ollama|replay):\\w\\PC{0,20}",
    ) {
        prop_assert_eq!(text.parse::<ModelSpec>()?.to_string(), text);
    }
}
