//! The errors in results, as far as a `?` needs them to call the right `From`.

use super::row_call::RowCall;
use super::{Builder, TargetKind};
use crate::base::Symbol;
use crate::flow::{Callee, Interface, RegionId, ValueId};
use crate::models::{Class, names};

impl<'b> Builder<'b, '_> {
    /// `ok_or` and `map_err` make an error of their last argument.
    pub(super) fn note_error(&mut self, call: &RowCall<'b>, result: ValueId) {
        if names::MAKE_AN_ERROR.contains(&call.name) {
            let error = if call.ran == ValueId::NONE { call.arg(1) } else { call.ran };
            self.flow.errors.insert(result, error);
        } else if names::REPLACE_THE_ERROR.contains(&call.name) {
            self.flow.errors.insert(result, ValueId::NONE);
        }
    }

    /// Gives the error of a call's result the handles that the callee puts into it.
    pub(super) fn import_error(
        &mut self,
        interface: &Interface,
        args: &[ValueId],
        result: ValueId,
    ) {
        if interface.error_parts.is_empty() {
            return;
        }
        let error = self.derived(self.ty(result).arg(1), &[result]);
        self.import_parts(&interface.error_parts, args, self.path(error));
        self.flow.errors.insert(result, error);
    }

    /// A `?` converts the error to that of the function. That of a closure is not known.
    pub(super) fn convert_error(&mut self, result: ValueId) {
        let wanted = self.types.signature(self.function).output.arg(1);
        let frames = self.targets.iter().filter(|target| target.kind == TargetKind::Frame);
        let is_in_body =
            frames.count() == 1 && self.flow.regions[self.region].thread == RegionId::BODY;
        if !is_in_body || wanted.is_unknown() || self.ty(result).class() != Class::Result {
            return;
        }
        let known = self.flow.errors.get(&result).copied();
        let given = known.map_or(self.ty(result).arg(1), |error| self.ty(error));
        if !given.is_unknown()
            && let Some(function) = self.types.conversion(Symbol::from(names::FROM), given, wanted)
        {
            let error = known.unwrap_or_else(|| self.derived(given, &[result]));
            self.emit_call(Callee::Function(function), &[error], wanted);
        }
    }
}
