//! Every item of the workspace, with names and types resolved.

mod collect;
mod members;
mod names;
mod sharing;
mod signatures;

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use names::{Namespace, Res};
pub use sharing::CloneKind;
pub use signatures::TypeScope;

use crate::Symbol;
use crate::discover::{CrateId, Workspace};
use crate::id::define_id;
use crate::models::{Known, Models, Origin, UserModels};
use crate::source::{Edition, FileId, Span};
use crate::syntax::{self, Generics, NamePath, TypeRef, Visibility};
use crate::ty::{Head, Ty};

define_id!(ModuleId for Module<'w>);
define_id!(AdtId for Adt<'w>);
define_id!(FieldId for Field<'w>);
define_id!(FnId for Function<'w>);
define_id!(TraitId for Trait<'w>);
define_id!(ImplId for Impl<'w>);
define_id!(AliasId for Alias<'w>);
define_id!(StaticId for Static<'w>);

pub struct Module<'w> {
    pub krate: CrateId,
    pub parent: Option<ModuleId>,
    /// `None` for a crate's root and for the items inside a body.
    pub name: Option<Symbol>,
    names: FxHashMap<Symbol, Vec<(Visibility, names::Binding<'w>)>>,
    globs: Vec<(Visibility, &'w NamePath)>,
    /// Other definitions of the same module, under other `cfg`s.
    twins: Vec<ModuleId>,
    /// Its items are generated from protobuf at build time.
    generated: bool,
}

pub struct Adt<'w> {
    pub syntax: &'w syntax::Adt,
    pub module: ModuleId,
    pub file: FileId,
    pub visibility: Visibility,
    /// Of every variant.
    pub fields: Vec<FieldId>,
    pub origin: Option<Origin>,
    traits: sharing::Traits,
}

pub struct Field<'w> {
    pub syntax: &'w syntax::Field,
    pub adt: AdtId,
    pub variant: usize,
    pub ty: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Module,
    Impl(ImplId),
    Trait(TraitId),
}

pub struct Function<'w> {
    pub syntax: &'w syntax::Function,
    /// Where the names in it are looked up.
    pub module: ModuleId,
    pub file: FileId,
    pub owner: Owner,
    /// Other definitions of the same name, under other `cfg`s.
    pub twins: Vec<FnId>,
    signature: OnceLock<Signature>,
}

pub struct Signature {
    pub params: Vec<Ty>,
    /// For an `async fn`, what awaiting it gives.
    pub output: Ty,
}

pub struct Trait<'w> {
    pub syntax: &'w syntax::Trait,
    pub module: ModuleId,
    pub functions: Vec<FnId>,
    pub impls: Vec<ImplId>,
    pub supertraits: Vec<TraitId>,
}

pub struct Impl<'w> {
    pub syntax: &'w syntax::Impl,
    pub module: ModuleId,
    pub functions: Vec<FnId>,
    pub self_ty: Ty,
    /// When the trait is the project's own.
    pub of_trait: Option<TraitId>,
}

pub struct Alias<'w> {
    generics: &'w Generics,
    ty: &'w TypeRef,
    module: ModuleId,
}

pub struct Static<'w> {
    pub syntax: &'w syntax::Static,
    pub module: ModuleId,
    pub file: FileId,
    pub visibility: Visibility,
    pub ty: Ty,
}

pub struct Program<'w> {
    pub workspace: &'w Workspace,
    pub models: Models,
    pub known: Known,
    pub text_literal: Ty,
    pub modules: Vec<Module<'w>>,
    pub adts: Vec<Adt<'w>>,
    pub fields: Vec<Field<'w>>,
    pub functions: Vec<Function<'w>>,
    pub traits: Vec<Trait<'w>>,
    pub impls: Vec<Impl<'w>>,
    pub statics: Vec<Static<'w>>,
    aliases: Vec<Alias<'w>>,
    /// By crate.
    roots: Vec<ModuleId>,
    /// Spares the search through globs for names that no module has.
    declared_names: FxHashSet<Symbol>,
    resolved: names::Cache,
    fields_by_name: FxHashMap<(AdtId, usize, Symbol), FieldId>,
    variants_by_name: FxHashMap<(AdtId, Symbol), usize>,
    methods: FxHashMap<(Head, Symbol), SmallVec<[FnId; 1]>>,
    trait_impls: FxHashMap<Head, Vec<ImplId>>,
}

impl<'w> Program<'w> {
    pub fn new(workspace: &'w Workspace, user: &UserModels) -> Self {
        let models = Models::new(user);
        let known = models.known();
        let mut program = Program {
            workspace,
            known,
            text_literal: Ty::model(known.text, &[]).reference(false),
            models,
            modules: Vec::new(),
            adts: Vec::new(),
            fields: Vec::new(),
            functions: Vec::new(),
            traits: Vec::new(),
            impls: Vec::new(),
            statics: Vec::new(),
            aliases: Vec::new(),
            roots: Vec::new(),
            declared_names: FxHashSet::default(),
            resolved: names::Cache::default(),
            fields_by_name: FxHashMap::default(),
            variants_by_name: FxHashMap::default(),
            methods: FxHashMap::default(),
            trait_impls: FxHashMap::default(),
        };
        program.collect();
        program.link_item_twins();
        program.resolve_item_types();
        program.index_members();
        program.find_traits();
        program
    }

    pub fn crate_of(&self, function: FnId) -> CrateId {
        self.modules[self.functions[function].module].krate
    }

    pub fn edition(&self, module: ModuleId) -> Edition {
        self.workspace.crates[self.modules[module].krate].edition
    }

    /// The type whose `impl` holds the function.
    pub fn self_adt(&self, function: FnId) -> Option<AdtId> {
        match self.functions[function].owner {
            Owner::Impl(id) => self.impls[id].self_ty.pointee().adt(),
            _ => None,
        }
    }

    /// The name of the trait that fixes the function's signature.
    pub fn trait_name(&self, function: FnId) -> Option<Symbol> {
        match self.functions[function].owner {
            Owner::Impl(id) => self.impls[id].syntax.trait_path.as_ref()?.segments.last().copied(),
            Owner::Trait(id) => Some(self.traits[id].syntax.name),
            Owner::Module => None,
        }
    }

    /// `Type::name`, or the name alone.
    pub fn qualified_name(&self, function: FnId) -> String {
        let name = self.functions[function].syntax.name;
        let owner = match self.functions[function].owner {
            Owner::Impl(id) => match &self.impls[id].syntax.self_ty {
                TypeRef::Path(path) => path.segments.last().copied(),
                _ => self.trait_name(function),
            },
            _ => self.trait_name(function),
        };
        owner.map_or_else(|| name.to_string(), |owner| format!("{owner}::{name}"))
    }

    pub fn field_span(&self, field: FieldId) -> Span {
        let field = &self.fields[field];
        Span { file: self.adts[field.adt].file, range: field.syntax.range }
    }

    /// Where the data of this type comes from, when the program does not control it.
    pub fn origin(&self, ty: Ty) -> Option<Origin> {
        match ty.head() {
            Head::Foreign { origin, .. } => origin,
            Head::Adt(id) => self.adts[id].origin,
            _ => None,
        }
    }

    pub fn type_name(&self, ty: Ty) -> Option<Symbol> {
        match ty.head() {
            Head::Foreign { name, .. } => name,
            Head::Adt(id) => Some(self.adts[id].syntax.name),
            _ => None,
        }
    }
}

impl Adt<'_> {
    pub fn derives(&self, name: &str) -> bool {
        self.syntax.derives.iter().any(|path| path.segments.last().is_some_and(|last| last == name))
    }
}
