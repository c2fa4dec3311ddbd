//! Writes the code that copies what a handle leads to into a cell of its own.

use sharecheck_analyzer::base::Symbol;
use sharecheck_analyzer::defs::Namespace;
use sharecheck_analyzer::models::{Class, LockKind, Mode, Term, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind};
use sharecheck_analyzer::types::{Head, Ty};

use super::written_type::WrittenType;
use super::{interference, reads};

/// The place in `place.clone()`, `Arc::clone(&place)` or `&place`.
pub fn place_of_handle(function: Func<'_>, handle: ExprId) -> Option<ExprId> {
    let body = function.body;
    let source = match body.kind(handle) {
        ExprKind::Method(call) if call.name == names::CLONE => call.receiver,
        ExprKind::Call { callee, args } => match (body.kind(*callee), &**args) {
            (ExprKind::Path(path), &[source]) if path.name() == names::CLONE => source,
            _ => return None,
        },
        ExprKind::Borrow { .. } => handle,
        _ => return None,
    };
    let place = match *body.kind(source) {
        ExprKind::Borrow { operand, .. } => operand,
        _ => source,
    };
    reads::root_of_fields(function, place).map(|_| place)
}

/// The method that takes a lock of this type only to read, if it can be called in this function.
pub fn reading_method(function: Func<'_>, lock: Ty) -> Option<&'static str> {
    let (Head::Model(family), Class::Lock(kind)) = (lock.head(), lock.class()) else {
        return None;
    };
    if matches!(kind, LockKind::Custom | LockKind::Sharded)
        || function.defs.models.is_described_lock(family)
    {
        return None;
    }
    let locks = |name: &&str| {
        let row = function.defs.models.method(family, Symbol::from(name));
        row.is_some_and(|row| matches!(row.locks, Some(Mode::Read | Mode::Write)))
    };
    let is_cell = matches!(kind, LockKind::Cell | LockKind::AtomicCell);
    if is_cell && may_see_borrow_trait(function) {
        return None;
    }
    names::READING_ACQUISITIONS.all().iter().copied().find(locks)
}

/// With that trait in scope, `rc.borrow()` is its method and not the cell's.
fn may_see_borrow_trait(function: Func<'_>) -> bool {
    let (defs, name) = (function.defs, Symbol::from(names::BORROW_TRAIT));
    let text = &defs.workspace.files[function.file].text;
    let module = defs.functions[function.id].module;
    text.contains(names::BORROW_MODULE_GLOB)
        || super::imports::mentions(text, names::BORROW_TRAIT).next().is_some()
        || defs.resolve_segments(module, false, &[name], Namespace::Type).is_some()
}

/// Such as `.read().unwrap().clone()`, to be written at `at` after a lock of this type.
pub fn copying_calls(function: Func<'_>, lock: Ty, at: ExprId) -> Option<String> {
    let (Head::Model(family), name) = (lock.head(), reading_method(function, lock)?) else {
        return None;
    };
    // A lock of `()` is there to be shared.
    if lock.arg(0) == Ty::UNIT || !interference::can_copy(function, lock.arg(0)) {
        return None;
    }
    let suffix = match function.defs.models.method(family, Symbol::from(name))?.result {
        _ if lock.class() == Class::Lock(LockKind::Async) => {
            can_await(function, at).then_some(".await")?
        }
        Some(Term::Wrap(..)) => ".unwrap()",
        _ => "",
    };
    Some(format!(".{name}(){suffix}.clone()"))
}

fn can_await(function: Func<'_>, at: ExprId) -> bool {
    let mut around = function.body.exprs_around(at).map(|(_, kind)| kind);
    match around.find(|kind| matches!(kind, ExprKind::Closure(_) | ExprKind::Async(_))) {
        Some(frame) => matches!(frame, ExprKind::Async(_)),
        None => function.syntax.is_async,
    }
}

/// How to make a handle of some type anew: the names in `Arc::new(Mutex::new(…))`.
pub struct NewHandle {
    pointer: Option<String>,
    cell: Option<String>,
}

impl NewHandle {
    pub fn of(function: Func<'_>, ty: Ty, written: &WrittenType<'_>) -> Option<Self> {
        let Head::Model(family) = ty.head() else { return None };
        // A `Weak` has no such constructor.
        function.defs.models.constructor(family, Symbol::from(names::NEW))?;
        if family.class != Class::Shared {
            return None;
        }
        let name = |ty: &WrittenType<'_>| ty.without_aliases()?.name().or_else(|| ty.name());
        Some(Self { pointer: name(written), cell: name(&written.inner()?) })
    }

    pub fn around(&self, contents: &str) -> Option<String> {
        Some(format!("{}::new({}::new({contents}))", self.pointer.as_ref()?, self.cell.as_ref()?))
    }

    /// Where the type is settled, `into` can stand for one name that is not in scope.
    pub fn for_typed_place(&self, contents: &str) -> Option<String> {
        match (&self.pointer, &self.cell) {
            (Some(pointer), None) => Some(format!("{pointer}::new({contents}.into())")),
            (None, Some(cell)) => Some(format!("{cell}::new({contents}).into()")),
            _ => self.around(contents),
        }
    }
}
