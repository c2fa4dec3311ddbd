//! Whether an expression does nothing but build a value, so that nobody can tell how often it ran.

use rustc_hash::FxHashSet;
use sharecheck_analyzer::base::{Symbol, spend};
use sharecheck_analyzer::defs::{AdtId, FnId, Namespace, Res};
use sharecheck_analyzer::models::{Class, LockKind, names};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::{ExprId, ExprKind, NamePath};
use sharecheck_analyzer::types::{CallSite, CloneKind, Head, Ty, TypeScope};

use super::reads::type_of;

pub fn only_allocates(function: Func<'_>, expr: ExprId) -> bool {
    let mut search = Search::default();
    if !search.builds(function, expr) {
        return false;
    }
    while let Some(id) = search.pending.pop() {
        let Some(callee) = function.program.function(id) else { return false };
        let has_one_body = function.types.has_certain_body(id)
            && function.types.cfg_alternatives(id).all(|other| other == id);
        if !has_one_body || !search.builds(callee, callee.body.root) {
            return false;
        }
    }
    true
}

#[derive(Default)]
struct Search {
    /// The project's constructors that are yet to be read.
    pending: Vec<FnId>,
    functions: FxHashSet<FnId>,
    defaults: FxHashSet<Ty>,
}

impl Search {
    fn builds(&mut self, function: Func<'_>, whole: ExprId) -> bool {
        let is_number = |expr| type_of(function, expr) == Ty::NUMBER;
        function.body.exprs_in(whole).all(|(expr, kind)| {
            spend(1);
            let is_building = match kind {
                ExprKind::Call { callee, args } => match function.body.kind(*callee) {
                    ExprKind::Path(path) => self.constructs(function, path, args, expr),
                    _ => false,
                },
                ExprKind::Method(call) => {
                    let receiver = type_of(function, call.receiver).without_refs();
                    let is_literal =
                        matches!(function.body.kind(call.receiver), ExprKind::Literal(_));
                    names::OWNED_RESULTS.contains(&call.name)
                        && call.name != names::INTO
                        && (is_literal || is_made_of_std_data(function, receiver))
                }
                ExprKind::Macro(call) => call.parsed && call.name == names::VEC_MACRO,
                ExprKind::Binary { left, right, .. } => is_number(*left) && is_number(*right),
                ExprKind::Negate(operand) | ExprKind::Cast { operand, .. } => is_number(*operand),
                // A field of anything else may be behind a `Deref` of the project's.
                ExprKind::Field { base, name } => (type_of(function, *base).without_refs().adt())
                    .is_some_and(|adt| function.defs.field(adt, 0, *name).is_some()),
                ExprKind::Local(_)
                | ExprKind::Path(_)
                | ExprKind::Literal(_)
                | ExprKind::Struct(_)
                | ExprKind::Tuple(_)
                | ExprKind::Array(_)
                | ExprKind::Repeat { .. }
                | ExprKind::Block(_) => true,
                _ => false,
            };
            // A place that is only read makes no new value.
            let is_place = matches!(kind, ExprKind::Local(_) | ExprKind::Field { .. });
            let is_watched = |ty: Ty| ty.adt().is_some_and(|adt| watches_its_values(function, adt));
            is_building && (is_place || !type_of(function, expr).mentions(&is_watched))
        })
    }

    fn constructs(
        &mut self,
        function: Func<'_>,
        path: &NamePath,
        args: &[ExprId],
        call: ExprId,
    ) -> bool {
        let (types, name) = (function.types, path.name());
        let scope = TypeScope::of_function(types, function.id);
        if types.variant_of(&scope, path).is_some() {
            return true;
        }
        let owner = match function.defs.resolve(scope.module, path, Namespace::Value) {
            Some(Res::Function(id)) => return self.follow(id),
            None if path.segments.len() == 1 => return name == names::SOME,
            _ if path.segments.len() == 1 => return false,
            _ => types.lower_prefix(&scope, path, path.segments.len() - 1),
        };
        if let Some(id) = types.method(owner, name, CallSite::default()) {
            return self.follow(id);
        }
        if name == names::DEFAULT {
            return self.has_plain_default(function, type_of(function, call).or(owner));
        }
        let is_text = |&arg: &ExprId| type_of(function, arg) == types.text_literal;
        let is_string = owner.head() == Head::Model(function.defs.known.string);
        is_std_container(owner) && names::ALLOCATING_CONSTRUCTORS.contains(&name)
            || is_string && names::CONSTRUCTORS.contains(&name) && args.iter().all(is_text)
    }

    fn follow(&mut self, id: FnId) -> bool {
        if self.functions.insert(id) {
            self.pending.push(id);
        }
        true
    }

    fn has_plain_default(&mut self, function: Func<'_>, ty: Ty) -> bool {
        let (types, mut pending) = (function.types, vec![ty]);
        while let Some(ty) = pending.pop() {
            spend(1);
            match ty.head() {
                Head::Bool | Head::Number => {}
                Head::Tuple => pending.extend(ty.args()),
                Head::Model(family) => match family.class {
                    Class::Option | Class::Buffer | Class::Set | Class::Map | Class::Atomic => {}
                    Class::Slice => pending.extend(ty.args()),
                    _ if is_std_container(ty) => pending.push(ty.arg(0)),
                    _ => return false,
                },
                Head::Adt(adt) if watches_its_values(function, adt) => return false,
                Head::Adt(_) if !self.defaults.insert(ty) => {}
                Head::Adt(_)
                    if let Some(id) =
                        types.method(ty, Symbol::from(names::DEFAULT), CallSite::default()) =>
                {
                    self.follow(id);
                }
                Head::Adt(adt) if types.is_default(ty) => {
                    let fields = &function.defs.adts[adt].fields;
                    pending.extend(fields.iter().map(|&field| types.of_field_in(ty, field)));
                }
                _ => return false,
            }
        }
        true
    }
}

/// Whether code of the project runs when a value of this type is cloned or dropped.
fn watches_its_values(function: Func<'_>, adt: AdtId) -> bool {
    function.types.drop_function(adt).is_some()
        || matches!(function.types.clone_kind(adt), CloneKind::Custom(_))
}

fn is_std_container(ty: Ty) -> bool {
    match ty.class() {
        Class::Lock(kind) => kind != LockKind::Custom,
        Class::Shared | Class::Boxed | Class::Atomic | Class::Cell => true,
        class => class.is_collection(),
    }
}

/// Such a value has no `Display` or `Clone` of the project's.
fn is_made_of_std_data(function: Func<'_>, ty: Ty) -> bool {
    ty.head() == Head::Model(function.defs.known.text)
        || function.types.is_plain_data(ty) && !ty.mentions(&|part| part.adt().is_some())
}
