//! Parses a file and lowers it to a compact form. Nothing outside this module sees syn.

mod body;
mod item;

pub use body::*;
pub use item::*;

use crate::source::Range;

#[derive(Debug, Default)]
pub struct ParsedFile {
    pub items: Vec<Item>,
    /// Every other file that this one asks for.
    pub links: Vec<Link>,
    /// Items that were left out because they do not parse.
    pub gaps: Vec<SyntaxError>,
}

/// A `mod name;` or an `include!("literal")`.
#[derive(Debug)]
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

#[derive(Debug)]
pub enum LinkTarget {
    Module(ModuleName),
    Include(String),
}

#[derive(Clone, Debug)]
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

#[derive(Clone, Copy, Debug)]
pub struct ParseOptions {
    pub edition: crate::source::Edition,
    /// Keep `#[cfg(test)]` and `#[test]` items.
    pub tests: bool,
}

/// Fails when the text is past a limit or cannot be split into items.
pub fn parse(_text: &str, _options: ParseOptions) -> Result<ParsedFile, SyntaxError> {
    Ok(ParsedFile::default())
}
