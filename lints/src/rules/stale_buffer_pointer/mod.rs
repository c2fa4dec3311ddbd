//! Pointers into a buffer that are used after the buffer may have moved.

mod buffer;
mod fix;
mod growth;
mod kept;
mod paths;
mod places;
mod returned;
mod room;
mod size;
mod used;
mod vetoes;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::facts::pointers::{PointerUse, UseKind};
use sharecheck_analyzer::program::Func;

use self::buffer::BufferPointer;
use self::places::Places;
use self::used::Uses;
use self::vetoes::Capacities;
use crate::finding::{Finding, Severity};
use crate::rule::{Check, Context, Rule};

pub static RULE: Rule = Rule {
    name: "stale_buffer_pointer",
    severity: Severity::Error,
    summary: "a pointer into a buffer is used after the buffer may have grown",
    finds: "A pointer into a `Vec`, `String` or `VecDeque` that is read, written or passed on \
        after the buffer may have grown, also in a later round of a loop. Also a function that \
        grows a buffer and returns a pointer into it. With `--pedantic`: such a function that \
        first empties the buffer, as one with scratch space does.",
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
    limits: "It is quiet when the function tests the capacity, or has reserved room for this \
        growth: an amount that is computed from the length of what is added, or from a number \
        whose meaning it cannot see. A constant covers only growth of a fixed or tested size, and \
        a constructor's capacity only where the length is tested. A pointer that is kept in a \
        field is not followed into other functions. `--unsafe-fixes` takes the pointer after the \
        growth, where its `let` can be repeated there.",
    vetoes: &[
        &vetoes::OWN_ALLOCATION,
        &vetoes::ROOM_RESERVED,
        &used::NO_GROWTH_BEFORE_USE,
        &kept::NOT_USED_AFTER_GROWTH,
        &returned::BUFFER_NOT_KEPT,
        &returned::BORROWS_SELF,
        &returned::LOCKED_BUFFER,
        &vetoes::CHECKS_ROOM,
        &returned::NO_GROWTH_BEFORE_RETURN,
    ],
    check: Check::Function(check),
};

fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let pointers = BufferPointer::all_in(context, function);
    if pointers.is_empty() {
        return;
    }
    let (capacities, places) = (Capacities::new(function), Places::new(function));
    // One finding stands for all pointers into a buffer.
    let mut reported = FxHashSet::default();
    for pointer in &pointers {
        if !reported.contains(&pointer.buffer)
            && let Some(finding) = check_pointer(context, &capacities, &places, pointer)
        {
            findings.push(finding);
            reported.insert(pointer.buffer);
        }
    }
}

fn check_pointer(
    context: &Context<'_>,
    capacities: &Capacities,
    places: &Places<'_>,
    pointer: &BufferPointer<'_>,
) -> Option<Finding> {
    let all = context.facts.pointer_uses.of(pointer.function, pointer.value);
    let uses = Uses::new(pointer, all);
    for &PointerUse { event, kind, .. } in all.iter().filter(|it| it.kind != UseKind::Replace) {
        let finding = uses.check(context, capacities, event).or_else(|| match kind {
            UseKind::Store(place) => {
                kept::check(context, capacities, places, pointer, event, place)
            }
            UseKind::Return => returned::check(context, capacities, pointer, event),
            UseKind::Access | UseKind::Replace => None,
        });
        if finding.is_some() {
            return finding;
        }
    }
    None
}
