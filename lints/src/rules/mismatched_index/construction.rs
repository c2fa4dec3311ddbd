//! The ways in which two fields get the same length when their owner is built.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::facts::{inputs, value_graph};
use sharecheck_analyzer::flow::{EventId, EventKind, Path, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;

use super::evidence::Siblings;
use super::lengths::{self, Lengths};
use super::syntax;
use crate::veto::Veto;

pub static MADE_FROM_SIBLING: Veto = Veto {
    name: "made_from_sibling",
    reason: "the indexed collection is made from the one that the index ranges over",
    example: "pub struct Book {
    bids: Vec<u32>,
    asks: Vec<u32>,
}

pub fn total(book: &mut Book) -> u32 {
    book.asks = vec![1; book.bids.len()];
    (0..book.bids.len()).map(|i| book.asks[i]).sum()
}
",
};

/// An assignment counts only in this function: elsewhere it may never run.
pub fn is_made_from_sibling(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    let mut stored_by_maker = BTreeMap::new();
    for (maker, event, value) in lengths.function.program.stored_values(siblings.indexed_field) {
        let is_built = matches!(maker.events[event].kind, EventKind::Build { .. });
        if is_built || maker.id == lengths.function.id {
            let (_, stored) = stored_by_maker.entry(maker.id).or_insert((maker, Vec::new()));
            stored.push(value);
        }
    }
    let ranged = siblings.ranged.in_any_instance();
    stored_by_maker.into_values().any(|(maker, stored)| {
        let inputs = value_graph::inputs_of(&maker, stored);
        inputs.into_iter().any(|input| maker.path(input).in_any_instance() == ranged)
    })
}

/// As by `self.b = vec![0; a.len()]; self.a = a;`.
fn are_assigned_with_one_length(function: Func<'_>, siblings: Siblings) -> bool {
    let program = function.program;
    program.stored_values(siblings.indexed_field).any(|(maker, at, indexed)| {
        let ValueKind::Repeat { count, .. } = maker.values[indexed].kind else { return false };
        let has_that_length = |ranged: ValueId| match maker.values[ranged].kind {
            ValueKind::Repeat { count: own, .. } => maker.path(own) == maker.path(count),
            _ => is_length_of(maker, count, ranged),
        };
        program.stored_values(siblings.ranged_field).any(|(other, beside, ranged)| {
            other.id == maker.id
                && lengths::are_in_step(&maker, &[beside], &[at])
                && has_that_length(ranged)
        })
    })
}

fn is_length_of(function: Func<'_>, value: ValueId, collection: ValueId) -> bool {
    let measured = function.measured_by(value);
    whole_sources(function, collection).any(|it| measured == Some(function.path(it).original()))
}

/// A list, and each one that it has all its items from, as by `to_vec` or `iter().map(…)`.
fn whole_sources(function: Func<'_>, list: ValueId) -> impl Iterator<Item = ValueId> {
    std::iter::successors(Some(list), move |&made| {
        let method = function.method_behind(made)?;
        let is_whole =
            names::GIVING_EVERY_ITEM.contains(method) || names::KEEPING_THE_LENGTH.contains(method);
        function.receiver_behind(made).filter(|&it| is_whole && it < made)
    })
}

/// Whether a constructor tests both lengths before the values go into the fields.
pub fn are_given_compared(function: Func<'_>, siblings: Siblings) -> bool {
    struct_literals(function, siblings).into_iter().any(|literal| {
        let StructLiteral { maker, event, ranged, indexed } = literal;
        let tested = maker.conditions(event).map(|(_, value, _)| value);
        let assertions = maker.calls_that(Actions::INSPECTS).filter(|call| {
            call.actions.contains(Actions::FORMATS) && maker.dominates(call.event, event)
        });
        let mut tests = tested.map(|it| vec![it]).chain(assertions.map(|it| it.args.to_vec()));
        tests.any(|parts| {
            let inputs = value_graph::inputs_of(&maker, parts);
            [ranged, indexed]
                .iter()
                .all(|&it| inputs.iter().any(|&input| is_length_of(maker, input, it)))
        })
    })
}

pub static MADE_FROM_ONE_VALUE: Veto = Veto {
    name: "made_from_one_value",
    reason: "a constructor or a setter makes both collections from one value",
    example: "pub struct Book {
    bids: Vec<u32>,
    asks: Vec<u32>,
}

impl Book {
    pub fn new(depth: usize) -> Self {
        Self { bids: vec![0; depth], asks: vec![1; depth] }
    }

    pub fn total(&self) -> u32 {
        (0..self.bids.len()).map(|i| self.asks[i]).sum()
    }
}
",
};

pub fn are_made_from_one_value(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    let literals = struct_literals(lengths.function, siblings);
    literals.iter().any(have_common_input)
        || literals.iter().any(are_written_alike)
            && !lengths::is_ranged_grown_alone(lengths, siblings)
        || are_assigned_with_one_length(lengths.function, siblings)
}

/// Two lists of as many items, or the results of one closure.
fn are_written_alike(&StructLiteral { maker, ranged, indexed, .. }: &StructLiteral<'_>) -> bool {
    match [ranged, indexed].map(|it| maker.values[it].kind) {
        [ValueKind::Aggregate(first), ValueKind::Aggregate(second)] => {
            !maker.list(first).is_empty() && maker.list(first).len() == maker.list(second).len()
        }
        _ => syntax::are_from_one_closure(maker, ranged, indexed),
    }
}

fn have_common_input(literal: &StructLiteral<'_>) -> bool {
    let maker = literal.maker;
    let split = |half: ValueId| {
        let mut calls =
            maker.sources(half).filter_map(|it| maker.written_call(maker.values[it].expr));
        calls.find(|call| call.name == names::UNZIP).map(|call| call.expr)
    };
    if split(literal.ranged).is_some_and(|whole| split(literal.indexed) == Some(whole)) {
        return true;
    }
    let [ranged, indexed] = [literal.ranged, literal.indexed];
    let origin = |list| whole_sources(maker, list).last().map(|it| maker.path(it).original());
    if origin(ranged) == origin(indexed) {
        return true;
    }
    let (mut constants, mut places) = (FxHashSet::default(), FxHashSet::default());
    // Two fields of one value are two values.
    let is_no_field = |value: ValueId| {
        let path = maker.path(value);
        !matches!(maker.values[value].kind, ValueKind::Part(of) if maker.path(of) != path)
            || path.steps.last().is_none_or(|step| step.name(maker.defs).is_none())
    };
    for input in inputs::inputs_of(&maker, vec![literal.indexed], is_no_field) {
        match maker.values[input].kind {
            ValueKind::Literal(_) => constants.insert(syntax::spelling(maker, input)),
            _ => places.insert(maker.path(input).original()),
        };
    }
    // A constant that both mention counts only as a length.
    let has_common_length = |input: ValueId| match maker.values[input].kind {
        ValueKind::Repeat { count, .. } => constants.contains(syntax::spelling(maker, count)),
        _ => false,
    };
    let is_common =
        |input| has_common_length(input) || places.contains(&maker.path(input).original());
    maker.find_input(literal.ranged, is_common, is_no_field).is_some()
}

pub static FILLED_TOGETHER: Veto = Veto {
    name: "filled_together",
    reason: "a constructor fills both collections in step",
    example: "pub struct Book {
    bids: Vec<u32>,
    asks: Vec<u32>,
}

impl Book {
    pub fn new(bid: u32, ask: u32) -> Self {
        let (mut bids, mut asks) = (Vec::new(), Vec::new());
        bids.push(bid);
        asks.push(ask);
        Self { bids, asks }
    }

    pub fn total(&self) -> u32 {
        (0..self.bids.len()).map(|i| self.asks[i]).sum()
    }
}
",
};

pub fn are_filled_together(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    struct_literals(lengths.function, siblings).into_iter().any(|literal| {
        let StructLiteral { maker, ranged, indexed, .. } = literal;
        let grown = &lengths.sizing_in(maker).grown;
        let growth_of = |value| grown.get(&maker.path(value)).map_or(&[][..], Vec::as_slice);
        let is_ranged = |it: Path| it == maker.path(ranged).original();
        lengths::are_in_step(&maker, growth_of(ranged), growth_of(indexed))
            || lengths::follows_size_of(maker, growth_of(indexed), is_ranged)
    })
}

/// The values that one struct literal gives the two fields.
struct StructLiteral<'a> {
    maker: Func<'a>,
    event: EventId,
    ranged: ValueId,
    indexed: ValueId,
}

fn struct_literals(function: Func<'_>, siblings: Siblings) -> Vec<StructLiteral<'_>> {
    let mut ranged_by_maker = FxHashMap::default();
    let mut literals = Vec::new();
    for (maker, event, indexed) in function.program.stored_values(siblings.indexed_field) {
        let given = ranged_by_maker.entry(maker.id).or_insert_with(|| ranged_in(maker, siblings));
        if let Some(&ranged) = given.get(&event) {
            literals.push(StructLiteral { maker, event, ranged, indexed });
        }
    }
    literals
}

/// What each struct literal of a function gives the field that the index ranges over.
fn ranged_in(maker: Func<'_>, siblings: Siblings) -> FxHashMap<EventId, ValueId> {
    spend(maker.initializers.len());
    let given = maker.initializers.iter().filter(|given| given.field == siblings.ranged_field);
    given.map(|given| (given.event, given.value)).collect()
}
