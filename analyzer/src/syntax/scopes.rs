//! What attributes, documentation and module names say of each stretch of a file.
//!
//! Only files with a finding are asked about, so this is read from the text again on demand.

use super::Conditions;
use super::scan::attributes::{Attributes, outside_tests};
use super::scan::split::{self, Shape};
use super::scan::{Kind, Tokens, cfg, lex, limits};
use crate::base::{Range, Symbol};
use crate::models::names;

/// An item, a statement, an arm, or all that an inner attribute applies to.
#[derive(Debug, Default)]
pub struct Scope {
    pub range: Range,
    /// Its name, if it declares a module.
    pub module: Option<Symbol>,
    pub conditions: Conditions,
    /// In the order written.
    pub clippy_levels: Vec<LintLevel>,
    /// Empty unless it is a function.
    pub docs: String,
}

#[derive(Clone, Copy, Debug)]
pub struct LintLevel {
    /// Without `clippy::`.
    pub lint: Symbol,
    /// By `allow` or `expect`, as opposed to `warn`, `deny` or `forbid`.
    pub is_allowed: bool,
}

/// Those that say anything, each before those inside it. None for a text that cannot be parsed.
pub fn scopes(text: &str) -> Vec<Scope> {
    let Ok(tokens) = lex(text) else { return Vec::new() };
    if limits::check_depth(&tokens).is_err() {
        return Vec::new();
    }
    let (mut scopes, mut at) = (Vec::new(), Tokens::FIRST);
    while tokens.kind(at) != Kind::Edge {
        let (inner, outer) = (Attributes::inner(&tokens, at), Attributes::outer(&tokens, at));
        if inner.end > at {
            let whole = Range { start: 0, end: text.len() as u32 };
            let range = if at == Tokens::FIRST { whole } else { tokens.tree_range(at - 1) };
            scopes.push(with_attributes(&tokens, inner, range));
            at = inner.end;
        } else {
            scopes.extend(starting_with(&tokens, outer));
            at = outer.end + 1;
        }
    }
    scopes.retain(|scope| {
        scope.module.is_some()
            || !scope.conditions.is_empty()
            || !scope.clippy_levels.is_empty()
            || !scope.docs.is_empty()
    });
    scopes
}

fn starting_with(tokens: &Tokens, attributes: Attributes) -> Option<Scope> {
    let Attributes { start, end } = attributes;
    let may_start_item = matches!(
        tokens.kind(start - 1),
        Kind::Edge | Kind::Open(_) | Kind::Close(b'{' | b'[') | Kind::Punct(b';')
    );
    if start == end && !may_start_item {
        return None;
    }
    if split::declared_shape(tokens, start).is_none() {
        if start == end {
            return None;
        }
        let range = tokens.range(start).to(tokens.range(last_of_statement(tokens, end)));
        return Some(with_attributes(tokens, attributes, range));
    }
    let piece = split::piece(tokens, start);
    let mut scope = with_attributes(tokens, attributes, piece.range(tokens));
    match piece.shape {
        Shape::Module => scope.module = Some(tokens.symbol(piece.keyword + 1)),
        Shape::Function => scope.docs = attributes.docs(tokens),
        _ => {}
    }
    Some(scope)
}

/// Also of an arm, a field or an argument. Where that is unclear, it errs on the short side.
fn last_of_statement(tokens: &Tokens, first: usize) -> usize {
    let is_let = tokens.text(first) == "let";
    let ends_here = |&at: &usize| match tokens.kind(at) {
        Kind::Punct(b';') => true,
        Kind::Punct(b',') => !is_let,
        Kind::Open(b'{') => {
            let goes_on = matches!(tokens.text(tokens.after(at)), "else" | "." | "?" | "=" | "in");
            // A block that comes first may be a branch of `cfg_if!`, which `else` follows.
            !is_let && (at == first || !goes_on)
        }
        _ => false,
    };
    let last = tokens.siblings(first).find(|at| ends_here(at) || tokens.is_end(tokens.after(*at)));
    last.map_or(first, |last| tokens.last(last))
}

fn with_attributes(tokens: &Tokens, attributes: Attributes, range: Range) -> Scope {
    let mut clippy_levels = Vec::new();
    attributes.paths(tokens).for_each(|path| add_levels(tokens, path, true, &mut clippy_levels));
    let conditions = cfg::conditions(tokens, attributes);
    Scope { range, conditions, clippy_levels, ..Scope::default() }
}

/// An `allow` under a `cfg_attr` counts only if it is sure to hold where clippy checks the product.
fn add_levels(tokens: &Tokens, path: usize, is_certain: bool, levels: &mut Vec<LintLevel>) {
    let is_allowed = match tokens.text(path) {
        "allow" | "expect" if is_certain => true,
        "warn" | "deny" | "forbid" => false,
        "cfg_attr" => {
            let predicate = path + 2;
            let is_feature = tokens.text(predicate) == "feature";
            let setting = tokens.text(if is_feature { predicate + 2 } else { predicate });
            let holds = match outside_tests(tokens, predicate) {
                Some(false) => return,
                Some(true) => true,
                None => names::SET_BY_CLIPPY.contains(setting.trim_matches('"')),
            };
            for entry in tokens.entries(path + 1).skip(1) {
                add_levels(tokens, entry, is_certain && holds, levels);
            }
            return;
        }
        _ => return,
    };
    let lints = tokens.entries(path + 1).filter(|&at| tokens.text(at) == names::CLIPPY);
    let lints = lints.filter_map(|at| tokens.path_end(at));
    levels.extend(lints.map(|name| LintLevel { lint: tokens.symbol(name), is_allowed }));
}
