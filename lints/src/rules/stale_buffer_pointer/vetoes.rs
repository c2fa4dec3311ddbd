//! Why a growth may leave the pointer's target where it is.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sharecheck_analyzer::facts::{pointers, value_graph};
use sharecheck_analyzer::flow::{EventId, EventKind, Path, ValueId};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::Ty;

use super::buffer::BufferPointer;
use super::growth::Growth;
use super::{room, size};
use crate::shared::memo::Memo;
use crate::veto::{Candidate, Veto};

pub static OWN_ALLOCATION: Veto = Veto {
    name: "own_allocation",
    reason: "the target has an allocation of its own, which does not move with the buffer",
    example: "pub fn first(values: &mut Vec<Box<u32>>) -> u32 {
    let first: *const u32 = &*values[0];
    values.push(Box::new(0));
    unsafe { *first }
}
",
};

pub fn judge_target(candidate: Candidate<'_>, pointer: &BufferPointer<'_>) -> Option<()> {
    candidate.unless(&OWN_ALLOCATION, || {
        pointers::has_own_allocation(pointer.function, pointer.value, pointer.buffer)
    })
}

/// What one function knows about the room in its buffers.
pub struct Capacities {
    tested: Tested,
    bounded: OnceCell<FxHashSet<Path>>,
    has_capacity: Memo<Path, bool>,
    uncovered: Memo<Path, Rc<[Growth]>>,
}

impl Capacities {
    pub fn new(function: Func<'_>) -> Self {
        let (has_capacity, uncovered) = (Memo::new(), Memo::new());
        Self { tested: Tested::by(function), bounded: OnceCell::new(), has_capacity, uncovered }
    }

    /// Goes on unless the function sees for itself whether the buffer has room.
    pub fn judge(&self, candidate: Candidate<'_>, pointer: &BufferPointer<'_>) -> Option<()> {
        let buffer = pointer.buffer;
        let is_before_growth =
            |test: &EventId| pointer.growths.last().is_some_and(|it| *test < it.event);
        candidate.unless(&CHECKS_ROOM, || {
            self.tested.capacities.contains(&buffer) && !makes_room_when_full(pointer)
                || self.tested.lengths.get(&buffer).is_some_and(is_before_growth)
                    && self.has_capacity.get(buffer, || is_given_capacity(pointer))
        })
    }

    /// The same pointer, with only the growths that no reservation covers.
    pub fn without_covered<'a>(&self, pointer: &BufferPointer<'a>) -> BufferPointer<'a> {
        let bounded = self.bounded.get_or_init(|| size::bounded_paths(pointer.function));
        let growths =
            self.uncovered.get(pointer.buffer, || room::uncovered(pointer, bounded).into());
        BufferPointer { growths, ..pointer.clone() }
    }
}

/// A test of the capacity that leads to a `reserve` does not keep the buffer in its place.
fn makes_room_when_full(pointer: &BufferPointer<'_>) -> bool {
    let function = pointer.function;
    let is_capacity =
        |it| function.method_behind(it).is_some_and(|it| names::CAPACITY_METHODS.contains(it));
    pointer.growths.iter().filter(|it| it.only_reserves() && it.event > pointer.taken).any(
        |growth| {
            function
                .conditions(growth.event)
                .any(|(_, test, _)| function.depends_on(test, is_capacity))
        },
    )
}

pub static ROOM_RESERVED: Veto = Veto {
    name: "room_reserved",
    reason: "the function has reserved capacity for what it adds",
    example: "pub fn frame(out: &mut Vec<u8>, body: &[u8]) {
    out.reserve(body.len());
    let header = out.as_mut_ptr();
    out.extend_from_slice(body);
    unsafe { *header = 1 };
}
",
};

/// Whether this function, or one that makes the buffer's field, sets a capacity for it.
fn is_given_capacity(pointer: &BufferPointer<'_>) -> bool {
    let function = pointer.function;
    let has_capacity = |maker: Func<'_>, buffer: ValueId| {
        maker.producer(maker.first_source(buffer), Actions::RESERVES).is_some()
    };
    let is_field_with_one = |field| {
        function.program.stored_values(field).any(|(maker, _, buffer)| has_capacity(maker, buffer))
    };
    has_capacity(function, pointer.value)
        || pointer.growths.iter().any(|growth| growth.only_reserves())
        || pointer.buffer.last_field().is_some_and(is_field_with_one)
}

pub static CHECKS_ROOM: Veto = Veto {
    name: "checks_room",
    reason: "the function tests the buffer's capacity, or its length where a capacity was set",
    example: "pub struct Pool(Vec<u32>);

impl Pool {
    pub fn add(&mut self, value: u32) -> *const u32 {
        if self.0.len() == self.0.capacity() {
            return std::ptr::null();
        }
        self.0.push(value);
        self.0.as_ptr()
    }
}
",
};

/// The buffers on whose size some decision or assertion depends.
#[derive(Default)]
struct Tested {
    capacities: FxHashSet<Path>,
    /// Each with its first test.
    lengths: FxHashMap<Path, EventId>,
}

impl Tested {
    fn by(function: Func<'_>) -> Self {
        let (mut decisions, mut comparisons) = (Vec::new(), Vec::new());
        for (event, details) in function.live_events() {
            match (details.kind, function.modelled(event)) {
                (EventKind::Assume { value, .. }, _) if function.ty(value) == Ty::BOOL => {
                    decisions.push(value);
                    comparisons.push((event, value));
                }
                (_, Some(call)) if call.actions.contains(Actions::FORMATS | Actions::INSPECTS) => {
                    decisions.extend(call.args)
                }
                _ => {}
            }
        }
        let mut tested = Self::default();
        for size in value_graph::inputs_of(&function, decisions) {
            if function.method_behind(size).is_some_and(|it| names::CAPACITY_METHODS.contains(it)) {
                tested
                    .capacities
                    .extend(function.receiver_behind(size).map(|it| function.path(it)));
            }
        }
        for (event, decision) in comparisons {
            for buffer in size::Size::of(function, decision).lengths {
                tested.lengths.entry(buffer).or_insert(event);
            }
        }
        tested
    }
}
