//! Builds flows on demand, since a body needs the interfaces of the getters that it calls.

use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::{Flow, build};
use crate::program::{FnId, Program};

/// How many getters in a row are followed. It bounds the stack, and ends recursion.
const BUDGET: u8 = 12;

/// A flow, and how many levels of callees it needed; `None` if the budget cut them short.
pub(super) type Built = (Arc<Flow>, Option<u8>);

/// A flow depends only on its function and its budget, so never on the order of requests.
pub struct FlowStore<'p, 'w> {
    pub(super) program: &'p Program<'w>,
    whole: Vec<OnceLock<(Arc<Flow>, u8)>>,
    cut: DashMap<(FnId, u8), Arc<Flow>, FxBuildHasher>,
}

impl<'p, 'w> FlowStore<'p, 'w> {
    pub fn new(program: &'p Program<'w>) -> Self {
        let whole = program.functions.iter().map(|_| OnceLock::new()).collect();
        Self { program, whole, cut: DashMap::default() }
    }

    pub fn flow(&self, function: FnId) -> Arc<Flow> {
        self.within(function, BUDGET).0
    }

    pub(super) fn within(&self, function: FnId, budget: u8) -> Built {
        if let Some((flow, height)) =
            self.whole[function.index()].get().filter(|(_, height)| *height <= budget)
        {
            return (Arc::clone(flow), Some(*height));
        }
        if let Some(flow) = self.cut.get(&(function, budget)) {
            return (Arc::clone(&flow), None);
        }
        let (flow, height) = build::build(self, function, budget);
        let flow = Arc::new(flow);
        match height {
            Some(height) => drop(self.whole[function.index()].set((Arc::clone(&flow), height))),
            None => drop(self.cut.insert((function, budget), Arc::clone(&flow))),
        }
        (flow, height)
    }
}
