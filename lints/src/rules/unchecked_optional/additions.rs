//! What an event puts into a collection.

use sharecheck_analyzer::flow::{EventId, EventKind, ModelledCall, Path, Step, ValueId};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::Func;

use super::adaptors::Adaptors;

#[derive(Clone, Copy)]
pub struct Addition {
    pub collection: Path,
    pub value: ValueId,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The value is the element, or an iterator that stands for its items.
    Element,
    /// A key and the element.
    Pair,
    Collection,
    /// The value is the place that gets the default of its type.
    Default,
}

impl Addition {
    pub fn at(function: Func<'_>, adaptors: &Adaptors, event: EventId) -> Option<Self> {
        if let EventKind::Assign { target, value, .. } = function.events[event].kind {
            return Self::of_element(function, target, value);
        }
        let call = function.modelled(event)?;
        if call.actions.contains(Actions::FILLS) {
            return Self::of_element(function, call.target, *call.args.get(1)?);
        }
        if !call.actions.contains(Actions::GROWS) {
            return None;
        }
        let (value, form) = added_by(function, adaptors, call)?;
        Some(Self { collection: function.path(call.target).original(), value, form })
    }

    fn of_element(function: Func<'_>, element: ValueId, value: ValueId) -> Option<Self> {
        let path = function.path(element).original();
        let Some(Step::Element(_)) = path.steps.last() else { return None };
        Some(Self { collection: path.parent()?, value, form: Form::Element })
    }
}

fn added_by(
    function: Func<'_>,
    adaptors: &Adaptors,
    call: ModelledCall<'_>,
) -> Option<(ValueId, Form)> {
    if let Some(filler) = adaptors.filler_of(call.result) {
        return Some(match filler.last_argument {
            Some(argument) => (function.result_of_argument(argument), Form::Element),
            None => (filler.result, Form::Default),
        });
    }
    let &last = call.args.get(1..)?.last()?;
    let class = |value| function.ty(value).pointee().class();
    let form = match class(last) {
        _ if names::ADD_ONE_ELEMENT.contains(&call.name) => Form::Element,
        Class::Iterator if class(call.target).is_map() => Form::Pair,
        Class::Iterator => Form::Element,
        other if other.is_collection() => Form::Collection,
        _ if call.name == names::EXTEND && !class(call.target).is_map() => Form::Collection,
        _ => return None,
    };
    Some((last, form))
}
