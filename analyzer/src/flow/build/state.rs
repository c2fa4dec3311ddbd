//! What is known at one point of a body, and how branches join.

use smallvec::SmallVec;

use super::Builder;
use crate::base::{Symbol, limits};
use crate::flow::{
    Answers, Callee, Condition, EventId, EventKind, GuardId, Life, Path, Root, Test, ValueId,
    ValueKind,
};
use crate::models::names;
use crate::syntax::{ExprId, ExprKind, Literal, LocalId};
use crate::types::{Head, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scope {
    pub depth: u32,
    pub life: Life,
}

/// A guard that may be alive, and who will drop it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Holding {
    pub guard: GuardId,
    pub scope: Scope,
    /// It is alive only if this holds.
    pub only_if: Condition,
    pub cfg: Option<Symbol>,
    /// An iterator that has locked nothing yet.
    pub dormant: bool,
}

impl Holding {
    pub fn is_like(&self, other: &Holding) -> bool {
        self.guard == other.guard && self.scope.depth == other.scope.depth
    }
}

/// A local that two branches leave with different values: its value in each, and after them.
pub(super) type Choice = ([ValueId; 2], ValueId);

#[derive(Clone, Default)]
pub(super) struct State {
    /// `None` where control cannot get.
    pub tail: Option<EventId>,
    pub held: Vec<Holding>,
    /// The locals in scope that are assigned somewhere, ordered by id.
    pub variables: SmallVec<[(LocalId, ValueId); 2]>,
}

impl State {
    fn variable(&self, local: LocalId) -> Option<ValueId> {
        let index = self.variables.binary_search_by_key(&local, |(id, _)| *id).ok()?;
        Some(self.variables[index].1)
    }

    fn set_variable(&mut self, local: LocalId, value: ValueId) {
        match self.variables.binary_search_by_key(&local, |(id, _)| *id) {
            Ok(index) => self.variables[index].1 = value,
            Err(index) if limits::VARIABLES.has_room(self.variables.len()) => {
                self.variables.insert(index, (local, value))
            }
            Err(_) => {}
        }
    }

    pub fn set_dormant(&mut self, guards: &[GuardId], dormant: bool) {
        for holding in self.held.iter_mut().filter(|holding| guards.contains(&holding.guard)) {
            holding.dormant = dormant;
        }
    }
}

impl Builder<'_, '_> {
    pub(super) fn read_local(&mut self, local: LocalId) -> ValueId {
        match self.state.variable(local).unwrap_or(self.locals[local.index()].0) {
            ValueId::NONE => self.derived(Ty::UNKNOWN, &[]),
            value => value,
        }
    }

    pub(super) fn write_local(&mut self, local: LocalId, value: ValueId) {
        self.locals[local.index()].0 = value;
        if self.body.locals[local].mutable {
            self.flow.notes.changeable.insert(value);
        }
        if !self.body.locals[local].assignments.is_empty() {
            self.state.set_variable(local, value);
        }
    }

    /// Forgets the value of each local that the loop assigns. Gives what stands for each now.
    pub(super) fn forget_assigned_in(&mut self, looping: ExprId) -> Vec<(LocalId, ValueId)> {
        let mut forgotten = Vec::new();
        for (local, value) in self.state.variables.clone() {
            // Expressions are numbered so that those of the loop come right before it.
            let assignments = &self.body.locals[local].assignments;
            let latest = assignments[..assignments.partition_point(|at| *at < looping)].last();
            if !latest.is_some_and(|&at| self.body.contains(looping, at)) {
                continue;
            }
            if self.owners.owns_any(value) || self.is_only_operated_on(local, value) {
                self.flow.notes.unreadable.insert(value);
            } else {
                let unknown = self.derived(self.ty(value), &[value]);
                self.write_local(local, unknown);
                forgotten.push((local, unknown));
            }
        }
        forgotten
    }

    pub(super) fn note_carried(&mut self, forgotten: &[(LocalId, ValueId)], round_end: &State) {
        for &(local, start) in forgotten {
            if let Some(end) = round_end.variable(local) {
                self.flow.carried.push((start, end));
            }
        }
    }

    /// `+=` on one of the project's types is a method call, and leaves the value in its place.
    fn is_only_operated_on(&self, local: LocalId, value: ValueId) -> bool {
        let is_compound =
            |&at: &ExprId| matches!(self.body.kind(at), ExprKind::Assign { compound: true, .. });
        self.ty(value).adt().is_some()
            && self.body.locals[local].assignments.iter().all(is_compound)
    }

    pub(super) fn take_state(&mut self) -> State {
        std::mem::take(&mut self.state)
    }

    /// Continues from where either the current path or `other` ended.
    pub(super) fn join(&mut self, other: State) {
        let current = self.take_state();
        self.state = self.merged(current, other);
    }

    pub(super) fn merged(&mut self, mut a: State, b: State) -> State {
        let (Some(first), Some(second)) = (a.tail, b.tail) else {
            return if a.tail.is_some() { a } else { b };
        };
        let fork = self.dominators.common(first, second);
        let join = match first == second {
            true => first,
            false => self.record_after(EventKind::Join, [a.tail, b.tail], Some(fork)),
        };
        let mut choices = SmallVec::<[Choice; 2]>::new();
        if a.variables != b.variables {
            let current = self.state.tail.replace(join);
            for &(local, value) in &b.variables {
                match a.variable(local) {
                    Some(own) if own == value => {}
                    Some(own) => {
                        let merged = self.either(&[own, value]);
                        a.set_variable(local, merged);
                        choices.push(([own, value], merged));
                    }
                    None => a.set_variable(local, value),
                }
            }
            self.state.tail = current;
        }
        if a.held != b.held {
            a.held = self.merged_guards([&a, &b], (fork, join), &choices);
        }
        a.tail = Some(join);
        a
    }

    pub(super) fn assume(&mut self, value: ValueId, test: Test) {
        self.assume_one_of(value, test, &[]);
    }

    /// For a pattern, `cases` says what it has found.
    pub(super) fn assume_one_of(
        &mut self,
        value: ValueId,
        test: Test,
        cases: &[(ValueId, Answers)],
    ) {
        if !self.state.held.is_empty()
            && let Some((tested, is_present)) = self.flow.outcome(value, test)
        {
            // A copy of the payload is missing only if the original is.
            let flow = &self.flow;
            let is_plain = |it: &ValueId| !flow.notes.unreadable.contains(it);
            let original = flow.with_same_outcome(tested).take_while(is_plain).skip(1).last();
            let original = if is_present { None } else { original };
            let through_refs = std::iter::once(tested).chain(original).flat_map(|it| {
                flow.sources(it).take_while(move |&v| flow.path(v) == flow.path(it))
            });
            for source in through_refs.collect::<super::Values>() {
                match self.ty(source).class().wraps() {
                    true if is_present => self.assume_moved_into(source),
                    true => self.release(source),
                    false => {}
                }
            }
        }
        let is_impossible = self.is_ruled_out(value, test);
        let event = self.emit(EventKind::Assume { value, test });
        self.flow.notes.patterns.extend(cases.iter().map(|&(of, answers)| (event, of, answers)));
        self.narrow_guards(event);
        if is_impossible {
            self.state.tail = None;
        }
    }

    /// Whether an earlier branch on this very local went the other way.
    fn is_ruled_out(&self, value: ValueId, test: Test) -> bool {
        let contrary = match test {
            Test::True => Test::False,
            Test::False => Test::True,
            _ => return false,
        };
        let (ExprKind::Local(local), Some(tail)) = (self.body.kind(self.expr), self.state.tail)
        else {
            return false;
        };
        let earlier = self.flow.conditions(tail).map(|(event, ..)| event);
        !self.body.locals[*local].mutable
            && std::iter::once(tail).chain(earlier).any(|event| {
                self.flow.events[event].kind == EventKind::Assume { value, test: contrary }
                    && !self.flow.is_filter(event)
            })
    }

    fn assume_moved_into(&mut self, value: ValueId) {
        for guard in self.owners.guards_of(value) {
            let stale = self.left_behind(guard, value);
            self.state.held.retain(|holding| Some(*holding) != stale);
        }
    }

    fn is_out_of_poison_error(&self, value: ValueId) -> bool {
        let ValueKind::Call(call) = self.flow.values[value].kind else { return false };
        matches!(self.flow.events[call].kind,
            EventKind::Call { callee: Callee::Unknown(name, _), .. } if name == names::INTO_INNER)
    }

    /// A value that is any one of these.
    pub(super) fn either(&mut self, values: &[ValueId]) -> ValueId {
        let real = |value: &ValueId| *value != ValueId::NONE && self.ty(*value) != Ty::NEVER;
        let values: super::Values = values.iter().copied().filter(real).collect();
        let first = match values[..] {
            [] => return ValueId::NONE,
            [first, ..] if values.iter().all(|value| *value == first) => return first,
            [first, ..] => first,
        };
        let ty = values.iter().fold(self.ty(first), |ty, &value| ty.or(self.ty(value)));
        // The other way to get a guard is out of a poison error, which is not followed.
        let counts = |value: &ValueId| {
            let is_guard = ty.class().is_guard()
                || matches!(ty.head(), Head::Param(_)) && self.is_out_of_poison_error(*value);
            // A text that is written out is in nobody's data.
            let has_no_place = matches!(
                self.flow.values[*value].kind,
                ValueKind::Failure | ValueKind::Literal(Literal::Str)
            );
            !(has_no_place || is_guard && self.ty(*value).is_unknown())
        };
        let mut successes = values.iter().copied().filter(counts);
        let main = successes.next().unwrap_or(first);
        let same = successes.all(|other| self.path(other) == self.path(main));
        let path = if same { self.path(main) } else { Path::new(Root::Fresh(self.next_value())) };
        let operands = self.list(&values);
        let value = self.value(ty, path, ValueKind::Either(operands));
        if same {
            self.borrow_from(value, main);
        } else if ty.payload().is_ptr() {
            self.flow.values[value].unbound = values.iter().any(|&it| self.flow.values[it].unbound);
        }
        if !same && ty.head() == (Head::Ref { mutable: true }) {
            self.note_lent_places(&values);
        }
        self.owners.inherit(value, &values);
        value
    }
}
