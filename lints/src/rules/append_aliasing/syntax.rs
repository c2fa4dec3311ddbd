//! Finds the expressions that measure or iterate a collection.

use rustc_hash::FxHashMap;
use sharecheck_analyzer::flow::EventId;
use sharecheck_analyzer::models::{Actions, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind};

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub expr: ExprId,
    /// The part of `expr` that names the collection.
    pub collection: ExprId,
    pub collection_text: &'a str,
    pub event: EventId,
}

/// In source order.
pub fn readings(function: Func<'_>) -> Vec<Reading<'_>> {
    // A closure that runs several times has several regions, of which the first counts.
    let region_starts: FxHashMap<ExprId, EventId> =
        function.regions.iter().rev().map(|region| (region.expr, region.first)).collect();
    let mut readings = Vec::new();
    for (id, kind) in function.body.all_exprs() {
        let (expr, collection, event) = match kind {
            ExprKind::Method(call) if names::SURVEYING_METHODS.contains(&call.name) => {
                (id, call.receiver, function.values[function.value_of(id)].at)
            }
            ExprKind::Method(call)
                if names::COPYING_FROM.contains(&call.name)
                    && let [given] = call.args[..]
                    && function.body.method(given).is_none() =>
            {
                let list = match *function.body.kind(given) {
                    ExprKind::Borrow { operand, .. } => operand,
                    _ => given,
                };
                let Some(copy) = function
                    .calls_that(Actions::GROWS)
                    .find(|it| function.events[it.event].expr == id)
                else {
                    continue;
                };
                (list, list, copy.event)
            }
            ExprKind::For { iterable, .. }
                if function.body.method(*iterable).is_none()
                    && let Some(&start) = region_starts.get(&id) =>
            {
                (*iterable, *iterable, start)
            }
            _ => continue,
        };
        let collection_text = function.text(collection);
        readings.push(Reading { expr, collection, collection_text, event });
    }
    readings
}

/// Whether a loop is a `for` over a range or a list, with no `step_by`, `filter` or the like.
pub fn goes_through_every_item(function: Func<'_>, for_loop: ExprId) -> bool {
    let ExprKind::For { iterable, .. } = *function.body.kind(for_loop) else { return false };
    let method = |expr| function.body.method(expr);
    let mut adaptors = std::iter::successors(method(iterable), |it| method(it.receiver));
    adaptors.all(|it| names::LEAVING_NO_ITEM_OUT.contains(&it.name))
}
