use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity, Suggestion};
use sharecheck_analyzer::flow::{EventId, Path, Root, Step, ValueId};
use sharecheck_analyzer::models::Class;
use sharecheck_analyzer::query::pointers::PointerUse;
use sharecheck_analyzer::source::Span;
use sharecheck_analyzer::syntax::{ExprKind, TypeRef};

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "guarded_data_escape",
    severity: Severity::Error,
    summary: "a reference or pointer into locked data outlives its guard",
    finds: "A reference, slice, iterator or pointer into locked data that is returned, stored, sent \
        to a thread or used after its guard is gone, by way of a pointer cast, `transmute`, \
        `from_raw_parts`, `as_ptr` or `data_ptr`. Also a type that owns a guard, and whose `&self` \
        method returns the data for longer than `self` lives.",
    why: "The lock no longer protects the data. The next writer can change, move or free it while \
        it is being read, which is undefined behaviour.",
    bad: "use std::sync::RwLock;

pub struct Page(RwLock<Vec<u8>>);

impl Page {
    pub fn bytes(&self) -> &[u8] {
        let bytes = self.0.read().unwrap();
        unsafe { std::slice::from_raw_parts(bytes.as_ptr(), bytes.len()) }
    }
}
",
    good: "use std::sync::RwLock;

pub struct Page(RwLock<Vec<u8>>);

impl Page {
    pub fn with_bytes<R>(&self, visit: impl FnOnce(&[u8]) -> R) -> R {
        visit(&self.0.read().unwrap())
    }
}
",
    limits: "It is quiet in an `unsafe fn`, under `&mut self`, when the guard travels with the \
        result, and when the target has its own allocation in a collection that nothing removes \
        from. A pointer is not followed through an integer or into a callee.",
};

const HELP: &str = "return a copy or a mapped guard, or take a closure that runs under the lock";

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    if !function.syntax.is_unsafe {
        let mut pointers = function.unbindings();
        let escape = pointers.find_map(|pointer| {
            escape(function, pointer).or_else(|| after_unlock(function, pointer))
        });
        findings.extend(escape.or_else(|| outlives_self(function)));
    }
}

fn escape(function: Func<'_>, pointer: ValueId) -> Option<Finding> {
    let (path, guard) = (function.path(pointer), function.values[pointer].guard);
    let lock = path.lock()?;
    let is_stored_pointer =
        path.steps.iter().any(|step| matches!(step, Step::Named(name) if *name == "*"));
    if is_stored_pointer || function.has_exclusive(lock) || function.is_private_lock(lock) {
        return None;
    }
    let data = lock.push(Step::Data);
    let container = (data.steps.len()..path.steps.len())
        .map(|length| path.prefix(length))
        .find(|prefix| matches!(path.steps[prefix.steps.len()], Step::Element(_)));
    let container = container.unwrap_or(path);
    if function.has_own_allocation(
        pointer,
        container.parent().filter(|_| container == path).unwrap_or(container),
    ) && only_grows(function, container)
    {
        return None;
    }
    if guard.is_none() && lends_boxed_entry(function, pointer) && only_grows(function, path) {
        return None;
    }
    let is_locked = |event: EventId| {
        function.held(event).iter().any(|held| function.guards[held.guard].lock == lock)
    };
    // A closure that takes the pointer itself has taken the guard along.
    let moved_along = guard.is_some_and(|guard| {
        function.thread(function.guards[guard].event)
            != function.thread(function.values[pointer].at)
    });
    let travels = function.interface.guards.iter().any(|guard| guard.lock == lock);
    // Without a guard, a raw pointer is the caller's duty, and a flag may say that writing is over.
    let is_vouched_for = guard.is_none()
        && (function.output().payload().is_ptr()
            || function.is_behind_atomic(function.values[pointer].at));
    let (event, what) =
        function.pointer_uses(pointer).into_iter().find_map(|(event, usage)| match usage {
            PointerUse::Return if !travels && !is_vouched_for => Some((event, "returned")),
            PointerUse::Store(place)
                if place.is_outer() && !place.starts_with(lock) && guard.is_some() && !travels =>
            {
                Some((event, "stored"))
            }
            PointerUse::Access if guard.is_some() && !moved_along && !is_locked(event) => {
                Some((event, "used"))
            }
            _ => None,
        })?;
    let name = function.describe(lock);
    let message = match guard {
        Some(_) => format!("a pointer into `{name}` is {what} beyond the life of its guard"),
        None => format!("a reference into `{name}` is {what} without any guard"),
    };
    let span = if what == "returned" {
        returned_span(function, event, pointer)
    } else {
        function.event_span(event)
    };
    let finding = RULE
        .finding(
            function,
            message,
            span,
            format!("{what} here, where the lock no longer protects it"),
        )
        .label(function.value_span(pointer), "the borrow checker loses sight of it here")
        .help(HELP)
        .suggest(copy_instead(function, event, what));
    Some(match guard {
        Some(guard) => finding.label(function.guard_span(guard), "this guard ends first"),
        None => finding,
    })
}

/// The pointer is to a whole collection of boxes, and what is returned is inside one of them.
fn lends_boxed_entry(function: Func<'_>, pointer: ValueId) -> bool {
    let (collection, output) = (function.ty(pointer).arg(0), function.output().payload());
    let entry = collection.element();
    collection.class().is_collection()
        && matches!(entry.class(), Class::Boxed | Class::Shared)
        && output.is_ref()
        && output.arg(0) == entry.arg(0)
}

fn only_grows(function: Func<'_>, container: Path) -> bool {
    function.overwriters_of(container).all(|(remover, event)| {
        remover.effects_at(event).iter().all(|effect| remover.has_exclusive(effect.path))
    })
}

fn returned_span(function: Func<'_>, exit: EventId, pointer: ValueId) -> Span {
    let expr = function.events[exit].expr;
    let expr = function.tail_of(expr);
    if function.contains(expr, function.values[pointer].expr)
        && matches!(
            function.kind(expr),
            ExprKind::Match { .. } | ExprKind::If { .. } | ExprKind::Struct(_)
        )
    {
        return function.value_span(pointer);
    }
    function.span(expr)
}

/// Changes the signature, so it is only shown.
fn copy_instead(function: Func<'_>, exit: EventId, what: &str) -> Option<Suggestion> {
    let written = function.syntax.output_range.filter(|_| what == "returned")?;
    let borrowed = function
        .source_text(written)
        .strip_prefix('&')
        .filter(|rest| !rest.starts_with(['\'', 'm']))?;
    let owned = match borrowed.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(element) => format!("Vec<{element}>"),
        None if borrowed == "str" => "String".to_owned(),
        None => borrowed.to_owned(),
    };
    let result = function.tail_of(function.events[exit].expr);
    let edits = vec![
        function.replace(written, owned),
        function.replace(function.range(result).at_end(), ".to_owned()"),
    ];
    function.values[function.value_of(result)].guard.map(|_| Suggestion::new(edits, false))
}

/// A raw lock beside a cell: the reference is taken between `lock` and `unlock`, and returned.
fn after_unlock(function: Func<'_>, pointer: ValueId) -> Option<Finding> {
    let cell =
        function.sources(pointer).find(|&value| function.ty(value).class() == Class::Cell)?;
    let (path, taken) = (function.path(cell), function.values[pointer].at);
    let call = |name: &str| {
        let mut calls = function
            .live_events()
            .map(|(event, _)| event)
            .filter(|&event| function.called_name(event) == Some(name));
        calls.find(|&event| {
            function
                .arguments(event)
                .first()
                .is_some_and(|&lock| function.path(lock).root == path.root)
        })
    };
    let (lock, unlock) = (call("lock")?, call("unlock")?);
    let (exit, _) = function
        .pointer_uses(pointer)
        .into_iter()
        .find(|(_, usage)| *usage == PointerUse::Return)?;
    let escapes = function.dominates(lock, taken)
        && function.dominates(unlock, exit)
        && !function.has_exclusive(path);
    escapes.then(|| {
        let message = format!(
            "a reference into `{}` is returned after its lock is released",
            function.describe(path)
        );
        RULE.finding(function, message, returned_span(function, exit, pointer), "returned here")
            .label(function.value_span(pointer), "taken under the lock")
            .label(function.event_span(unlock), "released here")
            .help(HELP)
    })
}

fn outlives_self(function: Func<'_>) -> Option<Finding> {
    let program = function.program;
    let receiver = function.syntax.params.first().filter(|_| function.syntax.has_self)?;
    let (TypeRef::Ref { lifetime: own, .. }, Some(lifetime)) =
        (receiver, function.syntax.output.reference_lifetime())
    else {
        return None;
    };
    let owner = program.self_adt(function.id).filter(|_| *own != Some(lifetime))?;
    let guard =
        *program.adts[owner].fields.iter().find(|&&id| program.has_guard(program.fields[id].ty))?;
    let (exit, _) = function.returns().find(|&(_, value)| {
        let path = function.path(value);
        let Some(field) = path.fields().next().filter(|_| path.root == Root::Param(0)) else {
            return false;
        };
        let (stored, target) = (program.fields[field].ty, function.ty(value).payload().arg(0));
        let is_guarded = |ty| !target.is_unknown() && ty == target;
        let points_inside =
            stored.is_ptr() || program.fields[guard].ty.mentions(&is_guarded) && stored.is_ref();
        if field == guard { function.values[value].unbound } else { points_inside }
    })?;
    let message = format!(
        "`{}` returns guarded data for `'{lifetime}`, which outlives the guard in `self`",
        function.name()
    );
    let written = function.syntax.output_range?;
    let tied = function.source_text(written).replace(&format!("&'{lifetime} "), "&");
    let finding = RULE
        .finding(
            function,
            message,
            function.span(function.tail_of(function.events[exit].expr)),
            "still usable after `self` is dropped",
        )
        .label(function.at(written), "this lifetime is not that of `&self`")
        .label(program.field_span(guard), "the lock is released with this field")
        .help("tie the result to `&self`")
        .suggest(Some(Suggestion::new(vec![function.replace(written, tied)], false)));
    Some(finding)
}
