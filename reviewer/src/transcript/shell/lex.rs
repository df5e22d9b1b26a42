//! A shell script cut into simple commands. Nothing is expanded or run.

/// How deep `$(…)` is followed. Anything deeper is read as plain words.
const NESTING_LIMIT: usize = 32;
/// How many words are read. A here-document's are not counted.
const WORD_LIMIT: usize = 100_000;

#[derive(Default)]
pub struct Command {
    pub words: Vec<String>,
    /// The files that its standard output is redirected to.
    pub outputs: Vec<String>,
    /// Its here-documents and here-strings.
    pub input: String,
}

impl Command {
    fn is_empty(&self) -> bool {
        self.words.is_empty() && self.outputs.is_empty()
    }
}

/// What the word being read is for.
#[derive(Clone, Copy, Default)]
enum Role {
    #[default]
    Argument,
    Output,
    Delimiter,
    HereString,
    Ignored,
}

/// A subshell's parentheses are commands of their own.
pub fn commands(script: &str) -> Vec<Command> {
    let mut lexer = Lexer { rest: script, commands: Vec::new(), awaited: Vec::new(), words: 0 };
    lexer.list(0);
    lexer.commands.retain(|command| !command.is_empty());
    // A here-document that `cat` saves nowhere is piped to the next command.
    for at in 1..lexer.commands.len() {
        if let [giver, taker] = &mut lexer.commands[at - 1..=at]
            && giver.words == ["cat"]
            && giver.outputs.is_empty()
            && taker.input.is_empty()
        {
            taker.input = std::mem::take(&mut giver.input);
        }
    }
    lexer.commands
}

struct Lexer<'a> {
    rest: &'a str,
    commands: Vec<Command>,
    /// Here-documents that start on the next line: the command's index, and the delimiter.
    awaited: Vec<(usize, String)>,
    words: usize,
}

impl<'a> Lexer<'a> {
    /// Reads to the end of the script or, inside a substitution, to its closing parenthesis.
    fn list(&mut self, depth: usize) {
        let (mut current, mut role, mut open) = (self.begin(), Role::Argument, 0_usize);
        while self.words < WORD_LIMIT {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            let Some(next) = self.rest.chars().next() else { return };
            if matches!(next, '<' | '>' | '2' | '&')
                && let Some(redirection) = self.redirection()
            {
                role = redirection;
            } else if self.eat("\\\n") {
                continue;
            } else if self.eat("((") {
                self.until("))");
            } else if self.eat("[[ ") {
                self.until("]]");
            } else if next == '#' {
                self.rest = self.rest.trim_start_matches(|it| it != '\n');
            } else if is_separator(next) {
                self.rest = &self.rest[1..];
                match next {
                    '\n' => self.here_documents(),
                    '(' => open += 1,
                    ')' if open == 0 && depth > 0 => return,
                    ')' => open = open.saturating_sub(1),
                    _ => {}
                }
                role = Role::Argument;
                if matches!(next, '(' | ')') {
                    let marker = self.begin();
                    self.commands[marker].words.push(next.to_string());
                    self.words += 1;
                    current = self.begin();
                } else if !self.commands[current].is_empty() {
                    current = self.begin();
                }
            } else {
                self.words += 1;
                let word = self.word(depth);
                let command = &mut self.commands[current];
                match std::mem::take(&mut role) {
                    Role::Argument => command.words.push(word),
                    Role::Output => command.outputs.push(word),
                    Role::Delimiter => self.awaited.push((current, word)),
                    Role::HereString => command.input += &word,
                    Role::Ignored => {}
                }
            }
        }
    }

    /// The index of an empty command to fill.
    fn begin(&mut self) -> usize {
        self.commands.push(Command::default());
        self.commands.len() - 1
    }

    fn redirection(&mut self) -> Option<Role> {
        const OPERATORS: &[(&str, Role)] = &[
            ("<<<", Role::HereString),
            ("<<-", Role::Delimiter),
            ("<<", Role::Delimiter),
            ("<&", Role::Ignored),
            ("<", Role::Ignored),
            // Where errors go is a log.
            ("2>>", Role::Ignored),
            ("2>&", Role::Ignored),
            ("2>", Role::Ignored),
            ("&>>", Role::Ignored),
            ("&>", Role::Ignored),
            (">&", Role::Ignored),
            (">>", Role::Output),
            (">|", Role::Output),
            (">", Role::Output),
        ];
        OPERATORS.iter().find(|(operator, _)| self.eat(operator)).map(|&(_, role)| role)
    }

    fn word(&mut self, depth: usize) -> String {
        let (mut word, mut in_quotes) = (String::new(), false);
        while let Some(next) = self.rest.chars().next() {
            if !in_quotes && (is_separator(next) || matches!(next, ' ' | '\t' | '\r' | '<' | '>')) {
                break;
            }
            self.rest = &self.rest[next.len_utf8()..];
            match next {
                '"' => in_quotes = !in_quotes,
                '\'' if !in_quotes => word += self.until("'"),
                '\\' => {
                    let escapes =
                        |it: char| !in_quotes || matches!(it, '"' | '\\' | '$' | '`' | '\n');
                    match self.rest.chars().next().filter(|&it| escapes(it)) {
                        Some(escaped) => {
                            self.rest = &self.rest[escaped.len_utf8()..];
                            word.extend(Some(escaped).filter(|&it| it != '\n'));
                        }
                        None => word.push('\\'),
                    }
                }
                '$' if self.eat("((") => word.extend(["$", self.until("))")]),
                '$' if depth < NESTING_LIMIT && self.eat("(") => {
                    self.words += 1;
                    let inner = self.commands.len();
                    self.list(depth + 1);
                    // The program's name is enough to tell `$(mktemp)` from other paths.
                    word.push('$');
                    word.extend(self.commands[inner].words.first().map(String::as_str));
                }
                _ => word.push(next),
            }
        }
        word
    }

    fn here_documents(&mut self) {
        for (command, delimiter) in std::mem::take(&mut self.awaited) {
            while !self.rest.is_empty() {
                let line = self.until("\n");
                if line.trim() == delimiter {
                    break;
                }
                self.commands[command].input.extend([line, "\n"]);
            }
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// The text before `end`, passing over both.
    fn until(&mut self, end: &str) -> &'a str {
        let (text, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        text
    }
}

fn is_separator(character: char) -> bool {
    matches!(character, '\n' | ';' | '&' | '|' | '(' | ')')
}
