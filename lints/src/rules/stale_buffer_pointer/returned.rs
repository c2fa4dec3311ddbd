//! A function that grows a buffer and returns a pointer into it, which its next call may move.

use sharecheck_analyzer::facts::concurrency;
use sharecheck_analyzer::flow::{EventId, Path, Root};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::{Effect, Func};

use super::buffer::BufferPointer;
use super::growth::Growth;
use super::paths;
use super::vetoes::{self, Capacities};
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::veto::Veto;
use crate::wording;

pub fn check(
    context: &Context<'_>,
    capacities: &Capacities,
    pointer: &BufferPointer<'_>,
    exit: EventId,
) -> Option<Finding> {
    let (function, buffer) = (pointer.function, pointer.buffer);
    let span = function.value_span(pointer.value);
    let candidate = context.candidate(span);
    candidate.unless(&BUFFER_NOT_KEPT, || !is_kept_between_calls(function, buffer))?;
    candidate.unless(&BORROWS_SELF, || result_borrows_self(function, buffer))?;
    candidate.unless(&LOCKED_BUFFER, || escapes_a_lock(function, buffer))?;
    vetoes::judge_target(candidate, pointer)?;
    capacities.judge(candidate, pointer)?;
    let growth = candidate.require(&NO_GROWTH_BEFORE_RETURN, || growth_before(pointer, exit))?;

    let name = wording::describe(function, buffer);
    let message = format!(
        "`{}` returns a pointer into `{name}`, which its next call may move",
        function.name()
    );
    let finding = context
        .finding(function, message, Label::new(span, "this pointer outlives the call"))
        .story(growth.labels(function, "each call can move the buffer"), [])
        .help(format!(
            "return an index into `{name}`, or give what each call adds an allocation of its own"
        ));
    Some(finding.pedantic(is_scratch_space(function, buffer, growth)))
}

/// Whether each call first throws away what the last one has left, so that no caller can expect an
/// earlier result to last.
fn is_scratch_space(function: Func<'_>, buffer: Path, growth: Growth) -> bool {
    let mut removals = function.changes_by(Actions::SHRINKS | Actions::DRAINS);
    let empties = |(step, own): (Func<'_>, Effect)| {
        step.called_name(own.event) == Some(names::EMPTY_A_BUFFER)
    };
    removals.any(|it| {
        it.path == buffer
            && function.dominates(it.event, growth.event)
            && function.descend(it).any(empties)
    })
}

pub static BUFFER_NOT_KEPT: Veto = Veto {
    name: "buffer_not_kept",
    reason: "the buffer is neither in `self` nor in a static, so the next call may get another",
    example: "pub fn terminate(text: &mut Vec<u8>) -> *const u8 {
    text.push(0);
    text.as_ptr()
}
",
};

fn is_kept_between_calls(function: Func<'_>, buffer: Path) -> bool {
    function.is_self(buffer.root) || matches!(buffer.root, Root::Static(_))
}

pub static BORROWS_SELF: Veto = Veto {
    name: "borrows_self",
    reason: "the result borrows from `&mut self`, which keeps the next call from happening",
    example: "pub struct Stack(Vec<u32>);

impl Stack {
    pub fn push(&mut self, value: u32) -> &mut u32 {
        let index = self.0.len();
        self.0.push(value);
        unsafe { &mut *self.0.as_mut_ptr().add(index) }
    }
}
",
};

fn result_borrows_self(function: Func<'_>, buffer: Path) -> bool {
    concurrency::is_held_exclusively(function, buffer)
        && function.output().payload().is_ref()
        && function.syntax.output.reference_lifetime().is_none()
}

pub static LOCKED_BUFFER: Veto = Veto {
    name: "locked_buffer",
    reason: "the buffer is behind a lock, which makes this a case for `guarded_data_escape`",
    example: "pub struct Pool(std::sync::Mutex<Vec<u32>>);

impl Pool {
    pub fn add(&self, value: u32) -> *const u32 {
        let mut values = self.0.lock().unwrap();
        values.push(value);
        values.as_ptr()
    }
}
",
};

fn escapes_a_lock(function: Func<'_>, buffer: Path) -> bool {
    buffer.lock().is_some()
        && !function.syntax.is_unsafe
        && !concurrency::is_held_exclusively(function, buffer)
}

pub static NO_GROWTH_BEFORE_RETURN: Veto = Veto {
    name: "no_growth_before_return",
    reason: "the buffer does not grow on the way to this return",
    example: "pub struct Pool(Vec<u32>);

impl Pool {
    pub fn first(&mut self) -> *const u32 {
        if self.0.is_empty() {
            self.0.push(0);
            return std::ptr::null();
        }
        self.0.as_ptr()
    }
}
",
};

/// A growth on the way to the return, within one round of every loop.
fn growth_before(pointer: &BufferPointer<'_>, exit: EventId) -> Option<Growth> {
    let (function, first) = (pointer.function, pointer.growths.first()?.event);
    let before = paths::events_before(function, [exit], |event| event < first || event > exit);
    let mut growths = pointer.growths.iter().copied();
    growths.find(|growth| before.contains(&growth.event) && function.precedes(growth.event, exit))
}
