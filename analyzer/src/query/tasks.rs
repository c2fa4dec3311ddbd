//! Spawned tasks: their loops, and what becomes of their handles.

use crate::Func;
use crate::flow::{
    Callee, EventId, EventKind, Exit, LoopForm, Path, RegionId, RegionKind, Root, Test, ValueId,
    ValueKind,
};
use crate::models::Actions;
use crate::summary::EffectKind;
use crate::syntax::ExprKind;
use crate::words::has_word;

/// How many calls deep the main loop of a task is looked for.
const DEPTH: usize = 3;

#[derive(Clone, Copy)]
pub struct Spawn {
    pub event: EventId,
    pub task: RegionId,
    pub handle: ValueId,
}

/// A loop that a task runs, and the calls that lead to it.
#[derive(Clone)]
pub struct TaskLoop<'a> {
    pub calls: Vec<(Func<'a>, EventId)>,
    pub function: Func<'a>,
    pub region: RegionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Dropped,
    /// Aborted, joined or awaited in this function.
    Stopped,
    /// Kept in a field or collection.
    Stored(Path),
    Returned,
    Unknown,
}

impl TaskLoop<'_> {
    /// Whether nothing short of a shutdown ends the loop. Gives the signals that it listens to, as
    /// the spawning function names them.
    pub fn outlives_attempt(&self) -> Option<Vec<Path>> {
        let function = self.function;
        function
            .loop_form(self.region)
            .filter(|form| matches!(form, LoopForm::Loop | LoopForm::While))?;
        let mut signals = Vec::new();
        for (exit, ..) in function.loop_exits(self.region) {
            let test = function
                .conditions(exit)
                .next()
                .filter(|(at, ..)| *at > function.regions[self.region].first);
            let is_signal = |input| function.producer(input, Actions::LISTENS | Actions::LOADS);
            let names_shutdown = |input: ValueId| {
                matches!(function.kind(function.values[input].expr), ExprKind::Path(path)
                if path.segments.last().is_some_and(|name| has_word(name, "shutdown")))
            };
            let signal = match test {
                Some((_, value, _)) if function.depends_on(value, names_shutdown) => continue,
                Some((_, value, _)) => function
                    .find_input(value, |input| is_signal(input).is_some(), |_| true)
                    .and_then(is_signal),
                None => function
                    .dominators(exit)
                    .take(3)
                    .filter_map(|event| function.modelled(event))
                    .find(|call| call.actions.contains(Actions::LISTENS)),
            }?;
            let path = function.path(signal.target).original();
            let path = self.calls.iter().rev().fold(path, |path, (caller, call)| {
                caller.rebase(path, caller.arguments(*call)).original()
            });
            // A signal that was made for this attempt may well end with it.
            signals.push(Some(path).filter(|path| path.is_outer())?);
        }
        Some(signals)
    }
}

impl<'a> Func<'a> {
    /// The tasks that no scope or supervisor looks after.
    pub fn spawns(self) -> impl Iterator<Item = Spawn> {
        self.flow.live_events().filter_map(|(event, details)| match details.kind {
            EventKind::Spawn { task, handle, managed: false } => {
                Some(Spawn { event, task, handle })
            }
            _ => None,
        })
    }

    /// The tasks of a set that was made outside their loop, and so outlives each round.
    pub fn spawns_into_outer_set(self) -> impl Iterator<Item = Spawn> {
        self.flow.live_events().filter_map(move |(event, details)| {
            let EventKind::Spawn { task, handle, managed: true } = details.kind else {
                return None;
            };
            let set = self.value_of(self.method(details.expr)?.receiver);
            let is_outer = self.path(set) == self.path(handle)
                && self.values[self.origin(set)].at < self.regions[self.attempt_loop(event)?].first;
            is_outer.then_some(Spawn { event, task, handle })
        })
    }

    /// Whether a failure can get past every abort and join of a handle: to the next round of
    /// `attempt`, or else out of the function by `?`.
    pub fn skips_stop(self, spawn: EventId, handle: ValueId, attempt: Option<RegionId>) -> bool {
        let stops = |event: EventId| {
            self.effects_at(event).iter().any(|effect| {
                effect.kind == EffectKind::Stop
                    && effect.path.original().starts_with(self.path(handle))
            })
        };
        // A handle that is stopped under a test of itself, or in a `select!`, is looked after.
        let is_tested = self.live_events().any(|(event, details)| match details.kind {
            EventKind::Assume { value, .. } => self.path(value) == self.path(handle),
            _ => {
                stops(event)
                    && self
                        .local_regions(event)
                        .any(|(_, region)| region.kind == RegionKind::Select)
            }
        });
        let mut ends = self.live_events().filter(|(event, details)| match attempt {
            Some(region) => *event == self.regions[region].first,
            None => {
                matches!(details.kind, EventKind::Exit { kind: Exit::Try, .. })
                    && self.frame(*event) == self.frame(spawn)
            }
        });
        let is_stopped_first = attempt
            .is_some_and(|region| (self.regions[region].first.0..spawn.0).map(EventId).any(stops));
        !is_tested && !is_stopped_first && ends.any(|(end, _)| self.reaches(spawn, end, stops))
    }

    /// The outermost loops of a task, here or in what it calls.
    pub fn task_loops(self, task: RegionId) -> Vec<TaskLoop<'a>> {
        let mut found = Vec::new();
        self.collect_loops(task, &mut Vec::new(), &mut found);
        found
    }

    fn collect_loops(
        self,
        thread: RegionId,
        calls: &mut Vec<(Func<'a>, EventId)>,
        found: &mut Vec<TaskLoop<'a>>,
    ) {
        let mut callees = 0;
        for (event, details) in self.flow.events_in(thread) {
            let mut loops = self
                .local_regions(event)
                .filter(|(_, region)| matches!(region.kind, RegionKind::Loop { .. }));
            match (loops.next(), loops.next()) {
                (Some((region, _)), None)
                    if self.regions[region].first == event && details.kind == EventKind::Join =>
                {
                    found.push(TaskLoop { calls: calls.clone(), function: self, region });
                }
                (None, _) if calls.len() < DEPTH && callees < 8 => {
                    let callee =
                        self.callee(event).filter(|(id, _)| self.program.has_certain_body(*id));
                    if let Some(callee) = callee.and_then(|(id, _)| self.analysis.function(id)) {
                        callees += 1;
                        calls.push((self, event));
                        callee.collect_loops(RegionId::BODY, calls, found);
                        calls.pop();
                    }
                }
                _ => {}
            }
        }
    }

    pub fn loop_form(self, region: RegionId) -> Option<LoopForm> {
        match self.regions[region].kind {
            RegionKind::Loop { form, .. } => Some(form),
            _ => None,
        }
    }

    /// The events by which control leaves a loop, apart from panics.
    pub fn loop_exits(self, region: RegionId) -> impl Iterator<Item = (EventId, Exit, ValueId)> {
        let frame = self.frame(self.regions[region].first);
        self.flow.events_in(region).filter_map(move |(event, details)| match details.kind {
            EventKind::Exit { kind: kind @ Exit::Break(target), value } if target <= region => {
                Some((event, kind, value))
            }
            EventKind::Exit { kind: kind @ (Exit::Return | Exit::Try), value }
                if self.frame(event) == frame =>
            {
                Some((event, kind, value))
            }
            _ => None,
        })
    }

    /// The name of whatever an event calls.
    pub fn called_name(self, event: EventId) -> Option<&'static str> {
        match self.events[event].kind {
            EventKind::Call { callee: Callee::Function(id), .. } => {
                Some(self.program.functions[id].syntax.name.as_str())
            }
            EventKind::Call {
                callee: Callee::Modelled(name, _) | Callee::Unknown(name), ..
            } => Some(name.as_str()),
            _ => None,
        }
    }

    pub fn fate(self, handle: ValueId) -> Fate {
        if handle == ValueId::NONE {
            return Fate::Unknown;
        }
        let own = self.path(handle);
        let is_handle = |value: ValueId| self.path(value).original() == own;
        let carries = |value: ValueId| self.contents(value).into_iter().any(is_handle);
        if self.effects().any(|effect| {
            effect.kind == EffectKind::Stop && effect.path.original().starts_with(own)
        }) {
            return Fate::Stopped;
        }
        // A local that a loop assigns holds the handle of the round before.
        let is_assigned = self.exprs().any(|(_, kind)| {
            matches!(kind, ExprKind::Assign { target, value, .. }
            if matches!(self.kind(*target), ExprKind::Local(_)) && carries(self.value_of(*value)))
        });
        if is_assigned && self.effects().any(|effect| effect.kind == EffectKind::Stop) {
            return Fate::Unknown;
        }
        let field = self
            .initializers
            .iter()
            .find(|given| carries(given.value) && self.ty(given.value).core().adt().is_none());
        if let Some(given) = field {
            let owner = self.program.fields[given.field].adt;
            let step = self.program.field_step(given.field);
            let is_guard = self.program.drop_function(owner).is_some()
                && self.program.adts[owner].fields.len() == 1;
            return if is_guard { Fate::Unknown } else { Fate::Stored(Path::UNKNOWN.push(step)) };
        }
        let mut fate = Fate::Dropped;
        for (event, details) in self.live_events() {
            match details.kind {
                EventKind::Assign { target, value, .. } if carries(value) => {
                    return Fate::Stored(self.path(target));
                }
                EventKind::Exit { kind: Exit::Return, value } if carries(value) => {
                    fate = Fate::Returned
                }
                EventKind::Await(value) if carries(value) => return Fate::Stopped,
                EventKind::Call { .. } | EventKind::Invoke { .. }
                    if self.arguments(event).iter().any(|&arg| carries(arg)) =>
                {
                    match self.modelled(event) {
                        Some(call) if call.actions.contains(Actions::UNWRAPS) => {}
                        Some(call) if call.actions.intersects(Actions::GROWS | Actions::FILLS) => {
                            return Fate::Stored(self.path(call.target));
                        }
                        _ => return Fate::Unknown,
                    }
                }
                _ => {}
            }
        }
        // In a tuple, a branch's value or a closure's result, it is lost from sight.
        let is_packed = self.values.iter().enumerate().any(|(index, value)| {
            matches!(value.kind, ValueKind::Aggregate(_) | ValueKind::Either(_))
                && carries(ValueId::new(index))
        });
        let in_closure = self.local_regions(self.values[handle].at).any(|(_, region)| {
            matches!(region.kind, RegionKind::Loop { form: LoopForm::Each, .. })
        });
        if fate == Fate::Dropped && (is_packed || in_closure) { Fate::Unknown } else { fate }
    }

    /// Whether the `Drop` of the struct that a handle was built into stops the task.
    pub fn is_stopped_on_drop(self, kept: Path) -> bool {
        let field = kept.last_field().filter(|_| kept.root == Root::Unknown);
        let destructor = field.and_then(|field| {
            self.analysis.function(self.program.drop_function(self.program.fields[field].adt)?)
        });
        destructor.is_some_and(|destructor| destructor.stops_in(RegionId::BODY, kept))
    }

    /// Whether something aborts, joins or signals what is kept at this path, within `region`.
    pub fn stops_in(self, region: RegionId, kept: Path) -> bool {
        let owner = |path: Path| path.original().last_field().map(Ok).unwrap_or(Err(path.root));
        self.events_in(region).flat_map(|(event, _)| self.effects_at(event)).any(|effect| {
            (effect.kind == EffectKind::Stop
                || effect.kind.changes(Actions::STORES | Actions::UPDATES))
                && owner(effect.path) == owner(kept)
        })
    }

    /// The loop that repeats this event after a failure or a lost connection.
    pub fn attempt_loop(self, event: EventId) -> Option<RegionId> {
        let reconnects = |region: RegionId| {
            let named = |(event, _)| {
                self.called_name(event).is_some_and(|name| has_word(name, "connect reconnect dial"))
            };
            let tests_failure = || match self.regions[region].kind {
                RegionKind::Loop { source: Some(test), form: LoopForm::While } => {
                    self.outcome(test, Test::True).is_some_and(|(_, success)| !success)
                }
                _ => false,
            };
            let handles_failure = || {
                self.events_in(region).any(|(_, event)| {
                    matches!(event.kind,
                EventKind::Assume { value, test: Test::Absent } if self.is_attempt(value, region))
                })
            };
            match self.loop_form(region) {
                Some(LoopForm::Loop) => self.events_in(region).any(named) || handles_failure(),
                Some(LoopForm::While) => self.events_in(region).any(named) || tests_failure(),
                _ => false,
            }
        };
        let region = self.retry_loop(event).or_else(|| {
            self.local_regions(event).map(|(region, _)| region).find(|&region| reconnects(region))
        })?;
        // A spawn that is followed by a way out of the loop happens once.
        let repeats = self.reaches(event, self.regions[region].first, |between| {
            between < self.regions[region].first
        });
        let is_per_item = self
            .local_regions(event)
            .take_while(|(inner, _)| *inner >= region)
            .any(|(inner, _)| self.loop_form(inner).is_some() && self.serves_before(inner, event));
        (repeats && !is_per_item).then_some(region)
    }

    /// Whether a loop takes a new connection or item each round, ahead of this event.
    pub fn serves_before(self, region: RegionId, end: EventId) -> bool {
        self.events_in(region).take_while(|(event, _)| *event < end).any(|(event, _)| {
            self.modelled(event)
                .is_some_and(|call| call.actions.intersects(Actions::RECEIVES | Actions::ACCEPTS))
                || self
                    .called_name(event)
                    .is_some_and(|name| has_word(name, "accept recv receive next pop incoming"))
        })
    }
}
