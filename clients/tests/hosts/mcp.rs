//! `syk mcp`, spoken to over its standard streams.

use serde_json::{Value, json};

use crate::fixture::{Desk, Rollout, Running};

pub struct Client(Running);

impl Client {
    pub fn start(desk: &Desk, mods: &[&str]) -> Self {
        let mut client = Self(Running::start(desk.command(&["mcp"]).args(mods)));
        let hello = json!({
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "0"},
        });
        let offered = client.ask("initialize", hello)["result"]["capabilities"].take();
        assert_eq!(offered, json!({"tools": {}}));
        client.0.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.0.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.0.row()
    }

    pub fn call(&mut self, tool: &str, arguments: Value, meta: &Value) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": arguments, "_meta": meta}))
    }

    fn tools(&mut self) -> Vec<Value> {
        let listed = self.ask("tools/list", json!({}));
        listed["result"]["tools"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect()
    }
}

pub fn from_codex(session: &str, turn: &str) -> Value {
    json!({"sessionId": session, "threadId": session, "x-codex-turn-metadata": {"turn_id": turn}})
}

pub fn intent(want: &str) -> Value {
    json!({"want": want, "in_their_head": "has not read the code"})
}

pub fn assumption(text: &str) -> Value {
    json!({"kind": "assumption", "text": text})
}

fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"].as_str().unwrap()
}

fn stored(desk: &Desk, command: &[&str], field: &str) -> Vec<Value> {
    let rows = desk.sandbox.syk(&[command, &["--json"]].concat()).succeeded().rows();
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn it_offers_the_two_tools_and_nothing_that_reads() {
    let desk = Desk::new();
    assert_eq!(Client::start(&desk, &[]).tools(), ["note", "register_assumption"]);

    let mut ledger_only = Client::start(&desk, &["assumption-ledger"]);
    assert_eq!(ledger_only.tools(), ["register_assumption"]);
    assert!(ledger_only.call("note", intent("x"), &json!({}))["error"].is_object());
}

#[test]
fn a_client_that_names_no_session_gets_one_of_its_own() {
    let desk = Desk::new();
    let nothing = json!({});
    Client::start(&desk, &[]).call("note", intent("something else"), &nothing);
    let mut client = Client::start(&desk, &[]);
    client.call("note", intent("a fast sync"), &nothing);
    let changed = client.call("note", intent("a safe sync"), &nothing);
    client.call("register_assumption", assumption("ids are unique"), &nothing);

    assert!(text(&changed).contains("v2") && text(&changed).contains("a fast sync"), "{changed}");
    assert_eq!(stored(&desk, &["intent"], "want"), ["a fast sync", "a safe sync"]);
    assert_eq!(stored(&desk, &["ledger"], "text"), ["ids are unique"]);
}

#[test]
fn one_server_keeps_the_sessions_that_calls_name_apart() {
    let desk = Desk::new();
    let mut client = Client::start(&desk, &[]);
    for (meta, text) in [
        (from_codex("one", "t1"), "first"),
        (json!({"sessionID": "two"}), "other"),
        (from_codex("one", "t2"), "second"),
    ] {
        client.call("register_assumption", assumption(text), &meta);
    }

    assert_eq!(stored(&desk, &["ledger", "--session", "one"], "turn"), [1, 2]);
    assert_eq!(stored(&desk, &["ledger", "--session", "two"], "text"), ["other"]);
}

#[test]
fn a_subagent_adds_to_the_main_turns_ledger_and_cannot_change_the_intent() {
    let desk = Desk::new();
    let mut client = Client::start(&desk, &[]);
    client.call("note", intent("a safe sync"), &from_codex("s1", "t1"));
    let mut subagent = from_codex("s1", "its own turn");
    subagent["threadId"] = json!("helper");
    client.call("note", intent("a grep"), &subagent);
    client.call("register_assumption", assumption("ids are unique"), &subagent);

    assert_eq!(stored(&desk, &["intent"], "want"), ["a safe sync"]);
    assert_eq!(stored(&desk, &["ledger"], "turn"), [1]);
}

#[test]
fn a_bad_call_is_explained_to_the_agent() {
    let desk = Desk::new();
    let mut client = Client::start(&desk, &[]);
    for (tool, arguments, hint) in [
        ("note", json!({"want": " "}), "`want`"),
        ("note", json!({"want": 3, "in_their_head": []}), "`want`"),
        ("register_assumption", json!({"kind": "hunch", "text": "x"}), "considered-not-done"),
    ] {
        let answer = client.call(tool, arguments, &json!({}));
        assert!(answer["result"]["isError"] == true && text(&answer).contains(hint), "{answer}");
    }
}

#[test]
fn codexs_hooks_show_the_turns_claims_and_carry_the_intent() {
    let desk = Desk::new();
    let rollout = Rollout::new(&desk.sandbox, "s1");
    let mut client = Client::start(&desk, &[]);
    client.call("note", intent("a safe sync"), &from_codex("s1", "t1"));
    client.call("register_assumption", assumption("ids are unique"), &from_codex("s1", "t1"));
    rollout.begin("t1", "plan it").answer("t1");

    let shown = "Codex thinks you want: a safe sync\n\
                 Codex thinks you know: has not read the code\n\
                 Assumed: ids are unique";
    assert_eq!(desk.hook(&rollout.event("Stop", "t1")), json!({"systemMessage": shown}));
    crate::fixture::wait_for_workers(&desk.sandbox);
    let next = desk.hook(&rollout.event("UserPromptSubmit", "t2"));
    assert!(next["hookSpecificOutput"].to_string().contains("Want: a safe sync"), "{next}");
}

#[test]
fn it_exits_when_its_client_goes() {
    assert_eq!(Desk::new().sandbox.syk(&["mcp"]).succeeded().stdout, "");
}
