//! Claude Code with mods installed, and the steps that scripts are made of.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Host, Request, Step, Terminal, eventually};

/// In every question that the reviewer asks, and in nothing else.
pub const REVIEW: &str = "reply exactly: none";

pub const CART: &str = "def cart_total(items):\n    return cached_total\n";
pub const CART_NOTE: &str =
    "`cart_total` in cart.py returns a stored copy. Derive it on each read.";
pub const SYNC: &str = "def push_changes(queue):\n    send(queue.adds)\n";
pub const SYNC_NOTE: &str = "`push_changes` in sync.py drops deletions. Keep one operation log.";

pub const NOTE_TOOL: &str = "mcp__mental-model__note";
pub const LEDGER_TOOL: &str = "mcp__assumption-ledger__register_assumption";

/// Long enough for a turn to end and be seen on a busy machine.
pub const A_WHILE: Duration = Duration::from_secs(6);

pub const ALL: &[&str] = &["shouldnt-you-know", "mental-model", "assumption-ledger"];

pub struct Claude {
    pub host: Host,
    mods: &'static [&'static str],
}

impl Claude {
    /// The reviewer finds nothing until told otherwise.
    pub fn with(mods: &'static [&'static str]) -> Self {
        let claude = Self { host: Host::claude_code(), mods };
        claude.host.syk(&[&["install", "claude-code"], mods].concat()).succeeded();
        claude.reviewer(Step::say("none"));
        claude
    }

    pub fn open(&self, arguments: &[&str], size: (u16, u16)) -> Terminal {
        let terminal = self.host.open(arguments, size);
        terminal.wait_for("accept edits on");
        // The mods wait a second at most for the service, which a busy machine is slow to start.
        let store = self.host.sandbox.syk_home().join("store/syk.db");
        eventually(|| store.metadata().map_err(|error| format!("no store: {error}")));
        terminal
    }

    pub fn has(&self, name: &str) -> bool {
        self.mods.contains(&name)
    }

    /// Writes a mod of someone else's, and returns the argument that loads it.
    pub fn other_mod(&self, source: &str) -> String {
        let sandbox = &self.host.sandbox;
        let folder = sandbox.root.join("other");
        sandbox.write(folder.join(".claude-plugin/plugin.json"), r#"{"name": "other"}"#);
        sandbox.write(folder.join("hooks/hooks.json"), r#"{"modules": ["./register.js"]}"#);
        sandbox.write(folder.join("hooks/register.js"), source);
        format!("--plugin-dir={}", folder.display())
    }

    pub fn configure(&self, settings: &str) {
        self.host.sandbox.write(self.host.sandbox.syk_home().join("config.toml"), settings);
    }

    pub fn reviewer(&self, reply: Step) {
        // A pinned question follows the agent's last reply, and a standalone one follows nothing.
        self.host.api.on(REVIEW, [reply]);
    }

    pub fn reviews(&self) -> Vec<Request> {
        self.host.api.requests_for(REVIEW)
    }

    /// Sends `request`, has the agent take the steps, and returns its last request to the API.
    pub fn turn(&self, terminal: &Terminal, request: &str, steps: impl Into<Vec<Step>>) -> Request {
        let answer = format!("Done ({}).", fastrand::u32(..));
        self.host.api.on(request, [steps.into(), vec![Step::say(&answer)]].concat());
        terminal.send(request);
        terminal.wait_for(&answer);
        terminal.wait_until_idle();
        self.host.api.requests_for(request).pop().unwrap()
    }

    pub fn write(&self, path: &str, content: &str) -> Step {
        let file = self.host.sandbox.project().join(path);
        Step::call("Write", json!({"file_path": file, "content": content}))
    }

    #[track_caller]
    pub fn assert_agent_never_read(&self, text: &str) {
        let mut requests = self.host.api.requests();
        requests.retain(|request| request.trigger.as_deref() != Some(REVIEW));
        assert!(!requests.iter().any(|request| request.mentions(text)), "the agent read {text:?}");
    }
}

pub fn bash(command: &str) -> Step {
    Step::call("Bash", json!({"command": command}))
}

pub fn subagent(task: &str) -> Step {
    Step::call(
        "Agent",
        json!({"description": "errand", "prompt": task, "subagent_type": "general-purpose"}),
    )
}

pub fn note(want: &str, knows: &str) -> Step {
    Step::call(NOTE_TOOL, json!({"want": want, "in_their_head": knows}))
}

pub fn log(kind: &str, text: &str) -> Step {
    Step::call(LEDGER_TOOL, json!({"kind": kind, "text": text}))
}

/// Undoes the latest turn's conversation, and empties the prompt box of its request.
pub fn rewind(terminal: &Terminal) {
    terminal.send("/rewind");
    terminal.wait_for("(current)");
    terminal.press(&["Up", "Enter"]);
    let choices = terminal.wait_for("Restore conversation");
    if choices.contains("Restore code and conversation") {
        terminal.press(&["Down"]);
    }
    terminal.press(&["Enter"]);
    terminal.wait_until_gone("Restore conversation");
    terminal.press(&["C-u"]);
}

/// Gives the band the keyboard for these keys.
pub fn band_keys(terminal: &Terminal, keys: &[&str]) {
    terminal.press(&[&["C-x", "Tab"], keys, &["Escape"]].concat());
}

/// The tool's definition, if the request offers it outright.
pub fn offered<'a>(request: &'a Request, tool: &str) -> Option<&'a Value> {
    let mut tools = request.body["tools"].as_array().into_iter().flatten();
    tools.find(|it| it["name"] == tool && it["defer_loading"] != true)
}

/// What the request holds from the message with `text` on.
pub fn since(request: &Request, text: &str) -> String {
    let messages = request.body["messages"].as_array().unwrap();
    let start =
        messages.iter().rposition(|it| it["role"] == "user" && it.to_string().contains(text));
    json!(messages[start.unwrap()..]).to_string()
}
