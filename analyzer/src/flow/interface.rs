//! What a caller must know about a function in order to follow values through a call of it.

use super::{
    Claim, Condition, Event, EventId, EventKind, Flow, Guard, GuardId, Held, Life, LoopForm, Path,
    Reach, RegionId, RegionKind, Root, Step, Trust, ValueId, ValueKind,
};
use crate::base::spend;
use crate::defs::FnId;
use crate::models::{Actions, Class};
use crate::types::Ty;

/// How many fields deep an alias inside a result can lie.
const PART_DEPTH: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    /// What the result is an alias or a copy of.
    pub result: Option<Path>,
    /// Aliases inside a result that the function builds: the steps to each, and its path.
    pub parts: Vec<(Vec<Step>, Path)>,
    /// The same for its error, if it builds only one that has any.
    pub error_parts: Vec<(Vec<Step>, Path)>,
    /// The guards that the result owns.
    pub guards: Vec<Guard>,
    /// For each parameter that is an `&mut Option` of a guard, when it has one afterwards.
    pub lent_guards: Vec<(u32, Option<Condition>)>,
    /// The parameters in which it overwrites or takes an optional guard, on some path.
    pub emptied: Vec<u32>,
    pub invocations: Vec<Invocation>,
    /// The result is a clone of this parameter, or of something inside it.
    pub clones: Option<u32>,
    /// The result went through a raw pointer or a `transmute`.
    pub unbound: bool,
    /// The result is an iterator whose closures have yet to run.
    pub is_lazy: bool,
    pub returns: Returns,
    /// The type and target of a raw pointer into a parameter, inside a result that it builds.
    pub pointer: Option<(Ty, Path)>,
}

/// A call of a closure or future that came in as a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    pub param: u32,
    pub args: Vec<(Ty, Path)>,
    pub held: Vec<Guard>,
    pub timing: Timing,
    /// The future that it gives is awaited on the spot.
    pub is_awaited: bool,
    /// How many calls into a recursion it is handed through before it is called.
    pub detours: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Now,
    Maybe,
    Each,
    Retry,
    Once,
    Catch,
    Spawn { managed: bool },
    Deferred,
}

impl Interface {
    /// `is_enum_getter` for a method of an enum that takes nothing but `self`.
    pub(super) fn of(
        flow: &Flow,
        function: FnId,
        returned_guards: &[GuardId],
        is_enum_getter: bool,
    ) -> Self {
        let mut reach = Reach::from_entry(flow.reader(Trust::Private));
        let only_if = |reach: &mut Reach<'_>, id| {
            // With other arguments, a call of itself may give any of its guards.
            let calls_itself =
                flow.live_events().any(|(call, _)| starts_over(flow, function, call));
            if calls_itself { None } else { alive_at_return(flow, reach, id) }
        };
        let guards = returned_guards.iter().map(|&id| Guard {
            only_if: only_if(&mut reach, id).unwrap_or_default(),
            ..flow.guards[id]
        });
        let is_own = |guard: &Guard| {
            guard.param.is_none() && !starts_over(flow, function, guard.event) && !goes_round(guard)
        };
        let mut interface = Interface {
            guards: merge_alike(guards.filter(is_own)),
            lent_guards: lent_guards(flow),
            emptied: emptied_params(flow),
            invocations: first_invocations(flow),
            error_parts: error_parts(flow),
            is_lazy: !flow.lazy_regions.is_empty(),
            returns: Returns::of(flow),
            ..Interface::default()
        };
        let results = own_results(flow, function);
        let Some(&first) = results.first() else { return interface };
        let path = flow.path(first);
        let has_one_path = results.iter().all(|&other| flow.path(other) == path);
        if is_enum_getter
            && !(has_one_path && path.is_outer())
            && let Some(handle) = handle_of_every_variant(flow, &results)
        {
            interface.result = Some(handle);
        } else if has_one_path {
            interface.set_result(flow, first);
        }
        interface
    }

    pub(super) fn has_any_guard(&self) -> bool {
        !self.guards.is_empty() || self.invocations.iter().any(|call| !call.held.is_empty())
    }

    fn set_result(&mut self, flow: &Flow, result: ValueId) {
        let path = flow.path(result);
        let is_guarded_data = !self.guards.is_empty() && !path.steps.is_empty();
        if !path.is_outer() && !is_guarded_data {
            collect_parts(flow, path, &[], &mut self.parts);
            self.parts.sort();
            if !self.parts.is_empty() {
                self.pointer = pointer_inside(flow, result);
            }
            return;
        }
        self.result = Some(path);
        self.unbound = flow.values[result].unbound;
        let is_clone = |value: ValueId| matches!(flow.values[value].kind, ValueKind::Clone(_));
        if let Root::Param(index) = path.root
            && flow.sources(result).any(is_clone)
        {
            self.clones = Some(index);
        }
    }
}

/// Whether a call comes back, or ends the process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Returns {
    #[default]
    AsFarAsKnown,
    OnlyIf(Condition),
    Never,
}

impl Returns {
    fn of(flow: &Flow) -> Self {
        // A future that waits can be dropped before it gets to its exit.
        let waits = |(_, it): (_, &Event)| matches!(it.kind, EventKind::Await { .. });
        if flow.calls_that(Actions::EXITS).next().is_none()
            || flow.events_in(RegionId::BODY).any(waits)
        {
            return Self::AsFarAsKnown;
        }
        let mut reach = Reach::from_entry(flow.reader(Trust::Private));
        let returns = flow.live_events().filter(|&(event, _)| flow.leaves_body(event));
        let needed = returns.map(|(exit, _)| reach.condition_at(exit)).fold(None, Condition::or);
        needed.map_or(Self::Never, Self::OnlyIf)
    }
}

/// Whether a callee has taken it up a chain of parents, of which the first two stand for all.
fn goes_round(guard: &Guard) -> bool {
    let fields = || guard.lock.fields();
    guard.taken_in_callee.is_some()
        && fields().any(|field| fields().filter(|&other| other == field).count() > 2)
}

/// Guards that one place takes on locks that no caller can name are all the same to callers. Around
/// a recursion they would multiply without end.
fn merge_alike(guards: impl Iterator<Item = Guard>) -> Vec<Guard> {
    let mut merged: Vec<Guard> = Vec::new();
    for guard in guards {
        let is_alike = |known: &&mut Guard| {
            guard.taken_in_callee.is_some()
                && (known.taken_in_callee, known.mode) == (guard.taken_in_callee, guard.mode)
                && (known.lock == guard.lock || !known.lock.is_outer() && !guard.lock.is_outer())
        };
        match merged.iter_mut().find(is_alike) {
            Some(known) => {
                known.only_if =
                    Condition::or(Some(known.only_if), Some(guard.only_if)).unwrap_or_default()
            }
            None => merged.push(guard),
        }
    }
    merged
}

/// The arguments for which a guard is alive when the function returns.
fn alive_at_return(flow: &Flow, reach: &mut Reach<'_>, id: GuardId) -> Option<Condition> {
    let taken = reach.condition_at(flow.guards[id].event)?;
    let cases = flow.returns().map(|(exit, _)| {
        let holdings = flow.held(exit).iter().filter(|held| held.guard == id);
        let kept = holdings.map(|held| Some(held.only_if.retain(Claim::is_about_argument)));
        taken.and(kept.fold(None, Condition::or)?)?.and(reach.condition_at(exit)?)
    });
    cases.fold(None, Condition::or).map(Condition::without_unknown)
}

fn lent_guards(flow: &Flow) -> Vec<(u32, Option<Condition>)> {
    let is_lent = |param| {
        let value = flow.values.iter().find(|value| value.kind == ValueKind::Param(param));
        value.is_some_and(|value| value.ty.is_ref())
    };
    let params = flow.guards.iter().map(|guard| guard.param);
    let lent = params.enumerate().filter_map(|(index, param)| {
        let param = param.filter(|&param| is_lent(param))?;
        Some((
            param,
            alive_at_return(
                flow,
                &mut Reach::from_entry(flow.reader(Trust::Private)),
                GuardId::new(index),
            ),
        ))
    });
    lent.collect()
}

fn emptied_params(flow: &Flow) -> Vec<u32> {
    let emptied = flow.live_events().filter_map(|(event, details)| {
        let target = match details.kind {
            EventKind::Assign { target, .. } => target,
            _ => flow.modelled(event).filter(|it| it.actions.contains(Actions::DRAINS))?.target,
        };
        let ty = flow.ty(target).without_refs();
        let is_optional_guard = ty.class() == Class::Option && ty.arg(0).class().is_guard();
        match flow.path(target) {
            Path { root: Root::Param(index), steps: [_] } if is_optional_guard => Some(index),
            _ => None,
        }
    });
    emptied.collect()
}

fn pointer_inside(flow: &Flow, result: ValueId) -> Option<(Ty, Path)> {
    let mut contents = flow.contents(result).into_iter().map(|part| flow.values[part]);
    let pointer = contents.find(|part| {
        let is_into_argument =
            matches!(part.path.root, Root::Param(_)) && part.path.lock().is_none();
        part.unbound && part.ty.is_ptr() && is_into_argument
    })?;
    Some((pointer.ty, pointer.path))
}

/// What a function returns when it succeeds, without what it gets by starting over.
fn own_results(flow: &Flow, function: FnId) -> Vec<ValueId> {
    let is_repeat = |value: &ValueId| match flow.values[*value].kind {
        ValueKind::Call(call) => starts_over(flow, function, call),
        _ => false,
    };
    let mut results = Vec::new();
    for (_, value) in flow.returns() {
        let choices = flow.alternatives(value);
        if choices.iter().any(is_repeat) {
            results.extend(choices.into_iter().filter(|choice| !is_repeat(choice)));
        } else {
            results.push(value);
        }
    }
    results.retain(|&value| flow.values[value].kind != ValueKind::Failure);
    results
}

/// Whether a function calls itself on the same receiver. That ends in one of its other results.
fn starts_over(flow: &Flow, function: FnId, call: EventId) -> bool {
    let Some((callee, args)) = flow.callee(call) else { return false };
    let is_own_receiver = |&arg: &ValueId| flow.path(arg) == Path::new(Root::Param(0));
    callee == function && args.first().is_none_or(is_own_receiver)
}

/// Whichever variant `self` is, the getter gives the same handle each time. The first variant
/// stands for all.
fn handle_of_every_variant(flow: &Flow, results: &[ValueId]) -> Option<Path> {
    let choices = results.iter().flat_map(|&result| flow.alternatives(result));
    let paths: Vec<Path> = choices.map(|value| flow.path(value)).collect();
    let is_own_handle = |path: &Path| {
        matches!(path, Path { root: Root::Param(0), steps: [Step::Field { shared: true, .. }] })
    };
    if paths.len() > 1 && paths.iter().all(is_own_handle) { paths.into_iter().min() } else { None }
}

fn error_parts(flow: &Flow) -> Vec<(Vec<Step>, Path)> {
    if flow.errors.is_empty() || flow.aliases.is_empty() {
        return Vec::new();
    }
    let results = flow.returns().flat_map(|(_, result)| flow.alternatives(result));
    let mut all = results.filter_map(|result| flow.errors.get(&result)).map(|&error| {
        let mut parts = Vec::new();
        collect_parts(flow, flow.path(error), &[], &mut parts);
        parts
    });
    let first = all.find(|parts| !parts.is_empty()).unwrap_or_default();
    if all.all(|other| other.is_empty() || other == first) { first } else { Vec::new() }
}

fn collect_parts(flow: &Flow, of: Path, steps: &[Step], parts: &mut Vec<(Vec<Step>, Path)>) {
    spend(flow.aliases.len());
    let mut inside: Vec<_> = flow.aliases.iter().filter(|((owner, _), _)| *owner == of).collect();
    inside.sort();
    for ((_, step), &alias) in inside {
        let steps = [steps, &[*step]].concat();
        if alias.is_outer() {
            parts.push((steps, alias));
        } else if steps.len() < PART_DEPTH {
            collect_parts(flow, alias, &steps, parts);
        }
    }
}

/// The first call of each closure stands for all of its calls. In a recursion it is the first of
/// the most direct ones, as the others reach deeper without end.
fn first_invocations(flow: &Flow) -> Vec<Invocation> {
    let mut found: Vec<Invocation> = Vec::new();
    for (event, details) in flow.live_events() {
        let EventKind::Invoke { param, detours, .. } = details.kind else { continue };
        let is_outdone =
            |earlier: &Invocation| earlier.param == param && earlier.detours <= detours;
        if !found.iter().any(is_outdone)
            && let Some(call) = invocation(flow, event)
        {
            found.retain(|earlier| earlier.param != param);
            found.push(call);
        }
    }
    found
}

fn invocation(flow: &Flow, event: EventId) -> Option<Invocation> {
    let EventKind::Invoke { param, args, detours } = flow.events[event].kind else { return None };
    let args: Vec<_> = flow.list(args).iter().map(|&arg| (flow.ty(arg), flow.path(arg))).collect();
    let thread = flow.thread(event);
    let around = |test: fn(RegionKind) -> bool| {
        flow.regions_around(event).any(|(_, region)| test(region.kind))
    };
    let timing = match flow.regions[thread].kind {
        RegionKind::Deferred => return None,
        RegionKind::Task => Timing::Spawn { managed: supervises(flow, thread) },
        _ if around(|kind| kind == RegionKind::Once) => Timing::Once,
        _ if args.is_empty() && flow.retry_loop(event).is_some() => Timing::Retry,
        _ if around(|kind| matches!(kind, RegionKind::Loop { .. })) => Timing::Each,
        _ if around(|kind| kind == RegionKind::Catch) => Timing::Catch,
        _ if flow.conditions(event).next().is_some() => Timing::Maybe,
        _ => Timing::Now,
    };
    let held = flow.held(event).iter().filter(|held| !matches!(held.life, Life::Passed(_)));
    let guard = |held: &Held| Guard {
        only_if: held.only_if.retain(Claim::is_about_argument),
        ..flow.guards[held.guard]
    };
    let (held, is_awaited) = (held.map(guard).collect(), flow.is_awaited_call(event));
    Some(Invocation { param, args, held, timing, is_awaited, detours })
}

/// Whether a spawn wrapper does more with its task than start it and hand back the handle.
fn supervises(flow: &Flow, task: RegionId) -> bool {
    let watching = Actions::JOINS | Actions::EXITS | Actions::ABORTS | Actions::GROWS;
    let reacts = |kind| matches!(kind, EventKind::Assume { .. });
    let is_scoped = |kind| matches!(kind, EventKind::Spawn { managed: true, .. });
    let can_restart = |kind| {
        matches!(
            kind,
            RegionKind::Catch | RegionKind::Select | RegionKind::Loop { form: LoopForm::Loop, .. }
        )
    };
    flow.calls_that(watching).next().is_some()
        || flow.events_in(task).any(|(_, event)| reacts(event.kind))
        || flow.live_events().any(|(_, event)| is_scoped(event.kind))
        || flow.regions.iter().any(|region| can_restart(region.kind))
}
