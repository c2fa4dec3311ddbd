//! Elements that point back at a lock of the value which holds them.

use rustc_hash::FxHashSet;

use crate::flow::{EventId, Path, Root, Step, ValueKind};
use crate::program::{Func, Program, store};

/// Two ways from one owner to a lock.
#[derive(Clone, Copy)]
struct Ways {
    owner: Path,
    direct: &'static [Step],
    /// Through an element or locked data, and then a pointer.
    inside: &'static [Step],
}

/// Whether `inner` leads from something that a value holds back to the lock `outer` of that value.
/// That is so if some code puts an element there whose own pointer is to the same lock.
pub(super) fn leads_back(function: Func<'_>, outer: Path, inner: Path) -> bool {
    let inner = inner.original();
    if !outer.is_definite() || outer.root != inner.root {
        return false;
    }
    let common = outer.steps.iter().zip(inner.steps).take_while(|(a, b)| a == b).count();
    let (direct, inside) = (&outer.steps[common..], &inner.steps[common..]);
    let is_pointer = |step: &Step| matches!(step, Step::Field { shared: true, .. });
    let Some(entry) = inside.iter().position(|step| is_element(step) || *step == Step::Data) else {
        return false;
    };
    let (program, ways) = (function.program, Ways { owner: outer.prefix(common), direct, inside });
    let mut uses = program.uses(inner.prefix(common + entry));
    inside[entry..].iter().any(is_pointer)
        && uses.any(|(user, event)| stores_such(program, user, event, ways))
}

fn stores_such(program: &Program<'_>, user: Func<'_>, event: EventId, ways: Ways) -> bool {
    let Some((target, added)) = store(user.flow, event) else { return false };
    let (target, inside) = (user.path(target), ways.inside);
    let Some(start) = target.steps.iter().rposition(|step| *step == inside[0]) else {
        return false;
    };
    let (owner, to_target) = (target.prefix(start), &target.steps[start..]);
    let is_like = |(a, b): (&Step, &Step)| a == b || is_element(a) && is_element(b);
    let lock = owner.join(ways.direct);
    if lock.in_any_instance() != ways.owner.join(ways.direct).in_any_instance()
        || inside.len() <= to_target.len()
        || !to_target.iter().zip(inside).all(is_like)
    {
        return false;
    }
    let from_added = inside[to_target.len()..].iter().skip_while(|step| is_element(step));
    let pointer = from_added.fold(user.path(added), |path, &step| match step {
        Step::Element(_) if let Some(element) = any_element(user, path) => element,
        _ => user.project(path, step),
    });
    are_one(program, user, lock, pointer)
}

/// Of a collection that is written out or collected here.
fn any_element(function: Func<'_>, collection: Path) -> Option<Path> {
    let Path { root: Root::Fresh(root), steps: [] } = collection else { return None };
    let is_filled =
        matches!(function.values[root].kind, ValueKind::Wrap(_) | ValueKind::Aggregate(_));
    let element = function.operands(root).first().map(|&element| function.path(element));
    if is_filled { element } else { None }
}

fn is_element(step: &Step) -> bool {
    matches!(step, Step::Element(_))
}

/// Whether two paths are the same here, or for some caller.
fn are_one(program: &Program<'_>, function: Func<'_>, first: Path, second: Path) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![(function.id, first, second)];
    while let Some((function, first, second)) = pending.pop() {
        if first.original() == second.original() && first.is_definite() {
            return true;
        }
        if !matches!(second.root, Root::Param(_)) || !first.is_outer() || !seen.insert(function) {
            continue;
        }
        pending.extend(program.callers(function).map(|(caller, call)| {
            let args = caller.arguments(call);
            (caller.id, caller.rebase(first, args), caller.rebase(second, args))
        }));
    }
    false
}
