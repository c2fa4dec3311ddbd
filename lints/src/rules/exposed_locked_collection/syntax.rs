//! What the callers of a getter do with its result, and where else its name is written.

use std::path::Path;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::{FileId, Range, spend};
use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::flow::{Callee, EventKind};
use sharecheck_analyzer::models::{Class, LockKind, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind};

use super::getter::Getter;
use super::opening::Access;
use crate::edit::syntax::is_plain_code;
use crate::edit::{self, imports, interference, reads};
use crate::finding::Edit;

/// What a call needs in order to work with a snapshot.
pub enum CallNeeds {
    Nothing,
    /// It reads under a lock that it would no longer take.
    Edit(Edit),
    /// It may change the collection, keep the handle, or rely on the lock.
    Thought,
}

pub fn needs_of_call(getter: Getter<'_>, caller: Func<'_>, call: ExprId) -> CallNeeds {
    let result = match reads::parent_of(caller, call) {
        Some((awaited, ExprKind::Await(_))) if getter.function.syntax.is_async => awaited,
        _ if getter.function.syntax.is_async => return CallNeeds::Thought,
        _ => call,
    };
    if !is_plain_code(caller, caller.body.range(call)) {
        return CallNeeds::Thought;
    }
    if getter.access != Access::Handle {
        return if is_only_read(caller, result) { CallNeeds::Nothing } else { CallNeeds::Thought };
    }
    let Some((locking, ExprKind::Method(method))) = reads::parent_of(caller, result) else {
        return CallNeeds::Thought;
    };
    let guard = reads::unwrapped(caller, locking);
    let calls = Range { start: caller.body.range(result).end, end: caller.body.range(guard).end };
    // Without its only `.await` a future is another one, and a comment or bracket would be lost.
    let is_plain = method.receiver == result
        && names::ACQUISITIONS.contains(&method.name)
        && getter.function.output().pointee().class() != Class::Lock(LockKind::Async)
        && caller.body.range(guard).start == caller.body.range(result).start
        && !caller.source_text(calls).contains('/');
    if is_plain && is_only_read(caller, guard) {
        return CallNeeds::Edit(edit::replace(caller, calls, ""));
    }
    CallNeeds::Thought
}

/// Whether the guard that this expression gives is only read, and protects nothing else.
fn is_only_read(caller: Func<'_>, expr: ExprId) -> bool {
    let value = caller.values[caller.value_of(expr)];
    let reads_alike = |used| {
        let is_dereferenced =
            matches!(reads::parent_of(caller, used), Some((_, ExprKind::Deref(_))));
        !is_dereferenced && reads::only_reads(caller, used)
    };
    let is_read = match caller.bindings.iter().find(|binding| binding.initializer == expr) {
        Some(binding) => {
            !binding.annotated && reads::uses_of(caller, binding.local).all(reads_alike)
        }
        None => reads_alike(expr),
    };
    is_read
        && value.ty.class().is_guard()
        && value.guard.is_some_and(|guard| interference::guards_only_computation(caller, guard))
}

/// A file in which the getter may be used where the model sees no call: in test code, a doc test,
/// a macro, as a value, or on a receiver of unknown type.
pub fn file_with_unknown_use(function: Func<'_>) -> Option<&Path> {
    let workspace = function.defs.workspace;
    for (path, text) in &workspace.unparsed {
        if text.as_ref().is_none_or(|text| possible_uses(function, text).next().is_some()) {
            return Some(path);
        }
    }
    for (index, file) in workspace.files.iter().enumerate() {
        let id = FileId::new(index);
        let is_definition =
            |at: usize| id == function.file && at == function.syntax.name_range.start as usize;
        let mut uses =
            possible_uses(function, &file.text).filter(|&at| !is_definition(at)).peekable();
        if uses.peek().is_none() {
            continue;
        }
        let resolved = ends_of_resolved_names(function, id);
        if uses.any(|at| !resolved.contains(&(at + function.name().len()))) {
            return Some(&file.path);
        }
    }
    None
}

/// A method is used as `.name(` or `::name`, and a free function by its name alone.
fn possible_uses<'t>(function: Func<'t>, text: &'t str) -> impl Iterator<Item = usize> + 't {
    let name = function.name();
    imports::mentions(text, name).filter(move |&at| {
        let before = text[..at].trim_end_matches("r#").trim_end();
        let after = text[at + name.len()..].trim_start();
        let is_called = after.starts_with('(') || after.starts_with("::");
        if !function.syntax.has_self {
            return !before.ends_with('.') || before.ends_with("..");
        }
        before.ends_with('.') && is_called || before.ends_with("::")
    })
}

/// Where the calls of that name in a file, whose callee is known, have the name end.
fn ends_of_resolved_names(getter: Func<'_>, file: FileId) -> FxHashSet<usize> {
    let mut ends = FxHashSet::default();
    for (index, item) in getter.defs.functions.iter().enumerate() {
        if item.file != file {
            continue;
        }
        spend(1);
        let Some(function) = getter.program.function(FnId::new(index)) else { continue };
        for (event, details) in function.live_events() {
            let is_resolved = matches!(
                details.kind,
                EventKind::Call { callee: Callee::Function(_) | Callee::Modelled(..), .. }
            );
            if !is_resolved || function.called_name(event) != Some(getter.name()) {
                continue;
            }
            match function.body.kind(details.expr) {
                ExprKind::Method(call) => ends.insert(call.name_range.end as usize),
                ExprKind::Call { callee, .. } => {
                    ends.insert(function.body.range(*callee).end as usize)
                }
                _ => false,
            };
        }
    }
    ends
}
