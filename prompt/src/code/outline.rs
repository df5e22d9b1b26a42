//! Finds definitions by indentation, which works for any formatted code and for fragments of it.

use std::ops::Range;

use super::Line;
use crate::text::{identifiers, is_identifier_char, listed};

/// A definition with more lines than this is split into its members.
const LONGEST_BLOCK: usize = 120;
const DEEPEST_SPLIT: usize = 6;

/// Words that introduce a name.
const DECLARING: &str = "class const def defn defp enum fn fun func function impl interface let \
    mod module object protocol record static struct trait type typedef union val var";
const OTHER_KEYWORDS: &str = "Self String abstract and any as assert async await bool boolean \
    break case catch continue crate default do elif else end err error export extends false False \
    final finally float for from if implements import in int is len match mut new nil None not \
    null number of Ok Err Option or override package pass private protected pub public raise \
    readonly Result return self Some str string super switch the then this throw true True try \
    undefined use usize Vec void when where while with yield";

/// A whole definition, or one member of a long one.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub lines: Range<usize>,
    /// The line that names it, below any comments and attributes.
    pub head: usize,
    /// The heads of the definitions that it lies in.
    pub parents: Vec<usize>,
}

impl Block {
    /// What to show of it: the block, under the first line of each parent.
    pub fn with_parents(&self) -> impl Iterator<Item = Range<usize>> {
        self.parents.iter().map(|&head| head..head + 1).chain([self.lines.clone()])
    }
}

/// Divides the lines into blocks, in order.
pub(crate) fn outline(lines: &[Line]) -> Vec<Block> {
    let mut blocks = Vec::new();
    split(lines, 0..lines.len(), &[], &mut blocks);
    blocks
}

fn split(lines: &[Line], range: Range<usize>, parents: &[usize], blocks: &mut Vec<Block>) {
    for (item, head) in items(lines, range) {
        let block = |lines, head| Block { lines, head, parents: parents.to_vec() };
        if item.len() <= LONGEST_BLOCK {
            blocks.push(block(item, head));
        } else if parents.len() < DEEPEST_SPLIT {
            blocks.push(block(item.start..head + 1, head));
            split(lines, head + 1..item.end, &[parents, &[head]].concat(), blocks);
        } else {
            let starts = item.clone().step_by(LONGEST_BLOCK);
            blocks.extend(starts.map(|at| block(at..item.end.min(at + LONGEST_BLOCK), at)));
        }
    }
}

/// The outermost items in `range`, each with its head.
fn items(lines: &[Line], range: Range<usize>) -> Vec<(Range<usize>, usize)> {
    let mut items: Vec<(Range<usize>, usize)> = Vec::new();
    let mut level = usize::MAX;
    let mut in_preamble = false;
    for at in range {
        let code = lines[at].head().trim_start();
        let indent = lines[at].head().len() - code.len();
        let opens = !code.is_empty() && indent <= level && !continues(code);
        match items.last_mut() {
            Some((item, head)) if !opens || in_preamble => {
                item.end = at + 1;
                *head = if opens { at } else { *head };
            }
            _ => items.push((at..at + 1, at)),
        }
        if opens {
            level = indent;
            in_preamble = is_comment(code) || code.starts_with('@');
        }
    }
    items
}

/// Whether a line carries on the item above it although it is not indented.
fn continues(code: &str) -> bool {
    let first_word = code.split(|c| !is_identifier_char(c)).next().unwrap_or_default();
    code.starts_with(['{', '}', ')', ']', '.'])
        || code.starts_with("</")
        || listed("end else elif except finally where fi done esac", first_word)
        || listed("public: private: protected:", code.trim_end())
}

pub(crate) fn is_comment(code: &str) -> bool {
    ["//", "#", "/*", "* ", "*/", "-- ", "\"\"\""].iter().any(|lead| code.starts_with(lead))
}

pub(crate) fn is_keyword(word: &str) -> bool {
    listed(DECLARING, word) || listed(OTHER_KEYWORDS, word)
}

/// The names that a line defines or assigns: those after a declaring keyword, the first that is
/// given a type or a value, and that of a function whose body opens on the line.
pub(crate) fn declared_names(line: &str) -> Vec<&str> {
    let code = line.trim();
    if is_comment(code) || ["import ", "use ", "from "].iter().any(|it| code.starts_with(it)) {
        return Vec::new();
    }
    // A Go method names its receiver first.
    let code =
        code.strip_prefix("func (").and_then(|it| it.split_once(')')).map_or(code, |it| it.1);
    let (lead, rest) = code.split_at(code.find(['(', '=', ':', '{', '<']).unwrap_or(code.len()));
    let words: Vec<&str> = identifiers(lead).collect();
    let after_keyword = words.array_windows().filter(|[keyword, _]| listed(DECLARING, keyword));
    let mut names: Vec<&str> = after_keyword.map(|&[_, name]| name).collect();
    let assigns =
        rest.starts_with(['=', ':']) && !rest.starts_with("==") && !rest.starts_with("::");
    let opens_body = rest.starts_with('(') && rest.ends_with('{') && !lead.contains('.');
    let is_statement = words.first().is_some_and(|it| listed("if for while return case", it));
    if names.is_empty() && !is_statement && (assigns || opens_body) {
        names.extend(words.last());
    }
    names.retain(|name| !is_keyword(name));
    names
}
