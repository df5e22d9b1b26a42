use syk_prompt::{
    Before, Change, DEFAULT_BUDGET, Edit, Ending, Excerpt, Form, Hunk, Origin, Project, Subject,
    SuspectedEdit, Template, Turn,
};

pub const CART: &str = "\
from shop.prices import price_of


class Cart:
    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)

    def remove(self, item):
        self.items.remove(item)
";

pub fn turn(request: &str, edits: Vec<Edit>) -> Turn {
    Turn {
        project: Some("/home/ana/shop".to_owned()),
        request: request.to_owned(),
        edits,
        ending: Ending::Answered("Done.".to_owned()),
        ..Turn::default()
    }
}

/// A turn that stores a total beside the items it could be computed from.
pub fn cart_turn() -> Turn {
    let after = CART
        .replace("= []\n", "= []\n        self.total = 0\n")
        .replace("append(item)\n", "append(item)\n        self.total += price_of(item)\n");
    let edit = rewritten("/home/ana/shop/shop/cart.py", CART, &after);
    turn("Show the cart's total on the checkout page, and keep it right.", vec![edit])
}

pub fn edit(path: &str, change: Change) -> Edit {
    Edit { path: path.to_owned(), origin: Origin::Agent, change }
}

pub fn created(path: &str, text: &str) -> Edit {
    edit(path, Change::Written { before: Before::Absent, after: text.to_owned() })
}

pub fn rewritten(path: &str, before: &str, after: &str) -> Edit {
    edit(path, Change::Written { before: Before::Text(before.to_owned()), after: after.to_owned() })
}

pub fn patched(path: &str, start: Option<usize>, lines: &[&str]) -> Edit {
    let lines = lines.iter().map(|line| (*line).to_owned()).collect();
    edit(path, Change::Patched(vec![Hunk { start, lines }]))
}

pub fn read(path: &str, start: usize, text: &str) -> Excerpt {
    Excerpt { path: path.to_owned(), start, text: text.to_owned() }
}

pub fn shell(command: &str, paths: &[&str]) -> SuspectedEdit {
    let paths = paths.iter().map(|path| (*path).to_owned()).collect();
    SuspectedEdit { command: command.to_owned(), origin: Origin::Agent, paths }
}

/// The standalone prompt for the last of the turns.
pub fn render(session: &[Turn], budget: usize) -> String {
    let (before, turns) = session.split_at(session.len() - 1);
    let project = Project::default();
    let subject = Subject { before, ..Subject::new(turns, &project) };
    Template::shipped().render(&subject, Form::Standalone, budget)
}

pub fn prompt(session: &[Turn]) -> String {
    render(session, DEFAULT_BUDGET)
}

/// Python source of `count` functions, named `{prefix}_0` and so on.
pub fn functions(prefix: &str, count: usize) -> String {
    (0..count).map(|n| format!("def {prefix}_{n}(x):\n    return x * {n}\n\n")).collect()
}
