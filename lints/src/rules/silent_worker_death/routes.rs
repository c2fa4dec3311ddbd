//! What the calls that lead from a task to its worker's loop say about that worker.

use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::facts::tasks::Task;
use sharecheck_analyzer::flow::{
    Event, EventId, EventKind, Implied, Path, Root, ValueId, ValueKind,
};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::{Func, WrittenCall};

use super::worker::Worker;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Route {
    /// What the worker receives from, as `owner` names it.
    pub receiver: Path,
    /// The outermost function that passed the receiver on, or else the worker's own.
    pub owner: FnId,
    /// Which of `EXITS` and `ABORTS` the task does after the loop.
    pub alarms: Actions,
    /// A caller on the task looks at the error with which the loop's function returns.
    pub handles_error: bool,
}

/// One route for all the chains of calls that say the same.
pub fn routes_to(worker: Worker<'_>, task: &Task) -> Vec<Route> {
    let function = worker.function;
    let region = function.regions[worker.task_loop.region];
    let at_loop = Route {
        receiver: function.path(worker.intake.target),
        owner: function.id,
        alarms: alarms_from(function, region.first, region.end),
        handles_error: false,
    };
    task.carry_up(function.program, worker.task_loop, at_loop, in_caller)
}

fn in_caller(route: &Route, caller: Func<'_>, call: EventId) -> Route {
    let alarms = route.alarms | alarms_from(caller, call, call);
    let handles_error = route.handles_error || tests_result(caller, call);
    let route = Route { alarms, handles_error, ..*route };
    let Root::Param(_) = route.receiver.root else { return route };
    let receiver = caller.rebase(route.receiver, caller.arguments(call));
    Route { receiver, owner: caller.id, ..route }
}

/// Other than by passing the error on with `?`.
fn tests_result(function: Func<'_>, call: EventId) -> bool {
    let is_result = |value: ValueId| function.values[value].kind == ValueKind::Call(call);
    let written = function.events[call].expr;
    // As against only making another value of it.
    let acts_in = |adaptor: WrittenCall, (_, event): (EventId, &Event)| {
        matches!(event.kind, EventKind::Call { .. })
            && function.contains(adaptor.expr, event.expr)
            && !function.contains(written, event.expr)
    };
    // The `map` of a result is only for `Ok`, and that of a future for all that it gives.
    let is_result_itself = function.ty(function.value_of(written)).class() == Class::Result;
    let is_adapted = |it: WrittenCall| {
        it.receiver.is_some_and(|future| function.values[future].expr == written)
            && names::SEEING_THE_ERROR.contains(&it.name)
            && !(it.name == names::MAP && is_result_itself)
            && (!it.ends_with_closure() || function.live_events().any(|event| acts_in(it, event)))
    };
    function.written_calls().any(is_adapted)
        || function.events_in(function.thread(call)).any(|(event, _)| {
            function.outcome_at(event).is_some_and(|(tested, is_ok)| {
                !is_ok
                    && !function.is_question_mark(event)
                    && function.depends_on(tested, is_result)
            })
        })
}

/// The alarms that the thread of `event` raises from `first` on.
fn alarms_from(function: Func<'_>, event: EventId, first: EventId) -> Actions {
    let later = function.events_in(function.thread(event)).filter(|&(later, _)| later >= first);
    let alarms = later.filter_map(|(later, details)| match details.kind {
        EventKind::Implied { kind: Implied::Drop, value } => {
            let destructor = function.types.drop_function(function.ty(value).adt()?)?;
            function.program.function(destructor)?.flow.calls_that(Actions::EXITS).next()
        }
        _ => function.flow.modelled(later),
    });
    alarms.map(|call| call.actions & (Actions::EXITS | Actions::ABORTS)).collect()
}
