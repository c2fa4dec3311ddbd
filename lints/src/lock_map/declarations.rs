//! What a lock is called, and where and how it is declared.

use std::collections::BTreeMap;

use sharecheck_analyzer::base::Span;
use sharecheck_analyzer::defs::{FieldId, ModuleId, StaticId};
use sharecheck_analyzer::flow::{Path, Root, Step};
use sharecheck_analyzer::models::Class;
use sharecheck_analyzer::program::{Program, Slot};
use sharecheck_analyzer::types::Ty;

use super::Lock;
use super::sightings::can_wait;
use crate::wording::{describe, written_type};

pub struct Declaration {
    pub name: String,
    pub krate: &'static str,
    pub ty: String,
    pub span: Span,
}

/// The fields and statics that are locks, whether or not anything takes them.
pub fn of_items(program: &Program<'_>) -> Vec<Slot> {
    let types = &program.types;
    let is_lock = |ty: Ty| matches!(ty.core().class(), Class::Lock(kind) if can_wait(kind));
    let fields = (0..types.defs.fields.len()).map(FieldId::new);
    let fields = fields.filter(|&id| is_lock(types.of_field(id)) && !types.is_wrapper_field(id));
    let statics = (0..types.defs.statics.len()).map(StaticId::new);
    let statics = statics.filter(|&id| is_lock(types.of_static(id)));
    let paths = fields.map(|id| Path::UNKNOWN.push(Step::field(types, id)));
    paths.chain(statics.map(|id| Path::new(Root::Static(id)))).map(Slot::AnyInstance).collect()
}

impl Declaration {
    pub fn of(program: &Program<'_>, slot: Slot) -> Option<Self> {
        let (types, defs, path) = (&program.types, &program.types.defs, slot.path());
        let crate_name =
            |module: ModuleId| defs.workspace.crates[defs.modules[module].krate].name.as_str();
        let (name, module, ty, span, rest) = match (slot, path.root) {
            (Slot::Local(id, _), _) => {
                let function = program.function(id)?;
                let (ty, span) = match path.root {
                    Root::Param(at) => {
                        (*function.params().get(at as usize)?, function.param_span(at)?)
                    }
                    Root::Fresh(value) => (function.ty(value), function.value_span(value)),
                    Root::Static(_) | Root::Unknown => return None,
                };
                let ty = match path.root {
                    Root::Param(at) => written_type(&function.syntax.params[at as usize]),
                    _ => types.display_as_written(lock_in(ty).unwrap_or(ty)),
                };
                let variable = describe(function, path);
                let is_name = !variable.contains(|it: char| it == '(' || it.is_whitespace());
                let variable = if is_name { &variable } else { "_" };
                let name = format!("{}::{variable}", defs.qualified_name(id));
                (name, defs.functions[id].module, ty, span, &[][..])
            }
            (_, Root::Static(id)) => {
                let item = &defs.statics[id];
                let span = Span::new(item.file, item.syntax.name_range);
                let ty = written_type(&item.syntax.ty);
                (item.syntax.name.to_string(), item.module, ty, span, path.steps)
            }
            _ => {
                let (first, rest) = path.steps.split_first()?;
                let id = first.field_id()?;
                let (field, owner) = (&defs.fields[id], defs.owner_of(id));
                let mut name = owner.syntax.name.to_string();
                if owner.syntax.is_enum {
                    name += &format!("::{}", owner.syntax.variants[field.variant].name);
                }
                name += &format!(".{}", field.syntax.name);
                (name, owner.module, written_type(&field.syntax.ty), defs.field_span(id), rest)
            }
        };
        let name = rest.iter().fold(name, |name, &step| match step {
            Step::Element(_) => name + "[..]",
            Step::Named(part) => format!("{name}.{part}"),
            // A lock inside the data of another.
            Step::Data => name + ".*",
            // The fields of a wrapper add nothing to the name of what holds it.
            _ => name,
        });
        Some(Self { name, krate: crate_name(module), ty, span })
    }
}

/// The first lock in the type of a variable, which may be a tuple or a result.
fn lock_in(ty: Ty) -> Option<Ty> {
    match ty.core() {
        core if core.class().is_lock() || core.adt().is_some() => Some(core),
        _ => ty.args().iter().copied().find_map(lock_in),
    }
}

/// Namesakes get their crate, and then a number.
pub fn make_names_unique(mut locks: Vec<&mut Lock>) {
    locks.sort_by_key(|lock| lock.declared);
    let mut by_name = BTreeMap::<String, Vec<&mut Lock>>::new();
    locks.into_iter().for_each(|lock| by_name.entry(lock.name.clone()).or_default().push(lock));
    for namesakes in by_name.into_values() {
        let has_one_crate = namesakes.iter().all(|lock| lock.krate == namesakes[0].krate);
        let mut counts = BTreeMap::<&str, usize>::new();
        for lock in namesakes {
            let count = counts.entry(lock.krate).or_default();
            *count += 1;
            if !has_one_crate {
                lock.name = format!("{}::{}", lock.krate, lock.name);
            }
            if *count > 1 {
                lock.name += &format!("#{count}");
            }
        }
    }
}
