//! `syk hook codex` as a whole process, with no other process holding the store open.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::generated::fresh_id;
use crate::measure::{brief, median, row, timed};
use crate::support::{SYK, Sandbox, run};

/// Lets the worker that `Stop` leaves behind finish.
const BETWEEN_TURNS: Duration = Duration::from_millis(50);

pub fn measure() {
    row("`syk hook codex`, whole process", "4 ms", times(&Sandbox::new()));
}

pub fn times(sandbox: &Sandbox) -> String {
    let session = fresh_id();
    let mut rollout = json!({"type": "session_meta", "payload": {"id": session}}).to_string();
    let mut times = BTreeMap::<_, Vec<_>>::new();
    for _ in 0..101 {
        let turn = fresh_id();
        for kind in ["task_started", "user_message", "task_complete"] {
            let payload = json!({"type": kind, "turn_id": turn, "message": "Go on", "last_agent_message": "Done."});
            rollout += &format!("\n{}", json!({"type": "event_msg", "payload": payload}));
        }
        let file = sandbox.write("rollout.jsonl", format!("{rollout}\n"));
        for name in ["UserPromptSubmit", "PostToolUse", "Stop"] {
            let event = json!({
                "hook_event_name": name, "session_id": session, "turn_id": turn,
                "transcript_path": file, "cwd": sandbox.project(), "tool_name": "apply_patch",
            });
            let (time, ran) =
                timed(|| run(sandbox.command(SYK).args(["hook", "codex"]), event.to_string()));
            assert_eq!(ran.stderr, "");
            times.entry(name).or_default().push(time);
        }
        sleep(BETWEEN_TURNS);
    }
    let medians =
        times.into_iter().map(|(name, times)| format!("`{name}` {}", brief(median(times))));
    medians.collect::<Vec<_>>().join(", ")
}
