//! Servers that break the protocol itself.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use syk_reviewer::model::{Connection, Fault, ModelError};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy, repeat, sink};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use wiremock::ResponseTemplate;

use crate::support::*;

#[derive(Clone, Copy)]
enum Conduct {
    Reset,
    /// Writes this and closes.
    Close(&'static str),
    /// Writes this and waits.
    Hang(&'static str),
    /// Writes this and then never stops.
    Flood(&'static str),
}

impl Conduct {
    async fn meet(self, mut socket: TcpStream) -> io::Result<u64> {
        // The rest of the request stays unread, which turns a plain close into a reset.
        socket.read_u8().await?;
        let (Self::Close(start) | Self::Hang(start) | Self::Flood(start)) = self else {
            return Ok(0);
        };
        socket.write_all(start.as_bytes()).await?;
        match self {
            Self::Close(_) => socket.shutdown().await?,
            Self::Flood(_) => return copy(&mut repeat(b' '), &mut socket).await,
            Self::Reset | Self::Hang(_) => {}
        }
        copy(&mut socket, &mut sink()).await
    }

    /// The error, and how many connections it took.
    async fn suffered_within(self, deadline: Duration) -> (ModelError, usize) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let connections = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&connections);
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                counter.fetch_add(1, Ordering::Relaxed);
                tokio::spawn(self.meet(socket));
            }
        });
        let error = ask("openai:m", &Connection { deadline, ..at(&address) }).await.unwrap_err();
        (error, connections.load(Ordering::Relaxed))
    }

    async fn suffered(self) -> (ModelError, usize) {
        self.suffered_within(Connection::default().deadline).await
    }
}

const HALF_A_BODY: &str = "HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{\"choices\":";

#[tokio::test]
async fn a_hang_ends_at_the_deadline_and_is_not_bought_again() {
    for start in ["", HALF_A_BODY] {
        let (error, connections) =
            Conduct::Hang(start).suffered_within(Duration::from_millis(300)).await;
        assert_says(&error, "timed out");
        assert!(connections <= 1);
    }
}

#[tokio::test]
async fn a_broken_connection_is_retried_and_then_fails() {
    let broken =
        [Conduct::Reset, Conduct::Close(HALF_A_BODY), Conduct::Close("\x1b[2Jnot HTTP\r\n")];
    for (error, connections) in join_all(broken.map(Conduct::suffered)).await {
        assert_eq!((error.fault, connections), (Fault::Transient, 4), "{error}");
    }
}

#[tokio::test]
async fn an_endless_body_is_dropped() {
    let (error, connections) = Conduct::Flood("HTTP/1.1 200 OK\r\n\r\n").suffered().await;
    assert_says(&error, "more than 4 MiB");
    assert_eq!(connections, 1);

    let (error, _) = Conduct::Flood("HTTP/1.1 401 Unauthorized\r\n\r\n").suffered().await;
    assert_eq!(error.fault, Fault::Fatal);
}

#[tokio::test]
async fn garbage_is_never_a_reply() {
    let raw = |bytes: &[u8]| ResponseTemplate::new(200).set_body_bytes(bytes);
    let nested = "[".repeat(100_000);
    for spec in ["anthropic:m", "openai:m", "ollama:m"] {
        for garbage in [
            raw(b""),
            raw(b"none"),
            raw(b"\xff\xfe\x00"),
            raw(nested.as_bytes()),
            ok(json!({})),
            ok(json!("none")),
            ok(json!({"choices": KEY, "content": KEY, "message": KEY})),
        ] {
            let error = exchange(spec, [garbage]).await.0.unwrap_err();
            assert_says(&error, "not in the API's format");
            assert!(!error.message.contains(KEY));
        }
    }
}

#[tokio::test]
async fn an_address_where_nothing_listens_stops_the_run() {
    let reserved = TcpSocket::new_v4().unwrap();
    reserved.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = format!("http://{}", reserved.local_addr().unwrap());

    let error = ask("ollama:m", &at(&address)).await.unwrap_err();

    assert_eq!(error.fault, Fault::Fatal);
    assert_says(&error, &format!("cannot connect to {address}"));
}
