//! Constants and statics, and the initializers of those that are lazy.

use syn::parse::Parse;

use super::Lowerer;
use super::builder::BodyBuilder;
use super::declarations::called_macros;
use super::patterns::integer;
use crate::base::Range;
use crate::models::names;
use crate::syntax::scan::split::Piece;
use crate::syntax::scan::{Kind, Tokens};
use crate::syntax::{
    Function, Generics, ItemKind, Literal, PlainValue, Static, StaticKind, SyntaxError, TypeRef,
    Visibility,
};

impl Lowerer<'_> {
    /// A value that runs no code is neither lowered nor parsed: it may be a huge table.
    pub fn static_item(&mut self, piece: Piece) -> Result<ItemKind, SyntaxError> {
        let tokens = self.tokens;
        let modifier = tokens.text(piece.keyword + 1);
        let name = piece.keyword + 1 + usize::from(matches!(modifier, "mut" | "ref"));
        if !tokens.is_word(name) || !tokens.is_colon(name + 1) {
            return Err(self.error(name, "expected a name and a type"));
        }
        // The last static of a `thread_local!` needs no semicolon.
        if !tokens.is_punct(piece.end - 1, b';') && !self.context.thread_local {
            return Err(self.error(piece.end - 1, "expected `;`"));
        }
        let mut rest = tokens.outside_generics(name..piece.end);
        let type_end = rest.find(|&at| matches!(tokens.text(at), "=" | ";")).unwrap_or(piece.end);
        let (ty, fragment) = self.parse(name + 2..type_end, "", syn::Type::parse)?;
        let ty = fragment.ty(&ty);
        let kind = match tokens.text(piece.keyword) {
            "const" => StaticKind::Const,
            _ if self.context.thread_local => StaticKind::ThreadLocal,
            _ => StaticKind::Static,
        };
        let (name, name_range) = (tokens.symbol(name), tokens.range(name));
        let start = tokens.range(type_end.min(piece.end - 1)).start;
        let value_range = Range { start, end: piece.range(tokens).end };
        let has_value = tokens.is_punct(type_end, b'=');
        let is_certain =
            kind == StaticKind::Const && piece.attributes.predicates(tokens).next().is_none();
        let value = (has_value && is_certain)
            .then(|| plain_value(tokens, type_end + 1..piece.end - 1))
            .flatten();
        let mut item = Static { name, name_range, kind, ty, value_range, value, initializer: None };
        let has_lazy_type =
            matches!(&item.ty, TypeRef::Path(path) if names::LAZY_TYPES.contains(&path.name()));
        let is_lazy = kind == StaticKind::Static && (has_lazy_type || modifier == "ref");
        if is_lazy && has_value {
            match self.initializer(piece, &item, type_end + 1, has_lazy_type) {
                Ok(function) => item.initializer = Some(function),
                Err(gap) => self.add_gap(gap),
            }
        }
        if item.initializer.is_none() {
            self.claim_files(type_end..piece.end);
        }
        Ok(ItemKind::Static(item))
    }

    fn initializer(
        &mut self,
        piece: Piece,
        item: &Static,
        start: usize,
        has_lazy_type: bool,
    ) -> Result<Box<Function>, SyntaxError> {
        let (value, fragment) = self.parse(start..piece.end - 1, "", syn::Expr::parse)?;
        let context = super::Context { in_body: true, ..self.context };
        let build = |this: &mut Self| {
            let builder = BodyBuilder::new(this, fragment);
            match &*value {
                syn::Expr::Call(new) if has_lazy_type && new.args.len() == 1 => {
                    builder.build_call_of(&new.args[0])
                }
                value => builder.build_value(value),
            }
        };
        let (body, inner_items) = self.within(context, build);
        Ok(Box::new(Function {
            docs: Default::default(),
            range: piece.range(self.tokens),
            called_macros: called_macros(self.tokens, piece),
            name: item.name,
            name_range: item.name_range,
            visibility: Visibility::Private,
            generics: Generics::default(),
            has_self: false,
            params: Vec::new(),
            output: TypeRef::Unknown,
            output_range: None,
            is_async: false,
            is_unsafe: false,
            is_const: false,
            is_in_unknown_macro: self.context.speculative,
            may_exit: false,
            body: Some(body.into()),
            inner_items,
            conditions: Vec::new(),
        }))
    }
}

/// A literal, or a single bit such as `1 << 3`.
fn plain_value(tokens: &Tokens, run: std::ops::Range<usize>) -> Option<PlainValue> {
    let at = run.start;
    match (tokens.kind(at), tokens.text(at)) {
        (Kind::Number, "1")
            if run.len() == 4
                && tokens.is_pair(at + 1, b"<<")
                && let Literal::Int(by) = integer(tokens.text(at + 3))
                && tokens.kind(at + 3) == Kind::Number =>
        {
            1u32.checked_shl(by).map(PlainValue::Int)
        }
        _ if run.len() != 1 => None,
        (Kind::Number, text) if let Literal::Int(number) = integer(text) => {
            Some(PlainValue::Int(number))
        }
        (Kind::Str, text) => PlainValue::text(text).map(PlainValue::Text),
        (_, text) => text.parse().ok().map(PlainValue::Bool),
    }
}
