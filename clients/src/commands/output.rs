//! The form of a command's result, and where it goes.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::ValueEnum;
use syk_reviewer::transcript::{self, Detail, ReadOptions};

use crate::{report, terminal};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// [default: the extension of --output, or else text]
    #[arg(long, value_enum)]
    format: Option<FormatName>,
    /// Short for --format json: one object a line
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Exit 3 if there is a note that has not been dismissed or settled
    #[arg(long)]
    pub fail_on_note: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Text,
    #[value(alias = "jsonl")]
    Json,
    Html,
    #[value(alias = "md")]
    Markdown,
    Sarif,
}

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
    /// A whole document, made from the store.
    Report(report::Format),
}

impl OutputArgs {
    pub fn format(&self) -> Format {
        let extension = self.output.as_ref().and_then(|file| file.extension()?.to_str());
        let implied = extension.and_then(|extension| FormatName::from_str(extension, true).ok());
        match self.format.or(self.json.then_some(FormatName::Json)).or(implied) {
            None | Some(FormatName::Text) => Format::Text,
            Some(FormatName::Json) => Format::Json,
            Some(FormatName::Html) => Format::Report(report::Format::Html),
            Some(FormatName::Markdown) => Format::Report(report::Format::Markdown),
            Some(FormatName::Sarif) => Format::Report(report::Format::Sarif),
        }
    }

    pub fn open(&self) -> anyhow::Result<Box<dyn Write>> {
        Ok(match &self.output {
            Some(path) => Box::new(BufWriter::new(anstream::StripStream::new(create(path)?))),
            None => Box::new(terminal::out()),
        })
    }
}

/// Refuses to overwrite a transcript, which `--export *.jsonl` would otherwise do.
pub fn create(path: &Path) -> anyhow::Result<File> {
    let outline = ReadOptions { detail: Detail::Outline, ..ReadOptions::default() };
    ensure!(
        !(path.is_file() && transcript::read(path, &outline).is_ok()),
        "{} is a transcript, and would be overwritten; name another file",
        path.display()
    );
    File::create(path).with_context(|| format!("cannot write to {}", path.display()))
}
