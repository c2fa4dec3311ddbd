//! What a number of elements is computed from.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::flow::{EventKind, Path, Root, ValueId, ValueKind};
use sharecheck_analyzer::models::{Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::BinaryOp;
use sharecheck_analyzer::types::Ty;

#[derive(Default)]
pub struct Size {
    /// The collections whose lengths go into it.
    pub lengths: Vec<Path>,
    /// It depends on a number from elsewhere, which may stand for anything.
    pub is_unknown: bool,
}

impl Size {
    pub fn unknown() -> Self {
        Self { lengths: Vec::new(), is_unknown: true }
    }

    pub fn of(function: Func<'_>, number: ValueId) -> Self {
        let (mut size, mut pending, mut seen) =
            (Self::default(), vec![number], FxHashSet::default());
        while let Some(value) = pending.pop() {
            spend(1);
            if !seen.insert(value) || is_constant(function, value) {
                continue;
            }
            let operands = function.operands(value);
            match function.values[value].kind {
                ValueKind::Length(of) => size.lengths.push(function.path(of).original()),
                ValueKind::Binary(..) | ValueKind::Either(_) | ValueKind::Not(_) => {
                    pending.extend(operands)
                }
                // What a loop adds up may stand for anything.
                ValueKind::Derived(_)
                    if !operands.is_empty() && function.carried.iter().all(|it| it.0 != value) =>
                {
                    pending.extend(operands)
                }
                _ => size.is_unknown = true,
            }
        }
        size
    }

    fn is_constant(&self) -> bool {
        self.lengths.is_empty() && !self.is_unknown
    }

    /// Whether this size, or a test against a constant, takes the size of a value into account.
    pub fn accounts_for(
        &self,
        function: Func<'_>,
        amount: ValueId,
        bounded: &FxHashSet<Path>,
    ) -> bool {
        let whole = function.path(amount).original();
        let is_known = |input: ValueId| {
            let path = function.path(input).original();
            // Either may be the one that was made from the other.
            let is_related = |length: &Path| {
                length.collection().is_some_and(|list| path.starts_with(list))
                    || path.starts_with(*length)
                    || is_made_from(function, *length, path)
            };
            bounded.contains(&path) || self.lengths.iter().any(is_related)
        };
        // The length of a list says nothing about those of the texts and lists in it.
        let is_inner_buffer = |input: ValueId| {
            let path = function.path(input).original();
            function.ty(input).class() == Class::Buffer
                && path.collection().is_some_and(|list| self.lengths == [list])
                && !bounded.contains(&path)
        };
        if !self.is_unknown && function.depends_on(amount, is_inner_buffer) {
            return false;
        }
        self.is_unknown
            || self.lengths.iter().any(|length| length.starts_with(whole))
            || function.depends_on(amount, is_known)
    }
}

fn is_made_from(function: Func<'_>, made: Path, source: Path) -> bool {
    let Root::Fresh(root) = made.root else { return false };
    function.depends_on(root, |input| function.path(input) == source)
}

fn is_constant(function: Func<'_>, value: ValueId) -> bool {
    match function.values[value].kind {
        ValueKind::Literal(_) => true,
        ValueKind::Call(call) => {
            function.called_name(call).is_some_and(|name| names::SIZES_OF_TYPES.contains(name))
        }
        _ => {
            matches!(function.path(value), Path { root: Root::Static(_), steps: [] })
                && function.ty(value) == Ty::NUMBER
        }
    }
}

pub fn is_scalar(ty: Ty) -> bool {
    matches!(ty.without_refs(), it if it == Ty::NUMBER || it == Ty::BOOL)
}

/// Whether no input decides how many elements a value has, or stands for.
pub fn is_fixed(function: Func<'_>, amount: ValueId) -> bool {
    if function.ty(amount) == Ty::NUMBER {
        return Size::of(function, amount).is_constant();
    }
    let source = function.first_source(amount);
    match function.values[source].kind {
        ValueKind::Literal(_) | ValueKind::Aggregate(_) => true,
        ValueKind::Static => function.path(amount).lock().is_none(),
        ValueKind::Repeat { count: end, .. } | ValueKind::Range { end } => {
            Size::of(function, end).is_constant()
        }
        // The condition of `while index < 4`.
        ValueKind::Binary(BinaryOp::Order(_), left, right) => {
            [left, right].iter().any(|&side| is_constant(function, side))
        }
        _ => function.method_behind(source).is_some_and(|it| names::FIXED_SIZE_BYTES.contains(it)),
    }
}

/// The collections and numbers that some decision compares with a constant.
pub fn bounded_paths(function: Func<'_>) -> FxHashSet<Path> {
    let mut bounded = FxHashSet::default();
    for (_, event) in function.live_events() {
        let EventKind::Assume { value, .. } = event.kind else { continue };
        let ValueKind::Binary(BinaryOp::Order(_) | BinaryOp::Eq | BinaryOp::Ne, left, right) =
            function.values[value].kind
        else {
            continue;
        };
        for (side, other) in [(left, right), (right, left)] {
            if Size::of(function, other).is_constant() {
                bounded.insert(function.path(side).original());
                bounded.extend(Size::of(function, side).lengths);
            }
        }
    }
    bounded
}
