//! Raw pointers and the references made from them: what they point into, and where they go.

use rustc_hash::FxHashSet;

use super::cache::PerFunction;
use super::carriers::{carriers, views};
use super::value_graph::Consumers;
use crate::base::spend;
use crate::flow::{
    Callee, EventId, EventKind, Exit, ModelledCall, Path, RegionId, Step, ValueId, ValueKind,
};
use crate::models::{Actions, Class, names};
use crate::program::{Func, Program};
use crate::types::{Head, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerUse {
    /// One of `all_in`.
    pub pointer: ValueId,
    pub event: EventId,
    pub kind: UseKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseKind {
    /// Read, written, or given to a function.
    Access,
    Return,
    /// Put into this place or collection.
    Store(Path),
    /// A field that held it gets another value, or a variable does on one branch.
    Replace,
}

/// The uses of every pointer, found for a whole function at a time.
pub struct PointerUses(PerFunction<PointerUse>);

impl PointerUses {
    pub(super) fn new(program: &Program<'_>) -> Self {
        Self(PerFunction::new(program))
    }

    /// What is done with a pointer, apart from comparing or printing it, in evaluation order.
    pub fn of(&self, function: Func<'_>, pointer: ValueId) -> &[PointerUse] {
        let all = self.0.get(function, || uses_of_all_pointers(function));
        let start = all.partition_point(|usage| usage.pointer < pointer);
        let end = all.partition_point(|usage| usage.pointer <= pointer);
        &all[start..end]
    }
}

/// In order: the function's unbindings, and if it gives out elements as an arena does, each
/// reference to one in a buffer that is itself reached by a raw pointer.
pub fn all_in(function: Func<'_>) -> Vec<ValueId> {
    let mut all: Vec<ValueId> = function.unbindings().collect();
    let output = function.output().payload();
    let (Some(first), true) = (all.first(), output.is_ref() || output.is_ptr()) else { return all };
    let is_element = |element: ValueId| {
        function.source(element).is_some_and(|buffer| {
            function.ty(buffer).class() == Class::Buffer
                && function.values[buffer].unbound
                && function.ty(buffer).element() == output.arg(0)
                && function.path(element).parent() == Some(function.path(buffer))
        })
    };
    let later = (first.index()..function.values.len()).map(ValueId::new);
    all.extend(later.filter(|&it| {
        function.values[it].unbound
            && function.ty(it).is_ref()
            && function.source(it).is_some_and(is_element)
    }));
    all.sort_unstable();
    all
}

fn uses_of_all_pointers(function: Func<'_>) -> Vec<PointerUse> {
    let consumers = Consumers::new(&function);
    let (mut uses, iterated) = (Vec::new(), iterated_by_results(function));
    for pointer in all_in(function) {
        let first = uses.len();
        let aliases = Aliases {
            views: views(function, &consumers, pointer),
            carriers: carriers(function, &consumers, pointer),
        };
        for event in consumers.events_of(aliases.views.union(&aliases.carriers).copied()) {
            if let Some(kind) = use_at(function, &aliases, event) {
                uses.push(PointerUse { pointer, event, kind });
            }
        }
        for &(event, source) in &iterated {
            spend(1);
            if aliases.carriers.contains(&source) {
                uses.push(PointerUse { pointer, event, kind: UseKind::Return });
            }
        }
        let overwritten = overwritten_fields(function, &consumers, &aliases.carriers, pointer);
        for event in
            replacements(function, &aliases.carriers, pointer).into_iter().chain(overwritten)
        {
            uses.push(PointerUse { pointer, event, kind: UseKind::Replace });
        }
        uses[first..].sort_by_key(|usage| usage.event);
    }
    uses.dedup();
    uses
}

/// The iterators that a returned iterator goes on reading from, whatever it makes of their items.
fn iterated_by_results(function: Func<'_>) -> Vec<(EventId, ValueId)> {
    let is_iterator = |value: &ValueId| function.ty(*value).class() == Class::Iterator;
    let mut iterated = Vec::new();
    for (exit, result) in function.returns() {
        for outermost in function.contents(result).into_iter().filter(is_iterator) {
            let source = |&adaptor: &ValueId| {
                function.receiver_behind(adaptor).filter(|it| *it < adaptor && is_iterator(it))
            };
            iterated.extend(std::iter::successors(source(&outermost), source).map(|it| (exit, it)));
        }
    }
    iterated
}

/// Where a later value is made that takes the pointer's place when the branches join.
fn replacements(
    function: Func<'_>,
    carriers: &FxHashSet<ValueId>,
    pointer: ValueId,
) -> Vec<EventId> {
    let mut events = Vec::new();
    for &carrier in carriers {
        let ValueKind::Either(choices) = function.values[carrier].kind else { continue };
        let others =
            function.list(choices).iter().filter(|&it| *it > pointer && !carriers.contains(it));
        let made = others.map(|&other| function.values[other].at);
        events
            .extend(made.filter(|&event| !function.dominates(event, function.values[carrier].at)));
    }
    events
}

/// Where another value is assigned to the field in which a struct literal was given the pointer.
fn overwritten_fields(
    function: Func<'_>,
    consumers: &Consumers,
    carriers: &FxHashSet<ValueId>,
    pointer: ValueId,
) -> Vec<EventId> {
    let structs = carriers.iter().filter(|&&it| function.ty(it).without_refs().adt().is_some());
    let fields = structs.flat_map(|&owner| consumers.values_of(owner).iter().copied());
    let fields: Vec<_> = fields.filter(|&it| function.path(it) == function.path(pointer)).collect();
    let mut events = consumers.events_of(fields.iter().copied());
    events.retain(|&event| {
        matches!(function.events[event].kind, EventKind::Assign { target, value, compound: false }
            if fields.contains(&target) && !carriers.contains(&value))
    });
    events
}

/// What is done later with the pointers that a local collection or struct keeps.
pub fn uses_of_kept(function: Func<'_>, store: PointerUse, place: Path) -> Vec<PointerUse> {
    let holds_place = |&value: &ValueId| place.starts_with(function.path(value));
    let mut uses = Vec::new();
    for (event, details) in function.live_events().filter(|(event, _)| *event > store.event) {
        let kind = match details.kind {
            EventKind::Deref(value) if function.path(value).starts_with(place) => UseKind::Access,
            EventKind::Exit { kind: Exit::Return, value }
                if function.frame(event) == RegionId::BODY
                    && function.contents(value).iter().any(holds_place) =>
            {
                UseKind::Return
            }
            _ => {
                let emptied = Actions::DRAINS | Actions::SHRINKS | Actions::WRITES;
                let effects = function.effects_at(event);
                if effects.iter().any(|it| it.path == place && it.kind.changes(emptied)) {
                    break;
                }
                continue;
            }
        };
        uses.push(PointerUse { event, kind, ..store });
    }
    uses
}

struct Aliases {
    views: FxHashSet<ValueId>,
    carriers: FxHashSet<ValueId>,
}

fn use_at(function: Func<'_>, aliases: &Aliases, event: EventId) -> Option<UseKind> {
    let carries = |value| aliases.carriers.contains(&value);
    let is_view = |value| aliases.views.contains(&value);
    match function.events[event].kind {
        EventKind::Deref(value) if wraps_raw_pointer(function.ty(value)) => None,
        EventKind::Deref(value) if carries(value) && function.ty(value).is_ptr() => {
            Some(UseKind::Access)
        }
        EventKind::Deref(value) | EventKind::Index { base: value, .. } if is_view(value) => {
            Some(UseKind::Access)
        }
        EventKind::Assign { target, value, .. } if carries(value) => {
            Some(UseKind::Store(function.path(target)))
        }
        EventKind::Assign { target, .. } if is_view(target) => Some(UseKind::Access),
        EventKind::Exit { kind: Exit::Return, value }
            if function.frame(event) == RegionId::BODY && carries(value) =>
        {
            Some(UseKind::Return)
        }
        EventKind::Call { callee: Callee::Macro(_), .. } => None,
        EventKind::Call { .. } | EventKind::Invoke { .. } => use_in_call(function, aliases, event),
        _ => None,
    }
}

fn use_in_call(function: Func<'_>, aliases: &Aliases, event: EventId) -> Option<UseKind> {
    let carries = |value| aliases.carriers.contains(value);
    let is_view = |value| aliases.views.contains(value);
    let args = function.arguments(event);
    let is_accessed = match function.modelled(event) {
        // Formatting a raw pointer shows only its address.
        Some(call) if call.actions.contains(Actions::FORMATS) => {
            let is_address = |ty: Ty| ty.core().is_ptr();
            args.iter().any(|arg| is_view(arg) && !is_address(function.ty(*arg)))
        }
        Some(call)
            if args.iter().skip(1).any(|arg| carries(arg) && keeps(function, call, *arg)) =>
        {
            return Some(UseKind::Store(function.path(call.target)));
        }
        Some(call) if wraps_raw_pointer(function.ty(call.target)) => false,
        _ => args.iter().any(|arg| carries(arg) || is_view(arg)),
    };
    if is_accessed { Some(UseKind::Access) } else { None }
}

/// Whether a call keeps this argument. `push_str` and `extend` copy what a reference leads to, and
/// a raw pointer that is sent may be waited for.
fn keeps(function: Func<'_>, call: ModelledCall<'_>, argument: ValueId) -> bool {
    if call.actions.contains(Actions::SENDS) {
        return function.ty(argument).payload().is_ref();
    }
    if call.actions.contains(Actions::WRITES) && function.ty(call.target).is_ptr() {
        return function.ty(call.target).arg(0).is_ptr() && call.name == names::WRITE;
    }
    let holds_pointers = function.types.has_links(function.ty(call.target).pointee().element());
    call.actions.contains(Actions::STORES)
        || call.actions.contains(Actions::GROWS)
            && (holds_pointers || names::ADD_ONE_ELEMENT.contains(&call.name))
}

/// An option or an iterator of raw pointers can be handled without following them.
fn wraps_raw_pointer(ty: Ty) -> bool {
    let ty = ty.without_refs();
    (ty.class().wraps() || ty.class() == Class::Iterator) && ty.arg(0).core().is_ptr()
}

/// Whether the pointer's target has an allocation of its own, apart from `container`.
pub fn has_own_allocation(function: Func<'_>, pointer: ValueId, container: Path) -> bool {
    let steps_inside = function.path(pointer).steps.iter().skip(container.steps.len());
    let depth = steps_inside.filter(|step| matches!(step, Step::Element(_))).count();
    if depth > 1 + usize::from(is_buffer_of_arrays(function, pointer, container)) {
        return true;
    }
    // Whatever has led there, it points at what the container itself holds.
    let held =
        container.steps.last().and_then(|it| it.field_id()).map(|it| function.types.of_field(it));
    if held.is_some_and(|it| {
        it.class() == Class::Buffer
            && it.element().adt().is_some()
            && it.element() == function.ty(pointer).arg(0)
    }) && function.path(pointer).parent() == Some(container)
    {
        return false;
    }
    let is_inside = |path: Path| path.starts_with(container) && path != container;
    let chain: Vec<ValueId> = function
        .sources_through_getters(pointer)
        .take_while(|&value| is_inside(function.path(value)))
        .collect();
    chain.array_windows().any(|&[target, holder]| is_indirection(function, holder, target))
}

/// Whether a pointer was taken from such a buffer. Its arrays move with it.
pub fn is_buffer_of_arrays(function: Func<'_>, pointer: ValueId, buffer: Path) -> bool {
    function.sources(pointer).any(|source| {
        let ty = function.ty(source).pointee();
        function.path(source) == buffer
            && ty.class() == Class::Buffer
            && ty.element().class() == Class::Slice
    })
}

/// Whether the step from `holder` to `target` may lead into another allocation.
fn is_indirection(function: Func<'_>, holder: ValueId, target: ValueId) -> bool {
    let (holder_ty, target_ty) = (function.ty(holder), function.ty(target));
    if matches!(holder_ty.head(), Head::Unknown | Head::Foreign { .. }) {
        return target_ty == holder_ty;
    }
    let is_entry = matches!(function.path(holder).steps.last(), Some(Step::Element(_)));
    if is_entry && holder_ty.without_refs().class() == Class::Buffer {
        return target_ty.without_refs().class() == Class::Slice;
    }
    let is_stored =
        function.source(holder).is_none_or(|owner| function.path(owner) != function.path(holder));
    let is_pointer = matches!(holder_ty.class(), Class::Boxed | Class::Shared)
        || holder_ty.is_ref() && is_stored;
    is_pointer && target_ty == holder_ty.arg(0)
}
