//! Calls that the source does not spell out: formatting, operators and conversions.

use super::{Builder, Values};
use crate::base::Symbol;
use crate::defs::FnId;
use crate::flow::{CallTarget, EventId, EventKind, Implied, ValueId, ValueKind};
use crate::models::names;
use crate::syntax::{ExprKind, FormatTrait, MacroCall};
use crate::types::{CallSite, Head, MAX_DEREFS, Substitution, Ty};

impl Builder<'_, '_> {
    /// Leaves out a call that can run no code of the project's.
    pub(super) fn imply(&mut self, kind: Implied, value: ValueId) {
        let ty = self.ty(value);
        // The type of `impl Display` is not known here, but callers know it.
        let is_param = matches!(self.flow.values[value].kind, ValueKind::Param(_));
        let is_own = |part: Ty| matches!(part.head(), Head::Adt(_) | Head::Param(_) | Head::Dyn(_));
        let can_run_code = match kind {
            Implied::Drop => self.is_dropped_with_code(ty),
            Implied::Format(_) => ty.mentions(&is_own) || is_param && ty.pointee().is_unknown(),
            Implied::Initialize => true,
        };
        if can_run_code {
            self.emit(EventKind::Implied { kind, value });
        }
    }

    /// Prints the arguments of a macro, which have been evaluated.
    pub(super) fn format_arguments(&mut self, call: &MacroCall) {
        for &(arg, format_trait) in &call.formatted {
            self.imply(Implied::Format(format_trait), self.flow.value_of(arg));
        }
    }

    /// What a method that is not the project's own prints.
    pub(super) fn format_by_method(&mut self, name: Symbol, receiver: ValueId, args: &[ValueId]) {
        let around = self.defs.trait_name(self.function).and_then(format_trait);
        match (around, args) {
            (_, []) if name == names::TO_STRING => {
                self.imply(Implied::Format(FormatTrait::Display), receiver)
            }
            (Some(around), [_]) if name == names::FMT => {
                self.imply(Implied::Format(around), receiver)
            }
            (Some(_), [.., last]) if names::DEBUG_BUILDERS.contains(&name) => {
                self.imply(Implied::Format(FormatTrait::Debug), *last)
            }
            _ => {}
        }
    }

    /// `Display::fmt(value, f)`.
    pub(super) fn format_by_path(&mut self, owner: Ty, name: Symbol, args: &[ValueId]) {
        if let (names::FMT, [value, _]) = (name.as_str(), args)
            && let Some(named) = self.types.name_of(owner).and_then(format_trait)
        {
            self.imply(Implied::Format(named), *value);
        }
    }

    /// Calls the project's own function for the operator at hand, if there is one.
    pub(super) fn call_operator(&mut self, operands: &[ValueId]) -> Option<ValueId> {
        self.ty(operands[0]).pointee().adt()?;
        let method = self.body.operator_method(self.expr)?;
        let name = Symbol::from(if self.is_written_element() { names::INDEX_MUT } else { method });
        let mut operands: Values = operands.into();
        for _ in 0..MAX_DEREFS {
            let types: Vec<Ty> = operands.iter().map(|&operand| self.ty(operand)).collect();
            if let Some(function) = self.types.operator(name, &types) {
                return Some(self.call_function(function, &operands, Substitution::new()));
            }
            if types[0].adt().is_some() {
                break;
            }
            operands[0] = self.deref(operands[0])?;
        }
        None
    }

    fn is_written_element(&self) -> bool {
        matches!(self.body.kind(self.expr), ExprKind::Index { .. })
            && match self.body.exprs_around(self.expr).next() {
                Some((_, ExprKind::Assign { target, .. })) => *target == self.expr,
                Some((_, ExprKind::Borrow { mutable, .. })) => *mutable,
                _ => false,
            }
    }

    /// `value.into()` and `text.parse()`.
    pub(super) fn call_conversion(
        &mut self,
        method: Symbol,
        value: ValueId,
        wanted: Ty,
    ) -> Option<ValueId> {
        let function = match method.as_str() {
            names::PARSE => self.parser(self.ty(value), wanted.payload())?,
            _ => {
                let (_, name) = names::CONVERSIONS.iter().find(|(own, _)| method == *own)?;
                let wanted = if *name == names::FROM { wanted } else { wanted.payload() };
                self.types.conversion(Symbol::from(name), self.ty(value), wanted)?
            }
        };
        self.resolved(method, self.ty(value), CallTarget::Function(function));
        Some(self.call_function(function, &[value], Substitution::new()))
    }

    fn parser(&self, text: Ty, wanted: Ty) -> Option<FnId> {
        if wanted.adt().is_none() || !self.types.is_text(text.pointee()) {
            return None;
        }
        let site = CallSite {
            caller: Some(self.function),
            args: &[text],
            of_trait: Some(Symbol::from(names::FROM_STR_TRAIT)),
            has_receiver: false,
        };
        self.types.method(wanted, Symbol::from(names::FROM_STR), site)
    }

    /// The first use of a lazy static runs its initializer.
    pub(super) fn initialize_static(&mut self, value: ValueId) {
        if self.is_only_probed() {
            return;
        }
        let is_first_mention = self.used_statics.insert(self.path(value));
        let is_earlier_use = |id: EventId| match self.flow.events[id].kind {
            EventKind::Implied { kind: Implied::Initialize, value: other } => {
                self.path(other) == self.path(value)
            }
            _ => false,
        };
        let Some(now) = self.state.tail else { return };
        let is_used = !is_first_mention
            && std::iter::once(now).chain(self.flow.dominators(now)).any(is_earlier_use);
        if !is_used {
            self.imply(Implied::Initialize, value);
        }
    }

    /// As in `LazyLock::get(&STATIC)`, which does not start the initializer.
    fn is_only_probed(&self) -> bool {
        let Some((_, ExprKind::Call { callee, .. })) = self.body.exprs_around(self.expr).nth(1)
        else {
            return false;
        };
        let ExprKind::Path(path) = self.body.kind(*callee) else { return false };
        matches!(*path.segments, [.., owner, name]
            if name == names::LAZY_PROBE && names::LAZY_TYPES.contains(&owner))
    }
}

fn format_trait(name: Symbol) -> Option<FormatTrait> {
    match name.as_str() {
        names::DISPLAY_TRAIT => Some(FormatTrait::Display),
        names::DEBUG_TRAIT => Some(FormatTrait::Debug),
        _ => None,
    }
}
