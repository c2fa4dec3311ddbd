//! Follows handles and channel ends through fields and parameters to where they were made.

use rustc_hash::FxHashSet;

use crate::flow::{Path, Root, Step, ValueId, ValueKind};
use crate::program::{FieldId, FnId, Program};
use crate::ty::{Head, Ty};
use crate::{Analysis, Func};

const MAX_HOPS: usize = 32;

/// A place that holds something, whichever instance or call it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slot {
    /// A field or a static, as `Path::class` gives it.
    Class(Path),
    Local(FnId, Path),
}

impl Func<'_> {
    pub fn slot(self, path: Path) -> Option<Slot> {
        let path = path.original();
        let Some(class) = path.class() else {
            return (path.root != Root::Unknown).then_some(Slot::Local(self.id, path));
        };
        let start = path.steps.len() - class.steps.len();
        match class.last_field() {
            Some(field) if self.program.is_wrapper_field(field) => {
                let outer = self.slot(path.prefix(start))?;
                Some(
                    outer
                        .map(|outer| class.steps.iter().fold(outer, |path, &step| path.push(step))),
                )
            }
            _ => Some(Slot::Class(class)),
        }
    }

    /// Whether two paths of this body are certainly the same lock.
    pub fn same_lock(self, a: Path, b: Path) -> bool {
        if a == b {
            return a.is_definite();
        }
        // One constructor may have put the same handle into two fields of one value.
        let common = a
            .steps
            .iter()
            .rev()
            .zip(b.steps.iter().rev())
            .take_while(|(x, y)| x == y && !matches!(x, Step::Field { shared: true, .. }));
        let inside = common.count();
        let (a, b) = (a.prefix(a.steps.len() - inside), b.prefix(b.steps.len() - inside));
        let is_handle = |path: Path| {
            matches!(path.steps.last(), Some(Step::Field { shared: true, .. }))
                && path.steps.iter().all(|step| matches!(step, Step::Field { .. }))
        };
        let made_at = |path| self.slot(path).map(|slot| self.analysis.canonical(slot));
        a.root == b.root
            && a.is_outer()
            && is_handle(a)
            && is_handle(b)
            && a.last_field() != b.last_field()
            && made_at(a).is_some_and(|slot| Some(slot) == made_at(b))
    }
}

impl Program<'_> {
    /// The field of a generic wrapper is as many places as there are fields of the wrapper's type.
    fn is_wrapper_field(&self, field: FieldId) -> bool {
        let (ty, owner) = (self.fields[field].ty, &self.adts[self.fields[field].adt]);
        let is_param = |ty: Ty| matches!(ty.head(), Head::Param(_));
        let is_lock = |ty: Ty| ty.class().is_lock();
        let locks =
            owner.fields.iter().filter(|&&id| self.fields[id].ty.mentions(&is_lock)).count();
        let brings_no_lock = !ty.mentions(&is_lock)
            && !self.has_lock(ty.core())
            && !self.has_channel(ty)
            && owner.fields.len() <= 3;
        ty.mentions(&is_param) && (brings_no_lock || locks == 1 && is_param(ty.core().arg(0)))
    }
}

impl Slot {
    pub fn path(self) -> Path {
        match self {
            Slot::Class(path) | Slot::Local(_, path) => path,
        }
    }

    fn map(self, change: impl FnOnce(Path) -> Path) -> Slot {
        match self {
            Slot::Class(path) => Slot::Class(change(path)),
            Slot::Local(function, path) => Slot::Local(function, change(path)),
        }
    }
}

impl Analysis<'_> {
    /// The values that are put into a field or a parameter.
    fn inflows(&self, slot: Slot) -> Vec<(Func<'_>, ValueId)> {
        let mut values: Vec<_> = match (slot, slot.path().root, slot.path().steps) {
            (Slot::Class(_), Root::Unknown, [Step::Field { id, .. }]) => {
                self.stored_values(*id).map(|(function, _, value)| (function, value)).collect()
            }
            (Slot::Local(function, _), Root::Param(index), []) => {
                let callers = self.callers(function);
                callers
                    .filter_map(|(caller, event)| {
                        Some((caller, *caller.arguments(event).get(index as usize)?))
                    })
                    .collect()
            }
            _ => Vec::new(),
        };
        values.retain(|(function, value)| function.values[*value].kind != ValueKind::Failure);
        values
    }

    /// The earliest slot that everything in this one came through.
    pub fn canonical(&self, mut slot: Slot) -> Slot {
        for _ in 0..MAX_HOPS {
            if matches!(slot.path().steps, [Step::Field { shared: false, .. }]) {
                break;
            }
            let inflows = self.inflows(slot);
            let mut sources = inflows
                .iter()
                .map(|(function, value)| function.slot(function.path(*value)))
                .filter(|source| *source != Some(slot));
            match sources.next() {
                Some(Some(only)) if sources.all(|other| other == Some(only)) => slot = only,
                _ => break,
            }
        }
        slot
    }

    /// Every place where what is in this slot may have been made.
    pub fn origins(&self, slot: Slot) -> Vec<Slot> {
        let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![slot], Vec::new());
        while let Some(slot) = pending.pop().filter(|_| seen.len() < MAX_HOPS) {
            // A channel end is often kept behind a lock.
            let slot = slot.map(|path| {
                if path.steps.last() == Some(&Step::Data) {
                    path.prefix(path.steps.len() - 1)
                } else {
                    path
                }
            });
            if !seen.insert(slot) {
                continue;
            }
            let inflows = self.inflows(slot);
            if inflows.is_empty() {
                found.push(slot);
            }
            for (function, value) in inflows {
                let innermost = function
                    .contents(value)
                    .last()
                    .copied()
                    .filter(|_| matches!(function.values[value].kind, ValueKind::Wrap(_)));
                pending.extend(function.slot(function.path(innermost.unwrap_or(value))));
            }
        }
        found
    }
}
