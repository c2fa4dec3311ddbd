//! Whether an optional field is known to be `Some` at some point.

use crate::Func;
use crate::flow::{
    Callee, EventId, EventKind, Initializer, Key, Path, Root, Step, Test, ValueId, ValueKind,
};
use crate::models::Actions;
use crate::summary::{Effect, EffectKind};
use crate::syntax::{BinaryOp, Literal, Visibility};
use crate::ty::{Head, Ty};

/// How many validators, callers or constructors deep a proof is looked for.
const DEPTH: u8 = 3;
/// With more callers than this, the first ones stand for all.
const MAX_CALLERS: usize = 12;
/// A condition with more parts than this counts as a check.
const MAX_CONDITION_PARTS: usize = 256;

impl Func<'_> {
    /// Whether something shows, or might show, that the option at `path` is `Some` at `event`.
    pub fn is_checked(self, event: EventId, path: Path) -> bool {
        self.checked_at(event, path, DEPTH) || self.is_validated_on_construction(path)
    }

    fn checked_at(self, event: EventId, path: Path, depth: u8) -> bool {
        if path.root == Root::Unknown
            || self.is_built_with(path, depth)
            || self.checked_here(event, path, depth)
        {
            return true;
        }
        let Root::Param(_) = path.root else { return false };
        let mut callers = self
            .analysis
            .callers(self.id)
            .filter(|(caller, _)| caller.id != self.id)
            .take(MAX_CALLERS)
            .peekable();
        if callers.peek().is_none() {
            // A private function has callers, even if they are out of view.
            return self.syntax.visibility == Visibility::Private && !self.is_public();
        }
        depth == 0
            || callers.all(|(caller, call)| {
                let path = caller.rebase(path, caller.arguments(call)).original();
                // What a public function gets from out of view is what it must be ready for.
                let is_unseen = match path.root {
                    Root::Fresh(root) => matches!(caller.values[root].kind, ValueKind::Derived(inputs) if caller.list(inputs).is_empty()),
                    root => root == Root::Unknown,
                };
                !(is_unseen && self.is_public()) && caller.checked_at(call, path, depth - 1) || caller.is_validated_on_construction(path)
            })
    }

    fn checked_here(self, event: EventId, path: Path, depth: u8) -> bool {
        self.always_passes(event, |before| self.proves(before, path, depth))
            || self.checks_all_elements(event, path)
    }

    /// Whether the value was built here or by a callee, or came from where checks cannot be seen.
    fn is_built_with(self, path: Path, depth: u8) -> bool {
        let Root::Fresh(root) = path.root else { return false };
        match self.values[root].kind {
            ValueKind::Aggregate(_) => {
                let unset = |given: &Initializer| {
                    matches!(self.events[given.event].kind, EventKind::Build { value, .. } if value == root)
                        && matches!(path.steps, [Step::Field { id, .. }] if *id == given.field)
                        && self.values[given.value].kind == ValueKind::Failure
                };
                !self.initializers.iter().any(unset)
            }
            // The parameter of a closure that runs elsewhere.
            ValueKind::Derived(inputs) => self.list(inputs).is_empty(),
            ValueKind::Wrap(_) | ValueKind::Either(_) => true,
            ValueKind::Call(call) => match self
                .callee(call)
                .and_then(|(id, _)| self.analysis.function(id))
            {
                Some(callee) if depth > 0 => {
                    let results = callee.returns().flat_map(|(exit, value)| {
                        callee.alternatives(value).into_iter().map(move |value| (exit, value))
                    });
                    results.take(8).any(|(exit, value)| {
                        let inner =
                            path.steps.iter().fold(callee.path(value).original(), |path, &step| {
                                callee.project(path, step)
                            });
                        callee.values[value].kind != ValueKind::Failure
                            && (callee.is_built_with(inner, depth - 1)
                                || callee.checked_here(exit, inner, depth - 1))
                    })
                }
                // A function that takes nothing builds what it returns.
                None if self.callee(call).is_some_and(|(_, args)| args.is_empty()) => true,
                _ => self.is_made_here(path),
            },
            _ => false,
        }
    }

    fn is_at(self, value: ValueId, path: Path) -> bool {
        self.path(value).original() == path
    }

    fn is_owner(self, value: ValueId, path: Path) -> bool {
        path.starts_with(self.path(value).original())
    }

    fn proves(self, event: EventId, path: Path, depth: u8) -> bool {
        match self.events[event].kind {
            EventKind::Assume { value, test } => self.implies(value, test, path, depth),
            EventKind::Assign { target, value, .. } => {
                self.is_owner(target, path) && self.values[value].kind != ValueKind::Failure
            }
            EventKind::Call { callee, args, .. } => {
                let args = self.list(args);
                let mentions = || {
                    args.iter().any(|&arg| self.depends_on(arg, |input| self.is_at(input, path)))
                };
                match callee {
                    Callee::Modelled(_, actions) if actions.contains(Actions::UNWRAPS) => {
                        self.implies(args[0], Test::Present, path, depth)
                    }
                    Callee::Modelled(_, actions) if actions.contains(Actions::FILLS) => {
                        self.is_at(args[0], path)
                    }
                    Callee::Modelled(_, actions) => {
                        actions.contains(Actions::FORMATS | Actions::INSPECTS) && mentions()
                    }
                    Callee::Macro(_) => {
                        mentions() || args.iter().any(|&arg| self.is_owner(arg, path))
                    }
                    Callee::Unknown(name) => args.iter().enumerate().any(|(index, &arg)| {
                        let may_set = self.ty(arg).head() == Head::Ref { mutable: true }
                            && index > 0
                            || name.starts_with("set_")
                            || name.starts_with("mut_");
                        may_set && self.is_owner(arg, path)
                    }),
                    Callee::Function(_) => {
                        let sets = |effect: &Effect| {
                            matches!(effect.kind, EffectKind::Change { .. })
                                && effect.kind.changes(Actions::WRITES)
                                && path.starts_with(effect.path)
                        };
                        self.effects_at(event).iter().any(sets)
                            || self.callee_proves(event, None, path, depth)
                    }
                }
            }
            _ => false,
        }
    }

    fn implies(self, value: ValueId, test: Test, path: Path, depth: u8) -> bool {
        let (mut pending, mut steps) = (vec![(value, test)], 0);
        while let Some((value, test)) = pending.pop() {
            steps += 1;
            match (self.values[value].kind, test) {
                _ if steps > MAX_CONDITION_PARTS => return true,
                (ValueKind::Not(inner), Test::True) => pending.push((inner, Test::False)),
                (ValueKind::Not(inner), Test::False) => pending.push((inner, Test::True)),
                (ValueKind::Present { of, .. }, Test::True) => pending.push((of, Test::Present)),
                (ValueKind::Binary(BinaryOp::And, a, b), Test::True)
                | (ValueKind::Binary(BinaryOp::Or, a, b), Test::False) => {
                    pending.extend([(a, test), (b, test)])
                }
                _ if self.part_implies(value, test, path, depth) => return true,
                _ => {}
            }
        }
        false
    }

    fn part_implies(self, value: ValueId, test: Test, path: Path, depth: u8) -> bool {
        let mentions = |value| self.depends_on(value, |input| self.is_at(input, path));
        match (self.values[value].kind, test) {
            (ValueKind::Present { .. }, _) => false,
            // With another condition, either half may be settled by a later test.
            (ValueKind::Binary(BinaryOp::And | BinaryOp::Or, ..), _) => mentions(value),
            (ValueKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, b), _)
                if [a, b].iter().any(|&side| self.values[side].kind == ValueKind::Failure) =>
            {
                (op == BinaryOp::Ne) == (test == Test::True) && mentions(value)
            }
            (_, Test::Absent) if self.is_at(value, path) => false,
            _ if self.path(value).original().starts_with(path) || mentions(value) => true,
            _ => match self.values[self.origin(value)].kind {
                ValueKind::Call(call) if self.callee(call).is_some() => self.callee_proves(
                    call,
                    Some(matches!(test, Test::True | Test::Present)),
                    path,
                    depth,
                ),
                // A predicate or validator that is not in view.
                ValueKind::Call(call) => {
                    self.modelled(call).is_none()
                        && self.arguments(call).iter().any(|&arg| self.is_owner(arg, path))
                }
                _ => self.is_presence_getter(value, path),
            },
        }
    }

    /// `has_name()` of protobuf data, for the field `name`.
    fn is_presence_getter(self, value: ValueId, path: Path) -> bool {
        let tested = self.path(value).original();
        match (tested.steps.last(), path.steps.last()) {
            (Some(Step::Named(getter)), Some(Step::Named(field))) => {
                tested.parent() == path.parent() && getter.strip_prefix("has_") == Some(field)
            }
            _ => false,
        }
    }

    /// Whether a callee has checked the path whenever it returns with this outcome.
    fn callee_proves(self, call: EventId, outcome: Option<bool>, path: Path, depth: u8) -> bool {
        let Some((id, args)) = self.callee(call) else { return false };
        let Some(index) = args.iter().position(|&arg| self.is_owner(arg, path)) else {
            return false;
        };
        let (Some(callee), Some(depth)) = (self.analysis.function(id), depth.checked_sub(1)) else {
            return outcome.is_some();
        };
        let rest = &path.steps[self.path(args[index]).original().steps.len()..];
        let inner = Path { root: Root::Param(index as u32), steps: rest };
        if !callee
            .values
            .iter()
            .any(|value| value.path.root == inner.root && value.path.steps.len() <= rest.len())
        {
            return false;
        }
        callee.returns().all(|(exit, returned)| {
            let choices = callee.alternatives(returned);
            let single = choices.len() <= 1;
            choices.iter().all(|&value| {
                let known = match callee.values[value].kind {
                    ValueKind::Failure => Some(false),
                    ValueKind::Literal(Literal::Bool(truth)) => Some(truth),
                    _ => None,
                };
                let test = match (outcome, callee.output() == Ty::BOOL) {
                    (Some(true), true) => Some(Test::True),
                    (Some(false), true) => Some(Test::False),
                    (Some(true), false) => Some(Test::Present),
                    _ => None,
                };
                let at = if single { exit } else { callee.values[value].at };
                let proves = |event| callee.proves(event, inner, depth);
                known.zip(outcome).is_some_and(|(known, outcome)| known != outcome)
                    || test.is_some_and(|test| callee.implies(value, test, inner, depth))
                    || proves(at)
                    || callee.always_passes(at, proves)
            })
        })
    }

    /// An earlier pass over a collection may have checked, or filtered by, this field of each element.
    fn checks_all_elements(self, event: EventId, path: Path) -> bool {
        let is_element = path.steps.iter().any(|step| matches!(step, Step::Element(_)));
        is_element
            && self.tests_of_field(path).any(|(test, other)| {
                let is_any = self
                    .exprs_around(self.values[test].expr)
                    .find_map(|(expr, _)| self.method(expr).filter(|call| call.name == "any"));
                let negated = self.values.iter().any(|value| value.kind == ValueKind::Not(test));
                other != path
                    && other.with_keys(|_| Key::Any).steps.contains(&Step::Element(Key::Any))
                    && self.values[test].at <= event
                    && (is_any.is_none() || negated)
            })
    }

    /// The values that test the last field of a path, of any owner, and the path that each tests.
    pub fn tests_of_field(self, path: Path) -> impl Iterator<Item = (ValueId, Path)> {
        let explicit =
            self.flow.values.iter().enumerate().filter_map(|(index, value)| match value.kind {
                ValueKind::Present { of, .. } => Some((ValueId::new(index), of)),
                _ => None,
            });
        let matched = self.flow.live_events().filter_map(|(_, event)| match event.kind {
            EventKind::Assume { value, test: Test::Present } => Some((value, value)),
            _ => None,
        });
        let defaulted = self.exprs().filter_map(move |(expr, _)| {
            let call = self.method(expr).filter(|call| {
                ["unwrap_or", "map_or", "ok_or"].iter().any(|prefix| call.name.starts_with(prefix))
            })?;
            Some((self.value_of(expr), self.value_of(call.receiver)))
        });
        let tests = explicit
            .chain(matched)
            .chain(defaulted)
            .map(move |(test, of)| (test, self.path(of).original()));
        tests.filter(move |(_, tested)| tested.steps.last() == path.steps.last())
    }

    /// Whether some field on the path is only ever given values in which the rest was checked.
    fn is_validated_on_construction(self, path: Path) -> bool {
        path.steps.iter().enumerate().any(|(index, step)| {
            let Step::Field { id, .. } = *step else { return false };
            let owner = &self.program.adts[self.program.fields[id].adt];
            let is_open = self.program.fields[id].syntax.visibility == Visibility::Public;
            if owner.origin.is_some()
                || owner.derives("Deserialize")
                || owner.derives("Default")
                || is_open && index + 1 == path.steps.len()
            {
                return false;
            }
            let rest = &path.steps[index + 1..];
            let mut stored = self.analysis.stored_values(id).take(MAX_CALLERS).peekable();
            stored.peek().is_some()
                && stored.all(|(function, event, value)| {
                    let given = rest.iter().fold(function.path(value).original(), |path, &step| {
                        function.project(path, step)
                    });
                    match function.values[value].kind {
                        ValueKind::Failure => !rest.is_empty(),
                        ValueKind::Wrap(_) if rest.is_empty() => true,
                        _ => {
                            given.last_field() == Some(id) && rest.is_empty()
                                || !rest.is_empty() && function.is_built_with(given, 1)
                                || function.checked_here(event, given, 1)
                                || function.returns().all(|(exit, result)| {
                                    let own = rest
                                        .iter()
                                        .fold(function.path(result).push(*step), |path, &step| {
                                            path.push(step)
                                        });
                                    function.values[result].kind == ValueKind::Failure
                                        || function.checked_here(exit, own, 1)
                                })
                        }
                    }
                })
        })
    }
}
