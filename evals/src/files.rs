//! Reading and writing case, template and run files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::EvalError;

const MAX_FILE_BYTES: u64 = 256 << 20;

pub fn read_text(path: &Path) -> Result<String, EvalError> {
    let read = || {
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
        let mut limited = decoded.take(MAX_FILE_BYTES);
        let text = io::read_to_string(&mut limited)?;
        match limited.limit() {
            0 => Err(io::Error::other(format!("it is over {} MiB", MAX_FILE_BYTES >> 20))),
            _ => Ok(text),
        }
    };
    read().map_err(|cause| EvalError::file(path, cause))
}

/// Replaces the file in one step, with one that only its owner can read.
pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<(), EvalError> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        writeln!(file, "{}", serde_json::to_string_pretty(value)?)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| EvalError::file(path, cause))
}

/// Stands for some text in an id or a run file, and reveals none of it.
pub(crate) fn fingerprint(parts: &[&str], digits: usize) -> String {
    blake3::hash(parts.join("\0").as_bytes()).to_hex()[..digits].to_owned()
}
