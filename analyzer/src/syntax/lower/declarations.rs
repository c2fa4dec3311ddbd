//! Types, impls and traits.

use syn::Token;
use syn::parse::Parse;
use syn::punctuated::Punctuated;

use super::fragment::Fragment;
use super::{Lowerer, custom_resources, visibility};
use crate::base::Symbol;
use crate::models::names;
use crate::syntax::scan::attributes::Attributes;
use crate::syntax::scan::cfg;
use crate::syntax::scan::split::{Piece, Shape};
use crate::syntax::scan::{Kind, Tokens};
use crate::syntax::{
    Adt, AssociatedType, Field, Function, Impl, Item, ItemKind, MemberMacroCall, PlainValue,
    Static, SyntaxError, Trait, TypeRef, Variant, Visibility,
};

struct Members {
    functions: Vec<Function>,
    types: Vec<AssociatedType>,
    macro_calls: Vec<MemberMacroCall>,
}

impl Lowerer<'_> {
    /// Any item that syn parses as a whole, but for the members of an impl or a trait.
    pub fn declaration(
        &mut self,
        piece: Piece,
        visibility: Visibility,
        items: &mut Vec<Item>,
    ) -> Result<(), SyntaxError> {
        let members =
            if matches!(piece.shape, Shape::Impl | Shape::Trait) { piece.body } else { None };
        let (end, suffix) = members.map_or((piece.end, ""), |open| (open, "{}"));
        let (item, fragment) = self.parse(piece.keyword..end, suffix, syn::Item::parse)?;
        let range = piece.range(self.tokens);
        let mut add = |kind| items.push(Item::new(visibility, kind, range));
        match &*item {
            syn::Item::Struct(item) => {
                let variants = vec![self.variant(&fragment, &item.ident, &item.fields)];
                add(self.adt(&fragment, piece, &item.generics, variants));
                if let Some(resource) = custom_resources::generated_by(self.tokens, piece) {
                    add(ItemKind::Adt(Box::new(resource)));
                }
            }
            syn::Item::Union(item) => {
                let fields =
                    self.fields(&fragment, &item.fields.brace_token.span, &item.fields.named);
                let variants =
                    vec![Variant { name: fragment.symbol(&item.ident), fields, is_default: false }];
                add(self.adt(&fragment, piece, &item.generics, variants));
            }
            syn::Item::Enum(item) => {
                let kept = item.variants.iter().filter(|variant| {
                    !fragment.attributes(&variant.attrs).is_some_and(|found| self.leaves_out(found))
                });
                let default = self.default_variant(fragment.token(item.brace_token.span.open()));
                let variants = kept.map(|it| Variant {
                    is_default: default == Some(fragment.token(it.ident.span())),
                    ..self.variant(&fragment, &it.ident, &it.fields)
                });
                add(self.adt(&fragment, piece, &item.generics, variants.collect()));
            }
            syn::Item::Impl(item) if item.modifiers.polarity.is_some() => {}
            syn::Item::Impl(item) => {
                // Lowering the members may invalidate the spans of the header.
                let generics = fragment.generics(&item.generics);
                let trait_path = item.trait_.as_ref().map(|(path, _)| fragment.path(path));
                let self_ty = fragment.ty(&item.self_ty);
                let Members { functions, types, macro_calls } = self.members(members);
                add(ItemKind::Impl(Box::new(Impl {
                    is_conditional: piece.attributes.predicates(self.tokens).next().is_some(),
                    generics,
                    trait_path,
                    self_ty,
                    functions,
                    types,
                    macro_calls,
                })));
            }
            syn::Item::Trait(item) => {
                let name = fragment.symbol(&item.ident);
                let generics = fragment.generics(&item.generics);
                let supertraits = fragment.bounds(&item.supertraits).collect();
                let Members { functions, types, macro_calls } = self.members(members);
                add(ItemKind::Trait(Box::new(Trait {
                    name,
                    generics,
                    supertraits,
                    functions,
                    macro_calls,
                    types,
                })));
            }
            syn::Item::Type(item) => add(ItemKind::Alias {
                name: fragment.symbol(&item.ident),
                generics: fragment.generics(&item.generics),
                ty: fragment.ty(&item.ty),
            }),
            syn::Item::ExternCrate(item) => add(ItemKind::ExternCrate {
                krate: fragment.symbol(&item.ident),
                macro_use: piece.attributes.has(self.tokens, "macro_use"),
                name: fragment.symbol(item.rename.as_ref().map_or(&item.ident, |(_, name)| name)),
            }),
            syn::Item::TraitAlias(_) => {}
            // `type Name: Bound;` in a trait or an `extern` block.
            _ if piece.shape == Shape::Alias => {
                let run = piece.keyword..piece.end;
                if let Ok((item, fragment)) = self.parse(run, "", syn::TraitItemType::parse)
                    && !item.bounds.is_empty()
                {
                    add(ItemKind::Alias {
                        name: fragment.symbol(&item.ident),
                        generics: fragment.generics(&item.generics),
                        ty: TypeRef::Bounds(fragment.bounds(&item.bounds).collect()),
                    });
                }
            }
            _ => return Err(self.error(piece.keyword, "this form of item is not supported")),
        }
        Ok(())
    }

    fn members(&mut self, open: Option<usize>) -> Members {
        let mut members = Vec::new();
        if let Some(open) = open {
            self.add_items(open + 1, &mut members);
        }
        let (mut functions, mut types) = (Vec::with_capacity(members.len()), Vec::new());
        let mut macro_calls = Vec::new();
        for Item { kind, conditions, range, .. } in members {
            match kind {
                ItemKind::MacroCall { name } => macro_calls.push(MemberMacroCall { name, range }),
                ItemKind::Function(function) => {
                    functions.push(Function { conditions, ..*function })
                }
                ItemKind::Alias { name, ty, .. } => {
                    types.push(AssociatedType { name, ty, conditions })
                }
                ItemKind::Static(Static { name, value: Some(PlainValue::Bool(flag)), .. }) => {
                    types.push(AssociatedType { name, ty: TypeRef::Flag(flag), conditions })
                }
                _ => {}
            }
        }
        functions.shrink_to_fit();
        types.shrink_to_fit();
        Members { functions, types, macro_calls }
    }

    fn adt(
        &self,
        fragment: &Fragment,
        piece: Piece,
        generics: &syn::Generics,
        mut variants: Vec<Variant>,
    ) -> ItemKind {
        variants.shrink_to_fit();
        ItemKind::Adt(Box::new(Adt {
            name: self.tokens.symbol(piece.keyword + 1),
            name_range: self.tokens.range(piece.keyword + 1),
            generics: fragment.generics(generics),
            is_enum: self.tokens.text(piece.keyword) == "enum",
            variants,
            derives: piece.attributes.derives(self.tokens),
            certain_derives: piece.attributes.certain_derives(self.tokens),
            attributes: piece.attributes.names(self.tokens),
            docs: piece.attributes.docs(self.tokens),
        }))
    }

    /// The name that follows a `#[default]` in the braces of an enum, if no `cfg` has a say.
    fn default_variant(&self, braces: usize) -> Option<usize> {
        let tokens = self.tokens;
        let is_mark = |at, name: &str| tokens.is_punct(at, b'#') && tokens.text(at + 2) == name;
        if tokens.siblings(braces + 1).any(|at| is_mark(at, "cfg")) {
            return None;
        }
        let mut from_mark =
            tokens.siblings(braces + 1).skip_while(|&at| !is_mark(at, names::DEFAULT));
        from_mark.find(|&at| tokens.is_word(at))
    }

    fn variant(&self, fragment: &Fragment, name: &syn::Ident, fields: &syn::Fields) -> Variant {
        let fields = match fields {
            syn::Fields::Named(list) => self.fields(fragment, &list.brace_token.span, &list.named),
            syn::Fields::Unnamed(list) => {
                self.fields(fragment, &list.paren_token.span, &list.unnamed)
            }
            syn::Fields::Unit => Vec::new(),
        };
        Variant { name: fragment.symbol(name), fields, is_default: false }
    }

    fn fields(
        &self,
        fragment: &Fragment,
        brackets: &proc_macro2::extra::DelimSpan,
        list: &Punctuated<syn::Field, Token![,]>,
    ) -> Vec<Field> {
        let tokens = self.tokens;
        let open = fragment.token(brackets.join());
        let mut fields = Vec::with_capacity(list.len());
        let mut separator = open;
        for pair in list.pairs() {
            let attributes = Attributes::outer(tokens, separator + 1);
            separator = pair.punct().map_or(tokens.last(open), |comma| fragment.token(comma.span));
            if self.leaves_out(attributes) {
                continue;
            }
            let field = pair.value();
            let first = match field.vis {
                syn::Visibility::Inherited => attributes.end,
                syn::Visibility::Public(_) => attributes.end + 1,
                syn::Visibility::Restricted(_) => tokens.after(attributes.end + 1),
            };
            let end =
                field.default.as_ref().map_or(separator, |(sign, _)| fragment.token(sign.span));
            fields.push(Field {
                name: if field.ident.is_some() {
                    tokens.symbol(first)
                } else {
                    position(fields.len())
                },
                visibility: visibility(tokens, attributes.end),
                ty: fragment.ty(&field.ty),
                range: tokens.range(first).to(tokens.range(end - 1)),
                docs: attributes.docs_range(tokens),
                attributes: attributes.names(tokens),
                conditions: cfg::conditions(tokens, attributes),
            });
        }
        fields
    }
}

pub fn called_macros(tokens: &Tokens, piece: Piece) -> Box<[Symbol]> {
    let bangs = (piece.keyword..piece.end).filter(|&at| tokens.is_punct(at, b'!'));
    let calls = bangs.filter(|&at| tokens.kind(at - 1) == Kind::Name && tokens.is_group(at + 1));
    let mut names: Vec<Symbol> = calls.map(|at| tokens.symbol(at - 1)).collect();
    names.sort_unstable();
    names.dedup();
    names.into()
}

/// The name of a positional field.
pub fn position(index: usize) -> Symbol {
    match "0123456789".get(index..=index) {
        Some(digit) => Symbol::from(digit),
        None => Symbol::from(&index.to_string()),
    }
}
