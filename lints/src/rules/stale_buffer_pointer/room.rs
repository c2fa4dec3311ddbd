//! Which growths of a buffer fit into the capacity that the function has reserved.
//!
//! Sizes are not computed. A reservation covers a growth when it was computed from the length of
//! what is added, and of what each loop around the growth runs over.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{EventId, EventKind, Path, RegionKind, Root, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::syntax::Literal;

use super::buffer::BufferPointer;
use super::growth::Growth;
use super::size::{self, Size};

/// The capacity that is set aside at some point of a function.
struct Room {
    reserved_at: EventId,
    /// The number that was asked for, which a `resize` to it uses up.
    reserved: Option<ValueId>,
    size: Size,
    /// What it leaves for single elements, where its size is a plain number or a plain length.
    spare: Option<u64>,
    /// The collection that it is exactly as long as, until that has been added.
    awaited: Option<Path>,
    /// How many single elements lie on one path, and the last of them.
    used: (u64, EventId),
}

/// The growths that may need more room than there is. `bounded` has what the function compares
/// with a constant.
pub fn uncovered(pointer: &BufferPointer<'_>, bounded: &FxHashSet<Path>) -> Vec<Growth> {
    let function = pointer.function;
    let mut allocations = allocations(function, pointer.buffer).into_iter().peekable();
    let (mut room, mut uncovered) = (None::<Room>, Vec::new());
    for &growth in pointer.growths.iter() {
        while let Some((event, size)) = allocations.next_if(|(event, _)| *event < growth.event) {
            room = Some(Room::new(function, event, Some(size)));
        }
        if !room.as_mut().is_some_and(|room| room.admits(pointer, growth, bounded)) {
            uncovered.push(growth);
            room = None;
        }
        if growth.only_reserves() {
            let size = function.arguments(growth.event).get(1).copied();
            room = Some(Room::new(function, growth.event, size));
        }
    }
    uncovered
}

/// Each `with_capacity` that makes this buffer, and its argument, in evaluation order.
fn allocations(function: Func<'_>, buffer: Path) -> Vec<(EventId, ValueId)> {
    let mut made = Vec::new();
    if let (Root::Fresh(root), []) = (buffer.root, buffer.original().steps) {
        made.push(root);
    }
    let fields = function.initializers.iter().filter(|it| Some(it.field) == buffer.last_field());
    made.extend(fields.map(|it| it.value));
    for (_, event) in function.live_events() {
        if let EventKind::Assign { target, value, .. } = event.kind
            && function.path(target) == buffer
        {
            made.push(value);
        }
    }
    let producer = |value| function.producer(function.first_source(value), Actions::RESERVES);
    let calls =
        made.into_iter().flat_map(|value| function.alternatives(value)).filter_map(producer);
    let mut allocations: Vec<_> = calls.map(|call| (call.event, call.target)).collect();
    allocations.sort_unstable();
    allocations
}

impl Room {
    fn new(function: Func<'_>, reserved_at: EventId, size: Option<ValueId>) -> Self {
        let (spare, awaited) = match size.map(|size| function.values[size].kind) {
            Some(ValueKind::Literal(Literal::Int(count))) => (Some(count.into()), None),
            Some(ValueKind::Length(of)) => (Some(0), Some(function.path(of).original())),
            _ => (None, None),
        };
        let (reserved, size) = (size, size.map_or_else(Size::unknown, |it| Size::of(function, it)));
        Self { reserved_at, reserved, size, spare, awaited, used: (0, reserved_at) }
    }

    fn admits(
        &mut self,
        pointer: &BufferPointer<'_>,
        growth: Growth,
        bounded: &FxHashSet<Path>,
    ) -> bool {
        let function = pointer.function;
        let mut amounts = amounts_added(pointer, growth);
        let mut is_repeated = false;
        for (_, region) in function.regions_around(growth.event) {
            if let RegionKind::Loop { source, .. } = region.kind
                && region.first > self.reserved_at
            {
                let Some(source) = source else { return self.size.is_unknown };
                amounts.push(source);
                is_repeated = true;
            }
        }
        if !is_repeated {
            self.count(function, growth.event, &amounts);
        }
        let is_overrun = self.awaited.is_none() && self.spare.is_some_and(|it| self.used.0 > it);
        let is_covered = |amount| {
            size::is_fixed(function, amount) || self.size.accounts_for(function, amount, bounded)
        };
        !is_overrun && amounts.into_iter().all(is_covered)
    }

    /// Notes what is certain to be used up by a growth outside any loop.
    fn count(&mut self, function: Func<'_>, growth: EventId, amounts: &[ValueId]) {
        let Some(call) = function.modelled(growth) else { return };
        if !function.dominates(self.used.1, growth) {
            return;
        }
        if call.actions.contains(Actions::REPEATS) && amounts.first().copied() == self.reserved {
            let mut changes =
                function.calls_that(Actions::SHRINKS | Actions::DRAINS | Actions::GROWS);
            let next = changes.find(|it| {
                it.event > growth && function.path(it.target) == function.path(call.target)
            });
            let is_freed = next.is_some_and(|it| !it.actions.contains(Actions::GROWS));
            (self.spare, self.awaited, self.used) = ((!is_freed).then_some(0), None, (0, growth));
            return;
        }
        let added = match amounts.first().map(|&it| function.values[function.first_source(it)].kind)
        {
            None => u64::from(names::ADD_ONE_ELEMENT.contains(&call.name)),
            Some(ValueKind::Aggregate(elements)) => function.list(elements).len() as u64,
            Some(ValueKind::Literal(Literal::Int(count)))
                if !call.actions.contains(Actions::GROWS) =>
            {
                count.into()
            }
            Some(_) => 0,
        };
        self.used = (self.used.0 + added, growth);
        if amounts.iter().any(|&it| Some(function.path(it).original()) == self.awaited) {
            self.awaited = None;
        }
    }
}

/// The values on whose size it depends how much one growth adds.
fn amounts_added(pointer: &BufferPointer<'_>, growth: Growth) -> Vec<ValueId> {
    let function = pointer.function;
    if growth.effect.is_some_and(|it| adds_one_in_callee(function, it)) {
        return Vec::new();
    }
    let mut operands = match (function.events[growth.event].kind, function.modelled(growth.event)) {
        (EventKind::Assign { value, .. }, _) => vec![value],
        (_, Some(call)) if names::ADD_ONE_ELEMENT.contains(&call.name) => return Vec::new(),
        (_, Some(call)) if call.actions.intersects(Actions::RESERVES | Actions::REPEATS) => {
            return call.args.get(1).copied().into_iter().collect();
        }
        (_, Some(call)) if names::WRITING_MACROS.contains(&call.name) => {
            printed(function, call.event)
        }
        _ => function.arguments(growth.event).to_vec(),
    };
    spend(operands.len());
    // A number that is written takes a few bytes.
    operands.retain(|&it| {
        !pointer.buffer.starts_with(function.path(it)) && !size::is_scalar(function.ty(it))
    });
    operands
}

/// Whether the only growth in each callee is a `push` outside any loop, or a call that leads there.
fn adds_one_in_callee(function: Func<'_>, growth: Effect) -> bool {
    let is_only_one = |(callee, own): (Func<'_>, Effect)| {
        let mut growths = callee.changes_by(Actions::GROWS).filter(|it| it.path == own.path);
        growths.all(|it| it.event == own.event)
            && loops_around(callee, own.event).next().is_none()
            && callee.modelled(own.event).is_none_or(|it| names::ADD_ONE_ELEMENT.contains(&it.name))
    };
    growth.next.is_some() && function.descend(growth).skip(1).all(is_only_one)
}

/// The arguments of the macro whose growth this is.
fn printed(function: Func<'_>, growth: EventId) -> Vec<ValueId> {
    let result = function.value_of(function.events[growth].expr);
    function.operands(result).to_vec()
}
