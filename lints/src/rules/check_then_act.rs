use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity};
use sharecheck_analyzer::query::staleness::Consequence;

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "check_then_act",
    severity: Severity::Warning,
    summary: "what was learnt under one acquisition is relied on under the next",
    finds: "Something read under one acquisition of a lock and relied on under a later one, with a \
        consequence: an unwrap or index that can panic, a write-back that loses an update, or an \
        insert that can replace a handle, channel, task or address that is already in use.",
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
    limits: "It is quiet under `&mut self` or an exclusive outer lock, for a cache of equal values, \
        and when nothing removes what was checked. It does not know which functions really run at \
        the same time, and follows the two steps only into small accessors.",
};

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    for stale in
        function.stale_uses().into_iter().filter(|stale| !function.is_update_under_read(stale))
    {
        let name = function.describe(stale.data);
        let (message, label, help) = match stale.consequence {
            Consequence::Panic => (
                format!("`{name}` is checked under one lock and relied on under another"),
                "panics if another thread got in between",
                "check and act under one guard, or handle the missing case here",
            ),
            Consequence::LostUpdate => (
                format!("`{name}` is read under one lock and written back under another"),
                "overwrites whatever another thread wrote in between",
                "read and write under one guard",
            ),
            Consequence::ReplacedEntry => (
                format!("`{name}` is found empty under one lock and filled under another"),
                "replaces what another thread put there and already uses",
                "check and insert under one guard, with `entry` or `get_or_insert_with`",
            ),
        };
        let remover =
            function.remover_of(stale.data).filter(|_| stale.consequence == Consequence::Panic);
        let finding = RULE
            .finding(function, message, function.event_span(stale.act), label)
            .label(
                function.event_span(stale.learnt),
                "learnt under this lock, which is then released",
            )
            .label(function.event_span(stale.second), "locked anew here")
            .labels(remover.map(|(other, event)| {
                other.label(event, format!("`{}` can remove it meanwhile", other.name()))
            }))
            .help(help);
        findings.push(finding);
    }
}
