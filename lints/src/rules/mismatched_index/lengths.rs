//! The tests and the growth that keep two fields the same length.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sharecheck_analyzer::defs::{AdtId, FnId};
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::facts::value_graph;
use sharecheck_analyzer::flow::{
    Event, EventId, EventKind, Flow, Path, RegionKind, ValueId, ValueKind,
};
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::{Effect, Func};
use sharecheck_analyzer::syntax::{BinaryOp, Literal};

use super::evidence::Siblings;
use super::syntax;
use crate::shared::memo::Memo;
use crate::veto::Veto;

/// What the program does about lengths, as far as the check of one function has asked.
pub struct Lengths<'a> {
    pub function: Func<'a>,
    sizings: Memo<FnId, Rc<Sizing>>,
}

impl<'a> Lengths<'a> {
    pub fn new(function: Func<'a>) -> Self {
        Self { function, sizings: Memo::new() }
    }

    pub fn sizing_in(&self, function: Func<'_>) -> Rc<Sizing> {
        self.sizings.get(function.id, || Rc::new(Sizing::new(function)))
    }

    fn users_of(&self, field: Path) -> impl Iterator<Item = Func<'a>> {
        self.function.program.uses(field).map(|(user, _)| user)
    }
}

/// What one function does about lengths.
pub struct Sizing {
    /// Where it grows each collection.
    pub grown: FxHashMap<Path, Vec<EventId>>,
    /// The same, in any instance.
    grown_fields: FxHashMap<Path, Vec<EventId>>,
    /// The pairs of fields, in any instance, whose lengths it validates.
    compared: FxHashSet<(Path, Path)>,
    /// The fields, in any instance, on whose length a comparison or an assertion depends.
    tested_fields: FxHashSet<Path>,
    built: FxHashSet<AdtId>,
}

impl Sizing {
    fn new(function: Func<'_>) -> Self {
        let mut grown: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut grown_fields: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for Effect { path, event, .. } in function.changes_by(Actions::GROWS) {
            grown.entry(path).or_default().push(event);
            if let Some(field) = path.in_any_instance() {
                grown_fields.entry(field).or_default().push(event);
            }
        }
        let built = function.live_events().filter_map(|(_, event)| match event.kind {
            EventKind::Build { adt, .. } => Some(adt),
            _ => None,
        });
        let comparisons = comparisons(function);
        let field_of = |value| function.measured_by(value)?.in_any_instance();
        let pairs = comparisons.iter().filter_map(|&[a, b]| field_of(a).zip(field_of(b)));
        let mut compared: FxHashSet<_> = pairs.flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        // Such a function compares them for its own sake, since they may differ.
        if uses_elements(function) {
            compared.clear();
        }
        let tested_fields = tested_fields(function, &comparisons);
        Self { grown, grown_fields, compared, tested_fields, built: built.collect() }
    }

    fn growth_of(&self, field: Path) -> &[EventId] {
        let events = field.in_any_instance().and_then(|field| self.grown_fields.get(&field));
        events.map_or(&[], Vec::as_slice)
    }

    fn tests(&self, field: Path) -> bool {
        field.in_any_instance().is_some_and(|field| self.tested_fields.contains(&field))
    }

    fn tests_both(&self, siblings: Siblings) -> bool {
        self.tests(siblings.ranged) && self.tests(siblings.indexed)
    }
}

fn uses_elements(function: Func<'_>) -> bool {
    function.regions.iter().any(|region| matches!(region.kind, RegionKind::Loop { .. }))
        || function.live_events().any(|(_, event)| matches!(event.kind, EventKind::Index { .. }))
}

/// Whether two collections grow on the same paths, and not in different branches or loops.
pub fn are_in_step(flow: &Flow, first: &[EventId], second: &[EventId]) -> bool {
    let source_of = |event: EventId| match flow.regions[flow.events[event].region].kind {
        RegionKind::Loop { source: Some(source), .. } => Some(flow.path(source).original()),
        _ => None,
    };
    let are_together = |a: EventId, b: EventId| {
        if flow.events[a].region == flow.events[b].region {
            return flow.dominates(a.min(b), a.max(b));
        }
        source_of(a).is_none() || source_of(b).is_none() || source_of(a) == source_of(b)
    };
    first.iter().any(|&a| second.iter().any(|&b| are_together(a, b)))
}

fn tested_fields(function: Func<'_>, comparisons: &[[ValueId; 2]]) -> FxHashSet<Path> {
    // That a collection is not empty says nothing of any later index.
    let is_zero =
        |&side: &ValueId| function.values[side].kind == ValueKind::Literal(Literal::Int(0));
    let tested = comparisons.iter().filter(|sides| !sides.iter().any(is_zero)).flatten();
    let inputs = value_graph::inputs_of(&function, tested.copied());
    let fields = inputs.into_iter().filter_map(|input| match function.values[input].kind {
        ValueKind::Length(of) => function.path(of).in_any_instance(),
        ValueKind::Call(call) => {
            let getter = function.called_function(call)?;
            getter.returns().find_map(|(_, result)| getter.measured_by(result)?.in_any_instance())
        }
        _ => None,
    });
    fields.collect()
}

fn comparisons(function: Func<'_>) -> Vec<[ValueId; 2]> {
    let mut tested = Vec::new();
    for value in &function.values {
        if let ValueKind::Binary(op, left, right) = value.kind
            && op != BinaryOp::Arithmetic
        {
            tested.push([left, right]);
        }
    }
    for call in function.calls_that(Actions::FORMATS) {
        if call.actions.contains(Actions::INSPECTS)
            && let [left, right, ..] = *call.args
        {
            tested.push([left, right]);
        }
    }
    tested
}

pub static LENGTH_TESTED: Veto = Veto {
    name: "length_tested",
    reason: "the function tests the length of the indexed collection",
    example: "pub struct Book {
    bids: Vec<u32>,
    asks: Vec<u32>,
}

pub fn total(book: &Book) -> u32 {
    assert_eq!(book.bids.len(), book.asks.len());
    (0..book.bids.len()).map(|i| book.asks[i]).sum()
}
",
};

pub fn is_tested_here(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    lengths.sizing_in(lengths.function).tests(siblings.indexed)
}

pub static GROWN_HERE: Veto = Veto {
    name: "grown_here",
    reason: "the function or a callee grows the indexed collection",
    example: "pub struct Book {
    bids: Vec<u32>,
    asks: Vec<u32>,
}

pub fn total(book: &mut Book) -> u32 {
    book.asks.resize(book.bids.len(), 0);
    (0..book.bids.len()).map(|i| book.asks[i]).sum()
}
",
};

pub fn is_grown_here(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    let function = lengths.function;
    let end_of_use = |(event, details): (EventId, &Event)| match details.kind {
        EventKind::Index { base, .. } if function.path(base) == siblings.indexed => {
            Some(loops_around(function, event).last().map_or(event, |it| function.regions[it].end))
        }
        _ => None,
    };
    let last_use = function.live_events().filter_map(end_of_use).max();
    let is_in_time = |event: EventId| last_use.is_none_or(|end| event < end);
    lengths.sizing_in(function).growth_of(siblings.indexed).iter().copied().any(is_in_time)
}

pub static GROWN_TOGETHER: Veto = Veto {
    name: "grown_together",
    reason: "some function grows both collections in step",
    example: "pub struct Book {
    bids: Vec<u32>,
    asks: Vec<u32>,
}

impl Book {
    pub fn add(&mut self, bid: u32, ask: u32) {
        self.bids.push(bid);
        self.asks.push(ask);
    }

    pub fn total(&self) -> u32 {
        (0..self.bids.len()).map(|i| self.asks[i]).sum()
    }
}
",
};

pub fn are_grown_together(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    let is_ranged = |path: Path| path.in_any_instance() == siblings.ranged.in_any_instance();
    lengths.users_of(siblings.indexed).chain(lengths.users_of(siblings.ranged)).any(|user| {
        let sizing = lengths.sizing_in(user);
        let growth = sizing.growth_of(siblings.indexed);
        are_in_step(&user, sizing.growth_of(siblings.ranged), growth)
            || follows_size_of(user, growth, is_ranged)
                && is_run_when_built(user)
                && !is_ranged_grown_alone(lengths, siblings)
    })
}

/// Any other method may never be called.
fn is_run_when_built(function: Func<'_>) -> bool {
    let mut with_callers = function.callers().map(|(caller, _)| caller).chain([function]);
    with_callers.any(|it| it.constructed_type().is_some())
}

/// Whether a `resize`, an `extend` or a loop of pushes goes by a collection.
pub fn follows_size_of(
    function: Func<'_>,
    growth: &[EventId],
    is_it: impl Fn(Path) -> bool,
) -> bool {
    let amounts = growth.iter().filter_map(|&event| {
        let call = function.modelled(event)?;
        if !names::ADD_ONE_ELEMENT.contains(&call.name) {
            return call.args.get(1).copied();
        }
        let pass = &function.regions[loops_around(function, event).next()?];
        match pass.kind {
            RegionKind::Loop { source, .. } if syntax::has_round_for_each(function, pass.expr) => {
                source
            }
            _ => None,
        }
    });
    value_graph::inputs_of(&function, amounts)
        .into_iter()
        .any(|it| is_it(function.path(it).original()))
}

/// Whether some function adds to the collection that the index ranges over, and not to the other.
pub fn is_ranged_grown_alone(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    lengths.users_of(siblings.ranged).any(|user| {
        let sizing = lengths.sizing_in(user);
        !sizing.growth_of(siblings.ranged).is_empty()
            && sizing.growth_of(siblings.indexed).is_empty()
    })
}

pub static LENGTHS_VALIDATED: Veto = Veto {
    name: "lengths_validated",
    reason: "some function does nothing with the two collections but compare their lengths",
    example: "pub struct Book {
    bids: Vec<u32>,
    asks: Vec<u32>,
}

impl Book {
    pub fn validate(&self) -> bool {
        self.bids.len() == self.asks.len()
    }

    pub fn total(&self) -> u32 {
        (0..self.bids.len()).map(|i| self.asks[i]).sum()
    }
}
",
};

pub fn are_validated(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    let pair = siblings.ranged.in_any_instance().zip(siblings.indexed.in_any_instance());
    let mut sizings = lengths.users_of(siblings.indexed).map(|user| lengths.sizing_in(user));
    pair.is_some_and(|pair| sizings.any(|sizing| sizing.compared.contains(&pair)))
}

pub static COMPARED_WHEN_BUILT: Veto = Veto {
    name: "compared_when_built",
    reason: "a function that builds the type tests both lengths",
    example: "pub struct Book {
    bids: Vec<u32>,
    asks: Vec<u32>,
}

impl Book {
    pub fn or_empty(self) -> Self {
        if self.bids.len() == 4 && self.asks.len() == 4 {
            return self;
        }
        Self { bids: Vec::new(), asks: Vec::new() }
    }

    pub fn total(&self) -> u32 {
        (0..self.bids.len()).map(|i| self.asks[i]).sum()
    }
}
",
};

pub fn are_compared_when_built(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    let owner = lengths.function.defs.fields[siblings.indexed_field].adt;
    let mut sizings = lengths.users_of(siblings.indexed).map(|user| lengths.sizing_in(user));
    sizings.any(|sizing| sizing.built.contains(&owner) && sizing.tests_both(siblings))
}
