//! Who has filled a protobuf message.

use sharecheck_analyzer::flow::{EventId, Initializer, Path, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::{Head, Ty};

use super::input;
use super::place::{Next, Place};
use super::stores::own_stored_none;
use super::survey::Survey;
use crate::naming;

/// From the one that is most trusted to fill every field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sender {
    Program,
    /// A server that the program has chosen to ask.
    Server,
    /// The message is handed over or converted, with no sign of where it is from.
    Unknown,
    /// Whoever has written the bytes that the program decodes.
    Decoded,
    /// Whoever connects to this service, or calls this library.
    Client,
}

/// The least trusted of those whose messages get to a place.
pub fn of(survey: &Survey<'_>, place: Place<'_>) -> Sender {
    let mut least_trusted = Sender::Program;
    place.search_callers(|place| {
        let Some(sender) = seen_in_function(place) else { return Next::Callers };
        least_trusted = least_trusted.max(sender);
        if sender == Sender::Client { Next::Stop } else { Next::Skip }
    });
    match least_trusted {
        Sender::Decoded if is_built_by_program(survey, place) => Sender::Program,
        Sender::Decoded if !is_surely_decoded(place) => Sender::Unknown,
        sender => sender,
    }
}

/// A call through a trait may as well be with a message of another type.
fn is_surely_decoded(place: Place<'_>) -> bool {
    place.search_callers(|place| match seen_in_function(place) {
        Some(Sender::Decoded) => Next::Stop,
        None if place.function.defs.trait_of(place.function.id).is_none() => Next::Callers,
        _ => Next::Skip,
    })
}

/// Such a message is mostly read back from the program's own files, or sent between its parts.
fn is_built_by_program(survey: &Survey<'_>, Place { function, path }: Place<'_>) -> bool {
    if let Some(&Step::Field { id, .. }) = path.steps.last() {
        // Generated code has literals too, in `Default` and in decoders.
        let stored = function.program.stored_values(id);
        let mut given = stored.filter(|(maker, ..)| maker.is_reported()).peekable();
        return given.peek().is_some()
            && given.all(|(maker, _, value)| maker.values[value].kind != ValueKind::Failure);
    }
    let owners = (0..path.steps.len()).filter_map(|length| survey.type_at(path.prefix(length)));
    let mut names = owners.filter_map(|ty| function.types.name_of(ty.innermost()));
    names.any(|name| function.program.outside_literals().any(|(built, _)| built == name))
}

/// `None` if it is for the callers to tell.
fn seen_in_function(place: Place<'_>) -> Option<Sender> {
    let function = place.function;
    if is_kept_by_program(place) {
        return Some(Sender::Program);
    }
    match place.path.root {
        Root::Fresh(root) if is_out_of_request(function, root) => Some(Sender::Client),
        Root::Param(index) => of_parameter(place, *function.params().get(index as usize)?),
        Root::Fresh(root) if is_received(function, root) => {
            Some(match by_name(function, function.ty(root)) {
                Sender::Unknown if is_decoded(function, root) => Sender::Decoded,
                sender => sender,
            })
        }
        _ => Some(Sender::Program),
    }
}

/// As the items of a handler's stream are, and what a helper has taken out of its request.
fn is_out_of_request(function: Func<'_>, message: ValueId) -> bool {
    function.depends_on(message, |source| {
        let ValueKind::Param(_) = function.values[source].kind else { return false };
        let (envelope, body) = (function.ty(source), function.ty(source).arg(0));
        is_envelope(function, envelope)
            && match is_envelope(function, body) {
                true => is_received(function, message),
                false => !body.is_unknown() && function.ty(message).mentions(&|it| it == body),
            }
    })
}

/// A request, a response or a stream of gRPC.
fn is_envelope(function: Func<'_>, ty: Ty) -> bool {
    matches!(ty.head(), Head::Model(family) if function.defs.models.carries_message(family))
}

fn of_parameter(place: Place<'_>, ty: Ty) -> Option<Sender> {
    let function = place.function;
    let by_name = by_name(function, ty);
    let of_trait = function.defs.trait_name(function.id);
    let is_service = of_trait.is_some_and(|name| !names::CONVERSION_TRAITS.contains(&name));
    if is_service
        && is_envelope(function, ty)
        && !is_ever_left_out(place)
        && !is_declared_optional(place)
        && has_own_client(function, ty.arg(0))
    {
        return Some(Sender::Program);
    }
    if is_service && (is_envelope(function, ty) || by_name == Sender::Client)
        || input::is_left_to_other_crates(function)
            && function.has_users_out_of_view()
            && by_name != Sender::Server
            && !function.is_self(place.path.root)
    {
        return Some(Sender::Client);
    }
    let has_unseen_callers = input::is_handler(function)
        || function.is_public() && function.possible_callers().next().is_none();
    let is_callable = function.is_in_library() || of_trait.is_some() || input::is_handler(function);
    (has_unseen_callers && is_callable).then_some(by_name)
}

/// Whether the workspace builds this request and makes this call, as the nodes of a cluster do.
fn has_own_client(handler: Func<'_>, request: Ty) -> bool {
    let Some(name) = handler.types.name_of(request) else { return false };
    let builds_it = |client: &Func<'_>| {
        let is_it =
            |built: &Initializer| Some(handler.defs.fields[built.field].adt) == request.adt();
        client.outside_literals.iter().any(|&(built, _)| built == name)
            || client.initializers.iter().any(is_it)
    };
    let mut clients = handler.program.functions_in_order().filter(builds_it);
    clients.any(|client| {
        client.id != handler.id && client.written_calls().any(|call| call.name == handler.name())
    })
}

/// A message in another is always an `Option`, but a text or a number only if the schema says so.
fn is_declared_optional(Place { function, path }: Place<'_>) -> bool {
    path.steps.last().and_then(|step| step.field_id()).is_some_and(|field| {
        let payload = function.types.of_field(field).arg(0);
        [Ty::NUMBER, Ty::BOOL].contains(&payload) || function.types.is_text(payload)
    })
}

fn is_ever_left_out(Place { function, path }: Place<'_>) -> bool {
    let field = path.steps.last().and_then(|step| step.field_id());
    field.is_some_and(|field| own_stored_none(function, field).is_some())
}

/// For a message that comes from outside.
fn by_name(function: Func<'_>, message: Ty) -> Sender {
    let name = function.types.name_of(message.innermost()).unwrap_or_default();
    if names::REQUEST_TYPES.end(&name) {
        Sender::Client
    } else if names::REPLY_TYPES.end(&name) {
        Sender::Server
    } else {
        Sender::Unknown
    }
}

/// Whether it lies in `self`, or in a variant, of one of the program's own types.
fn is_kept_by_program(Place { function, path }: Place<'_>) -> bool {
    let Some(first_field) = path.fields().next() else { return false };
    let owner = function.defs.owner_of(first_field);
    owner.data_origin.is_none() && (function.is_self(path.root) || owner.syntax.is_enum)
}

fn is_received(function: Func<'_>, value: ValueId) -> bool {
    match function.values[value].kind {
        ValueKind::Call(call) => receives_message(function, call),
        ValueKind::Aggregate(_) => false,
        _ => {
            let adt = function.ty(value).pointee().adt();
            adt.is_none_or(|id| function.defs.adts[id].data_origin.is_some())
        }
    }
}

fn receives_message(function: Func<'_>, call: EventId) -> bool {
    if function.callee(call).is_none() {
        return is_decoding(function, call) || function.modelled(call).is_some();
    }
    let Some(callee) = function.called_function(call) else { return false };
    let is_built = |value: ValueId| {
        matches!(callee.path(value), Path { root: Root::Fresh(root), steps: [] }
            if matches!(callee.values[root].kind, ValueKind::Aggregate(_)))
    };
    decodes(callee) && !callee.returns().any(|(_, result)| is_built(result))
}

fn is_decoded(function: Func<'_>, message: ValueId) -> bool {
    matches!(function.values[message].kind, ValueKind::Call(call)
        if is_decoding(function, call) || function.called_function(call).is_some_and(decodes))
}

fn decodes(function: Func<'_>) -> bool {
    function.live_events().any(|(event, _)| is_decoding(function, event))
}

fn is_decoding(function: Func<'_>, event: EventId) -> bool {
    function.called_name(event).is_some_and(|name| naming::DECODING.occur_in(name))
        && !input::reads_included_file(function, event)
}
