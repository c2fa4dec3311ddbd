//! What one call makes of its callee's conditions, of which many share their claims.

use rustc_hash::FxHashMap;

use super::condition::{Claim, Condition};
use super::reader::Reader;
use crate::flow::EventId;

#[derive(Default)]
pub struct Decisions {
    conditions: FxHashMap<Condition, Option<Condition>>,
    claims: FxHashMap<Claim, Option<Condition>>,
    tests: Option<Vec<Condition>>,
}

impl Decisions {
    /// `None` if the arguments rule the condition out, or the tests on the way to the call do.
    pub fn decide(
        &mut self,
        reader: &Reader<'_>,
        call: EventId,
        condition: Condition,
    ) -> Option<Condition> {
        let Self { conditions, claims, tests } = self;
        *conditions.entry(condition).or_insert_with(|| {
            let given = condition.replace(|claim| {
                *claims.entry(*claim).or_insert_with(|| reader.claim_at_call(call, claim))
            })?;
            if !given.has_known_claims() {
                return Some(given);
            }
            let tests = tests.get_or_insert_with(|| reader.tests_before(call).collect());
            tests.iter().copied().try_fold(given, Condition::narrowed_by)
        })
    }
}
