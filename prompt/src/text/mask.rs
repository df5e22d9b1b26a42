//! Hides secrets. Every pattern is ASCII, which keeps it quick to compile.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const MASK: &str = "[masked]";

/// A shape that a secret takes. Whichever capture group matches holds the secret.
struct Rule {
    pattern: Regex,
    /// Given the whole match and the captured text, tells a secret from ordinary code.
    confirms: fn(&str, &str) -> bool,
}

const PRIVATE_KEY: &str = r#"(?x)
    -----BEGIN[A-Z0-9\ ]*PRIVATE\ KEY[A-Z\ ]*-----
    (?: ([A-Za-z0-9+/=\ \t\r\n\\"',.:_\#*>-]*?) -----END
      | ((?:[\ \t\r\n\\"',+-]*n?[A-Za-z0-9+/=]{16,})+) )"#;

/// A line from the middle or the end of a key, as a diff may show it.
const KEY_BODY: &str = r#"(?xm)
    ^[\ \t+"'-]*([A-Za-z0-9+/]{60,}=*)(?:\\n)?["',\ +\r]*$"#;
const KEY_TAIL: &str = r"([A-Za-z0-9+/=]+)\r?\n[ +-]?-----END[A-Z0-9 ]*PRIVATE KEY";

const ISSUED_KEY: &str = r"(?x-u) (?: \b | \\[nrt] ) (
      (?: sk- | [sr]k_(?:live|test)_ | whsec_ | gh[pousr]_ | github_pat_ | glpat- | xox[a-z]-
        | xapp- | AIza | ya29\. | GOCSPX- | npm_ | pypi- | hf_ | gsk_ | xai- | pplx- | r8_
        | do[opr]_v1_ | shp(?:at|ss|ca)_ | dckr_pat_ | lin_api_ | ntn_ | sbp_ | sb_secret_ | hvs\.
        | AGE-SECRET-KEY- ) [\w-]{16,}
    | (?:AKIA|ASIA) [A-Z0-9]{16}
    | SG\. [\w-]{16,} \. [\w-]{16,}
    | eyJ [\w-]{8,} \. [\w-]{8,} \. [\w-]*
    | \d{8,10} :AA [\w-]{30,}
    ) | (?: hooks\.slack\.com/services | discord\.com/api/webhooks ) / ([\w/-]{16,})";

const URL_PASSWORD: &str = r#"://[^/:@ \t\r\n"']*:([^/ \t\r\n"']+)@"#;
const AUTHORIZATION: &str = r"(?-u)\b(?:[Bb]earer|Basic) +([\w.~+/-]{12,}=*)";

const OPTION_VALUE: &str = r#"(?x)
    --(?:password|token|api-key|secret) \ + ["']? ([^\ \t\r\n"'-][^\ \t\r\n"']{5,})
    | \ (?:-u|--user) \ + ["']? [A-Za-z][A-Za-z0-9_.@-]* : ([^\ \t\r\n"']{6,})"#;

/// A name that promises a secret, then an optional type, then the value.
macro_rules! assignment {
    ($value:literal) => {
        concat!(
            r#"(?x) (?i-u: pass(?:word|wd|phrase) | [_.;](?:pass|pwd) | secret | token | credentials?
                | (?:api|access|account|private|secret|signing|encryption|master|auth) [_-]? key
                  (?:_base)? )"#,
            $value
        )
    };
}
const QUOTED_VALUE: &str = assignment!(
    r#"\\?["']?\]? (?: :\ *&?(?:'static\ )?[A-Za-z]+ )? \ * (?: :?= | : | => ) \ *
       [bf]? (?: \\?"([^"\\\n]{4,})\\?" | '([^'\n]{4,})' )"#
);
const BARE_VALUE: &str =
    assignment!(r#"(?: \ *[=:]\ * ) ([^\ \t\r\n"'`,;&(){}\[\]<>\\]{6,}) [(\[<]?"#);

/// A literal soon after such a name, as in a default, a call, a header, a macro or an element.
const NEARBY_VALUE: &str = r#"(?x) (?i-u: passw | secret | token | [_-]key | apikey | authorization )
    [\t\ -~]{0,32}? (?:\n[+\ \t]*)? ["'`>] (?:[Tt]oken\ )? ([A-Za-z0-9+/=_-]{10,}) ["'`<]"#;

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rule = |pattern, confirms| Rule {
        pattern: Regex::new(pattern).expect("the patterns are constants"),
        confirms,
    };
    vec![
        rule(PRIVATE_KEY, |_, body| body.contains(char::is_alphanumeric)),
        rule(KEY_BODY, |_, line| has_both_cases(line) && has_digit(line)),
        rule(KEY_TAIL, |_, _| true),
        rule(ISSUED_KEY, |_, key| !is_plain_words(key)),
        rule(URL_PASSWORD, |_, password| !is_placeholder(password)),
        rule(AUTHORIZATION, |_, value| has_digit(value) || value.ends_with('=')),
        rule(OPTION_VALUE, |_, value| has_digit(value) && !is_placeholder(value)),
        rule(QUOTED_VALUE, is_literal_secret),
        rule(BARE_VALUE, is_bare_secret),
        rule(NEARBY_VALUE, |_, value| looks_random(value)),
    ]
});

/// Replaces keys, private keys, passwords in URLs and values assigned to secret names.
pub fn mask(text: &str) -> String {
    RULES.iter().fold(Cow::from(text), |text, rule| rule.apply(text)).into_owned()
}

impl Rule {
    fn apply<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        let replace = |found: &Captures| {
            let whole = found.get_match();
            match found.iter().skip(1).flatten().next() {
                Some(secret) if (self.confirms)(whole.as_str(), secret.as_str()) => {
                    let lead = &text[whole.start()..secret.start()];
                    format!("{lead}{MASK}{}", &text[secret.end()..whole.end()])
                }
                _ => whole.as_str().to_owned(),
            }
        };
        match self.pattern.replace_all(&text, replace) {
            Cow::Owned(masked) => masked.into(),
            Cow::Borrowed(_) => text,
        }
    }
}

/// Lexers have tokens too, so a "token" must look random. Any literal will do for a password.
fn is_literal_secret(assignment: &str, value: &str) -> bool {
    if is_placeholder(value) || is_label(value) {
        return false;
    }
    if is_token(assignment) {
        return !value.contains(' ') && value.len() >= 8 && (has_digit(value) || value.len() >= 16);
    }
    // "Password: " in a prompt string is followed by a closing quote, then by code.
    !value.starts_with([')', ',', ' ', ';'])
}

/// Without quotes, a value may be an expression: a call, a field, a variable or a type.
fn is_bare_secret(assignment: &str, value: &str) -> bool {
    let is_call = !assignment.ends_with(value);
    let is_path = value.contains("::") || value.contains('.') && !has_digit(value);
    if is_call || is_path || is_placeholder(value) || value.starts_with(['=', '*', '/', '!']) {
        return false;
    }
    let name = &assignment[..assignment.len() - value.len()];
    let is_environment = name.ends_with('=') && !name.contains(|c: char| c.is_lowercase());
    let is_number = !value.contains(char::is_alphabetic);

    let is_count = is_number && is_token(assignment);
    !is_label(value) && !is_count && (is_environment || has_digit(value) && !is_variable(value))
}

/// A match begins at the part of the name that promises a secret.
fn is_token(assignment: &str) -> bool {
    assignment.starts_with(['t', 'T'])
}

/// As in `oauth2_token`, `Uint8Array` or `tokenV2`: several words, one of which ends in a number.
fn is_variable(value: &str) -> bool {
    let Some((head, number)) = value.find(char::is_numeric).map(|at| value.split_at(at)) else {
        return false;
    };
    let tail = number.trim_start_matches(char::is_numeric);
    let has_words = match tail.chars().next() {
        Some(next) => next.is_uppercase() || matches!(next, '_' | '.'),
        None => head.contains(['_', '.']) || head.ends_with('V'),
    };
    has_words && number.len() - tail.len() <= 2 && !has_digit(tail) && !value.contains(['/', '+'])
}

/// Digits in two or more places among letters, which names such as `sha256` do not have.
fn looks_random(value: &str) -> bool {
    let numbers = value.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    numbers.count() > 1 && value.contains(char::is_lowercase) && !is_plain_words(value)
}

/// Stands for a secret that is kept elsewhere.
fn is_placeholder(value: &str) -> bool {
    value.starts_with(['$', '{', '<', '%']) || value.contains("${") || value == MASK
}

/// Names a secret without being one, as in `"Password"`, `"access_token"` or `"STRIPE_API_KEY"`.
fn is_label(value: &str) -> bool {
    const NOUNS: [&str; 8] =
        ["password", "token", "key", "secret", "string", "include", "omit", "same-origin"];
    let lowercase = value.to_ascii_lowercase();
    let is_name = |noun: &str| lowercase == noun || lowercase.ends_with(&format!("_{noun}"));
    !has_digit(value) && NOUNS.into_iter().any(is_name)
}

/// As in `sk-spinner-double-bounce` or `npm_config_registry_url`.
fn is_plain_words(text: &str) -> bool {
    text.split(['-', '_', '.']).all(|word| {
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        word.len() <= 14
            && word.len() - letters.len() <= 2
            && letters.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}

fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

fn has_both_cases(text: &str) -> bool {
    text.contains(char::is_uppercase) && text.contains(char::is_lowercase)
}
