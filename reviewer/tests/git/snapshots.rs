use std::fs;
use std::path::{Path, PathBuf};

use syk_prompt::Change;
use syk_reviewer::git::Snapshots;

use crate::repository::{Repository, created, rewritten};

fn scratch(repository: &Repository) -> PathBuf {
    let folder = repository.outside.join("snapshots");
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn open(repository: &Repository) -> Snapshots {
    Snapshots::open(&repository.top, &scratch(repository)).unwrap().unwrap()
}

fn seen_during(repository: &Repository, script: &str) -> Vec<(String, Change)> {
    let snapshots = open(repository);
    let start = snapshots.mark().unwrap();
    repository.run(script);
    let edits = snapshots.changes(&start, &snapshots.mark().unwrap()).unwrap();
    let relative = |path: &str| {
        Path::new(path).strip_prefix(&repository.top).unwrap().to_str().unwrap().to_owned()
    };
    edits.into_iter().map(|edit| (relative(&edit.path), edit.change)).collect()
}

#[test]
fn finds_what_changed_since_the_mark_and_no_earlier_work() {
    let repository = Repository::new();
    repository.run("echo dirty > a.py; echo old > untracked.py");
    assert_eq!(
        seen_during(&repository, "echo edited > a.py; rm b.py; mkdir d; echo new > d/-é.py"),
        [
            ("a.py".to_owned(), rewritten("dirty\n", "edited\n")),
            ("b.py".to_owned(), Change::Deleted),
            ("d/-é.py".to_owned(), created("new\n")),
        ]
    );
}

#[test]
fn leaves_out_ignored_secret_large_and_nested_files() {
    let repository = Repository::new();
    repository.run(
        "echo one > .gitignore; mkdir -p .git/info; echo two > .git/info/exclude
        echo three > ../ignore; git config core.excludesFile ../ignore",
    );
    let script = "for f in one two three .env; do echo x > $f; done; seq 400000 > large
        git init -q nested; echo x > nested/x.py; mkfifo pipe";
    assert_eq!(seen_during(&repository, script), []);
}

#[test]
fn what_git_changed_is_not_the_agents_but_an_edit_beside_it_is() {
    let branch = "git checkout -qb other; echo theirs > a.py; git commit -qam Theirs
        git checkout -q main";
    let dirty = "echo dirty > a.py; echo new > c.py";
    let stashed = &format!("{dirty}; git stash -qu");
    let unlogged = &format!("{branch}; git config core.logAllRefUpdates false; rm -r .git/logs");
    for (setup, operation) in [
        (branch, "git checkout -q other"),
        (branch, "git pull -q . other"),
        (branch, "git cherry-pick other"),
        (branch, "git reset -q --hard other"),
        (unlogged, "git checkout -q other"),
        (dirty, "git stash -qu"),
        (dirty, "git restore a.py"),
        (stashed, "git stash pop"),
        (stashed, "git stash apply"),
    ] {
        let repository = Repository::new();
        repository.run(setup);
        assert_eq!(
            seen_during(&repository, &format!("{operation}; echo mine > b.py")),
            [("b.py".to_owned(), rewritten("b\n", "mine\n"))],
            "{operation}"
        );
    }
    let repository = Repository::new();
    repository.run(branch);
    assert_eq!(seen_during(&repository, "git merge --squash other"), []);
}

#[test]
fn committing_branching_or_stashing_for_a_moment_hides_no_edit() {
    for operation in [
        "git commit -qam Mine",
        "git checkout -qb work; git commit -qam Mine; git commit -q --amend -m Again",
        "git stash -q; git stash pop",
    ] {
        let seen = seen_during(&Repository::new(), &format!("echo mine > a.py; {operation}"));
        assert_eq!(seen, [("a.py".to_owned(), rewritten("a\n", "mine\n"))], "{operation}");
    }
}

#[test]
fn works_before_the_first_commit_and_during_a_conflict() {
    let seen = seen_during(&Repository::empty(), "echo a > a.py");
    assert_eq!(seen, [("a.py".to_owned(), created("a\n"))]);

    let repository = Repository::new();
    repository.run(
        "git checkout -qb other; echo theirs > a.py; git commit -qam Theirs; git checkout -q main
        echo ours > a.py; git commit -qam Ours; git merge other || true",
    );
    assert_eq!(seen_during(&repository, "echo both > a.py")[0].0, "a.py");
}

#[test]
fn snapshots_run_and_write_nothing_in_the_repository() {
    let repository = Repository::new();
    let trap = repository.set_traps();
    let git_times = || {
        let mut times = repository.times();
        times.retain(|path, _| path.starts_with(repository.top.join(".git")));
        times
    };
    let before = git_times();
    assert_eq!(seen_during(&repository, "echo b > a.py").len(), 1);
    assert!(!trap.exists());
    assert_eq!(git_times(), before);
}

#[test]
fn snapshots_are_deleted_when_dropped_or_abandoned() {
    let repository = Repository::new();
    let kept = || fs::read_dir(scratch(&repository)).unwrap().count();
    repository.run("mkdir -p ../snapshots/killed; : > ../snapshots/killed/in-use");
    let both = (open(&repository), open(&repository));
    assert_eq!(kept(), 2);
    drop(both);
    assert_eq!(kept(), 0);
}

#[test]
fn there_are_no_snapshots_outside_git() {
    let repository = Repository::new();
    assert!(Snapshots::open(&repository.outside, &scratch(&repository)).unwrap().is_none());
}
