//! Words the guards and the calls of a line.

use sharecheck_analyzer::flow::Unresolved;
use sharecheck_analyzer::models::Mode;
use sharecheck_analyzer::project::Workspace;
use sharecheck_lints::explain::{Call, Holder, LiveGuard, Lock, Target};

use super::page::{line_number, location};
use crate::base::paths::Paths;

pub fn guard(guard: &LiveGuard, workspace: &Workspace) -> String {
    let holder = match guard.holder {
        Holder::Variable(name) => format!("`{name}`"),
        Holder::Temporary => "a temporary".to_owned(),
        Holder::Extended => "a temporary that outlives its statement".to_owned(),
        Holder::Helper => "the function that runs the closure".to_owned(),
    };
    let since = line_number(workspace, guard.since);
    format!("{}, held by {holder} since line {since}", lock(&guard.lock))
}

fn lock(lock: &Lock) -> String {
    let mode = match lock.mode {
        Mode::Read => "read",
        Mode::Recursive => "recursive read",
        Mode::Upgradable => "upgradable read",
        Mode::Write => "exclusive",
    };
    match &lock.name {
        Some(name) => format!("`{name}` ({mode})"),
        None => format!("an unknown lock ({mode})"),
    }
}

pub fn call(call: &Call, workspace: &Workspace, paths: &Paths) -> String {
    let name = &call.name;
    let target = match &call.target {
        Target::Function(function, span) => {
            format!("calls `{function}` at {}", location(workspace, paths, *span))
        }
        Target::Several(functions) => {
            format!("names no one body, and is followed into `{}`", functions.join("`, `"))
        }
        Target::Modelled => "a modelled outside call".to_owned(),
        Target::Macro { is_modelled: true } => "a modelled macro".to_owned(),
        Target::Macro { is_modelled: false } => {
            "a macro whose definition is not in view, or does not match".to_owned()
        }
        Target::ByConvention => "not found in view, and taken in its usual meaning".to_owned(),
        Target::Constructor => "builds a struct or variant".to_owned(),
        Target::Closure => "runs a closure of this function, or of its caller".to_owned(),
        Target::Unresolved(reason, receiver) => {
            format!(
                "not resolved, since {}",
                unresolved(*reason, receiver.as_deref(), call.is_method)
            )
        }
        Target::NotEvaluated => "not followed".to_owned(),
    };
    let locks = call.acquires.iter().map(lock).collect::<Vec<_>>().join(" and ");
    match call.target {
        _ if locks.is_empty() => format!("`{name}`: {target}"),
        Target::Modelled => format!("`{name}`: acquires {locks}"),
        _ => format!("`{name}`: {target}, which acquires {locks}"),
    }
}

fn unresolved(reason: Unresolved, receiver: Option<&str>, is_method: bool) -> String {
    let owner = receiver.map_or("its type".to_owned(), |ty| format!("`{ty}`"));
    match reason {
        Unresolved::UnknownReceiver => "the type of its receiver is not known".to_owned(),
        Unresolved::NotInTables if receiver.is_some() => {
            let kind = if is_method { "method" } else { "associated function" };
            format!("this {kind} of {owner} is not modelled")
        }
        Unresolved::NotInTables => "it is from another crate, and is not modelled".to_owned(),
        Unresolved::NotInBounds => format!("no bound of {owner} that is in view declares it"),
        Unresolved::NoSingleImpl => format!("no impl in view gives it to {owner}, or several do"),
        Unresolved::UnknownName => "nothing in view has this name".to_owned(),
        Unresolved::AmbiguousName => "its definitions under several `cfg`s differ".to_owned(),
        Unresolved::StoredCallable => {
            "it is a closure or function pointer that was made elsewhere".to_owned()
        }
    }
}
