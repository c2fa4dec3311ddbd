//! Function bodies, with locals resolved and parentheses gone.

use super::{NamePath, TypeRef};
use crate::base::{MacroLine, Range, Symbol, define_id, spend};

define_id!(ExprId for Expr);
define_id!(PatId for Pat);
define_id!(LocalId for Local);

#[derive(Debug)]
pub struct Body {
    /// Children come before their parent, and a subtree is contiguous.
    pub exprs: Vec<Expr>,
    pub pats: Vec<Pat>,
    pub locals: Vec<Local>,
    /// One for each parameter, `self` included.
    pub params: Vec<PatId>,
    /// A block.
    pub root: ExprId,
    /// In order, each arithmetic expression or compound assignment, with the method of its trait.
    pub(super) operators: Box<[(ExprId, &'static str)]>,
    pub expansions: Option<Box<Expansions>>,
}

/// What sets a body with expanded macros apart. Code that a macro made has the range of its call.
#[derive(Debug)]
pub struct Expansions {
    /// The written calls.
    pub calls: Vec<Range>,
    /// By expression: its range in the expanded text, where no two share one.
    pub(super) expanded_ranges: Vec<Range>,
    /// By expression.
    pub(super) macro_lines: Vec<Option<MacroLine>>,
}

#[derive(Debug)]
pub struct Local {
    pub name: Symbol,
    /// The name alone.
    pub range: Range,
    pub mutable: bool,
    /// Each `Assign` expression whose whole target is this local.
    pub assignments: Vec<ExprId>,
    /// How many `ExprKind::Local` name it.
    pub uses: u32,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// Without its own parentheses or attributes, but with those of its operands.
    pub range: Range,
}

#[derive(Debug)]
pub enum ExprKind {
    Local(LocalId),
    /// `<T>::f` and `<T as Trait>::f` have the segments of `T::f` when `T` is a path.
    Path(Box<NamePath>),
    Literal(Literal),
    /// The name, or the index, ends the range.
    Field {
        base: ExprId,
        name: Symbol,
    },
    Index {
        base: ExprId,
        index: ExprId,
    },
    Call {
        callee: ExprId,
        args: Box<[ExprId]>,
    },
    Method(Box<MethodCall>),
    Struct(Box<StructLiteral>),
    Tuple(Box<[ExprId]>),
    Array(Box<[ExprId]>),
    /// `[value; count]`, or with `vec` set, `vec![value; count]`.
    Repeat {
        value: ExprId,
        count: ExprId,
        vec: bool,
    },
    Range {
        start: Option<ExprId>,
        end: Option<ExprId>,
        inclusive: bool,
    },
    /// `raw` for `&raw` and `addr_of!`.
    Borrow {
        operand: ExprId,
        mutable: bool,
        raw: bool,
    },
    Deref(ExprId),
    Not(ExprId),
    Negate(ExprId),
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    },
    /// `compound` for `+=` and the like.
    Assign {
        target: ExprId,
        value: ExprId,
        compound: bool,
    },
    Cast {
        operand: ExprId,
        ty: Box<TypeRef>,
    },
    /// `?`, and `try!`.
    Try(ExprId),
    Await(ExprId),
    Block(Box<Block>),
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
    },
    /// In a condition.
    Let {
        pat: PatId,
        value: ExprId,
    },
    Match {
        scrutinee: ExprId,
        arms: Box<[Arm]>,
    },
    Matches {
        scrutinee: ExprId,
        pat: PatId,
        guard: Option<ExprId>,
    },
    Loop {
        label: Option<Symbol>,
        body: ExprId,
    },
    While {
        label: Option<Symbol>,
        condition: ExprId,
        body: ExprId,
    },
    For {
        label: Option<Symbol>,
        pat: PatId,
        iterable: ExprId,
        body: ExprId,
    },
    Break {
        label: Option<Symbol>,
        value: Option<ExprId>,
    },
    Continue {
        label: Option<Symbol>,
    },
    Return(Option<ExprId>),
    Closure(Box<Closure>),
    /// An `async` block, which is a closure without parameters.
    Async(Box<Closure>),
    /// `select!` of tokio, futures or crossbeam. `recv(r) -> p` is the arm `p = r.recv()`.
    Select(Box<[SelectArm]>),
    Macro(Box<MacroCall>),
    /// A statement, arm or field under `#[cfg]`, or a branch of `cfg_if!`. Equal predicates have
    /// equal symbols.
    Cfg {
        predicate: Symbol,
        inner: ExprId,
    },
    /// `_`, `yield`, and anything else without a meaning here.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    Bool(bool),
    /// Saturated.
    Int(u32),
    Str,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    And,
    Or,
    Eq,
    Ne,
    Order(Order),
    Arithmetic,
}

/// What the left side is to the right one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Debug)]
pub struct MethodCall {
    pub receiver: ExprId,
    pub name: Symbol,
    pub name_range: Range,
    pub turbofish: Box<[TypeRef]>,
    pub args: Box<[ExprId]>,
}

#[derive(Debug)]
pub struct StructLiteral {
    pub path: NamePath,
    pub fields: Box<[(Symbol, ExprId)]>,
    pub rest: Option<ExprId>,
}

/// Also `unsafe`, `const` and `try` blocks.
#[derive(Debug)]
pub struct Block {
    pub label: Option<Symbol>,
    pub is_unsafe: bool,
    pub statements: Box<[Statement]>,
    pub tail: Option<ExprId>,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// With its semicolon, without its attributes.
    pub range: Range,
}

#[derive(Debug)]
pub enum StatementKind {
    /// An annotation is a `Pat::Typed`. Under `#[cfg]`, `value` is an `ExprKind::Cfg`.
    Let {
        pat: PatId,
        value: Option<ExprId>,
        otherwise: Option<ExprId>,
    },
    Expr(ExprId),
}

#[derive(Debug)]
pub struct Arm {
    pub pat: PatId,
    pub guard: Option<ExprId>,
    pub body: ExprId,
}

#[derive(Debug)]
pub struct SelectArm {
    /// Absent for `else`, `default` and `complete`.
    pub source: Option<(PatId, ExprId)>,
    /// tokio's `, if condition`, which is evaluated as a statement before the `select!`.
    pub precondition: Option<ExprId>,
    pub body: ExprId,
}

#[derive(Debug)]
pub struct Closure {
    pub params: Box<[PatId]>,
    pub output: Option<TypeRef>,
    /// For `async |…| …`, an `ExprKind::Async`.
    pub body: ExprId,
    pub is_move: bool,
    /// Locals from outside that the body names, each once.
    pub captures: Box<[LocalId]>,
}

#[derive(Debug)]
pub struct MacroCall {
    /// The last segment of its path.
    pub name: Symbol,
    /// The arguments, without `name =`, `target:`, `%` or `?` before them, and then the locals
    /// that a format string captures. If they are not expressions: the locals that they mention.
    pub args: Box<[ExprId]>,
    pub parsed: bool,
    /// Those of `args` that a placeholder, a `%` or a `?` prints.
    pub formatted: Box<[(ExprId, FormatTrait)]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FormatTrait {
    Display,
    Debug,
}

#[derive(Debug)]
pub enum Pat {
    Wild,
    /// A lower-case name. The alternatives of an `Or` bind the same locals.
    Bind {
        local: LocalId,
        by_ref: bool,
        inner: Option<PatId>,
    },
    /// A struct, a variant or a constant: `None`, `Some(x)`, `P { x, .. }`. Positional fields are
    /// named `0`, `1`, …, and those after a `..` are named `_`.
    Variant {
        path: NamePath,
        fields: Box<[(Symbol, PatId)]>,
    },
    /// Named like the fields of a variant.
    Tuple(Box<[(Symbol, PatId)]>),
    Slice(Box<[PatId]>),
    Or(Box<[PatId]>),
    Ref(PatId),
    Typed(PatId, Box<TypeRef>),
    /// A short string, with its quotes.
    Text(Symbol),
    /// Its ends are literals or constants.
    Range {
        start: Option<PatId>,
        end: Option<PatId>,
        is_inclusive: bool,
    },
    /// Macros are `Literal::Other`.
    Literal(Literal),
}

impl ExprKind {
    /// The places that it takes apart, if it stands on the left of an `=` as a pattern.
    pub fn assigned_parts(&self) -> Option<Vec<ExprId>> {
        match self {
            Self::Tuple(parts) | Self::Array(parts) | Self::Call { args: parts, .. } => {
                Some(parts.to_vec())
            }
            Self::Struct(literal) => Some(literal.fields.iter().map(|field| field.1).collect()),
            _ => None,
        }
    }
}

impl Body {
    pub fn kind(&self, expr: ExprId) -> &ExprKind {
        &self.exprs[expr].kind
    }

    pub fn range(&self, expr: ExprId) -> Range {
        self.exprs[expr].range
    }

    pub fn contains(&self, outer: ExprId, inner: ExprId) -> bool {
        let ranges = self.expansions.as_ref().map(|expansions| &expansions.expanded_ranges);
        let range = |expr: ExprId| ranges.map_or(self.range(expr), |all| all[expr.index()]);
        range(outer).contains(range(inner))
    }

    /// For an expression that a macro made, its place in the definition.
    pub fn macro_line(&self, expr: ExprId) -> Option<MacroLine> {
        self.expansions.as_ref()?.macro_lines[expr.index()]
    }

    pub fn method(&self, expr: ExprId) -> Option<&MethodCall> {
        match self.kind(expr) {
            ExprKind::Method(call) => Some(call),
            _ => None,
        }
    }

    /// The method that an operator calls, if a trait implements it.
    pub fn operator_method(&self, expr: ExprId) -> Option<&'static str> {
        match self.kind(expr) {
            ExprKind::Binary { op: BinaryOp::Eq | BinaryOp::Ne, .. } => Some("eq"),
            ExprKind::Binary { op: BinaryOp::Order(_), .. } => Some("partial_cmp"),
            ExprKind::Not(_) => Some("not"),
            ExprKind::Negate(_) => Some("neg"),
            ExprKind::Index { .. } => Some("index"),
            _ => {
                let index = self.operators.binary_search_by_key(&expr, |(at, _)| *at).ok()?;
                Some(self.operators[index].1)
            }
        }
    }

    pub fn all_exprs(&self) -> impl Iterator<Item = (ExprId, &ExprKind)> {
        spend(self.exprs.len());
        self.exprs.iter().enumerate().map(|(index, expr)| (ExprId::new(index), &expr.kind))
    }

    /// Whether a call in `scope` has the local itself as an argument.
    pub fn passes_whole(&self, scope: ExprId, local: LocalId) -> bool {
        let is_it = |&arg: &ExprId| matches!(self.kind(arg), ExprKind::Local(it) if *it == local);
        self.exprs_in(scope).any(|(_, kind)| match kind {
            ExprKind::Call { args, .. } => args.iter().any(is_it),
            ExprKind::Method(call) => call.args.iter().any(is_it),
            _ => false,
        })
    }

    /// An expression and all that is in it.
    pub fn exprs_in(&self, outer: ExprId) -> impl Iterator<Item = (ExprId, &ExprKind)> {
        let ids = (0..=outer.index())
            .rev()
            .map(ExprId::new)
            .take_while(move |&id| self.contains(outer, id));
        ids.map(|id| (id, self.kind(id)))
    }

    /// The expressions around this one, innermost first.
    pub fn exprs_around(&self, inner: ExprId) -> impl Iterator<Item = (ExprId, &ExprKind)> {
        let later = (inner.index() + 1..self.exprs.len()).map(ExprId::new);
        later
            .inspect(|_| spend(1))
            .filter(move |&id| self.contains(id, inner))
            .map(|id| (id, self.kind(id)))
    }

    /// The expression that gives a block or a `return` its value.
    pub fn tail_of(&self, mut expr: ExprId) -> ExprId {
        loop {
            expr = match self.kind(expr) {
                ExprKind::Block(block) if let Some(tail) = block.tail => tail,
                ExprKind::Return(Some(value)) => *value,
                _ => return expr,
            };
        }
    }

    /// The local that names a whole parameter.
    pub fn param_local(&self, index: u32) -> Option<&Local> {
        let mut pat = *self.params.get(index as usize)?;
        loop {
            match self.pats[pat] {
                Pat::Bind { local, .. } => return Some(&self.locals[local]),
                Pat::Typed(inner, _) | Pat::Ref(inner) => pat = inner,
                _ => return None,
            }
        }
    }
}
