//! Evaluates one expression.

use super::patterns::is_written_as_variant;
use super::thunks::Work;
use super::{Builder, Values};
use crate::base::Symbol;
use crate::defs::{AdtId, Namespace, Res, StaticId};
use crate::flow::conditions::Constant;
use crate::flow::{
    EventKind, Exit, Initializer, LoopForm, Moment, Path, Root, Step, ValueId, ValueKind,
};
use crate::models::{Class, LockKind, names};
use crate::syntax::{
    BinaryOp, ExprId, ExprKind, Literal, LocalId, NamePath, PlainValue, StaticKind, StructLiteral,
};
use crate::types::{Head, Substitution, Ty};

impl<'w> Builder<'_, 'w> {
    pub(super) fn eval(&mut self, expr: ExprId) -> ValueId {
        let outer = std::mem::replace(&mut self.expr, expr);
        self.eval_depth += 1;
        self.evaluations += 1;
        self.observe(Moment::Before(expr));
        let value = self.eval_kind(&self.body.exprs[expr].kind);
        self.observe(Moment::After(expr));
        self.eval_depth -= 1;
        self.expr = outer;
        self.flow.expr_values[expr.index()] = value;
        self.keep_if_extended(expr, value);
        value
    }

    pub(super) fn eval_all(&mut self, exprs: &[ExprId]) -> Values {
        exprs.iter().map(|&expr| self.eval(expr)).collect()
    }

    fn eval_kind(&mut self, kind: &'w ExprKind) -> ValueId {
        match *kind {
            ExprKind::Local(local) => self.use_local(local),
            ExprKind::Path(ref path) => self.path_value(path),
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Field { base, name } => {
                let base = self.eval(base);
                self.field(base, name)
            }
            ExprKind::Index { base, index } => self.index(base, index),
            ExprKind::Call { callee, ref args } => self.call(callee, args),
            ExprKind::Method(ref call) => self.method_call(call),
            ExprKind::Struct(ref literal) => self.struct_literal(literal),
            ExprKind::Tuple(ref parts) => {
                let parts = self.eval_handed_on(parts);
                self.tuple(&parts)
            }
            ExprKind::Array(ref parts) => {
                let parts = self.eval_all(parts);
                let element = parts.first().map_or(Ty::UNKNOWN, |&first| self.ty(first));
                self.aggregate(Ty::model(self.defs.known.slice, &[element]), &parts)
            }
            ExprKind::Repeat { value, count, vec } => {
                let wanted = self.expected_type().map(|ty| ty.arg(0));
                self.expected = wanted.map(|ty| (value, ty));
                let (value, count) = (self.eval(value), self.eval(count));
                // As for `Arc::new(Default::default())`.
                let is_vague =
                    self.ty(value).class() == Class::Shared && self.ty(value).arg(0).is_unknown();
                let value = match wanted {
                    Some(ty) if is_vague => self.annotate(value, ty),
                    _ => value,
                };
                let family = if vec { self.defs.known.vec } else { self.defs.known.slice };
                self.fresh(Ty::model(family, &[self.ty(value)]), ValueKind::Repeat { value, count })
            }
            ExprKind::Range { start, end, .. } => {
                let start = start.map(|start| self.eval(start));
                let end = end.map(|end| self.eval(end)).or(start).unwrap_or(ValueId::NONE);
                self.fresh(
                    Ty::model(self.defs.known.iterator, &[Ty::NUMBER]),
                    ValueKind::Range { end },
                )
            }
            ExprKind::Borrow { operand, mutable, raw } => {
                let operand = self.eval(operand);
                if raw { self.pointer(operand, mutable) } else { self.reference(operand, mutable) }
            }
            ExprKind::Deref(operand) => {
                let operand = self.eval(operand);
                self.target(operand)
            }
            ExprKind::Not(operand) => {
                let operand = self.eval(operand);
                let called = self.call_operator(&[operand]);
                called.unwrap_or_else(|| self.fresh(self.ty(operand), ValueKind::Not(operand)))
            }
            ExprKind::Negate(operand) => {
                let operand = self.eval(operand);
                let called = self.call_operator(&[operand]);
                called.unwrap_or_else(|| self.derived(self.ty(operand), &[operand]))
            }
            ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. }
            | ExprKind::Let { .. }
            | ExprKind::Matches { .. } => {
                let (value, failed) = self.condition(self.expr);
                self.join(failed);
                // It was made where the test holds, but stands for both outcomes.
                if let Some(joined) = self.state.tail
                    && self.flow.values[value].expr == self.expr
                {
                    self.flow.values[value].at = joined;
                }
                value
            }
            ExprKind::Binary { op, left, right } => self.binary(op, left, right),
            ExprKind::Assign { target, value, compound } => self.assign(target, value, compound),
            ExprKind::Cast { operand, ref ty } => {
                let operand = self.eval(operand);
                self.cast(operand, self.types.lower(&self.type_scope, ty))
            }
            ExprKind::Try(operand) => {
                self.pass_expectation(operand);
                let operand = self.eval(operand);
                self.question_mark(operand)
            }
            ExprKind::Await(operand) => {
                let operand = self.eval(operand);
                self.await_value(operand)
            }
            ExprKind::Block(ref block) => self.block(block),
            ExprKind::If { condition, then, otherwise } => self.if_else(condition, then, otherwise),
            ExprKind::Match { scrutinee, ref arms } => self.match_arms(scrutinee, arms),
            ExprKind::Loop { label, body } => self.looping(LoopForm::Loop, label, |this| {
                this.eval_scoped(body);
                None
            }),
            ExprKind::While { label, condition, body } => self.while_loop(label, condition, body),
            ExprKind::For { label, pat, iterable, body } => {
                self.for_loop(label, pat, iterable, body)
            }
            ExprKind::Break { label, value } => {
                let value = value.map_or(ValueId::NONE, |value| self.eval(value));
                self.break_to(label, value)
            }
            ExprKind::Continue { label } => self.continue_at(label),
            ExprKind::Return(value) => {
                value.into_iter().for_each(|value| self.postpone_adaptors(value));
                let scope = self.open_temporary(self.expr);
                let value = value.map_or(ValueId::NONE, |value| self.eval(value));
                self.close(scope, value);
                self.leave_frame(Exit::Return, value);
                self.diverge()
            }
            ExprKind::Closure(ref closure) => self.closure_value(closure, Work::Closure(closure)),
            ExprKind::Async(ref block) => self.closure_value(block, Work::Async(block)),
            ExprKind::Select(ref arms) => self.select(arms),
            ExprKind::Macro(ref call) => self.macro_call(call),
            ExprKind::Cfg { predicate, inner } => self.conditional(predicate, inner),
            ExprKind::Unknown => self.derived(Ty::UNKNOWN, &[]),
        }
    }

    /// The type wanted of `x?` or `x.unwrap()` is a hint for `x` too.
    pub(super) fn pass_expectation(&mut self, operand: ExprId) {
        if let Some(ty) = self.expected_type() {
            self.expected = Some((operand, ty));
        }
    }

    fn use_local(&mut self, local: LocalId) -> ValueId {
        let value = self.read_local(local);
        let ty = self.ty(value);
        // Unlike a pointer, a reference must be valid wherever it is named.
        if self.flow.values[value].unbound && !ty.is_ptr() && self.types.has_links(ty) {
            self.emit(EventKind::Deref(value));
        }
        value
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ValueId {
        let sides @ [(_, left), (_, right)] = [left, right].map(|side| (side, self.eval(side)));
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Order(_)) {
            self.peek(left, LockKind::Cell);
            self.peek(right, LockKind::Cell);
        }
        let called = self.call_operator(&[left, right]);
        let ty = match op {
            BinaryOp::Arithmetic if let Some(result) = called => match self.ty(result) {
                ty if self.types.has_links(ty) || self.types.has_destructor(ty) => return result,
                // A plain value is computed from its operands, as a number is.
                ty => ty,
            },
            BinaryOp::Arithmetic if self.ty(left).without_refs() == Ty::NUMBER => Ty::NUMBER,
            BinaryOp::Arithmetic => Ty::UNKNOWN,
            _ => Ty::BOOL,
        };
        let result = self.fresh(ty, ValueKind::Binary(op, left, right));
        if ty == Ty::NUMBER && called.is_none() {
            self.note_bits(result, sides);
        }
        result
    }

    fn literal(&mut self, literal: Literal) -> ValueId {
        let ty = match literal {
            Literal::Bool(_) => Ty::BOOL,
            Literal::Int(_) => Ty::NUMBER,
            Literal::Str => self.types.text_literal,
            Literal::Other if self.text_of(self.expr).starts_with("b'") => Ty::NUMBER,
            Literal::Other => Ty::UNKNOWN,
        };
        let value = self.fresh(ty, ValueKind::Literal(literal));
        if literal == Literal::Str
            && let Some(text) = PlainValue::text(self.text_of(self.expr))
        {
            self.flow.notes.built.push((value, Constant::Text(text)));
        }
        value
    }

    /// `None` for a static.
    pub(super) fn constant_of(&self, id: StaticId) -> Option<Constant> {
        let item = &self.defs.statics[id];
        (item.syntax.kind == StaticKind::Const).then(|| match item.syntax.value {
            _ if !self.defs.is_built_with(item.module, self.type_scope.module) => {
                Constant::Named(item.syntax.name)
            }
            Some(PlainValue::Bool(truth)) => Constant::Bool(truth),
            Some(PlainValue::Int(number)) => Constant::Number(number),
            Some(PlainValue::Text(text)) => Constant::Text(text),
            None => Constant::Named(item.syntax.name),
        })
    }

    fn path_value(&mut self, path: &'w NamePath) -> ValueId {
        let last = path.name();
        if let Some(Res::Static(id)) =
            self.defs.resolve(self.type_scope.module, path, Namespace::Value)
        {
            let (item, ty) = (&self.defs.statics[id], self.types.of_static(id));
            // Each use of a `const` is a new value.
            let is_shared = item.syntax.kind != StaticKind::Const || !self.types.has_lock(ty);
            let root = if is_shared { Root::Static(id) } else { Root::Fresh(self.next_value()) };
            let value = self.value(ty, Path::new(root), ValueKind::Static);
            self.flow.notes.built.extend(self.constant_of(id).map(|it| (value, it)));
            if item.initializer.is_some() {
                self.initialize_static(value);
            }
            return value;
        }
        if !last.starts_with(char::is_uppercase) || last == names::SOME || last == names::OK {
            return self.thunk(Ty::UNKNOWN, Work::Function(path));
        }
        match self.types.variant_of(&self.type_scope, path) {
            // The constructor of a newtype, as in `.map(Rows)`.
            Some((adt, variant)) if self.defs.field(adt, variant, Symbol::from("0")).is_some() => {
                self.thunk(Ty::UNKNOWN, Work::Function(path))
            }
            Some((adt, variant)) => {
                let value = self.aggregate(Ty::new(Head::Adt(adt), &[]), &[]);
                self.note_variant(value, adt, variant);
                value
            }
            None if last == names::NONE => {
                self.fresh(Ty::model(self.defs.known.option, &[]), ValueKind::Failure)
            }
            None => {
                let value = self.fresh(Ty::UNKNOWN, ValueKind::Literal(Literal::Other));
                self.flow.constants.push((value, last));
                value
            }
        }
    }

    fn index(&mut self, collection: ExprId, position: ExprId) -> ValueId {
        let base = self.eval(collection);
        let index = self.eval(position);
        if let Some(reference) = self.call_operator(&[base, index]) {
            return self.target(reference);
        }
        let base = self.fully_deref(base);
        if matches!(self.flow.values[index].kind, ValueKind::Range { .. }) {
            let piece = if self.ty(base).class().is_collection() {
                self.slice(base)
            } else {
                self.view(base, Ty::UNKNOWN)
            };
            self.note_piece(piece);
            return piece;
        }
        self.emit(EventKind::Index { base, index });
        self.alias_listed_element(collection, base, position);
        self.element(base, Some(index))
    }

    fn cast(&mut self, operand: ValueId, to: Ty) -> ValueId {
        match to.head() {
            Head::Ptr { .. } => {
                let pointer = self.coerce(operand, to);
                self.view(pointer, Ty::new(to.head(), &[to.arg(0).or(self.ty(pointer).arg(0))]))
            }
            Head::Number if self.ty(operand) == Ty::NUMBER => operand,
            Head::Number | Head::Bool => self.derived(to, &[operand]),
            Head::Ref { .. } => {
                let operand = self.through_pointers(operand, to.arg(0));
                self.annotate(operand, to)
            }
            _ => self.annotate(operand, to),
        }
    }

    /// `boxed as &Node` is a reference to what the box holds.
    fn through_pointers(&mut self, reference: ValueId, wanted: Ty) -> ValueId {
        let given = self.ty(reference);
        let is_behind_pointers = given.is_ref() && given.arg(0).adt().is_none();
        if !is_behind_pointers || wanted.adt().is_none() || given.pointee().adt() != wanted.adt() {
            return reference;
        }
        let mut value = reference;
        while self.ty(value).adt().is_none() {
            let Some(inner) = self.deref(value) else { return reference };
            value = inner;
        }
        self.view(value, Ty::new(given.head(), &[self.ty(value)]))
    }

    fn struct_literal(&mut self, literal: &StructLiteral) -> ValueId {
        literal.fields.iter().for_each(|&(_, expr)| self.postpone_adaptors(expr));
        let built = self.types.variant_of(&self.type_scope, &literal.path);
        let mut fields = Vec::with_capacity(literal.fields.len());
        for &(name, expr) in &literal.fields {
            // Any other value gets its field's type afterwards, but a repeated element would not.
            if let ExprKind::Repeat { .. } = self.body.kind(expr) {
                let field = built.and_then(|(adt, variant)| self.defs.field(adt, variant, name));
                self.expected = field.map(|field| (expr, self.types.of_field(field)));
            }
            fields.push((name, self.eval(expr)));
        }
        let rest = literal.rest.map(|rest| self.eval(rest));
        if let Some((adt, variant)) = built {
            return self.construct(adt, variant, &fields, rest);
        }
        let parts: Values = fields.iter().map(|(_, value)| *value).chain(rest).collect();
        let ty =
            self.types.lower_prefix(&self.type_scope, &literal.path, literal.path.segments.len());
        if let Head::Foreign { name: Some(name), origin: Some(_) } = ty.head() {
            let is_given = |value: ValueId| self.flow.values[value].kind != ValueKind::Failure;
            let given = fields.iter().filter(|(_, value)| is_given(*value));
            let given: Vec<_> = given.map(|(field, _)| (name, *field)).collect();
            self.flow.outside_literals.extend(given);
        }
        let value =
            self.aggregate(if ty.class() == Class::Other { ty } else { Ty::UNKNOWN }, &parts);
        self.note_outside_variant(value, &literal.path);
        value
    }

    pub(super) fn note_outside_variant(&mut self, value: ValueId, path: &NamePath) {
        if is_written_as_variant(path) {
            let built = &mut self.flow.notes.built;
            let at = built.partition_point(|(id, _)| *id < value);
            built.insert(at, (value, Constant::Named(path.name())));
        }
    }

    pub(super) fn construct(
        &mut self,
        adt: AdtId,
        variant: usize,
        fields: &[(Symbol, ValueId)],
        rest: Option<ValueId>,
    ) -> ValueId {
        let types = self.types;
        let mut known = Substitution::new();
        let mut given = Vec::with_capacity(fields.len());
        let is_generic = !types.defs.adts[adt].syntax.generics.params.is_empty();
        for &(name, value) in fields {
            if let Some(field) = types.defs.field(adt, variant, name) {
                if is_generic {
                    types.of_field(field).bind(self.ty(value), &mut known);
                }
                given.push((field, self.coerce(value, types.of_field(field))));
            }
        }
        let parts: Values = given.iter().map(|(_, value)| *value).chain(rest).collect();
        let value = self.aggregate(types.own_type(adt).substitute(&known), &parts);
        let event = self.emit(EventKind::Build { adt, value });
        self.note_variant(value, adt, variant);
        if let Some(rest) = rest {
            self.inherit_handles(value, adt, rest);
        }
        for (field, part) in given {
            self.flow.initializers.push(Initializer { event, field, value: part });
            let typed = if self.ty(part).is_unknown() {
                self.view(part, types.of_field(field))
            } else {
                part
            };
            self.store_alias(value, Step::field(self.types, field), typed);
        }
        if types.drop_function(adt).is_some() {
            self.watch_destructor(value);
        }
        value
    }

    fn note_variant(&mut self, value: ValueId, adt: AdtId, variant: usize) {
        let syntax = self.defs.adts[adt].syntax;
        if syntax.is_enum {
            let (index, count) = (variant as u32, syntax.variants.len() as u32);
            self.flow.notes.built.push((value, Constant::Variant { index, count }));
        }
    }

    /// In `S { ..rest }`, the handles of the new value are those of `rest`.
    fn inherit_handles(&mut self, value: ValueId, adt: AdtId, rest: ValueId) {
        let (types, source) = (self.types, self.path(rest));
        if !types.has_handle(self.ty(value)) || !source.is_outer() && !source.is_copy() {
            return;
        }
        for &field in &self.defs.adts[adt].fields {
            if types.has_handle(types.of_field(field)) {
                let inherited = self.declared_field(rest, field);
                self.store_alias(value, Step::field(types, field), inherited);
            }
        }
    }
}
