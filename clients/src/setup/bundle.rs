//! A plugin marketplace that is embedded in the binary, and its copy on disk.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use syk_reviewer::Home;
use tempfile::NamedTempFile;

use super::host::Host;

const FOLDER: &str = "plugins";
const CLAUDE_CODE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/claude-code.rs"));
const CODEX: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/codex.rs"));

pub struct Bundle {
    home: Home,
    host: Host,
    /// By path within the folder.
    files: Vec<(&'static str, String)>,
}

impl Bundle {
    pub fn new(home: &Home, host: Host) -> Self {
        let embedded = match host {
            Host::ClaudeCode => CLAUDE_CODE,
            Host::Codex => CODEX,
        };
        let files = embedded.iter().map(|&(path, text)| (path, text.to_owned())).collect();
        Self { home: home.clone(), host, files }
    }

    /// Changes one of its JSON files.
    pub fn editing(mut self, path: &str, edit: impl FnOnce(&mut Value)) -> Result<Self> {
        let file = self.files.iter_mut().find(|(known, _)| Path::new(known) == path);
        let (_, text) = file.with_context(|| format!("the plugin has no {path}"))?;
        let mut value = serde_json::from_str(text)?;
        edit(&mut value);
        *text = format!("{value:#}\n");
        Ok(self)
    }

    pub fn folder(&self) -> PathBuf {
        self.home.data().join(FOLDER).join(self.host.agent().to_string())
    }

    pub fn is_current(&self) -> bool {
        self.outdated().next().is_none()
    }

    /// Touches only the files that differ.
    pub fn write(&self) -> Result<()> {
        self.home.private_folder(FOLDER)?;
        self.outdated().try_for_each(|(path, text)| {
            replace_file(&path, text).with_context(|| format!("cannot write {}", path.display()))
        })
    }

    pub fn delete(&self) -> Result<()> {
        match fs::remove_dir_all(self.folder()) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
            removed => {
                removed.with_context(|| format!("cannot delete {}", self.folder().display()))
            }
        }
    }

    fn outdated(&self) -> impl Iterator<Item = (PathBuf, &str)> {
        let folder = self.folder();
        let files = self.files.iter().map(move |(path, text)| (folder.join(path), text.as_str()));
        files.filter(|(path, text)| !fs::read(path).is_ok_and(|found| found == text.as_bytes()))
    }
}

/// In one step, since an agent may be loading the file.
fn replace_file(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.persist(path)?;
    Ok(())
}
