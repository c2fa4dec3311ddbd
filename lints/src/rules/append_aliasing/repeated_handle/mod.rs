//! `vec![x; n]`, `resize`, `fill` or `repeat` clones one new handle into every element.

mod fix;
mod freshness;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::defs::FieldId;
use sharecheck_analyzer::facts::tasks::loops_around;
use sharecheck_analyzer::flow::{EventKind, Key, Region, RegionId, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, Literal};
use sharecheck_analyzer::types::{Head, Ty};

use self::freshness::{Freshness, freshness_of};
use crate::finding::{Finding, Label};
use crate::rule::Context;
use crate::shared::handles::{self, Handles};
use crate::veto::Veto;

/// An expression that makes clones of one value.
#[derive(Clone, Copy)]
struct Repetition {
    expr: ExprId,
    element: ValueId,
    /// Known only for `vec!`.
    count: Option<ValueId>,
}

pub fn check(context: &Context<'_>, function: Func<'_>, findings: &mut Vec<Finding>) {
    let named_values = OnceCell::new();
    for repetition in repetitions(function) {
        if let Some(finding) = judge(context, function, repetition, &named_values) {
            findings.push(finding);
        }
    }
}

fn repetitions(function: Func<'_>) -> Vec<Repetition> {
    let mut repetitions = Vec::new();
    for list in &function.values {
        if let ValueKind::Repeat { value, count } = list.kind
            && list.ty.class() == Class::Buffer
        {
            repetitions.push(Repetition { expr: list.expr, element: value, count: Some(count) });
        }
    }
    for call in function.calls_that(Actions::REPEATS) {
        let element = match call.args.last() {
            Some(&filler) if call.actions.intersects(Actions::CHANGES) => filler,
            _ => call.target,
        };
        let expr = function.events[call.event].expr;
        repetitions.push(Repetition { expr, element, count: None });
    }
    repetitions
}

fn judge(
    context: &Context<'_>,
    function: Func<'_>,
    repetition: Repetition,
    named_values: &OnceCell<FxHashSet<ValueId>>,
) -> Option<Finding> {
    let element = repetition.element;
    if is_empty(function, element) {
        return None;
    }
    let field = field_with_handle(function, element, Handles::Accidental);
    let shares_by_accident = field.is_some() || is_handle_or_tuple_with_one(function, element);
    if !shares_by_accident && field_with_handle(function, element, Handles::All).is_none() {
        return None;
    }
    let candidate = context.candidate(function.span(repetition.expr));
    candidate.unless(&SINGLE_ELEMENT, || has_at_most_one_element(function, repetition))?;
    candidate.unless(&PLACEHOLDER, || is_replaced_in_loop(function, repetition))?;
    candidate.unless(&FIELD_SHARED_ON_PURPOSE, || !shares_by_accident)?;
    let named = named_values.get_or_init(|| function.bindings.iter().map(|it| it.value).collect());
    let (freshness, fresh_field) = freshness_of(function, (element, repetition.expr), named);
    candidate.unless(&HANDLE_FROM_OUTSIDE, || freshness == Freshness::FromOutside)?;
    candidate.unless(&NAMED_HANDLE, || freshness == Freshness::Named)?;
    Some(report(context, function, repetition, fresh_field.or(field)))
}

/// `None`, also as a default, and a `Weak`, which keeps nothing alive to be shared.
fn is_empty(function: Func<'_>, element: ValueId) -> bool {
    let (value, ty) = (function.values[element], function.ty(element));
    let is_default = function.written_call(value.expr).is_some_and(|it| it.name == names::DEFAULT);
    value.kind == ValueKind::Failure
        || is_default && ty.class() == Class::Option
        || ty.head() == Head::Model(function.defs.known.weak)
}

fn is_handle_or_tuple_with_one(function: Func<'_>, element: ValueId) -> bool {
    let ty = function.ty(element);
    let is_handle = |&part: &Ty| {
        let part = match part.adt().map(|adt| &function.defs.adts[adt].fields[..]) {
            Some(&[field]) => function.types.of_field_in(part, field),
            _ => part,
        };
        part.class() == Class::Shared && function.types.is_handle(part)
    };
    function.types.is_handle(ty) || ty.head() == Head::Tuple && ty.args().iter().any(is_handle)
}

/// A field in which this very value holds a handle: by its type, or because it is built with one.
fn field_with_handle(function: Func<'_>, element: ValueId, handles: Handles) -> Option<FieldId> {
    let (types, ty) = (function.types, function.ty(element));
    let fields = handles::shared_fields(types, ty, handles);
    let first = *fields.first()?;
    let is_certain = |&field: &FieldId| {
        handles::always_holds_handle(types, types.of_field_in(ty, field), handles)
    };
    if handles::is_struct(types, ty)
        && let Some(field) = fields.into_iter().find(is_certain)
    {
        return Some(field);
    }
    let is_handle = |&part: &ValueId| {
        function.ty(part).class() == Class::Shared && types.is_handle(function.ty(part))
    };
    if function.contents(element).iter().any(is_handle) { Some(first) } else { None }
}

pub static SINGLE_ELEMENT: Veto = Veto {
    name: "single_element",
    reason: "the list has at most one element",
    example: "use std::sync::{Arc, Mutex};

pub fn slots() -> Vec<Arc<Mutex<u32>>> {
    vec![Arc::new(Mutex::new(0)); 1]
}
",
};

fn has_at_most_one_element(function: Func<'_>, repetition: Repetition) -> bool {
    let Some(count) = repetition.count else { return false };
    matches!(function.values[count].kind, ValueKind::Literal(Literal::Int(0 | 1)))
}

pub static PLACEHOLDER: Veto = Veto {
    name: "placeholder",
    reason: "a loop assigns the elements anew, in each of its rounds",
    example: "use std::cell::RefCell;
use std::rc::Rc;

pub fn rows(count: usize) -> Vec<Rc<RefCell<Vec<usize>>>> {
    let mut rows = vec![Rc::new(RefCell::new(Vec::new())); count];
    for row in 0..count {
        rows[row] = Rc::new(RefCell::new(vec![row]));
    }
    rows
}
",
};

fn is_replaced_in_loop(function: Func<'_>, repetition: Repetition) -> bool {
    let list = function.path(function.value_of(repetition.expr));
    function.live_events().any(|(event, details)| {
        let EventKind::Assign { target, value, compound: false } = details.kind else {
            return false;
        };
        let is_in_each_round = |round: RegionId| {
            let Region { expr, first, .. } = function.regions[round];
            super::syntax::goes_through_every_item(function, expr)
                && function.conditions(event).all(|(test, ..)| test < first)
        };
        // An index that is read out of the items of another list may leave some out.
        let is_each = |last: &Step| match *last {
            Step::Element(Key::Value(index)) => {
                function.item_at(function.path(target)).is_some()
                    || function.path(index).steps.is_empty()
            }
            _ => false,
        };
        !function.path(value).original().starts_with(list)
            && function.path(target).steps.last().is_some_and(is_each)
            && function.path(target).parent() == Some(list)
            && loops_around(function, event).next().is_some_and(is_in_each_round)
    })
}

pub static FIELD_SHARED_ON_PURPOSE: Veto = Veto {
    name: "field_shared_on_purpose",
    reason: "the field is named as a cache, a counter or the like, which is shared on purpose",
    example: "#[derive(Clone)]
pub struct Worker {
    pub stats: std::sync::Arc<std::sync::Mutex<u32>>,
}

pub fn workers(count: usize) -> Vec<Worker> {
    vec![Worker { stats: Default::default() }; count]
}
",
};

pub static HANDLE_FROM_OUTSIDE: Veto = Veto {
    name: "handle_from_outside",
    reason: "what is repeated comes from a parameter or a static, so it is shared on purpose",
    example: "#[derive(Clone)]
pub struct Signal(std::sync::Arc<std::sync::atomic::AtomicBool>);

pub fn signals(signal: Signal, count: usize) -> Vec<Signal> {
    vec![signal; count]
}
",
};

pub static NAMED_HANDLE: Veto = Veto {
    name: "named_handle",
    reason: "the element is built from a handle that has a name, so it is shared on purpose",
    example: "use std::sync::{Arc, Mutex};

pub fn slots(count: usize) -> Vec<Arc<Mutex<u32>>> {
    let total = Arc::new(Mutex::new(0));
    vec![total; count]
}
",
};

fn report(
    context: &Context<'_>,
    function: Func<'_>,
    repetition: Repetition,
    field: Option<FieldId>,
) -> Finding {
    let message = format!(
        "`{}` puts clones of one handle into every element, so all share one value",
        function.name()
    );
    let span = function.span(repetition.expr);
    let primary = Label::new(span, "built once, and then only the handle is cloned");
    let declaration =
        |field| Label::new(function.defs.field_span(field), "clones share this field");
    context
        .finding(function, message, primary)
        .known_to_clippy_as(names::REPEATED_HANDLE)
        .labels(field.map(declaration))
        .help("build each element anew, in a closure or a loop")
        .suggest(fix::build_each_anew(function, repetition.expr))
}
