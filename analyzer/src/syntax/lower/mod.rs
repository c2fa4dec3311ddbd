//! Walks the items of a file, and keeps track of its links and gaps.

mod arguments;
mod blocks;
mod builder;
mod chain_exprs;
mod chains;
mod custom_resources;
mod declarations;
mod exprs;
mod format;
mod fragment;
mod functions;
mod imports;
mod item_macros;
mod json;
mod legacy;
mod macros;
mod operators;
mod patterns;
mod plain_types;
mod select;
mod statics;
mod trees;
mod types;

use std::rc::Rc;

use self::fragment::Fragment;
use self::legacy::Legacy;
use self::trees::TreeParser;
use super::macros::Output;
use super::scan::attributes::Attributes;
use super::scan::split::{self, Piece, Shape};
use super::scan::{Kind, Tokens, cfg, limits};
use super::{
    Conditions, Item, ItemKind, Link, LinkTarget, ModuleDeclaration, ModuleName, ParseOptions,
    ParsedFile, SyntaxError, Visibility,
};
use crate::models::names;

pub fn file(
    tokens: &Tokens,
    options: ParseOptions,
    expansion: Option<&Output>,
) -> Result<ParsedFile, SyntaxError> {
    let mut lowerer = Lowerer {
        tokens,
        options,
        expansion,
        file: ParsedFile { options: Some(options), ..ParsedFile::default() },
        parents: Vec::new(),
        context: Context::default(),
        found_item: false,
        refusal: None,
    };
    let items = lowerer.items(Tokens::FIRST);
    let Lowerer { mut file, found_item, refusal, .. } = lowerer;
    if let Some(refusal) = refusal {
        return Err(refusal);
    }
    if !found_item && !file.gaps.is_empty() {
        return Err(file.gaps.swap_remove(0));
    }
    file.items = items;
    file.conditions = cfg::conditions(tokens, Attributes::inner(tokens, Tokens::FIRST));
    Ok(file)
}

struct Lowerer<'a> {
    tokens: &'a Tokens<'a>,
    options: ParseOptions,
    /// When the tokens are those of expanded text.
    expansion: Option<&'a Output>,
    file: ParsedFile,
    parents: Vec<ModuleName>,
    context: Context,
    found_item: bool,
    /// A limit that was passed, which fails the whole file.
    refusal: Option<SyntaxError>,
}

/// What holds for everything inside the code that is being lowered.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Test code that is left out, and only searched for links.
    skipped: bool,
    conditional: bool,
    /// Inside a macro that may have a syntax of its own, so that an error is not a gap.
    speculative: bool,
    thread_local: bool,
    in_extern_block: bool,
    /// Inside a function, whose spans are still needed.
    in_body: bool,
}

impl<'a> Lowerer<'a> {
    fn within<T>(&mut self, context: Context, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let lowered = lower(self);
        self.context = outer;
        lowered
    }

    fn leaves_out(&self, attributes: Attributes) -> bool {
        !self.options.tests && attributes.is_test_only(self.tokens)
    }

    fn context_under(&self, attributes: Attributes) -> Context {
        let has_cfg = attributes.predicates(self.tokens).next().is_some();
        Context {
            skipped: self.context.skipped || self.leaves_out(attributes),
            conditional: self.context.conditional || has_cfg,
            ..self.context
        }
    }

    /// Parses a run of tokens, followed by `suffix`.
    fn parse<T: 'static>(
        &mut self,
        run: std::ops::Range<usize>,
        suffix: &str,
        parser: impl TreeParser<T>,
    ) -> Result<(Rc<T>, Fragment<'a>), SyntaxError> {
        self.parse_run(run, suffix, false, parser)
    }

    fn parse_in_function<T: 'static>(
        &mut self,
        run: std::ops::Range<usize>,
        parser: impl TreeParser<T>,
    ) -> Result<(Rc<T>, Fragment<'a>), SyntaxError> {
        self.parse_run(run, "", true, parser)
    }

    fn parse_run<T: 'static>(
        &mut self,
        run: std::ops::Range<usize>,
        suffix: &str,
        in_function: bool,
        parser: impl TreeParser<T>,
    ) -> Result<(Rc<T>, Fragment<'a>), SyntaxError> {
        let (tokens, edition) = (self.tokens, self.options.edition);
        if !self.context.in_body {
            // Only inside a body is an earlier tree still in use.
            trees::make_room();
        }
        let mut attempt = |legacy: Option<&Legacy>| {
            let mut fragment = Fragment::new(tokens, run.clone(), in_function, legacy);
            if fragment.size > limits::MAX_ITEM_TOKENS {
                let refusal = limits::item_too_large(tokens.range(run.start).start);
                return Err(self.refusal.get_or_insert(refusal).clone());
            }
            fragment.write(suffix, run.end);
            Ok((fragment.parse(parser)?, fragment))
        };
        attempt(None).or_else(|error| match Legacy::new(tokens, run.clone(), edition) {
            // The reading that gets further is the one that was meant.
            Some(legacy) => attempt(Some(&legacy))
                .map_err(|other| if other.offset > error.offset { other } else { error }),
            None => Err(error),
        })
    }

    /// The items from `start` to the end of its group.
    fn items(&mut self, start: usize) -> Vec<Item> {
        let mut items = Vec::new();
        self.add_items(start, &mut items);
        items.shrink_to_fit();
        items
    }

    fn add_items(&mut self, start: usize, items: &mut Vec<Item>) {
        let inner = Attributes::inner(self.tokens, start);
        self.within(self.context_under(inner), |this| {
            let mut follows_gap = false;
            for piece in split::pieces(this.tokens, inner.end) {
                // What is left of a broken item is part of the same gap.
                if !(follows_gap && piece.shape == Shape::Unknown) {
                    follows_gap = !this.add_item(piece, items);
                }
            }
        });
    }

    /// Returns whether the item could be read.
    fn add_item(&mut self, piece: Piece, items: &mut Vec<Item>) -> bool {
        let context = self.context_under(piece.attributes);
        let first = items.len();
        let outcome = self.within(context, |this| this.lower_item(piece, items));
        if let (Shape::Module, Some(open)) = (piece.shape, piece.body) {
            let inner = Attributes::inner(self.tokens, open + 1);
            put_under(&cfg::conditions(self.tokens, inner), &mut items[first..]);
        }
        put_under(&cfg::conditions(self.tokens, piece.attributes), &mut items[first..]);
        match outcome {
            Ok(()) => {
                self.found_item = true;
                true
            }
            Err(gap) => {
                self.add_gap(gap);
                false
            }
        }
    }

    fn add_gap(&mut self, gap: SyntaxError) {
        if !self.context.speculative && !self.context.skipped {
            self.file.gaps.push(gap);
        }
    }

    fn lower_item(&mut self, piece: Piece, items: &mut Vec<Item>) -> Result<(), SyntaxError> {
        let visibility = visibility(self.tokens, piece.attributes.end);
        let kind = match (piece.shape, piece.body) {
            (Shape::Module, _) => Some(self.module(piece)?),
            (Shape::MacroCall, Some(open)) => {
                let name = self.tokens.symbol(piece.keyword);
                if !self.context.skipped && !names::is_built_in_macro(&name) {
                    let kind = ItemKind::MacroCall { name };
                    items.push(Item::new(visibility, kind, piece.range(self.tokens)));
                }
                self.item_macro(piece.keyword, open, items);
                None
            }
            (Shape::MacroDefinition, _) if self.context.skipped => None,
            _ if self.context.skipped => {
                self.claim_files(piece.keyword..piece.end);
                None
            }
            (Shape::ExternBlock, Some(open)) => {
                let context = Context { in_extern_block: true, ..self.context };
                self.within(context, |this| this.add_items(open + 1, items));
                None
            }
            (Shape::MacroDefinition, Some(open)) => Some(self.macro_definition(piece, open)),
            (Shape::Function, _) => Some(self.function(piece, visibility)?),
            (Shape::Use, _) => {
                let (leaves, range) = (self.imports(piece)?, piece.range(self.tokens));
                items.extend(leaves.into_iter().map(|kind| Item::new(visibility, kind, range)));
                None
            }
            (Shape::Static, _) => Some(self.static_item(piece)?),
            (Shape::Unknown, _) => return Err(self.error(piece.keyword, "expected an item")),
            _ => return self.declaration(piece, visibility, items),
        };
        if !self.context.skipped {
            items.extend(kind.map(|kind| Item::new(visibility, kind, piece.range(self.tokens))));
        }
        Ok(())
    }

    fn error(&self, at: usize, cause: &str) -> SyntaxError {
        SyntaxError::new(self.tokens.range(at).start, cause)
    }

    fn module(&mut self, piece: Piece) -> Result<ItemKind, SyntaxError> {
        let tokens = self.tokens;
        let (name, next) = (tokens.symbol(piece.keyword + 1), piece.keyword + 2);
        let module = piece.attributes.module_name(tokens, &name);
        let inner = Attributes::inner(tokens, next + 1);
        let declaration = ModuleDeclaration {
            offset: tokens.range(piece.keyword).start,
            macro_use: piece.attributes.has(tokens, "macro_use") || inner.has(tokens, "macro_use"),
            is_conditional: self.context.conditional,
        };
        match tokens.kind(next) {
            Kind::Punct(b';') => {
                let link = self.link(LinkTarget::Module(module), piece.attributes.end, next);
                Ok(ItemKind::FileModule { name, link, declaration })
            }
            Kind::Open(b'{') => {
                self.parents.push(module);
                let items = self.items(next + 1);
                self.parents.pop();
                Ok(ItemKind::InlineModule { name, items, declaration })
            }
            _ => Err(self.error(piece.keyword + 1, "expected `;` or `{` after the module's name")),
        }
    }

    fn link(&mut self, target: LinkTarget, first: usize, last: usize) -> u32 {
        if self.parents.len() > limits::MAX_PATH_SEGMENTS {
            self.refusal.get_or_insert(limits::path_too_long(self.tokens.range(first).start));
            return 0;
        }
        self.file.links.push(Link {
            parents: self.parents.clone(),
            target,
            skipped: self.context.skipped,
            conditional: self.context.conditional,
            range: self.tokens.range(first).to(self.tokens.range(last)),
        });
        self.file.links.len() as u32 - 1
    }

    /// Adds skipped links for the files named in code that is not lowered, such as the value of a
    /// static, so that they are not taken for files of no crate.
    fn claim_files(&mut self, run: std::ops::Range<usize>) {
        let tokens = self.tokens;
        self.within(Context { skipped: true, conditional: true, ..self.context }, |this| {
            let mut at = run.start;
            while at < run.end {
                at = match tokens.kind(at) {
                    Kind::Punct(b'!') if tokens.text(at - 1) == "include" => {
                        this.include(at - 1, at + 1);
                        at + 1
                    }
                    // Inside a function, a module in a file needs `#[path]`.
                    Kind::Punct(b'#') => match split::declared_shape(tokens, at) {
                        Some(Shape::Module) => {
                            let piece = split::piece(tokens, at);
                            this.add_item(piece, &mut Vec::new());
                            piece.end
                        }
                        _ => Attributes::outer(tokens, at).end.max(at + 1),
                    },
                    _ => at + 1,
                };
            }
        });
    }
}

/// Adds conditions around those that the items have.
fn put_under(conditions: &Conditions, items: &mut [Item]) {
    for item in items {
        item.conditions.splice(..0, conditions.iter().cloned());
    }
}

fn visibility(tokens: &Tokens, at: usize) -> Visibility {
    if tokens.text(at) != "pub" {
        return Visibility::Private;
    }
    // In a tuple struct, the parentheses after `pub` may be the field's type.
    match (tokens.kind(at + 1), tokens.text(at + 2), tokens.is_end(at + 3)) {
        (Kind::Open(b'('), "self", true) => Visibility::Private,
        (Kind::Open(b'('), "crate" | "super", true) | (Kind::Open(b'('), "in", _) => {
            Visibility::Restricted
        }
        _ => Visibility::Public,
    }
}
