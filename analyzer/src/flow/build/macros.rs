//! Macros whose arguments were lowered as expressions.

use super::row_call::RowCall;
use super::{Builder, Values};
use crate::flow::{CallTarget, Callee, EventId, Exit, Implied, RegionKind, ValueId, ValueKind};
use crate::models::{Actions, Class, LockKind, Row, Term, names};
use crate::syntax::{ExprKind, FormatTrait, MacroCall};
use crate::types::Ty;

impl Builder<'_, '_> {
    pub(super) fn macro_call(&mut self, call: &MacroCall) -> ValueId {
        let row = self.defs.models.method(self.defs.known.macros, call.name);
        let row = row.filter(|row| call.parsed || !row.actions.contains(Actions::ASSERTS));
        self.resolved(call.name, Ty::UNKNOWN, CallTarget::Macro { is_modelled: row.is_some() });
        let Some(row) = row else {
            if !names::GENERATOR_MACROS.contains(&call.name) {
                return self.unknown_macro(call);
            }
            self.run_apart(RegionKind::Deferred, |this| this.unknown_macro(call));
            return self.derived(Ty::UNKNOWN, &[]);
        };
        let actions = row.actions;
        if actions.contains(Actions::ASSERTS)
            && let Some((&condition, message)) = call.args.split_first()
        {
            let (_, failed) = self.condition(condition);
            let passed = std::mem::replace(&mut self.state, failed);
            self.eval_all(message);
            self.format_arguments(call);
            self.give_up(actions, &[]);
            self.state = passed;
            return ValueId::NONE;
        }
        if actions.contains(Actions::FORMATS) {
            return self.formatting_macro(call, row);
        }
        let args = self.eval_all(&call.args);
        if actions.intersects(Actions::PANICS | Actions::RETURNS) {
            self.format_arguments(call);
            return self.give_up(actions, &args);
        }
        if actions.contains(Actions::AWAITS) {
            let first = EventId::new(self.flow.events.len());
            let results: Values = (args.iter())
                .map(|&future| self.run_even_if_endless(future, |this| this.await_value(future)))
                .collect();
            self.flow.joined.push(first..EventId::new(self.flow.events.len()));
            return match actions.contains(Actions::GATHERS) {
                true => {
                    self.flow.full_joins.push(self.expr);
                    self.tuple(&results)
                }
                false => self.all_or_failure(&results),
            };
        }
        if actions.contains(Actions::GATHERS) {
            let element = args.first().map_or(Ty::UNKNOWN, |&first| self.ty(first));
            return self.aggregate(Ty::model(self.defs.known.vec, &[element]), &args);
        }
        self.apply(RowCall::new(row, call.name, &args))
    }

    fn formatting_macro(&mut self, call: &MacroCall, row: &Row) -> ValueId {
        let keeps_temporaries = row.actions.contains(Actions::KEEPS);
        let scope = (!keeps_temporaries).then(|| self.open_temporary(self.expr));
        let args = self.eval_all(&call.args);
        for &arg in &args {
            self.peek(arg, LockKind::Sharded);
            // A macro that gives its arguments back has no format string.
            if matches!(row.result, Some(Term::Arg(_))) {
                self.imply(Implied::Format(FormatTrait::Debug), arg);
            }
        }
        // The message of `assert_eq!` is printed only on the way to a panic.
        if !row.actions.contains(Actions::INSPECTS) {
            self.format_arguments(call);
        }
        if row.actions.contains(Actions::GROWS)
            && let Some(&out) = args.first()
            && self.ty(out).pointee().class() == Class::Buffer
        {
            let out = self.fully_deref(out);
            self.emit_call(Callee::Modelled(call.name, Actions::GROWS), &[out], Ty::UNKNOWN);
        }
        let ty = match row.result {
            Some(Term::Wrap(name, _)) => Ty::model(self.defs.models.named(name), &[]),
            _ => Ty::UNKNOWN,
        };
        let callee = Callee::Modelled(call.name, row.actions - Actions::GROWS);
        let (_, result) = self.emit_call(callee, &args, ty);
        if let Some(scope) = scope {
            self.close(scope, ValueId::NONE);
        }
        match (&row.result, &args[..]) {
            (Some(Term::Arg(_)), &[only]) => {
                self.consume(only);
                only
            }
            (Some(Term::Arg(_)), _) => self.tuple(&args),
            _ => result,
        }
    }

    fn give_up(&mut self, actions: Actions, args: &[ValueId]) -> ValueId {
        if actions.contains(Actions::PANICS) {
            let cause = self.derived(Ty::UNKNOWN, args);
            return self.panic(cause);
        }
        let failure = self.fresh(Ty::UNKNOWN, ValueKind::Failure);
        self.leave_frame(Exit::Return, failure);
        self.diverge()
    }

    /// It may run its arguments apart from one another, and may move a guard that it is given.
    fn unknown_macro(&mut self, call: &MacroCall) -> ValueId {
        let args = self.in_region(RegionKind::MacroArguments, |this| this.macro_arguments(call));
        self.emit_call(Callee::Macro(call.name), &args, Ty::UNKNOWN).1
    }

    fn macro_arguments(&mut self, call: &MacroCall) -> Values {
        let mut args = Values::new();
        for &arg in &call.args {
            let before = self.state.clone();
            let value = self.eval_scoped(arg);
            if self.state.tail.is_none() {
                self.state = before;
            }
            if matches!(*self.body.kind(arg), ExprKind::Local(_)) || self.owners.owns_any(value) {
                self.release(value);
            }
            args.push(value);
        }
        args
    }
}
