//! Follows a task's handle or a channel's end back to where it was made.

use rustc_hash::FxHashSet;

use crate::base::spend;
use crate::defs::{FieldId, FnId};
use crate::flow::{EventId, EventKind, Path, Root, Step, ValueId, ValueKind};
use crate::models::{Actions, Class, names};
use crate::program::{Func, Site, store};

/// A struct with more fields than this is more than a wrapper.
const WRAPPER_FIELDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Origin {
    Spawn(Site),
    Channel { function: FnId, made: ValueId, is_bounded: bool },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Wanted {
    Task,
    /// Either end.
    Channel,
    Sender,
    Receiver,
}

impl Wanted {
    /// A pair may hold one end of a channel beside the other end of a second.
    pub fn end_at(function: Func<'_>, end: Path) -> Self {
        let value = function.values.iter().find(|it| it.path == end);
        match value.map(|it| it.ty.innermost().class()) {
            Some(Class::Sender) => Self::Sender,
            Some(Class::Receiver) => Self::Receiver,
            _ => Self::Channel,
        }
    }
}

/// Where the search stands. A field or a static stands for all its instances.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Holder {
    place: Place,
    /// The fields of small wrappers that lead on from there, which would mix all their uses.
    inside: &'static [Step],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Field(FieldId),
    Root(FnId, Root),
}

impl Holder {
    pub fn of(function: Func<'_>, path: Path) -> Self {
        let (types, path) = (function.types, path.original());
        let fields: Vec<_> =
            path.fields().filter(|&it| types.has_channel(types.of_field(it))).collect();
        let is_built = |root: ValueId| match function.values[root].kind {
            ValueKind::Call(call) => function.is_plain_call(call),
            kind => matches!(kind, ValueKind::Aggregate(_)),
        };
        let is_built_in_view = matches!(path.root, Root::Fresh(root) if is_built(root));
        let is_of_wrapper = |index: usize| {
            let owner = function.defs.owner_of(fields[index]);
            owner.fields.len() <= WRAPPER_FIELDS
                && !owner.syntax.is_enum
                && (index > 0 || is_built_in_view)
        };
        let own = (0..fields.len()).rfind(|&index| !is_of_wrapper(index));
        let wrappers = fields[own.map_or(0, |it| it + 1)..].iter();
        let steps: Vec<_> = wrappers.map(|&it| Step::field(types, it)).collect();
        let place = own.map_or(Place::Root(function.id, path.root), |it| Place::Field(fields[it]));
        Self { place, inside: Path::with_steps(Root::Unknown, &steps).steps }
    }
}

pub(super) fn find(start: Func<'_>, holder: Holder, wanted: Wanted) -> Vec<Origin> {
    let mut found = Vec::new();
    let (mut pending, mut seen) = (vec![(start, holder)], FxHashSet::from_iter([holder]));
    while let Some((function, Holder { place, inside })) = pending.pop() {
        spend(1);
        if let Some(origin) = made_at(function, place) {
            found.push(origin);
            continue;
        }
        let inflows = inflows(function, place);
        // Where the wrapper comes from is not known, so it may be any of its type.
        if let ([], [Step::Field { id, .. }, rest @ ..]) = (&inflows[..], inside) {
            let any = Holder { place: Place::Field(*id), inside: rest };
            pending.extend(seen.insert(any).then_some((function, any)));
        }
        for (giver, value) in inflows {
            let is_wanted =
                |&it: &ValueId| may_be(giver, it, wanted) && !is_beside(giver, it, inside);
            for part in giver.contents(value).into_iter().filter(is_wanted) {
                let is_outside_part = |step: &&Step| {
                    let owner = step.field_id().map(|id| giver.defs.fields[id].adt);
                    giver.ty(part).innermost().adt() != owner
                };
                let steps = inside.iter().skip_while(is_outside_part);
                let path = steps.fold(giver.path(part), |path, &step| giver.project(path, step));
                // What a constructor is given differs from call to call.
                let (giver, path) = match (call_of(function, place), path.root) {
                    (Some(call), Root::Param(_)) if giver.id != function.id => {
                        (function, function.rebase(path, function.arguments(call)))
                    }
                    _ => (giver, path),
                };
                let earlier = Holder::of(giver, path);
                pending.extend(seen.insert(earlier).then_some((giver, earlier)));
            }
        }
    }
    found.retain(|it| matches!(it, Origin::Spawn(_)) == (wanted == Wanted::Task));
    found.sort_unstable();
    found.dedup();
    found
}

/// Whether a literal puts the value into another field of a wrapper than the one that is followed.
fn is_beside(function: Func<'_>, value: ValueId, inside: &[Step]) -> bool {
    let owner = |field: FieldId| function.defs.fields[field].adt;
    let fields = || function.initializers.iter().filter(|it| it.value == value).map(|it| it.field);
    inside.iter().filter_map(|step| step.field_id()).any(|followed| {
        fields().any(|it| owner(it) == owner(followed)) && fields().all(|it| it != followed)
    })
}

fn call_of(function: Func<'_>, place: Place) -> Option<EventId> {
    let Place::Root(_, Root::Fresh(made)) = place else { return None };
    let ValueKind::Call(call) = function.values[made].kind else { return None };
    Some(call)
}

fn may_be(function: Func<'_>, value: ValueId, wanted: Wanted) -> bool {
    let class = function.ty(value).innermost().class();
    function.values[value].kind != ValueKind::Failure
        && match class {
            Class::TaskHandle => wanted == Wanted::Task,
            Class::Sender => matches!(wanted, Wanted::Channel | Wanted::Sender),
            Class::Receiver => matches!(wanted, Wanted::Channel | Wanted::Receiver),
            _ => {
                function.ty(value).core().adt().is_none()
                    || function.types.has_channel(function.ty(value))
            }
        }
}

fn made_at(function: Func<'_>, place: Place) -> Option<Origin> {
    let Place::Root(_, root @ Root::Fresh(made)) = place else { return None };
    if let Some(call) = function.written_call(function.values[made].expr)
        && matches!(function.values[made].kind, ValueKind::Derived(_))
        && names::CHANNEL_MAKERS.contains(&call.name)
    {
        let is_bounded = call.given().next().is_some();
        return Some(Origin::Channel { function: function.id, made, is_bounded });
    }
    spawns(function).find_map(|(event, handle)| {
        (function.path(handle).root == root).then(|| Origin::Spawn(function.site(event)))
    })
}

fn spawns(function: Func<'_>) -> impl Iterator<Item = (EventId, ValueId)> {
    function.flow.live_events().filter_map(|(event, details)| match details.kind {
        EventKind::Spawn { handle, .. } => Some((event, handle)),
        _ => None,
    })
}

/// The values that are put into a place, or into a collection or lock in it.
fn inflows(function: Func<'_>, place: Place) -> Vec<(Func<'_>, ValueId)> {
    let program = function.program;
    let put_in = |(user, event): (_, EventId)| {
        let user: Func<'_> = user;
        let (target, value) = store(user.flow, event)?;
        let is_there = match (Holder::of(user, user.path(target)).place, place) {
            (Place::Root(_, one), Place::Root(_, other)) => one == other,
            (one, other) => one == other,
        };
        is_there.then_some((user, value))
    };
    let root = match place {
        Place::Field(id) => {
            let uses = program.uses(Path::UNKNOWN.push(Step::field(function.types, id)));
            let built = program.stored_values(id).map(|(maker, _, value)| (maker, value));
            return built.chain(uses.filter_map(put_in)).collect();
        }
        Place::Root(_, root) => root,
    };
    let mut all: Vec<_> = match root {
        Root::Static(_) => return program.uses(Path::new(root)).filter_map(put_in).collect(),
        Root::Unknown => return Vec::new(),
        Root::Param(index) => (function.possible_callers())
            .filter_map(|(it, call)| Some((it, *it.arguments(call).get(index as usize)?)))
            .collect(),
        Root::Fresh(made) if let Some(receive) = function.producer(made, Actions::RECEIVES) => {
            messages_like(function, receive.target)
        }
        Root::Fresh(made) => match function.values[made].kind {
            ValueKind::Call(call) => (function.called_function(call).into_iter())
                .flat_map(|callee| callee.flow.returns().map(move |(_, value)| (callee, value)))
                .collect(),
            ValueKind::Derived(_) => Vec::new(),
            _ => function.operands(made).into_iter().map(|part| (function, part)).collect(),
        },
    };
    all.extend(function.flow.live_events().filter_map(|(event, _)| put_in((function, event))));
    all
}

/// What is sent on any channel with the same type of message, such as the sender for a reply.
fn messages_like(function: Func<'_>, receiver: ValueId) -> Vec<(Func<'_>, ValueId)> {
    let message_of = |user: Func<'_>, end: ValueId| user.ty(end).core().arg(0);
    let (program, wanted) = (function.program, message_of(function, receiver));
    if !function.types.has_channel(wanted) {
        return Vec::new();
    }
    let sent = program.visit(program.signals()).filter_map(|(sender, event)| {
        let send = sender.modelled(event).filter(|it| it.actions.contains(Actions::SENDS))?;
        (message_of(sender, send.target) == wanted).then_some((sender, *send.args.get(1)?))
    });
    sent.collect()
}
