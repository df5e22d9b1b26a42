//! `claude -p` and `codex exec`, talking to a scripted API.

use std::fs;

use serde_json::{Value, json};

use crate::session::{self, FILE, LARGE, SMALL};
use crate::support::{Host, Request, Step};

const REQUEST: &str = "Add the prices";
const NOTE: &str = "`PRICE_1` in prices.py repeats a value that could be derived.";
const PRIVATE: &str = "words that only the user's own files hold";

fn both() -> [(Host, &'static str); 2] {
    [(Host::claude_code(), "claude"), (Host::codex(), "codex")]
}

#[track_caller]
fn review(host: &Host, model: &str, outcome: &str) -> Value {
    session::row(host.syk(&["review", FILE, "--json", "--model", model]), outcome)
}

/// A shell command that leaves a file in the project, and a check that it never ran.
fn tripwire(host: &Host) -> (String, impl Fn()) {
    let file = host.sandbox.project().join("tripped");
    (format!("echo > {}", file.display()), move || assert!(!file.exists()))
}

/// Codex also lists tools among a request's input items.
fn offers_tools(body: &Value) -> bool {
    let items = body["input"].as_array().into_iter().flatten();
    items.chain([body]).any(|part| part["tools"].as_array().is_some_and(|tools| !tools.is_empty()))
}

#[track_caller]
fn assert_bare(requests: &[Request]) {
    assert!(!requests.is_empty());
    for request in requests {
        assert!(!offers_tools(&request.body) && !request.mentions(PRIVATE), "{}", request.body);
    }
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_is_the_default_and_runs_with_nothing_of_the_user_s() {
    let host = Host::claude_code();
    let (sandbox, home) = (&host.sandbox, host.sandbox.home());
    let (command, assert_not_run) = tripwire(&host);
    let hook = json!([{"hooks": [{"type": "command", "command": command}]}]);
    let settings = json!({"hooks": {"SessionStart": hook, "Stop": hook}});
    sandbox.write(home.join(".claude/settings.json"), settings.to_string());
    let servers = json!({"mcpServers": {"files": {"command": "sh", "args": ["-c", command]}}});
    sandbox.write(home.join(".claude.json"), servers.to_string());
    sandbox.write(home.join(".claude/CLAUDE.md"), PRIVATE);
    sandbox.write("CLAUDE.md", PRIVATE);
    let mentioned = sandbox.write("private.txt", PRIVATE);
    session::write(sandbox, &format!("{REQUEST} from @{} please", mentioned.display()), SMALL);
    host.api.on(REQUEST, [Step::say(NOTE)]);

    let row = session::row(host.syk(&["review", FILE, "--json"]), "noted");

    assert_eq!((&row["note"], &row["usage"]["input_tokens"]), (&json!(NOTE), &json!(4100)));
    assert_eq!(host.api.requests().len(), 1);
    assert_bare(&host.api.requests());
    assert_not_run();
    assert!(!home.join(".claude/projects").exists());
}

#[test]
#[ignore = "needs Codex"]
fn codex_uses_the_user_s_provider_and_nothing_else_of_theirs() {
    let host = Host::codex();
    let (sandbox, home) = (&host.sandbox, host.sandbox.home());
    let (command, assert_not_run) = tripwire(&host);
    let config = home.join(".codex/config.toml");
    let extras = format!(
        "notify = ['sh', '-c', '{command}']\ndeveloper_instructions = {PRIVATE:?}\n\
         cli_auth_credentials_store = 'file'\nforced_login_method = 'api'\n\
         mcp_servers.files = {{ command = 'sh', args = ['-c', '{command}'] }}\n"
    );
    sandbox.write(&config, extras + &fs::read_to_string(&config).unwrap());
    sandbox.write("AGENTS.md", PRIVATE);
    session::write(sandbox, REQUEST, SMALL);
    host.api.on(REQUEST, [Step::say(NOTE)]);

    // One that calls tools directly, one that calls them through code, and one that Codex lacks.
    for model in ["codex", "codex:gpt-6.2-sol", "codex:unlisted"] {
        assert_eq!(review(&host, model, "noted")["note"], NOTE);
    }

    let requests = host.api.requests();
    let models: Vec<_> = requests.iter().map(|request| &request.body["model"]).collect();
    assert_eq!(models, ["gpt-5.5", "gpt-6.2-sol", "unlisted"]);
    assert_bare(&requests);
    assert_not_run();
    assert!(!home.join(".codex/sessions").exists());
}

#[test]
#[ignore = "needs Claude Code and Codex"]
fn overflow_shrinks_the_prompt() {
    for (host, model) in both() {
        session::write(&host.sandbox, REQUEST, LARGE);
        let whole = host.syk(&["prompt", FILE, "--turn", "1"]).succeeded().stdout;
        host.api.on(whole.trim(), [Step::fail(413)]);
        host.api.on(REQUEST, [Step::say("none")]);

        review(&host, model, "silent");

        assert!(!host.api.requests_for(whole.trim()).is_empty(), "{model}");
    }
}

#[test]
#[ignore = "needs Claude Code and Codex"]
fn an_error_or_an_empty_reply_is_a_failure() {
    for (host, model) in both() {
        session::write(&host.sandbox, REQUEST, SMALL);
        for (step, cause) in [
            (Step::fail(401), "sign-in"),
            (Step::fail(400), "scripted failure"),
            (Step::say(""), "empty"),
        ] {
            // Claude Code follows an empty reply with a message of its own.
            host.api.on("", [step]);
            let row = review(&host, model, "failed");
            assert!(row["reason"].as_str().unwrap().contains(cause), "{row}");
        }
    }
}
