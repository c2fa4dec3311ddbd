//! Whether two readings of a file declare the same things. Bodies and places may differ.
//!
//! Every field is named here, so that a new one cannot be forgotten.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Adt, Field, Function, Impl, Item, ItemKind, Link, MacroDefinition, ModuleDeclaration,
    ParsedFile, Static, Trait,
};
use crate::base::Symbol;

type Names = FxHashSet<Symbol>;

impl ParsedFile {
    /// Then every item has the same type in both, and all but functions the same id. A function
    /// that can only be called by its name may differ: that name is added to `differing`.
    pub fn has_outline_of(&self, other: &Self, differing: &mut Names) -> bool {
        self.conditions == other.conditions && same_items(&self.items, &other.items, differing)
    }

    pub fn has_links_of(&self, other: &Self) -> bool {
        pairwise(&self.links, &other.links, |link, other| {
            let Link { parents, target, skipped, conditional, range: _ } = link;
            (parents, target, skipped, conditional)
                == (&other.parents, &other.target, &other.skipped, &other.conditional)
        })
    }
}

fn pairwise<T>(all: &[T], others: &[T], mut are_same: impl FnMut(&T, &T) -> bool) -> bool {
    all.len() == others.len() && all.iter().zip(others).all(|(one, other)| are_same(one, other))
}

/// Compares two lists. The entries that `name_of` gives a name may differ, and are compared by it.
fn same_but_for_named<T>(
    lists: [&[T]; 2],
    name_of: impl Fn(&T) -> Option<Symbol>,
    are_same: impl Fn(&T, &T, &mut Names) -> bool,
    differing: &mut Names,
) -> bool {
    let [ours, theirs] = lists.map(|list| {
        let mut by_name: FxHashMap<_, Vec<&T>> = FxHashMap::default();
        list.iter().for_each(|entry| by_name.entry(name_of(entry)).or_default().push(entry));
        by_name
    });
    ours.keys().chain(theirs.keys().filter(|name| !ours.contains_key(name))).all(|name| {
        let [ours, theirs] = [&ours, &theirs].map(|all| all.get(name).map_or(&[][..], |it| it));
        if pairwise(ours, theirs, |one, other| are_same(one, other, differing)) {
            return true;
        }
        differing.extend(*name);
        name.is_some()
    })
}

/// The items inside a body have a module, and so an id.
fn name_if_alone(function: &Function) -> Option<Symbol> {
    function.inner_items.is_empty().then_some(function.name)
}

fn same_items(items: &[Item], others: &[Item], differing: &mut Names) -> bool {
    let name_of = |item: &Item| match &item.kind {
        ItemKind::Function(function) => name_if_alone(function),
        _ => None,
    };
    same_but_for_named([items, others], name_of, same_item, differing)
}

fn same_item(item: &Item, other: &Item, differing: &mut Names) -> bool {
    let Item { visibility, kind, range: _, conditions } = item;
    (visibility, conditions) == (&other.visibility, &other.conditions)
        && same_kind(kind, &other.kind, differing)
}

fn same_kind(kind: &ItemKind, other: &ItemKind, differing: &mut Names) -> bool {
    use ItemKind as K;
    match (kind, other) {
        (K::Function(one), K::Function(other)) => same_function(one, other, differing),
        (K::Adt(one), K::Adt(other)) => same_adt(one, other),
        (K::Impl(one), K::Impl(other)) => same_impl(one, other, differing),
        (K::Trait(one), K::Trait(other)) => same_trait(one, other, differing),
        (K::Static(one), K::Static(other)) => same_static(one, other, differing),
        (K::Alias { name, generics, ty }, K::Alias { name: a, generics: b, ty: c }) => {
            (name, generics, ty) == (a, b, c)
        }
        (K::Use { path, name }, K::Use { path: a, name: b }) => (path, name) == (a, b),
        (
            K::ExternCrate { krate, name, macro_use },
            K::ExternCrate { krate: a, name: b, macro_use: c },
        ) => (krate, name, macro_use) == (a, b, c),
        (
            K::InlineModule { name, items, declaration },
            K::InlineModule { name: a, items: b, declaration: c },
        ) => name == a && same_items(items, b, differing) && same_declaration(declaration, c),
        (
            K::FileModule { name, link, declaration },
            K::FileModule { name: a, link: b, declaration: c },
        ) => (name, link) == (a, b) && same_declaration(declaration, c),
        (K::Include { link }, K::Include { link: other }) => link == other,
        (K::Generated { is_protobuf: a }, K::Generated { is_protobuf: b }) => a == b,
        (K::MacroRules(one), K::MacroRules(other)) => {
            let MacroDefinition { name, rules: _, is_exported, is_conditional } = one;
            (name, is_exported, is_conditional)
                == (&other.name, &other.is_exported, &other.is_conditional)
        }
        (K::MacroCall { name }, K::MacroCall { name: other }) => name == other,
        _ => false,
    }
}

fn same_declaration(one: &ModuleDeclaration, other: &ModuleDeclaration) -> bool {
    let ModuleDeclaration { offset: _, macro_use, is_conditional } = *one;
    (macro_use, is_conditional) == (other.macro_use, other.is_conditional)
}

fn same_function(function: &Function, other: &Function, differing: &mut Names) -> bool {
    let Function {
        range: _,
        docs: _,
        called_macros: _,
        name,
        name_range: _,
        visibility,
        generics,
        has_self,
        params,
        output,
        output_range,
        is_async,
        is_unsafe,
        is_const,
        is_in_unknown_macro,
        may_exit,
        body,
        inner_items,
        conditions,
    } = function;
    (name, visibility, generics, conditions)
        == (&other.name, &other.visibility, &other.generics, &other.conditions)
        && (has_self, params, output) == (&other.has_self, &other.params, &other.output)
        && (is_async, is_unsafe, is_const) == (&other.is_async, &other.is_unsafe, &other.is_const)
        && (is_in_unknown_macro, may_exit) == (&other.is_in_unknown_macro, &other.may_exit)
        && output_range.is_some() == other.output_range.is_some()
        && body.is_some() == other.has_body()
        && same_items(inner_items, &other.inner_items, differing)
}

fn same_adt(adt: &Adt, other: &Adt) -> bool {
    let Adt {
        // Only rules read these.
        name_range: _,
        docs: _,
        attributes,
        name,
        generics,
        is_enum,
        variants,
        derives,
        certain_derives,
    } = adt;
    (name, generics, is_enum) == (&other.name, &other.generics, &other.is_enum)
        && *attributes == other.attributes
        && (derives, certain_derives) == (&other.derives, &other.certain_derives)
        && pairwise(variants, &other.variants, |one, other| {
            (one.name, one.is_default) == (other.name, other.is_default)
                && pairwise(&one.fields, &other.fields, same_field)
        })
}

fn same_field(field: &Field, other: &Field) -> bool {
    let Field { name, visibility, ty, range: _, docs: _, attributes, conditions } = field;
    (name, visibility, ty) == (&other.name, &other.visibility, &other.ty)
        && (attributes, conditions) == (&other.attributes, &other.conditions)
}

fn same_impl(block: &Impl, other: &Impl, differing: &mut Names) -> bool {
    let Impl { is_conditional, generics, trait_path, self_ty, functions, macro_calls, types } =
        block;
    // The language calls the methods of traits without their names.
    let name_of = |function: &Function| trait_path.is_none().then(|| name_if_alone(function))?;
    (is_conditional, generics, types) == (&other.is_conditional, &other.generics, &other.types)
        && (trait_path, self_ty) == (&other.trait_path, &other.self_ty)
        && same_but_for_named([functions, &other.functions], name_of, same_function, differing)
        && pairwise(macro_calls, &other.macro_calls, |one, other| one.name == other.name)
}

fn same_trait(block: &Trait, other: &Trait, differing: &mut Names) -> bool {
    let Trait { name, generics, supertraits, functions, macro_calls, types } = block;
    (name, generics, supertraits, types)
        == (&other.name, &other.generics, &other.supertraits, &other.types)
        && pairwise(functions, &other.functions, |one, other| same_function(one, other, differing))
        && pairwise(macro_calls, &other.macro_calls, |one, other| one.name == other.name)
}

fn same_static(item: &Static, other: &Static, differing: &mut Names) -> bool {
    let Static { name, name_range: _, kind, ty, value_range: _, value, initializer } = item;
    (name, kind, ty, value) == (&other.name, &other.kind, &other.ty, &other.value)
        && pairwise(initializer.as_slice(), other.initializer.as_slice(), |one, other| {
            same_function(one, other, differing)
        })
}
