//! The fields that a Kubernetes server sets on every object.

use sharecheck_analyzer::flow::Path;
use sharecheck_analyzer::models::{Class, DataOrigin, names};

use super::survey::Survey;

pub fn is_set_by_server(survey: &Survey<'_>, path: Path) -> bool {
    let function = survey.function;
    let name = path.steps.last().and_then(|step| step.name(function.defs)).unwrap_or_default();
    let is_history = names::OBJECT_HISTORY_FIELDS.contains(&name);
    let Some(owner) = path.parent() else { return false };
    if !is_history && !names::OBJECT_IDENTITY_FIELDS.include(&name) {
        return false;
    }
    let owner_name = owner.steps.iter().rev().find_map(|step| step.name(function.defs));
    if owner_name.is_some_and(|name| name == names::OBJECT_METADATA_FIELD) {
        return !is_history || owner.parent().is_some_and(|object| is_one_object(survey, object));
    }
    let Some(owner_type) = survey.type_at(owner).map(|ty| ty.core()) else { return false };
    if function.types.name_of(owner_type).is_some_and(|name| name == names::OBJECT_METADATA_TYPE) {
        return true;
    }
    if is_history {
        return is_one_object(survey, owner);
    }
    function.types.data_origin(owner_type) == Some(DataOrigin::Kubernetes)
        && survey.calls_identity_getter()
}

/// As against a list, or something of an unknown kind that may be one.
fn is_one_object(survey: &Survey<'_>, path: Path) -> bool {
    let Some(ty) = survey.type_at(path).map(|ty| ty.core()) else { return false };
    let name = survey.function.types.name_of(ty);
    ty.class() != Class::Slice && name.is_some_and(|name| !name.ends_with(names::LIST_TYPE_SUFFIX))
}
