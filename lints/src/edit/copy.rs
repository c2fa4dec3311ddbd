//! Makes a function work on a copy of a locked collection.
//!
//! That the function only means to read is a guess, so none of these fixes is safe. They are
//! offered only where the function does nothing with the data but read it and make the change.

use sharecheck_analyzer::defs::{Namespace, Res};
use sharecheck_analyzer::flow::{Binding, Guard, GuardId, Path, Root, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, LockKind, names};
use sharecheck_analyzer::program::{Effect, EffectKind, Func};
use sharecheck_analyzer::syntax::{ExprId, ExprKind};

use super::cells::{self, NewHandle};
use super::reads::{self, parent_of, type_of};
use super::written_type::WrittenType;
use super::{as_receiver, insert_before, interference, replace, replace_expr};
use crate::finding::{Applicability, Edit, Suggestion};

/// `target` is the argument through which the change is made.
pub fn work_on_copy(function: Func<'_>, change: Effect, target: ValueId) -> Option<Suggestion> {
    // A sort is often followed by `reverse` or `dedup`, which belong to it.
    let is_hazard = |other: Effect| {
        let both_reorder = [change, other].iter().all(|it| it.kind.changes(Actions::REORDERS));
        other.path == change.path && (other.event == change.event || both_reorder)
    };
    if interference::has_other_writes(function, is_hazard) {
        return None;
    }
    let hazards = function.effects().filter(|&effect| is_hazard(effect));
    let calls = hazards.map(|effect| function.events[effect.event].expr).collect();
    let hazard = Hazard { function, data: change.path, calls };
    let edits = match function.values[target].guard.and_then(|it| hazard.named_guard(it)) {
        Some((guard, binding)) if function.path(binding.value) == change.path => {
            hazard.copy_in_place_of_guard(guard, binding)?
        }
        Some((guard, binding)) => hazard.copy_of_field(guard, binding)?,
        None => hazard.cell_in_place_of_handle(target)?,
    };
    Some(Suggestion::new(edits, Applicability::Unsafe))
}

struct Hazard<'a> {
    function: Func<'a>,
    data: Path,
    /// Those that change the data, in the order in which they run.
    calls: Vec<ExprId>,
}

impl<'a> Hazard<'a> {
    fn named_guard(&self, guard: GuardId) -> Option<(GuardId, &'a Binding)> {
        let function = self.function;
        let binding = function.flow.bindings.iter().find(|binding| {
            let value = function.values[binding.value];
            value.guard == Some(guard) && value.ty.class().is_guard()
        })?;
        Some((guard, binding))
    }

    /// Turns `let mut items = lock` into `let mut items = lock.clone()`.
    fn copy_in_place_of_guard(&self, guard: GuardId, binding: &Binding) -> Option<Vec<Edit>> {
        let (function, initializer) = (self.function, binding.initializer);
        let data = function.ty(binding.value).arg(0);
        let is_possible = !binding.annotated
            && !matches!(function.body.kind(initializer), ExprKind::Cfg { .. })
            && function.guards[guard].kind != LockKind::Custom
            && !function.guards[guard].is_described
            && data.class().is_collection()
            && interference::can_copy(function, data)
            && self.is_only_access(guard, binding)
            && interference::guards_only_computation(function, guard);
        if !is_possible {
            return None;
        }
        let copy = format!("{}.clone()", as_receiver(function, initializer));
        let mut edits = match self.lock_only_to_read(guard, initializer) {
            Some(edit) => {
                vec![edit, replace(function, function.body.range(initializer).at_end(), ".clone()")]
            }
            None => vec![replace_expr(function, initializer, copy)],
        };
        for used in reads::uses_of(function, binding.local) {
            if !self.reads_or_changes(used) && !is_dropped(function, used) {
                return None;
            }
            if let Some((outer, ExprKind::Deref(_))) = parent_of(function, used) {
                edits.push(replace_expr(function, outer, function.text(used)));
            }
        }
        Some(edits)
    }

    /// Turns `write()` into `read()`, where no error type depends on which it is.
    fn lock_only_to_read(&self, guard: GuardId, initializer: ExprId) -> Option<Edit> {
        let (function, acquisition) = (self.function, self.function.guards[guard].expr);
        let call = function.body.method(acquisition)?;
        let reading = cells::reading_method(function, type_of(function, call.receiver).pointee())?;
        let is_plain = names::WRITING_ACQUISITIONS.contains(&call.name)
            && function.guards[guard].taken_in_callee.is_none()
            && reads::unwrapped(function, acquisition) == initializer;
        is_plain.then(|| replace(function, call.name_range, reading))
    }

    /// Binds a copy of `state.items` before its change, and has the later code use that.
    fn copy_of_field(&self, guard: GuardId, binding: &Binding) -> Option<Vec<Edit>> {
        let (function, body, first) = (self.function, self.function.body, *self.calls.first()?);
        let (statement, block) = super::statement_of(function, first)?;
        let uses: Vec<_> = reads::uses_of(function, binding.local).collect();
        let field = uses.iter().filter(|&&used| body.contains(first, used));
        let field = field.filter_map(|&used| self.field_around(used)).next()?;
        let ExprKind::Field { name, .. } = *body.kind(field) else { return None };
        let is_possible = super::statement_of(function, binding.initializer)?.1 == block
            && type_of(function, field).class().is_collection()
            && interference::can_copy(function, type_of(function, field))
            && self.is_only_access(guard, binding);
        if !is_possible || !body.locals[binding.local].mutable {
            return None;
        }
        let name = super::unused_name(function, &super::name_of_copy(&name));
        let words: String = function.text(field).split_whitespace().collect();
        let mut edits = vec![
            reads::remove_mut(function, binding.local)?,
            insert_before(function, statement, &format!("let mut {name} = {words}.clone();")),
        ];
        for used in uses {
            let is_later = body.range(used).start >= statement.start;
            let whole = function.path(function.value_of(reads::whole_place(function, used)));
            match self.field_around(used) {
                Some(field) if is_later && self.reads_or_changes(field) => {
                    edits.push(replace_expr(function, field, &name));
                }
                // A method of the whole struct would not see the change any more.
                _ if is_later && self.data.starts_with(whole) => return None,
                _ if reads::only_reads(function, used) => {}
                _ => return None,
            }
        }
        let has_comment = |edit: &Edit| function.source_text(edit.span.range).contains('/');
        if edits.iter().any(has_comment) { None } else { Some(edits) }
    }

    /// The chain of fields from this use of a guard to the data.
    fn field_around(&self, mut expr: ExprId) -> Option<ExprId> {
        while self.function.path(self.function.value_of(expr)) != self.data {
            let (outer, ExprKind::Field { .. }) = parent_of(self.function, expr)? else {
                return None;
            };
            expr = outer;
        }
        Some(expr)
    }

    /// Turns `let list = handle.clone()` into a new cell with a copy of the contents.
    fn cell_in_place_of_handle(&self, target: ValueId) -> Option<Vec<Edit>> {
        let (function, lock) = (self.function, self.data.lock()?);
        let is_clone = |&value: &ValueId| {
            matches!(function.values[value].kind, ValueKind::Clone(_))
                && function.ty(value).class() == Class::Shared
        };
        let clone = function.sources(target).find(is_clone)?;
        let binding = function.bindings.iter().find(|binding| binding.value == clone)?;
        let original = cells::place_of_handle(function, binding.initializer)?;

        let mut acquisitions = Vec::new();
        for used in reads::uses_of(function, binding.local) {
            match parent_of(function, used)? {
                (call, ExprKind::Method(method))
                    if method.receiver == used
                        && names::ACQUISITIONS.contains(&method.name)
                        && self.reads_or_changes(reads::unwrapped(function, call)) =>
                {
                    acquisitions.push(call);
                }
                _ if function.body.tail_of(function.body.root) == used => {}
                _ => return None,
            }
        }
        let needs_no_exclusion = |(index, guard): (usize, &Guard)| {
            guard.lock != lock
                || interference::guards_only_computation(function, GuardId::new(index))
        };
        if !function.guards.iter().enumerate().all(needs_no_exclusion)
            || !self.acquisitions().all(|call| acquisitions.contains(&call))
            || !function.held(function.values[clone].at).is_empty()
        {
            return None;
        }
        let ty = function.ty(clone);
        let calls = cells::copying_calls(function, ty.arg(0), binding.initializer)?;
        let handle = NewHandle::of(function, ty, &written_type_of(function, original)?)?;
        let cell = handle.around(&format!("{}{calls}", function.text(original)))?;
        Some(vec![replace_expr(function, binding.initializer, cell)])
    }

    /// The calls that lock the data, here or further down.
    fn acquisitions(&self) -> impl Iterator<Item = ExprId> {
        let (function, lock) = (self.function, self.data.lock());
        let locks_it = move |effect: &Effect| {
            matches!(effect.kind, EffectKind::Acquire { .. }) && Some(effect.path) == lock
        };
        function.effects().filter(locks_it).map(move |effect| function.events[effect.event].expr)
    }

    /// Whether neither another lock nor the caller gets at the data, and might miss the change.
    fn is_only_access(&self, guard: GuardId, binding: &Binding) -> bool {
        let (function, guard) = (self.function, self.function.guards[guard]);
        let is_alias = |path: Path| {
            guard.lock.starts_with(path) || path.starts_with(guard.lock) && !path.is_copy()
        };
        let returns_alias = function.types.has_links(function.output())
            && function.interface.result.is_some_and(is_alias);
        guard.param.is_none()
            && !returns_alias
            && self.acquisitions().all(|call| function.contains(binding.initializer, call))
    }

    fn reads_or_changes(&self, collection: ExprId) -> bool {
        let function = self.function;
        let mut expr = reads::whole_place(function, collection);
        while let Some((outer, kind)) = parent_of(function, expr) {
            match kind {
                ExprKind::Method(call) if call.receiver != expr => break,
                ExprKind::Method(_) if self.calls.contains(&outer) => return true,
                ExprKind::Method(call) if names::SLICE_VIEWS.contains(&call.name) => expr = outer,
                ExprKind::Borrow { mutable: true, .. } => {
                    let call = parent_of(function, outer).map(|(call, _)| call);
                    return call.is_some_and(|call| self.calls.contains(&call))
                        && reads::is_lent_as_collection(function, outer);
                }
                _ => break,
            }
        }
        reads::only_reads(function, collection)
    }
}

fn is_dropped(function: Func<'_>, argument: ExprId) -> bool {
    let Some((_, ExprKind::Call { callee, .. })) = parent_of(function, argument) else {
        return false;
    };
    let module = function.defs.functions[function.id].module;
    let ExprKind::Path(path) = function.body.kind(*callee) else { return false };
    let Some(Res::Outside(item)) = function.defs.resolve(module, path, Namespace::Value) else {
        return false;
    };
    function.defs.models.function(item).is_some_and(|row| row.actions.contains(Actions::DROPS))
}

/// The declared type of a parameter or field that holds a handle, without references.
fn written_type_of(function: Func<'_>, place: ExprId) -> Option<WrittenType<'_>> {
    let path = function.path(function.value_of(place));
    let (mut written, mut ty) = match (path.root, path.steps.last()) {
        (_, Some(step)) => {
            let field = step.field_id()?;
            (WrittenType::of_field(function, field), function.types.of_field(field))
        }
        (Root::Param(index), None) => {
            let declared = function.syntax.params.get(index as usize)?;
            (WrittenType::in_signature(function, declared), function.params()[index as usize])
        }
        _ => return None,
    };
    while ty.is_ref() {
        (written, ty) = (written.inner()?, ty.arg(0));
    }
    let is_handle = ty.class() == Class::Shared && ty.arg(0).class().is_lock();
    is_handle.then_some(written)
}
