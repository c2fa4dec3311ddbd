//! Flattens `use` trees.

use syn::UseTree;

use super::fragment::Fragment;
use super::types::plain_path;
use crate::base::Symbol;
use crate::syntax::scan::limits;
use crate::syntax::{ItemKind, NamePath, SyntaxError};

/// Fails on a path that is past the limit.
pub fn add_leaves(
    fragment: &Fragment,
    item: &syn::ItemUse,
    add: &mut impl FnMut(ItemKind),
) -> Result<(), SyntaxError> {
    let is_global =
        |first: &syn::Ident| fragment.tokens.is_punct(fragment.token(first.span()) - 1, b':');
    let mut global = false;
    let mut prefix: Vec<Symbol> = Vec::new();
    // Each tree, with the length of the prefix that it is under.
    let mut pending = vec![(&item.tree, 0)];
    while let Some((tree, depth)) = pending.pop() {
        prefix.truncate(depth);
        if depth == 0 {
            global = item.leading_colon.is_some() || first_name(tree).is_some_and(is_global);
        }
        let (leaf, rename) = match tree {
            UseTree::Path(path) if depth + 1 >= limits::MAX_PATH_SEGMENTS => {
                return Err(limits::path_too_long(fragment.range(path.ident.span()).start));
            }
            UseTree::Path(path) => {
                prefix.push(fragment.symbol(&path.ident));
                pending.push((&path.tree, depth + 1));
                continue;
            }
            UseTree::Group(group) => {
                pending.extend(group.items.iter().rev().map(|tree| (tree, depth)));
                continue;
            }
            UseTree::Name(leaf) => (Some(&leaf.ident), None),
            UseTree::Rename(leaf) => (Some(&leaf.ident), Some(fragment.symbol(&leaf.rename))),
            UseTree::Glob(_) => (None, None),
        };
        let last = leaf.map(|leaf| fragment.symbol(leaf)).filter(|&it| it != "self" || depth == 0);
        let segments: Box<[Symbol]> = prefix.iter().copied().chain(last).collect();
        let name = leaf.and(rename.or(segments.last().copied()));
        let path = match *segments {
            // `use *;` in 2015.
            [] => plain_path("crate".into()),
            _ => NamePath { global, segments, args: None, of_trait: None },
        };
        add(ItemKind::Use { path, name });
    }
    Ok(())
}

fn first_name(tree: &UseTree) -> Option<&syn::Ident> {
    match tree {
        UseTree::Path(path) => Some(&path.ident),
        UseTree::Name(leaf) => Some(&leaf.ident),
        UseTree::Rename(leaf) => Some(&leaf.ident),
        UseTree::Glob(_) | UseTree::Group(_) => None,
    }
}
