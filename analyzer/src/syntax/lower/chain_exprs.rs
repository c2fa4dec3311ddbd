//! Makes expressions of the parts of a plain chain, in the order that a tree of syn's would give.

use smallvec::SmallVec;

use super::builder::BodyBuilder;
use super::chains::Part;
use super::patterns::integer;
use crate::syntax::scan::{Kind, Tokens};
use crate::syntax::{ExprId, ExprKind, Literal, MethodCall, NamePath};

/// The expressions that wait for the part that uses them.
type Operands = SmallVec<[ExprId; 8]>;

impl BodyBuilder<'_, '_> {
    /// The chain that starts at this token, if one does.
    pub fn chain(&mut self, token: usize) -> Option<ExprId> {
        let mut operands = Operands::new();
        for index in self.fragment.chains.starting_at(token)? {
            let expr = self.part(self.fragment.chains.parts[index], &mut operands)?;
            operands.push(expr);
        }
        operands.pop()
    }

    fn part(&mut self, part: Part, operands: &mut Operands) -> Option<ExprId> {
        let tokens = self.fragment.tokens;
        let (operand, kind, last) = match part {
            Part::Path { first, last } => return Some(self.segments(first, last)),
            Part::Literal(at) => {
                return Some(self.add(ExprKind::Literal(literal(tokens, at)), tokens.range(at)));
            }
            Part::Prefix(at) => {
                let operand = operands.pop()?;
                let range = tokens.range(at).to(self.outer(operand));
                return Some(self.add(prefixed(tokens, at, operand), range));
            }
            Part::Field(name) => {
                let base = operands.pop()?;
                (base, ExprKind::Field { base, name: tokens.symbol(name) }, name)
            }
            Part::Method { name, args } => {
                let args = operands.drain(operands.len() - args..).collect();
                let call = MethodCall {
                    receiver: operands.pop()?,
                    name: tokens.symbol(name),
                    name_range: tokens.range(name),
                    turbofish: Box::default(),
                    args,
                };
                (call.receiver, ExprKind::Method(Box::new(call)), tokens.last(name + 1))
            }
            Part::Call { open, args } => {
                let args = operands.drain(operands.len() - args..).collect();
                let callee = operands.pop()?;
                (callee, ExprKind::Call { callee, args }, tokens.last(open))
            }
            Part::Try(at) => operands.pop().map(|it| (it, ExprKind::Try(it), at))?,
            Part::Await(at) => operands.pop().map(|it| (it, ExprKind::Await(it), at))?,
        };
        Some(self.add(kind, self.outer(operand).to(tokens.range(last))))
    }

    fn segments(&mut self, first: usize, last: usize) -> ExprId {
        let tokens = self.fragment.tokens;
        let range = tokens.range(first).to(tokens.range(last));
        if first == last {
            return self.single_name(tokens.symbol(first), range);
        }
        let words = (first..=last).filter(|&at| tokens.is_word(at));
        let segments = words.map(|at| tokens.symbol(at)).collect();
        self.add(
            ExprKind::Path(Box::new(NamePath {
                global: false,
                segments,
                args: None,
                of_trait: None,
            })),
            range,
        )
    }
}

fn prefixed(tokens: &Tokens, at: usize, operand: ExprId) -> ExprKind {
    match tokens.text(at) {
        "&" => ExprKind::Borrow { operand, mutable: tokens.text(at + 1) == "mut", raw: false },
        "*" => ExprKind::Deref(operand),
        "!" => ExprKind::Not(operand),
        _ => ExprKind::Negate(operand),
    }
}

fn literal(tokens: &Tokens, at: usize) -> Literal {
    match tokens.kind(at) {
        Kind::Str => Literal::Str,
        Kind::Number => integer(tokens.text(at)),
        Kind::Keyword => Literal::Bool(tokens.text(at) == "true"),
        _ => Literal::Other,
    }
}
