//! Checks that need Node.js, Chromium and the SARIF schema. `.ci/browser` installs and runs them.

use std::env;
use std::path::Path;

use crate::fixture::{Fixture, Turn};
use crate::support::run;

/// Runs a script in this folder on a report.
fn check(script: &str, fixture: &Fixture, format: &str) {
    let report = fixture.sandbox.write(format!("../report.{format}"), fixture.report(format));
    let variable = |name| env::var_os(name).expect("run this test through .ci/browser");
    let mut node = fixture.sandbox.command(which::which("node").unwrap());
    node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reports").join(script));
    for name in ["PATH", "SYK_TEST_CHROMIUM", "SYK_TEST_SARIF_SCHEMA"] {
        node.env(name, variable(name));
    }
    run(node.arg(report), "").succeeded();
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_works_in_chromium() {
    let varied = Fixture::varied();
    check("content.mjs", &varied, "html");
    for fixture in [varied].into_iter().chain(Fixture::real()) {
        check("layout.mjs", &fixture, "html");
    }
}

#[test]
#[ignore = "needs the SARIF schema"]
fn sarif_is_valid() {
    let fixture = Fixture::new();
    check("sarif.mjs", &fixture, "sarif");
    fixture.session_in(Path::new(r"C:\Users\dev\my shop"), 1, &[Turn::caching_cart()]);
    fixture.review(&[]).succeeded();
    fixture.sandbox.syk(&["notes", "dismiss", "1"]).succeeded();
    check("sarif.mjs", &fixture, "sarif");
    for fixture in [Fixture::varied()].into_iter().chain(Fixture::real()) {
        check("sarif.mjs", &fixture, "sarif");
    }
}
