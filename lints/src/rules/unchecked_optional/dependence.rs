//! Asks of many values whether they were computed from a certain input.

use rustc_hash::FxHashMap;
use sharecheck_analyzer::base::spend;
use sharecheck_analyzer::flow::{Flow, Path, Root, Step, ValueId, ValueKind};
use sharecheck_analyzer::types::Head;

/// Keeps the answer for each value on the way, since the values of a long body build on one
/// another. Every question must be about the same body and the same input.
#[derive(Default)]
pub struct Dependence {
    answers: FxHashMap<ValueId, bool>,
}

impl Dependence {
    pub fn holds(
        &mut self,
        flow: &Flow,
        value: ValueId,
        is_input: impl Fn(ValueId) -> bool,
    ) -> bool {
        // Each value is an operand of the one before, and comes with its untried operands.
        let mut trail = Vec::new();
        let mut next = Some(value);
        while let Some(value) = next {
            spend(1);
            let known = self.answers.get(&value).copied();
            if known.unwrap_or_else(|| is_input(value)) {
                self.answers.extend(trail.into_iter().map(|(dependent, _)| (dependent, true)));
                return true;
            }
            if known.is_none() {
                self.answers.insert(value, false);
                trail.push((value, inputs(flow, value)));
            }
            next = next_operand(&mut trail);
        }
        false
    }
}

/// One part of a tuple does not depend on the others.
fn inputs(flow: &Flow, value: ValueId) -> impl Iterator<Item = ValueId> {
    let mut inputs = flow.operands(value);
    if let ValueKind::Part(_) = flow.values[value].kind
        && let Path { root: Root::Fresh(tuple), steps: [Step::Named(position)] } = flow.path(value)
        && let ValueKind::Aggregate(parts) = flow.values[tuple].kind
        && flow.ty(tuple).head() == Head::Tuple
        && let Some(&part) = position.parse().ok().and_then(|it: usize| flow.list(parts).get(it))
    {
        inputs[0] = part;
    }
    inputs.into_iter()
}

fn next_operand(trail: &mut Vec<(ValueId, impl Iterator<Item = ValueId>)>) -> Option<ValueId> {
    loop {
        let (_, operands) = trail.last_mut()?;
        if let Some(operand) = operands.next() {
            return Some(operand);
        }
        trail.pop();
    }
}
