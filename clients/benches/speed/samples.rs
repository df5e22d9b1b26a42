//! Real transcripts, copied with fresh ids so that no tool takes a copy for a session it has seen.

use std::fs;
use std::path::{Path, PathBuf};

use regex::bytes::{Captures, Regex};

/// Captures all but the last four characters of a row's, session's, message's or call's id.
const ID: &str = r"(?x-u)
    (?: ( [0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{8} ) | ( (?:msg|req|toolu)_ \w{12,} ) ) \w{4}";

pub struct Samples {
    folder: PathBuf,
    files: Vec<PathBuf>,
}

impl Samples {
    pub fn find(folder: &Path) -> Self {
        let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build();
        let paths = entries.map(|entry| entry.unwrap().into_path());
        let mut files: Vec<_> =
            paths.filter(|path| path.extension().is_some_and(|it| it == "jsonl")).collect();
        assert!(!files.is_empty(), "{} holds no .jsonl file", folder.display());
        files.sort();
        Self { folder: folder.to_owned(), files }
    }

    /// Returns the bytes written, which pass `size` by less than a file.
    pub fn copy(&self, into: &Path, size: usize) -> usize {
        let id = Regex::new(ID).unwrap();
        let copies = (0..=u16::MAX).flat_map(|copy| self.files.iter().map(move |it| (copy, it)));
        let mut written = 0;
        for (copy, file) in copies {
            let ending = format!("{copy:04x}");
            let renew = |found: &Captures| [found.extract::<1>().1[0], ending.as_bytes()].concat();
            let name = file.strip_prefix(&self.folder).unwrap().to_str().unwrap();
            let name = id.replace_all(name.as_bytes(), renew);
            let path = into.join(&ending).join(str::from_utf8(&name).unwrap());
            let original = fs::read(file).unwrap();
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, id.replace_all(&original, renew)).unwrap();
            written += original.len();
            if written >= size {
                break;
            }
        }
        // Or the system would be writing them out while the clock runs.
        assert!(std::process::Command::new("sync").status().unwrap().success());
        written
    }
}
