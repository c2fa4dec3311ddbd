//! What is learnt under one acquisition of a lock and relied on under a later one.

use crate::Func;
use crate::flow::{
    EventId, EventKind, Guard, GuardId, LoopForm, ModelledCall, Path, Step, Test, ValueId,
    ValueKind,
};
use crate::models::{Actions, Class, LockKind, Mode};
use crate::summary::EffectKind;
use crate::syntax::BinaryOp;
use crate::ty::{Head, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consequence {
    Panic,
    LostUpdate,
    ReplacedEntry,
}

#[derive(Clone, Copy)]
pub struct StaleUse {
    pub consequence: Consequence,
    /// What both steps are about.
    pub data: Path,
    /// The first acquisition, or the call that makes it.
    pub learnt: EventId,
    /// The second acquisition, or the call that makes it.
    pub second: EventId,
    pub act: EventId,
    /// A guard of another lock that covers both steps, but only to read.
    pub shared_outer: Option<GuardId>,
}

/// The second step: it happens at `event`, to `data`, which was locked at `since`.
#[derive(Clone, Copy)]
struct Act {
    event: EventId,
    data: Path,
    lock: Path,
    kind: LockKind,
    since: EventId,
    /// `None` when a callee takes the lock.
    guard: Option<GuardId>,
}

impl<'a> Func<'a> {
    pub fn stale_uses(self) -> Vec<StaleUse> {
        if self.guards.is_empty() && !self.calls_a_locker() {
            return Vec::new();
        }
        let mut found: Vec<StaleUse> =
            self.live_events().filter_map(|(event, _)| self.stale_use(event)).collect();
        found.dedup_by_key(|stale| stale.learnt);
        found
    }

    /// Whether it is an update of what a read guard protects, which has a rule of its own.
    pub fn is_update_under_read(self, stale: &StaleUse) -> bool {
        let protects = |guard: GuardId| {
            stale.data.starts_with(self.guards[guard].lock)
                || self.is_token_lock(self.guards[guard].lock)
        };
        stale.consequence == Consequence::LostUpdate && stale.shared_outer.is_some_and(protects)
    }

    fn act(self, event: EventId, target: ValueId, data: Path) -> Option<Act> {
        let guard = self.sources(target).find_map(|value| self.values[value].guard)?;
        let Guard { lock, kind, event: since, .. } = self.guards[guard];
        (data.lock() == Some(lock) && lock.is_definite()).then_some(Act {
            event,
            data,
            lock,
            kind,
            since,
            guard: Some(guard),
        })
    }

    fn calls_a_locker(self) -> bool {
        let summaries = self
            .live_events()
            .filter_map(|(event, _)| self.callee(event))
            .map(|(id, _)| &self.analysis.summaries[id.index()]);
        summaries.flatten().any(|effect| matches!(effect.kind, EffectKind::Acquire { .. }))
    }

    /// The second step, when it is a call of a small accessor that takes one lock.
    fn act_in_callee(self, call: EventId) -> Option<(Act, Func<'a>)> {
        let callee = self.analysis.function(self.callee(call)?.0)?;
        let ([guard], false) = (&callee.guards[..], self.program.has_guard(callee.output())) else {
            return None;
        };
        let args = self.arguments(call);
        let lock = Some(self.rebase(guard.lock, args)).filter(|lock| lock.is_definite())?;
        let touched = callee.live_events().find_map(|(event, _)| {
            callee
                .targets_of(event)
                .first()
                .map(|&target| callee.path(target))
                .filter(|path| path.lock() == Some(guard.lock))
        })?;
        let has_test = callee.live_events().any(|(_, event)| {
            matches!(event.kind, EventKind::Assume { test: Test::True | Test::False, .. })
        });
        (!has_test).then(|| {
            (
                Act {
                    event: call,
                    data: self.rebase(touched, args),
                    lock,
                    kind: guard.kind,
                    since: call,
                    guard: None,
                },
                callee,
            )
        })
    }

    /// A setter that is given what a getter returned, changed.
    fn stale_setter(self, call: EventId) -> Option<(Act, Consequence, EventId)> {
        let is_computed = |arg: &ValueId| {
            matches!(
                self.values[*arg].kind,
                ValueKind::Binary(..)
                    | ValueKind::Not(_)
                    | ValueKind::Derived(_)
                    | ValueKind::Call(_)
            )
        };
        let (position, &value) = self
            .arguments(call)
            .iter()
            .enumerate()
            .next_back()
            .filter(|(_, arg)| is_computed(arg))?;
        let (act, callee) = self.act_in_callee(call)?;
        let is_given =
            |value: ValueId| callee.values[value].kind == ValueKind::Param(position as u32);
        let data = callee.live_events().find_map(|(event, details)| {
            match (details.kind, callee.modelled(event)) {
                (EventKind::Assign { value, compound: false, .. }, _) if is_given(value) => {
                    Some(act.data)
                }
                (_, Some(insert))
                    if insert.actions.contains(Actions::REPLACES)
                        && is_given(*insert.args.last()?) =>
                {
                    let key = self.rebase_key(
                        callee.key(callee.base_key(insert.args[1])),
                        self.arguments(call),
                    );
                    Some(act.data.push(Step::Element(key)))
                }
                _ => None,
            }
        })?;
        Some((act, Consequence::LostUpdate, self.written_back(Act { data, ..act }, value)?))
    }

    fn stale_use(self, event: EventId) -> Option<StaleUse> {
        let (act, consequence, learnt) = match self.events[event].kind {
            EventKind::Assign { target, value, compound: false } => {
                let act = self.act(event, target, self.path(target))?;
                match self.written_back(act, value) {
                    Some(learnt) => (act, Consequence::LostUpdate, learnt),
                    None => {
                        let fills = self.ty(target).class() == Class::Option
                            && self.has_identity(act, value);
                        (
                            act,
                            Consequence::ReplacedEntry,
                            self.tested(act, None, Some(false)).filter(|_| fills)?,
                        )
                    }
                }
            }
            EventKind::Index { base, index } => {
                let act = self.act(event, base, self.path(base))?;
                (act, Consequence::Panic, self.stale_index(act, index)?)
            }
            _ if self.callee(event).is_some() => self.stale_setter(event)?,
            _ => self.stale_call(self.modelled(event)?)?,
        };
        let covers = |guard: &GuardId| self.holds(learnt, *guard) && Some(*guard) != act.guard;
        let outer: Vec<GuardId> =
            self.held(event).iter().map(|held| held.guard).filter(covers).collect();
        let is_safe = outer.iter().any(|&guard| self.guards[guard].mode != Mode::Read)
            || self.has_exclusive(act.lock)
            || self.is_private_lock(act.lock)
            || act.kind == LockKind::Cell && !self.awaits_between(learnt, act.since)
            || matches!(act.kind, LockKind::AtomicCell | LockKind::Reentrant)
            || act.guard.is_some_and(|guard| self.guards[guard].upgrades)
            || consequence == Consequence::ReplacedEntry && self.is_in_serving_loop(event, 2)
            || self.is_checked_again(act)
            || self.is_called_under_lock();
        let shared_outer = outer.first().copied();
        (!is_safe).then_some(StaleUse {
            consequence,
            data: act.data,
            learnt,
            second: act.since,
            act: event,
            shared_outer,
        })
    }

    fn stale_call(self, call: ModelledCall<'_>) -> Option<(Act, Consequence, EventId)> {
        if call.actions.contains(Actions::UNWRAPS) {
            if self.ty(call.target).class() != Class::Option {
                return None;
            }
            if let ValueKind::Call(getter) = self.values[call.target].kind
                && let Some((act, _)) = self.act_in_callee(getter)
            {
                let key = self.arguments(getter).get(1).copied();
                let act = Act { event: call.event, ..act };
                return Some((act, Consequence::Panic, self.tested(act, key, Some(true))?));
            }
            let mut sources = self.sources(call.target).take(8);
            let lookup = sources
                .find_map(|value| self.producer(value, Actions::INSPECTS | Actions::SHRINKS));
            if lookup.is_none() && self.ty(call.target).payload().class().is_guard() {
                return None;
            }
            let (target, key) = lookup
                .map_or((call.target, None), |lookup| (lookup.target, lookup.args.get(1).copied()));
            let act = self.act(call.event, target, self.path(target).original())?;
            return Some((act, Consequence::Panic, self.tested(act, key, Some(true))?));
        }
        let act = self.act(call.event, call.target, self.path(call.target))?;
        if call.actions.contains(Actions::INDEXES) {
            return Some((act, Consequence::Panic, self.stale_index(act, *call.args.get(1)?)?));
        }
        let (true, &[_, key, value]) = (call.actions.contains(Actions::REPLACES), call.args) else {
            return None;
        };
        let entry = Act { data: act.data.push(Step::Element(self.key(self.base_key(key)))), ..act };
        if let Some(learnt) = self.written_back(entry, value) {
            return Some((act, Consequence::LostUpdate, learnt));
        }
        let heeds_previous = || {
            self.live_events().any(|(_, event)| matches!(event.kind, EventKind::Assume { value, .. } if self.depends_on(value, |input| input == call.result)))
        };
        let learnt = self
            .tested(act, Some(key), Some(false))
            .filter(|_| !heeds_previous() && self.has_identity(act, value))?;
        Some((act, Consequence::ReplacedEntry, learnt))
    }

    /// The earlier acquisition under which this value was read from the data.
    fn read_earlier(self, act: Act, value: ValueId) -> Option<EventId> {
        let is_over = |guard: &GuardId| {
            Some(*guard) != act.guard
                && self.guards[*guard].lock == act.lock
                && !self.holds(act.since, *guard)
        };
        let direct = self.values[value]
            .guard
            .filter(is_over)
            .filter(|_| self.path(value).original() == act.data);
        let learnt = direct.map(|guard| self.guards[guard].event).or_else(|| {
            let ValueKind::Call(call) = self.values[value].kind else { return None };
            let (callee, args) = self.callee(call).filter(|_| call != act.since)?;
            let callee = self.analysis.function(callee)?;
            let effects = self.effects_at(call);
            let locks = effects.iter().any(|effect| {
                matches!(effect.kind, EffectKind::Acquire { .. }) && effect.path == act.lock
            });
            let only_reads = effects.iter().all(|effect| !effect.kind.changes(Actions::CHANGES));
            let is_data = |input| self.rebase(callee.path(input).original(), args) == act.data;
            let lends = self.program.has_guard(callee.output());
            (locks
                && only_reads
                && !lends
                && callee.returns().any(|(_, result)| callee.depends_on(result, is_data)))
            .then_some(call)
        })?;
        (learnt < act.since && self.thread(learnt) == self.thread(act.event)).then_some(learnt)
    }

    fn learnt_in(self, act: Act, value: ValueId) -> Option<EventId> {
        let is_plain = |input: ValueId| !matches!(self.values[input].kind, ValueKind::Call(call) if self.modelled(call).is_none());
        self.read_earlier(
            act,
            self.find_input(value, |input| self.read_earlier(act, input).is_some(), is_plain)?,
        )
    }

    /// An earlier test of the same data and key that decides whether the act happens.
    fn tested(self, act: Act, key: Option<ValueId>, present: Option<bool>) -> Option<EventId> {
        let learnt = self.conditions(act.event).take(16).find_map(|(_, value, test)| {
            let learnt = self.learnt_in(act, value)?;
            let lookup = |input| {
                self.producer(input, Actions::INSPECTS)
                    .filter(|call| self.path(call.target) == act.data)
            };
            let lookup =
                self.find_input(value, |input| lookup(input).is_some(), |_| true).and_then(lookup);
            let same_key = match (key, lookup.and_then(|call| call.args.get(1))) {
                (Some(a), Some(&b)) => self.same_key(a, b),
                (Some(_), None) if lookup.is_some() => {
                    self.ty(lookup?.target).class() == Class::Buffer
                }
                _ => true,
            };
            let found = match lookup.map(|call| call.name.as_str()) {
                Some("contains_key" | "contains") => Some(test == Test::True),
                Some("is_empty") => Some(test == Test::False),
                _ => self.outcome(value, test).map(|(_, found)| found),
            };
            (same_key && found.zip(present).is_none_or(|(found, wanted)| found == wanted))
                .then_some(learnt)
        })?;
        (present == Some(false) || self.can_shrink(act)).then_some(learnt)
    }

    /// The value that a key was converted from, by `to_string` or the like.
    fn base_key(self, key: ValueId) -> ValueId {
        match self.values[self.origin(key)].kind {
            ValueKind::Derived(inputs) if let [only] = *self.list(inputs) => only,
            _ => key,
        }
    }

    fn same_key(self, a: ValueId, b: ValueId) -> bool {
        self.key(self.base_key(a)) == self.key(self.base_key(b))
    }

    fn can_shrink(self, act: Act) -> bool {
        // Whoever lent a bare lock can do anything with it.
        act.data.class().is_none() && self.is_public() || self.remover_of(act.data).is_some()
    }

    fn stale_index(self, act: Act, index: ValueId) -> Option<EventId> {
        if act.guard.is_some()
            && self.depends_on(index, |input| self.values[input].guard == act.guard)
        {
            return None;
        }
        let computed = self.learnt_in(act, index).filter(|_| self.can_shrink(act));
        computed.or_else(|| self.tested(act, Some(index), Some(true)))
    }

    /// The earlier read whose value, changed by operators or in place, is now stored again.
    fn written_back(self, act: Act, value: ValueId) -> Option<EventId> {
        let is_same_value = |input: ValueId| match self.values[input].kind {
            ValueKind::Binary(op, ..) => op == BinaryOp::Arithmetic,
            ValueKind::Derived(_) => {
                self.ty(input) == Ty::NUMBER && self.method(self.values[input].expr).is_some()
            }
            ValueKind::Call(_) | ValueKind::Aggregate(_) | ValueKind::Length(_) => false,
            _ => true,
        };
        // A value that is merged with what is there now overwrites nothing.
        if act.guard.is_some()
            && self.depends_on(value, |input| self.values[input].guard == act.guard)
        {
            return None;
        }
        let mut has_operator = false;
        let read = self.find_input(
            value,
            |input| {
                has_operator |= matches!(
                    self.values[input].kind,
                    ValueKind::Binary(..) | ValueKind::Not(_) | ValueKind::Derived(_)
                ) && is_same_value(input);
                self.read_earlier(act, input).is_some()
            },
            is_same_value,
        )?;
        let learnt = self.read_earlier(act, read)?;
        let copy = self.path(value);
        let edits = |(event, _): (EventId, _)| {
            self.effects_at(event).iter().any(|effect| {
                effect.kind.changes(Actions::CHANGES) && effect.path.starts_with(copy)
            })
        };
        let was_taken = self.live_events().any(|(event, _)| {
            event < act.event
                && self.modelled(event).is_some_and(|call| {
                    call.actions.intersects(Actions::DRAINS | Actions::SHRINKS)
                        && act.data.starts_with(self.path(call.target))
                })
        });
        (!was_taken && (has_operator || copy.lock().is_none() && self.live_events().any(edits)))
            .then_some(learnt)
    }

    /// Whether it matters which of two such values stays in the collection.
    fn has_identity(self, act: Act, value: ValueId) -> bool {
        let ty = self.ty(value).or(self.ty(self.origin(value)));
        // A lock deep inside a value is more likely a cache of its own than its identity.
        let is_shared = self.program.has_links(ty);
        let is_state = |ty: Ty| {
            is_shared
                && matches!(
                    ty.core().class(),
                    Class::Lock(_)
                        | Class::Atomic
                        | Class::Sender
                        | Class::Receiver
                        | Class::TaskHandle
                )
                || ty.core().head() == Head::Tuple && self.program.has_channel(ty)
        };
        let is_live = is_state(ty)
            || ty.core().adt().is_some_and(|adt| {
                self.program.adts[adt].fields.iter().any(|&id| is_state(self.program.fields[id].ty))
            });
        let lends_address =
            self.unbindings().any(|pointer| self.path(pointer).starts_with(act.data));
        is_live || lends_address
    }

    /// Whether the event is only reached from the main loop of a task, which fills its own table.
    fn is_in_serving_loop(self, event: EventId, depth: u8) -> bool {
        let serves =
            |(region, _)| matches!(self.loop_form(region), Some(LoopForm::Loop | LoopForm::While));
        let mut callers = self.analysis.callers(self.id).take(4).peekable();
        self.local_regions(event).any(serves)
            || depth > 0
                && !self.is_public()
                && callers.peek().is_some()
                && callers.all(|(caller, call)| caller.is_in_serving_loop(call, depth - 1))
    }

    fn is_checked_again(self, act: Act) -> bool {
        let since = act.since;
        let under_second = |input: ValueId| {
            act.guard.is_some()
                && self.values[input].guard == act.guard
                && !self.ty(input).payload().class().is_guard()
        };
        let mut tests = self.conditions(act.event).take_while(|(event, ..)| *event > since);
        let mut assertions = self.calls_that(Actions::FORMATS).filter(|call| {
            call.actions.contains(Actions::INSPECTS) && (since..act.event).contains(&call.event)
        });
        assertions.any(|call| call.args.iter().any(|&arg| self.depends_on(arg, under_second)))
            || tests.any(|(_, value, _)| {
                !self.ty(value).payload().class().is_guard() && self.depends_on(value, under_second)
            })
    }
}
