//! Messages that the user typed while the agent was working.

use std::collections::VecDeque;

use super::speech::Speech;
use super::wire::Row;

/// How many messages can wait for a running turn.
const CAPACITY: usize = 64;

#[derive(Clone, Default)]
pub struct Queue(VecDeque<String>);

impl Queue {
    /// Follows a `queue-operation`, and returns any message that it put into the running turn.
    /// Some versions record that message nowhere else, and some do not say which one it was.
    pub fn take(&mut self, row: &Row) -> Option<String> {
        let message = Speech::queued(row.content, row.origin).filter(|it| !it.starts_with('/'));
        let (operation, reason) = (row.operation.name(), row.reason.name());
        let is_absorbed = matches!((operation, reason), (_, "absorbed_mid_turn") | ("remove", ""));
        match operation {
            _ if is_absorbed && !row.content.exists() => return self.0.pop_front(),
            "enqueue" if !is_absorbed && self.0.len() < CAPACITY => self.0.extend(message.clone()),
            "popAll" => self.0.clear(),
            _ => self.0.retain(|waiting| Some(waiting) != message.as_ref()),
        }
        message.filter(|_| is_absorbed)
    }

    /// The host may join several waiting messages into one.
    pub fn delivered(&mut self, text: &str) {
        self.0.retain(|waiting| !text.contains(waiting));
    }
}
