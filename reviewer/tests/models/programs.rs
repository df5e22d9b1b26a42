//! The CLI back ends, against shell scripts in the CLIs' place. The real ones are tested in
//! `clients/tests/backends`.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use syk_reviewer::model::{Connection, Fault, Question, Usage};
use syk_reviewer::transcript::Agent;
use tempfile::TempDir;

use crate::support::*;

/// A home whose PATH holds one scripted program. The script finds what it was given in the files
/// `arguments`, `input`, `variables` and `folder`.
struct Home(TempDir);

impl Home {
    fn with(program: &str, script: &str) -> Self {
        let home = Self(TempDir::new().unwrap());
        let script = format!(
            r#"#!/bin/sh
PATH=/usr/bin:/bin
[ "$1" = debug ] && exec echo '{{"models":[{{"slug":"m","tool_mode":"code_mode_only"}}]}}'
printf '%s\n' "$@" > ~/arguments; cat > ~/input; env > ~/variables; pwd > ~/folder
{script}"#
        );
        // Copied by another process: a file that this one has open for writing cannot be run, and
        // every child that another test starts meanwhile holds it open too.
        fs::write(home.0.path().join("script"), script).unwrap();
        home.run("install", &["script", program]);
        home
    }

    fn printing(program: &str, lines: &[Value]) -> Self {
        let home = Self::with(program, "cp -R . ~/folder-copy; cat ~/output");
        let lines: Vec<_> = lines.iter().map(Value::to_string).collect();
        fs::write(home.0.path().join("output"), lines.join("\n")).unwrap();
        home
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        assert!(
            Command::new(program).args(arguments).current_dir(&self.0).status().unwrap().success()
        );
    }

    fn connection(&self) -> Connection {
        with_only([("HOME", &self.0.path()), ("PATH", &self.0.path())])
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

fn report(text: &str) -> Value {
    json!({
        "type": "result", "subtype": "success", "is_error": false, "result": text,
        "stop_reason": "end_turn", "total_cost_usd": 0.25,
        "usage": {"input_tokens": 5, "cache_read_input_tokens": 10, "output_tokens": 3},
        "modelUsage": {"claude-x": {"outputTokens": 3}},
    })
}

fn said(text: &str) -> Value {
    json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}})
}

fn completed() -> Value {
    json!({"type": "turn.completed", "usage": {"input_tokens": 9, "cached_input_tokens": 4}})
}

#[test]
fn a_missing_program_says_how_to_get_a_model() {
    let empty = TempDir::new().unwrap();
    for program in ["claude", "codex"] {
        let error = connect(program, &with_only([("PATH", &empty.path())])).err().unwrap();
        assert_eq!(error.fault, Fault::Fatal);
        assert_says(&error, "anthropic:ID");
    }
}

#[tokio::test]
async fn claude_gets_the_prompt_on_standard_input_in_a_folder_of_its_own() {
    let home = Home::printing("claude", &[report("none")]);

    let reply = ask("claude:sonnet", &home.connection()).await.unwrap();

    let usage =
        Usage { input_tokens: 15, cached_tokens: 10, output_tokens: 3, cost_usd: Some(0.25) };
    assert_eq!((reply.usage, reply.answered_by.as_deref()), (usage, Some("claude-x")));
    assert_eq!(home.read("input"), PROMPT);
    for argument in ["--safe-mode", "--tools\n\n", "--no-session-persistence", "--model\nsonnet"] {
        assert!(home.read("arguments").contains(argument), "{argument}");
    }
    for variable in ["SYK_REVIEWER=1", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1"] {
        assert!(home.read("variables").contains(variable), "{variable}");
    }
    assert!(!Path::new(home.read("folder").trim()).exists());
}

#[tokio::test]
async fn claude_is_never_sent_a_slash_command() {
    let home = Home::printing("claude", &[json!([{"type": "system"}, report("none")])]);
    let command = Question { text: " /logout".into(), ..question("k-t") };
    connect("claude", &home.connection()).unwrap().ask(&command).await.unwrap();
    assert_eq!(home.read("input"), "Message:\n /logout");
}

#[tokio::test]
async fn claude_s_errors_are_not_replies_whatever_the_subtype_says() {
    let overflow = "Prompt is too long · the request is ~250000 tokens (limit 200000) but";
    for (code, text, fault) in [
        (None, "Not logged in · Please run /login", Fault::Fatal),
        (Some(401), "Invalid API key · Fix external API key", Fault::Fatal),
        (Some(429), "You've hit your limit · resets 3pm", Fault::Fatal),
        (Some(400), overflow, Fault::Overflow { window: Some(200_000) }),
        (None, "API Error: Claude's response exceeded the output token maximum", Fault::Unanswered),
    ] {
        let mut report = report(text);
        (report["is_error"], report["api_error_status"]) = (json!(true), json!(code));
        let error =
            ask("claude", &Home::printing("claude", &[report]).connection()).await.unwrap_err();
        assert_eq!(error.fault, fault, "{error}");
    }
}

#[tokio::test]
async fn a_program_that_gives_no_result_is_quoted() {
    for (script, fault, cause) in [
        ("echo none", Fault::Unanswered, "gave no result"),
        ("echo 'out of memory' >&2; exit 3", Fault::Unanswered, "out of memory"),
        ("echo \"unknown option '--safe-mode'\" >&2; exit 1", Fault::Fatal, "Update"),
        ("yes", Fault::Unanswered, "more than 4 MiB"),
    ] {
        for program in ["claude", "codex"] {
            let error = ask(program, &Home::with(program, script).connection()).await.unwrap_err();
            assert_eq!(error.fault, fault, "{error}");
            assert_says(&error, cause);
        }
    }
}

#[tokio::test]
async fn dropping_a_call_kills_all_that_it_started() {
    let home = Home::with("claude", "sleep 3600 > ~/pipe & wait");
    home.run("mkfifo", &["pipe"]);
    let (connection, pipe) = (home.connection(), home.0.path().join("pipe"));

    // The pipe opens when the grandchild has started, and ends when it has gone.
    let mut pipe = tokio::select! {
        opened = tokio::task::spawn_blocking(|| fs::File::open(pipe)) => opened.unwrap().unwrap(),
        answer = ask("claude", &connection) => panic!("{answer:?}"),
    };

    assert_eq!(pipe.read(&mut [0]).unwrap(), 0);
}

#[tokio::test]
async fn codex_keeps_the_user_s_provider_but_not_their_tools_and_hides_their_tokens() {
    let warning = json!({"type": "item.completed", "item": {"type": "error", "message": "hm"}});
    let home = Home::printing("codex", &[warning, said("Looking."), said("none"), completed()]);
    let config = format!(
        r#"profile = "work"
notify = ["notifier"]
mcp_servers.files.command = "server"
profiles.work.model_provider = "gateway"
[model_providers.gateway]
base_url = "https://gateway.invalid/v1"
experimental_bearer_token = "{KEY}"
http_headers.x-team = "{KEY}"
"#
    );
    home.run("mkdir", &[".codex"]);
    fs::write(home.0.path().join(".codex/config.toml"), config).unwrap();

    let reply = ask("codex", &home.connection()).await.unwrap();

    assert_eq!((reply.text.as_str(), reply.usage.cached_tokens), ("none", 4));
    let arguments = home.read("arguments");
    for kept in ["--ignore-user-config", "model_provider=\"gateway\"", "gateway.invalid"] {
        assert!(arguments.contains(kept), "{kept} is not in {arguments}");
    }
    for dropped in ["notifier", "mcp_servers", KEY, PROMPT] {
        assert!(!arguments.contains(dropped), "{dropped} is in {arguments}");
    }
    assert_eq!(home.read("variables").matches(KEY).count(), 2);
    assert!(home.read("folder-copy/model_catalog_json").contains(r#""tool_mode":null"#));
}

#[tokio::test]
async fn a_codex_turn_that_did_not_complete_is_no_reply() {
    let failed = |message: &str| json!({"type": "turn.failed", "error": {"message": message}});
    let overflow = "Codex ran out of room in the model's context window. Start a new thread.";
    for (last, fault) in [
        (failed("unexpected status 401 Unauthorized: bad key"), Fault::Fatal),
        (failed("Quota exceeded. Check your plan and billing details."), Fault::Fatal),
        (failed(overflow), Fault::Overflow { window: None }),
        (failed("Incomplete response returned, reason: max_output_tokens"), Fault::Unanswered),
        (json!({"type": "turn.started"}), Fault::Unanswered),
    ] {
        let home = Home::printing("codex", &[said("none"), last]);
        let error = ask("codex", &home.connection()).await.unwrap_err();
        assert_eq!(error.fault, fault, "{error}");
    }
}

#[test]
fn only_a_vendor_that_has_the_conversation_is_a_default() {
    let home = Home::printing("codex", &[]);
    let default = |agent, provider| {
        let model = syk_reviewer::model::connect_vendor(agent, provider, &home.connection());
        model.map(|model| model.name().to_owned()).map_err(|error| error.message)
    };
    assert!(default(Agent::GeminiCli, None).unwrap_err().contains("--model"));
    assert_eq!(default(Agent::Codex, None).unwrap(), "codex");
    assert_eq!(default(Agent::Codex, Some("openai")).unwrap(), "codex");
    assert!(default(Agent::Codex, Some("ollama")).unwrap_err().contains("--model"));

    home.run("mkdir", &[".codex"]);
    fs::write(home.0.path().join(".codex/config.toml"), "model_provider = 'ollama'").unwrap();
    assert_eq!(default(Agent::Codex, Some("ollama")).unwrap(), "codex");
    assert!(default(Agent::Codex, Some("openai")).unwrap_err().contains("--model"));
}
