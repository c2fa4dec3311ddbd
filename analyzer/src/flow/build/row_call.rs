//! A call of a row of the tables, and what has come of it so far.

use super::Values;
use crate::base::Symbol;
use crate::defs::FnId;
use crate::flow::{EventId, ValueId};
use crate::models::Row;
use crate::types::Ty;

#[derive(Clone)]
pub(super) struct RowCall<'b> {
    pub row: &'b Row,
    pub name: Symbol,
    pub args: Values,
    pub is_method: bool,
    /// The function in view that the settings give this row.
    pub callee: Option<FnId>,
    /// The type before `::name`.
    pub own: Ty,
    /// The type in the turbofish, or the one wanted of the result.
    pub hint: Ty,
    pub event: Option<EventId>,
    pub spawn: Option<EventId>,
    pub guard: ValueId,
    pub ran: ValueId,
}

impl<'b> RowCall<'b> {
    pub fn new(row: &'b Row, name: Symbol, args: &[ValueId]) -> Self {
        let (own, hint, guard, ran) = (Ty::UNKNOWN, Ty::UNKNOWN, ValueId::NONE, ValueId::NONE);
        Self {
            row,
            name,
            args: args.into(),
            is_method: false,
            callee: None,
            own,
            hint,
            event: None,
            spawn: None,
            guard,
            ran,
        }
    }

    pub fn hinted(self, hint: Ty) -> Self {
        Self { hint, ..self }
    }

    pub fn arg(&self, index: usize) -> ValueId {
        self.args.get(index).copied().unwrap_or(ValueId::NONE)
    }
}
