//! The pipes to the client.

use std::io;

use futures_util::StreamExt;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead};

use super::peer::{Call, Peer};

/// Twice the most that Claude Code can send at once.
const MAX_LINE_MIB: usize = 8;

pub struct Wire<R, W> {
    pub peer: Peer,
    incoming: FramedRead<R, AnyDelimiterCodec>,
    outgoing: mpsc::UnboundedReceiver<String>,
    output: W,
}

impl<R: AsyncRead + Unpin, W: AsyncWrite + Unpin> Wire<R, W> {
    pub fn new(input: R, output: W) -> Self {
        let (peer, outgoing) = Peer::new();
        let lines =
            AnyDelimiterCodec::new_with_max_length(b"\n".into(), vec![], MAX_LINE_MIB << 20);
        Self { peer, incoming: FramedRead::new(input, lines), outgoing, output }
    }

    /// Carries all other traffic while it waits. `None` once the input has ended.
    pub async fn next_call(&mut self) -> io::Result<Option<Call>> {
        loop {
            let line = tokio::select! {
                biased;
                Some(line) = self.outgoing.recv() => {
                    self.output.write_all(line.as_bytes()).await?;
                    self.output.flush().await?;
                    continue;
                }
                line = self.incoming.next() => line,
            };
            let line = line.transpose().map_err(|error| match error {
                AnyDelimiterCodecError::Io(cause) => cause,
                AnyDelimiterCodecError::MaxChunkLengthExceeded => {
                    io::Error::other(format!("the client sent a line of over {MAX_LINE_MIB} MiB"))
                }
            })?;
            let Some(line) = line else { return Ok(None) };
            if let Some(call) = self.peer.receive(&line) {
                return Ok(Some(call));
            }
        }
    }
}
