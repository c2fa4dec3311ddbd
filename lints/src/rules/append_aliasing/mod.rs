//! Appends that change a list which was meant to be copied, in four forms.

mod cache_or_queue;
mod cloned_handle;
mod drained_source;
mod emptied_source;
mod fix;
mod repeated_handle;
mod resize;
mod source_state;
mod syntax;
mod vetoes;

use sharecheck_analyzer::models::Actions;
use sharecheck_analyzer::program::Func;

use crate::finding::{Finding, Severity};
use crate::rule::{Check, Context, Rule};

pub static RULE: Rule = Rule {
    name: "append_aliasing",
    severity: Severity::Warning,
    summary: "an append changes a list that was meant to be copied",
    finds: "Four ways in which adding to one list changes another:\n\n\
        - a function that only means to read grows or shrinks a collection through a cloned \
        handle, or through a handle from a getter;\n\
        - such a function passes locked data to `append`, which empties it;\n\
        - the source of `append` is measured or iterated afterwards, when it is always empty;\n\
        - `vec![x; n]`, `resize`, `fill` or `repeat` clones one new handle into every element.\n\n\
        With `--pedantic`: a list inside a locked struct that a callee changes.",
    why: "Cloning an `Arc` or `Rc` copies nothing, and `append` moves. The original gains or loses \
        entries on every call, far from the code that owns it.",
    bad: "use std::sync::{Arc, Mutex};

pub fn queues(count: usize) -> Vec<Arc<Mutex<Vec<u64>>>> {
    vec![Arc::new(Mutex::new(Vec::new())); count]
}
",
    good: "use std::sync::{Arc, Mutex};

pub fn queues(count: usize) -> Vec<Arc<Mutex<Vec<u64>>>> {
    (0..count).map(|_| Arc::new(Mutex::new(Vec::new()))).collect()
}
",
    limits: "It is quiet in a function that is named for adding or draining, or that stocks an \
        object which it made or owns, for a handle that goes to a thread or closure, and for an \
        existing handle that is repeated. `--fix` builds \
        each element anew where that does nothing but allocate. With `--unsafe-fixes` it also \
        repeats other calls, uses `extend` for `append`, measures before the `append`, or grows a \
        copy in a function that has no other writes and does nothing else under the lock.",
    vetoes: &[
        &vetoes::MADE_HERE,
        &vetoes::NAMED_FOR_CHANGE,
        &cloned_handle::RUNS_ELSEWHERE,
        &cloned_handle::CONCURRENT_MAP,
        &cloned_handle::REGISTERED_STRUCT,
        &cloned_handle::STOCKS_OWN_OBJECT,
        &cloned_handle::GIVEN_TO_WORK_ON,
        &cloned_handle::CALLEE_AT_WORK,
        &cloned_handle::CONTENTS_NOT_SHOWN,
        &cloned_handle::SENT_AWAY,
        &cloned_handle::LEAVES_A_SENDER,
        &cloned_handle::UNDONE,
        &cache_or_queue::FILLS_ENTRY,
        &cache_or_queue::LOOKS_UP_FIRST,
        &cache_or_queue::RESULT_USED,
        &drained_source::MOVED_TO_LOCKED_DATA,
        &drained_source::RESULT_NOT_SHOWN,
        &drained_source::NO_SIGN_OF_COPYING,
        &drained_source::CALLEE_MEANT_TO_TAKE,
        &emptied_source::REFILLED,
        &emptied_source::NOT_ALWAYS_EMPTIED,
        &emptied_source::READ_ELSEWHERE,
        &emptied_source::ASSERTED,
        &repeated_handle::SINGLE_ELEMENT,
        &repeated_handle::PLACEHOLDER,
        &repeated_handle::FIELD_SHARED_ON_PURPOSE,
        &repeated_handle::HANDLE_FROM_OUTSIDE,
        &repeated_handle::NAMED_HANDLE,
    ],
    check: Check::Function(check),
};

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    cloned_handle::check(context, function, findings);
    let mut drains: Vec<_> = function.changes_by(Actions::APPENDS).collect();
    drains.retain(|drain| drain.kind.changes(Actions::DRAINS));
    if !drains.is_empty() {
        let reported = drained_source::check(context, function, &drains, findings);
        emptied_source::check(context, function, &drains, reported, findings);
    }
    repeated_handle::check(context, function, findings);
}
