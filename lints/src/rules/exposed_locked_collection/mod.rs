//! Getters that hand out a guard or a handle for a private, locked collection.

mod evidence;
mod fix;
mod getter;
mod meant;
mod opening;
mod snapshot;
mod syntax;
mod vetoes;

use sharecheck_analyzer::program::Func;

use self::getter::Getter;
use crate::finding::{Finding, Severity};
use crate::rule::{Check, Context, Rule};

pub static RULE: Rule = Rule {
    name: "exposed_locked_collection",
    severity: Severity::Warning,
    summary: "a public getter hands out write access to a private, locked collection",
    finds: "A `pub` function that returns a write guard, or a handle, for a private field or \
        static whose locked type is a collection: by itself, on one of its branches, or inside a \
        tuple, a list, a newtype or a public field of its result. A `pub(crate)` or `pub(super)` \
        function counts when a caller changes the collection while it only means to read. With \
        `--pedantic`: read guards, handles to single entries, and a concurrent map that no \
        reader changes.",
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
    limits: "It is quiet where sharing is meant: the name says what it gives (`lock`, `write`, \
        `guard`, `handle`, `shared`, `mut`), the documentation of the function or the field calls \
        the data shared, the handle was given from outside, the getter is one end of a queue, or \
        a caller keeps the handle in a field. It does not look for collections inside a locked \
        struct. `--unsafe-fixes` makes a plain getter return a snapshot when every use of its \
        name in the workspace, tests included, is a call that only reads, and any that has to \
        change is in the same file. It cannot see callers outside the workspace.",
    vetoes: &[
        &vetoes::FIXED_BY_TRAIT,
        &vetoes::PRIVATE_FUNCTION,
        &vetoes::NAMED_FOR_ACCESS,
        &vetoes::PUBLIC_STATIC,
        &vetoes::STATIC_ACCESSOR,
        &vetoes::CONSUMES_OWNER,
        &vetoes::GIVEN_UP,
        &vetoes::BUILDS_ON_ARGUMENT,
        &vetoes::NO_PRIVATE_FIELD,
        &vetoes::NOT_MISUSED_IN_CRATE,
        &meant::DOCUMENTED_AS_SHARED,
        &meant::OFFERED_TO_TESTS,
        &meant::GIVEN_FROM_OUTSIDE,
        &meant::MADE_BY_A_BUILDER,
        &meant::END_OF_QUEUE,
        &meant::ONLY_STORED,
        &meant::KEPT_AS_LIVE_VIEW,
    ],
    check: Check::Function(check),
};

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let mut getters = Getter::all_of(function);
    getters.sort_by_key(|getter| getter.is_pedantic());
    findings.extend(getters.into_iter().find_map(|getter| judge(context, getter)));
}

fn judge(context: &Context<'_>, getter: Getter<'_>) -> Option<Finding> {
    let candidate = context.candidate(getter.function.result_span(getter.exit));
    vetoes::judge_signature(candidate, getter)?;
    let declaration = vetoes::private_declaration(candidate, getter)?;
    let change = evidence::outside_change(context, getter);
    vetoes::judge_callers(candidate, getter, change.as_ref())?;
    meant::judge(context, candidate, getter, change.as_ref())?;
    let is_pedantic = getter.is_pedantic() || meant::is_concurrent_map(getter, change.as_ref());
    Some(evidence::report(context, getter, declaration, change, is_pedantic))
}
