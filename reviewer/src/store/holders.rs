//! Which processes are alive to hold a job.
//!
//! Each holds a lock on a file of its own. The system drops the lock however the process ends, so
//! its jobs are free at once, and a reused process id fools no one.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

pub struct Holders {
    /// Absent for a store that no other process can see.
    folder: Option<PathBuf>,
    pub own_name: String,
    own_lock: Mutex<Option<File>>,
}

impl Holders {
    pub fn new(folder: Option<PathBuf>) -> Self {
        let own_name = format!("{}-{:016x}", std::process::id(), fastrand::u64(..));
        Self { folder, own_name, own_lock: Mutex::default() }
    }

    /// Shows this process as alive from now on.
    pub fn join(&self) -> io::Result<()> {
        let mut own_lock = self.own_lock.lock().unwrap_or_else(PoisonError::into_inner);
        if let (None, Some(path)) = (&*own_lock, self.lock_file(&self.own_name)) {
            let file = File::create(path)?;
            file.lock()?;
            *own_lock = Some(file);
        }
        Ok(())
    }

    /// Clears the lock file of a holder that turns out to be dead.
    pub fn is_alive(&self, name: &str) -> bool {
        let Some(path) = self.lock_file(name) else { return true };
        let is_locked = File::open(&path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)));
        if !is_locked {
            let _ = fs::remove_file(path);
        }
        is_locked
    }

    fn lock_file(&self, name: &str) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.join(format!("{name}.holder")))
    }
}

impl Drop for Holders {
    fn drop(&mut self) {
        if let Some(path) = self.lock_file(&self.own_name) {
            let _ = fs::remove_file(path);
        }
    }
}
