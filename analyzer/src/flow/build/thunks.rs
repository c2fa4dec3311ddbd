//! Closures, function names and futures, which are evaluated where they run.

use super::row_call::RowCall;
use super::state::State;
use super::{Builder, TargetKind, Values};
use crate::base::{Symbol, limits};
use crate::defs::FnId;
use crate::flow::{
    CallTarget, Callee, Event, EventId, EventKind, Exit, Life, LoopForm, Path, RegionId,
    RegionKind, Root, ThunkId, Timing, Unresolved, ValueId, ValueKind,
};
use crate::models::{Class, names};
use crate::syntax::{Closure, ExprId, NamePath};
use crate::types::{Head, Substitution, Ty};

#[derive(Clone)]
pub(super) enum Work<'b> {
    Closure(&'b Closure),
    Async(&'b Closure),
    Function(&'b NamePath),
    Call {
        callee: FnId,
        args: Values,
        known: Substitution,
        named: usize,
    },
    Acquire(RowCall<'b>),
    /// A future under a timeout.
    Timed(ValueId),
    /// A future whose panics are caught.
    Caught(ValueId),
    /// A future whose output goes on to a closure, as by `map_err`.
    Adapted(ValueId),
    /// The futures of a `join_all`.
    All(Values),
    /// A closure, and then the future that it gives.
    Awaited(ValueId),
}

pub(super) struct Thunk<'b> {
    pub work: Work<'b>,
    pub value: ValueId,
    /// The `Fn` type that it has been stored as.
    pub stored_as: Ty,
    pub expr: ExprId,
    pub region: RegionId,
    pub at: Option<EventId>,
    pub has_run: bool,
    pub is_running: bool,
}

impl Work<'_> {
    pub fn is_callable(&self) -> bool {
        matches!(self, Work::Closure(_) | Work::Function(_) | Work::Awaited(_))
    }
}

impl<'b> Builder<'b, '_> {
    pub(super) fn thunk(&mut self, ty: Ty, work: Work<'b>) -> ValueId {
        self.thunks.push(Thunk {
            work,
            value: self.next_value(),
            stored_as: Ty::UNKNOWN,
            expr: self.expr,
            region: self.region,
            at: self.state.tail,
            has_run: false,
            is_running: false,
        });
        self.fresh(ty, ValueKind::Thunk(ThunkId::new(self.thunks.len() - 1)))
    }

    pub(super) fn closure_value(&mut self, closure: &Closure, work: Work<'b>) -> ValueId {
        let value = self.thunk(Ty::UNKNOWN, work);
        if closure.is_move && !self.owners.is_empty() {
            let captured: Values =
                closure.captures.iter().map(|&local| self.read_local(local)).collect();
            self.owners.inherit(value, &captured);
            self.consume(value);
        } else if !self.destructors.is_empty() {
            self.forget_taken_captures(closure);
        }
        value
    }

    /// The thunk that a value is, also behind references and boxes.
    pub(super) fn thunk_of(&self, value: ValueId) -> Option<usize> {
        let Path { root: Root::Fresh(root), steps: [] } = self.path(value) else { return None };
        match (self.flow.values[root].kind, self.ty(value).class()) {
            (_, Class::Option | Class::Result | Class::Iterator) => None,
            (ValueKind::Thunk(id), _) => Some(id.index()),
            _ => None,
        }
    }

    /// The parameter that a value is, if that can be called or awaited.
    fn runnable_param(&self, value: ValueId) -> Option<u32> {
        match self.path(value).original() {
            Path { root: Root::Param(index), steps: [] }
                if can_run(self.ty(value).pointee().through_bound()) =>
            {
                Some(index)
            }
            _ => None,
        }
    }

    pub(super) fn is_runnable(&self, value: ValueId) -> bool {
        self.thunk_of(value).is_some() || self.runnable_param(value).is_some()
    }

    pub(super) fn is_borrowing_closure(&self, value: ValueId) -> bool {
        self.thunk_of(value).is_some_and(
            |index| matches!(self.thunks[index].work, Work::Closure(closure) if !closure.is_move),
        )
    }

    /// Runs a closure or future here.
    pub(super) fn run(&mut self, callable: ValueId, args: &[ValueId]) -> ValueId {
        if let Some(index) = self.thunk_of(callable) {
            return self.run_thunk(index, args);
        }
        let ty = self.ty(callable).pointee().through_bound();
        let output = match ty.args().last() {
            Some(&output) if can_run(ty) => output,
            _ => Ty::UNKNOWN,
        };
        let Some(param) = self.runnable_param(callable) else {
            let args: Values = std::iter::once(callable).chain(args.iter().copied()).collect();
            self.flow.counts.calls += 1;
            let (name, reason) = (Symbol::from(names::CALL_OPERATOR), Unresolved::StoredCallable);
            self.resolved(name, self.ty(callable), CallTarget::Unknown(reason));
            let callee = Callee::Unknown(name, reason);
            return self.call_unknown(callee, &args, output, 0);
        };
        for (index, &arg) in args.iter().enumerate() {
            self.move_to(
                arg,
                super::Scope { depth: self.temporary.depth, life: Life::Passed(index as u32) },
            );
        }
        let operands = self.list(args);
        let event = self.emit(EventKind::Invoke { param, args: operands, detours: self.detours });
        args.iter().for_each(|&arg| self.release(arg));
        self.fresh(output, ValueKind::Call(event))
    }

    /// A closure that has not run by the end of the body counts as one that runs later.
    fn has_room_to_run(&self, thunk: &Thunk<'_>) -> bool {
        let repeated = self.evaluations.saturating_sub(self.body.exprs.len());
        limits::CLOSURE_NESTING.has_room(self.nesting as usize)
            && limits::CLOSURE_DEPTH.has_room(self.eval_depth as usize)
            && (!thunk.has_run || limits::CLOSURE_RERUNS.has_room(repeated))
    }

    fn run_thunk(&mut self, index: usize, args: &[ValueId]) -> ValueId {
        // In `next = Box::new(move || next())` it calls what the variable held before, not itself.
        if self.thunks[index].is_running || !self.has_room_to_run(&self.thunks[index]) {
            return self.derived(Ty::UNKNOWN, args);
        }
        let thunk = &mut self.thunks[index];
        (thunk.has_run, thunk.is_running) = (true, true);
        let work = thunk.work.clone();
        let outer = std::mem::replace(&mut self.expr, thunk.expr);
        self.nesting += 1;
        let result = match work {
            Work::Closure(closure) | Work::Async(closure) => self.run_closure(closure, args),
            Work::Function(path) => {
                let named = path.last_type_args().first();
                let hint = named.map_or(Ty::UNKNOWN, |ty| self.types.lower(&self.type_scope, ty));
                self.call_path(path, args, hint)
            }
            Work::Call { callee, args, known, named } => {
                self.perform_call(callee, &args, known, named)
            }
            Work::Acquire(call) => self.apply_now(call),
            Work::Timed(future) => self.run_timed(future),
            Work::Caught(future) => {
                let output = self.run_with(future, &[], Timing::Catch);
                self.wrap(Ty::model(self.defs.known.result, &[self.ty(output)]), output)
            }
            Work::Adapted(future) => {
                let output = self.run(future, &[]);
                self.release(output);
                self.derived(Ty::UNKNOWN, &[output])
            }
            Work::All(futures) => self.run_joined(&futures),
            Work::Awaited(closure) => self.run_awaited(closure, args),
        };
        self.nesting -= 1;
        self.thunks[index].is_running = false;
        self.expr = outer;
        result
    }

    fn run_closure(&mut self, closure: &Closure, args: &[ValueId]) -> ValueId {
        self.in_region(RegionKind::Closure, |this| {
            this.push_target(TargetKind::Frame, None);
            let scope = this.open_temporary(closure.body);
            for (index, &pat) in closure.params.iter().enumerate() {
                let arg =
                    args.get(index).copied().unwrap_or_else(|| this.derived(Ty::UNKNOWN, &[]));
                this.bind(pat, arg, this.depth);
            }
            let result = this.eval_scoped(closure.body);
            this.close(scope, result);
            let Some(mut target) = this.targets.pop() else { return result };
            if this.state.tail.is_some() {
                target.results.push(result);
            }
            this.join(target.exits);
            let result = this.either(&target.results);
            // What a `?` leaves with is none of the results, so those do not say how it can end.
            let is_question_mark =
                |it: &Event| matches!(it.kind, EventKind::Exit { kind: Exit::Try, .. });
            let first = this.flow.regions[this.region].first.index();
            if result != ValueId::NONE && this.flow.events[first..].iter().any(is_question_mark) {
                this.flow.notes.unreadable.insert(result);
            }
            this.consume(result);
            match &closure.output {
                Some(ty) => this.annotate(result, this.types.lower(&this.type_scope, ty)),
                None => result,
            }
        })
    }

    /// Runs a closure, and then the future that it returns.
    pub(super) fn run_to_end(&mut self, callable: ValueId, args: &[ValueId]) -> ValueId {
        let result = self.run(callable, args);
        if self.is_future(result) { self.run(result, &[]) } else { result }
    }

    /// Gives a future that has run, as its caller's signature has it.
    fn run_awaited(&mut self, closure: ValueId, args: &[ValueId]) -> ValueId {
        let future = self.run(closure, args);
        if !self.is_future(future) {
            return future;
        }
        let result = self.run(future, &[]);
        self.wrap(Ty::model(self.defs.known.future, &[self.ty(result)]), result)
    }

    pub(super) fn is_future(&self, value: ValueId) -> bool {
        self.thunk_of(value).is_some_and(|index| !self.thunks[index].work.is_callable())
    }

    /// Runs the closure that fills a once cell, if that is still empty.
    pub(super) fn fill_once_cell(&mut self, cell: ValueId, closure: ValueId) -> ValueId {
        let skipped = self.state.clone();
        let result = self.in_region(RegionKind::Once, |this| {
            this.flow.once_cells.push((cell, this.region));
            this.run_to_end(closure, &[])
        });
        self.join(skipped);
        result
    }

    pub(super) fn run_with(
        &mut self,
        callable: ValueId,
        args: &[ValueId],
        timing: Timing,
    ) -> ValueId {
        match timing {
            Timing::Now => self.run(callable, args),
            Timing::Maybe => self.run_or_skip(callable, args, None),
            Timing::Once => self.run_or_skip(callable, args, Some(RegionKind::Once)),
            Timing::Catch => self.run_or_skip(callable, args, Some(RegionKind::Catch)),
            Timing::Each => self.run_repeatedly(LoopForm::Each, callable, args, None),
            Timing::Retry => self.run_repeatedly(LoopForm::Retry, callable, args, None),
            Timing::Spawn { managed } => self.spawn(callable, args, managed).1,
            Timing::Deferred => {
                self.run_apart(RegionKind::Deferred, |this| this.run_kept(callable, args)).1
            }
        }
    }

    fn run_or_skip(
        &mut self,
        callable: ValueId,
        args: &[ValueId],
        region: Option<RegionKind>,
    ) -> ValueId {
        self.skippable(callable, args, |this| match region {
            Some(kind) => this.in_region(kind, |this| this.run_to_end(callable, args)),
            None => this.run(callable, args),
        })
    }

    /// Joins the path that does `run` a closure with the one that does not.
    pub(super) fn skippable(
        &mut self,
        callable: ValueId,
        args: &[ValueId],
        run: impl FnOnce(&mut Self) -> ValueId,
    ) -> ValueId {
        let (mut skipped, captured) = (self.state.clone(), self.captured_guards(callable));
        let result = run(self);
        // Guards that the closure's parameters took are gone on both paths. So is one that its body
        // uses up, since that was moved into it even without `move`.
        let is_used_up = |guard: &_| self.state.held.iter().all(|holding| holding.guard != *guard);
        let mut taken: super::Guards =
            args.iter().flat_map(|&arg| self.owners.guards_of(arg)).collect();
        if self.state.tail.is_some() {
            taken.extend(captured.into_iter().filter(is_used_up));
        }
        skipped.held.retain(|holding| !taken.contains(&holding.guard));
        self.join(skipped);
        result
    }

    /// A closure can empty an option or a collection through a borrow, so those count only if it
    /// passes them on whole.
    fn captured_guards(&mut self, callable: ValueId) -> super::Guards {
        let work = self.thunk_of(callable).map(|index| &self.thunks[index].work);
        if let Some(&Work::Awaited(closure)) = work {
            return self.captured_guards(closure);
        }
        let (Some(&Work::Closure(closure)), false) = (work, self.owners.is_empty()) else {
            return super::Guards::new();
        };
        let mut guards = super::Guards::new();
        for &local in &closure.captures {
            let value = self.read_local(local);
            let is_owner = self.ty(value).class().is_guard() || self.ty(value).adt().is_some();
            if is_owner || self.body.passes_whole(closure.body, local) {
                guards.extend(self.owners.guards_of(value));
            }
        }
        guards
    }

    pub(super) fn run_repeatedly(
        &mut self,
        form: LoopForm,
        callable: ValueId,
        args: &[ValueId],
        source: Option<ValueId>,
    ) -> ValueId {
        let mut result = ValueId::NONE;
        self.note_first_round(args);
        self.looping(form, None, |this| {
            this.may_leave_loop(this.state.clone());
            result = if form == LoopForm::Retry {
                this.run_to_end(callable, args)
            } else {
                this.run(callable, args)
            };
            source
        });
        result
    }

    /// Starts a task. Gives the event, whose handle is still to be set, and the task's result.
    pub(super) fn spawn(
        &mut self,
        callable: ValueId,
        args: &[ValueId],
        managed: bool,
    ) -> (EventId, ValueId) {
        self.release(callable);
        let spawn = |task| EventKind::Spawn { task, handle: ValueId::NONE, managed };
        let event = self.emit(spawn(RegionId::BODY));
        let (task, result) =
            self.run_apart(RegionKind::Task, |this| this.run_to_end(callable, args));
        self.flow.events[event].kind = spawn(task);
        (event, result)
    }

    /// Runs something on another thread or at another time, where none of these guards is held.
    pub(super) fn run_apart(
        &mut self,
        kind: RegionKind,
        work: impl FnOnce(&mut Self) -> ValueId,
    ) -> (RegionId, ValueId) {
        let start = State { held: Vec::new(), ..self.state.clone() };
        let outer = std::mem::replace(&mut self.state, start);
        let targets = std::mem::take(&mut self.targets);
        let (region, result) = self.in_region(kind, |this| (this.region, work(this)));
        (self.state, self.targets) = (outer, targets);
        self.owners.disown(result);
        (region, result)
    }

    /// Ends the thread here.
    pub(super) fn panic(&mut self, cause: ValueId) -> ValueId {
        self.emit(EventKind::Exit { kind: Exit::Panic, value: cause });
        self.diverge()
    }
}

fn can_run(ty: Ty) -> bool {
    ty.head() == Head::Callable || ty.class() == Class::Future
}
