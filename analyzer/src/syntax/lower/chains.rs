//! Reads plain chains such as `self.items.get(&key)?.len()` straight from the tokens.
//!
//! They are a large part of all code and need no precedence, while syn tries every form of
//! expression for each operand. Anything else, such as an operator or a closure, is left to syn.

use std::ops::Range;

use crate::syntax::scan::{Kind, Tokens};

/// Arguments that nest deeper are left to syn, so that no token is read more often than this.
const MAX_DEPTH: usize = 6;

/// A part of a chain, which follows its operands. Each holds the indices of its tokens.
#[derive(Clone, Copy)]
pub enum Part {
    Path {
        first: usize,
        last: usize,
    },
    Literal(usize),
    /// `&`, `&mut`, `*`, `!` or `-`, before an argument.
    Prefix(usize),
    Field(usize),
    Method {
        name: usize,
        args: usize,
    },
    Call {
        open: usize,
        args: usize,
    },
    Try(usize),
    Await(usize),
}

/// The chains of one fragment.
pub struct Chains {
    /// Elsewhere the tokens may declare a variant, or follow the rules of a macro.
    in_function: bool,
    pub parts: Vec<Part>,
    /// The first token of each chain, in order, and its parts.
    starts: Vec<(usize, Range<usize>)>,
}

impl Chains {
    pub fn new(in_function: bool) -> Self {
        Self { in_function, parts: Vec::new(), starts: Vec::new() }
    }

    /// Adds the chain that starts here, if there is one, and returns the token after it.
    pub fn read(&mut self, tokens: &Tokens, start: usize) -> Option<usize> {
        let continues = tokens.is_punct(start - 1, b'.')
            || tokens.is_punct(start - 1, b':') && !tokens.is_colon(start - 1);
        if continues || !is_segment(tokens, start) {
            return None;
        }
        let first_part = self.parts.len();
        let end = self.operand(tokens, start, 0)?;
        // `Some(name)` could be a pattern, and `a::b` a type.
        let is_expression = self.parts[first_part..].iter().any(|part| match part {
            Part::Path { .. } | Part::Literal(_) | Part::Prefix(_) => false,
            Part::Call { .. } => self.in_function && is_whole_value(tokens, start..end),
            Part::Field(_) | Part::Method { .. } | Part::Try(_) | Part::Await(_) => true,
        });
        if !is_expression || !self.in_function && may_end_key(tokens, end) {
            self.parts.truncate(first_part);
            return None;
        }
        self.starts.push((start, first_part..self.parts.len()));
        Some(end)
    }

    /// The indices of its parts.
    pub fn starting_at(&self, token: usize) -> Option<Range<usize>> {
        let index = self.starts.binary_search_by_key(&token, |(start, _)| *start).ok()?;
        Some(self.starts[index].1.clone())
    }

    /// A path or a literal, with as many suffixes as are plain.
    fn operand(&mut self, tokens: &Tokens, first: usize, depth: usize) -> Option<usize> {
        let (head, mut end) = match last_segment(tokens, first) {
            Some(last) => (Part::Path { first, last }, last + 1),
            None if is_literal(tokens, first) => (Part::Literal(first), first + 1),
            None => return None,
        };
        self.parts.push(head);
        loop {
            let known = self.parts.len();
            let Some((part, next)) = self.suffix(tokens, end, depth) else {
                self.parts.truncate(known);
                return Some(end);
            };
            self.parts.push(part);
            end = next;
        }
    }

    fn suffix(&mut self, tokens: &Tokens, at: usize, depth: usize) -> Option<(Part, usize)> {
        match tokens.kind(at) {
            Kind::Punct(b'?') => Some((Part::Try(at), at + 1)),
            Kind::Punct(b'.') => self.member(tokens, at + 1, depth),
            Kind::Open(b'(') => {
                let args = self.arguments(tokens, at, depth)?;
                Some((Part::Call { open: at, args }, tokens.after(at)))
            }
            _ => None,
        }
    }

    fn member(&mut self, tokens: &Tokens, name: usize, depth: usize) -> Option<(Part, usize)> {
        let next = name + 1;
        match tokens.kind(name) {
            Kind::Name if tokens.kind(next) == Kind::Open(b'(') => {
                let args = self.arguments(tokens, next, depth)?;
                Some((Part::Method { name, args }, tokens.after(next)))
            }
            Kind::Name if tokens.is_pair(next, b"::") => None,
            Kind::Name | Kind::Number => Some((Part::Field(name), next)),
            Kind::Keyword if tokens.text(name) == "await" => Some((Part::Await(name), next)),
            _ => None,
        }
    }

    /// How many there are, if all are plain.
    fn arguments(&mut self, tokens: &Tokens, open: usize, depth: usize) -> Option<usize> {
        let (mut at, mut count) = (open + 1, 0);
        while !tokens.is_end(at) {
            at = self.argument(tokens, at, depth + 1)?;
            count += 1;
            if tokens.is_punct(at, b',') {
                at += 1;
            } else if !tokens.is_end(at) {
                return None;
            }
        }
        Some(count)
    }

    fn argument(&mut self, tokens: &Tokens, at: usize, depth: usize) -> Option<usize> {
        if depth > MAX_DEPTH {
            return None;
        }
        let operand = match tokens.kind(at) {
            Kind::Punct(b'&') if tokens.text(at + 1) == "mut" => at + 2,
            Kind::Punct(b'&' | b'*' | b'!' | b'-') => at + 1,
            _ => return self.operand(tokens, at, depth),
        };
        let end = self.argument(tokens, operand, depth + 1)?;
        self.parts.push(Part::Prefix(at));
        Some(end)
    }
}

/// Of the path without generic arguments that starts here.
pub fn last_segment(tokens: &Tokens, first: usize) -> Option<usize> {
    let mut last = is_segment(tokens, first).then_some(first)?;
    while tokens.is_pair(last + 1, b"::") && is_segment(tokens, last + 3) {
        last += 3;
    }
    Some(last)
}

fn is_segment(tokens: &Tokens, at: usize) -> bool {
    match tokens.kind(at) {
        Kind::Name => true,
        Kind::Keyword => matches!(tokens.text(at), "self" | "Self" | "crate" | "super"),
        _ => false,
    }
}

fn is_literal(tokens: &Tokens, at: usize) -> bool {
    match tokens.kind(at) {
        Kind::Str | Kind::OtherLiteral => true,
        // `1.5` is several tokens.
        Kind::Number => !tokens.is_punct(at + 1, b'.'),
        Kind::Keyword => matches!(tokens.text(at), "true" | "false"),
        _ => false,
    }
}

/// Whether the tokens are a statement, the value of a block or of an arm, or what is assigned.
fn is_whole_value(tokens: &Tokens, run: Range<usize>) -> bool {
    let (before, after) = (run.start - 1, tokens.kind(run.end));
    let ends_statement = matches!(after, Kind::Punct(b';') | Kind::Close(b'{'));
    match tokens.kind(before) {
        Kind::Punct(b'=' | b';') | Kind::Open(b'{') | Kind::Close(b'{') => ends_statement,
        Kind::Punct(b'>') => tokens.is_pair(before - 1, b"=>"),
        Kind::Keyword => tokens.text(before) == "return",
        _ => false,
    }
}

/// Macros give a meaning of their own to `span.name = value`, `key.part: value`,
/// `recv(self.inbox) -> message` and `default(self.timeout) => body`.
fn may_end_key(tokens: &Tokens, at: usize) -> bool {
    tokens.is_punct(at, b'=') && !tokens.is_pair(at, b"==")
        || tokens.is_punct(at, b':')
        || tokens.is_pair(at, b"->")
}
