//! What is learnt under one acquisition of a lock, and relied on under a later one.

mod conditions;
mod earlier_tests;
mod evidence;
mod fix;
mod hazard;
mod limits;
mod panics;
mod replacements;
mod rivals;
mod swaps;

use sharecheck_analyzer::base::FixSteps;
use sharecheck_analyzer::facts::write_backs::WriteBack;
use sharecheck_analyzer::flow::{Condition, EventId};
use sharecheck_analyzer::program::Func;

use self::earlier_tests::EarlierTests;
use self::hazard::{Consequence, Hazard};
use self::limits::Limits;
use self::panics::Panics;
use self::replacements::Replacements;
use crate::finding::{Finding, Severity};
use crate::rule::{Check, Context, Rule};
use crate::shared::guards;
use crate::shared::stale_uses::{Races, interleaving, lost_updates, rechecks};
use crate::veto::Veto;

pub static RULE: Rule = Rule {
    name: "check_then_act",
    severity: Severity::Warning,
    summary: "what was learnt under one acquisition is relied on under the next",
    finds: "Something read under one acquisition of a lock and relied on under a later one, with a \
        consequence: an unwrap or index that can panic, a write-back that loses an update, an \
        insert that can replace a handle, channel, task or address that is already in use, or \
        growth past a limit for which the function returns an error. Also a \
        changed copy of what an `ArcSwap` held that is put back with `store`. With `--pedantic`: \
        where the only rival is another run of the same loop, which one spawn starts.",
    why: "Between the two acquisitions any other thread can change the data. Each step is locked, \
        but the two together are a race.",
    bad: "use std::sync::Mutex;

pub fn deposit(balance: &Mutex<u64>, amount: u64) {
    let before = *balance.lock().unwrap();
    *balance.lock().unwrap() = before + amount;
}
",
    good: "use std::sync::Mutex;

pub fn deposit(balance: &Mutex<u64>, amount: u64) {
    *balance.lock().unwrap() += amount;
}
",
    limits: "It is quiet under `&mut self` or an exclusive outer lock, for a cache of equal \
        values, and when nothing removes what was checked. Another writer must be able to \
        [run in between](../threads.md). It follows the two steps only into accessors that take \
        one lock, directly or through functions that pass the call on. \
        `--fix` takes one guard for both \
        steps when only plain computation lies between them. `--unsafe-fixes` does so around \
        other calls too, and inserts through `entry`.",
    vetoes: &[
        &earlier_tests::OTHER_KEY_TESTED,
        &earlier_tests::OPPOSITE_OUTCOME,
        &panics::FILLED_UNDER_THIS_GUARD,
        &panics::INDEX_FROM_CURRENT_DATA,
        &panics::FIXED_LENGTH,
        &panics::NOTHING_REMOVES_IT,
        &replacements::VALUE_WITHOUT_IDENTITY,
        &replacements::PREVIOUS_ENTRY_HEEDED,
        &replacements::KEY_OF_ITS_OWN,
        &replacements::CLAIMED_FIRST,
        &replacements::NOTHING_ELSE_FILLS_IT,
        &lost_updates::RESTORED_UNCHANGED,
        &lost_updates::TAKEN_OUT_FIRST,
        &lost_updates::MERGED_WITH_CURRENT_VALUE,
        &interleaving::EXCLUSIVE_OUTER_LOCK,
        &interleaving::EXCLUSIVE_ACCESS,
        &interleaving::NO_COMPETING_WRITERS,
        &interleaving::UPGRADED_GUARD,
        &interleaving::CELL_WITHOUT_AWAIT,
        &interleaving::CALLED_UNDER_LOCK,
        &interleaving::NO_OTHER_WRITER,
        &rechecks::CHECKED_AGAIN,
        &rechecks::ASSERTED_AGAIN,
        &rechecks::CHECKED_BY_ACCESSOR,
        &NEVER_REACHED,
        &UNDER_READ_GUARD,
    ],
    check: Check::Function(check),
};

const GENERAL_HELP: &str = "take both steps under one guard";

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let write_backs = context.facts.write_backs(function);
    let tests = EarlierTests::new(context, function);
    let replacements = Replacements::new(context, function, &tests);
    let panics = Panics::new(context, function, &tests);
    let limits = Limits::new(function);
    let mut races = Races::new(&context.facts.concurrency, function);
    let steps = &FixSteps::default();
    for (event, _) in function.live_events() {
        findings.extend(swaps::lost_update_at(context, function, event));
        let hazard = lost_update_at(context, function, write_backs, event)
            .or_else(|| replacements.at(event))
            .or_else(|| panics.at(event))
            .or_else(|| limits.at(event));
        if let Some(hazard) = hazard
            && let Some(finding) = judge(context, function, &mut races, hazard)
        {
            let (help, suggestion) = guards::advice::or_in_general(steps, GENERAL_HELP, || {
                fix::advice(function, hazard)
            });
            findings.push(finding.help(help).suggest(suggestion));
        }
    }
}

fn lost_update_at(
    context: &Context<'_>,
    function: Func<'_>,
    write_backs: &[WriteBack],
    event: EventId,
) -> Option<Hazard> {
    let position = write_backs.binary_search_by_key(&event, |it| it.stale.access.event).ok()?;
    let write_back = &write_backs[position];
    let candidate = context.candidate(function.event_span(event));
    lost_updates::overwrites_blindly(candidate, function, write_back)?;
    Some(Hazard { stale: write_back.stale, consequence: Consequence::LostUpdate })
}

fn judge(
    context: &Context<'_>,
    function: Func<'_>,
    races: &mut Races<'_>,
    hazard: Hazard,
) -> Option<Finding> {
    let candidate = context.candidate(function.event_span(hazard.stale.access.event));
    let (concurrency, steps) =
        (&context.facts.concurrency, [hazard.stale.learnt, hazard.stale.access.event]);
    candidate
        .unless(&NEVER_REACHED, || !concurrency.can_happen(function, &steps, Condition::ALWAYS))?;
    races.confirm(candidate, hazard.stale)?;
    candidate.unless(&UNDER_READ_GUARD, || {
        matches!(hazard.consequence, Consequence::LostUpdate)
            && lost_updates::protecting_read_guard(context.facts, function, hazard.stale).is_some()
    })?;
    let is_pedantic = rivals::is_within_one_loop(concurrency, function, hazard);
    Some(evidence::finding(context, function, hazard).pedantic(is_pedantic))
}

static NEVER_REACHED: Veto = Veto {
    name: "never_reached",
    reason: "no caller gives arguments that lead through both steps",
    example: "use std::sync::Mutex;

fn next(count: &Mutex<u64>, is_dry_run: bool) -> u64 {
    let before = *count.lock().unwrap();
    if !is_dry_run {
        *count.lock().unwrap() = before + 1;
    }
    before + 1
}

pub fn preview(count: &Mutex<u64>) -> u64 {
    next(count, true)
}
",
};

static UNDER_READ_GUARD: Veto = Veto {
    name: "under_read_guard",
    reason: "`write_under_read_lock` reports an update of what a read guard protects",
    example: "use std::sync::{Mutex, RwLock};

pub fn bump(counts: &RwLock<Vec<Mutex<u64>>>) {
    let counts = counts.read().unwrap();
    let before = *counts[0].lock().unwrap();
    *counts[0].lock().unwrap() = before + 1;
}
",
};
