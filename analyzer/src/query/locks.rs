//! Acquisitions that happen while other guards are alive.

use crate::Func;
use crate::finding::Label;
use crate::flow::{
    Callee, EventId, EventKind, Guard, Held, Key, Life, LoopForm, Path, RegionId, RegionKind, Root,
    Step, Test, ValueId, ValueKind,
};
use crate::models::{Actions, LockKind, Mode};
use crate::program::FnId;
use crate::source::Range;
use crate::summary::{Effect, EffectKind, bit};
use crate::syntax::{ExprId, ExprKind};
use crate::ty::Ty;

/// In expressions.
const MIN_FINISHED_SIZE: usize = 24;
const MAX_AWAIT_DEPTH: u8 = 4;

/// A lock is waited for while a guard is alive.
#[derive(Clone, Copy)]
pub struct Nesting {
    pub held: Held,
    pub outer: Guard,
    pub inner: Effect,
    pub kind: LockKind,
    pub mode: Mode,
    pub key: Option<Key>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conflict {
    Always,
    /// Two keys of a sharded map may share a shard.
    SameShard,
    /// Two reads hang once a writer waits between them.
    WaitingWriter,
}

/// Whether `wanted` has to wait for a guard in mode `held`.
pub fn conflict(kind: LockKind, held: Mode, wanted: Mode) -> Option<Conflict> {
    match (held, wanted) {
        _ if kind == LockKind::Reentrant => None,
        (Mode::Write, _) | (_, Mode::Write) | (Mode::Upgradable, Mode::Upgradable) => {
            Some(Conflict::Always)
        }
        (Mode::Upgradable, _) | (_, Mode::Recursive) => None,
        _ => {
            matches!(kind, LockKind::Blocking | LockKind::Async).then_some(Conflict::WaitingWriter)
        }
    }
}

impl<'a> Func<'a> {
    pub fn nestings(self) -> Vec<Nesting> {
        let mut found = Vec::new();
        for (event, _) in self.live_events().filter(|(event, _)| !self.held(*event).is_empty()) {
            for inner in self.effects_at(event) {
                let EffectKind::Acquire { kind, mode, key, tried: false } = inner.kind else {
                    continue;
                };
                let alive = |held: &&Held| !matches!(held.life, Life::Passed(arg) if inner.held_params & bit(arg) == 0);
                for &held in self.held(event).iter().filter(alive) {
                    found.push(Nesting {
                        held,
                        outer: self.guards[held.guard],
                        inner,
                        kind,
                        mode,
                        key,
                    });
                }
            }
        }
        found
    }

    /// For each guard, the worst and then the first acquisition of its own lock while it lives.
    pub fn relocks(self) -> Vec<(Nesting, Conflict)> {
        let judge = |nesting: Nesting| {
            if !self.same_lock(nesting.outer.lock, nesting.inner.path) {
                return None;
            }
            match (
                conflict(nesting.kind, nesting.outer.mode, nesting.mode)?,
                nesting.outer.key,
                nesting.key,
            ) {
                (Conflict::WaitingWriter, ..) => {
                    self.writer_of(nesting.outer.lock).map(|_| Conflict::WaitingWriter)
                }
                (_, Some(a), Some(b)) if a != b || a == Key::Any => Some(Conflict::SameShard),
                (conflict, ..) => Some(conflict),
            }
            .map(|conflict| (nesting, conflict))
        };
        let mut found: Vec<_> = self.nestings().into_iter().filter_map(judge).collect();
        found.sort_by_cached_key(|(nesting, conflict)| {
            (nesting.held.guard, self.is_far_fetched(nesting.inner), *conflict, nesting.inner.event)
        });
        found.dedup_by_key(|(nesting, _)| nesting.held.guard);
        // A guard that was itself taken twice over adds nothing new.
        let repeats: Vec<EventId> = found.iter().map(|(nesting, _)| nesting.inner.event).collect();
        found.retain(|(nesting, _)| {
            !repeats.contains(&nesting.outer.event) || nesting.outer.event == nesting.inner.event
        });
        found
    }

    /// Whether the way to an effect passes so many conditions in callees that some of them probably
    /// rule it out, as a flag against re-entry does.
    pub fn is_far_fetched(self, effect: Effect) -> bool {
        let doubt = |(callee, effect): (Func<'_>, Effect)| {
            let tests = callee.conditions(effect.event).take(16).filter(|(at, ..)| {
                !matches!(callee.kind(callee.events[*at].expr), ExprKind::Try(_))
            });
            let weights = tests.map(|(_, value, test)| {
                // Which variant an argument is, its caller knows and this analysis does not.
                let root = callee.path(value).root;
                let is_given = matches!(root, Root::Param(index) if !callee.is_self(root) || !callee.program.signature(callee.id).params[index as usize].is_ref());
                // A test of a counter, as in recursion, comes out both ways in time.
                let is_count = |operand: &ValueId| callee.ty(*operand) == Ty::NUMBER && callee.path(*operand).steps.is_empty();
                let counts = matches!(callee.values[value].kind, ValueKind::Binary(_, a, b) if [a, b].iter().all(is_count)) || is_count(&value);
                match test {
                    _ if counts => 0,
                    Test::Matches if is_given => 2,
                    Test::Present | Test::Absent => 0,
                    _ => 1,
                }
            });
            weights.max().unwrap_or(0)
        };
        self.descend(effect).skip(1).take(32).map(doubt).sum::<u32>() > 1
    }

    /// Some place that takes this lock to write.
    pub fn writer_of(self, lock: Path) -> Option<Label> {
        let class = lock.class();
        let writes = |function: Func<'_>, effect: &Effect| {
            matches!(effect.kind, EffectKind::Acquire { mode: Mode::Write, tried: false, .. })
                && (class.is_some() && effect.path.class() == class
                    || function.id == self.id && effect.path == lock)
        };
        let elsewhere = self.analysis.uses(lock).flat_map(|(function, event)| {
            function.effects_at(event).into_iter().map(move |effect| (function, effect))
        });
        let mut all = self.effects().map(|effect| (self, effect)).chain(elsewhere);
        let (function, effect) = all.find(|(function, effect)| writes(*function, effect))?;
        Some(function.label(effect.event, format!("`{}` takes it to write", function.name())))
    }

    /// The loop whose header holds the guard, when its body takes the lock in order to write.
    pub fn interrupted_iteration(self, nesting: &Nesting) -> Option<RegionId> {
        let owner = match nesting.held.life {
            Life::Temporary(owner) => owner,
            Life::Helper => nesting.outer.expr,
            _ => return None,
        };
        let (region, _) =
            self.local_regions(nesting.inner.event).find(|(_, region)| match region.kind {
                RegionKind::Loop { form: LoopForm::For, .. } => region.expr == owner,
                RegionKind::Loop { form: LoopForm::Each, .. } => {
                    self.contains(region.expr, nesting.outer.expr)
                }
                _ => false,
            })?;
        let changes = |effect: &Effect| {
            effect.kind.changes(Actions::CHANGES) && effect.path.starts_with(nesting.inner.path)
        };
        // A mutex has only one mode, so what is done with it has to tell.
        let writes = nesting.outer.mode != Mode::Write
            || self.events_in(region).any(|(event, _)| self.effects_at(event).iter().any(changes));
        (nesting.mode == Mode::Write && writes).then_some(region)
    }

    /// Where a guard was taken, and why it is still alive.
    pub fn guard_story(self, held: Held) -> Vec<Label> {
        let guard = &self.guards[held.guard];
        let taken = match (held.life, guard.param) {
            (_, Some(_)) => "this guard comes from the caller".to_owned(),
            (Life::Named(local), _) => {
                format!("locked here, and `{}` keeps the guard", self.body.locals[local].name)
            }
            (Life::Extended, _) => {
                "locked here; the `let` borrows this guard, so it lives to the end of the block"
                    .to_owned()
            }
            (Life::Passed(_), _) => "locked here, and the callee keeps the guard".to_owned(),
            (Life::Helper, _) => "this call holds the lock while it runs the closure".to_owned(),
            (Life::Temporary(_), _) => "locked here, with a temporary guard".to_owned(),
        };
        let mut labels = vec![Label { span: self.guard_span(held.guard), message: taken }];
        labels.extend(
            guard.origin.map(|span| Label { span, message: "the guard is taken here".to_owned() }),
        );
        if let Life::Temporary(owner) = held.life {
            let range = self.range(owner);
            let last = self.source_text(range).chars().next_back().map_or(0, char::len_utf8) as u32;
            let message =
                format!("the temporary lives until the end of the {}", self.construct_name(owner));
            labels
                .push(Label { span: self.at(Range { start: range.end - last, ..range }), message });
        }
        labels
    }

    pub fn construct_name(self, expr: ExprId) -> &'static str {
        match self.kind(expr) {
            ExprKind::Match { .. } => "`match`",
            ExprKind::If { .. } => "`if let`",
            ExprKind::While { .. } => "`while let` body",
            ExprKind::For { .. } => "`for` loop",
            ExprKind::Macro(_) => "macro call",
            _ => "statement",
        }
    }

    /// Whether the function is private, and each of its callers holds a write guard.
    pub fn is_called_under_lock(self) -> bool {
        let locked = |(caller, event): (Func<'_>, EventId)| {
            caller.held(event).iter().any(|held| caller.guards[held.guard].mode == Mode::Write)
        };
        let mut callers = self.analysis.callers(self.id).peekable();
        !self.is_public() && callers.peek().is_some() && callers.all(locked)
    }

    /// Whether no other thread or task can get at this lock.
    pub fn is_private_lock(self, lock: Path) -> bool {
        let hands_out = || {
            self.regions
                .iter()
                .any(|region| matches!(region.kind, RegionKind::Task | RegionKind::Deferred))
                || self.values.iter().any(|value| {
                    matches!(value.kind, ValueKind::Clone(_)) && lock.starts_with(value.path)
                })
        };
        self.is_made_here(lock) && !hands_out()
    }

    /// Whether the path starts at what a constructor has just returned, and passes no handle.
    pub fn is_newly_built(self, path: Path) -> bool {
        let Root::Fresh(root) = path.root else { return false };
        let ValueKind::Call(call) = self.values[root].kind else { return false };
        let is_constructor = |(callee, _): (FnId, _)| {
            !self.program.functions[callee].syntax.has_self
                && self
                    .program
                    .self_adt(callee)
                    .is_some_and(|adt| self.ty(root).payload().adt() == Some(adt))
        };
        self.callee(call).is_some_and(is_constructor)
            && path.steps.iter().all(|step| matches!(step, Step::Field { shared: false, .. }))
    }

    /// Whether the lock holds `()`, and so protects something beside it.
    pub fn is_token_lock(self, lock: Path) -> bool {
        let mut types =
            self.values.iter().filter(|value| value.path == lock).map(|value| value.ty.pointee());
        types.any(|ty| ty.class().is_lock() && ty.arg(0) == Ty::UNIT)
    }

    /// Whether an `.await` is of a finished function that never waits for anything. A very short
    /// one is more likely a stand-in for work to come.
    pub fn never_suspends(self, event: EventId) -> bool {
        self.awaited_function(event).is_some_and(|callee| {
            callee.body.exprs.len() >= MIN_FINISHED_SIZE && callee.runs_through(MAX_AWAIT_DEPTH)
        })
    }

    fn awaited_function(self, event: EventId) -> Option<Func<'a>> {
        let next = Some(EventId(event.0 + 1)).filter(|next| next.index() < self.events.len())?;
        let (callee, _) = self
            .callee(next)
            .filter(|_| self.contains(self.events[event].expr, self.events[next].expr))?;
        self.analysis
            .function(callee)
            .filter(|function| function.syntax.is_async && self.program.has_certain_body(callee))
    }

    fn runs_through(self, depth: u8) -> bool {
        self.events_in(RegionId::BODY).all(|(event, details)| match details.kind {
            EventKind::Await(_) => {
                depth > 0
                    && self
                        .awaited_function(event)
                        .is_some_and(|callee| callee.runs_through(depth - 1))
            }
            EventKind::Call { callee: Callee::Macro(_), .. } => false,
            _ => true,
        })
    }

    pub fn awaits_between(self, first: EventId, last: EventId) -> bool {
        let is_await = |event: &EventId| matches!(self.events[*event].kind, EventKind::Await(_));
        (first.0..last.0)
            .map(EventId)
            .filter(is_await)
            .any(|event| self.precedes(first, event) && self.precedes(event, last))
    }
}
