//! Paths as a transcript spells them, which need not be how this system does, and files' names.

use std::path::Path;

const SEPARATORS: [char; 2] = ['/', '\\'];

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~']) || path.as_bytes().get(1) == Some(&b':')
}

/// `path` as seen from `folder`, where that is known.
pub fn resolve(folder: Option<&str>, path: &str) -> String {
    let mut path = path.trim_start_matches("./");
    let Some(folder) = folder.filter(|folder| !folder.is_empty() && !is_absolute(path)) else {
        return path.to_owned();
    };
    let separator = if folder.contains('\\') { '\\' } else { '/' };
    let mut folder = folder.trim_end_matches(SEPARATORS);
    while let (Some(rest), Some(above)) = (path.strip_prefix("../"), parent(folder)) {
        (path, folder) = (rest, above);
    }
    format!("{folder}{separator}{path}")
}

pub fn parent(path: &str) -> Option<&str> {
    path.rsplit_once(SEPARATORS).map(|(parent, _)| parent)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once(SEPARATORS).map_or(path, |(_, name)| name)
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATORS))
}

pub fn name_of(file: &Path) -> &str {
    file.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// A file's name as it was before any compression.
pub fn unpacked_name(file: &Path) -> &str {
    name_of(file).trim_end_matches(".zst")
}

pub fn is_packed_copy(file: &Path) -> bool {
    name_of(file) != unpacked_name(file) && file.with_file_name(unpacked_name(file)).is_file()
}
