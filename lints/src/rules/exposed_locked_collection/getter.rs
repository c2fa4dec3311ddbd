//! Recognizes a function that returns a way into a locked collection.

use sharecheck_analyzer::defs::{AdtId, FieldId};
use sharecheck_analyzer::facts::provenance::{Provenance, Provenances};
use sharecheck_analyzer::flow::{EventId, Path, Step};
use sharecheck_analyzer::models::Mode;
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::types::Ty;

use super::opening::{Access, Opening, openings};
use crate::edit::syntax;

#[derive(Clone, Copy)]
pub struct Getter<'a> {
    pub function: Func<'a>,
    pub access: Access,
    pub lock: Path,
    /// The lock, or the newtype around it that is returned whole.
    pub holder: Path,
    pub collection: Ty,
    /// The struct or enum in which the handle or guard leaves.
    pub wrapper: Option<AdtId>,
    /// The first `return` that gives this lock away.
    pub exit: EventId,
    /// The result is the handle or guard itself, and always of this lock.
    pub is_plain: bool,
}

impl<'a> Getter<'a> {
    /// One for each lock that the result may lead to.
    pub fn all_of(function: Func<'a>) -> Vec<Self> {
        let (mut provenances, mut getters) = (Provenances::default(), Vec::<Self>::new());
        for opening in openings(function.types, output_of(function)) {
            for (exit, value) in function.returns() {
                for provenance in provenances.inside(function, value, &opening.steps) {
                    if let Provenance::Outer(path) = provenance
                        && let Some(getter) = Self::new(function, &opening, exit, path)
                        && getters.iter().all(|other| other.lock != getter.lock)
                    {
                        getters.push(getter);
                    }
                }
            }
        }
        getters
    }

    fn new(function: Func<'a>, opening: &Opening, exit: EventId, path: Path) -> Option<Self> {
        let Opening { access, collection, wrapper, .. } = *opening;
        let lock = match access {
            Access::Handle if path.is_copy() => return None,
            Access::Handle => path,
            Access::Guard(_) => path.lock()?,
        };
        // A struct that was there before is not a wrapping of this function's making.
        let pairs = lock.steps.iter().rev().zip(opening.steps.iter().rev());
        let existing = pairs.take_while(|(own, step)| own == step).count();
        let (holder, inside) = lock.steps.split_at(lock.steps.len() - existing);
        let is_in_newtype =
            |field: FieldId| function.defs.adts[function.defs.fields[field].adt].fields.len() == 1;
        if !inside.iter().filter_map(|step| step.field_id()).all(is_in_newtype) {
            return None;
        }
        let holder = lock.prefix(holder.len());
        let is_plain = opening.steps.is_empty()
            && output_of(function) == function.output()
            && function.interface.result == Some(path);
        Some(Self { function, access, lock, holder, collection, wrapper, exit, is_plain })
    }

    pub fn is_read_only(self) -> bool {
        self.access == Access::Guard(Mode::Read)
    }

    pub fn is_pedantic(self) -> bool {
        self.is_read_only() || self.lock.steps.iter().any(|step| matches!(step, Step::Element(_)))
    }
}

/// `impl DerefMut` hides the type of a guard, but nothing of what it allows.
fn output_of(function: Func<'_>) -> Ty {
    if function.interface.guards.is_empty() || !syntax::returns_impl_deref_mut(function) {
        return function.output();
    }
    let mut results = function.returns().map(|(_, value)| function.ty(value));
    results.find(|ty| ty.payload().class().is_guard()).unwrap_or(function.output())
}
