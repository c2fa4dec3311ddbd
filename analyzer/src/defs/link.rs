//! Ties the collected items to one another.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::res::Binding;
use super::{Defs, FnId, Impl, ImplId, ModuleId, Res, TraitId};

/// Groups the functions and modules that one module defines several times.
pub(super) fn link_cfg_alternatives(defs: &mut Defs<'_>) {
    let (mut function_groups, mut module_groups) = (Vec::new(), Vec::new());
    let all = defs.modules.iter().flat_map(|module| module.names.values());
    for bindings in all.filter(|bindings| bindings.len() > 1) {
        let (mut functions, mut modules) = (Vec::new(), Vec::new());
        for (_, binding, _) in bindings {
            match *binding {
                Binding::Item(Res::Function(id), _) => functions.push(id),
                Binding::Item(Res::Module(id), _) => modules.push(id),
                _ => {}
            }
        }
        function_groups.push(Arc::<[FnId]>::from(functions));
        module_groups.push(Arc::<[ModuleId]>::from(modules));
    }
    for group in function_groups.iter().filter(|group| group.len() > 1) {
        group.iter().for_each(|&id| defs.functions[id].cfg_group = Some(Arc::clone(group)));
    }
    for group in module_groups.iter().filter(|group| group.len() > 1) {
        group.iter().for_each(|&id| defs.modules[id].cfg_group = Some(Arc::clone(group)));
    }
}

/// Links each of the project's traits with its impls and supertraits.
pub(super) fn link_traits(defs: &mut Defs<'_>) {
    let trait_of = |item: &Impl<'_>| defs.own_trait(item.module, item.syntax.trait_path.as_ref()?);
    let traits: Vec<_> = defs.impls.par_iter().map(trait_of).collect();
    for (index, of_trait) in traits.into_iter().enumerate() {
        defs.impls[ImplId::new(index)].of_trait = of_trait;
        if let Some(id) = of_trait {
            defs.traits[id].impls.push(ImplId::new(index));
        }
    }
    for id in renamed_traits(defs) {
        defs.traits[id].is_renamed = true;
    }
    for index in 0..defs.traits.len() {
        let item = &defs.traits[TraitId::new(index)];
        let paths = item.syntax.supertraits.iter();
        defs.traits[TraitId::new(index)].supertraits =
            paths.filter_map(|path| defs.own_trait(item.module, path)).collect();
    }
}

fn renamed_traits(defs: &Defs<'_>) -> Vec<TraitId> {
    let names: FxHashSet<_> = defs.traits.iter().map(|item| item.syntax.name).collect();
    let mut renamed = Vec::new();
    for (index, module) in defs.modules.iter().enumerate() {
        for (name, bindings) in &module.names {
            for (_, binding, _) in bindings {
                if let Binding::Import(path) = binding
                    && path.name() != *name
                    && names.contains(&path.name())
                {
                    renamed.extend(defs.own_trait(ModuleId::new(index), path));
                }
            }
        }
    }
    renamed
}
