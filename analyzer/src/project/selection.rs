//! The packages to model and the files to report on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::manifest::Manifest;
use crate::base::Problem;

pub(super) const TEST_FOLDERS: [&str; 3] = ["tests", "benches", "examples"];

#[derive(Default)]
pub(super) struct Selection {
    /// To be modelled, by folder. Their local dependencies are not yet among them.
    pub packages: BTreeMap<PathBuf, Arc<Manifest>>,
    /// The folders of the packages that are reported on as a whole.
    pub whole_packages: FxHashSet<PathBuf>,
    /// The Rust files to report on. One that is a symlink stands for its target.
    pub files: BTreeMap<PathBuf, Candidate>,
    /// The folders of the packages that hold a named folder, and so are reported on in part.
    pub entered_packages: FxHashSet<PathBuf>,
    /// The folders of packages, and single files, that are passed over as vendored.
    pub vendored: BTreeSet<PathBuf>,
    pub all_targets: bool,
    pub problems: Vec<Problem>,
    /// The resolved paths that the user gave.
    pub named: FxHashSet<PathBuf>,
    /// The folders of the packages for which `Package::is_named` holds.
    pub named_packages: FxHashSet<PathBuf>,
}

pub(super) struct Candidate {
    /// The folder of the nearest manifest.
    pub package: Option<PathBuf>,
    /// In a folder such as `tests`.
    pub is_test_code: bool,
}

impl Selection {
    /// Whether a path of the request names this file, or a folder of test code around it. Test
    /// code is checked when it is asked for in this way.
    pub fn names(&self, file: &Path, package: Option<&Path>) -> bool {
        let mut inside = file.ancestors().take_while(|&above| Some(above) != package);
        self.named.contains(file)
            || package.is_some_and(|package| {
                inside.any(|above| {
                    self.named.contains(above) && passes_through(package, above, &TEST_FOLDERS)
                })
            })
    }

    /// The nearest path of the request at or above this one.
    pub fn named_above<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|&above| self.named.contains(above))
    }
}

/// Whether one of the names is on the way from `base` down to `path`.
pub(super) fn passes_through(base: &Path, path: &Path, names: &[&str]) -> bool {
    let is_listed = |part| names.iter().any(|name| part == *name);
    path.strip_prefix(base).is_ok_and(|rest| rest.iter().any(is_listed))
}
