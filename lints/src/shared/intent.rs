//! Tells from names whether a function means to read or to change.

use sharecheck_analyzer::base::words::{Words, words};
use sharecheck_analyzer::flow::{Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::program::Func;

use crate::naming;

pub fn is_named_for_change(function: Func<'_>) -> bool {
    is_named_for(function, naming::CHANGING)
}

pub fn is_named_for(function: Func<'_>, actions: Words) -> bool {
    verbs(function.name()).into_iter().any(|verb| actions.include(verb))
}

/// The words of a name that may say what is done: not `open` in `get_open_orders`, nor `start` in
/// `jobs_by_start_time`.
pub fn verbs(name: &str) -> Vec<&str> {
    let all: Vec<&str> = words(name).collect();
    let is_owner_and_verb = matches!(all[..], [owner, _] if naming::ASKING_OR_OWNER.include(owner));
    let mut is_object = naming::ASKING.start(name) && !is_owner_and_verb;
    let mut verbs = Vec::new();
    for word in all {
        if naming::CONJUNCTION.include(word) {
            is_object = false;
        } else if naming::PREPOSITION.include(word) {
            is_object = true;
        } else if !is_object || naming::MUTABLE.include(word) {
            verbs.push(word);
        }
    }
    verbs
}

/// Whether a value came out of another type's getter, whose name does not say that it shares.
pub fn is_from_foreign_getter(function: Func<'_>, value: ValueId) -> bool {
    let ValueKind::Call(call) = function.values[function.first_source(value)].kind else {
        return false;
    };
    let Some(getter) = function.called_function(call) else { return false };
    let Some(result) = getter.interface.result else { return false };
    // A helper that only locks what it is given gets nothing out of any type.
    let lends =
        !matches!(result.steps, [] | [Step::Data]) || matches!(result.root, Root::Static(_));
    lends && !have_same_owner(function, getter) && !naming::GIVING_ACCESS.occur_in(getter.name())
}

/// Whether both functions belong to one type.
pub fn have_same_owner(first: Func<'_>, second: Func<'_>) -> bool {
    let owner = first.types.self_adt(first.id);
    owner.is_some() && owner == second.types.self_adt(second.id)
}

#[cfg(test)]
mod tests {
    use super::verbs;

    #[test]
    fn what_is_asked_for_is_no_verb() {
        assert_eq!(verbs("get_open_orders"), [""; 0]);
        assert_eq!(verbs("get_or_insert_row"), ["insert", "row"]);
        assert_eq!(verbs("get_rows_mut"), ["mut"]);
        assert_eq!(verbs("jobs_by_start_time"), ["jobs"]);
        assert_eq!(verbs("list_add"), ["list", "add"]);
    }
}
