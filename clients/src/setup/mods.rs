//! The parts of syk that can be installed one by one.

use std::collections::BTreeSet;
use std::fmt;

use strum::{EnumString, IntoStaticStr, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    clap::ValueEnum,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Mod {
    /// Notes on edit turns
    ShouldntYouKnow,
    /// The agent's reading of what you want and know
    MentalModel,
    /// What the agent assumed, decided and left undone
    AssumptionLedger,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mods(BTreeSet<Mod>);

impl Mod {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Mods {
    pub fn all() -> Self {
        Mod::VARIANTS.iter().copied().collect()
    }

    /// On a command line, naming none means all.
    pub fn named(mods: impl IntoIterator<Item = Mod>) -> Self {
        let named = Self::from_iter(mods);
        if named.is_empty() { Self::all() } else { named }
    }

    pub fn has(&self, which: Mod) -> bool {
        self.0.contains(&which)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|which| which.name()).collect()
    }

    pub fn with(&self, others: &Self) -> Self {
        Self(&self.0 | &others.0)
    }

    pub fn without(&self, others: &Self) -> Self {
        Self(&self.0 - &others.0)
    }
}

impl FromIterator<Mod> for Mods {
    fn from_iter<I: IntoIterator<Item = Mod>>(mods: I) -> Self {
        Self(mods.into_iter().collect())
    }
}

impl fmt::Display for Mods {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.names().join(", "))
    }
}
