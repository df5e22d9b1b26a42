//! `syk serve`, driven as the mods drive it.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::Client;
use crate::generated::{ANSWER, LARGE_FILES, Transcript};
use crate::measure::{brief, median, megabytes, row, timed};
use crate::model;
use crate::support::Sandbox;

const TURNS_PLAYED: usize = 21;
/// Far less than an agent takes over a turn, and enough for the service to fall idle.
const THINKING: Duration = Duration::from_millis(200);
const IDLE: Duration = Duration::from_secs(5);

pub struct Session {
    client: Client,
    transcript: Transcript,
    file: PathBuf,
    calls: HashMap<&'static str, Vec<Duration>>,
}

/// From a turn's last row to each form of its question.
struct Waits {
    appended: Duration,
    standalone: Duration,
}

pub fn measure() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox.project(), LARGE_FILES);
    for (path, text) in (0..5000).map(|number| transcript.file(number)) {
        sandbox.write(path, text);
    }
    sandbox.git(&["init"]);
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "--message=Start"]);
    let fresh = Transcript::new(&sandbox.project(), LARGE_FILES);
    let idle = Session::open(&sandbox, fresh, sandbox.home().join("new.jsonl")).idle();
    row("Idle `syk serve`, new session", "Under 15 MB, no CPU", idle);

    let file = transcript.save(&sandbox.home(), 400);
    let mut session = Session::open(&sandbox, transcript, file);
    row("Idle `syk serve`, 20 MB session", "Under 15 MB, no CPU", session.idle());
    for (kind, tool, lines) in
        [("an edit", "Edit", 0), ("a shell edit", "Bash", 0), ("a 500-line edit", "Edit", 500)]
    {
        let waits: Vec<_> =
            (0..TURNS_PLAYED).map(|_| session.play(&sandbox, tool, lines)).collect();
        let spread = |wait: fn(&Waits) -> Duration| {
            let times = || waits.iter().map(wait);
            format!("{}, at worst {}", brief(median(times())), brief(times().max().unwrap()))
        };
        let (appended, standalone) = (spread(|it| it.appended), spread(|it| it.standalone));
        let work = format!("Transcript complete to request, after {kind}");
        row(work, "100 ms", format!("{appended}; standalone {standalone}"));
    }
    row("A call over the link, in that session", "1 ms", session.call_times());
}

impl Session {
    pub fn open(sandbox: &Sandbox, transcript: Transcript, file: PathBuf) -> Self {
        let mut client = Client::spawn(sandbox);
        client.call("initialize", json!({"protocol": 1}));
        for name in ["shouldnt-you-know", "mental-model", "assumption-ledger"] {
            client.call("attach", json!({"name": name}));
        }
        let (session, project) = (&transcript.id, sandbox.project());
        client.call("open", json!({"session": session, "project": project, "transcript": file}));
        Self { client, transcript, file, calls: HashMap::new() }
    }

    /// Plays some turns for the sake of their calls.
    pub fn measure_calls(mut self, sandbox: &Sandbox) -> String {
        sleep(THINKING);
        for _ in 0..TURNS_PLAYED {
            self.play(sandbox, "Edit", 0);
        }
        self.call_times()
    }

    fn play(&mut self, sandbox: &Sandbox, tool: &str, lines: usize) -> Waits {
        let turn = self.transcript.turn(lines);
        let host = json!({"isAttended": true, "dataRules": []});
        self.call("intent/message", json!({}));
        self.call("turn/start", json!({"turn": turn.key, "host": host}));
        sleep(THINKING);
        self.call("tool/start", json!({}));
        sandbox.write(&turn.file.0, &turn.file.1);
        self.call("tool/end", json!({"tool": tool}));
        self.call("intent/nudge", json!({"tool": "Edit"}));
        let arguments = json!({"want": turn.key, "in_their_head": "How orders are priced"});
        self.call("claim", json!({"tool": "mcp__mental-model__note", "arguments": arguments}));
        self.call("band", json!({"rows": 12, "columns": 100}));

        let mut file = OpenOptions::new().append(true).open(&self.file).unwrap();
        file.write_all(turn.rows.as_bytes()).unwrap();
        let (appended, question) = timed(|| {
            self.call("turn/end", json!({"answer": ANSWER, "host": host}));
            self.next("ask")
        });
        let (rewording, question) = timed(|| {
            self.client.reply(&question, json!({"kind": "unsent", "cause": "no conversation"}));
            self.next("ask")
        });
        let text = model::reply(question["params"]["prompt"].as_str().unwrap());
        self.client.reply(&question, json!({"kind": "text", "text": text}));
        self.next("reviewed");
        Waits { appended, standalone: appended + rewording }
    }

    fn call(&mut self, method: &'static str, params: Value) {
        let (time, _) = timed(|| self.client.call(method, params));
        self.calls.entry(method).or_default().push(time);
    }

    fn next(&mut self, method: &str) -> Value {
        self.client.next(|message| message["method"] == method)
    }

    fn call_times(&self) -> String {
        let medians = self.calls.iter().map(|(method, times)| (*median(times), method));
        let (slowest, method) = medians.max().unwrap();
        let all = *median(self.calls.values().flatten());
        format!("{}; the slowest, `{method}`, {}", brief(all), brief(slowest))
    }

    fn idle(&self) -> String {
        let process = PathBuf::from(format!("/proc/{}", self.client.service.id()));
        let read = |path: PathBuf| fs::read_to_string(path).unwrap();
        let cpu = || -> Duration {
            let threads = process.join("task").read_dir().unwrap();
            let stats = threads.map(|thread| read(thread.unwrap().path().join("schedstat")));
            let nanoseconds = stats.map(|it| it.split(' ').next().unwrap().parse().unwrap());
            nanoseconds.map(Duration::from_nanos).sum()
        };
        sleep(Duration::from_secs(1));
        let before = cpu();
        sleep(IDLE);
        let used = cpu() - before;
        let status = read(process.join("status"));
        let resident = status.lines().find_map(|it| it.strip_circumfix("VmRSS:", "kB"));
        format!("{:.0} MB, {} of CPU in {IDLE:?}", megabytes(resident.unwrap()), brief(used))
    }
}
