//! Tells a function that means to read from one that means to change.

use crate::Func;
use crate::flow::{EventId, EventKind, Path, Root, Test, ValueId, ValueKind};
use crate::models::Actions;
use crate::summary::{Effect, EffectKind};
use crate::syntax::Literal;
use crate::ty::Ty;
use crate::words::{has_word, is_one_of};

/// Words by which a function says that it changes something.
const CHANGING: &str = "add append push insert put set store save record register unregister update \
    upsert remove delete clear reset take drain flush pop evict purge prune trim expire cleanup \
    compact merge extend enqueue dequeue submit schedule track subscribe unsubscribe attach detach \
    apply commit write emit publish send create init initialize ensure load reload refresh sync \
    rebuild process handle poll run tick step advance next consume fill mark move transfer swap \
    replace modify edit mutate mut start stop open close finish finalize acquire release alloc \
    allocate reserve intern log observe assign bind deliver connect disconnect join leave enter \
    sort reverse shuffle rotate dedup reorder normalize rebalance prioritize increment";

const REORDERING: &str = "sort reverse shuffle rotate dedup reorder normalize \
    rebalance prioritize arrange organize compact optimize tidy";

/// Words by which a function says that it only reads.
pub const READING: &str = "get list peek all view show snapshot read find query inspect dump \
    describe current copy display fmt";

/// Words by which a function says that it gives access to shared data.
pub const SHARING: &str = "lock locked write guard handle shared share mut borrow";

impl Func<'_> {
    pub fn is_named_for_change(self) -> bool {
        has_word(self.name(), CHANGING)
    }

    /// `rank` and `order` name a result as often as an action.
    pub fn is_named_for_reordering(self) -> bool {
        has_word(self.name(), REORDERING)
            || has_word(self.name(), "rank order") && self.output() == Ty::UNIT
    }

    /// Like `depends_on`, but also through what is put into local collections.
    pub fn is_built_from(self, value: ValueId, found: &impl Fn(ValueId) -> bool) -> bool {
        let mut locals = Vec::new();
        let direct = self.depends_on(value, |input| {
            let path = self.path(input);
            locals.extend((matches!(path.root, Root::Fresh(_)) || path.is_copy()).then_some(path));
            found(input)
        });
        let mut additions =
            self.calls_that(Actions::GROWS).filter(|call| locals.contains(&self.path(call.target)));
        direct
            || additions
                .any(|call| call.args[1..].iter().any(|&added| self.depends_on(added, found)))
    }

    /// Whether the function returns or prints something that was computed from such a value.
    pub fn shows(self, found: &impl Fn(ValueId) -> bool) -> bool {
        let printed = self
            .calls_that(Actions::FORMATS)
            .filter(|call| is_one_of(&call.name, "print println write writeln"));
        let mut shown = self
            .returns()
            .map(|(_, value)| value)
            .chain(printed.flat_map(|call| call.args.iter().copied()));
        shown.any(|value| value != ValueId::NONE && self.is_built_from(value, found))
    }

    /// Whether it shows the data itself, and not just how much of it there is.
    pub fn shows_contents(self, data: Path) -> bool {
        let is_contents = |value: ValueId| {
            !matches!(self.values[value].kind, ValueKind::Length(_)) && self.ty(value) != Ty::BOOL
        };
        let returns_it = self.returns().any(|(_, result)| {
            self.find_input(result, |input| self.exposes(input, data), is_contents).is_some()
        });
        returns_it
            || self.output().payload() != Ty::NUMBER
                && self.output().payload() != Ty::BOOL
                && self.shows(&|value| self.exposes(value, data))
    }

    /// Whether a value is this data, a part or copy of it, or a handle to it.
    pub fn exposes(self, value: ValueId, data: Path) -> bool {
        let path = self.path(value).original();
        let is_handle = data.starts_with(path)
            && !self.ty(value).is_ref()
            && (matches!(self.values[value].kind, ValueKind::Clone(_))
                || self.ty(value).class().is_guard());
        let is_getter = matches!(self.values[value].kind, ValueKind::Call(event) if data.starts_with(path) && path != Path::UNKNOWN
            || self.effects_at(event).iter().any(|effect| Some(effect.path) == data.lock()));
        path.starts_with(data) || is_handle || is_getter
    }

    /// Another change to what the same lock protects, which shows that changing is the point.
    pub fn other_change(self, change: &Effect, unless: Actions) -> Option<Effect> {
        let lock = change.path.lock()?;
        self.effects().find(|other| {
            other.path.starts_with(lock)
                && !other.path.is_copy()
                && other.kind.changes(Actions::CHANGES | Actions::STORES)
                && !(other.path == change.path && other.kind.changes(unless))
        })
    }

    /// Whether an event happens only under a flag or other state that this function also sets.
    pub fn is_behind_flag(self, event: EventId) -> bool {
        let written: Vec<Path> = (self.effects())
            .filter(|effect| matches!(effect.kind, EffectKind::Change { actions, .. } if !actions.contains(Actions::REORDERS)))
            .map(|effect| effect.path)
            .filter(|path| !path.steps.is_empty() || matches!(path.root, Root::Static(_)))
            .collect();
        let is_flag = |input: ValueId| match self.values[input].kind {
            // A local that a loop assigns.
            ValueKind::Derived(before) if let [initial] = *self.list(before) => {
                self.ty(initial) == self.ty(input)
                    && matches!(
                        self.values[initial].kind,
                        ValueKind::Literal(Literal::Bool(_)) | ValueKind::Failure
                    )
            }
            _ => {
                written.contains(&self.path(input).original())
                    || self.producer(input, Actions::UPDATES).is_some()
            }
        };
        let is_plain = |input: ValueId| !matches!(self.values[input].kind, ValueKind::Call(call) if self.modelled(call).is_none() && self.ty(input) != Ty::BOOL);
        self.conditions(event)
            .any(|(_, value, _)| self.find_input(value, is_flag, is_plain).is_some())
    }

    /// Whether an event comes after a test of an atomic, made here or by a predicate.
    pub fn is_behind_atomic(self, event: EventId) -> bool {
        let loads = |function: Func<'_>| function.calls_that(Actions::LOADS).next().is_some();
        let is_atomic = |input: ValueId| match self.values[input].kind {
            ValueKind::Call(call) if let Some((callee, _)) = self.callee(call) => self
                .analysis
                .function(callee)
                .is_some_and(|callee| callee.events.len() < 32 && loads(callee)),
            _ => self.producer(input, Actions::LOADS).is_some(),
        };
        let mut tests = self.live_events().take_while(|(at, _)| *at < event);
        tests.any(|(_, details)| matches!(details.kind, EventKind::Assume { value, test: Test::True | Test::Matches } if self.depends_on(value, is_atomic)))
    }

    /// The call of another type's getter that a value came out of.
    pub fn foreign_getter(self, value: ValueId) -> Option<EventId> {
        let ValueKind::Call(event) = self.values[self.origin(value)].kind else { return None };
        let (callee, _) = self
            .callee(event)
            .filter(|_| matches!(self.events[event].kind, EventKind::Call { .. }))?;
        let getter = self.analysis.function(callee)?;
        let is_foreign = self
            .program
            .self_adt(callee)
            .is_none_or(|owner| Some(owner) != self.program.self_adt(self.id));
        let lends = getter
            .interface
            .result
            .is_some_and(|path| !path.steps.is_empty() || matches!(path.root, Root::Static(_)));
        (is_foreign && lends && !has_word(getter.name(), SHARING)).then_some(event)
    }
}
