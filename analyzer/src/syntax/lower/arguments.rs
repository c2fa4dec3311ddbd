//! Parses the arguments of macros in the style of `println!`, log, slog and tracing.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Expr, Token};

use crate::syntax::FormatTrait;

pub struct Argument {
    /// The name in `name = value`.
    pub key: Option<syn::Ident>,
    pub value: Expr,
    /// From a `%` or `?` before the value.
    pub sigil: Option<FormatTrait>,
}

pub fn parse(input: ParseStream) -> syn::Result<Vec<Argument>> {
    let mut list = Vec::new();
    while !input.is_empty() {
        if starts_field_group(input) {
            let fields;
            syn::braced!(fields in input);
            list.extend(parse(&fields)?);
        } else {
            list.push(argument(input)?);
        }
        if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(list)
}

/// tracing's `{ a = 1, b = %x }`, which is not a block.
fn starts_field_group(input: ParseStream) -> bool {
    let Some((mut inside, ..)) = input.cursor().group(proc_macro2::Delimiter::Brace) else {
        return false;
    };
    let is_punct = |cursor: syn::buffer::Cursor, any_of: &str| {
        cursor.punct().is_some_and(|(punct, _)| any_of.contains(punct.as_char()))
    };
    let mut has_field_syntax = is_punct(inside, "%?");
    while let Some((_, rest)) = inside.token_tree() {
        if is_punct(inside, ";|<") {
            return false;
        }
        has_field_syntax |= is_punct(inside, ",") || is_punct(inside, "=") && is_punct(rest, "%?");
        inside = rest;
    }
    has_field_syntax
}

fn argument(input: ParseStream) -> syn::Result<Argument> {
    let (mut key, mut sigil) = (None, None);
    // slog and metrics write `"key" => value`, and slog also `"key" => #%value`.
    if input.peek(syn::LitStr) && input.peek2(Token![=>]) {
        input.parse::<syn::LitStr>()?;
        input.parse::<Token![=>]>()?;
        input.parse::<Option<Token![#]>>()?;
    }
    if has_key(input) {
        while !input.peek(Token![=]) && !input.peek(Token![:]) {
            if let proc_macro2::TokenTree::Ident(name) = input.parse()? {
                key = Some(name);
            }
        }
        if input.parse::<Option<Token![:]>>()?.is_some() {
            // log writes `key:? = value`, `key:debug = value`, and `key:?` for `key:? = key`.
            sigil = parse_sigil(input)?;
            if input.peek(syn::Ident::peek_any)
                && input.peek2(Token![=])
                && !input.peek2(Token![==])
            {
                input.call(syn::Ident::parse_any)?;
            }
            if sigil.is_some()
                && !input.peek(Token![=])
                && let Some(key) = key.take()
            {
                let path = syn::ExprPath { attrs: Vec::new(), qself: None, path: key.into() };
                return Ok(Argument { key: None, value: Expr::Path(path), sigil });
            }
        }
        input.parse::<Option<Token![=]>>()?;
    }
    let sigil = parse_sigil(input)?.or(sigil);
    Ok(Argument { key, value: input.parse()?, sigil })
}

fn parse_sigil(input: ParseStream) -> syn::Result<Option<FormatTrait>> {
    if input.parse::<Option<Token![%]>>()?.is_some() {
        return Ok(Some(FormatTrait::Display));
    }
    Ok(input.parse::<Option<Token![?]>>()?.map(|_| FormatTrait::Debug))
}

/// `name =`, `a.b =`, `"name" =` or `target:`.
fn has_key(input: ParseStream) -> bool {
    let mut cursor = input.cursor();
    loop {
        let after_name = cursor.ident().map(|(_, rest)| rest);
        let after_name = after_name.or_else(|| cursor.literal().map(|(_, rest)| rest));
        let Some((punct, rest)) = after_name.and_then(|rest| rest.punct()) else { return false };
        let joined =
            if punct.spacing() == proc_macro2::Spacing::Joint { rest.punct() } else { None };
        match (punct.as_char(), joined.map(|(next, _)| next.as_char())) {
            ('.', None) => cursor = rest,
            ('=', Some('=' | '>')) | (':', Some(':')) => return false,
            (sign, _) => return matches!(sign, '=' | ':'),
        }
    }
}
