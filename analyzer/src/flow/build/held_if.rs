//! Guards that are alive on only some paths, and the condition under which each is.

use super::Builder;
use super::state::{Choice, Holding, State};
use crate::flow::{Answers, Claim, Condition, EventId, Reach, Trust, ValueId};
use crate::models::Class;

impl Builder<'_, '_> {
    /// The guards after two branches from `fork` have met at `join`.
    pub(super) fn merged_guards(
        &self,
        sides: [&State; 2],
        (fork, join): (EventId, EventId),
        choices: &[Choice],
    ) -> Vec<Holding> {
        let mut of_sides = [None, None];
        let mut on_side = |side: usize, holding: &Holding| {
            let find = || self.side_condition(sides[side], (fork, join), side, choices);
            // Where the two disagree, shared data has changed between two tests.
            let condition = (*of_sides[side].get_or_insert_with(find))?;
            Some(holding.only_if.and(condition).unwrap_or(holding.only_if))
        };
        let [first, second] = sides.map(|side| &side.held);
        let mut merged = Vec::with_capacity(first.len());
        for holding in first {
            let only_if = match second.iter().find(|other| other.is_like(holding)) {
                Some(other) if other.only_if == holding.only_if => Some(holding.only_if),
                Some(other) => Condition::or(on_side(0, holding), on_side(1, other)),
                None => on_side(0, holding),
            };
            merged.extend(only_if.map(|only_if| Holding { only_if, ..*holding }));
        }
        for holding in second.iter().filter(|it| !first.iter().any(|own| own.is_like(it))) {
            merged.extend(on_side(1, holding).map(|only_if| Holding { only_if, ..*holding }));
        }
        merged
    }

    /// What a branch has tested, and the constants that it leaves in locals.
    fn side_condition(
        &self,
        state: &State,
        (fork, join): (EventId, EventId),
        side: usize,
        choices: &[Choice],
    ) -> Option<Condition> {
        let tested = Reach::between(&self.flow, fork, state.tail?)?;
        let reader = self.flow.reader(Trust::Shared);
        let assigned = choices.iter().filter_map(|&(values, merged)| {
            let answers = self.flow.constant_at(values[side], state.tail?)?;
            let is_own = |claim: &Claim| claim.is_about(merged);
            Some(reader.value(merged, answers, join)?.retain(is_own))
        });
        Some(assigned.fold(tested, |all, claim| all.and(claim).unwrap_or(all)))
    }

    /// Lets go of the guards that cannot be alive once this test has passed.
    pub(super) fn narrow_guards(&mut self, test: EventId) {
        if self.state.held.iter().all(|holding| holding.only_if.is_always()) {
            return;
        }
        let Some(known) = self.flow.reader(Trust::Shared).test(test) else { return };
        self.state.held.retain_mut(|holding| {
            holding.only_if.narrowed_by(known).map(|rest| holding.only_if = rest).is_some()
        });
    }

    /// The guards in an option are alive only if it is `Some`.
    pub(super) fn tie_guards_to_option(&mut self, option: ValueId) {
        let class = self.ty(option).without_refs().class();
        let (Class::Option, Some(tail)) = (class, self.state.tail) else { return };
        let guards = self.owners.guards_of(option);
        if guards.is_empty() {
            return;
        }
        let is_some = self.flow.reader(Trust::Private).value(option, Answers::presence(true), tail);
        let is_some = is_some.unwrap_or_default().without_unknown();
        for guard in guards {
            let stays = self.left_behind(guard, option);
            let is_inside = |it: &&mut Holding| it.guard == guard && Some(**it) != stays;
            for holding in self.state.held.iter_mut().filter(is_inside) {
                holding.only_if = holding.only_if.and(is_some).unwrap_or(holding.only_if);
            }
        }
    }
}
