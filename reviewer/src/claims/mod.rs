//! The rules of mental-model and assumption-ledger, shared by every host.

mod intent;
mod ledger;
mod tools;

use serde_json::Value;
use syk_prompt::{Claim, TurnKey};

pub use intent::{FieldChange, HISTORY_SHOWN, intent_changes};
pub use ledger::{LOG_FILE, by_kind, follow_up, ledger_markdown, write_ledger};
pub use tools::{InvalidCall, Tool};

use crate::store::{Result, SessionInfo, Store, StoredEntry, Switch};

/// One live session's claims.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    pub store: &'a Store,
    pub session: &'a SessionInfo,
}

/// Who called a tool.
pub enum Caller {
    /// Holds its turn, where the host names one. Otherwise that is the latest.
    Agent(Option<TurnKey>),
    /// Its work is part of the latest turn, and it does not hear from the user.
    Subagent,
}

impl Claims<'_> {
    /// Answers a call to one of the tools with the text that the agent gets back.
    pub fn call(
        &self,
        tool: Tool,
        arguments: &Value,
        caller: Caller,
    ) -> Result<std::result::Result<String, InvalidCall>> {
        let claim = match tool.claim(arguments) {
            Ok(claim) => claim,
            Err(invalid) => return Ok(Err(invalid)),
        };
        let turn = match (caller, tool) {
            (Caller::Subagent, Tool::Note) => return Ok(Err(InvalidCall::NoteBySubagent)),
            (Caller::Agent(Some(turn)), _) => turn,
            _ => self.latest_turn()?,
        };
        self.store.push_turn(self.session, &turn)?;
        Ok(Ok(match claim {
            Claim::Intent(intent) => self.write_intent(&turn, &intent)?,
            Claim::Ledger(entry) if self.store.is_on(Switch::Ledger)? => {
                self.store.add_entry(&turn, &entry)?;
                "Logged.".to_owned()
            }
            // As an error, so that reading the transcript does not record it after all.
            Claim::Ledger(_) => return Ok(Err(InvalidCall::LedgerOff)),
        }))
    }

    pub fn ledger(&self) -> Result<Vec<StoredEntry>> {
        self.store.ledger(&self.branch()?)
    }

    /// A host that never says when turns start has one turn, named after its session.
    pub(crate) fn latest_turn(&self) -> Result<TurnKey> {
        Ok(self.branch()?.pop().unwrap_or_else(|| TurnKey(self.session.id.clone())))
    }

    fn branch(&self) -> Result<Vec<TurnKey>> {
        self.store.branch(&self.session.id)
    }
}
