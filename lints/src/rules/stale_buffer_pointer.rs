use sharecheck_analyzer::Func;
use sharecheck_analyzer::finding::{Finding, Severity, Suggestion};
use sharecheck_analyzer::flow::{EventId, EventKind, Exit, Path, Root, ValueId};
use sharecheck_analyzer::models::{Actions, Class};
use sharecheck_analyzer::query::pointers::PointerUse;
use sharecheck_analyzer::summary::Effect;
use sharecheck_analyzer::syntax::ExprKind;

use crate::Rule;

pub static RULE: Rule = Rule {
    name: "stale_buffer_pointer",
    severity: Severity::Error,
    summary: "a pointer into a buffer is used after the buffer may have grown",
    finds: "A pointer into a `Vec`, `String` or `VecDeque` that is read, written or passed on after \
        the buffer may have grown, also in a later round of a loop. Also a function that grows a \
        buffer and returns a pointer into it.",
    why: "A buffer that grows may move. The pointer then refers to freed memory, though only for \
        inputs that are large enough, so tests tend to pass.",
    bad: "pub fn frame(body: &[u8]) -> Vec<u8> {
    let mut out = vec![0];
    let header = out.as_mut_ptr();
    out.extend_from_slice(body);
    unsafe { *header = body.len() as u8 };
    out
}
",
    good: "pub fn frame(body: &[u8]) -> Vec<u8> {
    let mut out = vec![0];
    out.extend_from_slice(body);
    out[0] = body.len() as u8;
    out
}
",
    limits: "Any capacity that was reserved first is taken to be enough. A pointer that is kept in \
        a field is not followed into other functions.",
};

const HELP: &str = "take the pointer after the last growth, or keep an index";

pub fn check(function: Func<'_>, findings: &mut Vec<Finding>) {
    findings.extend(function.unbindings().take(64).find_map(|pointer| stale(function, pointer)));
}

fn stale(function: Func<'_>, pointer: ValueId) -> Option<Finding> {
    let buffer = function.path(pointer).collection()?;
    let is_buffer = |value: &ValueId| {
        function.path(*value) == buffer && function.ty(*value).pointee().class() == Class::Buffer
    };
    let owner = function.sources(pointer).filter(is_buffer).last()?;
    let taken = function.values[pointer].at;
    let growths: Vec<Effect> = function
        .effects()
        .filter(|effect| {
            effect.path == buffer && effect.kind.changes(Actions::GROWS | Actions::RESERVES)
        })
        .take(16)
        .collect();
    if growths.is_empty() || function.has_own_allocation(pointer, buffer) {
        return None;
    }
    let is_reserved = function.has_reserved(owner, taken);
    // A buffer that a loop makes anew each round is another buffer.
    let renewed = |event: EventId| function.renews(event, buffer);
    let name = function.describe(buffer);
    let report = |span, label: &str, growth: &Effect| {
        RULE.finding(
            function,
            format!("a pointer into `{name}` is used after `{name}` may have moved"),
            span,
            label,
        )
        .label(function.value_span(pointer), "the pointer is taken here")
        .labels(function.trace(*growth, "this can move the buffer"))
        .help(HELP)
    };
    for (event, usage) in function.pointer_uses(pointer).into_iter().take(32) {
        // No capacity is enough for any number of calls, unless the function checks.
        if is_reserved && (usage != PointerUse::Return || function.checks_size(buffer)) {
            continue;
        }
        let retaken = |between: EventId| between == taken || renewed(between);
        let between = growths.iter().find(|growth| {
            growth.event != event
                && function.reaches(taken, growth.event, retaken)
                && function.reaches(growth.event, event, retaken)
        });
        if let Some(growth) = between.filter(|_| !is_reserved) {
            let span = function.span(function.tail_of(function.events[event].expr));
            return Some(
                report(span, "used here", growth).suggest(take_again(function, pointer, event)),
            );
        }
        match usage {
            PointerUse::Store(carrier) => {
                let mut later =
                    growths.iter().filter(|growth| function.reaches(event, growth.event, renewed));
                if let Some((growth, used)) = later
                    .find_map(|growth| Some((growth, use_of(function, carrier, growth.event)?)))
                {
                    let finding =
                        report(function.value_span(pointer), "this pointer is kept", growth);
                    return Some(finding.label(
                        function.span(function.tail_of(function.events[used].expr)),
                        "the kept pointers are used here",
                    ));
                }
            }
            PointerUse::Return
                if dangles_on_next_call(function, buffer)
                    && function.precedes(growths[0].event, event) =>
            {
                let message = format!(
                    "`{}` returns a pointer into `{name}`, which its next call may move",
                    function.name()
                );
                let finding = RULE.finding(
                    function,
                    message,
                    function.value_span(pointer),
                    "this pointer outlives the call",
                );
                return Some(
                    finding
                        .labels(function.trace(growths[0], "each call can move the buffer"))
                        .help("return an index, or box the elements"),
                );
            }
            _ => {}
        }
    }
    None
}

/// A use of the place that holds the pointers, after this growth.
fn use_of(function: Func<'_>, carrier: Path, growth: EventId) -> Option<EventId> {
    let is_carrier = |value: ValueId| {
        function.contents(value).into_iter().any(|part| {
            carrier.starts_with(function.path(part)) || function.path(part).starts_with(carrier)
        })
    };
    let refreshes = |event| {
        function.renews(event, carrier)
            || function.effects_at(event).iter().any(|effect| {
                effect.path == carrier && effect.kind.changes(Actions::DRAINS | Actions::WRITES)
            })
    };
    let uses = function.live_events().filter(|(event, details)| match details.kind {
        EventKind::Deref(value) => is_carrier(value),
        EventKind::Exit { kind: Exit::Return, value } => carrier.is_outer() || is_carrier(value),
        EventKind::Call { .. } => {
            function.modelled(*event).is_none()
                && function.arguments(*event).iter().any(|&arg| is_carrier(arg))
        }
        _ => false,
    });
    uses.map(|(event, _)| event)
        .take(32)
        .find(|&event| event != growth && function.reaches(growth, event, refreshes))
}

fn dangles_on_next_call(function: Func<'_>, buffer: Path) -> bool {
    // A reference that borrows from `&mut self` keeps the next call from happening.
    let is_tied = function.has_exclusive(buffer)
        && function.output().payload().is_ref()
        && function.syntax.output.reference_lifetime().is_none();
    let is_escape =
        buffer.lock().is_some() && !function.syntax.is_unsafe && !function.has_exclusive(buffer);
    (function.is_self(buffer.root) || matches!(buffer.root, Root::Static(_)))
        && !is_tied
        && !is_escape
}

fn take_again(function: Func<'_>, pointer: ValueId, used: EventId) -> Option<Suggestion> {
    let binding =
        function.bindings.iter().find(|binding| function.carries(binding.value, pointer))?;
    let is_pointer =
        |kind: &ExprKind| matches!(kind, ExprKind::Local(local) if *local == binding.local);
    let (expr, _) =
        function.exprs_in(function.events[used].expr).find(|(_, kind)| is_pointer(kind))?;
    Some(Suggestion::new(
        vec![function.replace(function.range(expr), function.as_receiver(binding.initializer))],
        false,
    ))
}
