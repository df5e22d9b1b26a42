use std::assert_matches;
use std::path::Path;

use syk_prompt::{Change, Turn};
use syk_reviewer::git::{self, Changes, GitError, repository_root};

use crate::repository::{Repository, created, rewritten};

fn range(folder: &Path, range: &str) -> Turn {
    git::read(folder, &Changes::Range(range.to_owned()), None).unwrap().turns.remove(0)
}

fn staged(folder: &Path, task: Option<&str>) -> Turn {
    git::read(folder, &Changes::Staged, task).unwrap().turns.remove(0)
}

fn changes(turn: &Turn) -> Vec<(&str, Change)> {
    turn.edits.iter().map(|edit| (edit.path.as_str(), edit.change.clone())).collect()
}

#[test]
fn a_commit_gives_whole_files_and_its_subject_alone() {
    let repository = Repository::new();
    repository.run(
        r"echo A > a.py; rm b.py; echo c > 'ç d.py'; printf '\0' > e.bin; ln -s a.py link; : > f.py
        git add -A; git commit -qm Subject -m Body",
    );
    let turn = range(&repository.top, "HEAD");
    assert_eq!(turn.request, "Subject");
    assert_eq!(
        changes(&turn),
        [
            ("a.py", rewritten("a\n", "A\n")),
            ("b.py", Change::Deleted),
            ("e.bin", Change::Unrecorded),
            ("f.py", created("")),
            ("ç d.py", created("c\n")),
        ]
    );
    assert_eq!(changes(&range(&repository.top, "HEAD~"))[0], ("a.py", created("a\n")));
}

#[test]
fn a_range_leaves_out_what_the_base_gained_meanwhile() {
    let repository = Repository::new();
    repository.run(
        "git checkout -qb work; echo 1 > a.py; git commit -qam One; echo 2 > a.py
        git commit -qam Two; git checkout -q main; echo B > b.py; git commit -qam Other
        git checkout -q work",
    );
    for spelling in ["main..work", "main...work", "main.."] {
        let turn = range(&repository.top, spelling);
        assert_eq!(turn.request, "One\nTwo");
        assert_eq!(changes(&turn), [("a.py", rewritten("a\n", "2\n"))]);
    }
}

#[test]
fn a_renamed_file_is_named_at_both_paths_and_compared_with_its_old_text() {
    let repository = Repository::new();
    repository.run(
        "seq 9 > n.py; git add .; git commit -qm Add
        git mv n.py m.py; git mv a.py moved.py; echo 0 >> m.py; git commit -qam Move",
    );
    let old = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
    let expected = [
        ("n.py", Change::Deleted),
        ("m.py", rewritten(old, &format!("{old}0\n"))),
        ("a.py", Change::Deleted),
        ("moved.py", rewritten("a\n", "a\n")),
    ];
    assert_eq!(changes(&range(&repository.top, "HEAD")), expected);
}

#[test]
fn a_bare_clone_gives_the_same_review_key() {
    let repository = Repository::new();
    repository.run("echo A > a.py; git commit -qam Edit; git clone -q --bare . ../bare");
    let bare = range(&repository.outside.join("bare"), "HEAD");
    assert_eq!(bare.review_key(), range(&repository.top, "HEAD").review_key());
}

#[test]
fn the_staged_change_is_the_index_from_any_folder() {
    let repository = Repository::empty();
    repository.run("mkdir sub; echo staged > a.py; git add .; echo later > a.py");
    let turn = staged(&repository.top.join("sub"), Some("Start"));
    assert_eq!(turn.request, "Start");
    assert_eq!(changes(&turn), [("a.py", created("staged\n"))]);
    assert_ne!(turn.key, staged(&repository.top, Some("Another task")).key);
}

#[test]
fn related_files_come_as_of_the_change_with_definitions_first() {
    let repository = Repository::new();
    repository.run(
        "echo 'cart_total()' > caller.py; echo 'def cart_total(): pass' > totals.py
        echo 'cart_total()' > test_totals.py; git add .; git commit -qm Add; echo 'x = cart_total()' > a.py; git add .",
    );
    let related = staged(&repository.top, None).reads;
    let paths: Vec<&str> = related.iter().map(|read| read.path.as_str()).collect();
    assert_eq!(paths, ["totals.py", "caller.py"]);
    assert_eq!(related[0].text, "def cart_total(): pass\n");

    repository.run("git commit -qm Use; echo later >> totals.py; git commit -qam Later");
    assert_eq!(range(&repository.top, "HEAD~").reads, related);
}

#[test]
fn a_commit_whose_parent_was_not_cloned_is_refused() {
    let repository = Repository::new();
    repository
        .run("echo A > a.py; git commit -qam Edit; git clone -q --depth 1 \"file://$PWD\" ../cut");
    let read = git::read(&repository.outside.join("cut"), &Changes::Range("HEAD".to_owned()), None);
    assert_matches!(read, Err(GitError::Shallow(_)));
}

#[test]
fn a_range_is_never_taken_for_an_option() {
    let repository = Repository::new();
    for text in ["--output=made", "HEAD..--output=made", "nope", ""] {
        let error = git::read(&repository.top, &Changes::Range(text.to_owned()), None).unwrap_err();
        assert_matches!(error, GitError::UnknownRevision(_), "{text}: {error}");
    }
    assert!(!repository.top.join("made").exists());
}

#[test]
fn reading_runs_and_writes_nothing() {
    let repository = Repository::new();
    repository
        .run("echo 'new_name()' > a.py; git commit -qam Edit; echo 'b_b()' > b.py; git add .");
    let trap = repository.set_traps();
    let before = repository.times();
    assert_eq!(range(&repository.top, "HEAD").edited_paths(), ["a.py"]);
    assert_eq!(staged(&repository.top, None).edited_paths(), ["b.py"]);
    assert!(!trap.exists());
    assert_eq!(repository.times(), before);
}

#[test]
fn a_linked_worktree_belongs_to_its_main_repository() {
    let repository = Repository::new();
    repository.run("git worktree add -q ../linked");
    let top = Some(repository.top.clone());
    assert_eq!(repository_root(&repository.top.join("gone/x.py")), top);
    assert_eq!(repository_root(&repository.outside.join("linked/a.py")), top);
    assert_eq!(repository_root(&repository.outside), None);
}
