//! The futures of a list that `join_all` polls together.

use super::row_call::RowCall;
use super::thunks::Work;
use super::{Builder, Values};
use crate::flow::{EventId, LoopForm, Path, RegionId, Root, ValueId};
use crate::models::Actions;
use crate::types::Ty;

impl<'b> Builder<'b, '_> {
    /// The result of a call, as a future that runs those in view if the call is a `join_all`.
    pub(super) fn with_joined_futures(&mut self, call: &RowCall<'b>, result: ValueId) -> ValueId {
        if !call.row.actions.contains(Actions::JOINS | Actions::GATHERS) {
            return result;
        }
        let futures = self.futures_in(call.arg(0));
        if futures.is_empty() {
            return result;
        }
        self.thunk(self.ty(result), Work::All(futures))
    }

    /// Those that the list or iterator was made of, or that a loop or every path has added to it.
    fn futures_in(&self, list: ValueId) -> Values {
        let path = self.path(list);
        let Path { root: Root::Fresh(root), steps: [] } = path else { return Values::new() };
        let added = self.flow.calls_that(Actions::GROWS).filter(|it| self.path(it.target) == path);
        let parts = added.filter_map(|it| it.args.last().copied()).chain([root]);
        let parts = parts.flat_map(|it| self.flow.contents(it));
        let mut futures = Values::new();
        for future in parts.filter_map(|it| self.thunk_of(it)).map(|it| &self.thunks[it]) {
            let is_there = self.is_made_for_each_item(future.value)
                || future
                    .at
                    .zip(self.state.tail)
                    .is_some_and(|(at, now)| self.flow.dominates(at, now));
            if is_there && !future.work.is_callable() && !futures.contains(&future.value) {
                futures.push(future.value);
            }
        }
        futures
    }

    pub(super) fn run_joined(&mut self, futures: &[ValueId]) -> ValueId {
        let first = EventId::new(self.flow.events.len());
        let mut results = Values::new();
        for &future in futures {
            let start = EventId::new(self.flow.events.len());
            if self.is_made_for_each_item(future) {
                results.push(self.run_repeatedly(LoopForm::Each, future, &[], None));
                self.flow.joined_copies.push(start..EventId::new(self.flow.events.len()));
            } else {
                results.push(self.run_even_if_endless(future, |this| this.run(future, &[])));
            }
        }
        self.flow.joined.push(first..EventId::new(self.flow.events.len()));
        self.derived(Ty::UNKNOWN, &results)
    }

    /// What `try_join!` gives.
    pub(super) fn all_or_failure(&mut self, results: &[ValueId]) -> ValueId {
        let payloads: Values = results.iter().map(|&result| self.item(result)).collect();
        let all = self.tuple(&payloads);
        // A view, and no `Ok`, since any of them may fail.
        let outcome = self.view(all, Ty::model(self.defs.known.result, &[self.ty(all)]));
        self.owners.inherit(outcome, &[all]);
        outcome
    }

    /// In a loop that is over by now.
    fn is_made_for_each_item(&self, future: ValueId) -> bool {
        let around = |start: RegionId| {
            let regions = std::iter::successors(Some(start), |&it| self.flow.regions[it].parent);
            regions.filter(|&it| self.flow.loop_form(it).is_some())
        };
        self.thunk_of(future).is_some_and(|index| {
            around(self.thunks[index].region).any(|it| around(self.region).all(|open| open != it))
        })
    }
}
