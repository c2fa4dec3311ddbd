//! The whole program: every flow, who calls whom, and what each function does through its callees.

mod call_effects;
mod callbacks;
mod dispatch;
mod effect;
mod event_effects;
mod extractors;
mod func;
mod glue;
mod growing;
mod index;
mod instances;
mod kept;
mod mentions;
mod origins;
mod recursion;
mod rounds;
mod settling;
mod slots;
mod source_map;
mod summary;
mod written;

use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use effect::{Choice, Effect, EffectKind, Effects, Identity, Next, Subject};
pub use func::Func;
pub use index::Site;
pub(crate) use kept::KeptSummaries;
pub use mentions::Mentions;
pub use origins::store;
pub use slots::Slot;
pub use written::WrittenCall;

use self::call_effects::PassedChoice;
use self::dispatch::{Dispatch, Targets};
use self::index::Index;
use self::summary::Summary;
use crate::base::{Problem, Symbol, spend};
use crate::defs::{FieldId, FnId};
use crate::flow::{EventId, Flow, Path, Reader, RegionId, Root, Trust, ValueId};
use crate::types::Types;

pub struct Program<'w> {
    pub types: Types<'w>,
    flows: Vec<Arc<Flow>>,
    summaries: Vec<Summary>,
    index: Index,
    dispatch: Dispatch,
    recursions: OnceLock<Vec<usize>>,
}

/// The program without its summaries, which are made from this.
#[derive(Clone, Copy)]
struct Code<'c> {
    types: &'c Types<'c>,
    flows: &'c [Arc<Flow>],
    index: &'c Index,
    dispatch: &'c Dispatch,
    /// Where to note each choice that is passed, since that looks at the whole program.
    choices: Option<&'c Mutex<FxHashSet<PassedChoice>>>,
}

impl<'c> Code<'c> {
    fn new(
        types: &'c Types<'c>,
        flows: &'c [Arc<Flow>],
        index: &'c Index,
        dispatch: &'c Dispatch,
    ) -> Self {
        Self { types, flows, index, dispatch, choices: None }
    }

    fn flow(self, function: FnId) -> &'c Flow {
        &self.flows[function.index()]
    }

    fn reader(self, function: FnId, trust: Trust) -> Reader<'c> {
        self.flow(function).reader(trust).among(self.types, self.flows)
    }
}

impl<'w> Program<'w> {
    pub(crate) fn new(
        types: Types<'w>,
        flows: Vec<Arc<Flow>>,
        kept: Option<&mut KeptSummaries>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let index = Index::new(&types.defs, &flows);
        let (summaries, dispatch) = rounds::summarize(&types, &flows, &index, kept, problems);
        Self { types, flows, summaries, index, dispatch, recursions: OnceLock::new() }
    }

    fn code(&self) -> Code<'_> {
        Code::new(&self.types, &self.flows, &self.index, &self.dispatch)
    }

    /// The effect that a caller's stands for.
    fn effect(&self, Next { function, region, index }: Next) -> Effect {
        match region {
            RegionId::BODY => self.summary(function)[index as usize],
            _ => self.dispatch.closures[&(function, region)][index as usize],
        }
    }

    /// `None` for a function without a body.
    pub fn function(&self, id: FnId) -> Option<Func<'_>> {
        let (defs, flow) = (&self.types.defs, &*self.flows[id.index()]);
        if flow.events.is_empty() {
            return None;
        }
        let (syntax, file) = (defs.functions[id].syntax, defs.functions[id].file);
        let body = syntax.body.as_ref()?;
        Some(Func { program: self, types: &self.types, defs, id, flow, syntax, body, file })
    }

    pub fn functions(&self) -> impl ParallelIterator<Item = Func<'_>> {
        (0..self.flows.len()).into_par_iter().filter_map(|index| self.function(FnId::new(index)))
    }

    pub fn functions_in_order(&self) -> impl Iterator<Item = Func<'_>> {
        (0..self.flows.len()).filter_map(|index| self.function(FnId::new(index)))
    }

    /// What a call of the function does to its parameters and to statics.
    pub fn summary(&self, function: FnId) -> &[Effect] {
        self.summaries[function.index()].effects()
    }

    pub fn visit<'a>(&'a self, sites: &'a [Site]) -> impl Iterator<Item = (Func<'a>, EventId)> {
        let sites = sites.iter().inspect(|_| spend(1));
        sites.filter_map(|site| Some((self.function(site.function)?, site.event)))
    }

    pub fn callers(&self, function: FnId) -> impl Iterator<Item = (Func<'_>, EventId)> {
        self.visit(&self.index.callers[function.index()])
    }

    /// The events that act on the last field of a path, or else on its static, in any instance.
    pub fn uses(&self, path: Path) -> impl Iterator<Item = (Func<'_>, EventId)> {
        self.visit(match (path.last_field(), path.root) {
            (Some(field), _) => &self.index.field_uses[field.index()],
            (None, Root::Static(id)) => &self.index.static_uses[id.index()],
            _ => &[],
        })
    }

    /// Each value that a literal or an assignment stores in a field.
    pub fn stored_values(
        &self,
        field: FieldId,
    ) -> impl Iterator<Item = (Func<'_>, EventId, ValueId)> {
        let stored = self.index.field_values[field.index()].iter().inspect(|_| spend(1));
        stored.filter_map(|(site, value)| Some((self.function(site.function)?, site.event, *value)))
    }

    /// Each type and field of outside data that some literal gives a value.
    pub fn outside_literals(&self) -> impl Iterator<Item = (Symbol, Symbol)> {
        self.index.outside_literals.iter().copied()
    }

    /// Every send on any channel.
    pub fn sends(&self) -> &[Site] {
        &self.index.sends
    }

    /// Every send, receive, notification and request to stop.
    pub fn signals(&self) -> &[Site] {
        &self.index.signals
    }

    /// For a call of a stored closure, whether every one that can be there is seen. Where none is
    /// seen in a handle, they come through a clone of it.
    pub fn has_all_closures_in_view(&self, call: Site) -> bool {
        let Some(Targets::Closures(closures)) = self.dispatch.targets.get(&call) else {
            return false;
        };
        let is_own = |field| !self.types.is_pointer(self.types.of_field(field));
        closures.is_whole && (!closures.all.is_empty() || closures.field.is_some_and(is_own))
    }

    /// Whether each closure in a collection, or in the structs that it holds, is written in view.
    pub fn keeps_only_own_closures(&self, collection: Path) -> bool {
        callbacks::are_all_own(self.code(), collection)
    }

    /// Every call that installs a panic hook.
    pub fn panic_hooks(&self) -> &[Site] {
        &self.index.panic_hooks
    }
}
