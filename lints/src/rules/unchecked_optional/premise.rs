//! A condition that holds at an unwrap, so that only the checks under that condition matter.
//!
//! `if self.tls && self.key.is_none() { bail!(…) }` checks the key wherever `self.tls` holds.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::Symbol;
use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::flow::{
    EventId, EventKind, Path, Root, Step, Test, ValueId, ValueKind, Variant,
};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::BinaryOp;

use super::place::Place;
use super::syntax;

#[derive(Clone, Copy)]
pub struct Premise {
    subject: Subject,
    statement: Statement,
}

#[derive(Clone, Copy)]
enum Subject {
    /// In the same value as the option, under whichever name a function has for that: so many
    /// steps up from the option, and then these down.
    Beside {
        up: usize,
        down: &'static [Step],
    },
    Local(FnId, Path),
}

#[derive(Clone, Copy)]
struct Statement {
    query: Query,
    holds: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Query {
    IsTrue,
    IsSome,
    IsVariant(u32),
    /// A literal or a constant, as it is written.
    Equals(Symbol),
    /// One without arguments.
    Method(&'static str),
}

impl Premise {
    pub fn all_at(place: Place<'_>, event: EventId) -> Vec<Self> {
        let (mut all, mut decided) = (Vec::new(), FxHashSet::default());
        for (condition, _, test) in place.function.conditions(event) {
            // A `match` on texts has many arms, and each premise costs a proof of its own.
            if let Some(constant) = place.function.tested_constant(condition)
                && (test == Test::Examined || !is_compared_with(place.function, constant))
            {
                continue;
            }
            let Some((path, statement)) = statement_at(place.function, condition) else { continue };
            // The arm that matched says all that those before it do.
            if let Query::IsVariant(_) = statement.query {
                if decided.contains(&path) {
                    continue;
                }
                decided.extend(statement.holds.then_some(path));
            }
            all.extend(Subject::new(place, path).map(|subject| Self { subject, statement }));
        }
        all
    }

    /// Whether it can be told in other functions, and in other calls of this one.
    pub fn is_about_the_same_value(self) -> bool {
        matches!(self.subject, Subject::Beside { .. })
    }

    /// Whether control cannot pass an event while the premise holds.
    pub fn rules_out(self, place: Place<'_>, event: EventId) -> bool {
        statement_at(place.function, event).is_some_and(|(path, statement)| {
            self.statement.contradicts(statement) && self.subject.is(place, path)
        })
    }
}

impl Subject {
    fn new(place: Place<'_>, path: Path) -> Option<Self> {
        if path.root == Root::Unknown || path.starts_with(place.path) {
            return None;
        }
        if path.root != place.path.root || path.steps.is_empty() {
            return Some(Self::Local(place.function.id, path));
        }
        let common = path.steps.iter().zip(place.path.steps).take_while(|(a, b)| a == b).count();
        Some(Self::Beside { up: place.path.steps.len() - common, down: &path.steps[common..] })
    }

    fn is(self, place: Place<'_>, path: Path) -> bool {
        match self {
            Self::Local(function, own) => function == place.function.id && own == path,
            Self::Beside { up, down } => (place.path.steps.len().checked_sub(up))
                .is_some_and(|common| place.path.prefix(common).join(down) == path),
        }
    }
}

impl Statement {
    fn contradicts(self, other: Self) -> bool {
        match (self.query, other.query) {
            (own, others) if own == others => self.holds != other.holds,
            (Query::IsVariant(_), Query::IsVariant(_)) | (Query::Equals(_), Query::Equals(_)) => {
                self.holds && other.holds
            }
            _ => false,
        }
    }
}

fn is_compared_with(function: Func<'_>, constant: Symbol) -> bool {
    function.values.iter().any(|value| {
        matches!(value.kind, ValueKind::Binary(BinaryOp::Eq | BinaryOp::Ne, left, right)
            if [left, right].iter().any(|&it| syntax::spelling(function, it) == constant.as_str()))
    })
}

fn statement_at(function: Func<'_>, event: EventId) -> Option<(Path, Statement)> {
    let EventKind::Assume { value, test } = function.events[event].kind else { return None };
    let (subject, query, holds) = if let Some(variant) = function.tested_variant(event) {
        (value, Query::IsVariant(variant), test == Test::Matches)
    } else if let Some(constant) = function.tested_constant(event) {
        (value, Query::Equals(constant), test == Test::Matches)
    } else if let Some((option, is_some)) = function.outcome(value, test) {
        (option, Query::IsSome, is_some)
    } else if matches!(test, Test::True | Test::False) {
        truth_of(function, value, test == Test::True)
    } else {
        return None;
    };
    Some((function.path(subject).original(), Statement { query, holds }))
}

fn truth_of(function: Func<'_>, mut value: ValueId, mut holds: bool) -> (ValueId, Query, bool) {
    while let ValueKind::Not(inner) = function.values[value].kind {
        (value, holds) = (inner, !holds);
    }
    if let ValueKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, b) = function.values[value].kind
    {
        for (subject, constant) in [(a, b), (b, a)] {
            if let Some(query) = equality_with(function, constant) {
                return (subject, query, holds == (op == BinaryOp::Eq));
            }
        }
    }
    match syntax::plain_method_behind(function, value) {
        Some((receiver, name)) => (receiver, Query::Method(name), holds),
        None => (value, Query::IsTrue, holds),
    }
}

fn equality_with(function: Func<'_>, constant: ValueId) -> Option<Query> {
    if let Variant::Known(variant) = function.variant(constant) {
        return Some(Query::IsVariant(variant));
    }
    let kind = function.values[function.first_source(constant)].kind;
    matches!(kind, ValueKind::Literal(_) | ValueKind::Static)
        .then(|| Query::Equals(Symbol::from(syntax::spelling(function, constant))))
}
