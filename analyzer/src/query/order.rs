//! The order in which the whole program takes its locks, and the cycles in it.

use std::collections::{BTreeMap, VecDeque};

use petgraph::graphmap::DiGraphMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::identity::Slot;
use super::locks::{Conflict, Nesting, conflict};
use crate::discover::Problem;
use crate::flow::{EventId, EventKind, Path, Root, Step};
use crate::models::{LockKind, Mode};
use crate::words::has_word;
use crate::{Analysis, Func};

/// How many places that take one pair of locks are compared with one another.
const MAX_WITNESSES: usize = 8;
/// How many longer cycles of one group are tried.
const MAX_SEARCHES: usize = 64;

/// One lock is waited for while another is held.
#[derive(Clone)]
pub struct Edge<'a> {
    pub function: Func<'a>,
    pub nesting: Nesting,
    from: Slot,
    to: Slot,
    /// The locks that are held meanwhile, here or by every caller.
    gates: Vec<(Slot, Mode)>,
}

pub struct Cycle<'a> {
    /// The one to change comes first.
    pub edges: Vec<Edge<'a>>,
    /// Fewer places use the first edge's order than any other edge's.
    pub is_minority: bool,
}

type Pair = (usize, usize);

impl Analysis<'_> {
    /// A shortest cycle for each strongly connected group of locks.
    pub fn lock_cycles(&self, problems: &mut Vec<Problem>) -> Vec<Cycle<'_>> {
        let found: Vec<_> = self
            .functions()
            .map(|function| self.contain(function.id, || function.order_edges()))
            .collect();
        problems.extend(found.iter().filter_map(|edges| edges.as_ref().err().cloned()));
        let mut edges: Vec<Edge<'_>> = found.into_iter().flatten().flatten().collect();
        let slots: FxHashSet<Slot> = edges
            .iter()
            .flat_map(|edge| {
                [edge.from, edge.to].into_iter().chain(edge.gates.iter().map(|gate| gate.0))
            })
            .collect();
        let canonical: FxHashMap<Slot, Slot> =
            slots.into_par_iter().map(|slot| (slot, self.canonical(slot))).collect();
        let mut nodes: FxHashMap<Slot, usize> = FxHashMap::default();
        let mut pairs: BTreeMap<Pair, Vec<Edge<'_>>> = BTreeMap::new();
        for mut edge in edges.drain(..) {
            edge.gates.iter_mut().for_each(|gate| gate.0 = canonical[&gate.0]);
            let [from, to] = [edge.from, edge.to].map(|slot| {
                let next = nodes.len();
                *nodes.entry(canonical[&slot]).or_insert(next)
            });
            if from != to {
                pairs.entry((from, to)).or_insert_with(|| Vec::with_capacity(1)).push(edge);
            }
        }
        let graph = DiGraphMap::<usize, (), FxBuildHasher>::from_edges(pairs.keys().copied());
        let groups =
            petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|group| group.len() > 1);
        groups.filter_map(|group| shortest_cycle(&graph, &pairs, &group)).collect()
    }
}

fn shortest_cycle<'a>(
    graph: &DiGraphMap<usize, (), FxBuildHasher>,
    pairs: &BTreeMap<Pair, Vec<Edge<'a>>>,
    group: &[usize],
) -> Option<Cycle<'a>> {
    let members: FxHashSet<usize> = group.iter().copied().collect();
    let mut inside: Vec<Pair> = group
        .iter()
        .flat_map(|&from| graph.neighbors(from).map(move |to| (from, to)))
        .filter(|(_, to)| members.contains(to))
        .collect();
    // Names order the search, so that moving code does not change the choice.
    inside.sort_by_cached_key(|pair| {
        pairs[pair]
            .iter()
            .take(MAX_WITNESSES)
            .map(|edge| (edge.nesting.inner.next.is_some(), edge.function.name()))
            .min()
    });
    let mutual = inside
        .iter()
        .filter(|(from, to)| pairs.contains_key(&(*to, *from)))
        .map(|&(from, to)| vec![(from, to), (to, from)]);
    let longer = || {
        let mut routes: Vec<_> = inside
            .iter()
            .take(MAX_SEARCHES)
            .filter_map(|&pair| route_back(graph, &members, pair))
            .collect();
        routes.sort_by_key(Vec::len);
        routes.into_iter().find_map(|route| witnesses(pairs, &route))
    };
    mutual.take(MAX_SEARCHES * 16).find_map(|route| witnesses(pairs, &route)).or_else(longer)
}

/// The edge, and a shortest way back to its start over at least one other lock.
fn route_back(
    graph: &DiGraphMap<usize, (), FxBuildHasher>,
    members: &FxHashSet<usize>,
    (start, second): Pair,
) -> Option<Vec<Pair>> {
    let mut came_from = FxHashMap::from_iter([(second, start)]);
    let mut queue = VecDeque::from([second]);
    while let Some(node) = queue.pop_front() {
        if node != second && graph.contains_edge(node, start) {
            let back = std::iter::successors(Some((node, start)), |&(from, _)| {
                (from != start).then(|| (came_from[&from], from))
            });
            let mut route: Vec<Pair> = back.collect();
            route.reverse();
            return Some(route);
        }
        for next in graph.neighbors(node).filter(|next| members.contains(next) && *next != start) {
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                node
            });
        }
    }
    None
}

/// One place for each edge of a route, such that all can be waiting at once.
fn witnesses<'a>(pairs: &BTreeMap<Pair, Vec<Edge<'a>>>, route: &[Pair]) -> Option<Cycle<'a>> {
    let candidates: Vec<Vec<&Edge<'a>>> = (route.iter())
        .map(|pair| {
            let mut edges: Vec<_> = pairs[pair].iter().collect();
            edges.sort_by_key(|edge| {
                (edge.nesting.inner.next.is_some(), edge.gates.len(), edge.function.name())
            });
            edges.truncate(MAX_WITNESSES);
            edges
        })
        .collect();
    let tries = (0..candidates[0].len())
        .flat_map(|first| (0..candidates[1].len()).map(move |second| [first, second]));
    let pick = |choice: [usize; 2]| {
        candidates
            .iter()
            .enumerate()
            .map(|(index, edges)| edges[choice.get(index).copied().unwrap_or(0)])
            .collect::<Vec<_>>()
    };
    let chosen = tries.map(pick).find(|edges| can_deadlock(edges))?;
    let uses = |index: usize| {
        pairs[&route[index]].iter().map(|edge| edge.function.id).collect::<FxHashSet<_>>().len()
    };
    let odd = (0..route.len()).min_by_key(|&index| {
        (
            uses(index),
            std::cmp::Reverse((
                chosen[index].function.is_reported(),
                chosen[index].function.program.qualified_name(chosen[index].function.id),
            )),
        )
    })?;
    let mut edges: Vec<Edge<'a>> = chosen.into_iter().cloned().collect();
    edges.rotate_left(odd);
    Some(Cycle {
        edges,
        is_minority: (0..route.len()).all(|index| index == odd || uses(index) > uses(odd)),
    })
}

fn can_deadlock(edges: &[&Edge<'_>]) -> bool {
    // One function that takes its arguments, or a lock of its own, in either order has a reason.
    if edges.iter().all(|edge| {
        edge.function.id == edges[0].function.id
            && edge.function.runs_inline(edge.nesting.inner.event)
            && edge.nesting.outer.lock.root != edge.nesting.inner.path.root
            && [edge.from, edge.to].iter().any(|slot| matches!(slot, Slot::Local(..)))
    }) {
        return false;
    }
    // Methods that all take `&mut self` are mostly parts of one owner, which runs them in turn.
    if edges.iter().all(|edge| edge.is_exclusive()) {
        return false;
    }
    let mut needs_writers = 0;
    for (index, edge) in edges.iter().enumerate() {
        let holder = edges[(index + 1) % edges.len()];
        let excludes = |a: &(Slot, Mode)| {
            holder
                .gates
                .iter()
                .any(|b| a.0 == b.0 && conflict(LockKind::Spinning, a.1, b.1).is_some())
        };
        // Elements of two different collections are different locks.
        let home = |lock: Path| lock.collection().and_then(Path::last_field);
        let are_apart = matches!((home(edge.nesting.inner.path), home(holder.nesting.outer.lock)), (Some(a), Some(b)) if a != b);
        if are_apart || edge.shuts_out(holder) {
            return false;
        }
        let kind = if edge.nesting.kind == LockKind::Reentrant {
            LockKind::Blocking
        } else {
            edge.nesting.kind
        };
        let wanted =
            if edge.nesting.kind == LockKind::Reentrant { Mode::Write } else { edge.nesting.mode };
        match conflict(kind, holder.nesting.outer.mode, wanted) {
            _ if edge.gates.iter().any(excludes) => return false,
            Some(Conflict::WaitingWriter)
                if edge.function.writer_of(edge.nesting.inner.path).is_some() =>
            {
                needs_writers += 1
            }
            Some(Conflict::Always) => {}
            _ => return false,
        }
    }
    needs_writers <= 1
}

impl Edge<'_> {
    /// Whether this is a `&mut self` method, and the other one a method of the same type.
    fn shuts_out(&self, other: &Edge<'_>) -> bool {
        let owner = |edge: &Edge<'_>| {
            let function = edge.function;
            function.program.self_adt(function.id).filter(|_| {
                function.syntax.has_self && function.runs_inline(edge.nesting.inner.event)
            })
        };
        owner(self).is_some() && owner(self) == owner(other) && self.is_exclusive()
    }

    fn is_exclusive(&self) -> bool {
        let function = self.function;
        function.syntax.has_self
            && function.runs_inline(self.nesting.inner.event)
            && function.has_exclusive(Path::new(Root::Param(0)))
            && function.program.signature(function.id).params[0].is_ref()
    }
}

impl<'a> Func<'a> {
    fn order_edges(self) -> Vec<Edge<'a>> {
        let waits = |kind| !matches!(kind, LockKind::Cell | LockKind::AtomicCell);
        let is_shared = |path: Path| {
            let behind_handle =
                path.steps.iter().any(|step| matches!(step, Step::Field { shared: true, .. }));
            !self.is_private_lock(path) && (behind_handle || !self.has_exclusive(path))
        };
        let mut edges: Vec<Edge<'a>> = Vec::new();
        let mut seen = FxHashSet::default();
        let nestings = if self.is_initializer() { Vec::new() } else { self.nestings() };
        let inherited = if nestings.is_empty() { Vec::new() } else { self.held_by_every_caller(2) };
        for nesting in
            nestings.into_iter().filter(|nesting| waits(nesting.kind) && waits(nesting.outer.kind))
        {
            let (outer, inner) = (nesting.outer.lock, nesting.inner.path);
            // A lock inside the data of an exclusive lock can only be reached through it.
            let is_inside = inner.starts_with(outer)
                && !inner.steps[outer.steps.len()..].iter().any(|step| {
                    matches!(step, Step::Field { shared: true, .. } | Step::Element(_))
                });
            // The order between two instances of one type says nothing about the order inside one.
            let spans_instances = outer.root != inner.root
                && outer.fields().count() > 1
                && outer.fields().next() == inner.fields().next();
            let (Some(from), Some(to)) = (self.slot(outer), self.slot(inner)) else { continue };
            if from == to
                || is_inside
                || spans_instances
                || self.is_far_fetched(nesting.inner)
                || !seen.insert((from, to, nesting.outer.mode, nesting.mode))
                || !is_shared(outer)
                || !is_shared(inner)
                || self.is_newly_built(inner)
                || self.is_newly_built(outer)
            {
                continue;
            }
            let mut gates = self.held_slots(nesting.inner.event);
            // An upgrade keeps its upgradable read while it waits.
            if self
                .descend(nesting.inner)
                .take(4)
                .any(|(function, effect)| function.is_upgrade(effect.event))
            {
                gates.push((to, Mode::Upgradable));
            }
            gates.extend(inherited.iter().filter(|_| self.runs_inline(nesting.inner.event)));
            for (callee, effect) in self.descend(nesting.inner).skip(1).take(4) {
                gates.extend(callee.held_slots(effect.event));
            }
            edges.push(Edge { function: self, nesting, from, to, gates });
        }
        edges
    }

    /// Whether it sets a value up for its constructor, before anything else can use it.
    fn is_initializer(self) -> bool {
        let mut callers = self.analysis.callers(self.id).peekable();
        has_word(self.name(), "init initialize setup")
            && callers.peek().is_some()
            && callers.all(|(caller, _)| {
                !caller.syntax.has_self && has_word(caller.name(), "new create open")
            })
    }

    fn is_upgrade(self, event: EventId) -> bool {
        matches!(self.events[event].kind, EventKind::Acquire(guard) if self.guards[guard].upgrades)
    }

    fn held_slots(self, event: EventId) -> Vec<(Slot, Mode)> {
        let guards = self.held(event).iter().map(|held| &self.guards[held.guard]);
        guards
            .filter(|guard| guard.lock.root != Root::Unknown)
            .filter_map(|guard| Some((self.slot(guard.lock)?, guard.mode)))
            .collect()
    }

    fn held_by_every_caller(self, depth: u8) -> Vec<(Slot, Mode)> {
        let callers = self
            .analysis
            .callers(self.id)
            .take(MAX_WITNESSES)
            .filter(|_| depth > 0 && !self.is_public());
        let held = callers.map(|(caller, event)| {
            [caller.held_slots(event), caller.held_by_every_caller(depth - 1)].concat()
        });
        held.reduce(|all, next| all.into_iter().filter(|gate| next.contains(gate)).collect())
            .unwrap_or_default()
    }
}
