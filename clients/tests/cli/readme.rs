use std::path::Path;

use crate::support::{SYK, Sandbox, run};

#[test]
fn the_first_command_prints_what_the_readme_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let readme = std::fs::read_to_string(root.join("README.md")).unwrap();
    let arguments = readme.lines().find_map(|line| line.strip_prefix("cargo run -- ")).unwrap();
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(SYK);
    let ran = run(command.args(arguments.split_whitespace()).current_dir(root), "").succeeded();
    assert!(ran.stdout.contains("1 noted") && readme.contains(&ran.stdout), "{}", ran.stdout);
}
