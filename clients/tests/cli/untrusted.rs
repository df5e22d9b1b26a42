//! Transcripts, replies and repositories are written by others.

use serde_json::json;

use crate::provider::{Provider, reply};
use crate::support::{Sandbox, Transcript, run};
use crate::{CART, NOTE, cart_session};

const ESCAPES: &str = "\u{1b}]0;title\u{7}\u{1b}[2J\u{9b}31m\r\u{8}";

/// A session with `text` in every place that a command shows.
fn session_with(sandbox: &Sandbox, text: &str) -> String {
    Transcript::new(sandbox, "one")
        .user(&format!("Count {text} items"))
        .call("mcp__mental-model__note", json!({"want": text, "in_their_head": text}))
        .call(
            "mcp__assumption-ledger__register_assumption",
            json!({"kind": "decision", "text": text}),
        )
        .write("cart.py", &format!("{CART}# {text}\n"))
        .answer(text)
        .save(sandbox)
}

/// What the commands print, and what was sent, when the reply holds `text` too.
async fn everything_shown(sandbox: &Sandbox, file: &str, text: &str) -> String {
    let note = format!("{NOTE} {text}");
    let provider = Provider::start(move |_, _| reply(&note)).await;
    let mut review = provider.command(sandbox, &[file]);
    let mut runs = vec![run(review.env("SYK_LOG", "syk=trace").env("CLICOLOR_FORCE", "1"), "")];
    runs.extend([provider.review(sandbox, &[file]), sandbox.syk(&["prompt", file])]);
    for command in [&["turns", file][..], &["notes"], &["intent"], &["ledger"]] {
        runs.extend([sandbox.syk(command), sandbox.syk(&[command, &["--json"]].concat())]);
    }
    runs.extend(
        ["html", "markdown", "sarif"].map(|format| sandbox.syk(&["notes", "--format", format])),
    );
    let printed =
        runs.into_iter().map(|ran| ran.succeeded()).flat_map(|ran| [ran.stdout, ran.stderr]);
    printed.chain(provider.prompts()).collect()
}

#[tokio::test]
async fn escape_sequences_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    let text = format!("before{ESCAPES}after");
    let shown = everything_shown(&sandbox, &session_with(&sandbox, &text), &text).await;
    let unstyled = regex::Regex::new("\u{1b}\\[[0-9;]*m").unwrap().replace_all(&shown, "");
    assert!(unstyled.contains("before"));
    assert_eq!(unstyled.chars().find(|c| c.is_control() && !"\n\t".contains(*c)), None);
}

#[tokio::test]
async fn a_secret_is_in_no_prompt_output_log_or_store() {
    let sandbox = Sandbox::new();
    let key = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let text = format!("with {key}");
    let shown = everything_shown(&sandbox, &session_with(&sandbox, &text), &text).await;
    let stored = std::fs::read(sandbox.syk_home().join("store/syk.db")).unwrap();
    assert!(!shown.contains(&key) && !String::from_utf8_lossy(&stored).contains(&key));
}

#[tokio::test]
async fn a_repositorys_settings_give_guidance_and_choose_no_model() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    let file = cart_session(&sandbox, "one").save(&sandbox);
    let chosen = format!("model = 'openai:mock'\nbase_url = '{}'\n", provider.url());
    sandbox.write(".syk.toml", chosen + "guidance = 'Counters are cached on purpose.'\n");
    sandbox.syk(&["review", &file]).exited(1);
    assert_eq!(provider.calls(), 0);
    assert!(sandbox.syk(&["prompt", &file]).stdout.contains("cached on purpose"));

    sandbox.write(".syk.toml", "skip = 3");
    assert!(sandbox.syk(&["review", &file]).exited(2).stderr.contains(".syk.toml"));
}

#[tokio::test]
async fn the_saved_address_serves_the_saved_model_alone() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying("none").await);
    let file = cart_session(&sandbox, "one").save(&sandbox);
    let saved = format!("model = 'openai:mock'\nbase_url = '{}'\n", provider.url());
    sandbox.write(sandbox.syk_home().join("config.toml"), saved);
    let ran = sandbox.syk(&["review", &file, "--model", "anthropic:other"]).exited(2);
    assert!(ran.stderr.contains("ANTHROPIC_API_KEY") && provider.calls() == 0, "{ran:?}");
    sandbox.syk(&["review", &file]).succeeded();
    assert_eq!(provider.calls(), 1);
}
