//! From a path to UTF-8 bytes: standard input, zstd and byte-order marks, and the limits on them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Cause;

/// The most bytes in one line, or in a transcript that is one JSON document.
pub const RECORD_LIMIT: usize = 100 << 20;
/// How many times its own size a compressed file may grow, where that passes `RECORD_LIMIT`.
const INFLATION_LIMIT: u64 = 200;
const BUFFER: usize = 64 << 10;
const ZSTD_MAGIC: &[u8] = &[0x28, 0xB5, 0x2F, 0xFD];

pub struct Input {
    bytes: BufReader<Box<dyn Read>>,
    limit: u64,
    taken: u64,
}

impl Input {
    /// `-` is standard input. Nothing here seeks, so a pipe does as well as a file.
    pub fn open(path: &Path) -> io::Result<Self> {
        let (source, size): (Box<dyn Read>, u64) = if path == Path::new("-") {
            (Box::new(io::stdin()), 0)
        } else {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            (Box::new(file), size)
        };
        let (is_compressed, source) = peek(source, ZSTD_MAGIC.len(), |head| head == ZSTD_MAGIC)?;
        let (source, limit): (Box<dyn Read>, u64) = if is_compressed {
            let limit = size.saturating_mul(INFLATION_LIMIT).max(RECORD_LIMIT as u64);
            (Box::new(zstd::Decoder::new(source)?), limit)
        } else {
            (source, u64::MAX)
        };
        let text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        Ok(Self::new(Box::new(text), limit))
    }

    /// A file's lines, as far as they can be read, for a look at its beginning.
    pub fn lines_of(path: &Path) -> impl Iterator<Item = String> {
        let (mut input, mut line) = (Self::open(path).ok(), Vec::new());
        std::iter::from_fn(move || {
            input.as_mut()?.line(&mut line).ok()?;
            (1..=RECORD_LIMIT).contains(&line.len()).then(|| decode(&line).into_owned())
        })
    }

    /// The rest of a file that is known to be plain UTF-8.
    pub fn resume(file: File) -> Self {
        Self::new(Box::new(file), u64::MAX)
    }

    fn new(source: Box<dyn Read>, limit: u64) -> Self {
        Self { bytes: BufReader::with_capacity(BUFFER, source), limit, taken: 0 }
    }

    /// Shows `judge` the opening bytes of a newly opened input, which remain to be read.
    pub fn sniff<T>(self, judge: impl FnOnce(&[u8]) -> T) -> io::Result<(T, Self)> {
        let (verdict, source) = peek(self.bytes.into_inner(), BUFFER, judge)?;
        Ok((verdict, Self::new(source, self.limit)))
    }

    /// Puts the next line in `line`, with its newline if it has one; nothing at the end of the
    /// input. Stops one byte past `RECORD_LIMIT`.
    pub fn line(&mut self, line: &mut Vec<u8>) -> Result<(), Cause> {
        line.clear();
        let mut record = self.record();
        // As `read_until`, whose search for the newline is several times slower.
        while !line.ends_with(b"\n") {
            let buffered = record.fill_buf()?;
            let length = memchr::memchr(b'\n', buffered).map_or(buffered.len(), |at| at + 1);
            if length == 0 {
                break;
            }
            line.extend_from_slice(&buffered[..length]);
            record.consume(length);
        }
        drop(record);
        self.count(line.len())
    }

    pub fn document(&mut self) -> Result<Vec<u8>, Cause> {
        let mut document = Vec::new();
        let length = self.record().read_to_end(&mut document)?;
        if length > RECORD_LIMIT { Err(Cause::RecordTooLarge) } else { Ok(document) }
    }

    fn record(&mut self) -> impl BufRead {
        (&mut self.bytes).take(RECORD_LIMIT as u64 + 1)
    }

    fn count(&mut self, length: usize) -> Result<(), Cause> {
        self.taken += length as u64;
        if self.taken > self.limit { Err(Cause::Inflated(self.limit)) } else { Ok(()) }
    }
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

fn peek<T>(
    mut source: Box<dyn Read>,
    length: usize,
    judge: impl FnOnce(&[u8]) -> T,
) -> io::Result<(T, Box<dyn Read>)> {
    let mut head = Vec::with_capacity(length);
    match source.by_ref().take(length as u64).read_to_end(&mut head) {
        // Compressed data that is cut short says so again when reading gets there.
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Err(error),
        _ => {}
    }
    Ok((judge(&head), Box::new(Cursor::new(head).chain(source))))
}
