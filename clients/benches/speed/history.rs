//! Reading a gigabyte of real transcripts.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::measure::{Cost, MB, median, median_of, row};
use crate::model::Model;
use crate::samples::Samples;
use crate::support::Sandbox;

const PEER: &str = "ccusage@20.0.24";

pub fn measure(samples: &Samples) {
    let sandbox = Sandbox::new();
    let folder = sandbox.home().join(".claude/projects");
    let megabytes = (samples.copy(&folder, 1000 * MB) / MB) as f64;
    let peer = install_peer();

    let ours = || Cost::of_syk(&sandbox, &["turns", "--json", folder.to_str().unwrap()]);
    let theirs = || Cost::of(&sandbox, &peer, &["claude", "session", "--json", "--offline"]);
    let (ours, theirs): (Vec<_>, Vec<_>) = (0..5).map(|_| (ours(), theirs())).unzip();
    let (ours, theirs) = (median(ours), median(theirs));
    let [fast, slow] = [ours, theirs].map(|cost| megabytes / cost.time.as_secs_f64());
    row(
        "`syk turns` over 1 GB",
        "Twice ccusage's rate",
        format!("{:.1} times: {fast:.0} MB/s against {slow:.0} MB/s", fast / slow),
    );
    row(
        "Its memory",
        "Under 200 MB",
        format!("{:.0} MB; ccusage takes {:.0} MB", ours.megabytes, theirs.megabytes),
    );

    let model = Model::start(Duration::ZERO);
    let review = || model.review(&sandbox, &folder, 4);
    row("`syk review` of that 1 GB, instant model", "Under 200 MB", review());
    row("The same again, with nothing new", "Under 1 s", median_of(5, review));
}

/// Its native binary, so that starting Node is not counted against it.
fn install_peer() -> PathBuf {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join(PEER);
    let mut npm = Command::new("npm");
    npm.args(["install", "--silent", "--ignore-scripts", PEER, "--prefix"]).arg(&prefix);
    assert!(npm.status().expect("npm is needed").success(), "npm could not install {PEER}");
    let mut platforms = prefix.join("node_modules/@ccusage").read_dir().unwrap();
    let binary = platforms.next().unwrap().unwrap().path().join("bin/ccusage");
    // The package leaves this to its launcher.
    fs::set_permissions(&binary, Permissions::from_mode(0o755)).unwrap();
    binary
}
