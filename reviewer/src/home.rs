//! The folders that hold the user's settings and syk's own data.

use std::fs::DirBuilder;
use std::io;
use std::path::{Path, PathBuf};

use etcetera::{AppStrategy, AppStrategyArgs};

#[derive(Clone, Debug)]
pub struct Home {
    config: PathBuf,
    data: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error("cannot find your home folder; set SYK_HOME to a folder for syk's data")]
    Unknown,
    #[error("cannot write to {}: {cause}; set SYK_HOME to a writable folder", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
}

impl Home {
    /// `SYK_HOME`, or else the platform's own folders.
    pub fn locate() -> Result<Self, HomeError> {
        if let Some(folder) = std::env::var_os("SYK_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Self::at(std::path::absolute(folder).map_err(|_| HomeError::Unknown)?));
        }
        let app = AppStrategyArgs { app_name: "syk".to_owned(), ..Default::default() };
        let platform = etcetera::choose_app_strategy(app).map_err(|_| HomeError::Unknown)?;
        Ok(Self { config: platform.config_dir(), data: platform.data_dir() })
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        let data = folder.into();
        Self { config: data.clone(), data }
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn data(&self) -> &Path {
        &self.data
    }

    /// A folder under the data folder that only its owner can enter, made if it is missing.
    pub fn private_folder(&self, name: &str) -> Result<PathBuf, HomeError> {
        let path = self.data.join(name);
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        match builder.recursive(true).create(&path) {
            Ok(()) => Ok(path),
            Err(cause) => Err(HomeError::Unwritable { path, cause }),
        }
    }
}
