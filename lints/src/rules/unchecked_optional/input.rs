//! Whether someone outside the program decides what a value holds.

use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::defs::{Defs, FieldId};
use sharecheck_analyzer::flow::{Callee, EventId, EventKind, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, DataOrigin, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{Literal, Visibility};
use sharecheck_analyzer::types::{Head, Ty};

use super::place::{Next, Place};
use super::{stores, syntax, trace};

/// Where the data comes from, if a value is reached from outside data by fields and getters.
pub fn outside_origin(function: Func<'_>, value: ValueId) -> Option<DataOrigin> {
    origin_at(Place::inside(function, value, &[]), function.ty(value))
}

/// The same for a place, with the type of what is there.
pub fn origin_at(place: Place<'_>, ty: Ty) -> Option<DataOrigin> {
    origin_by_types(place, ty).or_else(|| origin_in_callers(place))
}

/// A generated message whose declaration is not in view is known only inside its envelope.
fn origin_in_callers(place: Place<'_>) -> Option<DataOrigin> {
    let is_message = |caller: Func<'_>, given: &ValueId| {
        caller.types.data_origin(caller.ty(*given).core()) == Some(DataOrigin::Protobuf)
    };
    let is_given_message = place.search_callers(|Place { function, path }| {
        let Root::Param(index) = path.root else { return Next::Skip };
        let declared = function.params().get(index as usize).map(|ty| ty.core().head());
        if !matches!(declared, Some(Head::Foreign { name: Some(_), origin: None })) {
            return Next::Skip;
        }
        let is_given_one = function.possible_callers().any(|(caller, call)| {
            caller.arguments(call).get(index as usize).is_some_and(|it| is_message(caller, it))
        });
        if is_given_one { Next::Stop } else { Next::Callers }
    });
    is_given_message.then_some(DataOrigin::Protobuf)
}

fn origin_by_types(Place { function, path }: Place<'_>, ty: Ty) -> Option<DataOrigin> {
    if let Some(origin) = path.fields().find_map(|field| origin_of_field(function.defs, field)) {
        return Some(origin);
    }
    match path.steps.last() {
        Some(Step::Named(_)) => {
            let origin_of = |ty: Ty| function.types.data_origin(ty.core());
            // A getter's declared result hides what the field was reached from.
            let whole = match path.root {
                Root::Param(index) => function.params().get(index as usize).copied(),
                Root::Fresh(root) => Some(function.ty(root)),
                Root::Static(_) | Root::Unknown => None,
            };
            origin_of(ty).or_else(|| origin_of(trace::typed_steps(function, whole?, path.steps).1))
        }
        _ => None,
    }
}

/// Whether a field is of a type whose values may be read in as a whole.
pub fn is_of_input_type(defs: &Defs<'_>, field: FieldId) -> bool {
    let owner = defs.owner_of(field);
    owner.data_origin.is_some() || owner.derives(names::DESERIALIZE_DERIVE)
}

fn origin_of_field(defs: &Defs<'_>, field: FieldId) -> Option<DataOrigin> {
    match defs.owner_of(field).data_origin {
        None if syntax::is_protobuf_option(defs, field) => Some(DataOrigin::Protobuf),
        origin => origin,
    }
}

/// Whether deserialized input decides if this field is `Some`.
pub fn is_decided_by_input(function: Func<'_>, field: FieldId) -> bool {
    function.defs.owner_of(field).derives(names::DESERIALIZE_DERIVE)
        && !is_computed(function, field)
}

/// A library offers such a derive to its users, which says nothing about its own values.
pub fn is_input_only_with_feature(defs: &Defs<'_>, field: FieldId) -> bool {
    !defs.owner_of(field).always_derives(names::DESERIALIZE_DERIVE)
}

/// Whether the parser leaves this field to the program, or to a default that is `Some`.
pub fn is_computed(function: Func<'_>, field: FieldId) -> bool {
    let defs = function.defs;
    defs.fields[field].syntax.attributes.iter().any(|it| names::SERDE_COMPUTED.contains(it))
        || defs.owner_of(field).syntax.attributes.iter().any(|it| it == names::SERDE_DEFAULT)
            && stores::written_defaults(function, field).any(|it| stores::is_some(&it))
}

/// Unless another parser is seen at work, such a value has come from the command line.
pub fn has_default_as_flag(defs: &Defs<'_>, field: FieldId) -> bool {
    defs.fields[field].syntax.attributes.iter().any(|it| names::CLAP_DEFAULTS.contains(it))
}

/// Whether the place lies in deserialized data that the function is given. In `self`, it is state
/// that a type keeps, with invariants of its own.
pub fn is_given_as_input(place @ Place { function, path }: Place<'_>) -> bool {
    place.is_in_parameter() && !function.is_self(path.root) && lies_in_deserialized_types(place)
}

/// Whether a framework calls it: it is handed to one, or takes the body of a request.
pub fn is_handler(function: Func<'_>) -> bool {
    function.params().iter().any(|&ty| is_request_body(function, ty)) || is_handed_on(function)
}

/// Whether the place lies in what a framework has parsed for a handler, as against its state.
pub fn is_in_request(Place { function, path }: Place<'_>) -> bool {
    let Root::Param(index) = path.root else { return false };
    function.params().get(index as usize).is_some_and(|&ty| {
        is_request_body(function, ty) || ty.adt().is_some() && is_handed_on(function)
    })
}

fn is_request_body(function: Func<'_>, ty: Ty) -> bool {
    matches!(ty.head(), Head::Model(family) if function.defs.models.is_request_body(family))
}

fn is_handed_on(function: Func<'_>) -> bool {
    function.callers().any(|(caller, call)| is_handed_to_framework(caller, call))
}

/// Whether it is a library's own public function that nothing in view calls.
pub fn is_left_to_other_crates(function: Func<'_>) -> bool {
    function.is_in_library()
        && function.syntax.visibility == Visibility::Public
        && function.defs.trait_name(function.id).is_none()
        && function.callers().all(|(caller, _)| caller.id == function.id)
}

/// For a call of a function with parameters: whether it is only named there, for outside code to
/// call.
pub fn is_handed_to_framework(caller: Func<'_>, call: EventId) -> bool {
    caller.arguments(call).is_empty()
}

fn lies_in_deserialized_types(Place { function, path }: Place<'_>) -> bool {
    path.fields().all(|field| function.defs.owner_of(field).derives(names::DESERIALIZE_DERIVE))
}

/// Whether this function deserializes the value around a field, and the input decides that field.
pub fn is_parsed_here(place @ Place { function, path }: Place<'_>) -> bool {
    let (Root::Fresh(root), Some(&Step::Field { id, .. })) = (path.root, path.steps.last()) else {
        return false;
    };
    is_decided_by_input(function, id)
        && lies_in_deserialized_types(place)
        && is_deserialized(function, root)
        && !matches!(function.values[root].kind, ValueKind::Call(call)
            if reads_included_file(function, call))
}

/// Whether a call is given a file or a text that is compiled in, and so is the same in every run.
pub fn reads_included_file(function: Func<'_>, call: EventId) -> bool {
    let is_file = |&value: &ValueId| match (function.values[value].kind, function.path(value).root)
    {
        (ValueKind::Call(event), _) => {
            includes_file(function, event)
                || function.called_function(event).is_some_and(gives_included_file)
        }
        (ValueKind::Static, Root::Static(id)) => syntax::is_included_file(function.defs, id),
        _ => false,
    };
    // Each step, such as `Cursor::new(file)` or `file.trim()`, only gives it another form.
    let earlier_form = |value: &ValueId| match function.values[*value].kind {
        ValueKind::Call(event) if function.called_function(event).is_some() => None,
        ValueKind::Call(event) => function.arguments(event).first().copied(),
        ValueKind::Either(_) => None,
        _ => function.operands(*value).first().copied().filter(|it| it < value),
    };
    let given = function.arguments(call).first().copied();
    // A text that any other call gets is the name of a file.
    let is_text = |it: ValueId| {
        function.called_name(call) == Some(names::FROM_STR)
            && function.values[function.first_source(it)].kind == ValueKind::Literal(Literal::Str)
    };
    given.is_some_and(is_text)
        || std::iter::successors(given, earlier_form).inspect(|_| spend(1)).any(|it| is_file(&it))
}

/// Whether the place lies in what this function has read from an HTTP reply.
pub fn is_reply(Place { function, path }: Place<'_>) -> bool {
    let Root::Fresh(root) = path.root else { return false };
    matches!(function.values[awaited_call(function, root)].kind, ValueKind::Call(call)
        if function.called_name(call).is_some_and(|name| names::REPLY_READERS.contains(name)))
}

pub fn is_deserialized(function: Func<'_>, value: ValueId) -> bool {
    let value = awaited_call(function, value);
    if let ValueKind::Call(call) = function.values[value].kind
        && let EventKind::Call { callee: Callee::Unknown(name, _), .. } = function.events[call].kind
    {
        return names::DESERIALIZERS.contains(&name);
    }
    function.producer(value, Actions::PARSES).is_some()
}

/// The future of an unknown type that gave a value, or else that value.
pub fn awaited_call(function: Func<'_>, value: ValueId) -> ValueId {
    match function.events[function.values[value].at].kind {
        EventKind::Await { future, .. } if function.operands(value)[..] == [future] => future,
        _ => value,
    }
}

fn includes_file(function: Func<'_>, event: EventId) -> bool {
    matches!(function.events[event].kind, EventKind::Call { callee: Callee::Macro(name), .. }
        if names::INCLUDED_FILES.contains(&name))
}

/// As `fn preset() -> &'static str` does.
fn gives_included_file(function: Func<'_>) -> bool {
    function.params().is_empty()
        && function.output().is_ref()
        && function.returns().count() == 1
        && function.once_cells.is_empty()
        && function.values.iter().all(|it| !matches!(it.kind, ValueKind::Either(_)))
        && function.live_events().any(|(event, _)| includes_file(function, event))
}
