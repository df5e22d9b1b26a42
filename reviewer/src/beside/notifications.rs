//! File notifications for some folders, which need not exist yet.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

/// An agent writes a message as a burst of lines, and SQLite shows a commit just after writing it.
const BURST: Duration = Duration::from_millis(100);

pub struct Notifications {
    watcher: RecommendedWatcher,
    events: UnboundedReceiver<notify::Result<Event>>,
    folders: Vec<Folder>,
    /// Received and not yet handed on.
    pending: Vec<notify::Result<Event>>,
}

struct Folder {
    path: PathBuf,
    /// The folder itself, or until it exists, its nearest ancestor that does.
    watched: Option<PathBuf>,
}

impl Notifications {
    pub fn new(paths: Vec<PathBuf>) -> notify::Result<Self> {
        let folders =
            paths.iter().map(|path| Folder { path: path.clone(), watched: None }).collect();
        let (sender, events) = unbounded_channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.as_ref().ok().is_none_or(|event| concerns(event, &paths)) {
                let _ = sender.send(event);
            }
        })?;
        let mut notifications = Self { watcher, events, folders, pending: Vec::new() };
        notifications.arm()?;
        Ok(notifications)
    }

    /// Waits for a change. Nothing is lost if the future is dropped.
    pub async fn changed(&mut self) {
        if self.pending.is_empty() {
            self.pending.extend(self.events.recv().await);
        }
        tokio::time::sleep(BURST).await;
    }

    /// The paths that changed since the last call. A folder among them stands for all it holds.
    pub fn take(&mut self) -> notify::Result<BTreeSet<PathBuf>> {
        let mut changed = BTreeSet::new();
        let waiting = std::iter::from_fn(|| self.events.try_recv().ok());
        for event in self.pending.drain(..).chain(waiting) {
            match event {
                Ok(event) if !event.need_rescan() => changed.extend(event.paths),
                _ => changed.extend(self.folders.iter().map(|folder| folder.path.clone())),
            }
        }
        changed.retain(|path| self.folders.iter().any(|folder| path.starts_with(&folder.path)));
        changed.extend(self.arm()?);
        Ok(changed)
    }

    /// Moves each watch as near to its folder as it can go. Returns the folders just reached.
    fn arm(&mut self) -> notify::Result<Vec<PathBuf>> {
        let mut reached = Vec::new();
        for Folder { path, watched } in &mut self.folders {
            // Again after each move, for what was created before the new watch began.
            while let Some(nearest) = path.ancestors().find(|folder| folder.is_dir())
                && watched.as_deref() != Some(nearest)
            {
                self.watcher.watch(nearest, reach(nearest, path))?;
                *watched = Some(nearest.to_owned());
                reached.extend((nearest == path).then(|| path.clone()));
            }
        }
        Ok(reached)
    }
}

/// Reading is no change, and the rest of a watched ancestor is not ours.
fn concerns(event: &Event, folders: &[PathBuf]) -> bool {
    let is_near =
        |path: &PathBuf| folders.iter().any(|it| path.starts_with(it) || it.starts_with(path));
    event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(is_near))
}

fn reach(watched: &Path, wanted: &Path) -> RecursiveMode {
    if watched == wanted { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive }
}
