//! Calls of what the model table describes.

use super::row_call::RowCall;
use super::thunks::Work;
use super::{Builder, Scope, Values};
use crate::flow::{
    Callee, EventKind, Guard, Implied, Life, LoopForm, Path, Root, Step, Test, Timing, ValueId,
    ValueKind,
};
use crate::models::{Actions, Class, LockKind, Mode, names};
use crate::syntax::ExprKind;
use crate::types::{Head, Ty};

impl<'b> Builder<'b, '_> {
    pub(super) fn apply(&mut self, mut call: RowCall<'b>) -> ValueId {
        if self.waits_for_await(&call) {
            return self.thunk(Ty::model(self.defs.known.future, &[]), Work::Acquire(call));
        }
        if let Some(attempt) = self.timed_future(&call) {
            return attempt;
        }
        if call.row.actions.contains(Actions::CATCHES) && self.is_future(call.arg(0)) {
            let caught =
                self.thunk(Ty::model(self.defs.known.future, &[]), Work::Caught(call.arg(0)));
            self.owners.inherit(caught, &[call.arg(0)]);
            return caught;
        }
        if call.is_method && call.row.actions == Actions::DEFERS && self.is_future(call.arg(0)) {
            let future = call.arg(0);
            let adapted = self.thunk(Ty::model(self.defs.known.future, &[]), Work::Adapted(future));
            self.owners.inherit(adapted, &[future]);
            self.run_closures(&mut call);
            return adapted;
        }
        if call.name == names::INTO_ITER
            && let Some(iterator) = self.iterate_sharded_map(call.arg(0))
        {
            return iterator;
        }
        self.apply_now(call)
    }

    pub(super) fn apply_now(&mut self, mut call: RowCall<'b>) -> ValueId {
        if let Some(result) = self.call_described(&call) {
            return result;
        }
        let (row, actions) = (call.row, call.row.actions);
        if call.is_method {
            call.own = self.ty(call.arg(0));
        }
        if actions.contains(Actions::DROPS) {
            self.drop_explicitly(call.arg(0));
            return ValueId::NONE;
        }
        let mut observed = call.args.clone();
        if actions.contains(Actions::SECOND) && observed.len() > 1 {
            observed.swap(0, 1);
        }
        match row.locks {
            Some(mode) if actions.contains(Actions::CONVERTS) => self.convert(&mut call, mode),
            Some(mode) => observed[0] = self.lock(&mut call, mode),
            None => {}
        }
        if actions.intersects(Actions::OBSERVED) {
            let args = self.list(&observed);
            let callee = Callee::Modelled(call.name, actions);
            call.event = Some(self.emit(EventKind::Call { callee, args, result: ValueId::NONE }));
        }
        if actions.contains(Actions::GROWS) {
            self.learn_element(&call);
            self.expect_closure(call.arg(call.args.len().saturating_sub(1)), self.ty(call.arg(0)));
        }
        if actions.contains(Actions::ONCE) && call.is_method {
            self.imply(Implied::Initialize, call.arg(0));
        }
        if actions.contains(Actions::DETACHES) {
            self.detach(call.arg(0));
        }
        self.follow_list(&call);
        let is_postponed = self.is_postponed(&call);
        if !is_postponed {
            self.advance_arguments(&call);
        }
        self.run_closures(&mut call);
        let result = match &row.result {
            Some(term) => self.term(term, &call),
            None => self.unknown_result(Ty::UNKNOWN, &call),
        };
        if is_postponed {
            self.pass_stages_on(&call.args, result);
        }
        self.drop_removed(&call, result);
        self.hand_over(&call, result);
        self.watch_result(&call, result);
        self.note_error(&call, result);
        self.note_row_result(&call, result);
        for event in [call.event, call.spawn].into_iter().flatten() {
            self.flow.events[event].kind.set_result(result);
        }
        match actions.contains(Actions::EXITS) {
            true => self.diverge(),
            false => self.with_joined_futures(&call, result),
        }
    }

    /// Takes the lock, and returns what the call acts on: its data, or a channel itself.
    fn lock(&mut self, call: &mut RowCall<'b>, mode: Mode) -> ValueId {
        let actions = call.row.actions;
        let lock = self.fully_deref(call.arg(0));
        let (kind, is_of_channel) = match self.ty(lock).class() {
            Class::Lock(kind) => (kind, false),
            Class::Sender => (LockKind::Blocking, true),
            _ if let Some(kind) = call.row.described => (kind, false),
            _ => return lock,
        };
        let key = if actions.contains(Actions::KEYED) { Some(self.key(call.arg(1))) } else { None };
        let tried = actions.contains(Actions::TRIES);
        let guard = Guard {
            key,
            tried,
            is_of_channel,
            is_awaited: actions.contains(Actions::ASYNC),
            is_described: call.row.described.is_some(),
            ..Guard::new(self.path(lock), kind, mode, self.expr)
        };
        let guard = self.acquire(guard, actions.contains(Actions::LAZY));
        let (ty, path) = (self.ty(lock), self.path(lock).push(Step::Data));
        let data = self.part(lock, if kind == LockKind::Sharded { ty } else { ty.arg(0) }, path);
        let value = &mut self.flow.values[data];
        (value.guard, value.unbound) = (Some(guard), false);
        let target = if kind == LockKind::Sharded {
            self.element(data, key.and(Some(call.arg(1))))
        } else {
            data
        };
        call.guard =
            self.view(target, Ty::model(self.defs.models.guard(kind, mode), &[self.ty(target)]));
        self.flow.values[call.guard].guard = Some(guard);
        self.owners.give(call.guard, &[guard]);
        if is_of_channel { lock } else { data }
    }

    /// Comparing a `RefCell`, or printing a sharded map, reads it for a moment.
    pub(super) fn peek(&mut self, value: ValueId, kind: LockKind) {
        if self.ty(value).pointee().class() == Class::Lock(kind) {
            self.acquire_briefly(Guard::new(self.path(value), kind, Mode::Read, self.expr));
        }
    }

    /// Replaces a guard by one of another mode, or adds one beside a guard that is only borrowed.
    /// Upgrading waits like any acquisition.
    fn convert(&mut self, call: &mut RowCall<'b>, mode: Mode) {
        let old = call.arg(0);
        let borrows = call.row.actions.contains(Actions::BORROWS);
        let owned = self.owners.guards_of(old).first().copied();
        let held = if borrows { owned.or(self.flow.values[old].guard) } else { owned };
        let Some(id) = held else { return };
        let previous = self.flow.guards[id];
        if borrows {
            self.state.set_dormant(&[id], true);
        } else {
            self.release(old);
        }
        let guard = Guard {
            key: previous.key,
            upgrades: mode == Mode::Write,
            tried: call.row.actions.contains(Actions::TRIES),
            ..Guard::new(previous.lock, previous.kind, mode, self.expr)
        };
        let guard = if mode == Mode::Write {
            self.acquire(guard, false)
        } else {
            self.hold(Guard { event: previous.event, ..guard }, self.temporary, false)
        };
        self.state.set_dormant(&[id], false);
        let family = self.defs.models.guard(previous.kind, mode);
        let new = self.view(old, Ty::model(family, self.ty(old).without_refs().args()));
        self.flow.values[new].guard = Some(guard);
        self.owners.give(new, &[guard]);
        if borrows { call.guard = new } else { call.args[0] = new }
    }

    /// `Vec::new()` gets its element type from the first thing put into it.
    fn learn_element(&mut self, call: &RowCall<'b>) {
        let (collection, ty) = (call.arg(0), self.ty(call.arg(0)));
        let (Head::Model(family), Some(&added)) = (ty.head(), call.args.last()) else { return };
        let has_elements = family.class.is_collection() && family != self.defs.known.string;
        if has_elements && ty.element().is_unknown() && names::ADD_ONE_ELEMENT.contains(&call.name)
        {
            self.flow.values[collection].ty = match family.class {
                Class::Map => Ty::model(family, &[self.ty(call.arg(1)), self.ty(added)]),
                _ => Ty::model(family, &[self.ty(added)]),
            };
        }
    }

    fn run_closures(&mut self, call: &mut RowCall<'b>) {
        let actions = call.row.actions;
        if !call.row.runs_closure && !names::runs_its_closure(&call.name) {
            return;
        }
        let skips_receiver =
            call.is_method && !actions.intersects(Actions::RETRIES | Actions::CATCHES);
        let args = call.args.iter().copied().skip(skips_receiver.into());
        let closures: Values = args.filter(|&arg| self.is_runnable(arg)).collect();
        let Some((&closure, others)) = closures.split_last() else { return };
        let defers = actions.contains(Actions::DEFERS);
        let (now, later) = others.split_at(if defers { 0 } else { others.len() });
        for &other in now {
            match self.ty(call.arg(0)).class() {
                // The first closure of `map_or_else` is for the lack of a value.
                Class::Option => self.run_if(call.arg(0), Test::Absent, other, &[]),
                _ => self.run_with(other, &[], Timing::Maybe),
            };
        }
        let given: Values = call.row.passes.iter().map(|term| self.term(term, call)).collect();
        for &other in later {
            self.run_with(other, &given, Timing::Deferred);
        }
        match self.flow.values[call.arg(0)].guard {
            Some(guard) if actions.contains(Actions::UNLOCKS) => {
                self.state.set_dormant(&[guard], true);
                call.ran = self.run_closure_of_row(call, closure, &given);
                // The lock is taken back while any guard that the closure returned is alive.
                if self.owners.owns_any(call.ran) {
                    let Guard { lock, kind, mode, .. } = self.flow.guards[guard];
                    self.acquire_briefly(Guard::new(lock, kind, mode, self.expr));
                }
                self.state.set_dormant(&[guard], false);
            }
            _ => call.ran = self.run_closure_of_row(call, closure, &given),
        }
        // Whatever comes out of a filter has passed it.
        if actions.contains(Actions::FILTERS) {
            let test =
                if self.ty(call.ran).class() == Class::Option { Test::Present } else { Test::True };
            let event = self.emit(EventKind::Assume { value: call.ran, test });
            self.flow.notes.filters.push(event);
        }
    }

    fn run_closure_of_row(
        &mut self,
        call: &mut RowCall<'b>,
        closure: ValueId,
        args: &[ValueId],
    ) -> ValueId {
        let actions = call.row.actions;
        if actions.contains(Actions::EACH) {
            self.run_for_listed(call, closure, args);
        }
        if actions.contains(Actions::EACH) && self.is_postponed(call) {
            return self.run_postponed(call.arg(0), closure, args);
        }
        if actions.contains(Actions::EACH) {
            return self.run_repeatedly(LoopForm::Each, closure, args, Some(call.arg(0)));
        }
        if actions.intersects(Actions::FALLS_BACK | Actions::IF_TRUE) {
            let test = if actions.contains(Actions::IF_TRUE) { Test::True } else { Test::Absent };
            return self.run_if(call.arg(0), test, closure, args);
        }
        if actions.contains(Actions::SPAWNS) {
            let is_managed = actions.contains(Actions::SCOPED)
                || actions.contains(Actions::HOSTS) && self.is_made_in_this_region(call.arg(0));
            let (event, result) = self.spawn(closure, args, is_managed);
            call.spawn = Some(event);
            return result;
        }
        if call.row.described.is_some() {
            return self.run_under_lock(call, closure, args);
        }
        if actions.contains(Actions::DEFERS | Actions::CALLS) && self.is_driven_in_place() {
            return self.run_with(closure, args, Timing::Maybe);
        }
        let timings = [
            (Actions::ONCE, Timing::Once),
            (Actions::CATCHES, Timing::Catch),
            (Actions::RETRIES, Timing::Retry),
            (Actions::DEFERS, Timing::Deferred),
            (Actions::CALLS, Timing::Now),
        ];
        let timing = timings.into_iter().find(|(action, _)| actions.contains(*action));
        if actions.contains(Actions::ONCE) && call.is_method {
            return self.fill_once_cell(call.arg(0), closure);
        }
        self.run_with(closure, args, timing.map_or(Timing::Maybe, |(_, timing)| timing))
    }

    /// Whether the chain of calls that is being evaluated ends in `.await` or `block_on`.
    fn is_driven_in_place(&self) -> bool {
        let mut inner = self.expr;
        for (outer, kind) in self.body.exprs_around(self.expr) {
            match kind {
                ExprKind::Await(_) => return true,
                ExprKind::Method(call) if call.receiver == inner => inner = outer,
                ExprKind::Method(call) => return call.name == names::BLOCK_ON,
                ExprKind::Call { callee, .. } => {
                    let ExprKind::Path(path) = self.body.kind(*callee) else { return false };
                    return path.name() == names::BLOCK_ON;
                }
                _ => return false,
            }
        }
        false
    }

    fn run_if(
        &mut self,
        tested: ValueId,
        test: Test,
        closure: ValueId,
        args: &[ValueId],
    ) -> ValueId {
        let mut never_returns = false;
        let result = self.skippable(closure, args, |this| {
            this.assume(tested, test);
            let result = this.run(closure, args);
            never_returns = this.state.tail.is_none();
            result
        });
        if never_returns && test == Test::Absent {
            self.assume(tested, Test::Present);
        }
        result
    }

    /// The task no longer ends with its handle.
    fn detach(&mut self, task: ValueId) {
        let Path { root: Root::Fresh(task), steps: [] } = self.path(task) else { return };
        let spawn = self.flow.values[task].at;
        if let EventKind::Spawn { handle, managed, .. } = &mut self.flow.events[spawn].kind
            && *handle == task
        {
            *managed = false;
        }
    }

    /// Whether a row made the value, in the same round of any loop around here.
    fn is_made_in_this_region(&self, value: ValueId) -> bool {
        let Path { root: Root::Fresh(root), steps: [] } = self.path(value) else { return false };
        let made = &self.flow.values[root];
        matches!(made.kind, ValueKind::Derived(_))
            && made.ty == self.ty(value)
            && self.flow.events[made.at].region == self.region
    }

    fn acquire_briefly(&mut self, guard: Guard) {
        let guard = self.acquire(guard, false);
        self.state.held.retain(|holding| holding.guard != guard);
    }

    pub(super) fn leak(&mut self, values: &[ValueId]) {
        for &value in values {
            self.forget_destructors(value);
            self.move_to(value, Scope { depth: 0, life: Life::Extended });
            self.owners.disown(value);
        }
    }

    /// Settles who owns the guards that went into the call.
    fn hand_over(&mut self, call: &RowCall<'b>, result: ValueId) {
        if self.owners.is_empty() {
            return;
        }
        let actions = call.row.actions;
        if actions.contains(Actions::LEAKS) {
            return self.leak(&call.args);
        }
        if self.gather(call) {
            return;
        }
        self.release_removed(call, result);
        let (receiver, ty) = (call.arg(0), self.ty(result));
        let borrows = actions.contains(Actions::BORROWS)
            || call.row.locks.is_some() && !actions.contains(Actions::CONVERTS);
        // An iterator keeps its locks, and so do items that are guards themselves.
        let keeps = ty.class() == Class::Iterator
            || self.types.has_guard(ty) && self.ty(receiver).class() == Class::Iterator;
        if keeps && !borrows {
            self.owners.inherit(result, &[receiver]);
        }
        for &arg in call.args.iter().skip(borrows.into()).chain([&call.guard, &call.ran]) {
            self.release_except(arg, result);
        }
        if result != receiver || !borrows || actions.contains(Actions::DRAINS) {
            self.consume(result);
        }
    }
}
