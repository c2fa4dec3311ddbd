//! Finds out what a call or a method call refers to.

use smallvec::SmallVec;

use super::row_call::RowCall;
use super::{Builder, Values};
use crate::base::Symbol;
use crate::defs::{FnId, Namespace, Res, TraitId};
use crate::flow::conditions::Constant;
use crate::flow::{
    CallTarget, Callee, EventId, EventKind, Resolution, Step, Timing, Unresolved, ValueId,
    ValueKind,
};
use crate::models::{Class, LockKind, Row, names};
use crate::syntax::{ExprId, ExprKind, MethodCall, NamePath, TypeRef};
use crate::types::{CallSite, Head, Method, Substitution, Ty, TypeScope};

/// A method call, with its operands evaluated.
#[derive(Clone, Copy)]
struct Operands<'v> {
    receiver: ValueId,
    name: Symbol,
    args: &'v [ValueId],
    hint: Ty,
    of_trait: Option<Symbol>,
}

impl Operands<'_> {
    fn with_receiver(self, receiver: ValueId) -> Values {
        std::iter::once(receiver).chain(self.args.iter().copied()).collect()
    }
}

impl<'b> Builder<'b, '_> {
    /// Notes what the current expression calls, if anyone has asked.
    pub(super) fn resolved(&mut self, name: Symbol, receiver: Ty, target: CallTarget) {
        if let Some(replay) = &mut self.replay {
            replay.resolutions.push(Resolution { expr: self.expr, name, receiver, target });
        }
    }

    /// The type in the turbofish, or else the one that is wanted of the current expression.
    fn hint(&self, turbofish: &[TypeRef]) -> Ty {
        match turbofish.first() {
            Some(ty) => self.types.lower(&self.type_scope, ty),
            None => self.expected_type().unwrap_or(Ty::UNKNOWN),
        }
    }

    /// What a turbofish says of a function's generic parameters.
    fn named_types(&self, function: FnId, turbofish: &[TypeRef]) -> Substitution {
        let params = self.defs.functions[function].syntax.generics.params.iter();
        let types = turbofish.iter().map(|ty| self.types.lower(&self.type_scope, ty));
        params.map(|param| param.name).zip(types).filter(|(_, ty)| !ty.is_unknown()).collect()
    }

    fn argument_types(&self, args: &[ValueId]) -> SmallVec<[Ty; 4]> {
        args.iter().map(|&arg| self.ty(arg)).collect()
    }

    pub(super) fn call(&mut self, callee: ExprId, args: &[ExprId]) -> ValueId {
        if let ExprKind::Path(path) = self.body.kind(callee) {
            let hint = self.hint(path.last_type_args());
            let mut args = self.eval_handed_on(args);
            // `transmute::<&str, _>(&string)` is given the text, and not the `String`.
            if let (names::TRANSMUTE, [given]) = (path.name().as_str(), &mut args[..])
                && path.last_type_args().len() == 2
            {
                *given = self.through_derefs(*given, hint);
            }
            return self.call_path(path, &args, hint);
        }
        let callable = self.eval(callee);
        let args = self.eval_all(args);
        if self.is_runnable(callable) {
            self.resolved(Symbol::from(names::CALL_OPERATOR), Ty::UNKNOWN, CallTarget::Closure);
        }
        self.run(callable, &args)
    }

    pub(super) fn call_path(&mut self, path: &NamePath, args: &[ValueId], hint: Ty) -> ValueId {
        let (defs, name) = (self.defs, path.name());
        if name.starts_with(char::is_uppercase)
            && let Some(value) = self.call_constructor(path, args)
        {
            return value;
        }
        self.flow.counts.calls += 1;
        let res = defs.resolve(self.type_scope.module, path, Namespace::Value);
        match res {
            Some(Res::Function(id)) => {
                self.resolved(name, Ty::UNKNOWN, CallTarget::Function(id));
                return self.call_function(id, args, self.named_types(id, path.last_type_args()));
            }
            Some(Res::Outside(item)) if let Some(row) = defs.models.function(item) => {
                self.resolved(name, Ty::UNKNOWN, CallTarget::Modelled);
                return self.apply(RowCall::new(row, name, args).hinted(hint));
            }
            _ => {}
        }
        let owner = match path.segments.len() {
            1 => Ty::UNKNOWN,
            length => self.types.lower_prefix(&self.type_scope, path, length - 1),
        };
        if let Some(value) = self.call_associated(owner, path, args, hint) {
            return value;
        }
        self.format_by_path(owner, name, args);
        let reason = match res {
            Some(Res::Ambiguous) => Unresolved::AmbiguousName,
            Some(Res::Outside(_)) => Unresolved::NotInTables,
            _ if owner.is_unknown() => Unresolved::UnknownName,
            _ => Unresolved::of_method(owner),
        };
        self.resolved(name, owner, CallTarget::Unknown(reason));
        let result = self.types.conventional_result(owner, name, hint);
        let value = self.call_unknown(Callee::Unknown(name, reason), args, result, 0);
        self.note_outside_variant(value, path);
        value
    }

    /// `Owner::name(args)`.
    fn call_associated(
        &mut self,
        owner: Ty,
        path: &NamePath,
        args: &[ValueId],
        hint: Ty,
    ) -> Option<ValueId> {
        let name = path.name();
        if let Head::Model(family) = owner.head()
            && let Some(row) = self.defs.models.constructor(family, name)
        {
            self.resolved(name, owner, CallTarget::Modelled);
            let own = if name == names::DEFAULT { owner.or(hint) } else { owner };
            return Some(self.apply(RowCall { own, ..RowCall::new(row, name, args) }));
        }
        // `RefCell::clone(&handle)` dereferences the handle, and makes a new cell.
        if let (names::CLONE, Class::Lock(LockKind::Cell), &[cell]) =
            (name.as_str(), owner.class(), args)
        {
            self.resolved(name, owner, CallTarget::Modelled);
            return Some(self.derived(self.ty(cell).core(), args));
        }
        if let Some((&receiver, args)) = args.split_first() {
            let is_receiver = match owner.head() {
                Head::Dyn(_) => true,
                Head::Model(_) => self.ty(receiver).mentions(&|ty| ty.head() == owner.head()),
                _ => false,
            };
            let of_trait = match owner.head() {
                Head::Dyn(id) => self.declaring_trait(id, name),
                _ => None,
            };
            if is_receiver
                && let Some(value) =
                    self.dispatch(Operands { receiver, name, args, hint, of_trait })
            {
                return Some(value);
            }
        }
        let types = self.argument_types(args);
        let site = CallSite {
            caller: Some(self.function),
            args: &types,
            of_trait: path.of_trait,
            has_receiver: false,
        };
        if let Some(id) = self.types.method(owner, name, site) {
            let mut known = self.named_types(id, path.last_type_args());
            TypeScope::of_function(self.types, id).self_ty.bind(owner, &mut known);
            self.resolved(name, owner, CallTarget::Function(id));
            return Some(self.call_function(id, args, known));
        }
        if let Some(row) = self.described_method(owner, name) {
            self.resolved(name, owner, CallTarget::Modelled);
            return Some(self.apply(RowCall::new(row, name, args)));
        }
        if let (names::CLONE, &[original]) = (name.as_str(), args) {
            self.resolved(name, owner, CallTarget::Modelled);
            let original = self.target(original);
            return Some(self.clone_of(original));
        }
        None
    }

    /// The trait that has this method, if it is the named one itself.
    fn declaring_trait(&self, id: TraitId, method: Symbol) -> Option<Symbol> {
        let item = &self.defs.traits[id];
        self.defs.named(&item.functions, method).and(Some(item.syntax.name))
    }

    fn call_constructor(&mut self, path: &NamePath, args: &[ValueId]) -> Option<ValueId> {
        if let Some((adt, variant)) = self.types.variant_of(&self.type_scope, path) {
            let declared = &self.defs.adts[adt].syntax.variants.get(variant)?.fields;
            let names = declared.iter().map(|field| field.name);
            let fields: Vec<_> = names.zip(args.iter().copied()).collect();
            return Some(self.construct(adt, variant, &fields, None));
        }
        let (known, &[inner]) = (self.defs.known, args) else { return None };
        let value = match path.name().as_str() {
            name @ (names::SOME | names::OK) => {
                let family = if name == names::OK { known.result } else { known.option };
                let present = self.wrap(Ty::model(family, &[self.ty(inner)]), inner);
                self.flow.notes.built.push((present, Constant::Present(true)));
                present
            }
            names::ERR => {
                self.release(inner);
                let failure = self.fresh(Ty::model(known.result, &[]), ValueKind::Failure);
                self.flow.errors.insert(failure, inner);
                failure
            }
            name if names::TRANSPARENT_CONSTRUCTORS.contains(name) => inner,
            _ => return None,
        };
        self.consume(value);
        Some(value)
    }

    /// A call of something that is not in view. The first `borrowed` arguments keep their owners.
    pub(super) fn call_unknown(
        &mut self,
        callee: Callee,
        args: &[ValueId],
        result: Ty,
        borrowed: usize,
    ) -> ValueId {
        self.flow.counts.unresolved_calls += u32::from(result.is_unknown());
        if let Callee::Unknown(name, _) = callee {
            self.advance_for_unknown(name, args);
        }
        for &arg in &args[borrowed..] {
            self.release(arg);
            self.forget_contents(arg);
        }
        let (_, value) = self.emit_call(callee, args, result);
        for &arg in args {
            if matches!(self.flow.values[arg].kind, ValueKind::Thunk(_)) {
                self.run_with(arg, &[], Timing::Deferred);
            }
        }
        value
    }

    pub(super) fn emit_call(
        &mut self,
        callee: Callee,
        args: &[ValueId],
        ty: Ty,
    ) -> (EventId, ValueId) {
        let args = self.list(args);
        let event = self.emit(EventKind::Call { callee, args, result: ValueId::NONE });
        let result = self.fresh(ty, ValueKind::Call(event));
        self.flow.events[event].kind.set_result(result);
        (event, result)
    }

    pub(super) fn method_call(&mut self, call: &MethodCall) -> ValueId {
        let (name, hint) = (call.name, self.hint(&call.turbofish));
        if names::KEEP_THE_PAYLOAD.contains(&name) {
            self.pass_expectation(call.receiver);
        }
        let receiver = self.eval(call.receiver);
        if let (true, Some(&filler)) = (names::FILL_WITH_CLONES.contains(&name), call.args.last())
            && let list = self.ty(receiver).pointee()
            && matches!(list.class(), Class::Buffer | Class::Slice)
        {
            self.expected = Some((filler, list.element()));
        }
        let args = self.eval_handed_on(&call.args);
        let operands = Operands { receiver, name, args: &args, hint, of_trait: None };
        self.flow.counts.calls += 1;
        self.release_described(receiver, name);
        if args.is_empty()
            && let Some(converted) = self.call_conversion(name, receiver, hint)
        {
            return converted;
        }
        if let Some(value) = self.dispatch(operands) {
            return value;
        }
        let ty = self.ty(receiver);
        let is_guard = ty.class().is_guard() || self.types.has_guard(ty) && ty.adt().is_some();
        let reason = Unresolved::of_method(ty.pointee());
        self.resolved(name, ty, CallTarget::Unknown(reason));
        let args = operands.with_receiver(receiver);
        let callee = Callee::Unknown(name, reason);
        let result = self.call_unknown(callee, &args, Ty::UNKNOWN, usize::from(is_guard));
        let maker = self.body.method(self.flow.values[self.flow.first_source(receiver)].expr);
        let is_error = || maker.is_some_and(|it| it.name == names::CLAP_ERROR);
        if name == names::CLAP_EXIT && is_error() { self.diverge() } else { result }
    }

    fn dispatch(&mut self, call: Operands<'_>) -> Option<ValueId> {
        let outermost = self.without_refs(call.receiver);
        let args = self.argument_types(call.args);
        let site = CallSite {
            caller: Some(self.function),
            args: &args,
            of_trait: call.of_trait,
            has_receiver: true,
        };
        let (derefs, method) = self.types.lookup(self.ty(outermost), call.name, site);
        if matches!(method, None | Some(Method::Row(_))) {
            self.format_by_method(call.name, outermost, call.args);
        }
        let mut target = outermost;
        for _ in 0..derefs {
            target = self.deref(target)?;
        }
        match method {
            // A reference is iterated as a reference.
            Some(Method::Row(row)) if call.name == names::INTO_ITER && derefs == 0 => {
                Some(self.call_row(row, call.receiver, call, CallTarget::Modelled))
            }
            Some(Method::Row(row)) if self.is_namesake_of_acquisition(row, call) => None,
            Some(Method::Row(row)) => Some(self.call_row(row, target, call, CallTarget::Modelled)),
            Some(Method::Function(id) | Method::Blanket(id)) => {
                Some(self.call_method(id, target, call))
            }
            None if let Some(row) = self.described_method(self.ty(target), call.name) => {
                Some(self.call_row(row, target, call, CallTarget::Modelled))
            }
            None if self.unwraps_plain_guard(outermost, call.name) => {
                self.resolved(call.name, self.ty(outermost), CallTarget::ByConvention);
                Some(outermost)
            }
            None => self.call_by_convention(target, call),
        }
    }

    /// `lock.read(|data| …)` is the method of some trait, and gives no guard.
    fn is_namesake_of_acquisition(&self, row: &Row, call: Operands<'_>) -> bool {
        row.locks.is_some()
            && !row.runs_closure
            && [names::READ_LOCK, names::WRITE_LOCK].contains(&call.name.as_str())
            && call.args.iter().any(|&arg| self.is_runnable(arg))
    }

    fn call_row(
        &mut self,
        row: &'b Row,
        receiver: ValueId,
        call: Operands<'_>,
        target: CallTarget,
    ) -> ValueId {
        self.resolved(call.name, self.ty(receiver), target);
        let row_call = RowCall::new(row, call.name, &call.with_receiver(receiver));
        self.apply(RowCall { is_method: true, ..row_call.hinted(call.hint) })
    }

    fn call_method(&mut self, id: FnId, receiver: ValueId, call: Operands<'_>) -> ValueId {
        self.resolved(call.name, self.ty(receiver), CallTarget::Function(id));
        let written = self.body.method(self.expr).filter(|written| written.name == call.name);
        let known = self.named_types(id, written.map_or(&[], |written| &written.turbofish));
        self.call_function(id, &call.with_receiver(receiver), known)
    }

    /// `.lock().unwrap()` on a lock that, under another `cfg`, gives its guard directly.
    fn unwraps_plain_guard(&self, receiver: ValueId, name: Symbol) -> bool {
        let value = &self.flow.values[receiver];
        value.ty.class().is_guard()
            && names::UNWRAPS.contains(&name)
            && matches!(value.kind, ValueKind::Part(_))
            && self.body.method(self.expr).is_some_and(|call| call.receiver == value.expr)
    }

    /// What a well-known name means where the receiver's own methods are not known.
    fn call_by_convention(&mut self, target: ValueId, call: Operands<'_>) -> Option<ValueId> {
        let (ty, name) = (self.ty(target), call.name);
        let is_data = self.types.data_origin(ty).is_some();
        let takes_closure = (call.args.last())
            .is_some_and(|&arg| self.is_borrowing_closure(arg) || is_data && self.is_runnable(arg));
        if let Some(row) = self.types.conventional_method(ty, name, takes_closure) {
            let receiver = if name == names::INTO_ITER { call.receiver } else { target };
            return Some(self.call_row(row, receiver, call, CallTarget::ByConvention));
        }
        let is_guarded = self.flow.values[target].guard.is_some();
        let value = if !call.args.is_empty() {
            self.call_getter(target, name, call.args)?
        } else if name == names::BORROW
            && ty.adt().is_some()
            && self.ty(call.receiver).pointee() == ty
        {
            self.reference(target, false)
        } else if names::VIEWS.has_prefix_of(&name) && is_guarded {
            self.part(target, Ty::UNKNOWN, self.path(target).push(Step::Named(name)))
        } else {
            self.call_getter(target, name, call.args)?
        };
        self.resolved(name, ty, CallTarget::ByConvention);
        Some(value)
    }
}
