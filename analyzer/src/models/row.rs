//! The vocabulary of the model table.

use crate::base::Symbol;

/// One described type. Types of one class may differ in their methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Family {
    pub(super) index: u16,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Lock(LockKind),
    Guard(LockKind, Mode),
    /// A pointer whose clones share the target.
    Shared,
    /// A pointer that owns its target in an allocation of its own.
    Boxed,
    /// Dereferences to what it holds inline.
    Transparent,
    Option,
    Result,
    Future,
    Iterator,
    /// A growable buffer that moves when it grows.
    Buffer,
    Slice,
    Set,
    Map,
    Atomic,
    /// `Cell` and `UnsafeCell`.
    Cell,
    TaskHandle,
    Sender,
    Receiver,
    Other,
}

impl Class {
    pub fn derefs(self) -> bool {
        matches!(self, Class::Guard(..) | Class::Shared | Class::Boxed | Class::Transparent)
    }

    pub fn wraps(self) -> bool {
        matches!(self, Class::Option | Class::Result | Class::Future)
    }

    pub fn is_map(self) -> bool {
        matches!(self, Class::Map | Class::Lock(LockKind::Sharded))
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Class::Buffer | Class::Slice | Class::Set | Class::Map)
    }

    pub fn is_lock(self) -> bool {
        matches!(self, Class::Lock(_))
    }

    pub fn is_guard(self) -> bool {
        matches!(self, Class::Guard(..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LockKind {
    /// Blocks the thread; a waiting writer holds back new readers.
    Blocking,
    /// Blocks the thread; readers never wait for a waiting writer.
    Spinning,
    Async,
    /// Panics instead of waiting, and stays on one thread.
    Cell,
    /// Panics instead of waiting, on any thread.
    AtomicCell,
    Sharded,
    Reentrant,
    /// Written by the project, so that how it waits is not known.
    Custom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mode {
    Read,
    /// A read that overtakes waiting writers.
    Recursive,
    Upgradable,
    Write,
}

/// Where data comes from whose optional fields the program does not control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataOrigin {
    Kubernetes,
    Oci,
    Protobuf,
    /// Named in the project's settings.
    Declared,
}

bitflags::bitflags! {
    /// What a call does, to its first argument unless said otherwise.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Actions: u64 {
        const GROWS = 1;
        const SHRINKS = 1 << 1;
        /// Removes everything.
        const DRAINS = 1 << 2;
        const REORDERS = 1 << 3;
        /// Any other change.
        const WRITES = 1 << 4;
        /// Moves every element out of its second argument.
        const APPENDS = 1 << 5;
        const RESERVES = 1 << 6;
        /// Its result depends on the order of the elements.
        const ORDERED = 1 << 7;
        /// Panics when its index is out of range.
        const INDEXES = 1 << 8;
        /// Tells whether, or how much, something is there.
        const INSPECTS = 1 << 9;
        /// Overwrites the entry of its key.
        const REPLACES = 1 << 10;
        /// Fills a collection with clones of one value.
        const REPEATS = 1 << 11;
        const LOADS = 1 << 12;
        const STORES = 1 << 13;
        /// Reads and writes in one step.
        const UPDATES = 1 << 14;
        const SENDS = 1 << 15;
        const RECEIVES = 1 << 16;
        const ACCEPTS = 1 << 17;
        const ABORTS = 1 << 18;
        const JOINS = 1 << 19;
        const SLEEPS = 1 << 20;
        /// Ends the process.
        const EXITS = 1 << 21;
        /// Waits for, or tests for, a request to stop.
        const LISTENS = 1 << 22;
        const UNWRAPS = 1 << 23;
        /// Leaves an option `Some`, or an entry occupied.
        const FILLS = 1 << 24;
        const PARSES = 1 << 25;
        const HOOKS_PANICS = 1 << 26;
        /// Blocks on a condition variable or a barrier, or until some work is done.
        const WAITS = 1 << 27;
        /// Wakes those that wait on it.
        const NOTIFIES = 1 << 28;

        /// Does not take its receiver by value.
        const BORROWS = 1 << 32;
        /// Never releases the guards of its arguments.
        const LEAKS = 1 << 33;
        /// Gives up instead of waiting for the lock, or with `DEFERS` for its future.
        const TRIES = 1 << 34;
        /// Locks when awaited.
        const ASYNC = 1 << 35;
        /// Locks nothing until the iterator is advanced.
        const LAZY = 1 << 36;
        /// Locks the one shard of its key.
        const KEYED = 1 << 37;
        /// Runs its closure with the guard released.
        const UNLOCKS = 1 << 38;
        /// Changes the mode of the guard that it is given.
        const CONVERTS = 1 << 39;
        /// Runs its closure for each element.
        const EACH = 1 << 40;
        /// Keeps the elements that its closure accepts.
        const FILTERS = 1 << 41;
        const SPAWNS = 1 << 42;
        /// The task ends with its scope or its handle.
        const SCOPED = 1 << 43;
        const ONCE = 1 << 44;
        const CATCHES = 1 << 45;
        const RETRIES = 1 << 46;
        /// Keeps its closure for later.
        const DEFERS = 1 << 47;
        /// A macro that ends the temporaries of its arguments.
        const FORMATS = 1 << 48;
        const ASSERTS = 1 << 49;
        const PANICS = 1 << 50;
        const RETURNS = 1 << 51;
        const AWAITS = 1 << 52;
        /// Runs its closure exactly once.
        const CALLS = 1 << 53;
        /// Runs its closure only when its receiver is true.
        const IF_TRUE = 1 << 29;
        /// The task ends with its runtime.
        const HOSTS = 1 << 30;
        /// A formatting macro that leaves the temporaries of its arguments to its statement.
        const KEEPS = 1 << 31;

        /// Runs its closure only when there is no value.
        const FALLS_BACK = 1 << 54;
        /// Acts on its second argument.
        const SECOND = 1 << 55;
        /// Ends the life of its argument.
        const DROPS = 1 << 56;
        /// Its result holds each of its arguments, or what awaiting each gives.
        const GATHERS = 1 << 57;
        /// Lets a task run on that would end with its handle.
        const DETACHES = 1 << 58;

        const CHANGES = Self::GROWS.bits() | Self::SHRINKS.bits() | Self::DRAINS.bits()
            | Self::REORDERS.bits() | Self::WRITES.bits();
        /// Says when a closure runs.
        const TIMING = Self::EACH.bits() | Self::SPAWNS.bits() | Self::ONCE.bits()
            | Self::CATCHES.bits() | Self::RETRIES.bits() | Self::DEFERS.bits()
            | Self::CALLS.bits();
        /// The actions that rules ask about; the rest only steer the analysis.
        const OBSERVED = (1 << 29) - 1;
    }
}

#[derive(Debug, Default)]
pub struct Row {
    /// What its closure is called with.
    pub passes: Vec<Term>,
    pub result: Option<Term>,
    pub actions: Actions,
    pub locks: Option<Mode>,
    /// A closure among its arguments is run, rather than stored.
    pub runs_closure: bool,
    /// For an acquisition that the settings name, how its lock waits.
    pub described: Option<LockKind>,
}

/// A value in terms of a call's arguments. It gives the type and the aliasing at once.
#[derive(Debug)]
pub enum Term {
    /// The receiver is number 0.
    Arg(usize),
    /// A part of, or an operation on, another term.
    Apply(Operator, Box<Term>),
    Wrap(Symbol, Vec<Term>),
    /// A value of the type whose function is called.
    Own(Vec<Term>),
    Tuple(Vec<Term>),
    Either(Vec<Term>),
    /// The two ends of a new channel.
    Channel(Symbol, Symbol),
    /// The element for the key in argument 1.
    Entry,
    /// What the closure returned.
    Ran,
    Guard,
    /// The type in the turbofish.
    Hint,
    /// The one value of the type in the turbofish that the receiver keeps.
    Managed,
    /// Data from outside, of a type that is not in view.
    Outside(DataOrigin),
    Bool,
    Number,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Ref,
    RefMut,
    Ptr,
    PtrMut,
    /// The payload of a wrapper, or what iterating yields.
    Item,
    Element,
    Key,
    /// What a lock or cell holds.
    Data,
    Target,
    Slice,
    Clone,
    /// The value itself, taken out of its place.
    Moved,
    /// A new value of the same type.
    Fresh,
    Length,
    Position,
    Present,
    Absent,
    /// The same memory under a lifetime of the caller's choice.
    Unbound,
    Awaited,
    Collected,
}
