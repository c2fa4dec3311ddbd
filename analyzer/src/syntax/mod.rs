//! Parses a file and lowers it to a compact form. Nothing outside this module sees syn.
//!
//! `scan` finds the tokens of the whole file, checks the limits and tells where items end, all
//! without recursion. `lower` then hands syn one item, or the arguments of one macro, at a time.
//! So an error costs one item, test code is never parsed, and no large tree is ever built.

mod body;
mod condition;
mod item;
mod lower;
pub mod macros;
mod outline;
mod remap;
mod scan;
mod scopes;
mod types;

pub use body::*;
pub use condition::*;
pub use item::*;
pub use scan::limits::{
    MAX_CHAIN, MAX_FILE_BYTES, MAX_ITEM_TOKENS, MAX_NESTING, MAX_PATH_SEGMENTS,
};
pub use scopes::{LintLevel, Scope, scopes};
pub use types::*;

use crate::base::Range;

#[derive(Clone, Debug, Default)]
pub struct ParsedFile {
    pub items: Vec<Item>,
    /// From `#![cfg]`.
    pub conditions: Conditions,
    /// Every other file that this one asks for.
    pub links: Vec<Link>,
    /// Items that were left out because they do not parse.
    pub gaps: Vec<SyntaxError>,
    pub defines_macros: bool,
    /// How it was parsed, if it was.
    pub options: Option<ParseOptions>,
}

/// A `mod name;` or an `include!("literal")`.
#[derive(Clone, Debug)]
pub struct Link {
    /// The inline modules around it, outermost first.
    pub parents: Vec<ModuleName>,
    pub target: LinkTarget,
    /// Under `cfg(test)` while tests are left out: the file is claimed, but not to be loaded.
    pub skipped: bool,
    /// Under a `cfg` or inside a macro, so that the file need not exist.
    pub conditional: bool,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkTarget {
    Module(ModuleName),
    Include(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleName {
    /// Without `r#`.
    pub name: String,
    /// From `#[path]`.
    pub path: Option<String>,
    /// From `#[cfg_attr(…, path = …)]`.
    pub conditional_paths: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: u32,
    pub cause: String,
}

impl SyntaxError {
    fn new(offset: u32, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseOptions {
    pub edition: crate::base::Edition,
    /// Keep `#[cfg(test)]` and `#[test]` items.
    pub tests: bool,
}

/// Fails when the text is past a limit or cannot be split into items.
///
/// The deepest input within the limits needs a stack of [`crate::base::STACK_SIZE`].
pub fn parse(text: &str, options: ParseOptions) -> Result<ParsedFile, SyntaxError> {
    scan::limits::check_size(text)?;
    let tokens = scan::lex(text)?;
    scan::limits::check_depth(&tokens)?;
    lower::file(&tokens, options, None)
}

/// The items of expanded text, with the ranges of the written code. `None` unless all of them parse
/// and none asks for a file, since the module tree is settled by then.
pub fn parse_expansion(output: &macros::Output, options: ParseOptions) -> Option<Vec<Item>> {
    let tokens = scan::lex(&output.text).ok()?;
    scan::limits::check_depth(&tokens).ok()?;
    let file = lower::file(&tokens, options, Some(output));
    let ParsedFile { mut items, links, gaps, .. } = file.ok()?;
    if !gaps.is_empty() || links.iter().any(|link| !link.skipped) {
        return None;
    }
    remap::items(&mut items, output);
    Some(items)
}
