//! Raw pointers and the references made from them: what they point into, and where they go.

use crate::Func;
use crate::flow::{
    Callee, EventId, EventKind, Exit, Path, RegionId, Root, Step, ValueId, ValueKind,
};
use crate::models::{Actions, Class};
use crate::ty::Head;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerUse {
    /// Read, written, or given to a function.
    Access,
    Return,
    /// Put into this place or collection.
    Store(Path),
}

impl Func<'_> {
    /// The values at which the compiler loses sight of a borrow: casts, `as_ptr`, `transmute`.
    pub fn unbindings(self) -> impl Iterator<Item = ValueId> {
        let values = (0..self.flow.values.len()).map(ValueId::new);
        values.filter(move |&value| {
            self.values[value].unbound
                && matches!(self.values[value].kind, ValueKind::Part(source) if !self.values[source].unbound)
        })
    }

    /// Whether a value is this pointer, or a pointer or reference made from it, or holds one.
    pub fn carries(self, value: ValueId, pointer: ValueId) -> bool {
        let may_hold = |value: ValueId| {
            let ty = self.ty(value);
            match self.values[value].kind {
                ValueKind::Aggregate(_) | ValueKind::Either(_) => true,
                ValueKind::Wrap(_) => self.program.has_links(ty),
                ValueKind::Part(_) if matches!(self.path(value), Path { root: Root::Fresh(whole), steps: [] } if matches!(self.values[whole].kind, ValueKind::Aggregate(_))) => {
                    true
                }
                ValueKind::Part(_) | ValueKind::Moved(_) | ValueKind::Clone(_) => {
                    self.values[value].unbound
                }
                ValueKind::Call(event) => match self.events[event].kind {
                    // Under a guard, a closure is given the data for the time of the call.
                    EventKind::Invoke { .. } => {
                        self.values[pointer].guard.is_none()
                            && (matches!(ty.head(), Head::Param(_)) || self.program.has_links(ty))
                    }
                    EventKind::Call { callee: Callee::Function(_), .. } => {
                        ty.payload().is_ref()
                            || ty.class() == Class::Iterator
                            || ty.adt().is_some_and(|adt| {
                                self.program.adts[adt]
                                    .fields
                                    .iter()
                                    .any(|&id| self.program.fields[id].ty.is_ptr())
                            })
                    }
                    _ => false,
                },
                _ => false,
            }
        };
        let ty = self.ty(value);
        let is_plain_copy = matches!(self.values[value].kind, ValueKind::Part(_))
            && !self.program.has_links(ty)
            && value != pointer;
        !is_plain_copy && self.find_input(value, |input| input == pointer, may_hold).is_some()
    }

    /// What is done with a pointer, apart from comparing or printing it.
    pub fn pointer_uses(self, pointer: ValueId) -> Vec<(EventId, PointerUse)> {
        let carries = |value: &ValueId| self.carries(*value, pointer);
        let made_from = |value: ValueId| {
            self.values[value].unbound && self.sources(value).any(|source| source == pointer)
        };
        let later =
            self.live_events().skip_while(|(id, _)| *id < self.values[pointer].at).take(2000);
        let uses = later.filter_map(|(id, event)| {
            let usage = match event.kind {
                EventKind::Deref(value) | EventKind::Index { base: value, .. }
                    if made_from(value) =>
                {
                    PointerUse::Access
                }
                EventKind::Assign { target, value, .. } if carries(&value) => {
                    PointerUse::Store(self.path(target))
                }
                EventKind::Assign { target, .. } if made_from(target) => PointerUse::Access,
                EventKind::Exit { kind: Exit::Return, value }
                    if self.frame(id) == RegionId::BODY && carries(&value) =>
                {
                    PointerUse::Return
                }
                EventKind::Call { callee: Callee::Macro(_), .. } => return None,
                EventKind::Call { .. } | EventKind::Invoke { .. } => match self.modelled(id) {
                    Some(call) if call.actions.contains(Actions::FORMATS) => call
                        .args
                        .iter()
                        .any(|&arg| made_from(arg) && !self.ty(arg).is_ptr())
                        .then_some(PointerUse::Access)?,
                    Some(call)
                        if call.actions.contains(Actions::GROWS)
                            && call.args[1..].iter().any(carries) =>
                    {
                        PointerUse::Store(self.path(call.target))
                    }
                    _ => self
                        .arguments(id)
                        .iter()
                        .any(|arg| carries(arg) || made_from(*arg))
                        .then_some(PointerUse::Access)?,
                },
                _ => return None,
            };
            Some((id, usage))
        });
        uses.collect()
    }

    /// Whether the pointer's target has an allocation of its own, apart from `container`.
    pub fn has_own_allocation(self, pointer: ValueId, container: Path) -> bool {
        let inside = |value: &ValueId| {
            self.path(*value).starts_with(container) && self.path(*value) != container
        };
        let chain: Vec<ValueId> = self.sources(pointer).take_while(inside).collect();
        let elements = self
            .path(pointer)
            .steps
            .iter()
            .skip(container.steps.len())
            .filter(|step| matches!(step, Step::Element(_)));
        elements.count() > 1
            || chain.windows(2).any(|pair| {
                let (target, holder) = (self.ty(pair[0]), self.ty(pair[1]));
                let is_stored =
                    self.source(pair[1]).is_none_or(|owner| self.path(owner) != self.path(pair[1]));
                let is_box = matches!(holder.class(), Class::Boxed | Class::Shared)
                    || holder.is_ref() && is_stored;
                is_box && target == holder.arg(0)
                    || matches!(holder.head(), Head::Unknown | Head::Foreign { .. })
                        && target == holder
            })
    }

    /// Some place that may leave less at this path than there was, in any instance.
    pub fn remover_of(self, path: Path) -> Option<(Self, EventId)> {
        self.overwriters_of(path).find(|&(function, event)| {
            !matches!(function.events[event].kind, EventKind::Assign { value, .. }
                if function.ty(value).class() == Class::Option && matches!(function.values[value].kind, ValueKind::Wrap(_)))
        })
    }

    /// The places that remove or overwrite what is at this path, in any instance.
    pub fn overwriters_of(self, path: Path) -> impl Iterator<Item = (Self, EventId)> {
        let class = path.class();
        let removes = move |(function, event): &(Func<'_>, EventId)| {
            function.effects_at(*event).iter().any(|effect| {
                let same = |prefix: Path| {
                    if class.is_some() {
                        prefix.class() == effect.path.class()
                    } else {
                        prefix == effect.path
                    }
                };
                let owners = (0..=path.steps.len()).map(|length| path.prefix(length));
                effect.kind.changes(Actions::SHRINKS | Actions::DRAINS | Actions::WRITES)
                    && !effect.path.is_copy()
                    && owners.filter(|prefix| prefix.lock().is_some()).any(same)
            })
        };
        let own = self
            .flow
            .live_events()
            .map(move |(event, _)| (self, event))
            .filter(move |_| class.is_none());
        let lock_uses = path.lock().into_iter().flat_map(move |lock| self.analysis.uses(lock));
        self.analysis.uses(path).chain(lock_uses).chain(own).filter(removes)
    }
}
