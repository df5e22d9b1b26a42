//! The handshake, bad input, and the page that documents them.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::Client;
use crate::session::{CART, REVIEWS, Session};
use crate::support::{SYK, Sandbox, run};

const PAGE: &str = include_str!("../../../docs/protocol.md");

#[test]
fn the_documented_exchange_is_what_happens() {
    let sandbox = Sandbox::new();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/session.jsonl");
    sandbox.write("examples/session.jsonl", std::fs::read(example).unwrap());
    let mut client = Client::spawn(&sandbox);
    let exchange = PAGE.lines().filter_map(|line| line.split_once(' '));
    let mut heard = 0;
    for (arrow, message) in exchange {
        match arrow {
            "-->" => client.send_line(message),
            "<--" => {
                let said = client.next(|message| message["method"] != "changed");
                let documented = serde_json::from_str(message).unwrap();
                assert!(is_abridged(&documented, &said), "{documented}\nis not\n{said}");
                heard += 1;
            }
            _ => {}
        }
    }
    assert!(heard > 3);
}

/// Equal, but that a string ending in `…` stands for any that starts that way.
fn is_abridged(short: &Value, full: &Value) -> bool {
    match (short, full) {
        (Value::Object(short), Value::Object(full)) => {
            short.len() == full.len() && short.iter().all(|(key, it)| is_abridged(it, &full[key]))
        }
        (Value::String(short), Value::String(full)) => {
            short.strip_suffix('…').map_or(short == full, |start| full.starts_with(start))
        }
        _ => short == full,
    }
}

#[test]
fn the_page_names_every_method() {
    let declarations = syk_reviewer::live::protocol::declarations();
    let methods = declarations.lines().filter(|line| line.contains(": { params: "));
    let names: Vec<&str> = methods.filter_map(|line| line.split('"').nth(1)).collect();
    assert!(names.contains(&"initialize"));
    for name in names {
        assert!(PAGE.contains(&format!("`{name}`")), "docs/protocol.md leaves out {name}");
    }
}

#[test]
fn calls_wait_for_a_handshake_of_the_same_version() {
    let sandbox = Sandbox::new();
    let mut client = Client::spawn(&sandbox);

    assert_eq!(client.exchange("ledger", json!({}))["error"]["message"], "call `initialize` first");
    let refusal = client.exchange("initialize", json!({"protocol": 0}));
    assert!(refusal["error"]["message"].as_str().unwrap().contains("syk install claude-code"));
    assert_eq!(client.call("initialize", json!({"protocol": 1}))["protocol"], 1);
    assert_eq!(client.exchange("ledger", json!({}))["error"]["message"], "call `open` first");
}

#[test]
fn a_bad_line_costs_one_error() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    let client = &mut session.client;

    let lines: [(&[u8], i32); 4] =
        [(b"{oops", -32700), (b"\xff", -32700), (b"[]", -32600), (b"{}", -32600)];
    for (line, code) in lines {
        client.send_line(line);
        assert_eq!(client.next(|it| it.get("error").is_some())["error"]["code"], code);
    }
    assert_eq!(client.exchange("nothing", json!({}))["error"]["code"], -32601);
    assert_eq!(client.exchange("band", json!({"rows": -1}))["error"]["code"], -32602);
    client.send_line(r#"{"jsonrpc":"2.0","id":77,"result":"to no question"}"#);
    assert_eq!(session.band(), "");
}

#[test]
fn a_store_that_cannot_open_is_named_in_the_handshake() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.syk_home(), "a file, where a folder should be");

    let reply = Client::spawn(&sandbox).exchange("initialize", json!({"protocol": 1}));

    assert!(reply["error"]["message"].as_str().unwrap().contains("SYK_HOME"), "{reply}");
}

#[test]
fn piped_calls_are_all_answered_before_the_exit() {
    let sandbox = Sandbox::new();
    let input = r#"{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocol":1}}"#;

    let ran = run(sandbox.command(SYK).args(["serve", "--stdio"]), input).succeeded();

    assert_eq!(ran.rows()[0]["id"], "a");
}

#[test]
fn an_endless_line_ends_the_service() {
    let sandbox = Sandbox::new();

    let ran = run(sandbox.command(SYK).args(["serve", "--stdio"]), vec![b'x'; 9 << 20]).exited(2);

    assert!(ran.stderr.contains("over 8 MiB"), "{}", ran.stderr);
}

#[test]
fn the_end_of_input_abandons_a_review_and_deletes_the_snapshots() {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "--quiet"]);
    let mut session = Session::start(&sandbox, &[REVIEWS]);
    session.edit_turn("cart.py", CART);
    session.asked();

    drop(session.client.service.stdin.take());

    assert!(session.client.service.wait().unwrap().success());
    assert_eq!(std::fs::read_dir(sandbox.syk_home().join("snapshots")).unwrap().count(), 0);
    let transcript = session.transcript();
    let rows = sandbox.syk(&["review", "--dry-run", "--json", transcript.to_str().unwrap()]).rows();
    assert_eq!(rows[0]["outcome"], "skipped");
    assert!(rows[0]["reason"].as_str().unwrap().contains("dry run"), "{rows:?}");
}
