//! Installing into agents, and working beside them: `syk hook`, `syk watch` and `syk mcp`.

#[path = "../support/mod.rs"]
mod support;

mod fixture;
mod hook;
mod mcp;
mod real_claude_code;
mod real_codex;
mod setup;
mod watch;
