//! The TypeScript that the mods share with the service, made from the Rust that owns it.

use std::collections::BTreeMap;

use regex::{Captures, Regex};
use serde_json::json;
use ts_rs::{Config, TS, TypeVisitor};

use super::{Answer, Ask, Method, Notification, VERSION, declare_methods};
use crate::claims::Tool;

pub(super) struct Declarations {
    config: Config,
    methods: String,
    types: BTreeMap<String, String>,
}

/// Every message's type, named as the host requires of a mod's contract: led by `Syk`.
pub fn declarations() -> String {
    let mut found = Declarations {
        config: Config::new().with_large_int("number"),
        methods: String::new(),
        types: BTreeMap::new(),
    };
    declare_methods(&mut found);
    found.visit::<Ask>();
    found.visit::<Answer>();
    found.visit::<Notification>();
    let Declarations { methods, types, .. } = found;
    let names: Vec<&str> = types.keys().map(String::as_str).collect();
    // Comments match first, so that their words are left alone.
    let name_or_comment = Regex::new(&format!(r"(?s)/\*\*.*?\*/|\b({})\b", names.join("|")));
    let body = format!(
        "export type SykVersion = {VERSION};\n\nexport type SykMethods = {{\n{methods}}};\n{}",
        types.values().cloned().collect::<String>()
    );
    let prefixed = |found: &Captures| match found.get(1) {
        Some(name) => format!("Syk{}", name.as_str()),
        None => found[0].to_owned(),
    };
    let renamed = name_or_comment.expect("names are words").replace_all(&body, prefixed);
    renamed.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// A tool's definition. A mod holds its own copy, so that the agent's tool list, which is part of
/// the cached prefix, is the same whether or not the service is up.
pub fn tool_module(tool: Tool) -> String {
    let spec = json!({
        "name": tool.name(),
        "description": tool.description(),
        "inputSchema": tool.input_schema(),
    });
    format!(
        "import type {{ ToolSpec }} from 'claude-code'\n\nexport const SPEC: ToolSpec = {spec:#}\n"
    )
}

impl Declarations {
    pub fn method<M: Method + 'static>(&mut self)
    where
        M::Reply: 'static,
    {
        let (params, reply) = (M::name(&self.config), M::Reply::name(&self.config));
        self.methods += &format!("  \"{}\": {{ params: {params}, result: {reply} }},\n", M::NAME);
        self.visit::<M>();
        self.visit::<M::Reply>();
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Built-in types have no path, and nothing to declare.
        if T::output_path().is_some() {
            let declaration =
                format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.types.insert(T::ident(&self.config), declaration);
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}
