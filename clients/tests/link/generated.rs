//! The TypeScript that is made from Rust is current. `SYK_UPDATE=1` rewrites it.

use std::fs;
use std::path::{Path, PathBuf};

use strum::VariantArray;
use syk_reviewer::claims::Tool;
use syk_reviewer::live::protocol::{declarations, tool_module};

const NOTICE: &str = "// Generated from syk's Rust by `SYK_UPDATE=1 cargo test generated`.\n";

fn mod_file(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("claude-code").join(path)
}

/// Whatever comes before the notice is written by hand.
fn assert_ends_with(file: &Path, generated: &str) {
    let committed = fs::read_to_string(file).unwrap();
    let (by_hand, _) = committed.split_once(NOTICE).unwrap();
    let expected = format!("{by_hand}{NOTICE}{generated}");
    if std::env::var_os("SYK_UPDATE").is_some() {
        return fs::write(file, expected).unwrap();
    }
    assert!(committed == expected, "{} is stale; rerun with SYK_UPDATE=1", file.display());
}

#[test]
fn protocol_types_are_current() {
    assert_ends_with(&mod_file("syk/types/index.d.ts"), &declarations());
}

#[test]
fn tool_definitions_are_current() {
    for &tool in Tool::VARIANTS {
        assert_ends_with(&mod_file(tool.mod_name()).join("hooks/tool.ts"), &tool_module(tool));
    }
}

#[test]
fn mods_carry_the_version_of_the_binary() {
    for name in ["syk", "shouldnt-you-know", "mental-model", "assumption-ledger"] {
        let manifest = fs::read(mod_file(name).join(".claude-plugin/plugin.json")).unwrap();
        let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"), "{name}");
    }
}
