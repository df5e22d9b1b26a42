//! A store that cannot be used gets a clear error, and stays as it was.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::provider::Provider;
use crate::support::{SYK, Sandbox, run};
use crate::{NOTE, cart_session, column, save_sessions};

fn database(sandbox: &Sandbox) -> PathBuf {
    sandbox.syk_home().join("store/syk.db")
}

async fn with_a_note() -> (Sandbox, Provider) {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying(NOTE).await);
    provider.review(&sandbox, &[&cart_session(&sandbox, "one").save(&sandbox)]).succeeded();
    (sandbox, provider)
}

#[track_caller]
fn assert_refused_untouched(sandbox: &Sandbox, provider: &Provider, cause: &str) {
    let before = fs::read(database(sandbox)).unwrap();
    for ran in [provider.review(sandbox, &["sessions"]), sandbox.syk(&["notes"])] {
        let message = ran.exited(2).stderr;
        assert!(message.contains(cause) && message.contains("syk.db"), "{message}");
    }
    assert!(fs::read(database(sandbox)).unwrap() == before);
}

#[tokio::test]
async fn only_its_owner_can_read_it() {
    let (sandbox, _) = with_a_note().await;
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        (mode(database(&sandbox).parent().unwrap()), mode(&database(&sandbox))),
        (0o700, 0o600)
    );
}

#[tokio::test]
async fn one_from_a_newer_version_is_refused() {
    let (sandbox, provider) = with_a_note().await;
    let connection = rusqlite::Connection::open(database(&sandbox)).unwrap();
    connection.pragma_update(None, "user_version", 999).unwrap();
    drop(connection);
    assert_refused_untouched(&sandbox, &provider, "newer syk");
}

#[tokio::test]
async fn a_damaged_one_is_refused() {
    let (sandbox, provider) = with_a_note().await;
    let whole = fs::read(database(&sandbox)).unwrap();
    for damaged_from in [0, 4096] {
        let mut bytes = whole.clone();
        bytes[damaged_from..].fill(0xA5);
        fs::write(database(&sandbox), bytes).unwrap();
        assert_refused_untouched(&sandbox, &provider, "damaged");
    }
}

#[tokio::test]
async fn a_write_that_finds_no_room_fails_cleanly() {
    let (sandbox, provider) = with_a_note().await;
    save_sessions(&sandbox, 5, 5);
    let script = format!("trap '' XFSZ; ulimit -f 80; exec '{SYK}' review sessions --dry-run");
    let message = run(sandbox.command("sh").args(["-c", &script]), "").exited(2).stderr;
    assert!(message.contains("disk has room"), "{message}");
    assert_eq!(column(&sandbox.syk(&["notes", "--json"]), "note"), [NOTE]);
    provider.review(&sandbox, &["sessions"]).succeeded();
}

#[tokio::test]
#[ignore = "mounts a file system; .ci/run runs it in a namespace of its own"]
async fn a_full_disk_and_a_read_only_home_are_named() {
    let (sandbox, provider) = (Sandbox::new(), Provider::saying(NOTE).await);
    sandbox.allow(&["mount", "umount"]);
    let home = sandbox.syk_home();
    let mount = |options: &str| {
        let arguments = ["-t", "tmpfs", "-o", options, "tmpfs"];
        run(sandbox.command("mount").args(arguments).arg(&home), "").succeeded();
    };
    let refused = || provider.review(&sandbox, &["sessions"]).exited(2).stderr;
    fs::create_dir(&home).unwrap();
    mount("size=1m");
    provider.review(&sandbox, &[&cart_session(&sandbox, "one").save(&sandbox)]).succeeded();
    cart_session(&sandbox, "two").save(&sandbox);

    assert!(fs::write(home.join("filler"), vec![0; 1 << 20]).is_err());
    assert!(refused().contains("disk has room"));
    fs::remove_file(home.join("filler")).unwrap();
    mount("remount,ro");
    assert!(refused().contains("writable"));
    mount("remount,rw");
    assert_eq!(column(&sandbox.syk(&["notes", "--json"]), "note"), [NOTE]);
    assert_eq!(provider.calls(), 1, "nothing is bought that could not be kept");
    run(sandbox.command("umount").arg(&home), "").succeeded();
}

/// Each holds the example session with its note dismissed, and a session with claims.
#[test]
fn the_store_of_every_release_opens_whole() {
    let stores = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/stores");
    let released: Vec<_> = fs::read_dir(stores).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(!released.is_empty());
    for file in released {
        let sandbox = Sandbox::new();
        sandbox.write(database(&sandbox), fs::read(file).unwrap());
        let first = |arguments: &[&str]| {
            sandbox.syk(&[arguments, &["--json"]].concat()).succeeded().rows().remove(0)
        };
        let note = first(&["notes"]);
        assert_eq!([&note["state"], &note["reason"]], ["dismissed", "intended"]);
        assert!(note["note"].as_str().unwrap().contains("item_count") && note["turn"] == 2);
        assert_eq!(first(&["intent", "--session", "plan"])["want"], "a plan for discounts");
        assert_eq!(first(&["ledger", "--open"])["text"], "Price lines in one place");
        let outcomes = &first(&["stats"])["outcomes"];
        assert_eq!([&outcomes["noted"], &outcomes["silent"], &outcomes["skipped"]], [1, 1, 2]);
        let page = sandbox.syk(&["notes", "--format", "html"]).succeeded().stdout;
        assert!(page.contains("in the page header") && page.contains("setdefault"));
    }
}
