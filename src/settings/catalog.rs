//! The names that each crate is seen to have, by their definitions or by paths that lead to them.
//!
//! It reads tokens, not the model, since an entry for test code or for a macro's input is no
//! mistake either.

use std::collections::{BTreeMap, BTreeSet};

use sharecheck_analyzer::project::{Crate, Workspace};

use crate::base::tokens::{Kind, tokens};

const STANDARD_CRATES: [&str; 3] = ["std", "core", "alloc"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Type,
    Function,
    Module,
}

const ANY_ITEM: [Item; 3] = [Item::Type, Item::Function, Item::Module];

#[derive(Default)]
pub struct Catalog<'w> {
    /// By the name that settings use for the crate.
    pub crates: BTreeMap<&'w str, BTreeSet<(Item, &'w str)>>,
    /// Outside crates whose items can be named without a path from their root, as after
    /// `use my_sync::*`.
    opened: BTreeSet<&'w str>,
    words: BTreeSet<&'w str>,
    /// The names that follow `fn` or a dot.
    methods: BTreeSet<&'w str>,
}

impl<'w> Catalog<'w> {
    /// With every crate and dependency, and no names yet.
    pub fn new(workspace: &'w Workspace) -> Self {
        let mut catalog = Self::default();
        for krate in &workspace.crates {
            let outside = krate.dependencies.iter().filter(|dependency| dependency.local.is_none());
            for name in outside.map(|dependency| dependency.package).chain([krate.name]) {
                catalog.crates.entry(name.as_str()).or_default();
            }
        }
        catalog
    }

    pub fn has(&self, krate: &str, item: Item, name: &str) -> bool {
        self.crates.get(krate).is_some_and(|names| names.contains(&(item, name)))
            || self.opened.contains(krate) && self.has_word(name)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn methods(&self) -> impl Iterator<Item = &'w str> {
        self.methods.iter().copied()
    }

    /// What the crate may have of this kind.
    pub fn candidates(&self, krate: &str, items: &[Item]) -> Vec<&'w str> {
        if self.opened.contains(krate) {
            return self.words.iter().copied().collect();
        }
        let names = self.crates.get(krate).into_iter().flatten();
        names.filter(|(item, _)| items.contains(item)).map(|&(_, name)| name).collect()
    }

    pub fn read(&mut self, text: &'w str, krate: &'w Crate) {
        let code = tokens(text).filter(|token| token.kind != Kind::Comment);
        let code: Vec<&str> = code.map(|token| token.text).collect();
        let code = without_raw_prefixes(&code);
        self.words.extend(code.iter().filter(|text| is_name(text)));
        let methods =
            code.windows(2).filter(|pair| matches!(pair[0], "." | "fn") && is_name(pair[1]));
        self.methods.extend(methods.map(|pair| pair[1]));
        self.add_definitions(&code, krate.name.as_str());
        for (at, word) in code.iter().enumerate().filter(|(_, text)| is_name(text)) {
            let rest = &code[at + 1..];
            let is_inside_path = matches!(code[..at], [.., outer, ":", ":"]
                if is_name(outer) && !matches!(outer, "use" | "as" | "mut" | "dyn" | "for"));
            if !is_inside_path && let Some(package) = outside_package(krate, word) {
                self.add_path(package, rest);
            }
        }
    }

    fn add_definitions(&mut self, code: &[&'w str], krate: &'w str) {
        let names = self.crates.entry(krate).or_default();
        // The depth of brackets, counted from a macro's own.
        let mut depth_in_macro = 0_usize;
        for pair in code.windows(2) {
            let items: &[Item] = match *pair {
                [before, "(" | "[" | "{"] if before == "!" || depth_in_macro > 0 => {
                    depth_in_macro += 1;
                    continue;
                }
                [_, ")" | "]" | "}"] => {
                    depth_in_macro = depth_in_macro.saturating_sub(1);
                    continue;
                }
                ["struct" | "enum" | "union" | "type" | "trait", _] => &[Item::Type],
                ["fn", _] => &[Item::Function],
                ["mod", _] => &[Item::Module],
                // A macro may define any name that it is given.
                _ if depth_in_macro > 0 => &ANY_ITEM,
                _ => continue,
            };
            if is_name(pair[1]) {
                names.extend(items.iter().map(|&item| (item, pair[1])));
            }
        }
    }

    /// `rest` follows the crate's name, as `::{sync::Latch, detach};` does.
    fn add_path(&mut self, package: &'w str, rest: &[&'w str]) {
        if rest.first() == Some(&"as") {
            self.opened.insert(package);
        }
        if !rest.starts_with(&[":", ":"]) {
            return;
        }
        let names = self.crates.entry(package).or_default();
        let mut depth = 0_usize;
        for window in rest.windows(3) {
            let &[before, token, after] = window else { continue };
            match token {
                "{" if before == ":" || depth > 0 => depth += 1,
                "}" if depth > 0 => depth -= 1,
                "*" if before == ":" => _ = self.opened.insert(package),
                ":" => {}
                _ if depth == 0 && (before != ":" || !is_name(token)) => break,
                _ if token.starts_with(char::is_uppercase) => _ = names.insert((Item::Type, token)),
                _ if is_name(token) => {
                    names.extend([(Item::Function, token), (Item::Module, token)]);
                    // What is imported may be a module, and start other paths.
                    if matches!(after, ";" | "," | "}" | "as") {
                        self.opened.insert(package);
                    }
                }
                _ => {}
            }
        }
    }
}

/// The package that a path's first word stands for, unless its source is in view.
fn outside_package<'w>(krate: &'w Crate, word: &'w str) -> Option<&'w str> {
    match krate.dependencies.iter().find(|dependency| dependency.name == word) {
        Some(dependency) => dependency.local.is_none().then(|| dependency.package.as_str()),
        // Without a manifest, any word may be a crate.
        None => (krate.package.is_none() || STANDARD_CRATES.contains(&word)).then_some(word),
    }
}

/// `r#async` as `async`.
fn without_raw_prefixes<'w>(code: &[&'w str]) -> Vec<&'w str> {
    let mut plain = Vec::with_capacity(code.len());
    for &token in code {
        if token == "#" && plain.last() == Some(&"r") {
            plain.pop();
        } else {
            plain.push(token);
        }
    }
    plain
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
}
