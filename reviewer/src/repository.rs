//! Which repository a project belongs to, and what its `.syk.toml` asks for.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use syk_prompt::Project;

use crate::config::{SettingsError, read_settings};
use crate::git;

const SETTINGS_FILE: &str = ".syk.toml";

/// Whoever wrote the repository wrote these, so they can only narrow or inform a review. Any other
/// key is ignored.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    skip: Vec<String>,
    guidance: Option<String>,
    #[serde(skip)]
    file: PathBuf,
}

/// What notes and dismissals belong to: the repository's root, or else the folder itself.
pub fn name(project: &str) -> String {
    let root = git::repository_root(Path::new(project));
    root.map_or_else(|| project.to_owned(), |root| root.to_string_lossy().into_owned())
}

/// The top of the working tree that holds `folder`, or else the folder itself. Unlike the
/// repository's root, this may be a linked worktree.
pub fn checkout(folder: &Path) -> &Path {
    folder.ancestors().find(|above| above.join(".git").exists()).unwrap_or(folder)
}

/// The rules for turns made in the folder `project`.
pub fn rules(project: Option<&str>) -> Result<Project, SettingsError> {
    Settings::load(project)?.rules()
}

impl Settings {
    /// From the nearest `.syk.toml` between the folder and the top of its checkout.
    pub fn load(project: Option<&str>) -> Result<Self, SettingsError> {
        let Some(project) = project.map(Path::new).filter(|folder| folder.is_absolute()) else {
            return Ok(Self::default());
        };
        let top = checkout(project);
        let folders = project.ancestors().take_while(|folder| folder.starts_with(top));
        // A link could lead out of the project, and errors quote the file.
        let is_plain = |file: &PathBuf| file.symlink_metadata().is_ok_and(|it| it.is_file());
        match folders.map(|folder| folder.join(SETTINGS_FILE)).find(is_plain) {
            Some(file) => read_settings(&file).map(|settings| Self { file, ..settings }),
            None => Ok(Self::default()),
        }
    }

    pub fn rules(&self) -> Result<Project, SettingsError> {
        Project::new(&self.skip, self.guidance.clone())
            .map_err(|cause| SettingsError { path: self.file.clone(), problem: cause.to_string() })
    }
}
