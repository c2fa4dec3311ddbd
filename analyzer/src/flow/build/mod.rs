//! Evaluates a body once, in execution order, inferring types and following guards as it goes.

mod awaits;
mod calls;
mod control;
mod described;
mod destructors;
mod dominators;
mod errors;
mod exprs;
mod functions;
mod gathered;
mod handed_on;
mod held_if;
mod implicit;
mod imports;
mod iterators;
mod joined;
mod kept;
mod lent_guards;
mod listed;
mod listed_rounds;
mod macros;
mod notes;
mod outside_data;
mod owners;
mod ownership;
mod patterns;
mod places;
mod row_call;
mod rows;
mod state;
mod statements;
mod temporaries;
mod terms;
mod thunks;
mod tied_results;
mod timeouts;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::dominators::Dominators;
use self::iterators::Postponed;
use self::listed::Lists;
use self::owners::{Guards, Owners};
use self::state::{Scope, State};
use self::thunks::Thunk;
use super::{
    Event, EventId, EventKind, Exit, Flow, GuardId, Interface, Life, List, Moment, Path, Region,
    RegionId, RegionKind, Replay, Root, Value, ValueId, ValueKind,
};
use crate::base::{Edition, Symbol};
use crate::defs::{Defs, FnId};
use crate::syntax::{Body, ExprId, Literal};
use crate::types::{Ty, TypeScope, Types};

type Values = SmallVec<[ValueId; 4]>;

/// Gives a body the flows of the getters and helpers that it calls.
type Callees<'c> = &'c mut dyn FnMut(FnId) -> Arc<Flow>;

/// Where a `break`, `continue` or `return` goes.
struct Target {
    kind: TargetKind,
    label: Option<Symbol>,
    region: RegionId,
    /// Jumping here ends the scopes from this depth on.
    depth: u32,
    exits: State,
    repeats: State,
    results: Values,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TargetKind {
    Loop,
    Block,
    Frame,
}

struct Builder<'b, 'w> {
    callees: Callees<'b>,
    types: &'b Types<'w>,
    defs: &'b Defs<'w>,
    function: FnId,
    body: &'w Body,
    type_scope: TypeScope<'w>,
    /// Tails and `if let` end their temporaries early.
    early_drops: bool,

    flow: Flow,
    dominators: Dominators,
    state: State,
    /// The expression being evaluated.
    expr: ExprId,
    region: RegionId,
    cfg: Option<Symbol>,
    depth: u32,
    /// Where a temporary made now would live.
    temporary: Scope,
    targets: Vec<Target>,
    /// By local: its latest value, and the depth of its scope.
    locals: Vec<(ValueId, u32)>,
    owners: Owners,
    /// The guards that went into a collection.
    gathered: FxHashSet<GuardId>,
    postponed: Postponed,
    lists: Lists<'w>,
    /// The item of each iterator that a closure has seen.
    items: FxHashMap<ValueId, ValueId>,
    /// By iterator: the item that its next step gives again.
    peeked: FxHashMap<ValueId, ValueId>,
    /// Guard ids that stand for a value with a `Drop` in it.
    destructors: FxHashMap<GuardId, ValueId>,
    /// The lazy statics that have been named so far.
    used_statics: FxHashSet<Path>,
    /// Temporaries that a `let` keeps alive, and until which depth.
    extended: FxHashMap<ExprId, u32>,
    /// The type that a `let` or a field wants of an expression.
    expected: Option<(ExprId, Ty)>,
    thunks: Vec<Thunk<'b>>,
    /// Closures being run, inside one another.
    nesting: u32,
    /// How many calls into a recursion the closure being run was handed through.
    detours: u32,
    eval_depth: u32,
    /// How many expressions have been evaluated, those of a closure once for each run.
    evaluations: usize,
    returned_guards: Guards,
    /// Kept only when someone asks for it.
    replay: Option<Replay>,
}

pub(super) fn build(types: &Types<'_>, callees: Callees<'_>, function: FnId) -> Flow {
    let Some(mut builder) = Builder::new(types, callees, function) else {
        return Flow::default();
    };
    builder.run_body();
    let Builder { mut flow, returned_guards, types, defs, .. } = builder;
    let syntax = defs.functions[function].syntax;
    let of_enum = types.self_adt(function).is_some_and(|adt| defs.adts[adt].syntax.is_enum);
    let is_enum_getter = of_enum && syntax.has_self && syntax.params.len() == 1;
    flow.interface = Interface::of(&flow, function, &returned_guards, is_enum_getter);
    flow.errors = FxHashMap::default();
    flow.values.shrink_to_fit();
    flow.events.shrink_to_fit();
    flow.operands.shrink_to_fit();
    flow.regions.shrink_to_fit();
    flow.bindings.shrink_to_fit();
    flow
}

pub(super) fn replay(types: &Types<'_>, callees: Callees<'_>, function: FnId) -> Replay {
    let Some(mut builder) = Builder::new(types, callees, function) else {
        return Replay::default();
    };
    builder.replay = Some(Replay::default());
    builder.run_body();
    builder.replay.unwrap_or_default()
}

impl<'b, 'w> Builder<'b, 'w> {
    /// `None` for a function without a body.
    fn new(types: &'b Types<'w>, callees: Callees<'b>, function: FnId) -> Option<Self> {
        let defs = &types.defs;
        let definition = &defs.functions[function];
        let body = definition.syntax.body.as_ref()?;
        Some(Builder {
            callees,
            types,
            defs,
            function,
            body,
            type_scope: TypeScope::of_function(types, function),
            early_drops: defs.edition(definition.module) >= Edition::E2024,
            flow: Flow::default(),
            dominators: Dominators::default(),
            state: State::default(),
            expr: body.root,
            region: RegionId::BODY,
            cfg: None,
            depth: 0,
            temporary: Scope { depth: 0, life: Life::Temporary(body.root) },
            targets: Vec::new(),
            locals: vec![(ValueId::NONE, 0); body.locals.len()],
            owners: Owners::default(),
            gathered: FxHashSet::default(),
            postponed: Postponed::default(),
            lists: Lists::default(),
            items: FxHashMap::default(),
            peeked: FxHashMap::default(),
            destructors: FxHashMap::default(),
            used_statics: FxHashSet::default(),
            extended: FxHashMap::default(),
            expected: None,
            thunks: Vec::new(),
            nesting: 0,
            detours: 0,
            eval_depth: 0,
            evaluations: 0,
            returned_guards: Guards::new(),
            replay: None,
        })
    }

    fn run_body(&mut self) {
        let (body, entry) = (self.body, EventId::ENTRY);
        self.flow.expr_values = vec![ValueId::NONE; body.exprs.len()];
        self.flow.values.reserve(body.exprs.len() + 4);
        self.flow.events.reserve_exact(body.exprs.len() / 2 + 2);
        let root = Region {
            kind: RegionKind::Body,
            parent: None,
            expr: body.root,
            thread: RegionId::BODY,
            first: entry,
            end: entry,
        };
        self.flow.regions.push(root);
        self.state.tail = Some(self.record(EventKind::Join));
        self.value(Ty::UNIT, Path::UNKNOWN, ValueKind::Literal(Literal::Other));

        let signature = self.types.signature(self.function);
        let outer = self.open();
        for (index, (&pat, &ty)) in body.params.iter().zip(&signature.params).enumerate() {
            let index = index as u32;
            let value = self.value(ty, Path::new(Root::Param(index)), ValueKind::Param(index));
            self.receive_guard(value, index);
            self.watch_destructor(value);
            self.move_to(value, Scope { depth: self.depth, life: Life::Extended });
            self.bind(pat, value, self.depth);
        }
        self.push_target(TargetKind::Frame, None);
        self.postpone_adaptors(body.root);
        self.expected = Some((body.root, signature.output));
        let result = self.eval_scoped(body.root);
        let result = self.coerce(result, signature.output);
        self.leave_frame(Exit::Return, result);
        self.targets.pop();
        self.close(outer, ValueId::NONE);
        self.run_forgotten_thunks();
        self.flow.regions[RegionId::BODY].end = EventId::new(self.flow.events.len());
    }

    /// Adds an event off the current path.
    fn record(&mut self, kind: EventKind) -> EventId {
        self.record_after(kind, [self.state.tail, None], self.state.tail)
    }

    fn record_after(
        &mut self,
        kind: EventKind,
        predecessors: [Option<EventId>; 2],
        dominator: Option<EventId>,
    ) -> EventId {
        let held = if kind == EventKind::Join { List::default() } else { self.held_now() };
        let condition = dominator.map_or(EventId::ENTRY, |id| match self.flow.events[id].kind {
            EventKind::Assume { .. } => id,
            _ => self.flow.events[id].condition,
        });
        let (expr, region) = (self.expr, self.region);
        self.flow.events.push(Event {
            kind,
            expr,
            region,
            held,
            predecessors,
            dominator,
            condition,
        });
        self.dominators.push(dominator);
        EventId::new(self.flow.events.len() - 1)
    }

    fn observe(&mut self, moment: Moment) {
        if self.replay.is_none() || self.state.tail.is_none() {
            return;
        }
        let held = self.held_now();
        if let Some(replay) = &mut self.replay {
            replay.held.extend(held.of(&self.flow.held).iter().map(|held| (moment, *held)));
        }
    }

    fn emit(&mut self, kind: EventKind) -> EventId {
        let event = self.record(kind);
        if self.state.tail.is_some() {
            self.state.tail = Some(event);
            self.note_changes(event);
        }
        event
    }

    fn list(&mut self, values: &[ValueId]) -> List {
        List::append(&mut self.flow.operands, values.iter().copied())
    }

    fn next_value(&self) -> ValueId {
        ValueId::new(self.flow.values.len())
    }

    fn value(&mut self, ty: Ty, path: Path, kind: ValueKind) -> ValueId {
        let at = self.state.tail.unwrap_or(EventId::ENTRY);
        self.flow.values.push(Value {
            ty,
            path,
            kind,
            expr: self.expr,
            at,
            guard: None,
            unbound: false,
        });
        ValueId::new(self.flow.values.len() - 1)
    }

    /// A value that is an alias of nothing.
    fn fresh(&mut self, ty: Ty, kind: ValueKind) -> ValueId {
        self.value(ty, Path::new(Root::Fresh(self.next_value())), kind)
    }

    fn derived(&mut self, ty: Ty, from: &[ValueId]) -> ValueId {
        let operands = self.list(from);
        self.fresh(ty, ValueKind::Derived(operands))
    }

    /// The type that a `let` or a signature wants of the current expression.
    fn expected_type(&self) -> Option<Ty> {
        self.expected.filter(|(expr, _)| *expr == self.expr).map(|(_, ty)| ty)
    }

    fn ty(&self, value: ValueId) -> Ty {
        self.flow.ty(value)
    }

    fn path(&self, value: ValueId) -> Path {
        self.flow.path(value)
    }

    fn in_region<T>(&mut self, kind: RegionKind, work: impl FnOnce(&mut Self) -> T) -> T {
        let (id, parent) = (RegionId::new(self.flow.regions.len()), self.region);
        let own_thread = matches!(kind, RegionKind::Task | RegionKind::Deferred);
        let thread = if own_thread { id } else { self.flow.regions[parent].thread };
        let first = EventId::new(self.flow.events.len());
        self.flow.regions.push(Region {
            kind,
            parent: Some(parent),
            expr: self.expr,
            thread,
            first,
            end: first,
        });
        self.region = id;
        let result = work(self);
        self.region = parent;
        self.flow.regions[id].end = EventId::new(self.flow.events.len());
        result
    }

    fn push_target(&mut self, kind: TargetKind, label: Option<Symbol>) {
        let (exits, repeats, results) = Default::default();
        self.targets.push(Target {
            kind,
            label,
            region: self.region,
            depth: self.depth + 1,
            exits,
            repeats,
            results,
        });
    }
}
