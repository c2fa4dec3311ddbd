//! Questions about where values come from.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{
    Callee, EventId, EventKind, Exit, Flow, Initializer, Key, ModelledCall, Path, RegionId, Root,
    Step, Value, ValueId, ValueKind,
};
use crate::base::{Symbol, spend};
use crate::defs::FieldId;
use crate::models::{Actions, names};
use crate::syntax::{BinaryOp, Literal};
use crate::types::Head;

impl Flow {
    /// The value that this one is a part, alias or copy of.
    pub fn source(&self, value: ValueId) -> Option<ValueId> {
        match self.values[value].kind {
            ValueKind::Part(of)
            | ValueKind::Clone(of)
            | ValueKind::Moved(of)
            | ValueKind::Wrap(of) => Some(of),
            _ => None,
        }
    }

    /// The value, its source, and so on.
    pub fn sources(&self, value: ValueId) -> impl Iterator<Item = ValueId> {
        std::iter::successors(Some(value), |&value| self.source(value)).inspect(|_| spend(1))
    }

    pub fn constant_name(&self, value: ValueId) -> Option<Symbol> {
        let index = self.constants.binary_search_by_key(&value, |(constant, _)| *constant).ok()?;
        Some(self.constants[index].1)
    }

    /// The place that a value is the length of.
    pub fn measured_by(&self, value: ValueId) -> Option<Path> {
        let ValueKind::Length(of) = self.values[self.first_source(value)].kind else { return None };
        Some(self.path(of).original())
    }

    /// The last of its sources.
    pub fn first_source(&self, value: ValueId) -> ValueId {
        self.sources(value).last().unwrap_or(value)
    }

    pub fn operands(&self, value: ValueId) -> SmallVec<[ValueId; 4]> {
        match self.values[value].kind {
            ValueKind::Call(event) => self.arguments(event).into(),
            ValueKind::Aggregate(list) | ValueKind::Either(list) | ValueKind::Derived(list) => {
                self.list(list).into()
            }
            ValueKind::Binary(_, a, b) | ValueKind::Repeat { value: a, count: b } => {
                [a, b][..].into()
            }
            ValueKind::Not(of)
            | ValueKind::Present { of, .. }
            | ValueKind::Length(of)
            | ValueKind::Position(of)
            | ValueKind::Range { end: of } => [of][..].into(),
            _ => self.source(value).into_iter().collect(),
        }
    }

    /// The first value that `found` accepts among this one and all that it was computed from,
    /// looking only into those that `enters` accepts.
    pub fn find_input(
        &self,
        value: ValueId,
        mut found: impl FnMut(ValueId) -> bool,
        mut enters: impl FnMut(ValueId) -> bool,
    ) -> Option<ValueId> {
        let mut seen = FxHashSet::default();
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            spend(4);
            if !seen.insert(value) {
                continue;
            }
            if found(value) {
                return Some(value);
            }
            if enters(value) {
                pending.extend(self.operands(value).into_iter().rev());
            }
        }
        None
    }

    pub fn depends_on(&self, value: ValueId, found: impl FnMut(ValueId) -> bool) -> bool {
        self.find_input(value, found, |_| true).is_some()
    }

    /// The values that this one may be, with `if` and `match` taken apart.
    pub fn alternatives(&self, value: ValueId) -> SmallVec<[ValueId; 2]> {
        let mut all = SmallVec::new();
        let is_choice = |value: ValueId| matches!(self.values[value].kind, ValueKind::Either(_));
        let collect = |value| {
            if !is_choice(value) {
                all.push(value);
            }
            false
        };
        self.find_input(value, collect, is_choice);
        all
    }

    /// The value and all that it carries: payloads, fields and alternatives.
    pub fn contents(&self, value: ValueId) -> SmallVec<[ValueId; 4]> {
        let mut all = SmallVec::new();
        let collect = |value| {
            all.push(value);
            false
        };
        self.find_input(value, collect, |value| {
            matches!(
                self.values[value].kind,
                ValueKind::Either(_) | ValueKind::Aggregate(_) | ValueKind::Wrap(_)
            )
        });
        all
    }

    /// The values at which the compiler loses sight of a borrow: casts, `as_ptr`, `transmute`.
    pub fn unbindings(&self) -> impl Iterator<Item = ValueId> {
        (0..self.values.len()).map(ValueId::new).filter(|&value| match self.values[value] {
            Value { unbound: true, kind: ValueKind::Part(of), .. } => !self.values[of].unbound,
            _ => false,
        })
    }

    /// For what a local holds at the start of a round: what it had before the loop, and what the
    /// round before has left in it.
    pub fn values_of_earlier_rounds(&self, value: ValueId) -> Option<Vec<ValueId>> {
        let ValueKind::Derived(inputs) = self.values[value].kind else { return None };
        let &[first] = self.list(inputs) else { return None };
        let &(_, last) = self.carried.iter().find(|(start, _)| *start == value)?;
        let later = self.alternatives(last).into_iter().filter(|&it| it != value);
        Some(self.alternatives(first).into_iter().chain(later).collect())
    }

    /// Each `return` of the function itself, the tail included.
    pub fn returns(&self) -> impl Iterator<Item = (EventId, ValueId)> {
        self.live_events().filter_map(|(id, event)| match event.kind {
            EventKind::Exit { kind: Exit::Return, value } if self.frame(id) == RegionId::BODY => {
                Some((id, value))
            }
            _ => None,
        })
    }

    /// Whether an event is a `return` or a `?` of the function itself, and not of a closure.
    pub fn leaves_body(&self, event: EventId) -> bool {
        matches!(self.events[event].kind, EventKind::Exit { kind: Exit::Return | Exit::Try, .. })
            && self.frame(event) == RegionId::BODY
    }

    /// Each plain assignment to a place, with its value.
    pub fn assignments_to(&self, place: Path) -> impl Iterator<Item = (EventId, ValueId)> {
        self.live_events().filter_map(move |(event, details)| match details.kind {
            EventKind::Assign { target, value, compound: false } if self.path(target) == place => {
                Some((event, value))
            }
            _ => None,
        })
    }

    /// What callers get: each value that is returned, and what a returned future gives in the end.
    pub fn given_to_callers(&self) -> impl Iterator<Item = ValueId> {
        let yielded = self.returned_futures.iter().map(|&(_, result)| result);
        self.returns().map(|(_, result)| result).chain(yielded)
    }

    pub fn comes_before_every_return(&self, event: EventId) -> bool {
        self.returns().all(|(exit, _)| self.dominates(event, exit))
    }

    /// The same key for every reading of one variable or field.
    pub fn key(&self, value: ValueId) -> Key {
        let path = self.path(value).original();
        match (self.values[self.first_source(value)].kind, path.root) {
            (ValueKind::Literal(Literal::Int(number)), _) => Key::Constant(number),
            (_, Root::Param(index)) if path.steps.is_empty() => Key::Param(index),
            (_, Root::Fresh(root)) if path.steps.is_empty() => Key::Value(root),
            _ => Key::Value(self.keys.get(&path).copied().unwrap_or(value)),
        }
    }

    /// The element that a path ends in, if that is told by itself, as the item of a loop is. Any
    /// other is told by its index or key.
    pub fn item_at(&self, element: Path) -> Option<ValueId> {
        let &Step::Element(Key::Value(key)) = element.steps.last()? else { return None };
        (self.path(key).original() == element).then_some(key)
    }

    /// One step further, through any alias that is known to be stored there.
    pub fn project(&self, path: Path, step: Step) -> Path {
        if self.aliases.is_empty() {
            return path.push(step);
        }
        let mut alias = self.aliases.get(&(path, step));
        // A copy has the handles of its original.
        if alias.is_none() && matches!(step, Step::Field { shared: true, .. }) && path.is_copy() {
            alias = self.aliases.get(&(path.original(), step));
        }
        alias.copied().unwrap_or_else(|| path.push(step))
    }

    pub fn project_all(&self, path: Path, steps: &[Step]) -> Path {
        steps.iter().fold(path, |path, &step| self.project(path, step))
    }

    /// What the steps lead to from each value that the body returns, other than a failure.
    pub fn paths_in_results(&self, steps: &[Step]) -> impl Iterator<Item = Path> {
        let results = self.returns().flat_map(|(_, value)| self.alternatives(value));
        let successes = results.filter(|&it| self.values[it].kind != ValueKind::Failure);
        successes.map(move |result| self.project_all(self.path(result), steps))
    }

    pub(super) fn add_alias(&mut self, owner: Path, step: Step, alias: Path) {
        self.roots_with_aliases.insert(owner.root);
        self.aliases.insert((owner, step), alias);
    }

    /// A callee's key, in terms of this body.
    pub fn rebase_key(&self, key: Key, args: &[ValueId]) -> Key {
        match key {
            Key::Param(index) => args.get(index as usize).map_or(Key::Any, |&arg| self.key(arg)),
            Key::Constant(_) => key,
            Key::Value(_) | Key::Any => Key::Any,
        }
    }

    /// A callee's path, in terms of this body.
    pub fn rebase(&self, path: Path, args: &[ValueId]) -> Path {
        let base = match path.root {
            Root::Param(index) => {
                args.get(index as usize).map_or(Path::UNKNOWN, |&arg| self.path(arg))
            }
            Root::Static(_) => Path::new(path.root),
            Root::Fresh(_) | Root::Unknown => Path::UNKNOWN,
        };
        let path = path.with_keys(|key| self.rebase_key(key, args));
        if base.steps.is_empty() && self.aliases.is_empty() {
            return Path { root: base.root, steps: path.steps };
        }
        // Going step by step interns every prefix.
        if !self.roots_with_aliases.contains(&base.root) {
            return base.join(path.steps);
        }
        self.project_all(base, path.steps)
    }

    /// The fields that the literal which built a value names.
    pub fn initializers_of(&self, built: ValueId) -> impl Iterator<Item = &Initializer> {
        spend(self.initializers.len());
        self.initializers.iter().filter(move |given| match self.events[given.event].kind {
            EventKind::Build { value, .. } => value == built,
            _ => false,
        })
    }

    pub fn initializer(&self, built: ValueId, field: FieldId) -> Option<ValueId> {
        Some(self.initializers_of(built).find(|given| given.field == field)?.value)
    }

    /// Whether the path starts at something that this body built.
    pub fn is_made_here(&self, path: Path) -> bool {
        let Root::Fresh(root) = path.root else { return false };
        match self.values[root].kind {
            ValueKind::Aggregate(_) | ValueKind::Repeat { .. } => true,
            ValueKind::Wrap(_) => {
                !self.ty(root).class().is_collection() && !self.ty(root).is_unknown()
            }
            // A lock itself, and no handle: a concurrent map that is cloned or made with a size.
            ValueKind::Derived(_) if self.ty(root).class().is_lock() => true,
            ValueKind::Derived(operands) => {
                self.list(operands).is_empty() && matches!(self.ty(root).head(), Head::Model(_))
            }
            ValueKind::Call(_) if self.producer(root, Actions::RESERVES).is_some() => true,
            ValueKind::Call(event) => match self.events[event].kind {
                EventKind::Call { callee: Callee::Unknown(name, _), .. } => {
                    names::PLAIN_CONSTRUCTORS.contains(&name)
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether a call inserts at the front, which is in range for a buffer of any length.
    pub fn inserts_at_front(&self, call: ModelledCall<'_>) -> bool {
        let is_zero =
            |&index: &ValueId| self.values[index].kind == ValueKind::Literal(Literal::Int(0));
        call.actions.contains(Actions::GROWS) && call.args.get(1).is_some_and(is_zero)
    }

    /// The load of the same place that a store's value, or the decision to store, came from.
    pub fn load_behind(&self, store: EventId) -> Option<EventId> {
        let store = self.modelled(store)?;
        let path = self.path(store.target);
        let load = |input| {
            self.producer(input, Actions::LOADS).filter(|call| self.path(call.target) == path)
        };
        let stored = *store.args.get(1)?;
        let from = |value| self.find_input(value, |input| load(input).is_some(), |_| true);
        // `if new > old { store(new) }` keeps a maximum.
        let is_maximum = |test: &ValueId| match self.values[*test].kind {
            ValueKind::Binary(BinaryOp::Order(_), a, b) => a == stored || b == stored,
            _ => false,
        };
        let compared = || {
            if matches!(self.values[stored].kind, ValueKind::Literal(_)) {
                return None;
            }
            let tests = self.conditions(store.event);
            from(tests.map(|(_, value, _)| value).find(is_maximum)?)
        };
        Some(load(from(stored).or_else(compared)?)?.event)
    }

    /// Whether a value is the result of this call, or the payload that the call put into it.
    pub fn is_from(&self, value: ValueId, call: ModelledCall<'_>) -> bool {
        value == call.result || self.values[value].kind == ValueKind::Call(call.event)
    }

    /// Whether a value is the option or result by which such a call says if it succeeded.
    pub fn is_verdict_of(&self, value: ValueId, actions: Actions) -> bool {
        let is_wrap = |value: &ValueId| matches!(self.values[*value].kind, ValueKind::Wrap(_));
        let payload = self.sources(value).find(|value| !is_wrap(value));
        is_wrap(&value) && payload.is_some_and(|payload| self.producer(payload, actions).is_some())
    }

    /// The modelled call that does any of `actions` and whose result this value is.
    pub fn producer(&self, value: ValueId, actions: Actions) -> Option<ModelledCall<'_>> {
        let call = match self.values[value].kind {
            ValueKind::Call(event) => self.modelled(event),
            _ => self.modelled(self.values[value].at).filter(|call| call.result == value),
        };
        call.filter(|call| call.actions.intersects(actions))
    }
}
