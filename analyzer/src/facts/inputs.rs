//! All that went into some values.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::spend;
use crate::flow::{EventId, EventKind, Flow, Path, Root, Step, ValueId};
use crate::models::{Actions, names};
use crate::types::Head;

/// The values and all that they were computed from, looking only into those that `enters` accepts.
pub fn inputs_of(
    flow: &Flow,
    values: Vec<ValueId>,
    enters: impl Fn(ValueId) -> bool,
) -> Vec<ValueId> {
    walk(values, |value, pending| {
        if enters(value) {
            pending.extend(flow.operands(value));
        }
    })
}

/// What a body puts into each of its own values: by adding, assigning or printing into them, by
/// lending them to a call, or in the round before.
pub struct Additions(FxHashMap<Path, Vec<ValueId>>);

impl Additions {
    pub fn new(flow: &Flow) -> Self {
        let mut added = FxHashMap::<Path, Vec<ValueId>>::default();
        let mut add = |place: Path, values: &[ValueId]| {
            let copy = place.steps.iter().rposition(|step| matches!(step, Step::Copy(_)));
            let shortest = match (copy, place.root) {
                (Some(copy), _) => copy + 1,
                (None, Root::Fresh(_)) => 0,
                _ => return,
            };
            for length in shortest..=place.steps.len() {
                added.entry(place.prefix(length)).or_default().extend(values);
            }
        };
        for (event, _) in flow.live_events() {
            if let Some((place, values)) = filling(flow, event) {
                add(flow.path(place), values);
            }
        }
        for &(start, end) in &flow.carried {
            add(flow.path(start), &[end]);
        }
        Self(added)
    }

    /// The inputs of the values, of what is put into the collections among those, and so on.
    pub fn ingredients_of(&self, flow: &Flow, values: Vec<ValueId>) -> Vec<ValueId> {
        let mut opened = FxHashSet::default();
        walk(values, |value, pending| {
            pending.extend(flow.operands(value));
            if let Some(added) = self.0.get(&flow.path(value))
                && opened.insert(flow.path(value))
            {
                pending.extend(added);
            }
        })
    }
}

/// The value that an event puts something into, and what that is made of.
pub fn filling(flow: &Flow, event: EventId) -> Option<(ValueId, &[ValueId])> {
    if let EventKind::Assign { target, value, .. } = &flow.events[event].kind {
        return Some((*target, std::slice::from_ref(value)));
    }
    let args = flow.arguments(event);
    if let Some(call) = flow.modelled(event) {
        let is_filling = call.actions.intersects(Actions::GROWS | Actions::WRITES)
            || call.actions.contains(Actions::FORMATS)
                && names::WRITING_MACROS.contains(&call.name);
        return if is_filling { Some((call.target, args.get(1..)?)) } else { None };
    }
    let is_lent = |&&arg: &&ValueId| {
        flow.ty(arg).head() == Head::Ref { mutable: true } && flow.path(arg).lock().is_none()
    };
    Some((*args.iter().find(is_lent)?, args))
}

/// Each value once: those that are pending, and those that `expand` adds for any of them.
fn walk(
    mut pending: Vec<ValueId>,
    mut expand: impl FnMut(ValueId, &mut Vec<ValueId>),
) -> Vec<ValueId> {
    let (mut seen, mut reached) = (FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        spend(1);
        if seen.insert(value) {
            reached.push(value);
            expand(value, &mut pending);
        }
    }
    reached
}
