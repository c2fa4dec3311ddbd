//! What a single call does to an option, or tells about it.

use sharecheck_analyzer::defs::FieldId;
use sharecheck_analyzer::flow::{
    Callee, EventId, EventKind, Path, Root, Step, Test, Unresolved, ValueId, ValueKind, Variant,
};
use sharecheck_analyzer::models::{Actions, Class, names};
use sharecheck_analyzer::program::{Effect, Effects, Func};
use sharecheck_analyzer::syntax::Literal;
use sharecheck_analyzer::types::{Head, Ty};

use super::place::Place;
use super::stores;
use crate::naming;

/// What the caller knows about how a call ended.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Outcome {
    Returned,
    /// With `true`, `Some` or `Ok`.
    Succeeded,
    Failed,
    /// With this variant of an enum, also inside `Some` or `Ok`.
    Variant(u32),
    /// With this answer inside `Some` or `Ok`.
    Answered(bool),
}

impl Outcome {
    /// Whether a call that returns such a value cannot have this outcome.
    pub fn excludes(self, function: Func<'_>, result: ValueId) -> bool {
        match function.values[result].kind {
            kind if let Self::Variant(wanted) = self => {
                let payload = if let ValueKind::Wrap(inner) = kind { inner } else { result };
                kind == ValueKind::Failure
                    || matches!(function.variant(payload), Variant::Known(it) if it != wanted)
            }
            kind if let Self::Answered(answer) = self => {
                let other = ValueKind::Literal(Literal::Bool(!answer));
                kind == ValueKind::Failure
                    || matches!(kind, ValueKind::Wrap(it) if function.values[it].kind == other)
            }
            ValueKind::Failure | ValueKind::Literal(Literal::Bool(false)) => {
                self == Self::Succeeded
            }
            ValueKind::Literal(Literal::Bool(true)) => self == Self::Failed,
            ValueKind::Wrap(_) => self == Self::Failed && stores::is_some(&(function, result)),
            _ => false,
        }
    }

    /// The answer inside a result, with the test that it has passed.
    pub fn test_of_payload(self, function: Func<'_>, result: ValueId) -> Option<(ValueId, Test)> {
        match (self, function.values[result].kind) {
            (Self::Answered(true), ValueKind::Wrap(answer)) => Some((answer, Test::True)),
            (Self::Answered(false), ValueKind::Wrap(answer)) => Some((answer, Test::False)),
            _ => None,
        }
    }

    /// The test that a result of this type has passed.
    pub fn test_of(self, output: Ty) -> Option<Test> {
        match self {
            Self::Succeeded if output == Ty::BOOL => Some(Test::True),
            Self::Failed if output == Ty::BOOL => Some(Test::False),
            Self::Succeeded => Some(Test::Present),
            Self::Failed | Self::Returned | Self::Variant(_) | Self::Answered(_) => None,
        }
    }
}

/// The callee's name for a place, if an argument holds it.
pub fn path_in_callee(place: Place<'_>, call: EventId) -> Option<Path> {
    if let Some(path) = path_in_result(place, call) {
        return Some(path);
    }
    let args = place.function.arguments(call);
    let index = args.iter().position(|&arg| place.is_within(arg))?;
    let steps_to_argument = place.function.path(args[index]).original().steps.len();
    Some(Path { root: Root::Param(index as u32), steps: &place.path.steps[steps_to_argument..] })
}

/// For a place in the element that a call has picked, which only the callee has a key for.
fn path_in_result(place: Place<'_>, call: EventId) -> Option<Path> {
    let function = place.function;
    let EventKind::Call { result, .. } = function.events[call].kind else { return None };
    let picked = function.called_function(call)?.interface.result?.original();
    let steps_to_result = function.path(result).original().steps.len();
    (picked.collection().is_some() && place.is_within(result))
        .then(|| picked.join(&place.path.steps[steps_to_result..]))
}

/// Each value that a function may return, and where it does.
pub fn results(function: Func<'_>) -> impl Iterator<Item = (EventId, ValueId)> {
    function.flow.returns().flat_map(move |(exit, returned)| {
        function.alternatives(returned).into_iter().map(move |value| (exit, value))
    })
}

/// The result that a method is called on, as by `change_context`. Such a one changes the error.
pub fn adapted_result(function: Func<'_>, call: EventId) -> Option<ValueId> {
    let given = function.arguments(call).first().copied();
    given.filter(|&it| function.ty(it).class() == Class::Result)
}

/// What a callee writes to the option, or to what holds it.
pub fn writes_by_callee(place: Place<'_>, call: EventId) -> Effects {
    let function = place.function;
    // A value that was built here may hold an alias of the place.
    let may_reach = |&arg: &ValueId| match function.path(arg).root {
        Root::Fresh(root) if let ValueKind::Aggregate(_) = function.values[root].kind => true,
        root => root == place.path.root,
    };
    let is_static = matches!(place.path.root, Root::Static(_));
    if !is_static && !function.arguments(call).iter().any(may_reach) {
        return Effects::new();
    }
    // A large summary is costly to put in this body's terms, and little of it can matter.
    let may_write = |effect: &Effect| {
        effect.kind.changes(Actions::WRITES)
            && effect.path.last_field().is_none_or(|own| place.path.fields().any(|it| it == own))
    };
    let mut effects = function.wanted_effects_at(call, may_write);
    effects.retain(|effect| place.path.starts_with(effect.path));
    effects
}

/// Whether a function fills the option in a clone of its argument, and not in the argument.
pub fn sets_only_a_copy(Place { function, path }: Place<'_>) -> bool {
    let sets = |it: Effect| it.path.is_copy() && path.starts_with(it.path.original());
    function.changes_by(Actions::WRITES | Actions::FILLS).any(sets)
}

/// Whether a function takes elements out of the collection that the option lies in.
pub fn is_thinned_out(Place { function, path }: Place<'_>) -> bool {
    function.changes_by(Actions::SHRINKS).any(|it| Some(it.path) == path.collection())
}

/// A setter of the option or of what holds it, or a call that is lent the option's owner as
/// `&mut`, other than as its receiver.
pub fn unknown_call_may_set(place: Place<'_>, name: &str, args: &[ValueId]) -> bool {
    if let Some(set) = names::PROTOBUF_SETTER_PREFIXES.strip_prefix_of(name) {
        let mut fields = place.path.steps.iter().filter_map(|step| step.name(place.function.defs));
        return fields.any(|field| field == set) && args.iter().any(|&arg| place.is_within(arg));
    }
    // As `derive_builder` writes them.
    let own_name = place.path.steps.last().and_then(|step| step.name(place.function.defs));
    if let [owner, _] = *args
        && own_name.is_some_and(|field| field == name)
    {
        return place.is_within(owner);
    }
    if name == names::PIN_SETTER {
        return args.first().is_some_and(|&pinned| place.is_within(pinned));
    }
    let is_mutable = |arg| place.function.ty(arg).head() == Head::Ref { mutable: true };
    args.iter().skip(1).any(|&arg| is_mutable(arg) && place.is_within(arg))
}

/// `has_name()` of protobuf data, for the field `name`.
pub fn is_presence_getter(Place { function, path }: Place<'_>, value: ValueId) -> bool {
    let tested = function.path(value).original();
    let (Some(Step::Named(getter)), Some(Step::Named(field))) =
        (tested.steps.last(), path.steps.last())
    else {
        return false;
    };
    tested.parent() == path.parent()
        && names::PROTOBUF_PRESENCE_PREFIXES.strip_prefix_of(getter) == Some(field)
}

/// `self.version()` in a method that a trait provides, for the field `version`.
pub fn is_getter_of_trait(Place { function, path }: Place<'_>, call: EventId) -> bool {
    let field = path.steps.last().and_then(|step| step.name(function.defs));
    let is_on_owner = |&owner: &ValueId| Some(function.path(owner).original()) == path.parent();
    function.callee(call).is_some_and(|(_, args)| args.first().is_some_and(is_on_owner))
        && function.called_name(call) == field.map(|it| it.as_str())
}

/// Whether a call whose body is not in view may be a predicate or a validator of the option's
/// owner. One that is merely given the owner, as to send or serialize it, is neither.
pub fn unseen_call_may_check(place: Place<'_>, call: EventId, test: Test) -> bool {
    let function = place.function;
    let is_opaque = matches!(
        function.events[call].kind,
        EventKind::Invoke { .. }
            | EventKind::Call {
                callee: Callee::Unknown(_, Unresolved::StoredCallable | Unresolved::UnknownName),
                ..
            }
    );
    let may_check = is_opaque
        || matches!(test, Test::True | Test::False)
        || function.called_name(call).is_none_or(|name| naming::CHECKING.occur_in(name));
    may_check
        && !is_derived_without_demand(place, call)
        && function.modelled(call).is_none()
        && function.arguments(call).iter().any(|&arg| place.is_within(arg))
}

/// A derived `validate` does only what the attributes on the way to the field ask for.
fn is_derived_without_demand(Place { function, path }: Place<'_>, call: EventId) -> bool {
    let (defs, given) = (function.defs, function.arguments(call).first());
    let is_derived = |&given: &ValueId| match function.ty(given).pointee().adt() {
        Some(adt) => defs.adts[adt].derives(names::VALIDATE_DERIVE),
        None => false,
    };
    let may_demand = |field: FieldId| {
        let own = &defs.fields[field].syntax.attributes;
        let mut all = own.iter().chain(&defs.owner_of(field).syntax.attributes);
        all.any(|attribute| names::DEMANDING_VALIDATIONS.has_prefix_of(attribute))
    };
    function.called_name(call) == Some(names::VALIDATE)
        && given.is_some_and(is_derived)
        && !path.fields().any(may_demand)
}
