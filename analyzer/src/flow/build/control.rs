//! Branches, loops and jumps.

use super::patterns::Tested;
use super::state::State;
use super::{Builder, TargetKind, Values};
use crate::base::Symbol;
use crate::flow::{
    Callee, EventKind, Exit, Life, LoopForm, Moment, RegionId, RegionKind, Test, ValueId, ValueKind,
};
use crate::models::{Actions, Class};
use crate::syntax::{Arm, BinaryOp, ExprId, ExprKind, PatId, SelectArm};
use crate::types::{Head, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Jump {
    /// Out of the target, which then has this value.
    Leave(Option<ValueId>),
    /// To the next round of a loop.
    Repeat,
}

impl Builder<'_, '_> {
    /// Continues where the condition holds, and returns the state where it does not.
    pub(super) fn condition(&mut self, expr: ExprId) -> (ValueId, State) {
        let outer = std::mem::replace(&mut self.expr, expr);
        self.observe(Moment::Before(expr));
        let (value, failed) = match *self.body.kind(expr) {
            ExprKind::Binary { op: op @ (BinaryOp::And | BinaryOp::Or), left, right } => {
                let (a, mut settled) = self.condition(left);
                if op == BinaryOp::Or {
                    std::mem::swap(&mut self.state, &mut settled);
                }
                let (b, mut failed) = self.condition(right);
                match op {
                    BinaryOp::Or => self.join(settled),
                    _ => failed = self.merged(settled, failed),
                }
                (self.fresh(Ty::BOOL, ValueKind::Binary(op, a, b)), failed)
            }
            ExprKind::Not(inner) => {
                let (value, failed) = self.condition(inner);
                (
                    self.fresh(Ty::BOOL, ValueKind::Not(value)),
                    std::mem::replace(&mut self.state, failed),
                )
            }
            ExprKind::Let { pat, value } => self.pattern_test(pat, value),
            ExprKind::Matches { scrutinee, pat, guard } => {
                let scope = self.open_temporary(expr);
                let (mut value, mut failed) = self.pattern_test(pat, scrutinee);
                if let Some(guard) = guard {
                    let (extra, refused) = self.condition(guard);
                    failed = self.merged(failed, refused);
                    value = self.fresh(Ty::BOOL, ValueKind::Binary(BinaryOp::And, value, extra));
                }
                failed.held.retain(|holding| holding.scope.depth < self.depth);
                self.close(scope, ValueId::NONE);
                (value, failed)
            }
            _ => {
                self.expr = outer;
                let value = self.eval_scoped(expr);
                self.expr = expr;
                let before = self.state.clone();
                self.assume(value, Test::False);
                let failed = std::mem::replace(&mut self.state, before);
                self.assume(value, Test::True);
                (value, failed)
            }
        };
        self.observe(Moment::After(expr));
        self.expr = outer;
        self.flow.expr_values[expr.index()] = value;
        (value, failed)
    }

    fn pattern_test(&mut self, pat: PatId, scrutinee: ExprId) -> (ValueId, State) {
        let value = self.eval(scrutinee);
        let (tests, failed) = self.branch_on(pat, value, self.depth);
        let outcome = match tests[..] {
            [Tested { value: of, test: Test::Present, .. }, ..] => {
                self.fresh(Ty::BOOL, ValueKind::Present { of, exact: tests.len() == 1 })
            }
            [Tested { value: of, test: Test::Absent, .. }] => {
                let present = self.fresh(Ty::BOOL, ValueKind::Present { of, exact: true });
                self.fresh(Ty::BOOL, ValueKind::Not(present))
            }
            _ => self.derived(Ty::BOOL, &[value]),
        };
        if tests.iter().all(|it| it.is_exact && it.answers.is_some()) {
            let parts = tests.iter().filter_map(|it| Some((outcome, it.value, it.answers?)));
            self.flow.notes.matches.extend(parts);
        }
        (outcome, failed)
    }

    /// Evaluates the header of a construct whose temporaries outlive it.
    fn in_header<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.temporary.life, Life::Temporary(self.expr));
        let result = work(self);
        self.temporary.life = outer;
        result
    }

    pub(super) fn if_else(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
    ) -> ValueId {
        let scope = if self.early_drops { self.open_temporary(self.expr) } else { self.open() };
        let (_, mut failed) = self.in_header(|this| this.condition(condition));
        failed.held.retain(|holding| holding.scope.depth < self.depth);
        let first = self.eval_scoped(then);
        self.close(scope, first);
        let first = self.if_reached(first);
        let taken = std::mem::replace(&mut self.state, failed);
        let second = otherwise.map_or(ValueId::NONE, |otherwise| self.eval_scoped(otherwise));
        let second = self.if_reached(second);
        let skipped = self.take_state();
        self.state = self.merged(taken, skipped);
        self.either(&[first, second])
    }

    fn if_reached(&self, value: ValueId) -> ValueId {
        if self.state.tail.is_some() { value } else { ValueId::NONE }
    }

    pub(super) fn match_arms(&mut self, scrutinee: ExprId, arms: &[Arm]) -> ValueId {
        let value = self.in_header(|this| this.eval(scrutinee));
        let (mut results, mut done) = (Values::new(), State::default());
        for arm in arms {
            let scope = self.open_temporary(arm.body);
            let before = self.state.clone();
            let (_, mut failed) = self.branch_on(arm.pat, value, self.depth);
            // An arm under a `cfg` need not exist.
            if matches!(*self.body.kind(arm.body), ExprKind::Cfg { .. }) {
                failed = before.clone();
            }
            if let Some(guard) = arm.guard {
                let (_, mut refused) = self.condition(guard);
                refused.held = before.held;
                failed = self.merged(failed, refused);
            }
            let result = self.eval(arm.body);
            self.close(scope, result);
            results.push(self.if_reached(result));
            let finished = std::mem::replace(&mut self.state, failed);
            done = self.merged(done, finished);
        }
        self.state = done;
        self.either(&results)
    }

    pub(super) fn select(&mut self, arms: &[SelectArm]) -> ValueId {
        let (start, mut results, mut done) = (self.state.clone(), Values::new(), State::default());
        for arm in arms {
            self.state = start.clone();
            let scope = self.open_temporary(arm.body);
            if let Some((pat, source)) = arm.source {
                let value = self.in_region(RegionKind::Select, |this| {
                    let future = this.eval(source);
                    // The future is made in any case, and polled only if the precondition holds.
                    if let Some(precondition) = arm.precondition {
                        let value = this.flow.value_of(precondition);
                        this.emit(EventKind::Assume { value, test: Test::True });
                    }
                    let outer = std::mem::replace(&mut this.expr, source);
                    let value = this.wait_in_select(future);
                    this.expr = outer;
                    value
                });
                self.branch_on(pat, value, self.depth);
            }
            let result = self.eval(arm.body);
            self.close(scope, result);
            results.push(self.if_reached(result));
            let finished = self.take_state();
            done = self.merged(done, finished);
        }
        self.state = if arms.is_empty() { start } else { done };
        self.either(&results)
    }

    fn wait_in_select(&mut self, source: ValueId) -> ValueId {
        // A blocking `select!` has its result already.
        if self.ty(source).class() == Class::Result {
            return source;
        }
        // An async one makes its futures in a `let`, which ends their temporaries.
        let (own, depth) = (self.owners.guards_of(source), self.depth);
        self.drop_holdings(|it| it.scope.depth == depth && !own.contains(&it.guard));
        self.await_value(source)
    }

    /// Runs one round of a loop, and ties its end back to its start.
    pub(super) fn looping(
        &mut self,
        form: LoopForm,
        label: Option<Symbol>,
        round: impl FnOnce(&mut Self) -> Option<ValueId>,
    ) -> ValueId {
        self.in_region(RegionKind::Loop { form, source: None }, |this| {
            let forgotten = this.forget_assigned_in(this.expr);
            let head = this.emit(EventKind::Join);
            this.push_target(TargetKind::Loop, label);
            let source = round(this);
            this.flow.regions[this.region].kind = RegionKind::Loop { form, source };
            let Some(target) = this.targets.pop() else { return ValueId::NONE };
            this.join(target.repeats);
            let repeated = std::mem::replace(&mut this.state, target.exits);
            this.flow.events[head].predecessors[1] = repeated.tail;
            this.keep_gathered(&repeated);
            this.note_carried(&forgotten, &repeated);
            this.either(&target.results)
        })
    }

    /// Lets the innermost loop end in this state.
    pub(super) fn may_leave_loop(&mut self, state: State) {
        let current = std::mem::replace(&mut self.state, state);
        self.jump(self.targets.len() - 1, Jump::Leave(None));
        self.state = current;
    }

    pub(super) fn while_loop(
        &mut self,
        label: Option<Symbol>,
        condition: ExprId,
        body: ExprId,
    ) -> ValueId {
        self.looping(LoopForm::While, label, |this| {
            let scope = this.open_temporary(this.expr);
            let (test, failed) = this.condition(condition);
            let current = std::mem::replace(&mut this.state, failed);
            this.break_to(None, ValueId::NONE);
            this.state = current;
            this.eval_scoped(body);
            this.close(scope, ValueId::NONE);
            Some(test)
        })
    }

    pub(super) fn for_loop(
        &mut self,
        label: Option<Symbol>,
        pat: PatId,
        iterable: ExprId,
        body: ExprId,
    ) -> ValueId {
        let scope = self.open_temporary(self.expr);
        let source = self.eval_iterable(iterable);
        let owns_items = self.forget_destructors(source);
        self.consume(source);
        self.advance(source);
        self.looping(LoopForm::For, label, |this| {
            this.may_leave_loop(this.state.clone());
            this.note_walked_list(iterable, source);
            let any = this.next_item(source);
            let (items, mut start) = (this.items_of_loop(iterable, body, any), None);
            for &item in &items {
                // The round before may have ended with `continue`.
                if items.len() > 1 && this.state.tail.is_none() {
                    this.state = start.take().unwrap_or_default();
                }
                start = (items.len() > 1).then(|| this.state.clone());
                let round = this.open();
                if owns_items || matches!(this.flow.values[item].kind, ValueKind::Moved(_)) {
                    this.watch_destructor(item);
                }
                this.bind(pat, item, this.depth);
                this.eval_scoped(body);
                this.close(round, ValueId::NONE);
            }
            Some(source)
        });
        self.close(scope, ValueId::NONE);
        ValueId::NONE
    }

    /// What one round of iterating yields.
    pub(super) fn next_item(&mut self, source: ValueId) -> ValueId {
        let ty = self.ty(source).pointee();
        let actions = match ty.head() {
            Head::Model(family) => {
                self.defs.models.method(family, Symbol::from("for")).map(|row| row.actions)
            }
            _ => None,
        };
        let mut item = self.item(source);
        if matches!(ty.head(), Head::Unknown | Head::Foreign { .. } | Head::Adt(_))
            && self.path(item) == self.path(source)
        {
            item = self.element(source, None);
        }
        match actions.filter(|actions| actions.intersects(Actions::OBSERVED)) {
            // A message or a connection is no part of what delivers it.
            Some(actions) => {
                let callee = Callee::Modelled(Symbol::from("for"), actions);
                self.emit_call(callee, &[source], self.ty(item)).1
            }
            None => item,
        }
    }

    pub(super) fn break_to(&mut self, label: Option<Symbol>, value: ValueId) -> ValueId {
        if let Some(index) = self.target_of(label) {
            self.emit(EventKind::Exit { kind: Exit::Break(self.targets[index].region), value });
            self.jump(index, Jump::Leave(Some(value)));
        }
        self.diverge()
    }

    pub(super) fn continue_at(&mut self, label: Option<Symbol>) -> ValueId {
        if let Some(index) = self.target_of(label) {
            self.jump(index, Jump::Repeat);
        }
        self.diverge()
    }

    fn target_of(&self, label: Option<Symbol>) -> Option<usize> {
        self.targets.iter().rposition(|target| match label {
            Some(_) => target.label == label,
            None => target.kind == TargetKind::Loop,
        })
    }

    fn jump(&mut self, index: usize, jump: Jump) {
        let (depth, repeats) = (self.targets[index].depth, jump == Jump::Repeat);
        if let (Jump::Leave(Some(result)), Some(_)) = (jump, self.state.tail) {
            self.move_to(result, super::Scope { depth: depth - 1, life: self.temporary.life });
            self.targets[index].results.push(result);
        }
        self.unwind(depth);
        let target = &mut self.targets[index];
        let earlier = std::mem::take(if repeats { &mut target.repeats } else { &mut target.exits });
        let current = self.take_state();
        let merged = self.merged(earlier, current);
        let target = &mut self.targets[index];
        *(if repeats { &mut target.repeats } else { &mut target.exits }) = merged;
    }

    /// Leaves the innermost closure, or else the function.
    pub(super) fn leave_frame(&mut self, kind: Exit, value: ValueId) {
        self.emit(EventKind::Exit { kind, value });
        let Some(index) = self.targets.iter().rposition(|target| target.kind == TargetKind::Frame)
        else {
            return;
        };
        if index > 0 || self.flow.regions[self.region].thread != RegionId::BODY {
            let result = if kind == Exit::Return { Some(value) } else { None };
            return self.jump(index, Jump::Leave(result));
        }
        if kind == Exit::Return && self.state.tail.is_some() {
            self.return_stages(value);
            for guard in self.owners.guards_of(value) {
                let live = self.state.held.iter().any(|holding| holding.guard == guard);
                if live
                    && !self.destructors.contains_key(&guard)
                    && !self.returned_guards.contains(&guard)
                {
                    self.returned_guards.push(guard);
                }
            }
            self.release(value);
        }
        if self.state.tail.is_some() {
            self.unwind(0);
        }
        self.state = State::default();
    }

    pub(super) fn diverge(&mut self) -> ValueId {
        self.state = State::default();
        self.derived(Ty::NEVER, &[])
    }

    pub(super) fn question_mark(&mut self, value: ValueId) -> ValueId {
        let before = self.state.clone();
        self.release(value);
        self.convert_error(value);
        self.leave_frame(Exit::Try, value);
        if self.flow.values[value].kind == ValueKind::Failure {
            return self.diverge();
        }
        self.state = before;
        self.assume(value, Test::Present);
        let inner = self.without_refs(value);
        let item = self.item(inner);
        self.consume(item);
        item
    }
}
