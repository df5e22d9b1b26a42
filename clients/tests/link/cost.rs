//! The token counts that the mods' pages give are the real ones.

use serde_json::{Value, json};
use syk_prompt::count_tokens;
use syk_reviewer::claims::Tool;

use crate::session::*;
use crate::support::Sandbox;

/// As Claude Code sends it.
fn definition(tool: Tool) -> Value {
    json!({
        "name": format!("mcp__{}__{}", tool.mod_name(), tool.name()),
        "description": tool.description(),
        "input_schema": tool.input_schema(),
    })
}

#[track_caller]
fn assert_documented<const N: usize>(page: &str, rows: [(&str, Value); N]) {
    let rows = rows.map(|(name, sent)| {
        let text = sent.as_str().map_or_else(|| sent.to_string(), str::to_owned);
        format!("| {name} | {} |", count_tokens(&text))
    });
    assert!(rows.iter().all(|row| page.contains(row)), "the page should say:\n{}", rows.join("\n"));
}

#[test]
fn mental_model_costs_what_its_page_says() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[INTENT]);
    let reminder = session.client.call("intent/message", json!({}));
    let nudge = session.client.call("intent/nudge", json!({"tool": "Edit"}));
    let (want, knows) =
        ("the item count in the page header", "has not said whether quantities count");
    let result = session.note(want, knows)["text"].take();

    assert_documented(
        include_str!("../../../docs/mental-model.md"),
        [
            ("The tool's definition", definition(Tool::Note)),
            ("The reminder", reminder),
            ("The nudge", nudge),
            ("A call's arguments", json!({"want": want, "in_their_head": knows})),
            ("Its result", result),
            ("The note beside a message", session.client.call("intent/message", json!({}))),
        ],
    );
}

#[test]
fn assumption_ledger_costs_what_its_page_says() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[LEDGER]);
    let (kind, text) = ("assumption", "Two of one product count as two items");

    assert_documented(
        include_str!("../../../docs/assumption-ledger.md"),
        [
            ("The tool's definition", definition(Tool::RegisterAssumption)),
            ("A call's arguments", json!({"kind": kind, "text": text})),
            ("Its result", session.log(kind, text)["text"].take()),
        ],
    );
}
