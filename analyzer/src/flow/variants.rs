//! Which variant of an enum a value is, and which one a pattern asks for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{EventId, EventKind, Flow, Test, ValueId, ValueKind};
use crate::types::Head;

/// A variant is known by its position in its enum.
#[derive(Debug, Default)]
pub(super) struct Variants {
    pub built: FxHashMap<ValueId, u32>,
    /// By the `Assume` at which the value turns out to be this variant, or not to be.
    pub tested: FxHashMap<EventId, u32>,
    /// The values of `mut` locals, which may have become another variant since.
    pub changeable: FxHashSet<ValueId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Known(u32),
    /// Whichever the caller passes for this parameter.
    OfParam(u32),
    Unknown,
}

/// A parameter is one variant of its enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ParamVariant {
    pub param: u32,
    pub variant: u32,
}

impl Flow {
    pub fn variant(&self, value: ValueId) -> Variant {
        let whole = self.path(value).original();
        for source in self.sources(value) {
            if self.path(source).original() != whole
                || self.variants.changeable.contains(&source)
                || self.ty(source).head() == (Head::Ref { mutable: true })
            {
                break;
            }
            match self.values[source].kind {
                ValueKind::Param(index) => return Variant::OfParam(index),
                ValueKind::Wrap(_) => break,
                _ if let Some(&built) = self.variants.built.get(&source) => {
                    return Variant::Known(built);
                }
                _ => {}
            }
        }
        Variant::Unknown
    }

    /// The variant that the value of an `Assume` turns out to be, or not to be.
    pub fn tested_variant(&self, event: EventId) -> Option<u32> {
        self.variants.tested.get(&event).copied()
    }

    /// The variant of a parameter that a condition is about, and whether the parameter is that.
    pub fn variant_test(&self, event: EventId) -> Option<(ParamVariant, bool)> {
        let &variant = self.variants.tested.get(&event)?;
        let EventKind::Assume { value, test } = self.events[event].kind else { return None };
        let Variant::OfParam(param) = self.variant(value) else { return None };
        Some((ParamVariant { param, variant }, test == Test::Matches))
    }
}
