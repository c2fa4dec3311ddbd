//! The loops that run again after a failure or a lost connection.

use rustc_hash::FxHashMap;
use sharecheck_analyzer::defs::FnId;
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{
    EventId, EventKind, LoopForm, Region, RegionId, RegionKind, Root, Test, ValueId, ValueKind,
    Variant,
};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{BinaryOp, Literal};
use sharecheck_analyzer::types::Ty;

use super::start::Start;
use crate::edit::syntax::is_in_branch_of;
use crate::naming;
use crate::veto::{Candidate, Veto};

pub static ONE_FOR_EACH_ITEM: Veto = Veto {
    name: "one_for_each_item",
    reason: "each task is started for a connection or an item of its own",
    example: "use std::{net::TcpListener, thread};

pub fn serve(listener: TcpListener) {
    loop {
        let Ok((_stream, peer)) = listener.accept() else { continue };
        thread::spawn(move || loop {
            println!(\"{peer}\");
        });
    }
}
",
};

pub static LOOP_ENDS_AFTER_SPAWN: Veto = Veto {
    name: "loop_ends_after_spawn",
    reason: "the retry loop is always left once the task has been started",
    example: "use std::{net::TcpStream, thread};

pub fn dial(peer: &str) {
    loop {
        if TcpStream::connect(peer).is_ok() {
            thread::spawn(|| loop {
                thread::park();
            });
            return;
        }
    }
}
",
};

pub static STARTED_ON_SUCCESS: Veto = Veto {
    name: "started_on_success",
    reason: "the call cannot fail once it has started the task, and only a failure is retried",
    example: "use std::{io, net::TcpStream, thread};

fn start(peer: &str) -> io::Result<()> {
    TcpStream::connect(peer)?;
    thread::spawn(|| loop {
        thread::park();
    });
    Ok(())
}

pub fn dial(peer: &str) {
    loop {
        match start(peer) {
            Ok(()) => break,
            Err(error) => eprintln!(\"{error}\"),
        }
    }
}
",
};

/// Goes on if another attempt can follow a call in which the task has been started.
pub fn follows_start(candidate: Candidate<'_>, call: &Start<'_>, retry: RegionId) -> Option<()> {
    let (function, head) = (call.function, call.function.regions[retry].first);
    let finds_failure = |event: EventId| {
        function.outcome_at(event).is_some_and(|(result, is_success)| {
            let made = function.values[function.first_source(result)].kind;
            !is_success && made == ValueKind::Call(call.event)
        })
    };
    candidate.unless(&STARTED_ON_SUCCESS, || {
        !call.may_fail_later
            && !function.reaches(call.event, head, |it| it < head || finds_failure(it))
    })
}

/// Remembers what each loop is for, since one loop may hold many spawns and calls.
#[derive(Default)]
pub struct Loops {
    /// By the innermost region of an event.
    retry_loops: FxHashMap<(FnId, RegionId), Option<RegionId>>,
    /// By loop: where it first takes a connection or an item.
    intakes: FxHashMap<(FnId, RegionId), Option<EventId>>,
}

impl Loops {
    /// The loop that runs this event once in each attempt.
    pub fn attempt_around(
        &mut self,
        candidate: Candidate<'_>,
        function: Func<'_>,
        event: EventId,
    ) -> Option<RegionId> {
        let retry = self.retry_loop_around(function, event)?;
        candidate.unless(&ONE_FOR_EACH_ITEM, || self.runs_for_each_item(function, event, retry))?;
        let head = function.regions[retry].first;
        candidate.unless(&LOOP_ENDS_AFTER_SPAWN, || {
            !function.reaches(event, head, |between| between < head)
        })?;
        Some(retry)
    }

    pub fn retry_loop_around(&mut self, function: Func<'_>, event: EventId) -> Option<RegionId> {
        let key = (function.id, function.events[event].region);
        *self.retry_loops.entry(key).or_insert_with(|| {
            let reconnecting = |&region: &RegionId| is_reconnect_loop(function, region);
            function.retry_loop(event).or_else(|| loops_around(function, event).find(reconnecting))
        })
    }

    /// Whether a loop, `outermost` or one inside it, takes a connection or an item before `event`.
    pub fn runs_for_each_item(
        &mut self,
        function: Func<'_>,
        event: EventId,
        outermost: RegionId,
    ) -> bool {
        let mut loops = loops_around(function, event).take_while(|&region| region >= outermost);
        loops.any(|region| self.intake_of(function, region).is_some_and(|intake| intake < event))
    }

    fn intake_of(&mut self, function: Func<'_>, region: RegionId) -> Option<EventId> {
        *self.intakes.entry((function.id, region)).or_insert_with(|| {
            let mut events = function.events_in(region).map(|(event, _)| event);
            // In a loop that dials, a line is as likely the greeting of the new connection.
            let serves_lines = !dials(function, region);
            let reads_line = |event| {
                function.called_name(event).is_some_and(|it| names::READING_A_LINE.contains(it))
            };
            events
                .find(|&event| takes_an_item(function, event) || serves_lines && reads_line(event))
        })
    }
}

fn takes_an_item(function: Func<'_>, event: EventId) -> bool {
    let taking = Actions::RECEIVES | Actions::ACCEPTS;
    // What a broadcast brings is as likely a request to stop.
    let takes =
        |actions: Actions| actions.intersects(taking) && !actions.contains(Actions::LISTENS);
    function.modelled(event).is_some_and(|call| takes(call.actions))
        || function.called_name(event).is_some_and(|name| naming::TAKING_AN_ITEM.occur_in(name))
}

/// As against a loop that has other work, and merely survives a failure.
pub fn is_for_failures(function: Func<'_>, event: EventId, region: RegionId) -> bool {
    function.retry_loop(event).is_some()
        || dials(function, region)
        || runs_while_failing(function, region)
}

fn is_reconnect_loop(function: Func<'_>, region: RegionId) -> bool {
    match function.loop_form(region) {
        Some(LoopForm::Loop) => dials(function, region) || handles_failure(function, region),
        Some(LoopForm::While) => {
            dials(function, region)
                || runs_while_failing(function, region)
                || runs_until_signal(function, region) && handles_failure(function, region)
        }
        _ => false,
    }
}

/// As `while !stop.is_cancelled()` does, which is a `loop` for as long as the program runs.
fn runs_until_signal(function: Func<'_>, region: RegionId) -> bool {
    let RegionKind::Loop { source: Some(mut condition), .. } = function.regions[region].kind else {
        return false;
    };
    if let ValueKind::Not(negated) = function.values[condition].kind {
        condition = negated;
    }
    let reading = function.producer(condition, Actions::LISTENS | Actions::LOADS);
    reading.is_some_and(|call| {
        let mut stores = function.changes_by(Actions::STORES | Actions::UPDATES);
        !call.actions.contains(Actions::RECEIVES)
            && !stores.any(|it| it.path == function.path(call.target))
    })
}

/// Whether an event happens only under a test such as `attempt == 0`, of the number that the one
/// loop around it counts.
pub fn is_in_one_round_only(function: Func<'_>, event: EventId) -> bool {
    let [round] = loops_around(function, event).collect::<Vec<_>>()[..] else { return false };
    let is_counter = |value: ValueId| {
        let counter = function.values[function.first_source(value)];
        counter.ty == Ty::NUMBER && counter.expr == function.regions[round].expr
    };
    let is_number = |it: ValueId| matches!(function.values[it].kind, ValueKind::Literal(_));
    function.conditions(event).any(|(_, value, test)| match (function.values[value].kind, test) {
        (ValueKind::Binary(BinaryOp::Eq, counter, number), Test::True) => {
            is_counter(counter) && is_number(number)
        }
        _ => false,
    })
}

/// Whether an event depends on what the rounds leave in a local from before the loop: on a list of
/// workers, an option that is taken, or a state or a count that has to be one certain value.
pub fn is_behind_local_state(function: Func<'_>, event: EventId, retry: RegionId) -> bool {
    let Region { first, end, .. } = function.regions[retry];
    let is_changed = |input: ValueId| {
        let path = function.path(input).original();
        let mut changes = function.calls_that(Actions::GROWS | Actions::DRAINS | Actions::REPLACES);
        matches!(path.root, Root::Fresh(made) if function.values[made].at < first)
            && changes
                .any(|it| (first..end).contains(&it.event) && function.path(it.target) == path)
    };
    let is_assigned = |input: ValueId| {
        let value = function.values[input];
        matches!(value.kind, ValueKind::Derived(before) if function.list(before).len() == 1)
            && value.expr == function.regions[retry].expr
    };
    let is_plain = |it: ValueId| match function.values[it].kind {
        ValueKind::Call(call) => function.modelled(call).is_some(),
        _ => true,
    };
    function.conditions(event).filter(|it| it.0 > first).any(|(condition, value, test)| {
        if is_limit_on_rounds(function, condition, value, event)
            || is_entered_again(function, condition, value, event)
        {
            return false;
        }
        let expr = |it: ValueId| function.values[it].expr;
        let is_one_value = match (function.values[value].kind, test) {
            // Not `round % 2`, which comes to each value again.
            (ValueKind::Binary(BinaryOp::Eq, local, _), Test::True) => {
                !function.contains(expr(value), expr(local))
            }
            (_, test) => test == Test::Matches,
        };
        let is_state = |it| is_changed(it) || is_one_value && is_assigned(it);
        function.find_input(value, is_state, is_plain).is_some()
    })
}

fn dials(function: Func<'_>, region: RegionId) -> bool {
    let mut names = function.events_in(region).filter_map(|(event, _)| function.called_name(event));
    names.any(|name| naming::DIALLING.occur_in(name))
}

fn handles_failure(function: Func<'_>, region: RegionId) -> bool {
    let head = function.regions[region].first;
    function.events_in(region).any(|(event, details)| match details.kind {
        EventKind::Assume { value, test: Test::Absent } => {
            function.is_attempt(value, region) && function.reaches(event, head, |it| it < head)
        }
        _ => false,
    })
}

fn runs_while_failing(function: Func<'_>, region: RegionId) -> bool {
    let RegionKind::Loop { source: Some(condition), .. } = function.regions[region].kind else {
        return false;
    };
    function.outcome(condition, Test::True).is_some_and(|(_, is_success)| !is_success)
}

/// As `if errors.len() >= 10 { return }` is, which lets all the earlier rounds pass.
fn is_limit_on_rounds(function: Func<'_>, test: EventId, value: ValueId, event: EventId) -> bool {
    let is_at_most_one =
        |&it: &ValueId| matches!(function.values[it].kind, ValueKind::Literal(Literal::Int(0 | 1)));
    let is_computed = |&it: &ValueId| {
        matches!(function.values[it].kind, ValueKind::Binary(BinaryOp::Arithmetic, ..))
    };
    matches!(function.values[value].kind, ValueKind::Binary(BinaryOp::Order(_), ..))
        && !is_in_branch_of(function, test, event)
        && (!function.operands(value).iter().any(is_at_most_one)
            || function.operands(value).iter().any(is_computed))
        && !function.operands(value).iter().any(|&length| {
            let mut additions = function.calls_that(Actions::GROWS);
            additions.any(|it| {
                Some(function.path(it.target).original()) == function.measured_by(length)
                    && function.conditions(it.event).next() == function.conditions(event).next()
            })
        })
}

/// Whether a local is put back into the variant that a test has found, once an event has happened.
fn is_entered_again(function: Func<'_>, test: EventId, state: ValueId, event: EventId) -> bool {
    let (Some(variant), start) = (function.tested_variant(test), function.first_source(state))
    else {
        return false;
    };
    let values = || function.values_of_earlier_rounds(start).into_iter().flatten();
    let is_left_by_event = |state| {
        values().any(|it| {
            let at = function.values[it].at;
            function.written_variant(it) == Variant::Known(state)
                && (at == event || at > event && function.reaches(event, at, |it| it < test))
        })
    };
    let can_follow = |arm: EventId| {
        let EventKind::Assume { value, .. } = function.events[arm].kind else { return true };
        function.first_source(value) != start
            || function.tested_variant(arm).is_none_or(|it| it == variant || is_left_by_event(it))
    };
    values().any(|it| {
        let at = function.values[it].at;
        // A failure that leaves the state as it was, and skips the event.
        let is_instead = function.dominates(test, at)
            && at < event
            && !function.reaches(at, event, |it| it == test);
        at > function.values[start].at
            && !is_instead
            && std::iter::once(at).chain(function.conditions(at).map(|it| it.0)).all(can_follow)
            && function.written_variant(it) == Variant::Known(variant)
    })
}
