//! Colours for a line of code. A diff shows fragments, so each line is read alone, by what most
//! languages share.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use crate::report::excerpt::uses_any;

const KEYWORDS: &str = "as async await break case catch class const continue def default defer do \
    elif else end enum except export extends false False final finally fn for from fun func \
    function if impl import in interface let loop match mut new nil None not null override package \
    private protected pub public raise return static struct switch throw trait true True try \
    undefined use val var void while with yield";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        r#"(?x)
        (?<comment> (?:^|\s) (?: // | /\* | \#(?:\s|$) | --\s ) .* | ^\s+ \*(?:\s|/|$) .* )
        | (?<string> "(?:[^"\\]|\\.)*" | \B'(?:[^'\\]|\\.)*'\B | `[^`]*` )
        | (?<number> \b \d [\w.]* )
        | (?<keyword> \b (?: {} ) \b )
        | \w+"#,
        KEYWORDS.replace(' ', "|")
    );
    Regex::new(&pattern).expect("valid")
});

#[derive(Debug, PartialEq, Serialize)]
pub struct Token {
    /// A class in the page's style.
    class: Option<&'static str>,
    text: String,
}

/// The tokens make up the whole line. The `names` that a note uses are marked.
pub fn tokens(line: &str, names: &[String]) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut done = 0;
    for captures in TOKEN.captures_iter(line) {
        let found = captures.get_match();
        let mut classes = TOKEN.capture_names().flatten();
        let class = classes.find(|class| captures.name(class).is_some());
        if let Some(class) = class.or(uses_any(found.as_str(), names).then_some("named")) {
            tokens.push(Token { class: None, text: line[done..found.start()].to_owned() });
            tokens.push(Token { class: Some(class), text: found.as_str().to_owned() });
            done = found.end();
        }
    }
    tokens.push(Token { class: None, text: line[done..].to_owned() });
    tokens.retain(|token| !token.text.is_empty());
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_a_line_and_loses_none_of_it() {
        let line = r#"if total > 10: subtotal = "a # b" # why"#;
        let tokens = tokens(line, &["total".to_owned()]);
        let coloured = tokens.iter().filter_map(|token| Some((token.class?, token.text.trim())));
        let expected = [
            ("keyword", "if"),
            ("named", "total"),
            ("number", "10"),
            ("string", r#""a # b""#),
            ("comment", "# why"),
        ];
        assert_eq!(Vec::from_iter(coloured), expected);
        assert_eq!(tokens.iter().map(|token| token.text.as_str()).collect::<String>(), line);
    }
}
