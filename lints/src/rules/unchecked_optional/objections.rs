//! What takes the force out of one kind of evidence, and leaves the other kinds standing.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::defs::FieldId;
use sharecheck_analyzer::flow::{EventId, EventKind, Path, ValueId, ValueKind};
use sharecheck_analyzer::models::{Actions, Class, DataOrigin, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::BinaryOp;

use super::stores::is_some;
use super::unwrap::Unwrap;
use super::{input, loading, stand_ins};
use crate::veto::Veto;

pub struct Objection {
    pub veto: &'static Veto,
    pub applies: fn(Unwrap<'_>) -> bool,
}

pub static TO_DESERIALIZED_INPUT: &[Objection] = &[
    Objection { veto: &EXPECTED_IN_INPUT, applies: is_expected },
    Objection { veto: &SAVED_STATE, applies: is_saved_state },
    Objection { veto: &WRITTEN_BY_THE_PROGRAM, applies: is_written_by_program },
];
pub static TO_GIVEN_INPUT: &[Objection] = &[
    Objection { veto: &loading::FILLED_ON_LOADING, applies: loading::fills },
    Objection { veto: &EXPECTED_IN_INPUT, applies: is_expected },
];
pub static TO_COPIED_INPUT: &[Objection] = &[
    Objection { veto: &EXPECTED_IN_INPUT, applies: is_expected },
    Objection { veto: &OWN_STATE, applies: is_ever_changed },
];
/// With a setter, `None` is a state that the unwrap may well come after, wherever it is.
pub static TO_NONE_AT_FIRST: &[Objection] =
    &[Objection { veto: &OWN_STATE, applies: is_ever_changed }];
pub static TO_SPEC: &[Objection] = &[
    Objection { veto: &OWN_STATE, applies: is_own_state },
    Objection { veto: &WRITTEN_BY_THE_PROGRAM, applies: is_written_by_program },
];
pub static TO_ANY_HINT: &[Objection] = &[Objection { veto: &OWN_STATE, applies: is_own_state }];
pub static TO_DOUBT: &[Objection] = &[
    Objection { veto: &ALL_OR_NONE, applies: is_demanded_with_others },
    Objection { veto: &OWN_STATE, applies: is_own_state },
];

pub static OWN_STATE: Veto = Veto {
    name: "own_state",
    reason: "the field is a state that its type sets and takes as it goes",
    example: "pub struct Mount {
    spec: Option<u32>,
}

impl Mount {
    pub fn detach(&mut self) {
        self.spec = None;
    }

    pub fn size(&self) -> u32 {
        self.spec.unwrap()
    }
}
",
};

fn is_own_state(unwrap: Unwrap<'_>) -> bool {
    unwrap.is_on_self() && is_ever_changed(unwrap)
}

fn is_ever_changed(unwrap: Unwrap<'_>) -> bool {
    has_change(unwrap, Actions::DRAINS | Actions::WRITES, |_, _| true)
}

pub static SAVED_STATE: Veto = Veto {
    name: "saved_state",
    reason: "the program keeps this data and sets the field itself, so it is state, not input",
    example: "#[derive(serde::Deserialize)]
pub struct Progress {
    route: Option<u32>,
}

pub struct Planner {
    progress: Progress,
}

impl Planner {
    pub fn resume<'de, D: serde::Deserializer<'de>>(saved: D) -> Result<Self, D::Error> {
        let progress: Progress = serde::Deserialize::deserialize(saved)?;
        Ok(Self { progress })
    }

    pub fn choose(&mut self, route: u32) {
        self.progress.route = Some(route);
    }

    pub fn route(&self) -> u32 {
        self.progress.route.unwrap()
    }
}
",
};

fn is_saved_state(unwrap: Unwrap<'_>) -> bool {
    let is_kept = unwrap.is_on_self() && unwrap.path.fields().count() > 1;
    is_set_by_keeper(unwrap)
        || !values_written_out(unwrap).is_empty()
            && (is_kept || is_ever_changed(unwrap) || stand_ins::is_under_test_of_sibling(unwrap))
}

pub fn is_set_and_written_out(unwrap: Unwrap<'_>) -> bool {
    !values_written_out(unwrap).is_empty() && is_set_by_keeper(unwrap)
}

fn is_set_by_keeper(unwrap: Unwrap<'_>) -> bool {
    has_change(unwrap, Actions::WRITES, |function, changed| {
        function.is_self(changed.root) && changed.fields().count() > 1
    })
}

/// What the crate's own literals give the field, if its type can be serialized too.
fn values_written_out(unwrap: Unwrap<'_>) -> Vec<(Func<'_>, ValueId)> {
    let (function, Some(field)) = (unwrap.function, unwrap.declared_field()) else {
        return Vec::new();
    };
    let defs = function.defs;
    if !defs.owner_of(field).derives(names::SERIALIZE_DERIVE) {
        return Vec::new();
    }
    let given = values_in_literals(function, field);
    given.filter(|(maker, _)| defs.crate_of(maker.id) == defs.crate_of(function.id)).collect()
}

fn values_in_literals(
    function: Func<'_>,
    field: FieldId,
) -> impl Iterator<Item = (Func<'_>, ValueId)> {
    let given = function.program.stored_values(field).filter(|(maker, event, _)| {
        // A default is for input that lacks the whole value.
        matches!(maker.events[*event].kind, EventKind::Build { .. })
            && maker.name() != names::DEFAULT
    });
    given.map(|(maker, _, value)| (maker, value))
}

/// Whether any function changes the field, in any instance, by a path that `accepts` takes.
fn has_change(unwrap: Unwrap<'_>, actions: Actions, accepts: fn(Func<'_>, Path) -> bool) -> bool {
    let field = unwrap.typed_path.in_any_instance();
    unwrap.function.program.uses(unwrap.typed_path).any(|(function, event)| {
        (function.effects_at(event).iter())
            .filter(|effect| effect.kind.changes(actions))
            .any(|effect| effect.path.in_any_instance() == field && accepts(function, effect.path))
    })
}

pub static EXPECTED_IN_INPUT: Veto = Veto {
    name: "expected_in_input",
    reason: "an `expect` on deserialized data is taken to demand the field on purpose",
    example: "#[derive(serde::Deserialize)]
pub struct Config {
    port: Option<u16>,
}

pub fn port(config: &Config) -> u16 {
    config.port.expect(\"the configuration must name a port\")
}
",
};

fn is_expected(unwrap: Unwrap<'_>) -> bool {
    unwrap.call.name != names::BARE_UNWRAP
}

pub static WRITTEN_BY_THE_PROGRAM: Veto = Veto {
    name: "written_by_the_program",
    reason: "the program also writes this data, and always with the field",
    example: "#[derive(serde::Serialize, serde::Deserialize)]
pub struct Saved {
    port: Option<u16>,
}

pub fn to_save(port: u16) -> Saved {
    Saved { port: Some(port) }
}

pub fn port<'de, D: serde::Deserializer<'de>>(file: D) -> Result<u16, D::Error> {
    let saved: Saved = serde::Deserialize::deserialize(file)?;
    Ok(saved.port.unwrap())
}
",
};

fn is_written_by_program(unwrap: Unwrap<'_>) -> bool {
    let written = values_written_out(unwrap);
    !written.is_empty() && written.iter().all(is_some)
}

/// Without a way from a parser in view, it as likely gets a value that the program has built.
pub fn is_also_built_with_it(unwrap: Unwrap<'_>) -> bool {
    values_written_out(unwrap).iter().any(is_some)
}

/// Whether the program gives the field a value of its own in some literal. A parser far away is
/// then only one of the ways here, and mostly reads back what the program has made.
pub fn is_also_built(unwrap: Unwrap<'_>) -> bool {
    let Some(field) = unwrap.declared_field() else { return false };
    input::is_decided_by_input(unwrap.function, field)
        && values_in_literals(unwrap.function, field).any(|(maker, value)| {
            maker.is_reported() && maker.values[value].kind != ValueKind::Failure
        })
}

/// Whether a `From` or the like, which cannot fail, takes a type that the program builds and writes
/// out itself. Its calls are hard to follow, and mostly come with such a value.
pub fn is_conversion_of_own_values(unwrap: Unwrap<'_>) -> bool {
    let function = unwrap.function;
    function.defs.is_of_outside_trait(function.id)
        && function.output().class() != Class::Result
        && is_also_built_with_it(unwrap)
}

/// Whether the struct stands in several places of a schema. Its fields are then optional because
/// some of those places lack them, which says nothing of this one.
pub fn has_several_roles(unwrap: Unwrap<'_>) -> bool {
    let (Func { defs, types, .. }, Some(field)) = (unwrap.function, unwrap.declared_field()) else {
        return false;
    };
    let (owner, is_whole) = (defs.fields[field].adt, unwrap.typed_path.fields().count() == 1);
    let holders = (0..defs.fields.len()).map(FieldId::new).filter(|&it| {
        input::is_of_input_type(defs, it)
            && types.of_field(it).mentions(&|ty| ty.adt() == Some(owner))
    });
    holders.count() + usize::from(is_whole) > 1
}

/// Whether it is a field of a custom resource that the controller fills in, or only ever builds
/// with a value.
pub fn is_filled_by_program(unwrap: Unwrap<'_>) -> bool {
    let Some(field) = unwrap.declared_field() else { return false };
    let is_assigned = |(maker, event, value): (Func<'_>, EventId, ValueId)| {
        matches!(maker.events[event].kind, EventKind::Assign { .. }) && is_some(&(maker, value))
    };
    input::origin_at(unwrap.place(), unwrap.ty) != Some(DataOrigin::Protobuf)
        && (unwrap.function.program.stored_values(field).any(is_assigned)
            || is_written_by_program(unwrap))
}

pub static ALL_OR_NONE: Veto = Veto {
    name: "all_or_none",
    reason: "once any of several options is given, an `expect` demands each of them",
    example: "pub struct Flags {
    pub width: Option<u32>,
    pub height: Option<u32>,
}

pub fn area(flags: &Flags) -> u32 {
    if flags.width.is_some() || flags.height.is_some() {
        return flags.width.expect(\"no width\") * flags.height.expect(\"no height\");
    }
    0
}
",
};

fn is_demanded_with_others(unwrap: Unwrap<'_>) -> bool {
    let function = unwrap.function;
    if !is_expected(unwrap) {
        return false;
    }
    let path_of = |option| function.path(option).original();
    let demands = function.calls_that(Actions::UNWRAPS).filter(|it| it.name != names::BARE_UNWRAP);
    let demanded: FxHashSet<Path> = demands.map(|call| path_of(call.target)).collect();
    let tests = |side: ValueId, accepts: &dyn Fn(Path) -> bool| {
        function.depends_on(side, |input| match function.values[input].kind {
            ValueKind::Present { of, .. } => accepts(path_of(of)),
            _ => false,
        })
    };
    let is_own = |path| path == unwrap.path;
    let is_other = |path| path != unwrap.path && demanded.contains(&path);
    function.values.iter().any(|value| match value.kind {
        ValueKind::Binary(BinaryOp::Or | BinaryOp::And, a, b) => {
            tests(a, &is_own) && tests(b, &is_other) || tests(b, &is_own) && tests(a, &is_other)
        }
        _ => false,
    })
}
