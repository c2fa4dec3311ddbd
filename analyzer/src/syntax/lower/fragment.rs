//! Hands syn a run of tokens, and maps its spans back to them.
//!
//! syn gets an outline of the code: one line of ASCII in which every name is `x`, every literal is
//! empty, and comments, the arguments of macros and nested items are left out. A span's column
//! then indexes a table of tokens, which is far cheaper than `Span::byte_range`, and no token is
//! parsed again for each macro or item around it. Names and values are read from the source.
//! A plain chain of fields and calls is written as `true`, the operand that syn reads fastest,
//! a run of plain statements as `;`, and a plain type as `_`.

use std::rc::Rc;

use proc_macro2::Span;
use proc_macro2::extra::DelimSpan;

use super::chains::Chains;
use super::legacy::Legacy;
use super::plain_types::{self, PlainType};
use super::trees::{self, TreeParser};
use crate::base::{Range, Symbol};
use crate::syntax::SyntaxError;
use crate::syntax::scan::attributes::Attributes;
use crate::syntax::scan::{Kind, Tokens, split};

pub struct Fragment<'a> {
    pub tokens: &'a Tokens<'a>,
    pub chains: Chains,
    plain_types: Vec<PlainType>,
    outline: String,
    /// For each byte of the outline, the token that it stands for.
    token_at: Vec<u32>,
    first: usize,
    /// How many tokens the outline has, with those of its chains and plain types.
    pub size: usize,
}

impl<'a> Fragment<'a> {
    pub fn new(
        tokens: &'a Tokens<'a>,
        run: std::ops::Range<usize>,
        in_function: bool,
        legacy: Option<&Legacy>,
    ) -> Self {
        let capacity = run.len().min(2048) * 2;
        let mut fragment = Self {
            tokens,
            chains: Chains::new(in_function),
            plain_types: Vec::new(),
            outline: String::with_capacity(capacity),
            token_at: Vec::with_capacity(capacity),
            first: run.start,
            size: 0,
        };
        let mut at = run.start;
        if legacy.is_none() {
            for plain in plain_types::of_item(tokens, run.clone()) {
                at = fragment.write_run(at..plain.tokens.start, legacy);
                if at == plain.tokens.start {
                    fragment.write(" _ ", at);
                    fragment.size += plain.tokens.len();
                    at = plain.tokens.end;
                    fragment.plain_types.push(plain);
                }
            }
        }
        fragment.write_run(at..run.end, legacy);
        fragment
    }

    /// Returns the next token to write.
    fn write_run(&mut self, run: std::ops::Range<usize>, legacy: Option<&Legacy>) -> usize {
        let mut at = run.start;
        while at < run.end {
            at = self.write_next(at, legacy);
            self.size += 1;
        }
        at
    }

    pub fn write(&mut self, text: &str, token: usize) {
        self.outline.push_str(text);
        self.token_at.resize(self.outline.len(), token as u32);
    }

    /// Writes a word, apart from whatever precedes it.
    fn write_word(&mut self, word: &str, token: usize) {
        if self
            .outline
            .as_bytes()
            .last()
            .is_some_and(|&last| last.is_ascii_alphanumeric() || last == b'_')
        {
            self.write(" ", token);
        }
        self.write(word, token);
    }

    fn write_byte(&mut self, byte: u8, token: usize) {
        self.outline.push(byte as char);
        self.token_at.push(token as u32);
    }

    /// Returns the next token to write.
    fn write_next(&mut self, at: usize, legacy: Option<&Legacy>) -> usize {
        let tokens = self.tokens;
        let before = tokens.kind(at - 1);
        if matches!(before, Kind::Open(b'{') | Kind::Close(b'{') | Kind::Punct(b';'))
            && at > self.first
            && split::declared_shape(tokens, at).is_some()
        {
            self.write("use x;", at);
            return split::piece(tokens, at).end;
        }
        if legacy.is_none()
            && at > self.first
            && let Some(end) = self.chains.read_statements(tokens, at, self.first)
        {
            self.write_byte(b';', at);
            self.size += end - at - 1;
            return end;
        }
        if let Some(missing) = legacy.and_then(|legacy| legacy.missing_before(tokens, at)) {
            self.write_word(missing, at);
        }
        let follows_gap = || tokens.range(at - 1).end != tokens.range(at).start;
        // In `1. as f32`, the space makes the dot a decimal point.
        if before == Kind::Punct(b'.') && follows_gap() {
            self.write_byte(b' ', at);
        }
        if legacy.is_none()
            && let Some(end) = self.chains.read(tokens, at)
        {
            self.write_word("true", at);
            self.size += end - at - 1;
            return end;
        }
        match tokens.kind(at) {
            // The only contextual keywords that syn has to see.
            Kind::Name if matches!(tokens.text(at), "raw" | "union") => {
                self.write_word(tokens.text(at), at);
            }
            Kind::Name => self.write_word("x", at),
            Kind::Keyword => {
                let is_name =
                    self.names_macro(at) || legacy.is_some_and(|legacy| legacy.is_name(tokens, at));
                self.write_word(if is_name { "x" } else { tokens.text(at) }, at);
            }
            Kind::Lifetime => self.write(" 'x ", at),
            Kind::Number if follows_gap() => self.write(" 0", at),
            Kind::Number => self.write("0", at),
            Kind::Str => self.write(" \"\" ", at),
            Kind::OtherLiteral => self.write(" 'x' ", at),
            Kind::Punct(b'#') => return self.write_attribute(at),
            // A stray quote must fail here, and not pair up with a later one.
            Kind::Punct(b'\'') => self.write("\\", at),
            Kind::Punct(punct) => {
                if matches!(before, Kind::Punct(_) | Kind::Number) && follows_gap() {
                    self.write_byte(b' ', at);
                }
                self.write_byte(punct, at);
            }
            Kind::Open(bracket) => {
                self.write_byte(bracket, at);
                if before == Kind::Punct(b'!') && self.names_macro(at - 2) {
                    return tokens.last(at);
                }
            }
            Kind::Close(_) => self.write(tokens.text(at), at),
            Kind::Edge => {}
        }
        at + 1
    }

    fn names_macro(&self, at: usize) -> bool {
        let tokens = self.tokens;
        tokens.is_punct(at + 1, b'!')
            && tokens.is_group(at + 2)
            && (tokens.kind(at) == Kind::Name || tokens.text(at) == "try")
    }

    /// Leaves one mark for a run of attributes with a `cfg` in it, and nothing for any other.
    fn write_attribute(&mut self, at: usize) -> usize {
        let outer = Attributes::outer(self.tokens, at);
        let end = outer.end.max(Attributes::inner(self.tokens, at).end);
        if end == at {
            self.write(" # ", at);
            return at + 1;
        }
        let is_conditional = outer.predicates(self.tokens).next().is_some();
        self.write(if is_conditional { " #[x]" } else { " " }, at);
        end
    }

    pub fn parse<T: 'static>(&self, parser: impl TreeParser<T>) -> Result<Rc<T>, SyntaxError> {
        trees::parse(&self.outline, parser)
            .map_err(|found| SyntaxError::new(self.range(found.span()).start, found.to_string()))
    }

    fn token_in_column(&self, column: usize) -> usize {
        self.token_at.get(column).map_or(self.first, |&token| token as usize)
    }

    /// The first token of a span.
    pub fn token(&self, span: Span) -> usize {
        self.token_in_column(span.start().column)
    }

    /// The range of the first token of a span.
    pub fn range(&self, span: Span) -> Range {
        self.tokens.range(self.token(span))
    }

    /// The range of a span that may have several tokens, such as `1.5`.
    pub fn full_range(&self, span: Span) -> Range {
        let last = self.token_in_column(span.end().column.saturating_sub(1));
        self.range(span).to(self.tokens.range(last))
    }

    pub fn group_range(&self, span: &DelimSpan) -> Range {
        self.tokens.tree_range(self.token(span.join()))
    }

    pub fn symbol(&self, name: &syn::Ident) -> Symbol {
        self.tokens.symbol(self.token(name.span()))
    }

    pub fn named(&self, span: Span) -> (Symbol, Range) {
        let token = self.token(span);
        (self.tokens.symbol(token), self.tokens.range(token))
    }

    pub fn member(&self, member: &syn::Member) -> (Symbol, Range) {
        self.named(match member {
            syn::Member::Named(name) => name.span(),
            syn::Member::Unnamed(index) => index.span,
        })
    }

    /// Without `'`, and `None` for `'_`.
    pub fn lifetime(&self, lifetime: &syn::Lifetime) -> Option<Symbol> {
        self.tokens.lifetime(self.token(lifetime.apostrophe))
    }

    /// The type that a `_` of the outline stands for, unless the source has a `_` there too.
    pub fn plain_type(&self, placeholder: &syn::TypeInfer) -> Option<&PlainType> {
        let token = self.token(placeholder.underscore_token.span);
        let index = self.plain_types.binary_search_by_key(&token, |it| it.tokens.start).ok()?;
        Some(&self.plain_types[index])
    }

    /// The attributes that `write_attribute` left a mark for.
    pub fn attributes(&self, marks: &[syn::Attribute]) -> Option<Attributes> {
        Some(Attributes::outer(self.tokens, self.token(marks.first()?.pound_token.span)))
    }
}
