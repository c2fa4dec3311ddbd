use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Label, Severity, Suggestion};
use sharecheck_analyzer::flow::{Path, Root, Step, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, LockKind, Mode};
use sharecheck_analyzer::query::intent::SHARING;
use sharecheck_analyzer::source::Span;
use sharecheck_analyzer::syntax::{ExprId, Visibility};
use sharecheck_analyzer::ty::{Head, Ty};
use sharecheck_analyzer::words::has_word;

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "exposed_locked_collection",
    severity: Severity::Warning,
    summary: "a public getter hands out write access to a private, locked collection",
    finds: "A `pub` function that returns a write guard, or a handle, for a private field or static \
        whose locked type is a collection. A `pub(crate)` or `pub(super)` function counts when a \
        caller changes the collection while it only means to read. With `--pedantic`: read guards, \
        and handles to single entries.",
    why: "Any caller can sort, grow or empty the collection behind its owner's back, and the call \
        looks as if it returned a copy.",
    bad: "use std::sync::{Arc, Mutex};

pub struct Cache {
    images: Arc<Mutex<Vec<String>>>,
}

impl Cache {
    pub fn images(&self) -> Arc<Mutex<Vec<String>>> {
        self.images.clone()
    }
}
",
    good: "use std::sync::{Arc, Mutex};

pub struct Cache {
    images: Arc<Mutex<Vec<String>>>,
}

impl Cache {
    pub fn images(&self) -> Vec<String> {
        self.images.lock().unwrap().clone()
    }
}
",
    limits: "It is quiet when the name says what it gives (`lock`, `write`, `guard`, `handle`, \
        `shared`, `mut`), when a trait fixes the signature, and for a function that initialises a \
        static. It does not look for collections inside a locked struct.",
};

#[derive(PartialEq)]
enum Access {
    Handle,
    Guard(Mode),
}

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    findings.extend(exposure(function));
}

fn exposure(function: Func<'_>) -> Option<Finding> {
    let program = function.program;
    let path = function.interface.result.filter(|path| path.is_outer() && !path.is_copy())?;
    let (access, collection) = access(function, function.output().payload())?;
    let lock = if access == Access::Handle { path } else { path.lock()? };
    let owner = program
        .self_adt(function.id)
        .map_or(Visibility::Public, |adt| program.adts[adt].visibility);
    let visibility = function.syntax.visibility.min(owner.max(Visibility::Restricted));
    if visibility == Visibility::Private
        || program.trait_name(function.id).is_some()
        || has_word(function.name(), SHARING)
    {
        return None;
    }
    let declaration = private_home(function, lock, &access)?;
    let culprit = changing_caller(function, lock);
    if visibility == Visibility::Restricted && !culprit.as_ref().is_some_and(|(_, reads)| *reads) {
        return None;
    }
    let (exit, _) =
        function.returns().find(|&(_, value)| function.values[value].kind != ValueKind::Failure)?;
    let result = function.tail_of(function.events[exit].expr);
    let is_entry = lock.steps.iter().any(|step| matches!(step, Step::Element(_)));
    let (name, getter) = (function.describe(lock), function.name());
    let message = match access {
        Access::Guard(Mode::Read) => format!("`{getter}` lets any caller keep `{name}` locked"),
        _ => format!("`{getter}` lets any caller change the private collection `{name}`"),
    };
    let label = if access == Access::Handle {
        "this is the collection itself, not a copy"
    } else {
        "the guard goes to the caller"
    };
    let finding = RULE
        .finding(function, message, function.span(result), label)
        .labels([declaration].into_iter().chain(culprit.map(|(label, _)| label)))
        .help(format!("return a snapshot, or offer `with_{}(|items| …)`; if sharing is meant, say so in the name", getter.trim_start_matches("get_")))
        .suggest(snapshot(function, result, &access, collection))
        .pedantic(is_entry || access == Access::Guard(Mode::Read));
    Some(finding)
}

/// How a value of this type reaches a locked collection, and the collection's type.
fn access(function: Func<'_>, ty: Ty) -> Option<(Access, Ty)> {
    let is_collection = |ty: &Ty| {
        ty.class().is_collection() && ty.head() != Head::Model(function.program.known.string)
    };
    if let Class::Guard(kind, mode) = ty.class() {
        let mode = if kind == LockKind::Sharded { Mode::Read } else { mode };
        return Some(ty.arg(0))
            .filter(is_collection)
            .map(|collection| (Access::Guard(mode), collection));
    }
    let lock = Some(ty.pointee())
        .filter(|lock| *lock != ty && ty.head() != Head::Ref { mutable: true })?;
    match lock.class() {
        Class::Lock(LockKind::Sharded) => Some((Access::Handle, lock)),
        Class::Lock(_) => {
            Some(lock.arg(0)).filter(is_collection).map(|collection| (Access::Handle, collection))
        }
        _ => None,
    }
}

fn private_home(function: Func<'_>, lock: Path, access: &Access) -> Option<Label> {
    let program = function.program;
    if let Root::Static(id) = lock.root {
        let item = &program.statics[id];
        let is_accessor = *access == Access::Handle && lock.steps.is_empty();
        let span = Span { file: item.file, range: item.syntax.name_range };
        return (item.visibility != Visibility::Public && !is_accessor)
            .then(|| Label { span, message: "this static is private".to_owned() });
    }
    let by_reference =
        program.signature(function.id).params.first()?.is_ref() && function.is_self(lock.root);
    let field = lock.fields().rev().find(|&id| {
        let field = &program.fields[id];
        field.syntax.visibility != Visibility::Public && !program.adts[field.adt].syntax.is_enum
    });
    Some(Label {
        span: program.field_span(field.filter(|_| by_reference)?),
        message: "this field is private".to_owned(),
    })
}

/// A caller that changes the collection, and whether it does so on a read path.
fn changing_caller(getter: Func<'_>, lock: Path) -> Option<(Label, bool)> {
    let changes = getter.analysis.callers(getter.id).filter_map(|(caller, call)| {
        let owner = getter.program.self_adt(getter.id);
        if owner.is_some() && owner == getter.program.self_adt(caller.id) {
            return None;
        }
        let lock = caller.rebase(lock, caller.arguments(call));
        let change = caller.effects().find(|effect| {
            effect.event > call
                && effect.kind.changes(Actions::CHANGES)
                && effect.path.lock().is_some_and(|changed| changed.steps == lock.steps)
        })?;
        let reads = !caller.is_named_for_change()
            && caller.shows(&|value| caller.exposes(value, change.path));
        Some((
            caller.label(change.event, format!("`{}` changes it from outside", caller.name())),
            reads,
        ))
    });
    changes.min_by_key(|(_, reads)| !reads)
}

/// Changes the signature, so it is only shown.
fn snapshot(
    function: Func<'_>,
    result: ExprId,
    access: &Access,
    collection: Ty,
) -> Option<Suggestion> {
    let written = function
        .syntax
        .output_range
        .filter(|_| function.output() == function.output().payload())?;
    let copy = match access {
        Access::Guard(_) => format!("{}.clone()", function.as_receiver(result)),
        Access::Handle => {
            let place = function.describe(function.interface.result?);
            format!("{place}{}.clone()", function.reading_call(function.output().pointee())?)
        }
    };
    let name = function.collection_text(written, collection)?;
    Some(Suggestion::new(
        vec![function.replace(written, name), function.replace(function.range(result), copy)],
        false,
    ))
}
