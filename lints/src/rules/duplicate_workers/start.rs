//! A place that starts the worker: the spawn itself, or a call that leads to it.

use sharecheck_analyzer::facts::handles::Destination;
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{
    Condition, EventId, EventKind, Exit, Path, Reach, Trust, ValueId, ValueKind,
};
use sharecheck_analyzer::models::Class;
use sharecheck_analyzer::program::Func;

use crate::rule::Context;
use crate::shared::task_handles::destination_of;

#[derive(Clone)]
pub struct Start<'a> {
    pub function: Func<'a>,
    pub event: EventId,
    /// `None` when a callee has kept or dropped the handle.
    pub handle: Option<ValueId>,
    pub destination: Destination,
    /// What the worker can be stopped through: its signals, and where its handle is kept.
    pub controls: Vec<Path>,
    /// How many of those are signals.
    signal_count: usize,
    /// What the callees need to get to the spawn. `None` if the arguments here rule that out.
    pub only_if: Option<Condition>,
    /// The call can give a failure although it has started the worker.
    pub may_fail_later: bool,
}

impl<'a> Start<'a> {
    pub fn new(
        context: &Context<'_>,
        function: Func<'a>,
        event: EventId,
        handle: Option<ValueId>,
        mut controls: Vec<Path>,
    ) -> Self {
        let signal_count = controls.len();
        let destination = match handle {
            Some(handle) => destination_of(context, function, handle),
            None => Destination::Dropped,
        };
        if let Destination::Stored(place) = destination {
            controls.push(place);
        }
        let only_if = Some(Condition::ALWAYS);
        Self {
            function,
            event,
            handle,
            destination,
            controls,
            signal_count,
            only_if,
            may_fail_later: false,
        }
    }

    pub fn signals(&self) -> &[Path] {
        &self.controls[..self.signal_count]
    }

    /// The same start, as a caller sees it. `may_fail_later` is the same for all callers.
    pub fn in_caller(
        &self,
        context: &Context<'_>,
        caller: Func<'a>,
        call: EventId,
        may_fail_later: bool,
    ) -> Self {
        let handle = match (self.destination, caller.events[call].kind) {
            (Destination::Returned, EventKind::Call { result, .. }) => Some(result),
            _ => None,
        };
        let arguments = caller.arguments(call);
        let controls = self.controls.iter().map(|&path| caller.rebase(path, arguments)).collect();
        let only_if = self.needed_of_callers();
        let only_if = only_if.and_then(|it| caller.reader(Trust::Private).at_call(call, it));
        let signal_count = self.signal_count;
        let start = Self::new(context, caller, call, handle, controls);
        Self { only_if, signal_count, may_fail_later, ..start }
    }

    /// Whether the function can give a failure once the worker is running.
    pub fn may_fail_afterwards(&self) -> bool {
        let Self { function, event: start, .. } = *self;
        let is_nested = |it: Func<'_>| it.output().arg(0).class() == Class::Result;
        let is_successful = !self.may_fail_later
            && loops_around(function, start).next().is_none()
            && !function.called_function(start).is_some_and(is_nested);
        let is_its_result = |value| {
            is_successful
                && function.values[function.first_source(value)].kind == ValueKind::Call(start)
        };
        let may_fail = |event: EventId| match function.events[event].kind {
            EventKind::Exit { kind: Exit::Try | Exit::Return, value } if is_its_result(value) => {
                false
            }
            EventKind::Exit { kind: Exit::Try, .. } => true,
            EventKind::Exit { kind: Exit::Return, value } => {
                !matches!(function.values[value].kind, ValueKind::Wrap(_))
            }
            _ => false,
        };
        function.live_events().any(|(event, _)| {
            may_fail(event)
                && function.runs_inline(event)
                && function.reaches(start, event, |_| false)
        })
    }

    pub fn needed_of_callers(&self) -> Option<Condition> {
        let mut reach = Reach::from_entry(self.function.reader(Trust::Private));
        Some(self.only_if?.and(reach.condition_at(self.event)?)?.for_callers())
    }
}
