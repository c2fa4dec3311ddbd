//! Turns a request into the packages to model and the files to report on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::file_system::{MANIFEST, is_rust, parent};
use super::manifest::Manifest;
use super::manifests::{Manifests, VENDOR_CHECKSUM};
use super::package_filter::{self, PackageFilter};
use super::selection::{Candidate, Selection, TEST_FOLDERS, passes_through};
use super::{EntryKind, FileSystem, Request, RequestError};
use crate::base::{Problem, ProblemKind};

pub const VENDOR_FOLDERS: [&str; 4] = ["vendor", "vendored", "third_party", "third-party"];

pub(super) fn select(
    fs: &dyn FileSystem,
    manifests: &mut Manifests<'_>,
    request: &Request,
) -> Result<Selection, RequestError> {
    let selection = Selection { all_targets: request.all_targets, ..Selection::default() };
    let mut selector = Selector {
        fs,
        manifests,
        selection,
        filter: PackageFilter::new(fs, request)?,
        roots: FxHashSet::default(),
        members: FxHashSet::default(),
        listed: FxHashSet::default(),
    };
    let resolve = |path: &Path| {
        let missing = || RequestError::new(format!("`{}` does not exist", path.display()));
        fs.resolve(&request.current_folder.join(path)).ok_or_else(missing)
    };
    let start = match &request.manifest_path {
        Some(path) if path.ends_with(MANIFEST) => resolve(path).and(resolve(parent(path)))?.0,
        Some(_) => return Err(RequestError::new("--manifest-path must name a Cargo.toml".into())),
        None => resolve(&request.current_folder)?.0,
    };
    let mut paths = Vec::new();
    for written in &request.paths {
        paths.push(match resolve(written)? {
            (_, EntryKind::File) if written.ends_with(MANIFEST) => resolve(parent(written))?,
            (file, EntryKind::File) if !is_rust(written) && !is_rust(&file) => {
                return Err(RequestError::new(format!(
                    "`{}` is not a Rust file",
                    written.display()
                )));
            }
            resolved => resolved,
        });
    }
    match selector.manifests.nearest(&start) {
        _ if !paths.is_empty() => selector.select_paths(&paths),
        Some(manifest) => selector.select_like_cargo(&manifest, request),
        None => selector.select_paths(&[(start.clone(), EntryKind::Folder)]),
    }
    selector.check_filter(&start)?;
    selector.mark_named_packages(&resolve(&request.current_folder)?.0);
    Ok(selector.selection)
}

struct Selector<'a, 'fs> {
    fs: &'a dyn FileSystem,
    manifests: &'a mut Manifests<'fs>,
    selection: Selection,
    filter: PackageFilter,
    /// The folders of the workspaces that are modelled already.
    roots: FxHashSet<PathBuf>,
    /// The folders of their members.
    members: FxHashSet<PathBuf>,
    /// The folders of the members that a workspace lists, and so calls its own.
    listed: FxHashSet<PathBuf>,
}

impl Selector<'_, '_> {
    fn select_like_cargo(&mut self, start: &Arc<Manifest>, request: &Request) {
        self.model(start, ProblemKind::Error);
        let root = self.manifests.root_of(start);
        self.model_dependencies_asked_for();
        let everything = || self.selection.packages.values().cloned().collect();
        let defaults = root.workspace.as_ref().and_then(|table| table.default_members.as_ref());
        let chosen: Vec<_> = match defaults {
            _ if request.whole_workspace || !request.packages.is_empty() => everything(),
            Some(defaults) if start.folder == root.folder => self.manifests.expand(&root, defaults),
            _ if start.package.is_some() => vec![start.clone()],
            _ => everything(),
        };
        if chosen.is_empty() {
            return self.select_paths(&[(start.folder.clone(), EntryKind::Folder)]);
        }
        for package in chosen {
            if !self.filter.accepts(self.manifests, Some(&package)) {
                continue;
            }
            if package.folder != start.folder && self.is_vendored(&package, &root.folder) {
                self.selection.vendored.insert(package.folder.clone());
                continue;
            }
            self.selection.whole_packages.insert(package.folder.clone());
            self.selection.packages.insert(package.folder.clone(), package);
        }
        let folders = self.selection.whole_packages.clone();
        let mut others = FxHashSet::default();
        for file in self.walk(&folders).into_iter().filter(|file| is_rust(file)) {
            let Some(package) = self.manifests.nearest(parent(&file)) else { continue };
            if folders.contains(&package.folder) {
                self.add_file(&file, Some(&package), &package.folder);
            } else if others.insert(package.folder.clone())
                && self.is_vendored(&package, &root.folder)
            {
                self.selection.vendored.insert(package.folder.clone());
            }
        }
    }

    /// Like cargo's, `--package` can name a local dependency that is no member.
    fn model_dependencies_asked_for(&mut self) {
        let members: Vec<_> = self.selection.packages.values().cloned().collect();
        let unmatched = package_filter::unmatched(&self.filter.wanted, self.manifests, &members);
        let mut pending = if unmatched.is_empty() { Vec::new() } else { members };
        let (mut seen, mut asked_for) = (FxHashSet::default(), Vec::new());
        while let Some(package) = pending.pop() {
            if unmatched.iter().any(|spec| package_filter::names(spec, self.manifests, &package)) {
                asked_for.push(package.clone());
            }
            let dependencies = self.manifests.dependencies(&package).into_iter();
            let locals = dependencies.filter_map(|entry| entry.local);
            pending.extend(locals.filter(|local| seen.insert(local.folder.clone())));
        }
        for package in asked_for {
            self.selection.problems.extend(package.problem.clone());
            self.selection.packages.insert(package.folder.clone(), package);
        }
    }

    fn mark_named_packages(&mut self, current_folder: &Path) {
        let Self { filter, manifests, selection, .. } = self;
        for (folder, package) in &selection.packages {
            let root = manifests.root_of(package);
            let is_named = |above: &Path| {
                above != current_folder
                    && selection.named.contains(above)
                    && (above == folder || passes_through(&root.folder, above, &TEST_FOLDERS))
            };
            if filter.asks_for(manifests, package) || folder.ancestors().any(is_named) {
                selection.named_packages.insert(folder.clone());
            }
        }
    }

    /// As in cargo, a `--package` that names nothing is an error, and an `--exclude` a warning.
    fn check_filter(&mut self, start: &Path) -> Result<(), RequestError> {
        let packages: Vec<_> = self.selection.packages.values().cloned().collect();
        let Self { filter, manifests, selection, .. } = self;
        if let [spec, ..] = package_filter::unmatched(&filter.wanted, manifests, &packages)[..] {
            let message = format!("no package matches `{}`", spec.written);
            return Err(RequestError {
                message,
                problems: std::mem::take(&mut selection.problems),
            });
        }
        let Some(root) = manifests.nearest(start).map(|it| manifests.root_of(&it)) else {
            return Ok(());
        };
        for spec in package_filter::unmatched(&filter.excluded, manifests, &packages) {
            let cause = format!("--exclude: no package matches `{}`", spec.written);
            let manifest = root.folder.join(MANIFEST);
            selection.problems.push(Problem::new(ProblemKind::Warning, manifest, cause));
        }
        Ok(())
    }

    fn select_paths(&mut self, paths: &[(PathBuf, EntryKind)]) {
        self.selection.named = paths.iter().map(|(path, _)| path.clone()).collect();
        let (mut folders, mut files) = (FxHashSet::default(), Vec::new());
        let mut package_folders = Vec::new();
        for (path, kind) in paths {
            let folder = if *kind == EntryKind::Folder { path } else { parent(path) };
            if let Some(manifest) = self.manifests.nearest(folder) {
                self.model(&manifest, ProblemKind::Error);
                if self.filter.accepts(self.manifests, Some(&manifest)) {
                    self.selection.entered_packages.insert(manifest.folder.clone());
                }
            }
            match kind {
                EntryKind::File => files.push(path.clone()),
                EntryKind::Folder => {
                    folders.insert(path.clone());
                    package_folders.push(path.clone());
                }
            }
        }
        let (found, sources): (Vec<_>, Vec<_>) =
            self.walk(&folders).into_iter().partition(|file| file.ends_with(MANIFEST));
        package_folders.extend(found.iter().map(|file| parent(file).to_owned()));
        // Sorted, so that a workspace claims its members before they are met on their own.
        package_folders.sort();
        package_folders.dedup();
        let mut passed_over = FxHashSet::default();
        for manifest in self.manifests.all_in(&package_folders) {
            let base = self.selection.named_above(&manifest.folder).unwrap_or(&manifest.folder);
            let is_fixture = !self.selection.all_targets
                && !self.members.contains(&manifest.folder)
                && passes_through(base, &manifest.folder, &TEST_FOLDERS);
            let is_vendored = manifest.folder != base && self.is_vendored(&manifest, base);
            if is_vendored && !is_fixture && self.filter.accepts(self.manifests, Some(&manifest)) {
                self.selection.vendored.insert(manifest.folder.clone());
            }
            if is_fixture || is_vendored {
                passed_over.insert(manifest.folder.clone());
                continue;
            }
            self.model(&manifest, ProblemKind::Warning);
            if self.filter.accepts(self.manifests, Some(&manifest)) {
                self.selection.whole_packages.insert(manifest.folder.clone());
            }
        }
        for file in files.iter().chain(&sources) {
            let package = self.manifests.nearest(parent(file));
            let base = self.selection.named_above(file).unwrap_or(file);
            let folder = package.as_ref().map(|package| package.folder.as_path());
            let is_passed_over = base != file && folder.is_some_and(|f| passed_over.contains(f));
            if self.filter.accepts(self.manifests, package.as_ref()) && !is_passed_over {
                let base = folder.filter(|folder| folder.starts_with(base)).unwrap_or(base);
                self.add_file(file, package.as_deref(), base);
            }
        }
    }

    /// Models a package and the workspace around it. `if_broken` is for a manifest that no
    /// workspace lists, which may be a template when it was only come across.
    fn model(&mut self, manifest: &Arc<Manifest>, if_broken: ProblemKind) {
        let root = self.manifests.root_of(manifest);
        let mut added = vec![manifest.clone()];
        if self.roots.insert(root.folder.clone()) {
            let listed = self.manifests.listed_members(&root);
            let members = self.manifests.members(&root, &listed);
            self.listed.extend(listed.iter().map(|member| member.folder.clone()));
            self.members.extend(members.iter().map(|member| member.folder.clone()));
            added.extend(members);
            added.push(root);
        }
        for manifest in added {
            let problem = manifest.problem.clone();
            self.selection.problems.extend(problem.map(|p| Problem { kind: if_broken, ..p }));
            if manifest.package.is_some() {
                self.selection.packages.insert(manifest.folder.clone(), manifest);
            } else if manifest.workspace.is_none() {
                let cause = "the manifest has neither `[package]` nor `[workspace]`";
                self.selection.problems.push(manifest.warning(0, cause.to_owned()));
            }
        }
    }

    /// A package that a workspace lists, or that `--package` names, is the user's own.
    fn is_vendored(&mut self, package: &Arc<Manifest>, base: &Path) -> bool {
        let looks_vendored = passes_through(base, parent(&package.folder), &VENDOR_FOLDERS)
            || self.fs.resolve_file(&package.folder.join(VENDOR_CHECKSUM)).is_some();
        looks_vendored
            && !self.listed.contains(&package.folder)
            && !self.filter.asks_for(self.manifests, package)
    }

    /// Only folder names below `base` can mark the file as test code or as vendored.
    fn add_file(&mut self, file: &Path, package: Option<&Manifest>, base: &Path) {
        let folder = parent(file);
        if VENDOR_FOLDERS.iter().any(|name| folder.starts_with(base.join(name))) {
            self.selection.vendored.insert(file.to_owned());
            return;
        }
        let candidate = Candidate {
            package: package.map(|package| package.folder.clone()),
            is_test_code: passes_through(base, folder, &TEST_FOLDERS),
        };
        self.selection.files.insert(file.to_owned(), candidate);
    }

    fn walk(&mut self, folders: &FxHashSet<PathBuf>) -> Vec<PathBuf> {
        let fs = self.fs;
        let listings: Vec<_> = folders.par_iter().map(|folder| fs.walk(folder)).collect();
        let mut files = fs.tracked_though_ignored(&Vec::from_iter(folders.iter().map(|it| &**it)));
        for listing in listings {
            files.extend(listing.files);
            self.selection.problems.extend(listing.problems);
        }
        files.par_sort();
        files.dedup();
        files
    }
}
