//! Seeded mutations of every format. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer run.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use syk_prompt::{Change, Turn};
use syk_reviewer::transcript::{self, Detail, ReadOptions};

use crate::support::{Claude, Folder, samples};

static SAMPLES: LazyLock<Vec<String>> = LazyLock::new(samples);

const SHELL: &[&str] = &[
    "sed",
    "-i",
    "-n",
    "-e",
    "cat",
    "cd",
    "find",
    "-exec",
    "bash",
    "-c",
    "python",
    "open(",
    "'w'",
    "apply_patch",
    "git",
    "mv",
    "a.py",
    "../",
    "é",
    "1,2p",
    "x=",
    "$x",
    "${",
    "$(",
    "$((",
    "(",
    ")",
    "<<",
    "E",
    ">",
    "2>",
    "|",
    ";",
    "#",
    "'",
    "\"",
    "\\",
    "\n",
    " ",
    " ",
    " ",
    " ",
];
const DIFF: &[&str] = &[
    "*** Begin Patch",
    "*** Add File: a",
    "*** Update File: é",
    "*** Move to: ",
    "*** End of File",
    "@@",
    "@@ -1 +0,é @@",
    "+",
    "-é",
    " a",
    "",
    "é",
    "7\t",
    "18446744073709551615→é",
];

fn config() -> ProptestConfig {
    let config = ProptestConfig::default();
    let rng_seed =
        if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..config }
}

fn soup(pieces: &'static [&str], joint: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..24).prop_map(move |pieces| pieces.join(joint))
}

fn odd_value() -> impl Strategy<Value = Value> {
    let fixed =
        json!([null, true, 0, -1, u64::MAX, 1.5, "", "REDACTED", "row1", "é", [], [[]], {}, [{}]]);
    prop_oneof![
        3 => select(fixed.as_array().unwrap().clone()),
        1 => soup(SHELL, "").prop_map(Value::from),
        1 => soup(DIFF, "\n").prop_map(Value::from),
    ]
}

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, it)| pointers(it, format!("{at}/{index}"), found)),
        Value::Object(fields) => fields.iter().for_each(|(name, it)| {
            pointers(it, format!("{at}/{}", name.replace('/', "~1")), found)
        }),
        _ => {}
    }
    found.push(at);
}

/// What both levels of detail must agree on.
fn outline_of(mut turn: Turn) -> Turn {
    turn.reads.clear();
    turn.edits.sort_by(|one, other| one.path.cmp(&other.path));
    turn.edits.dedup_by(|one, other| one.path == other.path);
    turn.edits.iter_mut().for_each(|edit| edit.change = Change::Unrecorded);
    turn
}

/// Reading ends, gives each turn its own key, and gives the same turns in outline as in full.
pub fn check(path: &Path) {
    let turns = |detail| {
        let session = transcript::read(
            path,
            &ReadOptions { detail, include_undone: true, ..Default::default() },
        );
        session
            .map(|it| it.turns.into_iter().map(outline_of).collect::<Vec<_>>())
            .map_err(|error| error.to_string())
    };
    let full = turns(Detail::Full);
    assert_eq!(full, turns(Detail::Outline), "{path:?}");
    let full = full.unwrap_or_default();
    assert_eq!(full.iter().map(|turn| &turn.key).collect::<HashSet<_>>().len(), full.len());
}

fn check_text(text: impl AsRef<[u8]>) {
    check(&Folder::new().write("session.jsonl", text));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn mutated_bytes(sample: Index, splices: Vec<(Index, Index, u8)>) {
        let mut bytes = sample.get(&SAMPLES).clone().into_bytes();
        for (from, to, byte) in splices.into_iter().take(4) {
            let (from, to) = (from.index(bytes.len()), to.index(bytes.len()));
            let piece: Vec<u8> = bytes[from..].iter().take(byte.into()).copied().chain([byte]).collect();
            bytes.splice(to..=to, piece);
        }
        check_text(bytes);
    }

    #[test]
    fn mutated_records(
        sample: Index,
        values in prop::collection::vec((any::<Index>(), odd_value()), 0..8),
        copies in prop::collection::vec(any::<(Index, Index)>(), 0..8),
    ) {
        let stream = serde_json::Deserializer::from_str(sample.get::<String>(&SAMPLES)).into_iter();
        let mut records = Value::Array(stream.map(Result::unwrap).collect());
        for (place, value) in values {
            let mut found = Vec::new();
            pointers(&records, String::new(), &mut found);
            *records.pointer_mut(place.get::<String>(&found[..found.len() - 1])).unwrap() = value;
        }
        let mut records = records.as_array().unwrap().clone();
        for (from, to) in copies {
            records.insert(to.index(records.len()), from.get(&records).clone());
            records.swap(0, usize::from(from.index(4) == 0));
        }
        check_text(crate::support::lines(&records));
    }

    #[test]
    fn any_command_patch_or_listing(command in soup(SHELL, ""), diff in soup(DIFF, "\n"), start: u8) {
        let hunks = json!([{"newStart": start % 4, "lines": diff.lines().collect::<Vec<_>>()}]);
        let listing = json!([{"type": "tool_result", "tool_use_id": "r", "content": diff}]);
        let transcript = Claude::default()
            .user("go")
            .tool("Bash", json!({"command": command}), json!({}))
            .tool("apply_patch", json!(diff), json!({}))
            .tool("Write", json!({"file_path": "a", "content": diff}), json!({"structuredPatch": hunks}))
            .edit("b", &diff, &command, &diff)
            .call("r", "Read", json!({"file_path": "a"}))
            .user(listing);
        check_text(transcript.text());
    }
}
