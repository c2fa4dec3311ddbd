//! One body as a control-flow graph of events over a graph of values. Evaluation order, moves,
//! drops and temporary scopes are settled here, once.

mod build;
mod conditions;
mod graph;
mod interface;
mod kept;
mod outcomes;
mod path;
mod replay;
mod store;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};

pub use conditions::{Answers, Claim, Condition, Question, Reach, Reader, Trust, Variant};
pub(crate) use conditions::{Decisions, PREDICATE_DEPTH};
pub use interface::{Interface, Invocation, Timing};
pub(crate) use kept::KeptFlows;
pub use path::{Key, Path, Root, Step};
pub use replay::{CallTarget, Moment, Replay, Resolution, Unresolved};
pub(crate) use store::{build_all, replay};

use crate::base::{Range, Span, Symbol, define_id};
use crate::defs::{AdtId, FieldId, FnId};
use crate::models::{Actions, LockKind, Mode};
use crate::syntax::{BinaryOp, ExprId, FormatTrait, Literal, LocalId};
use crate::types::{Substitution, Ty};

define_id!(ValueId for Value);
define_id!(EventId for Event);
define_id!(GuardId for Guard);
define_id!(RegionId for Region);
define_id!(ThunkId);

/// A run of entries in one of a flow's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct List {
    start: u32,
    len: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub ty: Ty,
    pub path: Path,
    pub kind: ValueKind,
    pub expr: ExprId,
    /// The last event before it was made.
    pub at: EventId,
    /// The guard that it is, or borrows from.
    pub guard: Option<GuardId>,
    /// The compiler no longer ties it to what it points at.
    pub unbound: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Param(u32),
    Static,
    Literal(Literal),
    /// `None` or `Err(…)`.
    Failure,
    /// The result of this call.
    Call(EventId),
    /// A field, element, payload or target of another value, or a reference or pointer to it.
    Part(ValueId),
    Clone(ValueId),
    /// Read out of its place by value.
    Moved(ValueId),
    /// An option, pointer, lock or iterator around a known value.
    Wrap(ValueId),
    /// A tuple, array, struct or variant.
    Aggregate(List),
    /// Any one of these.
    Either(List),
    /// Computed from these in some other way.
    Derived(List),
    Not(ValueId),
    Binary(BinaryOp, ValueId, ValueId),
    /// True only if that option is `Some`; `exact` if also the other way round.
    Present {
        of: ValueId,
        exact: bool,
    },
    Length(ValueId),
    /// An index that ranges over this collection or iterator.
    Position(ValueId),
    Range {
        end: ValueId,
    },
    Repeat {
        value: ValueId,
        count: ValueId,
    },
    /// A closure, function or future that has not run yet.
    Thunk(ThunkId),
}

#[derive(Clone, Copy, Debug)]
pub struct Event {
    pub kind: EventKind,
    pub expr: ExprId,
    pub region: RegionId,
    held: List,
    /// A later event here is the back edge of a loop.
    predecessors: [Option<EventId>; 2],
    /// `None` for the entry and for code that cannot be reached.
    dominator: Option<EventId>,
    /// The nearest dominator that is an `Assume`, or else the entry.
    condition: EventId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Join,
    /// A receiver is the first argument, after dereferencing.
    Call {
        callee: Callee,
        args: List,
        result: ValueId,
    },
    /// A call of the closure or future that is this parameter.
    Invoke {
        param: u32,
        args: List,
        /// See [`Invocation::detours`].
        detours: u32,
    },
    /// A call that the source does not spell out. The type of the value says what runs.
    Implied {
        kind: Implied,
        value: ValueId,
    },
    Acquire(GuardId),
    /// `callee` is the project's function whose call is written right there.
    Await {
        future: ValueId,
        callee: Option<FnId>,
    },
    Assign {
        target: ValueId,
        value: ValueId,
        compound: bool,
    },
    Index {
        base: ValueId,
        index: ValueId,
    },
    /// A raw pointer is dereferenced, or a reference that was made from one is used.
    Deref(ValueId),
    /// A struct or variant is built. The fields are in `Flow::initializers`.
    Build {
        adt: AdtId,
        value: ValueId,
    },
    /// Control gets here only if the test holds.
    Assume {
        value: ValueId,
        test: Test,
    },
    Exit {
        kind: Exit,
        value: ValueId,
    },
    /// `managed` when a scope, a handle's drop or a supervising wrapper looks after the task.
    Spawn {
        task: RegionId,
        handle: ValueId,
        managed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Function(FnId),
    Modelled(Symbol, Actions),
    Unknown(Symbol, Unresolved),
    Macro(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Implied {
    Format(FormatTrait),
    Drop,
    /// A lazy static or a once cell is filled, or waited for.
    Initialize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    True,
    False,
    Present,
    Absent,
    /// A pattern that looks at it failed, for this or another reason.
    Examined,
    Matches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// From the nearest closure, or else the function. Includes the tail expression.
    Return,
    Try,
    Panic,
    Break(RegionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub lock: Path,
    pub kind: LockKind,
    pub mode: Mode,
    /// The key, when one shard of a map is locked.
    pub key: Option<Key>,
    /// Taken by a `try_` form, which cannot wait.
    pub tried: bool,
    /// Made out of an upgradable read guard.
    pub upgrades: bool,
    /// Of a channel, whose other end writes even if it is not in view.
    pub is_of_channel: bool,
    /// Taken by a method that the settings name, which may do more than lock.
    pub is_described: bool,
    /// Taken by an `async` method, whatever the lock's other methods do.
    pub is_awaited: bool,
    pub event: EventId,
    pub expr: ExprId,
    /// Where a callee took it.
    pub taken_in_callee: Option<Span>,
    /// The parameter that it arrived in. Its lock is not known.
    pub param: Option<u32>,
    /// What it takes for a callee to give it.
    pub only_if: Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    pub guard: GuardId,
    pub life: Life,
    /// Where only some paths leave it alive, what those have tested.
    pub only_if: Condition,
}

/// Why a guard is still alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Life {
    Named(LocalId),
    /// A temporary that lasts as long as this expression.
    Temporary(ExprId),
    /// A temporary that a `let` borrows, and so keeps to the end of the block.
    Extended,
    /// Moved into this argument of the call.
    Passed(u32),
    /// Held by the function that runs this closure.
    Helper,
}

#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub kind: RegionKind,
    pub parent: Option<RegionId>,
    pub expr: ExprId,
    /// The nearest region that does not run as part of its parent.
    pub thread: RegionId,
    /// Its events lie in `first..end`.
    pub first: EventId,
    pub end: EventId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegionKind {
    Body,
    /// `source` is the iterable or the condition.
    Loop {
        form: LoopForm,
        source: Option<ValueId>,
    },
    /// A closure or `async` block that runs here.
    Closure,
    Once,
    Catch,
    Select,
    Cfg(Symbol),
    /// The arguments of an unknown macro, which may run never, later or elsewhere.
    MacroArguments,
    Task,
    /// A closure or future that runs at some unknown time, if at all.
    Deferred,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopForm {
    Loop,
    While,
    For,
    /// The closure of an iterator adaptor.
    Each,
    /// The closure of a retry helper.
    Retry,
}

/// A `let` that names one local.
#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub local: LocalId,
    pub value: ValueId,
    pub initializer: ExprId,
    pub statement: Range,
    pub annotated: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Initializer {
    pub event: EventId,
    pub field: FieldId,
    pub value: ValueId,
}

/// Which part of a function that returns an iterator or a future an event stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallPart {
    Eager,
    /// What runs when the iterator is consumed.
    Lazy,
    /// What runs when the future is awaited.
    Awaited,
}

/// A closure or function that is kept for later, and evaluated apart.
#[derive(Clone, Copy, Debug)]
pub struct KeptClosure {
    pub value: ValueId,
    pub region: RegionId,
    pub params: List,
}

/// A closure or future that a function of the project is given. It is evaluated once, after the
/// call, whatever else that function does with it.
#[derive(Clone, Debug)]
pub struct LentClosure {
    pub call: EventId,
    pub param: u32,
    pub events: std::ops::Range<EventId>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub calls: u32,
    pub unresolved_calls: u32,
}

#[derive(Debug, Default)]
pub struct Flow {
    pub values: Vec<Value>,
    pub events: Vec<Event>,
    pub guards: Vec<Guard>,
    pub regions: Vec<Region>,
    pub bindings: Vec<Binding>,
    pub initializers: Vec<Initializer>,
    /// Each field that a literal of an outside data type gives a value, after the type's name.
    pub outside_literals: Vec<(Symbol, Symbol)>,
    pub kept_closures: Vec<KeptClosure>,
    pub lent_closures: Vec<LentClosure>,
    /// The closures of iterators that their own statement does not consume.
    pub postponed_regions: Vec<RegionId>,
    /// Each once cell, with the region of the closure that fills it.
    pub once_cells: Vec<(ValueId, RegionId)>,
    /// Values that hold a later one: a local at the start of a round what it has at the end, and a
    /// call's result the raw pointer that the callee has put into it.
    pub carried: Vec<(ValueId, ValueId)>,
    pub interface: Interface,
    pub counts: Counts,
    /// Some interface that it was built from belongs to a recursion, or leads to one.
    leads_to_recursion: bool,
    /// The callees whose text it has read, and not only their interfaces.
    bodies_read: Vec<FnId>,
    /// By expression; for one that runs several times, its last value.
    expr_values: Vec<ValueId>,
    operands: Vec<ValueId>,
    held: Vec<Held>,
    /// The events of each future that runs under a timeout, inner ones first.
    timeouts: Vec<std::ops::Range<EventId>>,
    /// The events of the futures of each `join!` and `join_all`.
    joined: Vec<std::ops::Range<EventId>>,
    /// Those of each future that a `join_all` has once for every item.
    joined_copies: Vec<std::ops::Range<EventId>>,
    /// The macros among those that wait for all of their futures, even if one fails.
    full_joins: Vec<ExprId>,
    /// Fields that are known to hold an alias of something else.
    aliases: FxHashMap<(Path, Step), Path>,
    roots_with_aliases: FxHashSet<Root>,
    /// The first value seen at each path that served as a key.
    keys: FxHashMap<Path, ValueId>,
    notes: conditions::Notes,
    /// The error of each result that is given one here. Only kept while the flow is built.
    errors: FxHashMap<ValueId, ValueId>,
    /// The closures of the iterator that the function returns.
    lazy_regions: Vec<RegionId>,
    partial_calls: Vec<(EventId, CallPart)>,
    /// Each future that the function returns, as `Box::pin(async { … })`, and what it yields.
    returned_futures: Vec<(RegionId, ValueId)>,
    /// The calls that give a future, and are awaited on the spot, under the same guards.
    awaited_calls: Vec<EventId>,
    /// In order, the calls that name a type, as `run::<T>()` and `T::new()` do.
    named_types: Vec<(EventId, Substitution)>,
    /// The names of the constants whose values are not known, in order.
    constants: Vec<(ValueId, Symbol)>,
}

impl List {
    fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.start as usize..][..self.len as usize]
    }

    fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> List {
        let start = pool.len();
        pool.extend(items);
        List { start: start as u32, len: (pool.len() - start) as u32 }
    }
}

impl ValueId {
    /// `()`, and the value of whatever has none.
    pub const NONE: ValueId = ValueId::new(0);
}

impl EventId {
    pub const ENTRY: EventId = EventId::new(0);
}

impl EventKind {
    /// A call or a spawn is recorded before its result exists.
    fn set_result(&mut self, value: ValueId) {
        if let EventKind::Call { result, .. } | EventKind::Spawn { handle: result, .. } = self {
            *result = value;
        }
    }
}

impl Guard {
    /// Of a plain acquisition. Its event is filled in when it is taken.
    fn new(lock: Path, kind: LockKind, mode: Mode, expr: ExprId) -> Self {
        Guard {
            lock,
            kind,
            mode,
            key: None,
            tried: false,
            upgrades: false,
            is_of_channel: false,
            is_described: false,
            is_awaited: false,
            event: EventId::ENTRY,
            expr,
            taken_in_callee: None,
            param: None,
            only_if: Condition::ALWAYS,
        }
    }
}

impl RegionId {
    pub const BODY: RegionId = RegionId::new(0);
}

impl Flow {
    pub fn list(&self, list: List) -> &[ValueId] {
        list.of(&self.operands)
    }

    /// The guards that may be alive when the event happens, oldest first.
    pub fn held(&self, event: EventId) -> &[Held] {
        self.events[event].held.of(&self.held)
    }

    /// The first event of the innermost future around this one that a timeout may give up on.
    pub fn timeout_around(&self, event: EventId) -> Option<EventId> {
        crate::base::spend(self.timeouts.len());
        let timed = self.timeouts.iter().find(|events| events.contains(&event))?;
        (self.thread(timed.start) == self.thread(event)).then_some(timed.start)
    }

    pub fn holds(&self, event: EventId, guard: GuardId) -> bool {
        self.held(event).iter().any(|held| held.guard == guard)
    }

    pub fn value_of(&self, expr: ExprId) -> ValueId {
        self.expr_values.get(expr.index()).copied().unwrap_or(ValueId::NONE)
    }

    pub fn path(&self, value: ValueId) -> Path {
        self.values[value].path
    }

    pub fn ty(&self, value: ValueId) -> Ty {
        self.values[value].ty
    }
}

/// A call of something that the model table describes.
#[derive(Clone, Copy)]
pub struct ModelledCall<'f> {
    pub event: EventId,
    pub name: Symbol,
    pub actions: Actions,
    /// The receiver or first argument.
    pub target: ValueId,
    pub args: &'f [ValueId],
    pub result: ValueId,
}
