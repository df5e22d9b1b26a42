//! What common programs do to files, judged from their arguments.

use super::lex::Command;
use crate::transcript::{patch, paths};

/// Words that run, or merely precede, the real command.
const PREFIXES: &[&str] = &[
    "sudo", "env", "time", "nohup", "nice", "command", "exec", "xargs", "timeout", "if", "then",
    "else", "elif", "while", "do", "!", "{", "uv", "poetry", "run", "npx", "bunx",
];
/// Their options that take a value.
const PREFIX_OPTIONS: &[&str] = &["-I", "-u", "--with", "--python", "--project"];
/// Programs whose redirected output is text that the agent composed, not a report or a log.
const COMPOSERS: &[&str] =
    &["cat", "echo", "printf", "sed", "awk", "perl", "head", "tail", "jq", "}", ""];
const INTERPRETERS: &[&str] = &["python", "node", "deno", "bun", "tsx", "ruby", "perl", "php"];
/// Calls that write a file, in those languages.
const WRITE_CALLS: &[&str] = &[
    ".write_text(",
    ".write_bytes(",
    "writeFile",
    "appendFile",
    "writeTextFile",
    "Bun.write(",
    "File.write",
    "file_put_contents(",
    "inplace=True",
];

pub enum Act<'a> {
    /// Changes these files, or files that cannot be told.
    Writes(Vec<&'a str>),
    AppliesPatch(&'a str),
    RunsScript(&'a str),
    /// Prints a file from this line on.
    Shows(&'a str, usize),
    /// Passes on its input from this line.
    Narrows(usize),
    /// Changes files in these folders.
    WritesBelow(Vec<&'a str>),
    /// Runs a program that is kept in this file.
    RunsFile(&'a str),
    RunsScriptFile(&'a str),
    Enters(&'a str),
    /// Enters a folder, and remembers the way back.
    Visits(&'a str),
    Returns,
    /// Makes the working tree match another commit.
    MovesTree,
    Other,
}

pub struct Invocation<'a> {
    program: &'a str,
    arguments: &'a [String],
    input: &'a str,
}

impl<'a> Invocation<'a> {
    pub fn of(command: &'a Command) -> Self {
        let is_prefix = |word: &String| {
            PREFIXES.contains(&word.as_str())
                || word.contains('=')
                || word.starts_with(|it: char| it == '-' || it.is_ascii_digit())
                || word == "{}"
        };
        let mut words = &command.words[..];
        while let Some(word) = words.first().filter(|word| is_prefix(word)) {
            let length = 1 + usize::from(PREFIX_OPTIONS.contains(&word.as_str()));
            words = words.get(length..).unwrap_or_default();
        }
        Self::new(words, &command.input)
    }

    fn new(words: &'a [String], input: &'a str) -> Self {
        let program = words.first().map_or_default(|word| paths::file_name(word));
        let program = program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let arguments = match words.get(1..).unwrap_or_default() {
            [option, _, rest @ ..] if program == "git" && option.eq_ignore_ascii_case("-c") => rest,
            arguments => arguments,
        };
        Self { program: program.trim_end_matches(".exe"), arguments, input }
    }

    pub fn composes(&self) -> bool {
        COMPOSERS.contains(&self.program)
    }

    pub fn act(&self) -> Act<'a> {
        let operands = self.operands();
        let texts = || self.arguments.iter().map(String::as_str).chain([self.input]);
        match (self.program, operands.as_slice()) {
            ("cd", [folder]) => Act::Enters(folder),
            ("cd", []) if self.arguments == ["-"] => Act::Enters("$OLDPWD"),
            ("pushd", [folder]) => Act::Visits(folder),
            ("(", _) => Act::Visits("."),
            ("popd" | ")", _) => Act::Returns,
            ("apply_patch" | "applypatch", _) => texts()
                .find(|text| text.contains(patch::BEGIN))
                .map_or(Act::Writes(Vec::new()), Act::AppliesPatch),
            ("bash" | "sh" | "zsh", [script, ..]) if self.has_flag('c') => Act::RunsScript(script),
            ("bash" | "sh" | "zsh", []) => Act::RunsScript(self.input),
            ("bash" | "sh" | "zsh", [file, ..]) => Act::RunsScriptFile(file),
            ("pwsh" | "powershell", [.., script]) => Act::RunsScript(script),
            ("find", _) => match self.arguments.iter().rposition(|it| it.starts_with("-exec")) {
                Some(at) => Self::new(&self.arguments[at + 1..], "").act(),
                None => Act::Other,
            },
            ("sed" | "gsed" | "perl" | "ruby" | "yq", _) if self.edits_in_place() => {
                Act::Writes(self.files_after_script())
            }
            ("awk" | "gawk", ["inplace", _, files @ ..]) | ("sd", [_, _, files @ ..])
                if !files.is_empty() =>
            {
                Act::Writes(files.to_vec())
            }
            ("ast-grep" | "sg", _) if self.has_flag('U') => Act::Writes(Vec::new()),
            ("tee" | "sponge" | "ed" | "ex", files @ [_, ..]) => Act::Writes(files.to_vec()),
            ("Set-Content" | "Add-Content" | "Out-File", _) => {
                Act::Writes(operands.into_iter().take(1).collect())
            }
            ("patch", _) | ("git", ["apply", ..]) if !self.is_trial() => {
                Act::Writes(patched_files(self.input))
            }
            (
                "git",
                [
                    "checkout" | "switch" | "pull" | "stash" | "merge" | "rebase" | "reset"
                    | "restore" | "cherry-pick" | "revert",
                    ..,
                ],
            )
            | ("gh", ["pr", "checkout", ..]) => Act::MovesTree,
            ("mv" | "cp", [_, .., target]) | ("git", ["mv", .., target])
                if has_extension(target) =>
            {
                Act::Writes(vec![target])
            }
            ("rm", files) | ("git", ["rm", files @ ..])
                if !self.has_flag('r') && files.iter().any(|it| has_extension(it)) =>
            {
                Act::Writes(files.to_vec())
            }
            ("mv" | "cp", [file, .., folder]) if has_extension(file) && folder.ends_with('/') => {
                Act::WritesBelow(vec![folder])
            }
            ("git", ["mv" | "rm", folders @ ..]) if !self.is_trial() => {
                Act::WritesBelow(folders.to_vec())
            }
            ("cat" | "nl", [file]) => Act::Shows(file, 1),
            ("sed", [range]) if self.has_flag('n') => {
                first_line(range).map_or(Act::Other, Act::Narrows)
            }
            ("sed", [range, file]) if self.has_flag('n') => {
                first_line(range).map_or(Act::Other, |start| Act::Shows(file, start))
            }
            (program, _) if INTERPRETERS.contains(&program) => {
                let inline = texts().find_map(written_by).map(Act::Writes);
                inline.or(operands.first().map(|file| Act::RunsFile(file))).unwrap_or(Act::Other)
            }
            _ => Act::Other,
        }
    }

    fn operands(&self) -> Vec<&'a str> {
        let words = self.arguments.iter().map(String::as_str);
        words.filter(|word| !word.is_empty() && !word.starts_with('-')).collect()
    }

    fn short_flags(&self) -> impl Iterator<Item = &'a str> {
        self.arguments
            .iter()
            .filter_map(|word| word.strip_prefix('-'))
            .filter(|it| !it.starts_with('-'))
    }

    fn has_flag(&self, flag: char) -> bool {
        self.short_flags().any(|flags| flags.contains(flag))
    }

    fn edits_in_place(&self) -> bool {
        // Only flags that take no value can precede it: `-Mstrict` and `-Ilib` are not `-i`.
        let is_bare = |flag: char| "nprsuzlawE".contains(flag) || flag.is_ascii_digit();
        self.short_flags().any(|flags| flags.trim_start_matches(is_bare).starts_with('i'))
            || self.arguments.iter().any(|word| word.starts_with("--in-place"))
    }

    fn is_trial(&self) -> bool {
        let trials = ["--check", "--dry-run", "--stat", "--cached"];
        self.arguments.iter().any(|word| trials.contains(&word.as_str()))
    }

    /// The operands of `sed` and its like, less the scripts: each `-e` value, or else the first.
    fn files_after_script(&self) -> Vec<&'a str> {
        let takes_script = |word: &str| {
            word.starts_with('-') && word.ends_with(['e', 'f']) && !word.starts_with("--")
        };
        let words: Vec<_> = self.arguments.iter().map(String::as_str).collect();
        let is_file = |[previous, word]: &&[&str; 2]| {
            !takes_script(previous) && !word.is_empty() && !word.starts_with('-')
        };
        let operands = words.array_windows().filter(is_file).map(|&[_, word]| word);
        operands.skip(usize::from(!words.iter().any(|word| takes_script(word)))).collect()
    }
}

/// The 10 of `10,40p`.
fn first_line(range: &str) -> Option<usize> {
    let (first, last) = range.strip_suffix('p')?.split_once(',')?;
    last.parse::<usize>().ok().and(first.parse().ok())
}

fn patched_files(diff: &str) -> Vec<&str> {
    let names = diff.lines().filter_map(|line| line.strip_prefix("+++ ")?.split('\t').next());
    names.map(|name| name.trim_prefix("b/")).collect()
}

/// The files that a program in one of those languages seems to write, if it writes any.
pub fn written_by(code: &str) -> Option<Vec<&str>> {
    writes_file(code).then(|| quoted_paths(code))
}

fn writes_file(code: &str) -> bool {
    let is_mode = |text| matches!(text, "w" | "a" | "x" | "wb" | "wt" | "w+" | "r+" | ">" | ">>");
    WRITE_CALLS.iter().any(|call| code.contains(call)) || literals_given(code, "open(").any(is_mode)
}

/// The paths that a program opens or binds to a name, and literals that can only be paths.
fn quoted_paths(code: &str) -> Vec<&str> {
    let bound = code.split(['\n', ';']).filter_map(|statement| {
        let value = statement.split_once('=')?.1.trim();
        quoted(value).next().filter(|text| text.len() + 2 == value.len())
    });
    let calls = ["open(", "Path(", "File(", "FileSync(", "File.write(", "contents("];
    let opened = calls.into_iter().flat_map(|call| literals_given(code, call));
    let pieces = || code.split(['\'', '"']);
    let evident = pieces().zip(pieces().skip(1)).filter_map(|(lead, text)| {
        (text.contains(['/', '*']) || lead.trim_end().ends_with('/')).then_some(text)
    });
    let is_plain = |it: char| it.is_alphanumeric() || "/\\._-~@[]*".contains(it);
    let literals = bound.chain(opened).chain(evident);
    literals.filter(|text| has_extension(text) && text.chars().all(is_plain)).collect()
}

/// The string literals among the arguments of each `call`, which ends in its parenthesis.
fn literals_given<'a>(code: &'a str, call: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(call).skip(1).flat_map(|rest| {
        let mut depth = 1;
        let is_end = |it| {
            depth += i32::from(it == '(') - i32::from(it == ')');
            depth == 0
        };
        quoted(rest.split(is_end).next().unwrap_or_default())
    })
}

fn quoted(line: &str) -> impl Iterator<Item = &str> {
    line.split(['\'', '"']).skip(1).step_by(2)
}

pub fn has_extension(path: &str) -> bool {
    paths::file_name(path).rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= 6 && extension.starts_with(|it: char| it.is_ascii_alphabetic())
    })
}
