//! Real transcripts, read in place from `../shared` beside the workspace when it is there.

use std::path::{Path, PathBuf};

use serde_json::Value;
use syk_prompt::Ending;
use syk_reviewer::transcript::{self, ReadOptions};

use crate::support::{read, read_file, summary};

/// `expected.json` comes from another reader, which misses patches run as `applypatch`.
const MISSED_BY_THE_OTHER_READER: &str = "codex/vibecodingtracker-0.39.0-dcbbb0d.jsonl";

fn corpus() -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/transcripts");
    folder.is_dir().then_some(folder)
}

fn sessions(folder: &Path) -> Vec<PathBuf> {
    let mut files = transcript::list(folder);
    files.retain(|file| {
        transcript::read(file, &ReadOptions::default())
            .err()
            .is_none_or(|it| !it.is_no_transcript())
    });
    files
}

#[test]
fn public_transcripts_agree_with_an_independent_reader() {
    let Some(public) = corpus().map(|folder| folder.join("public")) else { return };
    let expected: Value =
        serde_json::from_slice(&std::fs::read(public.join("expected.json")).unwrap()).unwrap();
    for (name, file) in expected.as_object().unwrap() {
        let (session, expected) =
            (read_file(&public.join(name)), file["turns"].as_array().unwrap());
        assert_eq!((session.turns.len(), session.warnings), (expected.len(), vec![]), "{name}");
        for (turn, expected) in session.turns.iter().zip(expected) {
            assert_eq!(
                turn.request.chars().take(60).collect::<String>(),
                expected["prompt"],
                "{name}"
            );
            let agrees = Value::from(turn.edited_paths()) == expected["edited"];
            assert_eq!(agrees, name != MISSED_BY_THE_OTHER_READER, "{name}: {:?}", turn.key);
            assert!(
                expected["shell_edit_suspected"] == false || !turn.suspected.is_empty(),
                "{name}"
            );
            let endings: &[&str] = match turn.ending {
                Ending::Answered(_) => &["answer"],
                Ending::Interrupted => &["interrupted"],
                Ending::Errored => &["error"],
                Ending::Unfinished => &["incomplete", "no_reply"],
            };
            assert!(endings.contains(&expected["end"].as_str().unwrap()), "{name}: {:?}", turn.key);
        }
    }
}

#[test]
fn recorded_transcripts_give_the_turns_that_were_played() {
    let Some(recorded) = corpus().map(|folder| folder.join("recorded/claude-code")) else { return };
    let (sync, question) = ("make offline deletes sync: sync.py", "just a question:");
    let rewound = [sync, question, "add logging instead:"];
    let played: [&[&str]; 13] = [
        &["make offline deletes sync: log.py sync.py"],
        &["rename with sed:"],
        &["rename again with sed: new.py sync.py"],
        &["delegate the change: sync.py"],
        &["delegate the change: sync.py", "delegate in background: bg.py"],
        &["try a wrong edit:", "try a refused edit:"],
        &["edit then stall: sync.py", "carry on:"],
        &[sync],
        &[sync, question, "now add a cache: cache.py"],
        &rewound,
        &[&rewound[..], &["after compaction:"]].concat(),
        &[&rewound[..], &["after compaction:", "after resuming: z.py"]].concat(),
        &["after compaction:", "after resuming: z.py", "Earlier you considered", "on the branch:"],
    ];
    let files = sessions(&recorded);
    assert_eq!(files.len(), played.len());
    for (file, played) in files.iter().zip(played) {
        let short = |turn: &String| {
            turn.replace("/home/dev/app/src/", "").split(" this ").next().unwrap().to_owned()
        };
        assert_eq!(
            summary(&read_file(file)).iter().map(short).collect::<Vec<_>>(),
            played,
            "{file:?}"
        );
    }
}

#[test]
fn outlines_agree_with_full_readings() {
    corpus()
        .iter()
        .flat_map(|folder| transcript::list(folder))
        .for_each(|file| crate::fuzz::check(&file));
}

#[test]
fn a_powershell_redirect_gives_the_same_turns() {
    /// Larger files add only time.
    const SIZE: usize = 200_000;
    for file in corpus().iter().flat_map(|folder| sessions(folder)) {
        let text = std::fs::read_to_string(&file).unwrap();
        if text.len() < SIZE {
            let redirected = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let bytes: Vec<u8> = redirected.encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(read(bytes).turns, read(text).turns, "{file:?}");
        }
    }
}
