//! The transcript readers, on small transcripts written here.

mod bytes;
mod claude;
mod claude_subagents;
mod codex;
mod finding;
mod following;
mod fuzz;
mod gemini;
mod messages;
mod opencode;
mod shared;
mod shell;
mod support;
