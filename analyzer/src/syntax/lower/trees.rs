//! Parses outlines with syn, and keeps the trees of short ones, since most of those come again.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

use proc_macro2::TokenStream;
use rustc_hash::FxHashMap;
use syn::parse::{ParseStream, Parser};

/// Longer outlines seldom come again.
const SHORT_OUTLINE: usize = 64;
/// proc-macro2 remembers the text of every outline until its spans are invalidated.
const REMEMBERED_BYTES: usize = 256 << 10;

#[derive(Default)]
struct Trees {
    by_parser: FxHashMap<TypeId, FxHashMap<Box<str>, Rc<dyn Any>>>,
    remembered_bytes: usize,
}

thread_local! {
    static TREES: RefCell<Trees> = RefCell::default();
}

/// A function, or a closure that captures nothing, so that its type says what it does.
pub trait TreeParser<T>: Fn(ParseStream) -> syn::Result<T> + Copy + 'static {}

impl<T, P: Fn(ParseStream) -> syn::Result<T> + Copy + 'static> TreeParser<T> for P {}

pub fn parse<T: 'static, P: TreeParser<T>>(outline: &str, parser: P) -> syn::Result<Rc<T>> {
    const { assert!(size_of::<P>() == 0) };
    let (id, is_short) = (TypeId::of::<P>(), outline.len() <= SHORT_OUTLINE);
    let kept = |trees: &Trees| Rc::clone(trees.by_parser.get(&id)?.get(outline)?).downcast().ok();
    if is_short && let Some(tree) = TREES.with_borrow(kept) {
        return Ok(tree);
    }
    TREES.with_borrow_mut(|trees| trees.remembered_bytes += outline.len() + 1);
    let stream = outline.parse::<TokenStream>();
    let stream = stream.map_err(|found| syn::Error::new(found.span(), "unexpected character"))?;
    let tree = Rc::new(parser.parse2(stream)?);
    if is_short {
        TREES.with_borrow_mut(|trees| {
            trees.by_parser.entry(id).or_default().insert(outline.into(), tree.clone())
        });
    }
    Ok(tree)
}

/// May invalidate the spans of every tree that this thread has parsed.
pub fn make_room() {
    TREES.with_borrow_mut(|trees| {
        if trees.remembered_bytes > REMEMBERED_BYTES {
            *trees = Trees::default();
            proc_macro2::extra::invalidate_current_thread_spans();
        }
    });
}
