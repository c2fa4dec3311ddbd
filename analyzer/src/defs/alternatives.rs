//! What one name means when it has definitions under several `cfg`s.

use std::sync::Arc;

use super::{AliasId, Defs, Res};
use crate::base::Symbol;
use crate::models::{Class, LockKind, names};
use crate::syntax::TypeRef;

/// What two definitions of one name have in common.
pub(super) fn common(defs: &Defs<'_>, a: Res, b: Res) -> Res {
    let is_wrapper = |res| is_thin_wrapper(defs, res);
    match (a, b) {
        _ if a == b => a,
        // Calls and lookups go on to the alternatives.
        (Res::Function(x), Res::Function(y)) if is_in(&defs.functions[x].cfg_group, y) => a,
        (Res::Module(x), Res::Module(y)) if is_in(&defs.modules[x].cfg_group, y) => a,
        (Res::Macro(x), Res::Macro(y)) => defs.common_macro(x, y),
        // Unwrapping a plain guard is tolerated; using a `Result` as a guard is not.
        (Res::Family(x), Res::Family(y)) if x.class == y.class || both_block(x.class, y.class) => {
            if defs.models.can_poison(x) {
                b
            } else {
                a
            }
        }
        (Res::Family(x), Res::Family(y)) if are_guards_of_one_mode(x.class, y.class) => a,
        // A derive macro is often imported under the name of a type or trait.
        (Res::Outside(_), Res::Outside(_)) => a,
        // Code that compiles with a lock and with a thin wrapper uses both alike.
        (Res::Family(_), _) if is_wrapper(b) => a,
        (_, Res::Family(_)) if is_wrapper(a) => b,
        (Res::Adt(_), Res::Adt(_)) if is_wrapper(a) && is_wrapper(b) => a,
        (Res::Alias(x), Res::Alias(y))
            if alias_target(defs, x).is_some()
                && alias_target(defs, x) == alias_target(defs, y) =>
        {
            a
        }
        _ => Res::Ambiguous,
    }
}

fn is_in<Id: PartialEq>(group: &Option<Arc<[Id]>>, id: Id) -> bool {
    group.as_ref().is_some_and(|group| group.contains(&id))
}

/// As in a crate that falls back on a spin lock without `std`.
fn both_block(a: Class, b: Class) -> bool {
    [a, b].iter().all(|it| matches!(it, Class::Lock(LockKind::Blocking | LockKind::Spinning)))
}

fn are_guards_of_one_mode(a: Class, b: Class) -> bool {
    matches!((a, b), (Class::Guard(_, a), Class::Guard(_, b)) if a == b)
}

/// A generic struct of the wrapped value and at most one field beside it, or a test double.
fn is_thin_wrapper(defs: &Defs<'_>, res: Res) -> bool {
    match res {
        Res::Adt(id) => {
            let adt = &defs.adts[id];
            adt.fields.len() <= 2 && !adt.syntax.generics.params.is_empty()
        }
        Res::Outside(path) => names::MODEL_CHECKERS.contains(&path.krate),
        _ => false,
    }
}

fn alias_target(defs: &Defs<'_>, alias: AliasId) -> Option<Symbol> {
    match defs.aliases[alias].ty {
        TypeRef::Path(path) => path.segments.last().copied(),
        _ => None,
    }
}
