//! The process that a hook leaves behind to review what it queued.

use std::error::Error;
use std::fs::File;

use syk_prompt::{Turn, TurnKey};

use super::automatic::Automatic;
use crate::Home;
use crate::config::Config;
use crate::reading::{Reading, Start, since};
use crate::store::{Review, Store};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Reviews the session's queued turns in order, those of a worker that died included. Whatever
/// stops a review is stored as its failure, since no one reads this process's output.
pub async fn work_off_queue(home: &Home, session: &str) -> Result<()> {
    let store = Store::open_briefly(home)?;
    let _turn_to_work = wait_for_earlier_workers(home, session)?;
    for queued in store.queued_turns(session)? {
        if let Err(cause) = review(home, &store, session, &queued.turn).await {
            let turn = Turn { key: queued.turn.clone(), ..Turn::default() };
            store.add_review(&Review::failed(&turn, cause))?;
        }
        store.unqueue_turn(&queued)?;
    }
    Ok(())
}

/// Sessions share 256 lock files, so that none has to be cleaned up.
fn wait_for_earlier_workers(home: &Home, session: &str) -> Result<File> {
    let shard = blake3::hash(session.as_bytes()).as_bytes()[0];
    let lock = File::create(home.private_folder("workers")?.join(format!("{shard:02x}.lock")))?;
    lock.lock()?;
    Ok(lock)
}

async fn review(home: &Home, store: &Store, session: &str, turn: &TurnKey) -> Result<()> {
    let config = Config::load(home)?;
    let file = store.session(session)?.and_then(|known| known.file);
    let file = file.ok_or("the session was forgotten")?;
    let mut reading = Reading::new(session, file.into(), config.read_options(), Start::AtEnd);
    let session = reading.through(Some(turn), None, || false)?;
    let ended = since(&session, Some(turn));
    if ended.is_empty() {
        return Err("the transcript holds no turn".into());
    }
    store.record(&session)?;
    let index = session.turns.len() - ended.len();
    Ok(Automatic::new(store.clone(), config).review(&session, index).await?)
}
