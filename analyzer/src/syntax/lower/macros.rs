//! Macros inside a body.

use rustc_hash::FxHashSet;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use super::arguments::{self, Argument};
use super::builder::BodyBuilder;
use super::format::{self, Subject};
use super::item_macros;
use super::trees::TreeParser;
use crate::base::{Range, Symbol};
use crate::models::names;
use crate::syntax::scan::{Kind, cfg};
use crate::syntax::{ExprId, ExprKind, FormatTrait, MacroCall};

#[derive(Clone, Copy)]
pub struct Invocation {
    pub name: Symbol,
    /// The opening bracket of the arguments.
    pub open: usize,
    pub range: Range,
}

impl BodyBuilder<'_, '_> {
    pub fn macro_call(&mut self, call: &syn::Macro) -> ExprId {
        let tokens = self.fragment.tokens;
        let bang = self.fragment.token(call.bang_token.span);
        let (name, open) = (tokens.symbol(bang - 1), bang + 1);
        let range = self.fragment.path_range(None, &call.path).to(tokens.tree_range(open));
        let call = Invocation { name, open, range };
        let special = match name.as_str() {
            "vec" => self.vec(call),
            names::JSON_MACRO => self.json(call),
            "matches" => self.matches(call),
            "try" | "addr_of" | "addr_of_mut" => self.operator(call),
            name if names::SELECT_MACROS.contains(name) => self.select(call),
            names::CFG_IF | names::CFG_SELECT => self.cfg_branches(call),
            // Their arguments are never evaluated.
            "stringify" | "cfg" | "offset_of" => Some(self.add_macro(call, Box::default(), true)),
            // Their arguments are code for another program.
            name if names::QUOTING_MACROS.contains(name) => Some(self.opaque(call)),
            "include" => {
                self.file.claim_files(bang..open);
                None
            }
            name if item_macros::takes_plain_items(name)
                && item_macros::holds_items(tokens, open) =>
            {
                self.file.item_macro(bang - 1, open, &mut self.items);
                Some(self.add_macro(call, Box::default(), true))
            }
            _ => None,
        };
        special.or_else(|| self.arguments(call)).unwrap_or_else(|| self.opaque(call))
    }

    /// Lowers the arguments of a macro, if they parse.
    pub fn with_arguments<T: 'static>(
        &mut self,
        call: Invocation,
        parser: impl TreeParser<T>,
        lower: impl FnOnce(&mut Self, &T) -> ExprId,
    ) -> Option<ExprId> {
        let run = call.open + 1..self.fragment.tokens.last(call.open);
        let (parsed, fragment) = self.file.parse(run, "", parser).ok()?;
        Some(self.in_fragment(fragment, |this| lower(this, &parsed)))
    }

    pub fn add_macro(&mut self, call: Invocation, args: Box<[ExprId]>, parsed: bool) -> ExprId {
        let kind = MacroCall { name: call.name, args, parsed, formatted: Box::default() };
        self.add(ExprKind::Macro(Box::new(kind)), call.range)
    }

    fn vec(&mut self, call: Invocation) -> Option<ExprId> {
        let tokens = self.fragment.tokens;
        if !tokens.siblings(call.open + 1).any(|at| tokens.is_punct(at, b';')) {
            let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
            return self.with_arguments(call, parser, |this, elements| {
                let args = this.list(elements.iter());
                this.add_macro(call, args, true)
            });
        }
        let parser = |input: ParseStream| {
            Ok((input.parse::<Expr>()?, input.parse::<Token![;]>()?, last_argument(input)?))
        };
        self.with_arguments(call, parser, |this, (value, _, count)| {
            let (value, count) = (this.expr(value), this.expr(count));
            this.add(ExprKind::Repeat { value, count, vec: true }, call.range)
        })
    }

    fn matches(&mut self, call: Invocation) -> Option<ExprId> {
        let parser = |input: ParseStream| {
            let scrutinee: Expr = input.parse()?;
            input.parse::<Token![,]>()?;
            let pat = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard =
                input.parse::<Option<Token![if]>>()?.map(|_| Expr::parse(input)).transpose()?;
            input.parse::<Option<Token![,]>>()?;
            Ok((scrutinee, pat, guard))
        };
        self.with_arguments(call, parser, |this, (scrutinee, pat, guard)| {
            let scrutinee = this.expr(scrutinee);
            let (pat, guard) =
                this.scoped(|this| (this.pattern(pat), guard.as_ref().map(|it| this.expr(it))));
            this.add(ExprKind::Matches { scrutinee, pat, guard }, call.range)
        })
    }

    /// A macro that the language also has an operator for.
    fn operator(&mut self, call: Invocation) -> Option<ExprId> {
        self.with_arguments(call, last_argument, |this, operand| {
            let operand = this.expr(operand);
            let kind = match call.name.as_str() {
                "try" => ExprKind::Try(operand),
                name => ExprKind::Borrow { operand, mutable: name == "addr_of_mut", raw: true },
            };
            this.add(kind, call.range)
        })
    }

    fn cfg_branches(&mut self, call: Invocation) -> Option<ExprId> {
        let tokens = self.fragment.tokens;
        let mut earlier = Vec::new();
        let mut lowered = Vec::new();
        for branch in cfg::branches(tokens, &call.name, call.open)? {
            let predicate = match *branch.predicates {
                [] => cfg::none_of(tokens, &earlier),
                _ => cfg::all_of(tokens, &branch.predicates),
            };
            earlier.extend(branch.predicates);
            if branch.test_only && !self.file.options.tests {
                self.file.claim_files(branch.tokens);
                continue;
            }
            match self.file.parse(branch.tokens, "", Expr::parse) {
                Ok((expr, fragment)) => lowered.push(self.in_fragment(fragment, |this| {
                    this.conditional(predicate, |this| this.expr(&expr))
                })),
                Err(gap) => self.file.add_gap(gap),
            }
        }
        let tail = lowered.pop();
        Some(self.sequence(&lowered, tail, call.range))
    }

    /// Expressions, as `println!`, `assert!`, log and tracing take them.
    fn arguments(&mut self, call: Invocation) -> Option<ExprId> {
        self.with_arguments(call, arguments::parse, |this, arguments| {
            let known_gaps = this.file.file.gaps.len();
            let mut args: Vec<ExprId> = arguments.iter().map(|it| this.expr(&it.value)).collect();
            // An item that does not parse here is in the macro's own language, as in `cpp!`.
            this.file.file.gaps.truncate(known_gaps);
            this.add_format_captures(arguments, &mut args);
            let formatted = this.formatted(arguments, &args).into();
            let kind = MacroCall { name: call.name, args: args.into(), parsed: true, formatted };
            this.add(ExprKind::Macro(Box::new(kind)), call.range)
        })
    }

    /// `args` are the lowered `arguments`, and then the captured locals.
    fn formatted(&self, arguments: &[Argument], args: &[ExprId]) -> Vec<(ExprId, FormatTrait)> {
        let source = self.fragment.tokens.source;
        let with_sigils = arguments.iter().zip(args);
        let mut formatted: Vec<_> =
            with_sigils.filter_map(|(argument, &arg)| Some((arg, argument.sigil?))).collect();
        let by_name = |name: &str| {
            let is_key = |key: &syn::Ident| self.fragment.symbol(key) == name;
            let keyed = arguments.iter().rposition(|it| it.key.as_ref().is_some_and(is_key));
            let mut captures = args[arguments.len()..].iter();
            keyed.map(|index| &args[index]).or(captures.find(|&&arg| {
                matches!(self.exprs[arg].kind, ExprKind::Local(it) if self.locals[it].name == name)
            }))
        };
        for (index, literal) in self.format_strings(arguments) {
            for (subject, format_trait) in format::printed(source, literal) {
                let arg = match subject {
                    Subject::Position(position) => args[index + 1..arguments.len()].get(position),
                    Subject::Name(name) => by_name(&source[name.bytes()]),
                };
                formatted.extend(arg.map(|&arg| (arg, format_trait)));
            }
        }
        formatted
    }

    /// The index and range of each string that is an argument without a name.
    fn format_strings(&self, arguments: &[Argument]) -> Vec<(usize, Range)> {
        let string = |(index, argument): (usize, &Argument)| match (&argument.key, &argument.value)
        {
            (None, Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(literal), .. })) => {
                Some((index, self.fragment.range(literal.span())))
            }
            _ => None,
        };
        arguments.iter().enumerate().filter_map(string).collect()
    }

    fn add_format_captures(&mut self, arguments: &[Argument], args: &mut Vec<ExprId>) {
        let tokens = self.fragment.tokens;
        let keys = arguments.iter().filter_map(|argument| argument.key.as_ref());
        let mut seen: FxHashSet<Symbol> = keys.map(|key| self.fragment.symbol(key)).collect();
        for (_, literal) in self.format_strings(arguments) {
            for range in format::names(tokens.source, literal) {
                let name = Symbol::from(&tokens.source[range.bytes()]);
                if let Some(local) = self.lookup(name, range)
                    && seen.insert(name)
                {
                    args.push(self.use_local(local, range));
                }
            }
        }
    }

    /// Arguments in a syntax of the macro's own: only the locals that they mention are kept.
    fn opaque(&mut self, call: Invocation) -> ExprId {
        let tokens = self.fragment.tokens;
        let mut mentions = Vec::new();
        for at in call.open + 1..tokens.last(call.open) {
            let is_field = tokens.is_punct(at - 1, b'.') && !tokens.is_pair(at - 2, b"..");
            let in_path = || tokens.is_pair(at - 2, b"::") || tokens.is_pair(at + 1, b"::");
            if tokens.is_word(at) && !is_field && !in_path() {
                mentions.push((tokens.symbol(at), tokens.range(at)));
            } else if tokens.kind(at) == Kind::Str {
                let names = format::names(tokens.source, tokens.range(at)).into_iter();
                mentions.extend(names.map(|range| (tokens.source[range.bytes()].into(), range)));
            }
        }
        let mut seen = FxHashSet::default();
        let mut args = Vec::new();
        for (name, range) in mentions {
            if let Some(local) = self.lookup(name, range).filter(|&local| seen.insert(local)) {
                args.push(self.use_local(local, range));
            }
        }
        self.add_macro(call, args.into(), false)
    }
}

fn last_argument(input: ParseStream) -> syn::Result<Expr> {
    let expr = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(expr)
}
