//! How manifests relate: workspaces, members and local dependencies.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use globset::Glob;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::FileSystem;
use super::file_system::{MANIFEST, parent, without_dots};
use super::manifest::{Declared, Manifest, Member, Section, join};
use crate::base::{Problem, Symbol};

/// `cargo vendor` leaves this in each package.
pub const VENDOR_CHECKSUM: &str = ".cargo-checksum.json";

/// Reads each manifest once. Folders are resolved paths.
pub(super) struct Manifests<'a> {
    fs: &'a dyn FileSystem,
    by_folder: FxHashMap<PathBuf, Option<Arc<Manifest>>>,
    /// Members and path dependencies that are not there.
    pub problems: Vec<Problem>,
    /// Their folders. Each gets one warning, however many manifests name it.
    missing: FxHashSet<PathBuf>,
}

/// A dependency with what it inherits filled in.
pub(super) struct Resolved {
    pub section: Section,
    pub key: String,
    pub package: String,
    pub renamed: bool,
    pub local: Option<Arc<Manifest>>,
    /// Given by `path`, as opposed to patched or vendored.
    pub by_path: bool,
    /// What its entry or a feature of the dependant asks for.
    pub features: Vec<Symbol>,
}

impl<'a> Manifests<'a> {
    pub fn new(fs: &'a dyn FileSystem) -> Self {
        Self {
            fs,
            by_folder: FxHashMap::default(),
            problems: Vec::new(),
            missing: FxHashSet::default(),
        }
    }

    /// The manifests in these folders, read in parallel.
    pub fn all_in(&mut self, folders: &[PathBuf]) -> Vec<Arc<Manifest>> {
        let unread = folders.par_iter().filter(|&folder| !self.by_folder.contains_key(folder));
        let read: Vec<_> = unread
            .map(|folder| (folder.clone(), Manifest::read(self.fs, folder).map(Arc::new)))
            .collect();
        self.by_folder.extend(read);
        folders.iter().filter_map(|folder| self.at(folder)).collect()
    }

    pub fn at(&mut self, folder: &Path) -> Option<Arc<Manifest>> {
        if let Some(known) = self.by_folder.get(folder) {
            return known.clone();
        }
        let manifest = Manifest::read(self.fs, folder).map(Arc::new);
        self.by_folder.insert(folder.to_owned(), manifest.clone());
        manifest
    }

    pub fn nearest(&mut self, folder: &Path) -> Option<Arc<Manifest>> {
        folder.ancestors().find_map(|above| self.at(above))
    }

    /// The root of its workspace, or else the manifest itself. Unlike cargo, this accepts a root
    /// that fails to list the package.
    pub fn root_of(&mut self, manifest: &Arc<Manifest>) -> Arc<Manifest> {
        if manifest.workspace.is_some() {
            return manifest.clone();
        }
        let named = manifest.package.as_ref().and_then(|package| package.workspace.as_ref());
        let named = named.and_then(|path| self.fs.resolve_folder(&join(&manifest.folder, path)));
        let mut candidates = named.as_deref().into_iter().chain(manifest.folder.ancestors());
        let root = candidates.find_map(|folder| {
            self.at(folder)
                .filter(|root| root.workspace.is_some() && !excludes(root, &manifest.folder))
        });
        root.unwrap_or_else(|| manifest.clone())
    }

    /// The packages that the root lists, and its own.
    pub fn listed_members(&mut self, root: &Arc<Manifest>) -> Vec<Arc<Manifest>> {
        let patterns = root.workspace.as_ref().map_or(&[][..], |workspace| &workspace.members);
        let mut listed = self.expand(root, patterns);
        listed.push(root.clone());
        listed
    }

    /// The listed members, and those of their path dependencies that cargo adds.
    pub fn members(
        &mut self,
        root: &Arc<Manifest>,
        listed: &[Arc<Manifest>],
    ) -> Vec<Arc<Manifest>> {
        let mut pending = listed.to_vec();
        let mut seen = FxHashSet::default();
        let mut members = Vec::new();
        while let Some(member) = pending.pop() {
            if member.package.is_none() || !seen.insert(member.folder.clone()) {
                continue;
            }
            let by_path = self.dependencies(&member).into_iter().filter(|entry| entry.by_path);
            let locals = by_path.filter_map(|entry| entry.local);
            pending.extend(locals.filter(|local| self.joins(root, local)));
            members.push(member);
        }
        members
    }

    /// A path dependency outside the root's folder joins by its `package.workspace`.
    fn joins(&mut self, root: &Manifest, dependency: &Arc<Manifest>) -> bool {
        root.workspace.is_some()
            && !excludes(root, &dependency.folder)
            && (dependency.folder.starts_with(&root.folder)
                || self.root_of(dependency).folder == root.folder)
    }

    /// The packages that globs such as `crates/*` name.
    pub fn expand(&mut self, root: &Manifest, members: &[Member]) -> Vec<Arc<Manifest>> {
        let mut folders = Vec::new();
        for Member { pattern, offset } in members {
            let mut matched = self.matching_folders(&root.folder, pattern);
            if matched.is_empty() {
                let what = format!("the workspace member `{pattern}`");
                self.report_missing(root, *offset, &what, &join(&root.folder, pattern));
            }
            matched.retain(|folder| !excludes(root, folder));
            for folder in &matched {
                if self.lacks_manifest(folder, pattern) {
                    let name = folder.strip_prefix(&root.folder).unwrap_or(Path::new(pattern));
                    let what = format!("the workspace member `{}`", name.display());
                    self.report_missing(root, *offset, &what, folder);
                }
            }
            folders.append(&mut matched);
        }
        self.all_in(&folders)
    }

    /// A glob also comes across folders that were never meant to be packages.
    fn lacks_manifest(&self, folder: &Path, pattern: &str) -> bool {
        self.fs.resolve_file(&folder.join(MANIFEST)).is_none()
            && (!is_glob(pattern)
                || self.fs.list(folder).is_empty()
                || ["src/lib.rs", "src/main.rs"]
                    .iter()
                    .any(|file| self.fs.resolve_file(&folder.join(file)).is_some()))
    }

    fn report_missing(&mut self, manifest: &Manifest, offset: usize, what: &str, folder: &Path) {
        let resolved = self.fs.resolve_folder(folder);
        let state = match &resolved {
            None => "is missing",
            Some(folder) if self.fs.list(folder).is_empty() => {
                "is an empty folder; if it is a submodule, run `git submodule update --init`"
            }
            Some(_) => "has no Cargo.toml",
        };
        if self.missing.insert(resolved.unwrap_or_else(|| without_dots(folder))) {
            self.problems.push(manifest.warning(offset, format!("{what} {state}")));
        }
    }

    /// Warns of the path dependencies and patches that a package uses and that are not there.
    pub fn report_missing_dependencies(&mut self, manifest: &Arc<Manifest>) {
        let root = self.root_of(manifest);
        for (_, entry) in manifest.package.iter().flat_map(|package| &package.dependencies) {
            let (holder, source) = match inherited(&root, entry) {
                Some(shared) => (&root, shared),
                None => (manifest, entry),
            };
            let (holder, source) = match patch(&root, source) {
                Some(patch) if source.path.is_none() => (&root, patch),
                _ => (holder, source),
            };
            if let Some(folder) = &source.path
                && self.fs.resolve_file(&folder.join(MANIFEST)).is_none()
            {
                let written = folder.strip_prefix(&holder.folder).unwrap_or(folder).display();
                let what = format!("the dependency `{}` at `{written}`", source.key);
                self.report_missing(holder, source.offset, &what, folder);
            }
        }
    }

    fn matching_folders(&self, root: &Path, pattern: &str) -> Vec<PathBuf> {
        let mut folders = vec![root.to_owned()];
        for component in join(Path::new(""), pattern).components() {
            let text = component.as_os_str().to_string_lossy();
            let next: Vec<PathBuf> = match (component, Glob::new(&text)) {
                _ if text == "**" => {
                    let files = folders.iter().flat_map(|folder| self.fs.walk(folder).files);
                    let manifests = files.filter(|file| file.ends_with(MANIFEST));
                    let above = |file: PathBuf| -> Vec<PathBuf> {
                        let inside = parent(&file).ancestors().take_while(|above| {
                            folders.iter().any(|folder| above.starts_with(folder))
                        });
                        inside.map(Path::to_owned).collect()
                    };
                    manifests.flat_map(above).collect()
                }
                (Component::Normal(_), Ok(glob)) if is_glob(&text) => {
                    let glob = glob.compile_matcher();
                    let entries = folders.iter().flat_map(|folder| self.fs.list(folder));
                    entries
                        .filter(|path| path.file_name().is_some_and(|n| glob.is_match(n)))
                        .collect()
                }
                _ => folders.iter().map(|folder| folder.join(component)).collect(),
            };
            folders = next.iter().filter_map(|path| self.fs.resolve_folder(path)).collect();
            folders.sort();
            folders.dedup();
        }
        folders
    }

    pub fn dependencies(&mut self, manifest: &Arc<Manifest>) -> Vec<Resolved> {
        let root = self.root_of(manifest);
        let declared = manifest.package.iter().flat_map(|package| &package.dependencies);
        let vendor = self.fs.resolve_folder(&root.folder.join("vendor"));
        // What vendored packages depend on is too much to read, and too far from the user's code.
        let vendor = vendor.filter(|vendor| !manifest.folder.starts_with(vendor));
        let resolve = |(section, entry): &(Section, Declared)| {
            let source = inherited(&root, entry).unwrap_or(entry);
            let package = source.real_name();
            let patched = || patch(&root, source)?.path.clone();
            let vendored = || {
                let folder = vendor.as_ref()?.join(package);
                self.fs.resolve_file(&folder.join(VENDOR_CHECKSUM)).map(|_| folder)
            };
            let folder = source.path.clone().or_else(patched).or_else(vendored);
            let local = folder.and_then(|folder| self.at(&self.fs.resolve_folder(&folder)?));
            let listed = entry.features.iter().chain(&source.features).map(|it| Symbol::from(it));
            let forwarded = manifest.package.iter().flat_map(|it| &it.purpose.forwarded_features);
            let forwarded = forwarded.filter(|(key, _)| *key == entry.key);
            Resolved {
                features: listed.chain(forwarded.map(|(_, feature)| *feature)).collect(),
                section: *section,
                key: entry.key.clone(),
                package: package.to_owned(),
                renamed: source.package.is_some(),
                local: local.filter(|local| local.package.is_some()),
                by_path: source.path.is_some(),
            }
        };
        declared.map(resolve).collect()
    }
}

/// The entry of `[workspace.dependencies]` that a package's entry stands for.
fn inherited<'a>(root: &'a Manifest, entry: &Declared) -> Option<&'a Declared> {
    let shared = &root.workspace.as_ref()?.dependencies;
    let index = shared.binary_search_by(|other| other.key.cmp(&entry.key)).ok()?;
    entry.inherited.then(|| &shared[index])
}

fn patch<'a>(root: &'a Manifest, entry: &Declared) -> Option<&'a Declared> {
    root.patches.iter().find(|patch| patch.real_name() == entry.real_name())
}

fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?', '['])
}

/// As in cargo, a member that is listed without a glob outranks `exclude`.
fn excludes(root: &Manifest, folder: &Path) -> bool {
    let holds = |path: &String| folder.starts_with(join(&root.folder, path));
    root.workspace.as_ref().is_some_and(|table| {
        table.exclude.iter().any(holds) && !table.members.iter().any(|it| holds(&it.pattern))
    })
}
