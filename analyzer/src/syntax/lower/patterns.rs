//! Patterns and literals.

use syn::Token;
use syn::punctuated::Punctuated;

use super::builder::BodyBuilder;
use super::chains::Binding;
use super::declarations::position;
use super::plain_types::plain_path;
use crate::base::Symbol;
use crate::syntax::scan::Kind;
use crate::syntax::{Literal, LocalId, Pat, PatId, PlainValue};

type Fields = Box<[(Symbol, PatId)]>;

impl BodyBuilder<'_, '_> {
    pub fn parameter(&mut self, input: &syn::FnArg) -> PatId {
        match input {
            syn::FnArg::Typed(typed) => self.pattern(&typed.pat),
            syn::FnArg::Receiver(receiver) => {
                let name = self.fragment.token(receiver.self_token.span);
                self.plain_binding(Binding { name, mutable: receiver.mutability.is_some() })
            }
        }
    }

    pub fn plain_binding(&mut self, Binding { name, mutable }: Binding) -> PatId {
        let tokens = self.fragment.tokens;
        let local = self.declare(tokens.symbol(name), tokens.range(name), mutable);
        self.add_pat(Pat::Bind { local, by_ref: false, inner: None })
    }

    /// Brings the pattern's bindings into scope.
    pub fn pattern(&mut self, pat: &syn::Pat) -> PatId {
        self.subpattern(pat, self.next_local())
    }

    /// `first` is the first local of the whole pattern.
    fn subpattern(&mut self, pat: &syn::Pat, first: LocalId) -> PatId {
        let lowered = match pat {
            syn::Pat::Ident(binding) => self.binding(binding, first),
            syn::Pat::Path(pat) => self.variant(pat.qself.as_ref(), &pat.path, Box::default()),
            syn::Pat::TupleStruct(pat) => {
                let fields = self.positional(&pat.elems, first);
                self.variant(pat.qself.as_ref(), &pat.path, fields)
            }
            syn::Pat::Struct(pat) => {
                let mut fields = Vec::with_capacity(pat.fields.len());
                for field in &pat.fields {
                    if !self.is_left_out(&field.attrs) {
                        let (name, _) = self.fragment.member(&field.member);
                        fields.push((name, self.subpattern(&field.pat, first)));
                    }
                }
                self.variant(pat.qself.as_ref(), &pat.path, fields.into())
            }
            syn::Pat::Tuple(pat) => Pat::Tuple(self.positional(&pat.elems, first)),
            syn::Pat::Slice(pat) => {
                Pat::Slice(pat.elems.iter().map(|pat| self.subpattern(pat, first)).collect())
            }
            syn::Pat::Or(pat) => {
                Pat::Or(pat.cases.iter().map(|pat| self.subpattern(pat, first)).collect())
            }
            syn::Pat::Reference(pat) => Pat::Ref(self.subpattern(&pat.pat, first)),
            syn::Pat::Type(pat) => {
                Pat::Typed(self.subpattern(&pat.pat, first), Box::new(self.fragment.ty(&pat.ty)))
            }
            syn::Pat::Paren(pat) => return self.subpattern(&pat.pat, first),
            syn::Pat::Guard(pat) => return self.subpattern(&pat.pat, first),
            syn::Pat::Lit(pat)
                if let token = self.fragment.token(pat.lit.span())
                    && let Some(text) = PlainValue::text(self.fragment.tokens.text(token)) =>
            {
                Pat::Text(text)
            }
            syn::Pat::Lit(pat) => Pat::Literal(self.literal(&pat.lit)),
            syn::Pat::Range(pat) => Pat::Range {
                start: pat.start.as_deref().map(|it| self.range_end(it)),
                end: pat.end.as_deref().map(|it| self.range_end(it)),
                is_inclusive: matches!(pat.limits, syn::RangeLimits::Closed(_)),
            },
            syn::Pat::Wild(_) | syn::Pat::Rest(_) => Pat::Wild,
            _ => Pat::Literal(Literal::Other),
        };
        self.add_pat(lowered)
    }

    fn range_end(&mut self, end: &syn::Expr) -> PatId {
        let lowered = match end {
            syn::Expr::Lit(end) => Pat::Literal(self.literal(&end.lit)),
            syn::Expr::Path(end) => self.variant(end.qself.as_ref(), &end.path, Box::default()),
            _ => Pat::Literal(Literal::Other),
        };
        self.add_pat(lowered)
    }

    fn binding(&mut self, binding: &syn::PatIdent, first: LocalId) -> Pat {
        let (name, range) = self.fragment.named(binding.ident.span());
        let (by_ref, mutable) = (binding.by_ref.is_some(), binding.mutability.is_some());
        if name.starts_with(char::is_uppercase) && !by_ref && !mutable && binding.subpat.is_none() {
            return Pat::Variant { path: plain_path(name), fields: Box::default() };
        }
        let local = match self.lookup_exactly(name, range) {
            Some(in_other_alternative) if in_other_alternative >= first => in_other_alternative,
            _ => self.declare(name, range, mutable),
        };
        let inner = binding.subpat.as_ref().map(|(_, pat)| self.subpattern(pat, first));
        Pat::Bind { local, by_ref, inner }
    }

    fn variant(&self, qself: Option<&syn::QSelf>, path: &syn::Path, fields: Fields) -> Pat {
        let qualified = self.fragment.qualified_path(qself, path);
        Pat::Variant { path: qualified.unwrap_or_else(|| self.fragment.path(path)), fields }
    }

    fn positional(&mut self, pats: &Punctuated<syn::Pat, Token![,]>, first: LocalId) -> Fields {
        let mut fields = Vec::with_capacity(pats.len());
        let mut after_rest = false;
        for pat in pats {
            if matches!(pat, syn::Pat::Rest(_)) {
                after_rest = true;
            } else {
                let name = if after_rest { "_".into() } else { position(fields.len()) };
                fields.push((name, self.subpattern(pat, first)));
            }
        }
        fields.into()
    }

    pub fn literal(&self, literal: &syn::Lit) -> Literal {
        let tokens = self.fragment.tokens;
        let token = self.fragment.token(literal.span());
        match literal {
            syn::Lit::Bool(literal) => Literal::Bool(literal.value),
            syn::Lit::Str(_) => Literal::Str,
            // A negative number in a pattern starts with its sign.
            syn::Lit::Int(_) if tokens.kind(token) == Kind::Number => integer(tokens.text(token)),
            _ => Literal::Other,
        }
    }
}

pub fn integer(text: &str) -> Literal {
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text),
    };
    let mut value = 0u32;
    for character in digits.chars().filter(|&character| character != '_') {
        match character.to_digit(radix) {
            Some(digit) => value = value.saturating_mul(radix).saturating_add(digit),
            None if matches!(character, 'i' | 'u') => break,
            None => return Literal::Other,
        }
    }
    Literal::Int(value)
}
