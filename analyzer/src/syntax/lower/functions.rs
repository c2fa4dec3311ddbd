//! Functions. A plain signature is read straight from the tokens, and any other by syn.

use syn::parse::ParseStream;
use syn::{FnArg, ReceiverKind, Token};

use super::builder::BodyBuilder;
use super::declarations::called_macros;
use super::fragment::Fragment;
use super::plain_types::{self, PlainSignature, self_type};
use super::{Context, Lowerer};
use crate::base::Range;
use crate::models::names;
use crate::syntax::scan::split::Piece;
use crate::syntax::{
    Body, ExprKind, Function, Generics, ItemKind, PatId, SyntaxError, TypeRef, Visibility,
};

#[derive(Default)]
struct Signature {
    generics: Generics,
    has_self: bool,
    params: Vec<TypeRef>,
    output: Option<(TypeRef, Range)>,
}

impl<'a> Lowerer<'a> {
    pub fn function(
        &mut self,
        piece: Piece,
        visibility: Visibility,
    ) -> Result<ItemKind, SyntaxError> {
        let mut function = match plain_types::signature(self.tokens, piece.keyword) {
            Some(plain) => self.plain_function(piece, plain)?,
            None => self.other_function(piece)?,
        };
        function.visibility = visibility;
        Ok(ItemKind::Function(function))
    }

    fn plain_function(
        &mut self,
        piece: Piece,
        plain: PlainSignature,
    ) -> Result<Box<Function>, SyntaxError> {
        let PlainSignature { bindings, params, output, end } = plain;
        let (block, fragment) = self.parse_in_function(end..piece.end, block_or_semicolon)?;
        let has_self = bindings.first().is_some_and(|it| self.tokens.text(it.name) == "self");
        let signature = Signature { has_self, params, output, ..Signature::default() };
        let declare = |builder: &mut BodyBuilder| {
            bindings.iter().map(|&binding| builder.plain_binding(binding)).collect()
        };
        Ok(self.with_body(
            piece,
            signature,
            Option::as_ref(&block).map(|it| (it, fragment)),
            declare,
        ))
    }

    fn other_function(&mut self, piece: Piece) -> Result<Box<Function>, SyntaxError> {
        let parser =
            |input: ParseStream| Ok((input.parse::<syn::Signature>()?, block_or_semicolon(input)?));
        let (tree, fragment) = self.parse_in_function(piece.keyword..piece.end, parser)?;
        let (written, block) = &*tree;
        let signature = Signature {
            generics: fragment.generics(&written.generics),
            has_self: matches!(written.inputs.first(), Some(FnArg::Receiver(_))),
            params: written.inputs.iter().map(|input| parameter_type(&fragment, input)).collect(),
            output: match &written.output {
                syn::ReturnType::Default => None,
                syn::ReturnType::Type(arrow, ty) => {
                    Some((fragment.ty(ty), fragment.type_range(arrow.spans[1], ty)))
                }
            },
        };
        let declare = |builder: &mut BodyBuilder| {
            written.inputs.iter().map(|input| builder.parameter(input)).collect()
        };
        Ok(self.with_body(piece, signature, block.as_ref().map(|it| (it, fragment)), declare))
    }

    fn with_body(
        &mut self,
        piece: Piece,
        mut signature: Signature,
        block: Option<(&syn::Block, Fragment<'a>)>,
        declare_params: impl FnOnce(&mut BodyBuilder) -> Vec<PatId>,
    ) -> Box<Function> {
        let tokens = self.tokens;
        let is = |word| (piece.attributes.end..piece.keyword).any(|at| tokens.text(at) == word);
        let built = block.map(|(block, fragment)| {
            self.within(Context { in_body: true, ..self.context }, |this| {
                let mut builder = BodyBuilder::new(this, fragment);
                let params = declare_params(&mut builder);
                builder.build(params, block)
            })
        });
        let ((body, inner_items), (output, output_range)) =
            (built.unzip(), signature.output.unzip());
        signature.params.shrink_to_fit();
        Box::new(Function {
            range: piece.range(tokens),
            docs: piece.attributes.docs_range(tokens),
            called_macros: called_macros(tokens, piece),
            name: tokens.symbol(piece.keyword + 1),
            name_range: tokens.range(piece.keyword + 1),
            generics: signature.generics,
            has_self: signature.has_self,
            params: signature.params,
            output: output.unwrap_or_default(),
            output_range,
            is_async: is("async"),
            is_unsafe: is("unsafe"),
            is_const: is("const"),
            is_in_unknown_macro: self.context.speculative,
            may_exit: body.as_ref().is_some_and(names_an_exit),
            body: body.map(Into::into),
            inner_items: inner_items.unwrap_or_default(),
            ..Function::default()
        })
    }
}

fn names_an_exit(body: &Body) -> bool {
    body.all_exprs().any(|(_, kind)| {
        matches!(kind, ExprKind::Path(path) if names::ENDING_THE_PROCESS.contains(&path.name()))
    })
}

fn block_or_semicolon(input: ParseStream) -> syn::Result<Option<syn::Block>> {
    let semicolon: Option<Token![;]> = input.parse()?;
    if semicolon.is_some() { Ok(None) } else { input.parse().map(Some) }
}

fn parameter_type(fragment: &Fragment, input: &FnArg) -> TypeRef {
    match input {
        FnArg::Typed(typed) => fragment.ty(&typed.ty),
        FnArg::Receiver(receiver) => match &receiver.kind {
            ReceiverKind::Reference(_, lifetime, mutability) => TypeRef::Ref {
                mutable: mutability.is_some(),
                lifetime: lifetime.as_ref().and_then(|name| fragment.lifetime(name)),
                to: Box::new(self_type()),
            },
            ReceiverKind::Typed(_, ty) => fragment.ty(ty),
            _ => self_type(),
        },
    }
}
