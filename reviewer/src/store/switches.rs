//! The user's remembered off and on.

use strum::IntoStaticStr;

use super::{Result, Store, execute, select};

/// Why a turn is not sent while [`Switch::Reviews`] is off.
pub(crate) const REVIEWS_OFF: &str = "reviews are off";

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Switch {
    /// Reviews that start on their own.
    Reviews,
    Ledger,
    /// Whether a host that cannot tell is taken to be under an organisation's data rules.
    PresumedRules,
}

impl Store {
    pub fn is_on(&self, switch: Switch) -> Result<bool> {
        let sql = "SELECT 1 FROM switched_off WHERE name = ?";
        Ok(self.read(|db| select(db, sql, [<&str>::from(switch)], |_| Ok(())))?.is_empty())
    }

    pub fn set_switch(&self, switch: Switch, on: bool) -> Result<()> {
        let sql = match on {
            true => "DELETE FROM switched_off WHERE name = ?",
            false => "REPLACE INTO switched_off VALUES (?)",
        };
        self.write(|db| execute(db, sql, [<&str>::from(switch)]).map(drop))
    }
}
