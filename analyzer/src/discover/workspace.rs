//! The result of discovery: crates, and the parsed files that make them up.

use std::path::PathBuf;

use crate::Symbol;
use crate::id::define_id;
use crate::source::{Edition, FileId, SourceFile};
use crate::syntax::ParsedFile;

define_id!(CrateId for Crate);
define_id!(MountId for Mount);

/// Ids are the same on every run and thread count.
#[derive(Debug, Default)]
pub struct Workspace {
    pub files: Vec<SourceFile>,
    /// By `FileId`. Empty for a file that could not be parsed.
    pub parsed: Vec<ParsedFile>,
    pub crates: Vec<Crate>,
    pub mounts: Vec<Mount>,
    pub problems: Vec<Problem>,
}

/// One target of a package, or a file that no crate claims.
#[derive(Debug)]
pub struct Crate {
    pub name: Symbol,
    pub edition: Edition,
    pub root: MountId,
    /// A binary's own library is one of them.
    pub dependencies: Vec<Dependency>,
    /// A profile of its workspace sets `panic = "abort"`.
    pub aborts_on_panic: bool,
    /// The real names of its package's build dependencies, with `-` as `_`.
    pub build_dependencies: Vec<Symbol>,
}

#[derive(Debug)]
pub struct Dependency {
    /// As the source spells it.
    pub name: Symbol,
    /// The real name of the package, with `-` as `_`.
    pub package: Symbol,
    /// Its library, when that is in view.
    pub local: Option<CrateId>,
}

/// A file at one place in a module tree. Mounts form a forest.
#[derive(Debug)]
pub struct Mount {
    pub file: FileId,
    /// The files loaded for each index into `ParsedFile::links`: none if absent, several under
    /// `cfg_attr`.
    pub children: Vec<(u32, MountId)>,
}

/// A part of the job that was not done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub path: PathBuf,
    /// Counted from 1.
    pub line: Option<usize>,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// Leaves the exit code alone.
    Warning,
    Error,
    /// A panic in sharecheck.
    Internal,
}
