//! `syk review` through real servers and real CLIs. `.ci/local-models.sh` installs them and runs
//! these tests. They check protocols, not judgment.

#[path = "../support/mod.rs"]
mod support;

mod clis;
mod servers;
mod session;
