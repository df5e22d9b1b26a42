//! What a shell command seems to do to files, where the host recorded no diff.

mod lex;
mod programs;

use std::collections::HashMap;

use syk_prompt::{Change, Origin};

use self::programs::{Act, Invocation};
use super::call::{Status, excerpt};
use super::json::NAME_LIMIT;
use super::work::Effect;
use super::{Detail, patch, paths};

/// How deep `bash -c` is followed.
const NESTING_LIMIT: usize = 4;
/// In a variable's name, these say that its file is not source.
const SCRATCH_WORDS: &[&str] = &["temp", "mktemp", "tempdir", "tempfile", "log", "logfile", "null"];

/// Whether a shell command seems to change files.
pub fn seems_to_write(command: &str) -> bool {
    Script::parse(command.to_owned(), None, Detail::Outline).writes()
}

#[derive(Clone, Default)]
pub struct Script {
    command: String,
    writes: Vec<Write>,
    patches: Vec<(String, Change)>,
    /// The file and first line that its output is, where it does nothing else.
    shows: Option<(String, usize)>,
    moves_tree: bool,
    commands: usize,
}

#[derive(Clone)]
struct Write {
    /// Absent when it cannot be told.
    path: Option<String>,
    /// How many commands run before it.
    position: usize,
}

/// What a script has set so far.
#[derive(Default)]
struct Scope {
    cwd: Option<String>,
    /// The folders to return to.
    visits: Vec<Option<String>>,
    variables: HashMap<String, String>,
    /// The here-documents that it has saved, by path, until they are run.
    saved: HashMap<String, String>,
}

impl Script {
    pub fn parse(command: String, cwd: Option<&str>, detail: Detail) -> Self {
        let mut script = Self::default();
        let mut scope = Scope { cwd: cwd.map(str::to_owned), ..Scope::default() };
        script.scan(&command, &mut scope, detail, 0);
        let shows = script.shows.take().filter(|_| script.commands == 1 && !script.writes());
        Self { command, shows: detail.full(|| shows).flatten(), ..script }
    }

    fn scan(&mut self, text: &str, scope: &mut Scope, detail: Detail, depth: usize) {
        for command in lex::commands(text) {
            scope.assign(&command.words);
            let invocation = Invocation::of(&command);
            // A program's own output counts only where it is plainly a file with a type.
            let is_edit = |path: &&String| {
                invocation.composes()
                    || (programs::has_extension(path) && !scope.expand(path).contains('$'))
            };
            for path in command.outputs.iter().filter(is_edit) {
                self.write(path, scope);
            }
            if let Some(path) = command.outputs.first().filter(|_| !command.input.is_empty()) {
                scope.saved.insert(path.clone(), command.input.clone());
            }
            match invocation.act() {
                Act::Writes(files) => self.write_all(&files, scope),
                Act::WritesBelow(folders) => {
                    for folder in folders {
                        self.write(&format!("{}/*", folder.trim_end_matches('/')), scope);
                    }
                }
                Act::RunsScriptFile(path) if depth < NESTING_LIMIT => {
                    let inner = scope.saved.remove(path).unwrap_or_default();
                    self.scan(&inner, scope, detail, depth + 1);
                }
                Act::RunsFile(path) => {
                    let code = scope.saved.remove(path).unwrap_or_default();
                    if let Some(files) = programs::written_by(&code) {
                        self.write_all(&files, scope);
                    }
                }
                Act::Narrows(first) => {
                    if let Some((_, start)) = &mut self.shows {
                        *start = first;
                    }
                    continue;
                }
                Act::AppliesPatch(text) => {
                    let changes = patch::envelope(text, detail).into_iter();
                    self.patches.extend(changes.map(|(path, it)| (scope.resolve(&path), it)));
                }
                Act::RunsScript(inner) if depth < NESTING_LIMIT => {
                    self.scan(inner, scope, detail, depth + 1);
                    continue;
                }
                Act::Enters(folder) => {
                    scope.enter(folder);
                    continue;
                }
                Act::Visits(folder) => {
                    scope.visits.push(scope.cwd.clone());
                    scope.enter(folder);
                    continue;
                }
                Act::Returns => {
                    scope.cwd = scope.visits.pop().unwrap_or(scope.cwd.take());
                    continue;
                }
                Act::Shows(path, start) => self.shows = Some((scope.resolve(path), start)),
                Act::MovesTree => self.moves_tree = true,
                Act::RunsScript(_) | Act::RunsScriptFile(_) | Act::Other => {}
            }
            self.commands += 1;
        }
    }

    fn write_all(&mut self, files: &[&str], scope: &Scope) {
        if files.is_empty() {
            self.writes.push(Write { path: None, position: self.commands });
        }
        files.iter().for_each(|path| self.write(path, scope));
    }

    fn write(&mut self, path: &str, scope: &Scope) {
        let path = scope.resolve(&scope.expand(path));
        let variable = path.split_once('$').map(|(_, rest)| rest.to_ascii_lowercase());
        let is_scratch = variable.as_ref().is_some_and(|name| {
            let name = name.split('/').next().unwrap_or_default();
            let mut words = name.split(|it: char| !it.is_alphabetic());
            name.contains("tmp") || words.any(|word| SCRATCH_WORDS.contains(&word))
        });
        if !is_scratch && !path.starts_with("/dev/") && !path.ends_with(".log") {
            let is_known = variable.is_none() && !path.contains(['{', '`']);
            self.writes.push(Write { path: is_known.then_some(path), position: self.commands });
        }
    }

    pub fn writes(&self) -> bool {
        !self.writes.is_empty() || self.applies_patch()
    }

    pub fn applies_patch(&self) -> bool {
        !self.patches.is_empty()
    }

    /// Whether any change it makes is a checkout's, a pull's or a stash's, and so not the agent's.
    pub fn only_moves_tree(&self) -> bool {
        self.moves_tree && !self.writes()
    }

    pub fn is_idle(&self) -> bool {
        !self.writes() && self.shows.is_none()
    }

    pub fn command(&self) -> &str {
        &self.command
    }

    pub fn effects(mut self, status: Status, output: impl FnOnce() -> String) -> Vec<Effect> {
        let mut effects = Vec::new();
        match status {
            Status::Succeeded => {
                let edited = |(path, change)| Effect::edited(path, Origin::Agent, change);
                effects.extend(self.patches.into_iter().map(edited));
                effects
                    .extend(self.shows.and_then(|(path, start)| excerpt(path, start, &output())));
            }
            // The last command did not succeed. An edit before a failing test run still happened.
            Status::Failed => self.writes.retain(|write| write.position + 1 < self.commands),
            Status::NotRun => self.writes.clear(),
        }
        if !self.writes.is_empty() {
            let paths: Option<Vec<_>> = self.writes.into_iter().map(|write| write.path).collect();
            let mut paths = paths.unwrap_or_default();
            paths.sort_unstable();
            paths.dedup();
            effects.push(Effect::suspected(self.command, Origin::Shell, paths));
        }
        effects
    }
}

impl Scope {
    fn enter(&mut self, folder: &str) {
        let folder = Some(self.resolve(&self.expand(folder))).filter(|it| it.len() <= NAME_LIMIT);
        let left = std::mem::replace(&mut self.cwd, folder);
        self.variables.extend(left.map(|left| ("OLDPWD".to_owned(), left)));
    }

    fn assign(&mut self, words: &[String]) {
        let words = words.iter().skip_while(|word| matches!(word.as_str(), "export" | "local"));
        for (name, value) in words.map_while(|word| word.split_once('=')) {
            let value = self.expand(value);
            if value.len() <= NAME_LIMIT {
                self.variables.insert(name.to_owned(), value);
            }
        }
    }

    /// Fills in a leading variable that the script itself set.
    fn expand(&self, word: &str) -> String {
        let expanded = word.strip_prefix('$').and_then(|word| {
            let word = word.trim_start_matches('{');
            let rest = word.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
            let value = self.variables.get(&word[..word.len() - rest.len()])?;
            Some(format!("{value}{}", rest.trim_start_matches('}')))
        });
        expanded.unwrap_or_else(|| word.replacen("$HOME/", "~/", 1))
    }

    fn resolve(&self, path: &str) -> String {
        paths::resolve(self.cwd.as_deref(), path)
    }
}
