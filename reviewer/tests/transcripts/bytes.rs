//! Encodings, damage and limits.

use std::assert_matches;
use std::io::Write;

use syk_reviewer::transcript::{self, Cause, ReadOptions};

use crate::support::{Claude, Folder, read, samples, summary, try_read};

const MIB: usize = 1 << 20;

fn two_turns() -> (String, String) {
    let text = Claude::default().turn("one", "a").turn("two", "b").text();
    let (one, two) = text.split_at(text.match_indices('\n').nth(3).unwrap().0 + 1);
    (one.to_owned(), two.to_owned())
}

fn cause(content: impl AsRef<[u8]>) -> Cause {
    try_read(content, &ReadOptions::default()).unwrap_err().cause
}

/// A compressed file of `head`, some mebibytes of `filler`, and `tail`.
fn packed(head: &[u8], filler: &[u8], mebibytes: usize, tail: &[u8]) -> Vec<u8> {
    let frame = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    let middle = frame(&filler.repeat(MIB / filler.len())).repeat(mebibytes);
    [frame(head), middle, frame(tail)].concat()
}

#[test]
fn encodings_line_ends_and_compression_give_the_same_turns() {
    for text in samples() {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for bytes in [
            windows.clone().into_bytes(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            zstd::encode_all(text.as_bytes(), 1).unwrap(),
            format!("\n\n{}", text.trim_end()).into_bytes(),
        ] {
            let session = read(bytes);
            assert_eq!((session.turns, session.warnings), (read(&text).turns, vec![]));
        }
    }
}

#[test]
fn a_damaged_line_costs_that_line_and_one_warning() {
    let (one, two) = two_turns();
    for damage in
        [r#"{"type":"user","message":{"content":"secret"#, r#"{"message":"#, "secret", "\0\0\0"]
    {
        for (text, line) in [
            (format!("{damage}\n{one}{two}"), 1),
            (format!("{one}{damage}\n{two}"), 5),
            (format!("{one}{two}{damage}"), 9),
        ] {
            let session = read(text);
            assert_eq!(summary(&session), ["one: /app/a", "two: /app/b"]);
            let [warning] = &session.warnings[..] else { panic!("{:?}", session.warnings) };
            assert_eq!(warning.line, Some(line));
            assert!(!warning.problem.contains("secret"));
        }
    }
}

#[test]
fn records_survive_sharing_a_line_with_each_other_or_with_zeros() {
    let (one, two) = two_turns();
    for joint in ["", "\0\0\0", "\n{\"cut\0\0"] {
        assert_eq!(
            summary(&read(format!("{}{joint}{two}", one.trim_end()))),
            ["one: /app/a", "two: /app/b"]
        );
    }
}

#[test]
fn half_an_emoji_and_invalid_bytes_become_replacement_characters() {
    let text = Claude::default().user("a HALF b").answer("HALF").text();
    let session = read(text.replace("HALF", r"\ud83d"));
    assert_eq!(summary(&session), ["a \u{fffd} b:"]);
    assert_eq!(session.turns[0].ending, syk_prompt::Ending::Answered("\u{fffd}".into()));
    assert_eq!(
        summary(&read(text.replace("HALF", r"\ude00\ud83d\n\ud83d\ude00"))),
        ["a \u{fffd}\u{fffd}\n😀 b:"]
    );
    let bytes: Vec<u8> =
        text.replace("HALF", "~").bytes().map(|it| if it == b'~' { 0xff } else { it }).collect();
    assert_eq!(summary(&read(bytes)), ["a \u{fffd} b:"]);
}

#[test]
fn records_gathered_in_a_list_are_read_too() {
    let transcript = crate::claude::sample();
    assert_eq!(
        read(format!("{:#}", serde_json::json!(transcript.rows))).turns,
        transcript.read().turns
    );
}

#[test]
fn warnings_are_capped() {
    let warnings = read(two_turns().0 + &"?\n".repeat(150)).warnings;
    assert_eq!(
        (warnings.len(), warnings[100].problem.as_str()),
        (101, "50 more lines are damaged")
    );
}

#[test]
fn a_file_that_is_no_transcript_says_why() {
    assert_matches!(cause(" \n"), Cause::Empty);
    assert_matches!(cause("# Notes\nfn main() {\n}\n"), Cause::NotJson);
    assert_matches!(cause(b"\x89PNG\0\xff"), Cause::NotJson);
    assert_matches!(cause("{\n  \"name\": \"app\"\n}"), Cause::Unrecognised);
    assert_matches!(cause("[1, 2]"), Cause::Unrecognised);
    assert_matches!(cause("{\"a\":1}\n".repeat(2_000)), Cause::Unrecognised);
    assert_matches!(
        cause("{\"type\":\"thread.started\"}\n{\"type\":\"turn.started\"}"),
        Cause::CodexEvents
    );
    assert_matches!(cause("SQLite format 3\0"), Cause::Database);
    assert_matches!(cause("{\n\"a\": 1,\n\"b\": 2,\n\"c\" 3\n}"), Cause::Damaged(4));

    let missing =
        transcript::read(&Folder::new().path().join("gone"), &ReadOptions::default()).unwrap_err();
    assert!(!missing.is_no_transcript() && missing.to_string().contains("gone: cannot be read"));
}

#[test]
fn bookkeeping_alone_is_a_session_with_no_turns() {
    assert_eq!(read(r#"{"type":"summary","summary":"Old work","leafUuid":"x"}"#).turns, []);
}

#[test]
fn deep_nesting_is_passed_over() {
    let (one, two) = two_turns();
    let deep = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let row = format!(
        r#"{{"type":"user","data":{deep},"message":{{"content":{deep}}},"toolUseResult":{deep}}}"#
    );
    assert_eq!(read(format!("{one}{row}\n{two}")).turns.len(), 2);
    assert_matches!(cause(deep), Cause::Unrecognised);
}

#[test]
fn a_line_over_the_limit_is_skipped_in_a_transcript_and_refused_elsewhere() {
    let (one, two) = two_turns();
    let folder = Folder::new();
    let path = folder.write("sparse.jsonl", one);
    let mut file = std::fs::File::options().append(true).open(&path).unwrap();
    file.set_len(101 * MIB as u64).and_then(|()| write!(file, "\n{two}")).unwrap();
    let session = crate::support::read_file(&path);
    assert_eq!((session.turns.len(), session.warnings.len()), (2, 1));

    file.set_len(0).and_then(|()| file.set_len(101 * MIB as u64)).unwrap();
    let error = transcript::read(&path, &ReadOptions::default()).unwrap_err();
    assert_matches!(error.cause, Cause::RecordTooLarge);
}

#[test]
fn a_compression_bomb_is_refused() {
    assert_matches!(cause(packed(two_turns().0.as_bytes(), b"x", 4_000, b"")), Cause::Inflated(_));
}

#[test]
fn a_cut_compressed_file_keeps_what_came_before() {
    let (one, two) = two_turns();
    let bytes = packed(one.as_bytes(), b" ", 0, two.as_bytes());
    let session = read(&bytes[..bytes.len() - 20]);
    assert_eq!((session.turns.len(), session.warnings.len()), (1, 1));
}
