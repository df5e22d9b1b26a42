//! The other end of the service's pipes.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{SYK, Sandbox};

const PATIENCE: Duration = Duration::from_secs(90);

pub struct Client {
    pub service: Child,
    incoming: Receiver<Value>,
    unread: VecDeque<Value>,
    last_id: u64,
}

impl Client {
    /// Before the handshake.
    pub fn spawn(sandbox: &Sandbox) -> Self {
        let mut command = sandbox.command(SYK);
        command.args(["serve", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut service = command.spawn().unwrap();
        let lines = BufReader::new(service.stdout.take().unwrap()).lines().map_while(Result::ok);
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            for line in lines {
                let _ = sender.send(serde_json::from_str(&line).unwrap());
            }
        });
        Self { service, incoming, unread: VecDeque::new(), last_id: 0 }
    }

    pub fn send_line(&mut self, line: impl AsRef<[u8]>) {
        self.service.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// The whole reply, with its `result` or `error`.
    pub fn exchange(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send_line(
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string(),
        );
        self.next(|message| message["id"] == id && message["method"].is_null())
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.exchange(method, params);
        assert!(reply.get("result").is_some(), "{reply}");
        reply["result"].take()
    }

    pub fn reply(&mut self, request: &Value, result: Value) {
        self.send_line(
            json!({"jsonrpc": "2.0", "id": request["id"], "result": result}).to_string(),
        );
    }

    /// The oldest unread message that is wanted.
    #[track_caller]
    pub fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(index).unwrap();
            }
            let message = self.incoming.recv_timeout(PATIENCE);
            self.unread.push_back(message.expect("the service should have said more"));
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.service.kill();
        let _ = self.service.wait();
    }
}
