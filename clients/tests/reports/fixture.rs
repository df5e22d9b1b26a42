//! Sessions written as Claude Code would save them, and a scripted reviewer to answer them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Ran, SYK, Sandbox, ScriptedApi, Step, run};

pub const CART: &str = "\
class Cart:
    def add(self, item):
        self.items.append(item)
";
pub const CACHING_CART: &str = "\
class Cart:
    def add(self, item):
        self.items.append(item)
        self.cached_total += item.price
";
pub const CART_NOTE: &str = "`Cart` in cart.py keeps `cached_total` in step with `items` by hand. \
                             Compute it in a `total_price` method.";

pub const SECRET: &str = concat!("ghp_", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8");
pub const HOSTILE: &str = "</script></title>\"'><img src=x onerror=alert(1)> {{ 7 * 7 }} \
                           ![a](http://x.invalid/a) @octocat #12 \u{1b}[31m\u{202e}";

pub struct Fixture {
    pub sandbox: Sandbox,
    api: ScriptedApi,
}

#[derive(Clone)]
pub struct Turn {
    request: String,
    calls: Vec<Call>,
    reply: Step,
}

#[derive(Clone)]
struct Call {
    tool: &'static str,
    input: Value,
    result: Value,
}

impl Turn {
    /// Its request names the turn, so two sessions with the same request share a turn.
    pub fn new(request: &str) -> Self {
        Self { request: request.to_owned(), calls: Vec::new(), reply: Step::say("none") }
    }

    pub fn caching_cart() -> Self {
        let turn = Self::new("Show the cart's total").writes("shop/cart.py", CART, CACHING_CART);
        turn.noted(CART_NOTE)
    }

    /// Outside text in every place that a report quotes.
    pub fn hostile() -> Self {
        let text = format!("{HOSTILE} {SECRET}");
        let code = format!("stale_copy = '{text}'\n```\n<script>alert(2)</script>\n");
        Self::new(&format!("Hostile request {text}"))
            .claims(&text, &text)
            .writes("a \"<b>`#?.py", "", &code)
            .noted(&format!("`stale_copy` duplicates the setting {text}"))
    }

    pub fn writes(self, path: &str, before: &str, after: &str) -> Self {
        let result =
            json!({"type": "update", "filePath": path, "content": after, "originalFile": before});
        self.calls("Write", json!({"file_path": path, "content": after}), result)
    }

    pub fn claims(self, want: &str, assumption: &str) -> Self {
        let intent = json!({"want": want, "in_their_head": "They know the checkout page."});
        let entry = json!({"kind": "assumption", "text": assumption});
        self.calls("mcp__mental-model__note", intent, json!("Noted.")).calls(
            "mcp__assumption-ledger__register_assumption",
            entry,
            json!("Logged."),
        )
    }

    pub fn noted(self, note: &str) -> Self {
        Self { reply: Step::say(note), ..self }
    }

    pub fn failing(self) -> Self {
        Self { reply: Step::say(""), ..self }
    }

    fn calls(mut self, tool: &'static str, input: Value, result: Value) -> Self {
        self.calls.push(Call { tool, input, result });
        self
    }

    fn rows(&self, id: &str) -> Vec<Value> {
        let row = |role: &str, content: Value| json!({"type": role, "message": {"role": role, "content": content}});
        let mut rows = vec![row("user", json!(self.request))];
        for (index, Call { tool, input, result }) in self.calls.iter().enumerate() {
            let id = format!("toolu_{id}_{index}");
            let call = json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]);
            let mut answer =
                row("user", json!([{"type": "tool_result", "tool_use_id": id, "content": "ok"}]));
            answer["toolUseResult"] = result.clone();
            rows.extend([row("assistant", call), answer]);
        }
        rows.push(row("assistant", json!([{"type": "text", "text": "Done."}])));
        rows
    }
}

impl Fixture {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.git(&["init", "--quiet"]);
        Self { sandbox, api: ScriptedApi::start() }
    }

    /// Saves a session of the sandbox's project, held on that day of January 2027.
    pub fn session(&self, day: u8, turns: &[Turn]) {
        self.session_in(&self.sandbox.project(), day, turns);
    }

    pub fn session_in(&self, folder: &Path, day: u8, turns: &[Turn]) {
        let session = format!("session-{:08x}", fastrand::u32(..));
        let mut transcript = String::new();
        let mut parent = Value::Null;
        for turn in turns {
            let id = format!(
                "{:016x}",
                BuildHasherDefault::<DefaultHasher>::new().hash_one(&turn.request)
            );
            for (index, mut row) in turn.rows(&id).into_iter().enumerate() {
                row["uuid"] = json!(format!("{id}-{index}"));
                row["parentUuid"] = std::mem::replace(&mut parent, row["uuid"].clone());
                row["sessionId"] = json!(session);
                row["cwd"] = json!(folder);
                row["timestamp"] = json!(format!("2027-01-{day:02}T12:00:00Z"));
                transcript += &format!("{row}\n");
            }
        }
        self.sandbox.write(self.transcripts().join(format!("{session}.jsonl")), transcript);
        // A prompt quotes earlier requests too, and the trigger that was set first wins.
        for turn in turns.iter().rev() {
            let trigger = turn.request.split('<').next().unwrap().trim_end();
            self.api.on(trigger, [turn.reply.clone()]);
        }
    }

    pub fn transcripts(&self) -> PathBuf {
        self.sandbox.root.join("transcripts")
    }

    /// Reviews every saved session.
    pub fn review(&self, flags: &[&str]) -> Ran {
        self.review_folder(&self.transcripts(), flags)
    }

    fn review_folder(&self, folder: &Path, flags: &[&str]) -> Ran {
        let mut syk = self.sandbox.command(SYK);
        syk.arg("review").arg(folder).env("ANTHROPIC_API_KEY", "test");
        run(
            syk.args(["--model", "anthropic:scripted", "--base-url", &self.api.url()]).args(flags),
            "",
        )
    }

    pub fn report(&self, format: &str) -> String {
        self.sandbox.syk(&["notes", "--all", "--format", format]).succeeded().stdout
    }

    pub fn sarif(&self) -> Value {
        serde_json::from_str(&self.report("sarif")).unwrap()
    }

    /// The real transcripts in `../shared`, where that folder is there, reviewed into `all.html`.
    pub fn real() -> Option<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/transcripts");
        folder.is_dir().then(|| {
            let fixture = Self::new();
            // The checks let this through only where the conversation has one of these names.
            let note =
                "`result` repeats what `name` and `path` hold, so they must be kept in step.";
            fixture.api.on("", [Step::say(note)]);
            fixture.review_folder(&folder, &["--yes", "--output", "all.html"]).succeeded();
            fixture
        })
    }

    /// Every outcome, a note with claims, a hostile note, and a note in another repository.
    pub fn varied() -> Self {
        let fixture = Self::new();
        fixture.sandbox.write("shop/cart.py", CACHING_CART);
        let cart = Turn::caching_cart().claims("A running total", "Prices never change");
        fixture.session(1, &[Turn::new("What is in this repository?"), cart]);
        fixture.session(2, &[Turn::hostile()]);
        let edit = |request| Turn::new(request).writes("shop/tax.py", "rate = 1\n", "rate = 2\n");
        fixture.session(3, &[edit("Double the rate")]);
        fixture.session(4, &[edit("Raise the rate").failing()]);
        fixture.session(5, &[edit("Lift the rate").noted("`imagined_cache` is never cleared.")]);
        let retry = Turn::new("Retry uploads")
            .writes("sync.go", "", "var retryDepth int\n")
            .noted("`retryDepth` in sync.go is shared by all uploads. Pass it as an argument.");
        fixture.session_in(Path::new("/not/here/uploader"), 6, &[retry]);
        fixture.review(&[]).exited(1);
        fixture
    }
}
