//! Who owns each guard, and when it is dropped.

use smallvec::SmallVec;

use super::Builder;
use super::lent_guards::lends_guard;
use super::state::{Holding, Scope};
use crate::base::{limits, spend};
use crate::flow::{Condition, EventKind, Guard, GuardId, Held, Life, List, Path, ValueId};
use crate::models::Class;
use crate::syntax::{ExprId, LocalId};

/// What `open` hands to `close`.
#[derive(Clone, Copy)]
pub(super) struct Opened {
    depth: u32,
    outer_temporary: Scope,
}

impl Builder<'_, '_> {
    /// Starts a scope for locals.
    pub(super) fn open(&mut self) -> Opened {
        self.depth += 1;
        Opened { depth: self.depth, outer_temporary: self.temporary }
    }

    /// Starts a scope that also ends the temporaries made in it.
    pub(super) fn open_temporary(&mut self, expr: ExprId) -> Opened {
        let opened = self.open();
        self.temporary = Scope { depth: self.depth, life: Life::Temporary(expr) };
        opened
    }

    /// Ends a scope, from which `result` is moved out.
    pub(super) fn close(&mut self, opened: Opened, result: ValueId) {
        self.temporary = opened.outer_temporary;
        self.depth = opened.depth - 1;
        self.consume(result);
        self.unwind(opened.depth);
        self.state.variables.retain(|(local, _)| self.locals[local.index()].1 < opened.depth);
    }

    /// Drops what the scopes from `depth` on hold.
    pub(super) fn unwind(&mut self, depth: u32) {
        let ends = |holding: &Holding| holding.scope.depth >= depth;
        if self.destructors.is_empty() {
            return self.state.held.retain(|holding| !ends(holding));
        }
        while let Some(index) = self.next_to_drop(ends) {
            let holding = self.state.held.remove(index);
            self.run_destructor(holding, false);
        }
    }

    /// The newest of the innermost scope, except that locals go by when they were declared.
    fn next_to_drop(&self, ends: impl Fn(&Holding) -> bool) -> Option<usize> {
        spend(self.state.held.len());
        let ending = self.state.held.iter().enumerate().filter(|(_, holding)| ends(holding));
        let last = ending.reduce(|a, b| match (a.1.scope, b.1.scope) {
            (older, newer) if older.depth > newer.depth => a,
            (
                Scope { depth, life: Life::Named(first) },
                Scope { life: Life::Named(second), .. },
            ) if depth == b.1.scope.depth && first > second => a,
            _ => b,
        });
        last.map(|(index, _)| index)
    }

    /// Hands the guards that a value owns to another holder.
    pub(super) fn move_to(&mut self, value: ValueId, scope: Scope) {
        for guard in self.owners.guards_of(value) {
            let stays = self.left_behind(guard, value);
            let moves = |holding: &mut Holding| holding.guard == guard && Some(*holding) != stays;
            let moved = self.state.held.extract_if(.., moves).reduce(|first, other| Holding {
                only_if: Condition::or(Some(first.only_if), Some(other.only_if))
                    .unwrap_or_default(),
                ..first
            });
            self.state.held.extend(moved.map(|holding| Holding { scope, ..holding }));
        }
    }

    /// When only one branch moved a guard into `value`, the local that still has it on the others.
    pub(super) fn left_behind(&self, guard: GuardId, value: ValueId) -> Option<Holding> {
        let is_other_local = |holding: &Holding| match holding.scope.life {
            Life::Named(local) => self.locals[local.index()].0 != value,
            _ => false,
        };
        let mut holdings = self.state.held.iter().copied().filter(|holding| holding.guard == guard);
        let (a, b) = (holdings.next()?, holdings.next()?);
        match (is_other_local(&a), is_other_local(&b)) {
            (true, false) => Some(a),
            (false, true) => Some(b),
            _ => None,
        }
    }

    /// Uses a value by value, which makes it a temporary.
    pub(super) fn consume(&mut self, value: ValueId) {
        self.move_to(value, self.temporary);
    }

    /// The value is gone, to where this body cannot see.
    pub(super) fn release(&mut self, value: ValueId) {
        self.release_except(value, ValueId::NONE);
    }

    pub(super) fn release_except(&mut self, value: ValueId, survivor: ValueId) {
        let owned = self.owners.guards_of(value);
        if !owned.is_empty() {
            let kept = self.owners.guards_of(survivor);
            self.state
                .held
                .retain(|holding| !owned.contains(&holding.guard) || kept.contains(&holding.guard));
        }
    }

    /// `drop(value)`.
    pub(super) fn drop_value(&mut self, value: ValueId) {
        let owned = self.owners.guards_of(value);
        let stays: SmallVec<[_; 2]> =
            owned.iter().filter_map(|&guard| self.left_behind(guard, value)).collect();
        self.drop_holdings(|holding| owned.contains(&holding.guard) && !stays.contains(holding));
    }

    /// Drops what a local held before it is assigned `value`.
    pub(super) fn drop_previous(&mut self, local: LocalId, value: ValueId) {
        let kept = self.owners.guards_of(value);
        self.drop_holdings(|holding| {
            holding.scope.life == Life::Named(local) && !kept.contains(&holding.guard)
        });
    }

    /// Takes a lock here.
    pub(super) fn acquire(&mut self, guard: Guard, dormant: bool) -> GuardId {
        let id = self.add_guard(guard);
        self.flow.guards[id].event = self.emit(EventKind::Acquire(id));
        self.keep_alive(id, self.temporary, dormant);
        id
    }

    pub(super) fn hold(&mut self, guard: Guard, scope: Scope, dormant: bool) -> GuardId {
        let id = self.add_guard(guard);
        self.keep_alive(id, scope, dormant);
        id
    }

    pub(super) fn add_guard(&mut self, guard: Guard) -> GuardId {
        self.flow.guards.push(guard);
        GuardId::new(self.flow.guards.len() - 1)
    }

    pub(super) fn keep_alive(&mut self, guard: GuardId, scope: Scope, dormant: bool) {
        if !limits::GUARDS.has_room(self.state.held.len()) {
            self.state.held.remove(0);
        }
        let only_if = self.flow.guards[guard].only_if;
        self.state.held.push(Holding { guard, scope, only_if, cfg: self.cfg, dormant });
    }

    /// Follows a guard that arrives in a parameter, so that callers learn when it is dropped.
    pub(super) fn receive_guard(&mut self, value: ValueId, param: u32) {
        let ty = self.ty(value);
        let ty = if lends_guard(ty) { ty.arg(0) } else { ty };
        if let Class::Guard(kind, mode) = ty.payload().class() {
            let guard =
                Guard { param: Some(param), ..Guard::new(Path::UNKNOWN, kind, mode, self.expr) };
            let id = self.hold(guard, Scope { depth: self.depth, life: Life::Extended }, false);
            self.owners.give(value, &[id]);
            self.tie_guards_to_option(value);
        }
    }

    pub(super) fn held_now(&mut self) -> List {
        if self.state.held.is_empty() {
            return List::default();
        }
        let visible = |holding: &&Holding| {
            let elsewhere = matches!((holding.cfg, self.cfg), (Some(a), Some(b)) if a != b);
            !holding.dormant && !elsewhere && !self.destructors.contains_key(&holding.guard)
        };
        let now = self.state.held.iter().filter(visible).map(|holding| Held {
            guard: holding.guard,
            life: holding.scope.life,
            only_if: holding.only_if,
        });
        let now: SmallVec<[Held; 4]> = now.collect();
        let pool = &mut self.flow.held;
        if pool.ends_with(&now) {
            return List { start: (pool.len() - now.len()) as u32, len: now.len() as u32 };
        }
        List::append(pool, now)
    }
}
