//! One file for each rule.

mod append_aliasing;
mod check_then_act;
mod double_lock;
mod duplicate_workers;
mod exposed_locked_collection;
mod guard_across_await;
mod guarded_data_escape;
mod lock_order;
mod mismatched_index;
mod mutation_during_iteration;
mod shallow_copy_mutation;
mod shared_sort;
mod silent_worker_death;
mod stale_buffer_pointer;
mod unchecked_optional;
mod write_under_read_lock;

use sharecheck_analyzer::discover::Problem;
use sharecheck_analyzer::finding::Finding;
use sharecheck_analyzer::{Analysis, Func};

pub static RULES: &[&crate::Rule] = &[
    &append_aliasing::RULE,
    &check_then_act::RULE,
    &double_lock::RULE,
    &duplicate_workers::RULE,
    &exposed_locked_collection::RULE,
    &guard_across_await::RULE,
    &guarded_data_escape::RULE,
    &lock_order::RULE,
    &mismatched_index::RULE,
    &mutation_during_iteration::RULE,
    &shallow_copy_mutation::RULE,
    &shared_sort::RULE,
    &silent_worker_death::RULE,
    &stale_buffer_pointer::RULE,
    &unchecked_optional::RULE,
    &write_under_read_lock::RULE,
];

pub static FUNCTION_CHECKS: &[fn(Func<'_>, &mut Vec<Finding>)] = &[
    append_aliasing::check,
    check_then_act::check,
    double_lock::check,
    duplicate_workers::check,
    exposed_locked_collection::check,
    guard_across_await::check,
    guarded_data_escape::check,
    mismatched_index::check,
    mutation_during_iteration::check,
    shallow_copy_mutation::check,
    shared_sort::check,
    silent_worker_death::check,
    stale_buffer_pointer::check,
    unchecked_optional::check,
    write_under_read_lock::check,
];

type ProgramCheck = fn(&Analysis<'_>, &mut Vec<Problem>) -> Vec<Finding>;

pub static PROGRAM_CHECKS: &[ProgramCheck] = &[lock_order::check];
