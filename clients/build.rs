//! Lists the files of each agent's plugins, for `src/setup/bundle.rs` to embed.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What developing a mod leaves in its folder, and an installed one does not need.
const DEVELOPMENT_FILES: &[&str] = &[
    "/node_modules",
    "/tests",
    "/.claude-plugin/types",
    "/.gitignore",
    "/package.json",
    "/package-lock.json",
    "/tsconfig.json",
    ".test.ts",
    ".test.tsx",
];

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for bundle in ["claude-code", "codex"] {
        println!("cargo::rerun-if-changed={bundle}");
        let mut files = Vec::new();
        collect(Path::new(bundle), "", &mut files)?;
        files.sort();
        let mut entries = String::new();
        for file in files {
            let source = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{bundle}{file}\")");
            let _ = writeln!(entries, "({:?}, include_str!({source})),", &file[1..]);
        }
        fs::write(out.join(format!("{bundle}.rs")), format!("&[{entries}]"))?;
    }
    Ok(())
}

/// Each path is relative to the bundle, with a slash before every part.
fn collect(folder: &Path, prefix: &str, files: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{prefix}/{}", entry.file_name().display());
        if DEVELOPMENT_FILES.iter().any(|ending| path.ends_with(ending)) {
            continue;
        }
        match entry.file_type()?.is_dir() {
            true => collect(&entry.path(), &path, files)?,
            false => files.push(path),
        }
    }
    Ok(())
}
