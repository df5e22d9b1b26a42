//! Watches the working tree through each turn, for edits that leave no diff in the transcript.

use std::path::Path;
use std::time::Duration;

use syk_prompt::Edit;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::Instant;

use crate::Home;
use crate::git::{Mark, Snapshots};
use crate::transcript::can_edit_unseen;

/// How long after a turn starts its tools may still be held for the snapshot. A real model takes
/// longer than this to ask for one.
const HEAD_START: Duration = Duration::from_millis(800);

pub struct Tree {
    orders: mpsc::UnboundedSender<Order>,
    shell: Shell,
    baseline: Baseline,
}

/// The snapshot that a turn is measured from, while it is being taken.
#[derive(Clone)]
pub struct Baseline {
    /// Closes when the snapshot is done.
    taken: watch::Receiver<()>,
    deadline: Instant,
}

enum Order {
    Mark(watch::Sender<()>),
    Compare(oneshot::Sender<Vec<Edit>>),
}

/// Whether the agent has run anything that can edit unseen. Without that, whatever changed in the
/// tree is either in the transcript or someone else's doing.
#[derive(Clone, Copy, PartialEq)]
enum Shell {
    Unused,
    UsedSinceCompared,
    Compared,
}

impl Tree {
    /// Takes the first baseline.
    pub fn watch(project: String, home: Home) -> Self {
        let (orders, received) = mpsc::unbounded_channel();
        tokio::task::spawn_blocking(move || {
            if let Err(error) = take_snapshots(Path::new(&project), &home, received) {
                tracing::warn!(%error, "shell edits will be taken from the transcript alone");
            }
        });
        Self { baseline: Baseline::order(&orders), orders, shell: Shell::Unused }
    }

    /// What a background agent ran between turns has not been compared yet, so it joins this one.
    pub fn start_turn(&mut self) {
        if self.shell != Shell::UsedSinceCompared {
            self.baseline = Baseline::order(&self.orders);
            self.shell = Shell::Unused;
        }
    }

    pub fn baseline(&self) -> Baseline {
        self.baseline.clone()
    }

    pub fn after_tool(&mut self, tool: &str) {
        if can_edit_unseen(tool) {
            self.shell = Shell::UsedSinceCompared;
        }
    }

    /// The changes since the baseline. The channel closes empty where there is nothing to tell.
    pub fn end_turn(&mut self) -> oneshot::Receiver<Vec<Edit>> {
        let (changes, receiver) = oneshot::channel();
        if self.shell != Shell::Unused {
            self.shell = Shell::Compared;
            let _ = self.orders.send(Order::Compare(changes));
        }
        receiver
    }
}

impl Baseline {
    fn order(orders: &mpsc::UnboundedSender<Order>) -> Self {
        let (done, taken) = watch::channel(());
        let _ = orders.send(Order::Mark(done));
        Self { taken, deadline: Instant::now() + HEAD_START }
    }

    pub async fn wait(mut self) {
        let _ = tokio::time::timeout_at(self.deadline, self.taken.changed()).await;
    }
}

fn take_snapshots(
    project: &Path,
    home: &Home,
    mut orders: mpsc::UnboundedReceiver<Order>,
) -> Result<(), Box<dyn std::error::Error>> {
    let Some(snapshots) = Snapshots::open(project, &home.private_folder("snapshots")?)? else {
        return Ok(());
    };
    let warn = |error: &_| tracing::warn!(%error, "a snapshot failed");
    let mut baseline: Option<Mark> = None;
    while let Some(order) = orders.blocking_recv() {
        match order {
            Order::Mark(_done) => baseline = snapshots.mark().inspect_err(warn).ok(),
            Order::Compare(changes) => {
                let compare = |start| snapshots.changes(start, &snapshots.mark()?);
                if let Some(edits) =
                    baseline.as_ref().and_then(|it| compare(it).inspect_err(warn).ok())
                {
                    let _ = changes.send(edits);
                }
            }
        }
    }
    Ok(())
}
