//! How much of a lock cycle is accepted.
//!
//! A baseline or an old commit accepts the sites of the rarest order, or of all that tie for it.
//! Those orders are then watched: any other site in them is new. A new site in the order that most
//! of the code uses is not, since it does what the finding advises.

use std::collections::BTreeSet;
use std::path::PathBuf;

use sharecheck_lints::excuse::TestSupport;
use sharecheck_lints::finding::{Cycle, Position, Severity, Site};

use super::identity::Identity;

pub struct Inversion {
    pub cycle: Cycle,
    /// One for each site, in the same shape.
    participants: Vec<Vec<Participant>>,
    /// Before any settings, which differ from place to place.
    pub(super) severity: Severity,
    watched: BTreeSet<usize>,
    /// How many orders were watched when it was accepted.
    orders_to_watch: usize,
}

/// A site, as the filters know it again.
pub struct Participant {
    pub file: PathBuf,
    pub expression: String,
    pub identity: Identity,
    pub is_accepted: bool,
    pub test_support: Option<TestSupport>,
}

impl Inversion {
    pub(super) fn new(
        cycle: Cycle,
        severity: Severity,
        participant: impl Fn(&Site) -> Participant,
    ) -> Self {
        let by_order = cycle.orders.iter().map(|order| order.sites.iter().map(&participant));
        let participants = by_order.map(Iterator::collect).collect();
        Self { cycle, participants, severity, watched: BTreeSet::new(), orders_to_watch: 1 }
    }

    pub fn participant(&self, at: Position) -> &Participant {
        &self.participants[at.order][at.site]
    }

    pub fn accept(&mut self, at: Position) {
        self.participants[at.order][at.site].is_accepted = true;
    }

    /// `tied` orders were equally rare then, this one included.
    pub fn watch(&mut self, order: usize, tied: usize) {
        self.watched.insert(order);
        self.orders_to_watch = self.orders_to_watch.max(tied);
    }

    /// The sites of an order that nothing accepts.
    pub fn pending_in(&self, order: usize) -> impl Iterator<Item = Position> {
        let is_pending =
            |&at: &Position| !self.cycle.site(at).is_allowed && !self.participant(at).is_accepted;
        self.cycle.positions_in(order).filter(is_pending)
    }

    /// The sites that keep it from being accepted, the likeliest to change first.
    pub fn open_sites(&self) -> Vec<Position> {
        let mut orders = Vec::from_iter(self.watched.iter().copied());
        // An order whose accepted sites have all gone has only new ones.
        if orders.len() < self.orders_to_watch {
            let is_candidate = |&order: &usize| {
                !self.watched.contains(&order) && self.pending_in(order).next().is_some()
            };
            let candidates = (0..self.cycle.orders.len()).filter(is_candidate).collect();
            orders.extend(self.cycle.rarest_of(candidates));
        }
        orders.into_iter().flat_map(|order| self.pending_in(order)).collect()
    }

    /// If only test support takes one of the orders, the product has no cycle.
    pub fn order_of_test_support(&self) -> Option<TestSupport> {
        let orders = 0..self.cycle.orders.len();
        let found = orders.filter_map(|order| self.test_support_at(self.cycle.positions_in(order)));
        found.max_by_key(|support| support.is_asked_for)
    }

    /// If all of the sites are test support: that of one, which is asked for if any is.
    fn test_support_at(&self, sites: impl Iterator<Item = Position>) -> Option<TestSupport> {
        let each: Option<Vec<_>> = sites.map(|at| self.participant(at).test_support).collect();
        each?.into_iter().max_by_key(|support| support.is_asked_for)
    }

    pub fn is_accepted(&self) -> bool {
        self.open_sites().is_empty()
    }
}
