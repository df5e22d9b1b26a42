//! The service beside a running host. The host says when things happen, the transcript says what
//! happened, and the host draws the lines that it is given.
//!
//! Calls are answered on one thread. Whatever can be slow (reading the transcript, a snapshot, a
//! review) runs on threads that belong to the open conversation.

mod call_log;
mod commands;
mod conversation;
mod host_model;
mod peer;
mod press;
pub mod protocol;
mod schedule;
mod service;
mod tree;
mod view;
mod wire;
mod worker;

pub use service::serve;
