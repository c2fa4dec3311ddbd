//! Workers that consume a queue: what can end them, and whether anyone would notice.

use rustc_hash::FxHashMap;

use super::identity::Slot;
use super::tasks::{Fate, TaskLoop};
use crate::budget::unlimited;
use crate::discover::CrateId;
use crate::finding::Label;
use crate::flow::{
    EventId, EventKind, Exit, LoopForm, ModelledCall, RegionId, RegionKind, Root, Test, ValueId,
    ValueKind,
};
use crate::models::{Actions, Class};
use crate::summary::EffectKind;
use crate::syntax::{ExprKind, Visibility};
use crate::words::has_word;
use crate::{Analysis, Func, Site};

const DEPTH: u8 = 2;
const SHUTTING_DOWN: &str = "shutdown stop close drop terminate";

/// How one bad item ends a worker.
pub struct Death {
    pub steps: Vec<Label>,
    pub is_panic: bool,
}

impl<'a> TaskLoop<'a> {
    /// The call by which each round gets its item or connection.
    pub fn intake(&self) -> Option<ModelledCall<'a>> {
        let flow = self.function.flow;
        // The item of an adaptor's closure is taken just ahead of its loop.
        let ahead = flow
            .dominators(flow.regions[self.region].first)
            .next()
            .filter(|_| self.function.loop_form(self.region) == Some(LoopForm::Each));
        let events = ahead.into_iter().chain(flow.events_in(self.region).map(|(event, _)| event));
        let calls = events.filter_map(|event| flow.modelled(event));
        calls.into_iter().find(|call| call.actions.intersects(Actions::RECEIVES | Actions::ACCEPTS))
    }

    pub fn deaths(&self, intake: ModelledCall<'a>) -> Vec<Death> {
        let function = self.function;
        let accepts = intake.actions.contains(Actions::ACCEPTS);
        let is_routine = |value: ValueId| function.is_routine_failure(value);
        let mut deaths = Vec::new();
        for (event, kind, value) in function.loop_exits(self.region) {
            let failed_accept = || {
                let nearest = function.conditions(event).next().filter(|_| accepts);
                nearest.filter(|&(_, value, test)| {
                    test == Test::Absent && function.is_verdict_of(value, Actions::ACCEPTS)
                })
            };
            let step = match kind {
                Exit::Try if !is_routine(value) => {
                    function.label(event, "an error here ends the loop")
                }
                Exit::Break(_)
                    if function.events[event].expr == function.regions[self.region].expr
                        && failed_accept().is_some() =>
                {
                    function.label(intake.event, "one failed `accept` ends the loop")
                }
                _ => continue,
            };
            deaths.push(Death { steps: vec![step], is_panic: false });
        }
        let is_item = |input: ValueId| function.is_from(input, intake);
        let events = function.events_in(self.region).map(|(event, _)| event);
        let panic = events.into_iter().find_map(|event| function.panic_on(event, &is_item, DEPTH));
        deaths.extend(panic.map(|steps| Death { steps, is_panic: true }));
        deaths
    }

    /// Whether the task restarts the loop, or ends the process after it.
    pub fn is_supervised(&self) -> bool {
        let levels = self
            .calls
            .iter()
            .copied()
            .chain([(self.function, self.function.regions[self.region].first)]);
        levels.into_iter().any(|(function, event)| {
            let thread = function.thread(event);
            function.events_in(thread).any(|(later, _)| {
                let acts = function
                    .modelled(later)
                    .is_some_and(|call| call.actions.intersects(Actions::EXITS | Actions::ABORTS));
                acts && later > event
                    && !(function.id == self.function.id && function.is_in(later, self.region))
            })
        })
    }

    /// The sends into the queue that this loop alone consumes. `None` when that is not known.
    pub fn producers(&self, intake: ModelledCall<'a>) -> Option<Vec<(Func<'a>, EventId)>> {
        let analysis = self.function.analysis;
        let (mut function, mut path) = (self.function, self.function.path(intake.target));
        if path.lock().is_some() {
            return None;
        }
        for &(caller, call) in self.calls.iter().rev() {
            if matches!(path.root, Root::Param(_)) {
                (function, path) = (caller, caller.rebase(path, caller.arguments(call)));
            }
        }
        let [channel @ Slot::Local(maker, made)] = analysis.origins(function.slot(path)?)[..]
        else {
            return None;
        };
        let maker = analysis.function(maker).filter(|_| matches!(made.root, Root::Fresh(_)))?;
        let copies = |function: Func<'_>| {
            function.values.iter().any(|value| {
                matches!(value.kind, ValueKind::Clone(_)) && value.ty.class() == Class::Receiver
            })
        };
        if copies(maker) || copies(function) {
            return None;
        }
        Some(analysis.visit(analysis.sends().get(&channel)?).collect())
    }
}

impl Analysis<'_> {
    fn sends(&self) -> &FxHashMap<Slot, Vec<Site>> {
        let collect = || {
            let mut sends: FxHashMap<Slot, Vec<Site>> = FxHashMap::default();
            for &site in &self.index.sends {
                let function = self.function(site.function);
                let slot = function.and_then(|function| {
                    function.slot(function.path(function.modelled(site.event)?.target))
                });
                for channel in slot.into_iter().flat_map(|slot| self.origins(slot)) {
                    sends.entry(channel).or_default().push(site);
                }
            }
            sends
        };
        self.producers.get_or_init(|| unlimited(collect))
    }
}

impl<'a> Func<'a> {
    /// A failed `recv` or `send` means that a channel is closed, and a failed `lock` is poison.
    fn is_routine_failure(self, value: ValueId) -> bool {
        self.ty(value).payload().class().is_guard()
            || self.is_verdict_of(value, Actions::SENDS | Actions::RECEIVES)
    }

    /// The way to a panic at this event that depends on a tainted value.
    fn panic_on(
        self,
        event: EventId,
        tainted: &dyn Fn(ValueId) -> bool,
        depth: u8,
    ) -> Option<Vec<Label>> {
        if self.local_regions(event).any(|(_, region)| region.kind == RegionKind::Catch) {
            return None;
        }
        let depends = |value| self.depends_on(value, tainted);
        if let Some(call) =
            self.modelled(event).filter(|call| call.actions.contains(Actions::UNWRAPS))
        {
            let is_tested = self.conditions(event).any(|(_, value, test)| {
                self.outcome(value, test).is_some_and(|(of, present)| {
                    present
                        && self.path(of) == self.path(call.target)
                        && self.ty(of).without_refs() == self.ty(call.target)
                })
            });
            let fails = !self.is_routine_failure(call.target) && !is_tested && depends(call.target);
            return fails.then(|| {
                vec![Label {
                    span: self.call_span(event),
                    message: "one bad item panics here".to_owned(),
                }]
            });
        }
        if let EventKind::Exit { kind: Exit::Panic, .. } = self.events[event].kind {
            let is_plain = matches!(self.kind(self.events[event].expr), ExprKind::Macro(call) if call.name == "panic" || call.name == "assert");
            let cause = self.conditions(event).next().filter(|&(_, value, _)| {
                is_plain && depends(value) && !self.is_routine_failure(value)
            });
            return cause.map(|_| vec![self.label(event, "one bad item panics here")]);
        }
        let (callee, args) = self.callee(event).filter(|_| depth > 0)?;
        let callee = self.analysis.function(callee)?;
        let given: Vec<Root> = (0..args.len())
            .filter(|&index| depends(args[index]))
            .map(|index| Root::Param(index as u32))
            .collect();
        let is_given = |input: ValueId| given.contains(&callee.path(input).root);
        let events = callee.events_in(RegionId::BODY).filter(|_| !given.is_empty());
        let mut steps = events
            .into_iter()
            .find_map(|(inner, _)| callee.panic_on(inner, &is_given, depth - 1))?;
        steps.insert(0, self.label(event, format!("the item goes to `{}`", callee.name())));
        Some(steps)
    }

    /// Whether nothing looks at the result of a call.
    pub fn discards(self, call: ModelledCall<'_>) -> bool {
        let is_result = |value: ValueId| self.depends_on(value, |input| self.is_from(input, call));
        let expr = self.events[call.event].expr;
        let has_handler = self
            .exprs_around(expr)
            .take(4)
            .filter_map(|(outer, _)| self.method(outer))
            .any(|outer| self.contains(outer.receiver, expr) && !outer.args.is_empty());
        let in_closure_tail = self
            .exprs_around(expr)
            .next()
            .is_some_and(|(_, kind)| matches!(kind, ExprKind::Closure(_)));
        !has_handler
            && !in_closure_tail
            && !self.live_events().any(|(event, details)| {
                event > call.event
                    && match details.kind {
                        EventKind::Assume { value, .. }
                        | EventKind::Exit { value, .. }
                        | EventKind::Assign { value, .. } => is_result(value),
                        _ => self.arguments(event).iter().any(|&arg| is_result(arg)),
                    }
            })
    }

    /// Whether nothing learns of the end of this task while the program runs.
    pub fn is_unwatched(self, handle: ValueId, depth: u8) -> bool {
        match self.fate(handle) {
            Fate::Dropped => true,
            Fate::Stopped | Fate::Unknown => false,
            Fate::Stored(path) => {
                let is_open = path.last_field().is_none_or(|id| {
                    self.program.fields[id].syntax.visibility == Visibility::Public
                });
                !is_open
                    && self.analysis.uses(path).all(|(function, event)| {
                        let aborts = function
                            .modelled(event)
                            .is_some_and(|call| call.actions.contains(Actions::ABORTS));
                        let looks = function.effects_at(event).iter().any(|effect| {
                            effect.kind == EffectKind::Stop || effect.kind.changes(Actions::DRAINS)
                        });
                        aborts || !looks || has_word(function.name(), SHUTTING_DOWN)
                    })
            }
            Fate::Returned => {
                let mut callers = self.analysis.callers(self.id).peekable();
                depth > 0
                    && callers.peek().is_some()
                    && callers.all(|(caller, event)| match caller.events[event].kind {
                        EventKind::Call { result, .. } => caller.is_unwatched(result, depth - 1),
                        _ => false,
                    })
            }
        }
    }

    /// Whether a panic on any thread ends the whole process.
    pub fn panics_are_fatal(self) -> bool {
        let (crates, own) = (&self.analysis.workspace.crates, self.program.crate_of(self.id));
        crates[own].aborts_on_panic
            || self.analysis.visit(&self.analysis.index.panic_hooks).any(|(function, _)| {
                let hooked = self.program.crate_of(function.id);
                let is_related = |a: CrateId, b| {
                    crates[a].dependencies.iter().any(|dependency| dependency.local == Some(b))
                };
                (hooked == own || is_related(hooked, own))
                    && function.calls_that(Actions::EXITS).next().is_some()
            })
    }
}
