//! Builds the module trees and gives out ids. The order is fixed, and the work is look-ups in what
//! the loader has parsed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::load::{Loader, Source};
use super::modules::{Unit, heads_its_folder};
use super::plan::{Plan, PlannedCrate, identifier};
use super::selection::{Candidate, Selection};
use super::unparsed::read_unparsed;
use super::{CrateId, CrateKind, Mount, MountId, Workspace};
use crate::base::{FileId, Problem, ProblemKind, SourceFile};
use crate::syntax::{Link, LinkTarget, ModuleName};

/// How deep files may nest as modules.
const MAX_MODULE_DEPTH: usize = 128;
/// Files that each load the next one twice would otherwise give exponentially many modules.
const MAX_MOUNTS_OF_A_FILE_IN_A_CRATE: usize = 8;
const MAX_PROBLEMS_OF_A_FILE: usize = 100;

pub(super) fn mount(loader: Loader<'_>, plan: Plan, selection: &Selection) -> Workspace {
    loader.preload(plan.crates.iter().map(|planned| &planned.root));
    let mut builder = Builder {
        loader,
        plan: &plan,
        selection,
        workspace: Workspace::default(),
        files: Vec::new(),
        ids: FxHashMap::default(),
        test_code: plan.left_out.iter().cloned().collect(),
    };
    plan.crates.iter().for_each(|planned| builder.add_crate(planned));
    builder.add_loose_files();
    let is_loaded = |path: &Path| builder.ids.contains_key(path);
    builder.workspace.unparsed =
        read_unparsed(builder.loader.fs, selection, &builder.test_code, &plan.left_out, is_loaded);
    let mut workspace = builder.finish();
    workspace.packages = plan.packages;
    workspace.named_paths = selection.named.clone();
    let problems = &mut workspace.problems;
    problems.extend(plan.problems.into_iter().chain(selection.problems.iter().cloned()));
    // Of equal problems, the gravest is kept.
    problems.sort_by(|a, b| {
        (&a.path, a.line, &a.cause, b.kind).cmp(&(&b.path, b.line, &b.cause, a.kind))
    });
    problems.dedup_by(|a, b| (&a.path, a.line, &a.cause) == (&b.path, b.line, &b.cause));
    workspace
}

struct Builder<'a> {
    loader: Loader<'a>,
    plan: &'a Plan,
    selection: &'a Selection,
    workspace: Workspace,
    /// By `FileId`.
    files: Vec<File>,
    ids: FxHashMap<PathBuf, FileId>,
    /// Files and folders that are claimed without being read.
    test_code: FxHashSet<PathBuf>,
}

struct File {
    /// The first, whose way of parsing holds for all.
    unit: Unit,
    source: Arc<Source>,
    selected: bool,
    /// With its links. They are the user's business only if the file is selected.
    problems: Vec<Problem>,
}

/// The crate being mounted.
struct Descent<'a> {
    planned: &'a PlannedCrate,
    /// Its package is selected as a whole, so also its files in other folders.
    selected: bool,
    /// Its files in a named folder are selected, also those that the search passes over.
    entered: bool,
    ancestors: Vec<FileId>,
    times_mounted: FxHashMap<FileId, usize>,
}

impl Builder<'_> {
    fn add_crate(&mut self, planned: &PlannedCrate) {
        let folder = planned.package.map(|id| &self.plan.packages[id].folder);
        let selected = planned.kind != CrateKind::Loose
            && folder.is_some_and(|folder| self.selection.whole_packages.contains(folder));
        let entered = planned.kind != CrateKind::Loose
            && folder.is_some_and(|folder| self.selection.entered_packages.contains(folder));
        let mut descent = Descent {
            planned,
            selected,
            entered,
            ancestors: Vec::new(),
            times_mounted: FxHashMap::default(),
        };
        let root = self.add_mount(&planned.root, &mut descent);
        self.workspace.crates.push(self.plan.build(planned, root));
    }

    fn add_file(&mut self, unit: &Unit) -> FileId {
        if let Some(&id) = self.ids.get(&unit.file) {
            return id;
        }
        let id = FileId::new(self.files.len());
        let source = self.loader.load(unit).source.clone();
        self.files.push(File { unit: unit.clone(), source, selected: false, problems: Vec::new() });
        self.ids.insert(unit.file.clone(), id);
        self.workspace.owners.push(CrateId::new(self.workspace.crates.len()));
        id
    }

    fn add_mount(&mut self, unit: &Unit, descent: &mut Descent<'_>) -> MountId {
        let id = self.add_file(unit);
        let file = &mut self.files[id.index()];
        file.selected |=
            descent.selected || descent.entered && self.selection.named_above(&unit.file).is_some();
        let mut unit = unit.clone();
        (unit.edition, unit.tests) = (file.unit.edition, file.unit.tests);
        let loaded = self.loader.load(&unit);
        let mount = MountId::new(self.workspace.mounts.len());
        self.workspace.mounts.push(Mount { file: id, children: Vec::new() });
        *descent.times_mounted.entry(id).or_default() += 1;
        descent.ancestors.push(id);
        for (index, link) in loaded.source.parsed.links.iter().enumerate() {
            let children = &loaded.children[index];
            if link.skipped {
                for child in children {
                    self.test_code
                        .extend(child.own_folder().into_iter().chain([child.file.clone()]));
                }
                continue;
            }
            if children.is_empty() && !link.conditional {
                self.report_missing(id, link, descent.planned);
            }
            for child in children {
                if self.may_descend(id, link, child, descent) {
                    let child = self.add_mount(child, descent);
                    self.workspace.mounts[mount].children.push((index as u32, child));
                }
            }
        }
        descent.ancestors.pop();
        mount
    }

    fn may_descend(
        &mut self,
        from: FileId,
        link: &Link,
        child: &Unit,
        descent: &Descent<'_>,
    ) -> bool {
        let known = self.ids.get(&child.file).copied();
        if known.is_some_and(|id| descent.ancestors.contains(&id)) {
            if !link.conditional {
                self.report(from, link, ProblemKind::Warning, "this module contains itself".into());
            }
            return false;
        }
        if descent.ancestors.len() >= MAX_MODULE_DEPTH {
            let cause = format!("modules nest deeper than the limit of {MAX_MODULE_DEPTH} files");
            self.report(from, link, ProblemKind::Error, cause);
            return false;
        }
        let times = known.and_then(|id| descent.times_mounted.get(&id));
        times.is_none_or(|&times| times < MAX_MOUNTS_OF_A_FILE_IN_A_CRATE)
    }

    fn report_missing(&mut self, from: FileId, link: &Link, planned: &PlannedCrate) {
        let File { unit, problems, .. } = &self.files[from.index()];
        if problems.len() >= MAX_PROBLEMS_OF_A_FILE {
            return;
        }
        let (cause, expected) = match &link.target {
            LinkTarget::Module(ModuleName { name, path, .. }) => {
                let written = path.as_ref().map(|path| vec![unit.beside(path)]);
                let expected = written.unwrap_or_else(|| unit.usual_files(link, name).into());
                (format!("found no file for module `{name}`"), expected)
            }
            LinkTarget::Include(path) => {
                (format!("found no file `{path}` to include"), vec![unit.beside(path)])
            }
        };
        // A fresh checkout lacks the files that its build writes.
        let is_built = self.plan.has_build_script(planned.package)
            || expected.iter().any(|file| self.loader.fs.ignores(file));
        self.report(
            from,
            link,
            if is_built { ProblemKind::Warning } else { ProblemKind::Error },
            cause,
        );
    }

    fn report(&mut self, from: FileId, link: &Link, kind: ProblemKind, cause: String) {
        let file = &mut self.files[from.index()];
        if file.problems.len() < MAX_PROBLEMS_OF_A_FILE {
            let problem = Problem::new(kind, &file.unit.file, cause);
            file.problems.push(problem.at(file.source.text.as_bytes(), link.range.start as usize));
        }
    }

    /// Goes from the top folder down, so that a file is claimed by the one that declares it before
    /// it would become a crate of its own.
    fn add_loose_files(&mut self) {
        let mut levels: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for (path, candidate) in &self.selection.files {
            if !self.ids.contains_key(path) {
                let depth = 2 * path.components().count() - usize::from(heads_its_folder(path));
                levels.entry(depth).or_default().push((path, candidate));
            }
        }
        let mut linked_to = Vec::new();
        for level in levels.into_values() {
            let crates: Vec<_> =
                level.par_iter().filter_map(|(path, found)| self.plan_loose(path, found)).collect();
            self.loader.preload(crates.iter().map(|planned| &planned.root));
            let declared: FxHashSet<PathBuf> = crates
                .iter()
                .flat_map(|planned| self.loader.load(&planned.root).children.concat())
                .map(|child| child.file)
                .collect();
            let (later, first): (Vec<_>, Vec<_>) =
                crates.iter().partition(|planned| declared.contains(&planned.root.file));
            for planned in first.into_iter().chain(later) {
                let file = &planned.root.file;
                if !self.ids.contains_key(file) && (planned.root.tests || !self.is_test_code(file))
                {
                    self.add_crate(planned);
                }
                linked_to.push(file.clone());
            }
        }
        for path in self.selection.files.keys().chain(&linked_to) {
            if let Some(id) = self.ids.get(path) {
                self.files[id.index()].selected = true;
            }
        }
    }

    fn is_test_code(&self, file: &Path) -> bool {
        file.ancestors().any(|above| self.test_code.contains(above))
    }

    fn plan_loose(&self, path: &Path, candidate: &Candidate) -> Option<PlannedCrate> {
        if self.ids.contains_key(path) {
            return None;
        }
        let folder = candidate.package.as_deref();
        let named = self.selection.names(path, folder);
        let is_test_code = candidate.is_test_code || self.is_test_code(path);
        let tests = self.selection.all_targets || named && is_test_code;
        if is_test_code && !tests {
            return None;
        }
        let package = folder.and_then(|folder| self.plan.package_at(folder));
        let root = Unit::loose(self.loader.fs, path, self.plan.edition(package), tests)?;
        let name = identifier(&path.file_stem()?.to_string_lossy());
        Some(PlannedCrate { name, kind: CrateKind::Loose, package, root })
    }

    fn finish(self) -> Workspace {
        let is_selected =
            |path| self.ids.get(path).is_some_and(|id| self.files[id.index()].selected);
        let vendored = self.selection.vendored.iter().filter(|&path| !is_selected(path));
        let vendored = vendored.cloned().collect();
        let Self { loader, files, mut workspace, selection, .. } = self;
        workspace.left_out.vendored = vendored;
        // Leaves each source with one owner.
        drop(loader);
        for (file, owner) in files.into_iter().zip(&workspace.owners) {
            let source = Arc::into_inner(file.source).expect("the loader is gone");
            let path = file.unit.file;
            let is_claimed = workspace.crates[*owner].kind != CrateKind::Loose;
            let is_required = file.selected && (is_claimed || selection.names(&path, None));
            let is_template = source.template && file.selected && !is_required;
            let reported = file.selected && !source.generated && !is_template;
            let mut problems = Vec::new();
            if is_template {
                workspace.left_out.templates.push(path.clone());
            } else {
                problems.extend(source.failure.clone());
            }
            if source.failure.is_some() && !is_template {
                workspace.unparsed.push((path.clone(), None));
            }
            if file.selected && source.generated && !is_template {
                workspace.left_out.generated.push(path.clone());
            }
            if reported {
                problems.extend(file.problems.into_iter().chain(source.gaps(&path)));
            }
            for mut problem in problems {
                if problem.kind == ProblemKind::Error && !is_required {
                    problem.kind = ProblemKind::Warning;
                }
                workspace.problems.push(problem);
            }
            workspace.files.push(SourceFile { path, text: source.text, reported });
            workspace.parsed.push(source.parsed);
        }
        workspace.left_out.generated.sort();
        workspace.left_out.templates.sort();
        workspace
    }
}
