//! The result of discovery: crates, and the parsed files that make them up.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::base::{Edition, FileId, Problem, SourceFile, Symbol, define_id};
use crate::syntax::ParsedFile;

define_id!(CrateId for Crate);
define_id!(MountId for Mount);
define_id!(PackageId for Package);

/// Ids are the same on every run and thread count.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    pub files: Vec<SourceFile>,
    /// By `FileId`. Empty for a file that could not be parsed.
    pub parsed: Vec<Arc<ParsedFile>>,
    pub crates: Vec<Crate>,
    pub mounts: Vec<Mount>,
    pub problems: Vec<Problem>,
    pub packages: Vec<Package>,
    /// By `FileId`: the first crate that loads the file.
    pub owners: Vec<CrateId>,
    pub left_out: LeftOut,
    /// The Rust files that are not modelled, such as tests, with their text unless it is lost.
    pub unparsed: Vec<(PathBuf, Option<Arc<str>>)>,
    /// The resolved paths of the request.
    pub named_paths: FxHashSet<PathBuf>,
}

/// What the request covers, and is still not reported on. Each list is sorted.
#[derive(Clone, Debug, Default)]
pub struct LeftOut {
    pub generated: Vec<PathBuf>,
    /// The folders of packages, and single files.
    pub vendored: Vec<PathBuf>,
    /// Files that no crate claims, and that stop being Rust at a placeholder.
    pub templates: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Package {
    pub name: String,
    pub version: String,
    /// Holds its `Cargo.toml`.
    pub folder: PathBuf,
    /// Its own folder, when it is in no workspace.
    pub workspace_root: PathBuf,
    /// By `--package`, or by a path to it or to the folder of tests around it. The current folder
    /// does not count, since `.` asks for no more than no path at all.
    pub is_named: bool,
    pub purpose: Purpose,
}

/// What the manifests say about who a package is for.
#[derive(Clone, Debug, Default)]
pub struct Purpose {
    /// By `publish = false`, or for want of a version.
    pub is_unpublished: bool,
    /// crates.io takes no package without one.
    pub has_description: bool,
    /// It builds a binary, or a library for another language.
    pub is_program: bool,
    pub is_proc_macro: bool,
    /// The other packages in view that depend on it.
    pub dependants: Vec<Dependant>,
    /// The features that switch something on, or that a feature, a binary or a dependant asks
    /// for. What a dev-dependency asks for does not count.
    pub features_in_use: Vec<Symbol>,
    /// By its `[lints]` table, or the one that it inherits. With `-` as `_`.
    pub allowed_clippy_lints: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug)]
pub struct Dependant {
    pub package: PackageId,
    /// Through `[dev-dependencies]`.
    pub is_for_tests: bool,
    /// Through `[build-dependencies]`.
    pub is_for_build: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrateKind {
    Library,
    Binary,
    BuildScript,
    Test,
    Bench,
    Example,
    /// A file that no target claims.
    Loose,
}

impl CrateKind {
    /// Left out unless all targets are asked for.
    pub fn is_test_code(self) -> bool {
        matches!(self, Self::Test | Self::Bench | Self::Example)
    }
}

/// One target of a package, or a file that no crate claims.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crate {
    pub name: Symbol,
    pub kind: CrateKind,
    /// For a loose file, the nearest one.
    pub package: Option<PackageId>,
    pub edition: Edition,
    pub root: MountId,
    /// A binary's own library is one of them.
    pub dependencies: Vec<Dependency>,
    /// The `dev` or `release` profile of its workspace sets `panic = "abort"`.
    pub aborts_on_panic: bool,
    /// The real names of its package's build dependencies, with `-` as `_`.
    pub build_dependencies: Vec<Symbol>,
    /// The features that are on unless a build says otherwise.
    pub default_features: Vec<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    /// As the source spells it.
    pub name: Symbol,
    /// The real name of the package, with `-` as `_`.
    pub package: Symbol,
    /// Its library, when that is in view.
    pub local: Option<CrateId>,
}

/// A file at one place in a module tree. Mounts form a forest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mount {
    pub file: FileId,
    /// The files loaded for each index into `ParsedFile::links`: none if absent, several under
    /// `cfg_attr`.
    pub children: Vec<(u32, MountId)>,
}
