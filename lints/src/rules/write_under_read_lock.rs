use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Label, Severity};
use sharecheck_analyzer::flow::{GuardId, Path, Step};
use sharecheck_analyzer::models::{Actions, LockKind, Mode};
use sharecheck_analyzer::summary::{Effect, EffectKind};

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "write_under_read_lock",
    severity: Severity::Warning,
    summary: "protected data is written while only a read guard is held",
    finds: "Data that a lock protects, and that is written under a read guard through a cast or an \
        `UnsafeCell` (an error), or updated in separate steps: a load and then a store, or a clone \
        that is edited and put back. An `RwLock<()>` protects what is written under its write guard \
        elsewhere.",
    why: "Any number of threads hold a read guard at once. An unsafe write races with all of them, \
        and an update in two steps loses the others' updates.",
    bad: "use std::sync::RwLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub fn bump(hits: &RwLock<Vec<AtomicU64>>, page: usize) {
    let hits = hits.read().unwrap();
    hits[page].store(hits[page].load(Relaxed) + 1, Relaxed);
}
",
    good: "use std::sync::RwLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub fn bump(hits: &RwLock<Vec<AtomicU64>>, page: usize) {
    let hits = hits.read().unwrap();
    hits[page].fetch_add(1, Relaxed);
}
",
    limits: "It is quiet while any write guard is held as well. It cannot see a protocol of the \
        project's own that keeps writers apart.",
};

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    let mut reported: Vec<GuardId> = Vec::new();
    for (event, _) in function.live_events().filter(|(event, _)| !function.held(*event).is_empty())
    {
        let guards = || function.held(event).iter().map(|held| held.guard);
        if guards()
            .any(|guard| matches!(function.guards[guard].mode, Mode::Write | Mode::Upgradable))
        {
            continue;
        }
        for effect in function.effects_at(event).into_iter().filter(is_unsynchronised) {
            // Far down the calls, a counter is its own type's business and not the lock's.
            if effect.kind == EffectKind::SplitUpdate && function.descend(effect).nth(3).is_some() {
                continue;
            }
            let protector = guards()
                .filter(|guard| !reported.contains(guard))
                .find_map(|guard| Some((guard, protection(function, guard, &effect)?)));
            if let Some((guard, witness)) = protector {
                reported.push(guard);
                findings.push(report(function, guard, effect).labels(witness));
            }
        }
    }
    for stale in function.stale_uses().iter().filter(|stale| function.is_update_under_read(stale)) {
        let message = format!(
            "`{}` is updated in two steps under a read guard",
            function.describe(stale.data)
        );
        let finding = RULE
            .finding(
                function,
                message,
                function.event_span(stale.act),
                "overwrites what another reader wrote in between",
            )
            .label(
                function.event_span(stale.learnt),
                "read under this inner lock, which is then released",
            )
            .labels(stale.shared_outer.map(|guard| shared_label(function, guard)))
            .help("hold the inner lock for the whole update, or take the write lock");
        findings.push(finding);
    }
}

fn is_unsynchronised(effect: &Effect) -> bool {
    let is_raw = matches!(effect.kind, EffectKind::Change { raw: true, .. })
        && effect.kind.changes(Actions::CHANGES);
    !effect.exclusive
        && !effect.path.is_copy()
        && (is_raw || effect.kind == EffectKind::SplitUpdate)
}

/// Whether the guard's lock protects what is written, with the write that shows it if needed.
fn protection(function: Func<'_>, guard: GuardId, effect: &Effect) -> Option<Option<Label>> {
    let guard = &function.guards[guard];
    let is_single_threaded = guard.kind == LockKind::Cell && effect.kind == EffectKind::SplitUpdate;
    if guard.kind == LockKind::Reentrant || is_single_threaded || function.has_exclusive(guard.lock)
    {
        return None;
    }
    let is_elsewhere =
        effect.path.steps.iter().any(|step| matches!(step, Step::Named(name) if *name == "*"));
    if effect.path.lock() == Some(guard.lock) {
        return (!is_elsewhere).then_some(None);
    }
    let is_token = function.is_token_lock(guard.lock)
        && effect.path.lock().is_none()
        && effect.path.root == guard.lock.root;
    is_token.then(|| written_under(function, guard.lock, effect.path)).flatten().map(Some)
}

fn written_under(function: Func<'_>, lock: Path, data: Path) -> Option<Label> {
    let field = |path: Path| path.fields().nth(lock.fields().count().saturating_sub(1));
    function.analysis.uses(lock).find_map(|(writer, _)| {
        let write = writer.effects().find(|effect| {
            let mut guards =
                writer.held(effect.event).iter().map(|held| &writer.guards[held.guard]);
            matches!(effect.kind, EffectKind::Change { .. })
                && (field(data).is_some() && field(effect.path) == field(data)
                    || effect.path == data)
                && guards
                    .any(|guard| guard.mode == Mode::Write && guard.lock.class() == lock.class())
        })?;
        Some(
            writer
                .label(write.event, format!("`{}` changes it under the write lock", writer.name())),
        )
    })
}

fn shared_label(function: Func<'_>, guard: GuardId) -> Label {
    Label {
        span: function.guard_span(guard),
        message: "other threads can hold this read guard too".to_owned(),
    }
}

fn report(function: Func<'_>, guard: GuardId, effect: Effect) -> Finding {
    let name = function.describe(effect.path);
    let (message, severity, help) = match effect.kind {
        EffectKind::SplitUpdate => (
            format!("`{name}` is updated in two steps under a read guard"),
            Severity::Warning,
            "use one atomic operation, or take the write lock",
        ),
        _ => (
            format!("`{name}` is written while only a read guard is held"),
            Severity::Error,
            "take the write lock",
        ),
    };
    let trace = function.trace(effect, "written here");
    RULE.finding(function, message, trace[0].span, trace[0].message.clone())
        .labels([shared_label(function, guard)].into_iter().chain(trace.into_iter().skip(1)))
        .severity(severity)
        .help(help)
        .suggest(function.lock_to_write(guard))
}
