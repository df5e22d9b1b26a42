//! The user's `config.toml`.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytes;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use syk_prompt::DEFAULT_BUDGET;

use crate::Home;
use crate::model::{Connection, ModelSpec, Usage};
use crate::transcript::ReadOptions;

const MAX_SETTINGS_BYTES: u64 = 256 * 1024;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Reviews every session, in place of the vendor that already has it.
    pub model: Option<ModelSpec>,
    /// The address of `model`.
    pub base_url: Option<String>,
    /// How many seconds one attempt at a call may take.
    pub timeout: Option<NonZeroU64>,
    /// The most tokens in a prompt.
    pub budget: usize,
    /// Further tools, such as those of MCP servers, whose calls edit files.
    pub edit_tools: Vec<String>,
    pub daily: DailyCap,
    /// By the model's name, as `--model` spells it.
    pub prices: HashMap<String, Prices>,
}

/// For the reviews that start on their own, in all sessions together.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DailyCap {
    pub reviews: u64,
    pub tokens: u64,
}

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    input: f64,
    cached_input: Option<f64>,
    output: f64,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot use the settings in {}: {problem}", path.display())]
pub struct SettingsError {
    pub path: PathBuf,
    pub problem: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            model: None,
            base_url: None,
            timeout: None,
            budget: DEFAULT_BUDGET,
            edit_tools: Vec::new(),
            daily: DailyCap::default(),
            prices: HashMap::new(),
        }
    }
}

impl Default for DailyCap {
    fn default() -> Self {
        Self { reviews: 300, tokens: 5_000_000 }
    }
}

impl Config {
    pub fn load(home: &Home) -> Result<Self, SettingsError> {
        read_settings(&home.config_file())
    }

    /// With the model and address from a command line. The saved address belongs to the saved
    /// model, and another's key must not go there.
    pub fn naming(self, model: Option<ModelSpec>, base_url: Option<String>) -> Self {
        let model = model.or(self.model.clone());
        let base_url = base_url.or(self.base_url.filter(|_| model == self.model));
        Self { model, base_url, ..self }
    }

    pub fn connection(&self) -> Connection {
        let usual = Connection::default();
        let timeout = self.timeout.map(|seconds| Duration::from_secs(seconds.get()));
        let deadline = timeout.unwrap_or(usual.deadline);
        Connection { base_url: self.base_url.clone(), deadline, ..usual }
    }

    pub fn read_options(&self) -> ReadOptions {
        ReadOptions { edit_tools: self.edit_tools.clone(), ..ReadOptions::default() }
    }
}

impl Prices {
    pub fn cost(&self, usage: &Usage) -> f64 {
        let uncached = usage.input_tokens.saturating_sub(usage.cached_tokens);
        let millionths = uncached as f64 * self.input
            + usage.cached_tokens as f64 * self.cached_input.unwrap_or(self.input)
            + usage.output_tokens as f64 * self.output;
        millionths / 1e6
    }
}

/// A missing file gives the defaults.
pub(crate) fn read_settings<T: DeserializeOwned + Default>(
    path: &Path,
) -> Result<T, SettingsError> {
    let error = |problem: String| SettingsError { path: path.to_owned(), problem };
    let file = match File::open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(T::default()),
        opened => opened.map_err(|cause| error(cause.to_string()))?,
    };
    let mut limited = DecodeReaderBytes::new(file).take(MAX_SETTINGS_BYTES);
    let text = io::read_to_string(&mut limited).map_err(|cause| error(cause.to_string()))?;
    if limited.limit() == 0 {
        return Err(error(format!("it is over {} KiB", MAX_SETTINGS_BYTES / 1024)));
    }
    toml::from_str(&text).map_err(|cause| error(cause.to_string().trim_end().to_owned()))
}
