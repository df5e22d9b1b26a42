//! Deleting sessions for good.

use super::{Result, SessionInfo, Store, execute};

impl Store {
    /// Deletes the sessions, and all that hangs on turns which no remaining session shares.
    pub fn forget(&self, sessions: &[SessionInfo]) -> Result<()> {
        self.write(|db| {
            for session in sessions {
                execute(db, "DELETE FROM sessions WHERE id = ?", [&session.id])?;
            }
            db.execute_batch(
                "DELETE FROM reviews WHERE turn NOT IN (SELECT turn FROM session_turns);
                 DELETE FROM intents WHERE turn NOT IN (SELECT turn FROM session_turns);
                 DELETE FROM ledger WHERE turn NOT IN (SELECT turn FROM session_turns);",
            )
        })?;
        self.scrub()
    }
}
