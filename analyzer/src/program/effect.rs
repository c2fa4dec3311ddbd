//! What an event or a call does to data that others can see.

use smallvec::SmallVec;

use crate::base::Symbol;
use crate::defs::{FieldId, FnId};
use crate::flow::{
    Answers, CallPart, Claim, Condition, EventId, Flow, Held, Key, Life, Path, Question, RegionId,
    Root, Step, ValueId, ValueKind,
};
use crate::models::{Actions, Class, LockKind, Mode};
use crate::types::{Head, Ty, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectKind {
    Acquire {
        kind: LockKind,
        mode: Mode,
        key: Option<Key>,
        tried: bool,
    },
    /// `raw` when it goes through a pointer cast or an `UnsafeCell`.
    Change {
        actions: Actions,
        raw: bool,
    },
    /// A store of what was computed from an earlier load.
    SplitUpdate,
    /// Aborts, joins or signals a task.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    pub kind: EffectKind,
    pub path: Path,
    pub event: EventId,
    /// The callee's effect that this one stands for.
    pub next: Option<Next>,
    /// The parameters whose guards are still alive then.
    pub(super) held_params: ParamSet,
    /// A callee holds some write guard then.
    pub exclusive: bool,
    /// What must hold for it to happen. At an event that is what the callee needs; in a summary it
    /// is all that the way from the entry needs.
    pub only_if: Condition,
    /// It happens only if a caller chooses this type.
    pub only_with: Option<Choice>,
    pub(super) part: CallPart,
}

/// A type that a function's callers may choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub subject: Subject,
    pub ty: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Generic(Symbol),
    /// What a trait object among the parameters is.
    Param(u32),
    /// What a trait object in a field of that parameter is.
    Field(u32, FieldId),
}

/// An entry in the summary of a function, or of a closure that it stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Next {
    pub function: FnId,
    pub region: RegionId,
    pub(super) index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity(EffectKind, Path, ParamSet, Option<Choice>, CallPart);

pub type Effects = SmallVec<[Effect; 2]>;

/// The first 32 parameters of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ParamSet(u32);

impl ParamSet {
    fn insert(&mut self, index: u32) {
        self.0 |= 1u32.checked_shl(index).unwrap_or(0);
    }

    fn contains(self, index: u32) -> bool {
        self.0.checked_shr(index).is_some_and(|rest| rest & 1 == 1)
    }
}

impl Effect {
    pub(super) fn new(kind: EffectKind, path: Path, event: EventId) -> Self {
        let held_params = ParamSet::default();
        Self {
            kind,
            path,
            event,
            next: None,
            held_params,
            exclusive: false,
            only_if: Condition::ALWAYS,
            only_with: None,
            part: CallPart::Eager,
        }
    }

    /// As a stored closure has it, which the parameters of the body around it do not decide.
    pub(super) fn in_closure(self) -> Self {
        let kind = match self.kind {
            EffectKind::Acquire { kind, mode, key, tried } => {
                EffectKind::Acquire { kind, mode, key: key.map(|_| Key::Any), tried }
            }
            kind => kind,
        };
        Self {
            next: self.next,
            exclusive: self.exclusive,
            only_if: self.only_if.undecided(),
            ..Self::new(kind, self.path, self.event)
        }
    }

    /// Only these are followed through a call that names no one body. A list that is reordered or
    /// appended from as a whole parameter may be locked data to the caller.
    pub(super) fn bears_on_locks(&self) -> bool {
        matches!(self.kind, EffectKind::Acquire { .. } | EffectKind::Stop)
            || self.path.lock().is_some()
            || matches!(self.path, Path { root: Root::Param(_), steps: [] })
                && self.kind.changes(Actions::REORDERS | Actions::APPENDS)
    }

    /// Whether it is worth the entries in a summary to tell under which conditions it happens.
    pub(super) fn keeps_condition(&self) -> bool {
        use EffectKind::{Acquire, Change, SplitUpdate};
        matches!(self.kind, Acquire { .. } | SplitUpdate | Change { raw: true, .. })
            || self.kind.changes(Actions::REORDERS | Actions::APPENDS)
    }

    /// Two effects that agree on this differ only in how they are reached.
    pub fn identity(&self) -> Identity {
        Identity(self.kind, self.path, self.held_params, self.only_with, self.part)
    }

    /// Whether no callee tests anything on the way to it, other than if something is there.
    pub fn is_on_usual_path(&self) -> bool {
        self.only_if.claims().all(|Claim { answers, .. }| {
            answers.question == Question::Presence || *answers == Answers::emptiness(false)
        })
    }

    /// Whether a guard that is held at its event is still alive when it happens. A callee may have
    /// dropped one that was passed to it.
    pub fn happens_under(&self, held: Held) -> bool {
        match held.life {
            Life::Passed(arg) => self.held_params.contains(arg),
            _ => true,
        }
    }
}

impl EffectKind {
    pub fn changes(self, wanted: Actions) -> bool {
        matches!(self, EffectKind::Change { actions, .. } if actions.intersects(wanted))
    }
}

/// A callee's effect in terms of its caller, apart from its condition.
pub(super) fn instantiate(flow: &Flow, effect: &Effect, args: &[ValueId]) -> Effect {
    let kind = match (effect.kind, effect.path.root) {
        (EffectKind::Acquire { kind, mode, key, tried }, _) => EffectKind::Acquire {
            kind,
            mode,
            key: key.map(|key| flow.rebase_key(key, args)),
            tried,
        },
        (EffectKind::Change { actions, raw: false }, Root::Param(index))
            if effect.path.lock().is_none() =>
        {
            let through = args
                .get(index as usize)
                .filter(|&&arg| flow.ty(arg).head() != Head::Ref { mutable: false });
            let is_plain = !actions.intersects(Actions::STORES | Actions::UPDATES);
            EffectKind::Change {
                actions,
                raw: is_plain && through.is_some_and(|&arg| flow.values[arg].unbound),
            }
        }
        (kind, _) => kind,
    };
    Effect { kind, path: flow.rebase(effect.path, args), ..*effect }
}

/// The effect as callers see it, if they can.
pub(super) fn publish(types: &Types<'_>, flow: &Flow, mut effect: Effect) -> Option<Effect> {
    let is_acquire = matches!(effect.kind, EffectKind::Acquire { .. });
    if effect.kind == EffectKind::Stop {
        effect.path = effect.path.original();
    }
    if effect.path.is_copy() || !is_acquire && lies_in_copied_argument(types, flow, effect.path) {
        return None;
    }
    if !effect.path.is_outer() {
        // The order of locks is a matter of fields, whichever instance they belong to.
        if !is_acquire || effect.path.last_field().is_none() || flow.is_made_here(effect.path) {
            return None;
        }
        effect.path = without_instance(types, effect.path);
    }
    let forget = |key| if matches!(key, Key::Value(_)) { Key::Any } else { key };
    effect.path = effect.path.with_keys(forget);
    if let EffectKind::Acquire { key, .. } = &mut effect.kind {
        *key = key.map(forget);
    }
    let mut held_params = ParamSet::default();
    for &held in flow.held(effect.event) {
        let guard = &flow.guards[held.guard];
        if let Some(param) = guard.param
            && effect.happens_under(held)
        {
            held_params.insert(param);
        }
        effect.exclusive |= guard.mode == Mode::Write;
    }
    effect.held_params = held_params;
    effect.part = flow.part_of(effect.event);
    Some(effect)
}

/// What a function does to a `Copy` value that it was given, it does to a value of its own.
fn lies_in_copied_argument(types: &Types<'_>, flow: &Flow, path: Path) -> bool {
    let Root::Param(index) = path.root else { return false };
    let is_plain_data = |ty: Ty| {
        let whole = if ty.class() == Class::Slice { ty.element() } else { ty };
        !ty.mentions(&|it: Ty| it.is_ref() || it.is_ptr()) && types.is_copy(whole)
    };
    let is_in_place = |step: &Step| match *step {
        Step::Field { id, .. } => is_plain_data(types.of_field(id)),
        step => matches!(step, Step::Element(_)),
    };
    let param = flow.values.iter().find(|it| it.kind == ValueKind::Param(index));
    param.is_some_and(|it| is_plain_data(it.ty)) && path.steps.iter().all(is_in_place)
}

/// As much of a lock's path as tells it from others: its field, with those of the generic wrappers
/// around it, and the collection that holds its owner.
fn without_instance(types: &Types<'_>, lock: Path) -> Path {
    let field_before = |end: usize| {
        let steps = lock.steps[..end].iter().enumerate();
        steps.rev().find_map(|(index, step)| Some((index, step.field_id()?)))
    };
    let mut start = lock.steps.len();
    while let Some((index, field)) = field_before(start) {
        start = index;
        if !types.is_wrapper_field(field) {
            break;
        }
    }
    if let Some((index, _)) = field_before(start)
        && lock.steps[index..start].iter().any(|step| matches!(step, Step::Element(_)))
    {
        start = index;
    }
    Path { root: Root::Unknown, steps: &lock.steps[start..] }
}
