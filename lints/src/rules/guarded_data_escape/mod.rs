//! References and pointers into locked data that outlive their guard.

mod escape;
mod fix;
mod owned_guard;
mod raw_lock;
mod syntax;
mod target;
mod vetoes;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::program::Func;

use self::target::Targets;
use crate::finding::{Finding, Severity};
use crate::rule::{Check, Context, Rule};

pub static RULE: Rule = Rule {
    name: "guarded_data_escape",
    severity: Severity::Error,
    summary: "a reference or pointer into locked data outlives its guard",
    finds: "A reference, slice, iterator or pointer into locked data that is returned, stored, \
        sent to a thread or used after its guard is gone, by way of a pointer cast, `transmute`, \
        `from_raw_parts`, `as_ptr` or `data_ptr`. Also a type that owns a guard, and whose `&self` \
        method returns the data for longer than `self` lives. With `--pedantic`: a raw \
        pointer into a `RefCell` that is only stored or passed on, as to the kernel, or that is \
        returned from a thread-local one, as C's last error is.",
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
        from or overwrites. A pointer is not followed through an integer or into a callee. \
        There is no fix: the cure changes a signature, or how long the lock is held.",
    vetoes: &[
        &vetoes::STILL_LOCKED,
        &vetoes::JOINED_UNDER_GUARD,
        &vetoes::GUARD_MOVED_ALONG,
        &vetoes::GUARD_RETURNED,
        &vetoes::STORED_IN_LOCAL,
        &vetoes::STORED_UNDER_SAME_LOCK,
        &vetoes::NO_GUARD_TO_OUTLIVE,
        &vetoes::RETURNS_RAW_POINTER,
        &vetoes::IS_A_GUARD_ITSELF,
        &vetoes::BEHIND_ATOMIC_FLAG,
        &vetoes::UNSAFE_FUNCTION,
        &target::BEHIND_STORED_POINTER,
        &target::KEPT_BY_A_CLONE,
        &target::EXCLUSIVE_ACCESS,
        &target::PRIVATE_LOCK,
        &target::STABLE_ALLOCATION,
        &target::NEVER_ASSIGNED,
        &target::STABLE_BOXED_ENTRY,
        &raw_lock::NOT_UNLOCKED,
        &owned_guard::BORROWS_SELF,
    ],
    check: Check::Function(check),
};

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let targets = Targets::new(&context.facts.concurrency, function);
    // One finding stands for all pointers into a lock.
    let mut reported = FxHashSet::default();
    for pointer in function.unbindings() {
        let target = function.path(pointer);
        let protected = target.lock().unwrap_or(target);
        if reported.contains(&protected) {
            continue;
        }
        let finding = escape::check(context, function, &targets, pointer)
            .or_else(|| raw_lock::check(context, function, pointer));
        if let Some(finding) = finding {
            findings.push(finding);
            reported.insert(protected);
        }
    }
    if let Some(finding) = owned_guard::check(context, function) {
        findings.push(finding);
    }
}
