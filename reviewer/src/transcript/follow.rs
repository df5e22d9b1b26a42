//! A session read from its transcript and its subagents' files, once or as they grow.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::intake::{Growth, Intake};
use super::{Cause, ReadError, ReadOptions, Session, Warning};

/// Reads a transcript in any known format, with its subagents' files. `-` is standard input.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Session, ReadError> {
    let mut follower = Follower::new(path, options.clone());
    let session = follower.catch_up(Growth::Over).and_then(|()| follower.into_session());
    session.map_err(|cause| ReadError { file: path.to_owned(), cause })
}

/// Keeps its place in a transcript that is still being written. It holds no file open.
#[derive(Clone)]
pub struct Follower {
    options: ReadOptions,
    main: Intake,
    subagents: BTreeMap<PathBuf, Intake>,
    unread: Vec<Warning>,
}

impl Follower {
    /// Touches nothing: the file need not exist yet.
    pub fn new(path: impl Into<PathBuf>, options: ReadOptions) -> Self {
        let main = Intake::new(path.into());
        Self { options, main, subagents: BTreeMap::new(), unread: Vec::new() }
    }

    /// The whole session as it now stands, from reading only what was appended. A last line that is
    /// still being written is left for the next call.
    pub fn poll(&mut self) -> Result<Session, ReadError> {
        let session = self.catch_up(Growth::Ongoing).and_then(|()| self.clone().into_session());
        session.map_err(|cause| ReadError { file: self.main.path().to_owned(), cause })
    }

    fn catch_up(&mut self, growth: Growth) -> Result<(), Cause> {
        self.main.catch_up(&self.options, growth)?;
        let files = self.main.format().map(|format| format.subagent_files(self.main.path()));
        let mut known = std::mem::take(&mut self.subagents);
        self.unread.clear();
        for file in files.unwrap_or_default() {
            let mut intake = known.remove(&file).unwrap_or_else(|| Intake::new(file.clone()));
            if let Err(cause) = intake.catch_up(&self.options, growth) {
                let problem = cause.to_string();
                self.unread.push(Warning { file: file.clone(), line: None, problem });
            }
            self.subagents.insert(file, intake);
        }
        Ok(())
    }

    fn into_session(self) -> Result<Session, Cause> {
        let file = self.main.path().to_owned();
        let (format, mut warnings) = self.main.finish()?;
        let agent = format.agent();
        let mut log = format.into_log(&file, &self.options);

        let parts = self.subagents.keys().cloned().collect();
        let mut subagents = Vec::new();
        for (file, intake) in self.subagents {
            // A subagent that has only just started has no record yet.
            let Ok((format, more)) = intake.finish() else { continue };
            subagents.push(format.into_log(&file, &self.options));
            warnings.extend(more);
        }
        log.absorb(subagents);
        warnings.extend(self.unread);

        let (id, provider) = (log.session_id(&file), log.provider.take());
        let (turns, undone) = log.into_turns(self.options.include_undone);
        Ok(Session { id, agent, provider, file, parts, turns, undone, warnings })
    }
}
