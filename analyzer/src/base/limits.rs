//! Every size at which the analysis gives up. Ordinary code, however large, reaches none of them.

use std::cell::Cell;

#[derive(Debug, PartialEq, Eq)]
pub struct Limit {
    pub name: &'static str,
    pub size: usize,
    /// What `size` counts, in the plural.
    pub counts: &'static str,
}

thread_local! {
    /// The first limit that the work on this thread has reached.
    pub(super) static REACHED: Cell<Option<&'static Limit>> = const { Cell::new(None) };
}

impl Limit {
    /// Whether one more fits beside `count`. If not, the work in hand is marked as incomplete.
    pub fn has_room(&'static self, count: usize) -> bool {
        if count >= self.size {
            self.mark_reached();
        }
        count < self.size
    }

    /// Marks the work in hand as incomplete, for instance because it read a result that is.
    pub fn mark_reached(&'static self) {
        REACHED.set(REACHED.get().or(Some(self)));
    }
}

impl std::fmt::Display for Limit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "the limit `{}` ({} {})", self.name, self.size, self.counts)
    }
}

pub static STEPS: Limit =
    Limit { name: "steps", size: 100_000_000, counts: "steps of one search on one function" };
/// Not among `ALL`, since it costs suggestions and no findings.
pub static FIX_STEPS: Limit = Limit {
    name: "fix-steps",
    size: 20_000_000,
    counts: "steps for one rule's fixes in a function",
};
pub static TYPE_SIZE: Limit = Limit { name: "type-size", size: 1024, counts: "parts of one type" };
pub static PATH_STEPS: Limit =
    Limit { name: "path-steps", size: 64, counts: "fields, elements and locks in one access path" };
pub static GUARDS: Limit =
    Limit { name: "guards", size: 1024, counts: "guards and destructors alive at once" };
pub static VARIABLES: Limit =
    Limit { name: "variables", size: 1024, counts: "reassigned locals in scope at once" };
pub static CLOSURE_NESTING: Limit =
    Limit { name: "closure-nesting", size: 64, counts: "closures running inside one another" };
pub static CLOSURE_DEPTH: Limit =
    Limit { name: "closure-depth", size: 1000, counts: "expressions around a running closure" };
pub static CLOSURE_RERUNS: Limit = Limit {
    name: "closure-reruns",
    size: 200_000,
    counts: "expressions that one function evaluates again, for closures and listed handles",
};
pub static RECURSIVE_GETTERS: Limit = Limit {
    name: "recursive-getters",
    size: 64,
    counts: "rounds to settle what the functions that lead to a recursion return",
};
pub static SUMMARY: Limit =
    Limit { name: "summary", size: 16_384, counts: "effects in the summary of one function" };

pub static CHECK_DEPTH: Limit =
    Limit { name: "check-depth", size: 1000, counts: "nested calls that may check one option" };
pub static INVERSIONS: Limit =
    Limit { name: "inversions", size: 500, counts: "cycles among one group of locks" };

pub static MACRO_DEPTH: Limit =
    Limit { name: "macro-depth", size: 256, counts: "macros expanding inside one another" };
pub static MACRO_SIZE: Limit = Limit {
    name: "macro-size",
    size: 2_000_000,
    counts: "tokens matched and written for one call of a macro",
};

pub static ALL: &[&Limit] = &[
    &STEPS,
    &TYPE_SIZE,
    &PATH_STEPS,
    &GUARDS,
    &VARIABLES,
    &CLOSURE_NESTING,
    &CLOSURE_DEPTH,
    &CLOSURE_RERUNS,
    &RECURSIVE_GETTERS,
    &SUMMARY,
    &CHECK_DEPTH,
    &INVERSIONS,
    &MACRO_DEPTH,
    &MACRO_SIZE,
];
