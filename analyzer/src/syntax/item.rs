//! Items as written. Names carry no `r#`.

use std::sync::Arc;

use super::{Body, Conditions, NamePath, TypeRef};
use crate::base::{Range, Symbol};

#[derive(Clone, Debug)]
pub struct Item {
    pub visibility: Visibility,
    pub kind: ItemKind,
    /// With its attributes.
    pub range: Range,
    pub conditions: Conditions,
}

impl Item {
    pub(super) fn new(visibility: Visibility, kind: ItemKind, range: Range) -> Self {
        Self { visibility, kind, range, conditions: Conditions::new() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    #[default]
    Private,
    /// `pub(crate)`, `pub(super)` or `pub(in …)`.
    Restricted,
    Public,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    /// Also those of an `extern` block, which have no body.
    Function(Box<Function>),
    Adt(Box<Adt>),
    Impl(Box<Impl>),
    Trait(Box<Trait>),
    Alias {
        name: Symbol,
        generics: Generics,
        ty: TypeRef,
    },
    Static(Static),
    /// One leaf of a `use` tree. `self` leaves are folded into their prefix; `name` is `None` for
    /// a glob and `_` for `as _`.
    Use {
        path: NamePath,
        name: Option<Symbol>,
    },
    ExternCrate {
        krate: Symbol,
        name: Symbol,
        macro_use: bool,
    },
    InlineModule {
        name: Symbol,
        items: Vec<Item>,
        declaration: ModuleDeclaration,
    },
    /// `link` indexes `ParsedFile::links`.
    FileModule {
        name: Symbol,
        link: u32,
        declaration: ModuleDeclaration,
    },
    /// `include!("literal")`.
    Include {
        link: u32,
    },
    /// Items from a file made at build time: `include!(concat!(env!(…), …))`, `include_proto!`.
    Generated {
        /// The macro itself says so.
        is_protobuf: bool,
    },
    MacroRules(MacroDefinition),
    /// A call that has not been expanded. Its arguments follow it, if they read as items.
    MacroCall {
        name: Symbol,
    },
}

/// What decides the scope of the macros in a module.
#[derive(Clone, Copy, Debug, Default)]
pub struct ModuleDeclaration {
    pub offset: u32,
    pub macro_use: bool,
    /// Under a `cfg`.
    pub is_conditional: bool,
}

#[derive(Clone, Debug)]
pub struct MacroDefinition {
    pub name: Symbol,
    /// The group after the name.
    pub rules: Range,
    pub is_exported: bool,
    /// Under a `cfg`.
    pub is_conditional: bool,
}

/// A call among the members of an impl or a trait.
#[derive(Clone, Debug)]
pub struct MemberMacroCall {
    pub name: Symbol,
    pub range: Range,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// With its attributes.
    pub range: Range,
    /// Its doc comments. Empty if it has none, or if a macro made it.
    pub docs: Range,
    /// The names of the macros that its text calls, each once.
    pub called_macros: Box<[Symbol]>,
    pub name: Symbol,
    pub name_range: Range,
    pub visibility: Visibility,
    pub generics: Generics,
    /// The first parameter is `self`; its type is spelled out, as `&Self` or the like.
    pub has_self: bool,
    pub params: Vec<TypeRef>,
    /// The empty tuple when left out.
    pub output: TypeRef,
    pub output_range: Option<Range>,
    pub is_async: bool,
    pub is_unsafe: bool,
    pub is_const: bool,
    /// Among the arguments of a macro that may do anything with them.
    pub is_in_unknown_macro: bool,
    /// It names an `exit` or an `abort`. Only then do callers ask its flow whether it returns.
    pub may_exit: bool,
    /// Shared between the analyses of one session for as long as its file stays the same.
    pub body: Option<Arc<Body>>,
    /// Declared anywhere in the body.
    pub inner_items: Vec<Item>,
    /// Of a member of an impl or a trait. Those of a free function are with its item.
    pub conditions: Conditions,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Generics {
    /// Type and const parameters, in order.
    pub params: Vec<GenericParam>,
    pub lifetimes: Vec<Symbol>,
    /// Trait bounds on a name such as `T` or `T::Item`, inline or from the `where` clause.
    pub bounds: Vec<(Symbol, NamePath)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GenericParam {
    pub name: Symbol,
    pub default: Option<TypeRef>,
}

/// A struct, union or enum. The first two have one variant, named like the type.
#[derive(Clone, Debug)]
pub struct Adt {
    pub name: Symbol,
    pub name_range: Range,
    pub generics: Generics,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
    /// Also those under `cfg_attr`.
    pub derives: Vec<NamePath>,
    /// The names of the derives that hold under every `cfg`.
    pub certain_derives: Vec<Symbol>,
    /// As those of a field.
    pub attributes: Vec<Symbol>,
    /// The doc comment, which may say that clones share.
    pub docs: String,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Symbol,
    pub fields: Vec<Field>,
    /// Marked `#[default]`, under every `cfg`.
    pub is_default: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// `0`, `1`, … in a tuple struct.
    pub name: Symbol,
    pub visibility: Visibility,
    pub ty: TypeRef,
    /// From the name to the end of the type.
    pub range: Range,
    /// Its doc comments. Empty if it has none, or if a macro made it.
    pub docs: Range,
    /// The first path segment of each attribute, such as `prost`, and for serde and the like also
    /// each key, such as `serde(skip)`, and `serde(default=)` if it has a value.
    pub attributes: Vec<Symbol>,
    pub conditions: Conditions,
}

/// Negative impls are left out.
#[derive(Clone, Debug)]
pub struct Impl {
    /// Has a `cfg` of its own.
    pub is_conditional: bool,
    pub generics: Generics,
    pub trait_path: Option<NamePath>,
    pub self_ty: TypeRef,
    pub functions: Vec<Function>,
    pub macro_calls: Vec<MemberMacroCall>,
    pub types: Vec<AssociatedType>,
}

/// Or a constant that is `true` or `false`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssociatedType {
    pub name: Symbol,
    pub ty: TypeRef,
    pub conditions: Conditions,
}

#[derive(Clone, Debug)]
pub struct Trait {
    pub name: Symbol,
    pub generics: Generics,
    pub supertraits: Vec<NamePath>,
    pub functions: Vec<Function>,
    pub macro_calls: Vec<MemberMacroCall>,
    /// Those that have bounds, with the bounds for a type.
    pub types: Vec<AssociatedType>,
}

#[derive(Clone, Debug)]
pub struct Static {
    pub name: Symbol,
    pub name_range: Range,
    pub kind: StaticKind,
    /// As declared, also inside `lazy_static!` and `thread_local!`.
    pub ty: TypeRef,
    pub value_range: Range,
    /// Of a `const` that is one literal, and has no `cfg`.
    pub value: Option<PlainValue>,
    /// What the first use of a lazy static runs, as a function with the static's name.
    pub initializer: Option<Box<Function>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlainValue {
    Bool(bool),
    Int(u32),
    /// With its quotes.
    Text(Symbol),
}

impl PlainValue {
    /// Longer texts are messages, which nothing compares.
    const LONGEST_TEXT: usize = 40;

    /// `None` if the same text could be written in another way.
    pub fn text(written: &str) -> Option<Symbol> {
        let is_plain = written.starts_with('"') && !written.contains(['\\', '\n']);
        (written.len() <= Self::LONGEST_TEXT && is_plain).then(|| Symbol::from(written))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StaticKind {
    Const,
    /// Also `static mut` and `lazy_static!`.
    Static,
    ThreadLocal,
}

impl Function {
    pub fn has_body(&self) -> bool {
        self.body.is_some()
    }

    /// Whether the signature lets the result outlive the parameters, or write through a shared one.
    pub fn has_unbound_output(&self) -> bool {
        let is_free =
            |lifetime| self.params.iter().all(|param| param.reference_lifetime() != Some(lifetime));
        let is_own =
            |lifetime: &Symbol| self.generics.lifetimes.contains(lifetime) || lifetime == "static";
        let is_mutable = |ty: &TypeRef| matches!(ty, TypeRef::Ref { mutable: true, .. });
        matches!(self.output, TypeRef::Ptr { .. })
            || is_mutable(&self.output) && !self.params.iter().any(is_mutable)
            || self.output.reference_lifetime().filter(is_own).is_some_and(is_free)
    }
}
