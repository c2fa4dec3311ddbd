//! `select!`, as tokio, futures and crossbeam write it.

use syn::parse::ParseStream;
use syn::{Expr, Pat, Token};

use super::builder::BodyBuilder;
use super::macros::Invocation;
use crate::syntax::{ExprId, ExprKind, MethodCall, PatId, SelectArm};

struct Arm {
    marks: Vec<syn::Attribute>,
    source: Source,
    /// tokio's `, if condition`, or the timeout of crossbeam's `default(…)`.
    prelude: Option<Expr>,
    body: Expr,
}

enum Source {
    /// `pattern = future`
    Future(Pat, Box<Expr>),
    /// `recv(receiver) -> pattern` or `send(sender, value) -> pattern`
    Channel(Pat, Box<Operation>),
    /// `else`, `default` or `complete`
    Fallback,
}

struct Operation {
    name: syn::Ident,
    parentheses: syn::token::Paren,
    channel: Expr,
    value: Option<Expr>,
}

impl BodyBuilder<'_, '_> {
    /// Preconditions and timeouts are evaluated before anything is awaited. If there are any, the
    /// result is a block that has them as statements, and the `Select` as its tail.
    pub fn select(&mut self, call: Invocation) -> Option<ExprId> {
        self.with_arguments(call, arms, |this, arms| {
            let arms: Vec<&Arm> = arms.iter().filter(|arm| !this.is_left_out(&arm.marks)).collect();
            let of_each_arm: Vec<Option<ExprId>> =
                arms.iter().map(|arm| Some(this.expr(arm.prelude.as_ref()?))).collect();
            let preludes: Vec<ExprId> = of_each_arm.iter().copied().flatten().collect();
            let arms = arms.iter().zip(of_each_arm).map(|(arm, prelude)| {
                this.scoped(|this| {
                    let source = this.select_source(&arm.source);
                    let body = this.under(&arm.marks, |this| this.expr(&arm.body));
                    SelectArm { source, precondition: source.and(prelude), body }
                })
            });
            let kind = ExprKind::Select(arms.collect());
            let select = this.add(kind, call.range);
            if preludes.is_empty() {
                select
            } else {
                this.sequence(&preludes, Some(select), call.range)
            }
        })
    }

    fn select_source(&mut self, source: &Source) -> Option<(PatId, ExprId)> {
        let (pat, value) = match source {
            Source::Future(pat, future) => (pat, self.expr(future)),
            Source::Channel(pat, operation) => {
                let receiver = self.expr(&operation.channel);
                let args = self.list(operation.value.iter());
                let (name, name_range) = self.fragment.named(operation.name.span());
                let range = name_range.to(self.fragment.group_range(&operation.parentheses.span));
                let call =
                    MethodCall { receiver, name, name_range, turbofish: Box::default(), args };
                (pat, self.add(ExprKind::Method(Box::new(call)), range))
            }
            Source::Fallback => return None,
        };
        Some((self.pattern(pat), value))
    }
}

fn arms(input: ParseStream) -> syn::Result<Vec<Arm>> {
    // `biased;`
    if input.peek(syn::Ident) && input.peek2(Token![;]) {
        input.parse::<syn::Ident>()?;
        input.parse::<Token![;]>()?;
    }
    let mut arms = Vec::new();
    while !input.is_empty() {
        let marks = syn::Attribute::parse_outer(input)?;
        let (source, prelude) = head(input)?;
        input.parse::<Token![=>]>()?;
        let body = Expr::parse_with_earlier_boundary_rule(input)?;
        input.parse::<Option<Token![,]>>()?;
        arms.push(Arm { marks, source, prelude, body });
    }
    Ok(arms)
}

/// What stands before the `=>` of an arm.
fn head(input: ParseStream) -> syn::Result<(Source, Option<Expr>)> {
    if input.peek2(Token![=>]) {
        input.parse::<proc_macro2::TokenTree>()?;
        return Ok((Source::Fallback, None));
    }
    let is_call = input.peek(syn::Ident) && input.peek2(syn::token::Paren);
    if is_call && (input.peek3(Token![->]) || input.peek3(Token![=>])) {
        return channel_head(input);
    }
    let pat = Pat::parse_multi_with_leading_vert(input)?;
    input.parse::<Token![=]>()?;
    let source = Source::Future(pat, input.parse()?);
    if input.parse::<Option<Token![,]>>()?.is_none() {
        return Ok((source, None));
    }
    input.parse::<Token![if]>()?;
    Ok((source, Some(input.parse()?)))
}

fn channel_head(input: ParseStream) -> syn::Result<(Source, Option<Expr>)> {
    let name = input.parse()?;
    let content;
    let parentheses = syn::parenthesized!(content in input);
    let mut args =
        content.parse_terminated(<Expr as syn::parse::Parse>::parse, Token![,])?.into_iter();
    if input.parse::<Option<Token![->]>>()?.is_none() {
        return Ok((Source::Fallback, args.next()));
    }
    let channel = args.next().ok_or_else(|| input.error("expected a channel"))?;
    let operation = Operation { name, parentheses, channel, value: args.next() };
    Ok((Source::Channel(Pat::parse_multi(input)?, Box::new(operation)), None))
}
