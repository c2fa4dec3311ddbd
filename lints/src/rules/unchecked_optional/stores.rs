//! What the program itself puts into an optional field.

use sharecheck_analyzer::defs::{FieldId, StaticId};
use sharecheck_analyzer::flow::{
    Event, EventId, EventKind, Implied, Path, Root, Test, ValueId, ValueKind,
};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::program::Func;

use super::syntax;

/// Each `None` that the program gives a field, with the function that does.
pub fn stored_nones(
    function: Func<'_>,
    field: FieldId,
) -> impl Iterator<Item = (Func<'_>, ValueId)> {
    let stored = function.program.stored_values(field).map(|(maker, _, value)| (maker, value));
    stored.filter(|(maker, value)| maker.values[*value].kind == ValueKind::Failure)
}

pub fn is_some(&(maker, value): &(Func<'_>, ValueId)) -> bool {
    matches!(maker.values[value].kind, ValueKind::Wrap(_)) && maker.method_behind(value).is_none()
}

/// What a `default` that is written by hand gives a field of its type.
pub fn written_defaults(
    function: Func<'_>,
    field: FieldId,
) -> impl Iterator<Item = (Func<'_>, ValueId)> {
    let stored = function.program.stored_values(field).map(|(maker, _, value)| (maker, value));
    stored.filter(move |(maker, _)| {
        maker.name() == names::DEFAULT
            && maker.types.self_adt(maker.id) == Some(maker.defs.fields[field].adt)
    })
}

/// `None`, or `Default::default()`.
pub fn is_none(&(maker, value): &(Func<'_>, ValueId)) -> bool {
    match maker.values[value].kind {
        ValueKind::Call(call) => maker.called_name(call) == Some(names::DEFAULT),
        kind => kind == ValueKind::Failure,
    }
}

/// The first stored `None` in code that is reported, since generated code has literals too.
pub fn own_stored_none(function: Func<'_>, field: FieldId) -> Option<(Func<'_>, ValueId)> {
    stored_nones(function, field).find(|(maker, _)| maker.is_reported())
}

/// What a static's initializer returns, and what it is filled with if it is a once cell.
pub fn values_of_static(function: Func<'_>, id: StaticId) -> Vec<(Func<'_>, EventId, ValueId)> {
    let (program, cell) = (function.program, Path::new(Root::Static(id)));
    let mut values = Vec::new();
    if let Some(maker) = function.defs.statics[id].initializer.and_then(|it| program.function(it)) {
        values.extend(maker.flow.returns().map(|(exit, result)| (maker, exit, result)));
    }
    for (user, event) in program.uses(cell) {
        let Event { kind, expr, .. } = user.events[event];
        if matches!(kind, EventKind::Implied { kind: Implied::Initialize, .. })
            && let Some(given) = user.written_call(expr).and_then(|it| it.given().last())
        {
            let closure = user.once_cells.iter().find(|it| user.regions[it.1].expr == expr);
            let end = closure.and_then(|it| user.events_in(it.1).last()).map(|(last, _)| last);
            values.push((user, end.unwrap_or(user.values[given].at.max(event)), given));
        }
    }
    values
}

/// As in `if let Ok(url) = env::var("URL") { self.url = Some(url) }`, which leaves a `None` as it
/// is if the second source lacks the setting too.
pub fn is_override(writer: Func<'_>, write: EventId) -> bool {
    let Some(&target) = writer.targets_of(write).first() else { return false };
    let is_own = |input| writer.path(input).root == writer.path(target).root;
    let is_lookup = |input: ValueId| matches!(writer.values[input].kind, ValueKind::Present { .. });
    writer.conditions(write).any(|(condition, source, test)| {
        (test == Test::Present || test == Test::True && writer.depends_on(source, is_lookup))
            && !writer.is_question_mark(condition)
            && syntax::is_in_branch_of(writer, condition, write)
            && !writer.depends_on(source, is_own)
    })
}
