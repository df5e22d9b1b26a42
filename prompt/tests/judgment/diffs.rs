use syk_prompt::{Change, Edit, Project, Turn, file_diffs};

use crate::support::{created, edit, patched, read, rewritten, turn};

fn diff_of(turn: Turn) -> String {
    file_diffs(&[turn], &Project::default()).into_iter().map(|file| file.diff).collect()
}

fn net(edits: Vec<Edit>) -> String {
    diff_of(turn("", edits))
}

#[test]
fn edits_to_one_file_are_netted() {
    let edits = vec![
        rewritten("a.py", "a\nb\n", "a\ndraft\n"),
        patched("a.py", None, &["-draft", "+c"]),
        patched("a.py", Some(1), &[" a", "+d"]),
    ];
    assert_eq!(net(edits), "@@ -1,2 +1,3 @@\n a\n-b\n+d\n+c\n");
}

#[test]
fn an_edit_that_was_undone_leaves_nothing() {
    let undone = |start| {
        vec![
            patched("a.py", start, &[" a", "-b", "+c"]),
            patched("a.py", start, &[" a", "-c", "+b"]),
        ]
    };
    assert_eq!(net(undone(Some(40))), "");
    assert_eq!(net(undone(None)), "");
    assert_eq!(net(vec![created("a.py", "a\n"), edit("a.py", Change::Deleted)]), "");
}

#[test]
fn patches_to_an_unseen_file_keep_their_line_numbers() {
    let edits = vec![
        patched("a.py", Some(50), &[" x", "+y"]),
        patched("a.py", Some(10), &[" a", "+b", "+c", "\\ No newline at end of file"]),
    ];
    assert_eq!(net(edits), "@@ -10,1 +10,3 @@\n a\n+b\n+c\n@@ -50,1 +52,2 @@\n x\n+y\n");
}

#[test]
fn a_rewrite_after_a_patch_is_compared_with_the_first_text() {
    let edits =
        vec![patched("a.py", Some(2), &["-b", "+x"]), rewritten("a.py", "a\nx\nc\n", "a\ny\nc\n")];
    assert_eq!(net(edits), "@@ -1,3 +1,3 @@\n a\n-b\n+y\n c\n");
}

#[test]
fn what_the_agent_read_places_an_unnumbered_patch() {
    let turn = Turn {
        reads: vec![read("a.py", 20, "a\nb\nc\n")],
        ..turn("", vec![patched("a.py", None, &["-b", "+x"])])
    };
    assert_eq!(diff_of(turn), "@@ -20,3 +20,3 @@\n a\n-b\n+x\n c\n");
}

#[test]
fn a_read_made_after_an_append_does_not_double_it() {
    let turn = Turn {
        reads: vec![read("a.py", 1, "a\nb\n")],
        ..turn("", vec![patched("a.py", Some(1), &[" a", "+b"])])
    };
    assert_eq!(diff_of(turn), "@@ -1,1 +1,2 @@\n a\n+b\n");
}

#[test]
fn observed_changes_outrank_recorded_ones() {
    let turn = Turn {
        observed: vec![rewritten("a.py", "a\n", "formatted\n")],
        ..turn("", vec![rewritten("/home/ana/shop/a.py", "a\n", "typed\n")])
    };
    assert_eq!(diff_of(turn), "@@ -1,1 +1,1 @@\n-a\n+formatted\n");
}

#[test]
fn diffs_are_masked_and_bounded_and_hold_only_source() {
    let diff = net(vec![
        created("a.py", &format!("password = 'hunter22'\n{}", "x = 1\n".repeat(50_000))),
        created(".env", "COLOUR=teal\n"),
    ]);
    assert!(diff.contains("password = '[masked]'") && !diff.contains("teal"));
    assert!(diff.len() < 50_000 && diff.ends_with("more changed lines left out]\n"));
}
