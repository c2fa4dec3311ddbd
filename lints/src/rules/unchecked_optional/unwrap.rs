//! The shape of the hazard: an `unwrap` or `expect` of a field that may be an option.

use sharecheck_analyzer::defs::FieldId;
use sharecheck_analyzer::flow::{ModelledCall, Path, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::models::Class;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::{Head, Ty};

use super::place::Place;
use super::proof::Prover;
use super::survey::Survey;
use super::trace::{self, Lead};
use super::{adaptors, calls, input, syntax};

#[derive(Clone, Copy)]
pub struct Unwrap<'a> {
    pub function: Func<'a>,
    pub survey: &'a Survey<'a>,
    pub call: ModelledCall<'a>,
    /// Of the field itself, also when a clone or a mapping of it is unwrapped.
    pub path: Path,
    /// The same, with the fields that only a turbofish tells.
    pub typed_path: Path,
    pub ty: Ty,
    /// The option that has the field's path, unless it got there through a local value.
    pub option: Option<ValueId>,
    /// What the call gives is the field's own payload.
    pub is_direct: bool,
}

impl<'a> Unwrap<'a> {
    /// One for each field whose `None` would make the call panic, nearest first.
    pub fn all_at(
        survey: &'a Survey<'a>,
        call: ModelledCall<'a>,
        prover: &mut Prover<'a>,
    ) -> Vec<Self> {
        let function = survey.function;
        if function.ty(call.target).class() == Class::Result {
            return Vec::new();
        }
        let mut all = Vec::new();
        let options_behind = |value| survey.adaptors().options_behind(function, value);
        let all_behind = options_behind(call.target).into_iter().flat_map(|behind| {
            adaptors::only_branch(function, behind.option).map_or(vec![behind], options_behind)
        });
        for behind in all_behind {
            let (place, ty) =
                (Place::inside(function, behind.option, &[]), function.ty(behind.option));
            if !may_be_option(ty) {
                continue;
            }
            let moved = Self::moved_to(survey, call, place, prover);
            if moved.is_empty() {
                let is_direct = behind.has_same_payload && place.is(call.target);
                let written = Self::new(survey, call, place, ty);
                all.extend(written.map(|it| Self { option: Some(behind.option), is_direct, ..it }));
            }
            all.extend(moved);
        }
        all
    }

    /// The fields that this body has put at a place, as into a local collection.
    fn moved_to(
        survey: &'a Survey<'a>,
        call: ModelledCall<'a>,
        place: Place<'a>,
        prover: &mut Prover<'a>,
    ) -> Vec<Self> {
        let is_open = |it: Place<'a>| !prover.may_be_checked(it, call.event);
        let origins = trace::origins(survey, place, is_open).unwrap_or_default();
        let fields = origins.into_iter().filter_map(|lead| match lead {
            Lead::Place(origin, ty) if may_be_option(ty) => Self::new(survey, call, origin, ty),
            _ => None,
        });
        let fields: Vec<Self> = fields.collect();
        if fields.is_empty() || prover.is_checked(place, call.event) { Vec::new() } else { fields }
    }

    fn new(
        survey: &'a Survey<'a>,
        call: ModelledCall<'a>,
        place: Place<'a>,
        ty: Ty,
    ) -> Option<Self> {
        let Place { function, path } = place;
        if !place.may_be_optional_field() {
            return None;
        }
        let typed_path = typed_by_turbofish(place).unwrap_or(path);
        Some(Self { function, survey, call, path, typed_path, ty, option: None, is_direct: false })
    }

    pub fn place(self) -> Place<'a> {
        Place { function: self.function, path: self.path }
    }

    /// The field, if its declaration is in view.
    pub fn declared_field(self) -> Option<FieldId> {
        self.typed_path.steps.last()?.field_id()
    }

    /// The callee that has put a field of outside data, perhaps a required one, into `Some`.
    pub fn finder(self) -> Option<Func<'a>> {
        if self.declared_field().is_some() {
            return None;
        }
        let (function, option) = (self.function, self.option?);
        let finder = function.sources(option).find_map(|it| match function.values[it].kind {
            ValueKind::Call(call) if function.path(it).original() == self.path => {
                function.called_function(call)
            }
            _ => None,
        })?;
        calls::results(finder)
            .any(|(_, it)| {
                adaptors::is_wrapped_anew(finder, it) && finder.ty(it).class() == Class::Option
            })
            .then_some(finder)
    }

    pub fn field_name(self) -> &'static str {
        let name = self.path.steps.last().and_then(|step| step.name(self.function.defs));
        name.unwrap_or_default().as_str()
    }

    pub fn is_on_self(self) -> bool {
        self.function.is_self(self.path.root)
    }
}

fn may_be_option(ty: Ty) -> bool {
    let ty = ty.without_refs();
    ty.class() == Class::Option
        || matches!(ty.head(), Head::Foreign { name: None, .. } | Head::Unknown)
}

/// For `response.json::<Release>().await?.tag`, where the method is not in view.
fn typed_by_turbofish(Place { function, path }: Place<'_>) -> Option<Path> {
    let Root::Fresh(root) = path.root else { return None };
    if !function.ty(root).is_unknown() || path.last_field().is_some() {
        return None;
    }
    let asked = syntax::type_asked_for(function, input::awaited_call(function, root))?;
    // The method may give a list of what was asked for.
    let is_listed = asked.adt().is_some() && matches!(path.steps, [Step::Element(_), ..]);
    let (list, inside) = path.steps.split_at(usize::from(is_listed));
    let (steps, ty) = trace::typed_steps(function, asked, inside);
    (ty.class() == Class::Option).then(|| Path::with_steps(path.root, &[list, &steps].concat()))
}
