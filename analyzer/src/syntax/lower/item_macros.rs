//! Macros in the place of an item.

use super::{Context, Lowerer, put_under};
use crate::models::names;
use crate::syntax::scan::attributes::Attributes;
use crate::syntax::scan::split::{self, Piece, Shape};
use crate::syntax::scan::{Tokens, cfg};
use crate::syntax::{Item, ItemKind, LinkTarget, MacroDefinition, Visibility};

impl Lowerer<'_> {
    /// Adds the items that the macro with this name token and group is taken to expand to.
    pub fn item_macro(&mut self, name: usize, open: usize, items: &mut Vec<Item>) {
        let tokens = self.tokens;
        let inside = Context { conditional: true, ..self.context };
        let kind = match tokens.name(name) {
            "include" if self.includes_another_language(open) => return,
            "include" => match self.include(name, open) {
                Some(link) => ItemKind::Include { link },
                None => ItemKind::Generated { is_protobuf: false },
            },
            name if names::GENERATED_INCLUDES.contains(name) => {
                ItemKind::Generated { is_protobuf: true }
            }
            name => {
                if let Some(branches) = cfg::branches(tokens, name, open) {
                    self.within(inside, |this| this.add_branches(&branches, items));
                } else if holds_items(tokens, open) {
                    let context = Context {
                        speculative: inside.speculative || !takes_plain_items(name),
                        thread_local: name == "thread_local",
                        ..inside
                    };
                    self.within(context, |this| this.add_items(open + 1, items));
                }
                return;
            }
        };
        if !self.context.skipped {
            items.push(Item::new(Visibility::Private, kind, tokens.tree_range(open)));
        }
    }

    fn add_branches(&mut self, branches: &[cfg::Branch], items: &mut Vec<Item>) {
        for (index, branch) in branches.iter().enumerate() {
            if !self.tokens.is_group(branch.tokens.start) {
                continue;
            }
            let skipped = self.context.skipped || branch.test_only && !self.options.tests;
            let (context, first) = (Context { skipped, ..self.context }, items.len());
            self.within(context, |this| this.add_items(branch.tokens.start + 1, items));
            let condition = cfg::condition(self.tokens, &branch.predicates, index);
            put_under(&vec![condition], &mut items[first..]);
        }
    }

    /// `macro name` or `macro_rules! name`.
    pub fn macro_definition(&mut self, piece: Piece, open: usize) -> ItemKind {
        let tokens = self.tokens;
        let name = piece.keyword + if tokens.text(piece.keyword) == "macro" { 1 } else { 2 };
        self.file.defines_macros = true;
        ItemKind::MacroRules(MacroDefinition {
            name: tokens.symbol(name),
            rules: tokens.tree_range(open),
            is_exported: piece.attributes.has(tokens, "macro_export"),
            is_conditional: self.context.conditional,
        })
    }

    /// Links the file of an `include!`, if a literal names it.
    pub fn include(&mut self, name: usize, open: usize) -> Option<u32> {
        if !self.tokens.is_group(open) {
            return None;
        }
        let path = self.tokens.string(open + 1)?;
        Some(self.link(LinkTarget::Include(path), name, self.tokens.last(open)))
    }

    /// In a macro's input, `include!` is whatever that macro makes of it, as in cxx's bridges.
    fn includes_another_language(&self, open: usize) -> bool {
        let path = self.tokens.string(open + 1).unwrap_or_default();
        let extension = path.rsplit('.').next().unwrap_or_default();
        self.context.in_extern_block
            || self.context.speculative && !path.is_empty() && !path.contains(".rs")
            || names::HEADER_EXTENSIONS.contains(extension)
    }
}

/// Whether the macro is known to take ordinary items. By convention, those named `cfg_…` put
/// theirs under a `cfg`.
pub fn takes_plain_items(name: &str) -> bool {
    names::STATIC_MACROS.contains(name) || name.starts_with("cfg_")
}

pub fn holds_items(tokens: &Tokens, open: usize) -> bool {
    let start = Attributes::inner(tokens, open + 1).end;
    split::pieces(tokens, start).all(|piece| piece.shape != Shape::Unknown)
}
