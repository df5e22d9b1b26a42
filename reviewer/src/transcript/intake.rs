//! One file's text, cut into records for the reader of its format.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;

use super::formats::{self, Format};
use super::input::{Input, RECORD_LIMIT, decode};
use super::json;
use super::{Cause, ReadOptions, Warning};

/// A file with no known record in this many lines is something else.
const LINES_TO_RECOGNISE: usize = 1_000;
/// How many lines an export may print before its document.
const STATUS_LINES: usize = 4;
const WARNINGS_KEPT: usize = 100;
/// How many of the last bytes read must be unchanged for reading to go on after them.
const SEAM: usize = 256;

/// Whether more may yet be written to a last line that is not whole.
#[derive(Clone, Copy, PartialEq)]
pub enum Growth {
    Ongoing,
    Over,
}

#[derive(Clone)]
pub struct Intake {
    path: PathBuf,
    /// The reader, or else the best account so far of why there is none.
    format: Result<Format, Unknown>,
    warnings: Vec<Warning>,
    faults: usize,
    lines: usize,
    offset: u64,
    seam: Vec<u8>,
}

/// In rising order of how much it tells the user.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unknown {
    Empty,
    NotJson,
    CutShort,
    Unrecognised,
    CodexEvents,
}

enum Layout {
    Lines,
    /// One value over many lines, starting at this byte.
    Document(usize),
    Database,
}

impl Intake {
    pub fn new(path: PathBuf) -> Self {
        let (format, warnings, seam) = (Err(Unknown::Empty), Vec::new(), Vec::new());
        Self { path, format, warnings, faults: 0, lines: 0, offset: 0, seam }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn format(&self) -> Option<&Format> {
        self.format.as_ref().ok()
    }

    /// Reads what was appended since the last call. A file that was rewritten, or is not plain
    /// lines of UTF-8, is read again from its start.
    pub fn catch_up(&mut self, options: &ReadOptions, growth: Growth) -> Result<(), Cause> {
        if let Some(file) = self.reopen() {
            return self.take_lines(Input::resume(file), options, growth);
        }
        *self = Self::new(std::mem::take(&mut self.path));
        for path in formats::earlier_parts(&self.path) {
            let format = std::mem::replace(&mut self.format, Err(Unknown::Empty));
            let mut part = Self { format, ..Self::new(path) };
            part.take_file(options, Growth::Over)?;
            self.format = part.format;
            self.warnings.extend(part.warnings);
        }
        self.take_file(options, growth)
    }

    fn take_file(&mut self, options: &ReadOptions, growth: Growth) -> Result<(), Cause> {
        match Input::open(&self.path)?.sniff(Layout::of)? {
            (Layout::Lines, input) => self.take_lines(input, options, growth),
            (Layout::Document(start), mut input) => {
                self.take_document(&input.document()?, start, options)
            }
            (Layout::Database, _) => Err(Cause::Database),
        }
    }

    pub fn finish(mut self) -> Result<(Format, Vec<Warning>), Cause> {
        if self.faults > WARNINGS_KEPT {
            let problem = format!("{} more lines are damaged", self.faults - WARNINGS_KEPT);
            self.warnings.push(Warning { file: self.path, line: None, problem });
        }
        Ok((self.format?, self.warnings))
    }

    fn reopen(&self) -> Option<File> {
        let start = self.offset.checked_sub(self.seam.len() as u64).filter(|_| self.offset > 0)?;
        let mut file = File::open(&self.path).ok()?;
        let mut found = vec![0; self.seam.len()];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut found)).ok()?;
        (found == self.seam).then_some(file)
    }

    fn take_lines(
        &mut self,
        mut input: Input,
        options: &ReadOptions,
        growth: Growth,
    ) -> Result<(), Cause> {
        let mut line = Vec::new();
        loop {
            match input.line(&mut line) {
                Err(Cause::Io(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    self.warn("the compressed data is cut short");
                    return self.format.as_ref().map(drop).map_err(|_| error.into());
                }
                outcome => outcome?,
            }
            if line.len() > RECORD_LIMIT {
                self.format.as_ref().map_err(|_| Cause::RecordTooLarge)?;
                self.warn(&format!("skipped: {}", Cause::RecordTooLarge));
                while line.len() > RECORD_LIMIT && !line.ends_with(b"\n") {
                    self.pass(&line);
                    input.line(&mut line)?;
                }
            } else if line.is_empty() || (growth == Growth::Ongoing && is_torn(&line)) {
                return Ok(());
            } else {
                self.take_line(&line, options);
            }
            self.pass(&line);
            if let (Err(unknown), LINES_TO_RECOGNISE..) = (&self.format, self.lines) {
                return Err((*unknown).into());
            }
        }
    }

    fn take_line(&mut self, line: &[u8], options: &ReadOptions) {
        // A crash leaves zeros where data was lost, and whole records on either side of them.
        let mut problem = memchr::memchr(0, line).map(|_| "holds zero bytes, as after a crash");
        let text = decode(line);
        let pieces: &mut dyn Iterator<Item = &str> = match problem {
            Some(_) => &mut text.split('\0'),
            None => &mut std::iter::once(text.as_ref()),
        };
        for piece in pieces.filter(|piece| !piece.trim_start().is_empty()) {
            if let Err(error) = self.take(piece, options) {
                if error.is_eof() && piece.trim_start_matches('[').starts_with("{\"") {
                    self.doubt(Unknown::CutShort);
                }
                problem = problem.or(Some("skipped: cut short or not valid JSON"));
            }
        }
        if let Some(problem) = problem {
            self.doubt(Unknown::NotJson);
            self.warn(problem);
        }
    }

    fn take_document(
        &mut self,
        bytes: &[u8],
        start: usize,
        options: &ReadOptions,
    ) -> Result<(), Cause> {
        let (preamble, body) = bytes.split_at(start);

        let Err(error) = self.take(&decode(body), options) else { return Ok(()) };
        self.lines = memchr::memchr_iter(b'\n', preamble).count() + error.line().max(1) - 1;
        match self.format {
            Ok(_) => self.warn("skipped: not valid JSON from here on"),
            Err(_) if error.is_eof() => return Err(Cause::CutShort),
            Err(_) => return Err(Cause::Damaged(self.lines + 1)),
        }
        Ok(())
    }

    /// Hands over the records in `text`, which may be gathered in a list. Those before the first
    /// that tells the format are dropped.
    fn take(&mut self, text: &str, options: &ReadOptions) -> serde_json::Result<()> {
        if let Ok(format) = &mut self.format {
            return format.feed(text, options);
        }
        for record in json::records::<IgnoredAny>(text) {
            let (_, record) = record?;
            self.doubt(Unknown::Unrecognised);
            for record in if record.is_array() { record.items() } else { vec![record] } {
                if self.format.is_err() {
                    match Format::of(record) {
                        Some(format) => self.format = Ok(format),
                        None if formats::is_codex_event(record) => self.doubt(Unknown::CodexEvents),
                        None => {}
                    }
                }
                if let Ok(format) = &mut self.format {
                    format.feed(record.raw(), options)?;
                }
            }
        }
        Ok(())
    }

    fn doubt(&mut self, reason: Unknown) {
        if let Err(unknown) = &mut self.format {
            *unknown = reason.max(*unknown);
        }
    }

    fn pass(&mut self, line: &[u8]) {
        self.lines += usize::from(line.ends_with(b"\n"));
        self.offset += line.len() as u64;
        self.seam.extend(&line[line.len().saturating_sub(SEAM)..]);
        self.seam.drain(..self.seam.len().saturating_sub(SEAM));
    }

    fn warn(&mut self, problem: &str) {
        self.faults += 1;
        if self.faults <= WARNINGS_KEPT {
            let (file, line) = (self.path.clone(), Some(self.lines + 1));
            self.warnings.push(Warning { file, line, problem: problem.to_owned() });
        }
    }
}

impl From<Unknown> for Cause {
    fn from(unknown: Unknown) -> Self {
        match unknown {
            Unknown::Empty => Self::Empty,
            Unknown::NotJson => Self::NotJson,
            Unknown::CutShort => Self::CutShort,
            Unknown::Unrecognised => Self::Unrecognised,
            Unknown::CodexEvents => Self::CodexEvents,
        }
    }
}

impl Layout {
    fn of(head: &[u8]) -> Self {
        if head.starts_with(b"SQLite format 3\0") {
            return Self::Database;
        }

        let opens_object = |&brace: &usize| {
            head[brace + 1..].trim_ascii_start().starts_with(b"\"")
                && memchr::memchr_iter(b'\n', head[..brace].trim_ascii()).count() < STATUS_LINES
        };
        let Some(brace) = memchr::memchr(b'{', head).filter(opens_object) else {
            return Self::Lines;
        };
        let start = head[..brace].trim_ascii_end().strip_suffix(b"[").map_or(brace, <[u8]>::len);
        let body = head[start..].trim_ascii_end();
        let mut values = serde_json::Deserializer::from_slice(body).into_iter::<IgnoredAny>();
        let spans_lines = match values.next() {
            // A first line that was cut fails by the third, where a second record follows it.
            Some(Err(error)) if error.is_eof() => error.line() > 2 || body.starts_with(b"{\n"),
            Some(Err(error)) => error.line() > 3,
            _ => body[..values.byte_offset()].contains(&b'\n'),
        };
        if spans_lines { Self::Document(start) } else { Self::Lines }
    }
}

fn is_torn(line: &[u8]) -> bool {
    !line.ends_with(b"\n") && json::records::<IgnoredAny>(&decode(line)).any(|it| it.is_err())
}
