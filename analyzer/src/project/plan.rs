//! Turns packages into crates that are yet to be loaded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::file_system::MANIFEST;
use super::manifest::{FALLBACK_EDITION, Manifest, Section};
use super::manifests::{Manifests, Resolved};
use super::modules::Unit;
use super::selection::Selection;
use super::targets::{Target, targets};
use super::{
    Crate, CrateId, CrateKind, Dependant, Dependency, FileSystem, MountId, Package, PackageId,
};
use crate::base::{Edition, Problem, ProblemKind, Symbol};

#[derive(Default)]
pub(super) struct Plan {
    pub packages: Vec<Package>,
    /// By `CrateId`.
    pub crates: Vec<PlannedCrate>,
    /// The root files of test targets that are left out.
    pub left_out: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    /// By `PackageId`.
    facts: Vec<PackageFacts>,
    ids: FxHashMap<PathBuf, PackageId>,
}

pub(super) struct PlannedCrate {
    pub name: Symbol,
    pub kind: CrateKind,
    pub package: Option<PackageId>,
    pub root: Unit,
}

struct PackageFacts {
    edition: Edition,
    aborts_on_panic: bool,
    default_features: Vec<Symbol>,
    has_build_script: bool,
    library: Option<(CrateId, Symbol)>,
    dependencies: Vec<Resolved>,
}

impl Plan {
    pub fn new(fs: &dyn FileSystem, manifests: &mut Manifests<'_>, selection: &Selection) -> Self {
        let packages = with_local_dependencies(manifests, selection);
        let found: Vec<Vec<Target>> = packages
            .par_iter()
            .map(|(manifest, _)| {
                manifest.package.iter().flat_map(|p| targets(fs, &manifest.folder, p)).collect()
            })
            .collect();
        let mut plan = Self::default();
        for ((manifest, dependencies), targets) in packages.into_iter().zip(found) {
            let id = plan.add_package(&manifest, &manifests.root_of(&manifest), dependencies);
            let is_dependency = !selection.packages.contains_key(&manifest.folder);
            if is_dependency {
                let problem = manifest.problem.clone();
                plan.problems
                    .extend(problem.map(|it| Problem { kind: ProblemKind::Warning, ..it }));
            } else {
                manifests.report_missing_dependencies(&manifest);
            }
            let is_needed = is_dependency || selection.whole_packages.contains(&manifest.folder);
            if is_needed && targets.is_empty() && manifest.problem.is_none() {
                let cause = "the package has no `src/lib.rs`, `src/main.rs` or other target";
                plan.problems.push(manifest.warning(0, cause.to_owned()));
            }
            let package = &mut plan.packages[id];
            package.is_named = selection.named_packages.contains(&manifest.folder);
            package.purpose.is_program |= targets.iter().any(|it| it.kind == CrateKind::Binary);
            for target in targets {
                if !is_dependency || target.kind == CrateKind::Library {
                    plan.add_target(fs, selection, id, target);
                }
            }
        }
        plan.add_dependants();
        plan
    }

    fn add_dependants(&mut self) {
        for (index, facts) in self.facts.iter().enumerate() {
            for entry in &facts.dependencies {
                let local = entry.local.as_ref().and_then(|local| self.ids.get(&local.folder));
                let Some(&id) = local.filter(|id| id.index() != index) else { continue };
                let purpose = &mut self.packages[id].purpose;
                let is_for_tests = entry.section == Section::Development;
                let (package, is_for_build) =
                    (PackageId::new(index), entry.section == Section::Build);
                purpose.dependants.push(Dependant { package, is_for_tests, is_for_build });
                if !is_for_tests {
                    purpose.features_in_use.extend(&entry.features);
                }
            }
        }
    }

    fn add_package(
        &mut self,
        manifest: &Manifest,
        root: &Manifest,
        dependencies: Vec<Resolved>,
    ) -> PackageId {
        let (own, shared) = (manifest.package.as_ref(), root.workspace.as_ref());
        let edition = own.and_then(|own| own.edition).or_else(|| shared?.edition);
        let purpose = own.map(|own| own.purpose.purpose(shared.map(|shared| &shared.purpose)));
        let id = PackageId::new(self.packages.len());
        self.ids.insert(manifest.folder.clone(), id);
        self.packages.push(Package {
            name: own.map(|own| own.name.clone()).unwrap_or_default(),
            version: manifest.version(root).unwrap_or("0.0.0").to_owned(),
            folder: manifest.folder.clone(),
            workspace_root: root.folder.clone(),
            is_named: false,
            purpose: purpose.unwrap_or_default(),
        });
        self.facts.push(PackageFacts {
            edition: edition.unwrap_or(FALLBACK_EDITION),
            aborts_on_panic: root.aborts_on_panic,
            default_features: own.map(|own| own.default_features.clone()).unwrap_or_default(),
            has_build_script: false,
            library: None,
            dependencies,
        });
        id
    }

    fn add_target(
        &mut self,
        fs: &dyn FileSystem,
        selection: &Selection,
        id: PackageId,
        target: Target,
    ) {
        let (folder, facts) = (&self.packages[id].folder, &mut self.facts[id.index()]);
        let edition = target.edition.unwrap_or(facts.edition);
        let Some(mut root) = Unit::root(fs, &target.path, edition, selection.all_targets) else {
            // Published packages often keep the tables of tests that they leave out.
            if !target.kind.is_test_code() && selection.whole_packages.contains(folder) {
                let path = target.path.strip_prefix(folder).unwrap_or(&target.path);
                let cause = format!("the target's file `{}` is missing", path.display());
                self.problems.push(Problem::new(
                    ProblemKind::Warning,
                    folder.join(MANIFEST),
                    cause,
                ));
            }
            return;
        };
        if target.kind.is_test_code() {
            if !selection.all_targets && !selection.names(&root.file, Some(folder)) {
                return self.left_out.push(root.file);
            }
            root.tests = true;
        }
        let name = identifier(&target.name);
        match target.kind {
            CrateKind::Library => facts.library = Some((CrateId::new(self.crates.len()), name)),
            CrateKind::BuildScript => facts.has_build_script = true,
            _ => {}
        }
        self.crates.push(PlannedCrate { name, kind: target.kind, package: Some(id), root });
    }

    pub fn package_at(&self, folder: &Path) -> Option<PackageId> {
        self.ids.get(folder).copied()
    }

    pub fn edition(&self, package: Option<PackageId>) -> Edition {
        package.map_or(FALLBACK_EDITION, |id| self.facts[id.index()].edition)
    }

    pub fn has_build_script(&self, package: Option<PackageId>) -> bool {
        package.is_some_and(|id| self.facts[id.index()].has_build_script)
    }

    pub fn build(&self, planned: &PlannedCrate, root: MountId) -> Crate {
        let facts = planned.package.map(|id| &self.facts[id.index()]);
        let declared = || facts.into_iter().flat_map(|facts| &facts.dependencies);
        let is_visible = |entry: &&Resolved| match (planned.kind, entry.section) {
            (CrateKind::BuildScript, section) => section == Section::Build,
            (CrateKind::Loose, _) | (_, Section::Normal) => true,
            (_, Section::Development) => planned.root.tests,
            (_, Section::Build) => false,
        };
        let own_library = planned.package.and_then(|id| {
            if matches!(planned.kind, CrateKind::Library | CrateKind::BuildScript) {
                return None;
            }
            let (local, name) = self.facts[id.index()].library?;
            let package = identifier(&self.packages[id].name);
            Some(Dependency { name, package, local: Some(local) })
        });
        let others = declared().filter(is_visible).map(|entry| self.dependency(entry));
        let mut names = FxHashSet::default();
        let dependencies = own_library.into_iter().chain(others);
        let for_build = declared().filter(|entry| entry.section == Section::Build);
        Crate {
            name: planned.name,
            kind: planned.kind,
            package: planned.package,
            edition: planned.root.edition,
            root,
            dependencies: dependencies.filter(|entry| names.insert(entry.name)).collect(),
            aborts_on_panic: facts.is_some_and(|facts| facts.aborts_on_panic),
            build_dependencies: for_build.map(|entry| identifier(&entry.package)).collect(),
            default_features: facts.map(|it| it.default_features.clone()).unwrap_or_default(),
        }
    }

    fn dependency(&self, entry: &Resolved) -> Dependency {
        let package = entry.local.as_ref().and_then(|local| self.package_at(&local.folder));
        let library = package.and_then(|id| self.facts[id.index()].library);
        let name = match library {
            Some((_, name)) if !entry.renamed => name,
            _ => identifier(&entry.key),
        };
        Dependency { name, package: identifier(&entry.package), local: library.map(|(id, _)| id) }
    }
}

/// Sorted by folder.
fn with_local_dependencies(
    manifests: &mut Manifests<'_>,
    selection: &Selection,
) -> Vec<(Arc<Manifest>, Vec<Resolved>)> {
    let mut packages = BTreeMap::new();
    let mut pending: Vec<_> = selection.packages.values().cloned().collect();
    while let Some(manifest) = pending.pop() {
        if !packages.contains_key(&manifest.folder) {
            let dependencies = manifests.dependencies(&manifest);
            let needed = dependencies
                .iter()
                .filter(|entry| selection.all_targets || entry.section != Section::Development);
            pending.extend(needed.filter_map(|entry| entry.local.clone()));
            packages.insert(manifest.folder.clone(), (manifest, dependencies));
        }
    }
    packages.into_values().collect()
}

pub(super) fn identifier(name: &str) -> Symbol {
    Symbol::from(&name.replace('-', "_"))
}
