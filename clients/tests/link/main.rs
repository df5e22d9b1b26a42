//! `syk serve --stdio`, driven as a host would drive it, with no host.

#[path = "../support/mod.rs"]
mod support;

mod client;
mod conversations;
mod cost;
mod generated;
mod intent;
mod layout;
mod ledger;
mod protocol;
mod reviews;
mod session;
mod shell;
