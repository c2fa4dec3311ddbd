//! Puts expanded items in the place of those that they were made from.

use rustc_hash::FxHashMap;

use crate::base::Range;
use crate::syntax::{AssociatedType, Function, Item, ItemKind, MemberMacroCall, Static};

/// By the range of a function or of a call, the items that it has become.
type Expanded = FxHashMap<Range, Vec<Item>>;

pub(super) fn replace(items: &mut Vec<Item>, expanded: &mut Expanded) {
    let mut replaced: Option<Range> = None;
    for mut item in std::mem::take(items) {
        // The arguments of a call follow it, read as items on the chance that they are.
        if replaced.is_some_and(|call| call.contains(item.range)) {
            continue;
        }
        match &mut item.kind {
            ItemKind::MacroCall { .. } if let Some(new) = expanded.remove(&item.range) => {
                replaced = Some(item.range);
                items.extend(new.into_iter().map(|new| Item {
                    conditions: [item.conditions.clone(), new.conditions].concat(),
                    ..new
                }));
                continue;
            }
            ItemKind::Function(function) => replace_function(function, expanded),
            ItemKind::Static(Static { initializer: Some(function), .. }) => {
                replace_function(function, expanded)
            }
            ItemKind::InlineModule { items, .. } => replace(items, expanded),
            ItemKind::Impl(block) => {
                let types = replace_members(&mut block.functions, &block.macro_calls, expanded);
                block.types.extend(types.into_iter().filter_map(|item| match item.kind {
                    ItemKind::Alias { name, ty, .. } => {
                        Some(AssociatedType { name, ty, conditions: item.conditions })
                    }
                    _ => None,
                }));
            }
            ItemKind::Trait(block) => {
                replace_members(&mut block.functions, &block.macro_calls, expanded);
            }
            _ => {}
        }
        items.push(item);
    }
}

fn replace_function(function: &mut Function, expanded: &mut Expanded) {
    match expanded.remove(&function.range).and_then(|mut items| items.pop()) {
        Some(Item {
            kind: ItemKind::Function(new) | ItemKind::Static(Static { initializer: Some(new), .. }),
            ..
        }) => {
            let conditions = std::mem::take(&mut function.conditions);
            let is_in_unknown_macro = function.is_in_unknown_macro;
            *function = Function { conditions, is_in_unknown_macro, ..*new };
        }
        _ => replace(&mut function.inner_items, expanded),
    }
}

/// Returns the new members that are no functions.
fn replace_members(
    functions: &mut Vec<Function>,
    calls: &[MemberMacroCall],
    expanded: &mut Expanded,
) -> Vec<Item> {
    let (mut new_functions, mut others) = (Vec::new(), Vec::new());
    for call in calls {
        let Some(new) = expanded.remove(&call.range) else { continue };
        functions.retain(|function| !call.range.contains(function.range));
        for item in new {
            match item.kind {
                ItemKind::Function(function) => {
                    new_functions.push(Function { conditions: item.conditions, ..*function })
                }
                _ => others.push(item),
            }
        }
    }
    functions.iter_mut().for_each(|function| replace_function(function, expanded));
    functions.extend(new_functions);
    others
}
