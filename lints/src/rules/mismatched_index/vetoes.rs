//! Why an index of one field may be meant for its sibling.

use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{EventKind, ValueId};
use sharecheck_analyzer::models::Class;
use sharecheck_analyzer::program::Func;

use super::evidence::{Mismatch, Siblings};
use super::lengths::{self, Lengths};
use super::{construction, syntax};
use crate::shared::memo::Memo;
use crate::veto::{Candidate, Veto};

type LengthTest = fn(&Lengths<'_>, Siblings) -> bool;

/// The signs that the indexed field is long enough, cheapest first.
static TIED_LENGTHS: &[(&Veto, LengthTest)] = &[
    (&lengths::LENGTH_TESTED, lengths::is_tested_here),
    (&lengths::GROWN_HERE, lengths::is_grown_here),
    (&lengths::GROWN_TOGETHER, lengths::are_grown_together),
    (&lengths::LENGTHS_VALIDATED, lengths::are_validated),
    (&lengths::COMPARED_WHEN_BUILT, are_compared_as_fields_or_arguments),
    (&construction::MADE_FROM_SIBLING, construction::is_made_from_sibling),
    (&construction::MADE_FROM_ONE_VALUE, construction::are_made_from_one_value),
    (&construction::FILLED_TOGETHER, construction::are_filled_together),
];

fn are_compared_as_fields_or_arguments(lengths: &Lengths<'_>, siblings: Siblings) -> bool {
    lengths::are_compared_when_built(lengths, siblings)
        || construction::are_given_compared(lengths.function, siblings)
}

/// Judges the mismatches of one function.
pub struct Judge<'a> {
    lengths: Lengths<'a>,
    /// By the name of the veto.
    answers: Memo<(&'static str, Siblings), bool>,
}

impl<'a> Judge<'a> {
    pub fn new(function: Func<'a>) -> Self {
        Self { lengths: Lengths::new(function), answers: Memo::new() }
    }

    pub fn judge(&self, candidate: Candidate<'_>, mismatch: &Mismatch) -> Option<()> {
        let (function, siblings) = (self.lengths.function, mismatch.siblings);
        let ranged_ty = function.types.of_field(siblings.ranged_field);
        let indexed_ty = function.types.of_field(siblings.indexed_field);
        candidate.unless(&DIFFERENT_TYPES, || ranged_ty != indexed_ty)?;
        candidate.unless(&FIXED_LENGTH, || ranged_ty.class() == Class::Slice)?;
        candidate.unless(&USES_BOTH, || uses_ranged_field(function, mismatch))?;
        for (veto, applies) in TIED_LENGTHS {
            candidate.unless(veto, || {
                self.answers.get((veto.name, siblings), || applies(&self.lengths, siblings))
            })?;
        }
        Some(())
    }
}

pub static DIFFERENT_TYPES: Veto = Veto {
    name: "different_types",
    reason: "the two fields have different types, so one is hardly a slip for the other",
    example: "pub struct Table {
    names: Vec<String>,
    widths: Vec<u32>,
}

pub fn width(table: &Table) -> u32 {
    (0..table.names.len()).map(|i| table.widths[i]).sum()
}
",
};

pub static FIXED_LENGTH: Veto = Veto {
    name: "fixed_length",
    reason: "the two fields are arrays, whose lengths are fixed",
    example: "pub struct Book {
    bids: [u32; 4],
    asks: [u32; 4],
}

pub fn total(book: &Book) -> u32 {
    (0..book.bids.len()).map(|i| book.asks[i]).sum()
}
",
};

pub static USES_BOTH: Veto = Veto {
    name: "uses_both",
    reason: "the loop also uses the collection that the index ranges over",
    example: "pub struct Book {
    bids: Vec<u32>,
    asks: Vec<u32>,
}

pub fn spread(book: &Book) -> u32 {
    (0..book.bids.len()).map(|i| book.asks[i] - book.bids[i]).sum()
}
",
};

fn uses_ranged_field(function: Func<'_>, mismatch: &Mismatch) -> bool {
    let header = function.values[mismatch.bound].expr;
    let ranged = mismatch.siblings.ranged;
    syntax::mentions(function, mismatch.loop_body, ranged, header)
        || syntax::filters_by_elements(function, mismatch.event, ranged)
        || lends_owner_with_index(function, mismatch)
}

/// As `self.weight(index)` does, which then has all that it takes to get at the element.
fn lends_owner_with_index(function: Func<'_>, mismatch: &Mismatch) -> bool {
    let EventKind::Index { index, .. } = function.events[mismatch.event].kind else { return false };
    let is_owner = |&it: &ValueId| mismatch.siblings.ranged.starts_with(function.path(it));
    let is_index = |&it: &ValueId| function.first_source(it) == function.first_source(index);
    let Some(round) = loops_around(function, mismatch.event).last() else { return false };
    function.events_in(round).any(|(call, _)| {
        let arguments = function.arguments(call);
        arguments.iter().any(is_owner)
            && arguments.iter().any(is_index)
            && function.called_function(call).is_some_and(|callee| {
                let field = Some(mismatch.siblings.ranged_field);
                callee
                    .values
                    .iter()
                    .any(|it| it.path.collection().is_some_and(|list| list.last_field() == field))
            })
    })
}
