//! Why handing out a locked collection may be meant, or give nothing away.

use sharecheck_analyzer::base::Span;
use sharecheck_analyzer::defs::{FieldId, StaticId};
use sharecheck_analyzer::flow::Root;
use sharecheck_analyzer::models::{Actions, Class};
use sharecheck_analyzer::program::Func;
use sharecheck_analyzer::syntax::Visibility;
use sharecheck_analyzer::types::{Head, Ty};

use super::evidence::OutsideChange;
use super::getter::Getter;
use super::opening::Access;
use crate::finding::Label;
use crate::naming;
use crate::veto::{Candidate, Veto};

pub static FIXED_BY_TRAIT: Veto = Veto {
    name: "fixed_by_trait",
    reason: "a trait fixes the function's signature",
    example: "use std::sync::Mutex;

pub struct Cache {
    images: Mutex<Vec<u8>>,
}

impl AsRef<Mutex<Vec<u8>>> for Cache {
    fn as_ref(&self) -> &Mutex<Vec<u8>> {
        &self.images
    }
}
",
};

pub static PRIVATE_FUNCTION: Veto = Veto {
    name: "private_function",
    reason: "the function is private",
    example: "use std::sync::Mutex;

pub struct Cache(Mutex<Vec<u8>>);

impl Cache {
    fn images(&self) -> &Mutex<Vec<u8>> {
        &self.0
    }
}
",
};

pub static NAMED_FOR_ACCESS: Veto = Veto {
    name: "named_for_access",
    reason: "the name of the function, or of the struct that it returns, says that it gives access",
    example: "use std::sync::Mutex;

pub struct Cache(Mutex<Vec<u8>>);

impl Cache {
    pub fn shared_images(&self) -> &Mutex<Vec<u8>> {
        &self.0
    }
}
",
};

pub fn judge_signature(candidate: Candidate<'_>, getter: Getter<'_>) -> Option<()> {
    let function = getter.function;
    candidate.unless(&FIXED_BY_TRAIT, || function.defs.trait_name(function.id).is_some())?;
    candidate.unless(&PRIVATE_FUNCTION, || visibility(function) == Visibility::Private)?;
    candidate.unless(&NAMED_FOR_ACCESS, || {
        let wrapper = getter.wrapper.map(|adt| function.defs.adts[adt].syntax.name.as_str());
        wrapper.into_iter().chain([function.name()]).any(|it| naming::GIVING_ACCESS.occur_in(it))
    })
}

/// A `pub` method of a type that is not public reaches no further than the crate.
fn visibility(function: Func<'_>) -> Visibility {
    if function.defs.trait_name(function.id).is_some() {
        return Visibility::Public;
    }
    let Some(owner) = function.types.self_adt(function.id) else {
        return function.syntax.visibility;
    };
    function.syntax.visibility.min(function.defs.adts[owner].visibility.max(Visibility::Restricted))
}

/// The private field or static that the getter opens up.
pub fn private_declaration(candidate: Candidate<'_>, getter: Getter<'_>) -> Option<Label> {
    match getter.lock.root {
        Root::Static(id) => private_static(candidate, getter, id),
        _ => private_field(candidate, getter),
    }
}

pub static PUBLIC_STATIC: Veto = Veto {
    name: "public_static",
    reason: "the static is public anyway",
    example: "use std::sync::{Mutex, MutexGuard};

pub static IMAGES: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub fn images() -> MutexGuard<'static, Vec<u8>> {
    IMAGES.lock().unwrap()
}
",
};

pub static STATIC_ACCESSOR: Veto = Veto {
    name: "static_accessor",
    reason: "the function returns a whole static lock, which is how a public static is written",
    example: "use std::sync::{Mutex, OnceLock};

pub fn images() -> &'static Mutex<Vec<u8>> {
    static IMAGES: OnceLock<Mutex<Vec<u8>>> = OnceLock::new();
    IMAGES.get_or_init(Mutex::default)
}
",
};

fn private_static(candidate: Candidate<'_>, getter: Getter<'_>, id: StaticId) -> Option<Label> {
    let item = &getter.function.defs.statics[id];
    candidate.unless(&PUBLIC_STATIC, || item.visibility == Visibility::Public)?;
    candidate.unless(&STATIC_ACCESSOR, || {
        getter.access == Access::Handle && getter.holder.steps.is_empty()
    })?;
    let name = Span::new(item.file, item.syntax.name_range);
    Some(Label::new(name, "this static is private"))
}

pub static CONSUMES_OWNER: Veto = Veto {
    name: "consumes_owner",
    reason: "the function takes its owner by value",
    example: "use std::sync::{Arc, Mutex};

pub struct Cache(Arc<Mutex<Vec<u8>>>);

impl Cache {
    pub fn into_images(self) -> Arc<Mutex<Vec<u8>>> {
        self.0
    }
}
",
};

pub static GIVEN_UP: Veto = Veto {
    name: "given_up",
    reason: "the function takes the handle out of its owner, which has no part in the data then",
    example: "use std::sync::{Arc, Mutex};

pub struct Batch(Option<Arc<Mutex<Vec<u8>>>>);

impl Batch {
    pub fn finish(&mut self) -> Option<Arc<Mutex<Vec<u8>>>> {
        self.0.take()
    }
}
",
};

pub static BUILDS_ON_ARGUMENT: Veto = Veto {
    name: "builds_on_argument",
    reason: "the function is no getter: it builds something that is to work on the data",
    example: "use std::sync::Mutex;

pub struct Cache(Mutex<Vec<u8>>);
pub struct Sweeper<'a>(pub &'a Mutex<Vec<u8>>);

pub fn sweeper(cache: &Cache) -> Sweeper<'_> {
    Sweeper(&cache.0)
}
",
};

/// Whether a function can use up its receiver's parts, or is given some for what it builds.
fn takes_parts(function: Func<'_>) -> bool {
    let is_part = |ty: &Ty| match ty.head() {
        Head::Ref { mutable } => mutable,
        Head::Param(_) | Head::Dyn(_) => true,
        _ => function.types.has_channel(*ty),
    };
    function.params().iter().any(is_part)
}

pub static NO_PRIVATE_FIELD: Veto = Veto {
    name: "no_private_field",
    reason: "no private field stands between a caller and the collection",
    example: "use std::sync::Mutex;

pub struct Cache(pub Mutex<Vec<u8>>);

impl Cache {
    pub fn images(&self) -> &Mutex<Vec<u8>> {
        &self.0
    }
}
",
};

fn private_field(candidate: Candidate<'_>, getter: Getter<'_>) -> Option<Label> {
    let (function, defs) = (getter.function, getter.function.defs);
    let Root::Param(index) = getter.lock.root else { return None };
    let owner = *function.params().get(index as usize)?;
    candidate.unless(&CONSUMES_OWNER, || !owner.is_ref() && owner.class() != Class::Shared)?;
    candidate.unless(&GIVEN_UP, || {
        let mut takes = function.calls_that(Actions::DRAINS);
        getter.access == Access::Handle
            && takes.any(|it| function.path(it.target) == getter.holder)
            && function.assignments_to(getter.holder).next().is_none()
            && function
                .calls_that(Actions::FILLS)
                .all(|it| function.path(it.target) != getter.holder)
    })?;
    candidate.unless(&BUILDS_ON_ARGUMENT, || {
        let is_on_argument = !function.is_self(getter.lock.root);
        is_on_argument && !getter.is_plain || getter.wrapper.is_some() && takes_parts(function)
    })?;
    let is_private = |&field: &FieldId| {
        defs.fields[field].syntax.visibility != Visibility::Public
            && !defs.owner_of(field).syntax.is_enum
    };
    let field =
        candidate.require(&NO_PRIVATE_FIELD, || getter.holder.fields().rfind(is_private))?;
    Some(Label::new(defs.field_span(field), "this field is private"))
}

pub static NOT_MISUSED_IN_CRATE: Veto = Veto {
    name: "not_misused_in_crate",
    reason: "only this crate can call it, or a workspace that writes through it on purpose, and no \
        caller that means to read changes the collection",
    example: "use std::sync::Mutex;

pub struct Cache(Mutex<Vec<u8>>);

impl Cache {
    pub(crate) fn images(&self) -> &Mutex<Vec<u8>> {
        &self.0
    }
}
",
};

pub fn judge_callers(
    candidate: Candidate<'_>,
    getter: Getter<'_>,
    change: Option<&OutsideChange>,
) -> Option<()> {
    let function = getter.function;
    candidate.unless(&NOT_MISUSED_IN_CRATE, || {
        // A workspace that writes through the getter has made it for that.
        let is_for_writers = !function.has_users_out_of_view() && change.is_some();
        (visibility(function) == Visibility::Restricted || is_for_writers)
            && !change.is_some_and(|change| change.is_by_reader)
    })
}
