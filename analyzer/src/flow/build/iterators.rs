//! Iterators are lazy: what an adaptor's closure locks, it locks where the iterator is consumed.
//!
//! Every closure is evaluated where it is written, as the type of the items comes from it. That of
//! an iterator which is kept or returned sees none of the guards around it there, and is evaluated
//! again under the guards of each place that consumes it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::row_call::RowCall;
use super::{Builder, Guards, Values};
use crate::base::{Symbol, spend};
use crate::defs::FnId;
use crate::flow::{CallPart, Callee, EventId, LoopForm, RegionId, ValueId};
use crate::models::{Class, LockKind, Term, names};
use crate::syntax::{ExprId, ExprKind};
use crate::types::{Head, Substitution, Ty};

#[derive(Clone, Copy)]
enum Work {
    /// That of one adaptor.
    Closure(ValueId),
    /// The closures of the iterator that this function returns.
    Callee(FnId),
}

#[derive(Clone)]
struct Stage {
    work: Work,
    /// Where it was first evaluated.
    region: Option<RegionId>,
    given: Values,
    source: ValueId,
    expr: ExprId,
}

#[derive(Default)]
pub(super) struct Postponed {
    /// Calls of adaptors that nothing in their own statement consumes.
    calls: FxHashSet<ExprId>,
    /// By expression, if any is: whether such a chain starts with it.
    starts: Vec<bool>,
    /// By iterator: the closures that consuming it runs.
    stages: FxHashMap<ValueId, Vec<Stage>>,
}

impl<'b> Builder<'b, '_> {
    /// Notes the adaptors at the end of an expression whose value is kept or returned.
    pub(super) fn postpone_adaptors(&mut self, mut expr: ExprId) {
        loop {
            expr = match (self.body.kind(expr), self.body.method(expr)) {
                (ExprKind::Block(block), _) if let Some(tail) = block.tail => tail,
                (ExprKind::Call { callee, args }, _) if self.is_boxing(*callee) => {
                    let [boxed] = args[..] else { return };
                    boxed
                }
                (_, Some(call)) if self.is_adaptor(call.name) => {
                    self.postponed.calls.insert(expr);
                    call.receiver
                }
                (ExprKind::Call { .. } | ExprKind::Method(_), _) => {
                    self.postponed.starts.resize(self.body.exprs.len(), false);
                    self.postponed.starts[expr.index()] = true;
                    return;
                }
                _ => return,
            };
        }
    }

    fn is_boxing(&self, callee: ExprId) -> bool {
        let ExprKind::Path(path) = self.body.kind(callee) else { return false };
        let owner = path.segments.len() - 1;
        owner > 0 && self.types.lower_prefix(&self.type_scope, path, owner).class() == Class::Boxed
    }

    /// Whether this method of an iterator gives an iterator.
    pub(super) fn is_adaptor(&self, name: Symbol) -> bool {
        let (models, iterator) = (&self.defs.models, self.defs.known.iterator);
        match models.method(iterator, name).and_then(|row| row.result.as_ref()) {
            Some(Term::Arg(0)) => true,
            Some(Term::Wrap(family, _)) => models.named(*family) == iterator,
            _ => false,
        }
    }

    pub(super) fn is_iterator(&self, value: ValueId) -> bool {
        self.ty(value).pointee().class() == Class::Iterator
    }

    pub(super) fn is_postponed(&self, call: &RowCall<'b>) -> bool {
        call.is_method && self.is_iterator(call.arg(0)) && self.postponed.calls.contains(&self.expr)
    }

    /// Evaluates an adaptor's closure under only the guards that the iterator cannot outlive.
    pub(super) fn run_postponed(
        &mut self,
        source: ValueId,
        closure: ValueId,
        given: &[ValueId],
    ) -> ValueId {
        self.add_stage(source, Work::Closure(closure), given)
    }

    /// Keeps the closures of an iterator that a call has returned apart from that call.
    pub(super) fn postpone_call(&mut self, event: EventId, iterator: ValueId) {
        if self.postponed.starts.get(self.expr.index()) != Some(&true) {
            return;
        }
        if let Some((callee, args)) = self.flow.callee(event) {
            let args = Values::from(args);
            self.flow.partial_calls.push((event, CallPart::Eager));
            self.add_stage(iterator, Work::Callee(callee), &args);
        }
    }

    /// Notes the closures of an iterator that this function returns.
    pub(super) fn return_stages(&mut self, result: ValueId) {
        if let Some(holder) = self.holder_of_stages(result) {
            let stages = self.postponed.stages[&holder].iter();
            self.flow.lazy_regions.extend(stages.filter_map(|stage| stage.region));
        }
    }

    fn run_stage(&mut self, stage: &mut Stage) -> ValueId {
        let mut result = ValueId::NONE;
        self.looping(LoopForm::Each, None, |this| {
            stage.region.get_or_insert(this.region);
            this.may_leave_loop(this.state.clone());
            match stage.work {
                Work::Closure(closure) => result = this.run(closure, &stage.given),
                Work::Callee(id) => {
                    let (event, _) =
                        this.emit_call(Callee::Function(id), &stage.given, Ty::UNKNOWN);
                    this.flow.partial_calls.push((event, CallPart::Lazy));
                }
            }
            Some(stage.source)
        });
        result
    }

    fn add_stage(&mut self, source: ValueId, work: Work, given: &[ValueId]) -> ValueId {
        let mut stage = Stage { work, region: None, given: given.into(), source, expr: self.expr };
        let mut own = self.owners.guards_of(source);
        own.extend(self.flow.values[source].guard);
        let (mut woken, mut hidden) = (Guards::new(), Guards::new());
        for holding in &self.state.held {
            match (own.contains(&holding.guard), holding.dormant) {
                (true, true) => woken.push(holding.guard),
                (false, false) => hidden.push(holding.guard),
                _ => {}
            }
        }
        self.state.set_dormant(&woken, false);
        self.state.set_dormant(&hidden, true);
        let result = self.run_stage(&mut stage);
        self.state.set_dormant(&woken, true);
        self.state.set_dormant(&hidden, false);

        self.flow.postponed_regions.extend(stage.region);
        let mut stages = self.take_stages(source);
        stages.push(stage);
        self.postponed.stages.insert(source, stages);
        result
    }

    /// The result of a postponed adaptor has the closures of the iterators that went into it.
    pub(super) fn pass_stages_on(&mut self, args: &[ValueId], result: ValueId) {
        let stages: Vec<Stage> = args.iter().flat_map(|&arg| self.take_stages(arg)).collect();
        if !stages.is_empty() {
            self.postponed.stages.insert(result, stages);
        }
    }

    /// The value, or the one that it is a view of, under which its closures are noted.
    fn holder_of_stages(&self, value: ValueId) -> Option<ValueId> {
        if self.postponed.stages.is_empty() {
            return None;
        }
        let mut views = self.flow.sources(value).take_while(|&view| self.is_iterator(view));
        views.find(|view| self.postponed.stages.contains_key(view))
    }

    pub(super) fn has_any_stages(&self) -> bool {
        !self.postponed.stages.is_empty()
    }

    pub(super) fn has_stages(&self, value: ValueId) -> bool {
        self.holder_of_stages(value).is_some()
    }

    /// Whether one of the iterator's closures borrows from this body.
    pub(super) fn has_borrowing_stage(&self, value: ValueId) -> bool {
        self.holder_of_stages(value).is_some_and(|holder| {
            let mut stages = self.postponed.stages[&holder].iter();
            stages.any(|it| matches!(it.work, Work::Closure(run) if self.is_borrowing_closure(run)))
        })
    }

    fn take_stages(&mut self, value: ValueId) -> Vec<Stage> {
        let holder = self.holder_of_stages(value);
        holder.and_then(|holder| self.postponed.stages.remove(&holder)).unwrap_or_default()
    }

    /// Advances the iterators that a call consumes.
    pub(super) fn advance_arguments(&mut self, call: &RowCall<'b>) {
        self.state.set_dormant(&self.owners.guards_of(call.arg(0)), false);
        if self.postponed.stages.is_empty() {
            return;
        }
        let is_of_iterator = self.is_iterator(call.arg(0))
            && self.defs.models.method(self.defs.known.iterator, call.name).is_some();
        if is_of_iterator || names::CONSUME_AN_ITERATOR.contains(&call.name) {
            call.args.iter().for_each(|&arg| self.advance(arg));
        }
    }

    /// Takes an iterator's own locks, and runs its postponed closures under the guards of here.
    pub(super) fn advance(&mut self, iterator: ValueId) {
        self.state.set_dormant(&self.owners.guards_of(iterator), false);
        // Without a guard, the first evaluation has shown all that there is to see.
        if self.state.held.iter().all(|holding| holding.dormant) {
            return;
        }
        let Some(holder) = self.holder_of_stages(iterator) else { return };
        let consumer = self.expr;
        for mut stage in self.postponed.stages[&holder].clone() {
            spend(1);
            self.expr = stage.expr;
            self.run_stage(&mut stage);
        }
        self.expr = consumer;
    }

    /// Evaluates the header of a `for` loop, with the call of `into_iter` that it implies.
    pub(super) fn eval_iterable(&mut self, iterable: ExprId) -> ValueId {
        let source = self.eval(iterable);
        let outer = std::mem::replace(&mut self.expr, iterable);
        let iterator = self.iterate_sharded_map(source).or_else(|| self.call_into_iter(source));
        self.expr = outer;
        iterator.unwrap_or(source)
    }

    /// `for entry in &map` is `for entry in map.iter()`.
    pub(super) fn iterate_sharded_map(&mut self, source: ValueId) -> Option<ValueId> {
        let ty = self.ty(source);
        let Head::Model(family) = ty.pointee().head() else { return None };
        if !ty.is_ref() || family.class != Class::Lock(LockKind::Sharded) {
            return None;
        }
        let name = Symbol::from(names::ITER);
        let row = self.defs.models.method(family, name)?;
        let map = self.without_refs(source);
        Some(self.apply(RowCall { is_method: true, ..RowCall::new(row, name, &[map]) }))
    }

    /// Calls the project's own `into_iter`. Gives its result if that holds a lock.
    fn call_into_iter(&mut self, source: ValueId) -> Option<ValueId> {
        let ty = self.ty(source);
        ty.without_refs().adt()?;
        let function = self.types.operator(Symbol::from(names::INTO_ITER), &[ty])?;
        let receiver = self.types.signature(function).params.first()?;
        if !ty.is_ref() || receiver.head() != ty.head() {
            return None;
        }
        let iterator = self.call_function(function, &[source], Substitution::new());
        self.owners.owns_any(iterator).then_some(iterator)
    }
}
