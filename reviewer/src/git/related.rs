//! The files that an agent would have read before making a change: those that define or use the
//! names on its changed lines.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use syk_prompt::{Before, Change, Edit, Excerpt, Project};

use super::change::Tip;
use super::command::{Git, GitError};
use super::diff;

const MAX_NAMES: usize = 40;
const MAX_FILES: usize = 12;
/// A name found in more files than this says nothing about any one of them.
const COMMON_NAME_FILES: usize = 15;
/// How many uses of a name its definition is worth.
const DEFINITION_WEIGHT: f64 = 4.0;

/// A name that is unlikely to be a keyword or plain English: it has an underscore or a capital
/// inside it, or is called, or is a member, or is a type.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\b(\w+[_A-Z]\w+|[A-Z][a-z]{3,})\b|\b(\w{5,})\(|\.(\w{5,})\b").unwrap()
});
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\w+").unwrap());
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let keywords = "class|const|def|enum|fn|fun|func|function|interface|struct|trait|type";
    Regex::new(&format!(r"\b(?:{keywords})\s+(?:\([^)]*\)\s*)?(\w+)")).unwrap()
});

/// Whole source files, the most closely related first.
pub(super) fn files(git: &Git, tip: &Tip, edits: &[Edit]) -> Result<Vec<Excerpt>, GitError> {
    let project = Project::default();
    let edits: Vec<&Edit> = edits.iter().filter(|it| project.is_source(&it.path, None)).collect();
    let names = changed_names(&edits);
    let patterns: BTreeSet<String> = edits
        .iter()
        .filter_map(|edit| Some(format!("*.{}", Path::new(&edit.path).extension()?.to_str()?)))
        .collect();
    if names.is_empty() || patterns.is_empty() {
        return Ok(Vec::new());
    }
    // An object is named `COMMIT:PATH`, or `:PATH` in the index. Grep prints the first form only.
    let (source, prefix) = match tip {
        Tip::Commit(commit) => (commit.as_str(), format!("{commit}:")),
        Tip::Index => ("--cached", ":0:".to_owned()),
    };
    let mut search = vec!["grep", "-I", "-z", "-w", "-F", "--no-color", "--no-recurse-submodules"];
    search.extend(["--no-line-number", "--no-column"]);
    search.extend(names.iter().flat_map(|name| ["-e", name]));
    search.extend([source, "--"].into_iter().chain(patterns.iter().map(String::as_str)));
    let found = git.find(&search)?.unwrap_or_default();

    let changed: HashSet<&str> = edits.iter().map(|edit| edit.path.as_str()).collect();
    let mut sources = BTreeMap::new();
    let hits = found.lines().filter_map(|hit| hit.trim_prefix(&prefix).split_once('\0')).filter(
        |(path, _)| {
            !changed.contains(path)
                && *sources.entry(*path).or_insert_with(|| project.is_source(path, None))
        },
    );
    let paths = best_paths(&names, hits);
    let objects: Vec<String> = paths.iter().map(|path| format!("{prefix}{path}")).collect();
    let mut texts = diff::texts(git, objects.iter())?;
    let excerpt = |(path, object): (&str, &String)| {
        Some(Excerpt { path: path.to_owned(), start: 1, text: texts.remove(object)? })
    };
    Ok(paths.into_iter().zip(&objects).filter_map(excerpt).collect())
}

/// The names that occur most often on added and removed lines.
fn changed_names<'a>(edits: &[&'a Edit]) -> Vec<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for edit in edits {
        let Change::Written { before, after } = &edit.change else { continue };
        let old: HashSet<&str> = match before {
            Before::Text(text) => text.lines().map(str::trim).collect(),
            Before::Absent | Before::Unknown => HashSet::new(),
        };
        let new: HashSet<&str> = after.lines().map(str::trim).collect();
        for found in old.symmetric_difference(&new).flat_map(|line| NAME.captures_iter(line)) {
            let (_, [name]) = found.extract();
            *counts.entry(name).or_default() += 1;
        }
    }
    let mut names: Vec<&str> = counts.keys().copied().collect();
    names.sort_by_key(|name| Reverse(counts[name]));
    names.truncate(MAX_NAMES);
    names
}

/// Each name shares one point among the files that use it, and more among those that define it.
fn best_paths<'a>(names: &[&str], hits: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<&'a str> {
    let mut users: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let mut definers = users.clone();
    for (path, line) in hits {
        for word in WORD.find_iter(line) {
            users.entry(word.as_str()).or_default().insert(path);
        }
        for found in DEFINITION.captures_iter(line) {
            let (_, [name]) = found.extract();
            definers.entry(name).or_default().insert(path);
        }
    }
    let mut scores: BTreeMap<&str, f64> = BTreeMap::new();
    for (files, weight) in [(&users, 1.0), (&definers, DEFINITION_WEIGHT)] {
        let groups = names.iter().filter_map(|name| files.get(name));
        for group in groups.filter(|group| group.len() <= COMMON_NAME_FILES) {
            for path in group {
                *scores.entry(path).or_default() += weight / group.len() as f64;
            }
        }
    }
    let mut paths: Vec<&str> = scores.keys().copied().collect();
    paths.sort_by(|a, b| scores[b].total_cmp(&scores[a]));
    paths.truncate(MAX_FILES);
    paths
}
