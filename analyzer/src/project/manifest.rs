//! Reads one `Cargo.toml`. A value of the wrong shape counts as absent, and a syntax error costs
//! only what the parser cannot recover, so that templates and half-edited files still give crates.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::file_system::{MANIFEST, read_bytes};
use super::purpose::Stated;
use super::toml_value::Value;
use super::{CrateKind, FileSystem, decode_settings};
use crate::base::{Edition, Problem, ProblemKind, Symbol};

/// For code whose manifest is missing or unreadable.
pub(super) const FALLBACK_EDITION: Edition = Edition::E2021;

/// What `cargo build` and `cargo build --release` use. Any other has to be asked for by name.
const DEFAULT_PROFILES: [&str; 2] = ["dev", "release"];

#[derive(Debug, Default)]
pub(super) struct Manifest {
    pub folder: PathBuf,
    pub package: Option<PackageTable>,
    pub workspace: Option<WorkspaceTable>,
    /// The entries of `[patch.*]` that name a folder.
    pub patches: Vec<Declared>,
    pub aborts_on_panic: bool,
    pub problem: Option<Problem>,
    /// The offset of each line break.
    line_breaks: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct PackageTable {
    pub name: String,
    /// `None` when left to the workspace.
    pub version: Option<String>,
    /// `None` when left to the workspace.
    pub edition: Option<Edition>,
    /// From `package.workspace`.
    pub workspace: Option<String>,
    pub targets: Vec<TargetTable>,
    /// Kinds whose conventional files are not targets, from `autobins = false` and the like.
    pub undiscovered: Vec<CrateKind>,
    pub dependencies: Vec<(Section, Declared)>,
    pub default_features: Vec<Symbol>,
    pub purpose: Stated,
}

#[derive(Debug)]
pub(super) struct TargetTable {
    pub kind: CrateKind,
    pub name: Option<String>,
    pub path: Option<String>,
    pub edition: Option<Edition>,
}

#[derive(Debug)]
pub(super) struct WorkspaceTable {
    pub members: Vec<Member>,
    pub default_members: Option<Vec<Member>>,
    pub exclude: Vec<String>,
    pub version: Option<String>,
    pub edition: Option<Edition>,
    /// Sorted by key.
    pub dependencies: Vec<Declared>,
    pub purpose: Stated,
}

#[derive(Debug)]
pub(super) struct Member {
    /// A path or a glob.
    pub pattern: String,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    Normal,
    Development,
    Build,
}

/// One entry of a table of dependencies.
#[derive(Debug)]
pub(super) struct Declared {
    pub key: String,
    pub package: Option<String>,
    /// Absolute.
    pub path: Option<PathBuf>,
    pub inherited: bool,
    pub features: Vec<String>,
    pub offset: usize,
}

impl Declared {
    pub fn real_name(&self) -> &str {
        self.package.as_deref().unwrap_or(&self.key)
    }
}

impl Manifest {
    pub fn read(fs: &dyn FileSystem, folder: &Path) -> Option<Self> {
        let file = fs.resolve_file(&folder.join(MANIFEST))?;
        let (text, unreadable) =
            match read_bytes(fs, &file).and_then(|bytes| decode_settings(&file, bytes)) {
                Ok(text) => (text, None),
                Err(problem) => (String::new(), Some(problem)),
            };
        let (table, problem) = match DeTable::parse(&text) {
            Ok(table) => (table, unreadable),
            Err(error) => {
                let cause = format!("invalid TOML: {}", error.message());
                let offset = error.span().map_or(0, |span| span.start);
                let problem = Problem::new(ProblemKind::Error, file, cause);
                let recovered = DeTable::parse_recoverable(&text).0;
                (recovered, Some(problem.at(text.as_bytes(), offset)))
            }
        };
        let root = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let root = Value::new(&root);
        let broken = problem.is_some();
        let has_package = root.get("package").or(root.get("project")).exists()
            || broken && !root.get("workspace").exists();
        let patches = root.get("patch").entries().flat_map(|(_, table)| declared(table, folder));
        Some(Self {
            folder: folder.to_owned(),
            package: has_package.then(|| package(root, folder, broken)),
            workspace: root.get("workspace").exists().then(|| workspace(root, folder)),
            patches: patches.filter(|patch| patch.path.is_some()).collect(),
            aborts_on_panic: DEFAULT_PROFILES.iter().any(|name| aborts(root.get("profile"), name)),
            problem,
            line_breaks: text.match_indices('\n').map(|(offset, _)| offset).collect(),
        })
    }

    /// Its package's own, or the one that it takes from the root of its workspace.
    pub fn version<'a>(&'a self, root: &'a Self) -> Option<&'a str> {
        let own = self.package.as_ref()?.version.as_deref();
        own.or_else(|| root.workspace.as_ref()?.version.as_deref())
    }

    pub fn warning(&self, offset: usize, cause: String) -> Problem {
        let line = 1 + self.line_breaks.partition_point(|&line_break| line_break < offset);
        let file = self.folder.join(MANIFEST);
        Problem { line: Some(line), ..Problem::new(ProblemKind::Warning, file, cause) }
    }
}

/// By the profile's own `panic`, or the nearest that it inherits.
fn aborts(profiles: Value<'_>, name: &str) -> bool {
    let parent = |profile: &Value<'_>| Some(profiles.get(profile.get("inherits").str()?));
    let lineage = std::iter::successors(Some(profiles.get(name)), parent);
    // A longer line of inheritance is a cycle.
    let strategy = lineage.take(profiles.entries().count()).find_map(|it| it.get("panic").str());
    matches!(strategy, Some("abort" | "immediate-abort"))
}

fn package(root: Value<'_>, folder: &Path, broken: bool) -> PackageTable {
    let table = root.get("package").or(root.get("project"));
    let folder_name = || folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let switches = [
        ("autolib", CrateKind::Library),
        ("autobins", CrateKind::Binary),
        ("autotests", CrateKind::Test),
        ("autobenches", CrateKind::Bench),
        ("autoexamples", CrateKind::Example),
        ("build", CrateKind::BuildScript),
    ];
    let edition = match table.get("edition") {
        edition if edition.exists() => edition.edition(),
        _ if broken => None,
        _ => Some(Edition::E2015),
    };
    let targets = targets(root, table);
    let is_discovered = |switch, kind| {
        // In 2015, one hand-written target of a kind ends the search for others.
        let by_hand = edition == Some(Edition::E2015) && targets.iter().any(|t| t.kind == kind);
        table.get(switch).bool().unwrap_or(!by_hand)
    };
    let undiscovered = switches.into_iter().filter(|&(switch, kind)| !is_discovered(switch, kind));
    PackageTable {
        name: table.get("name").string().unwrap_or_else(folder_name),
        version: table.get("version").string(),
        edition,
        workspace: table.get("workspace").string(),
        undiscovered: undiscovered.map(|(_, kind)| kind).collect(),
        targets,
        dependencies: dependencies(root, folder),
        default_features: default_features(root.get("features")),
        purpose: Stated::read(root, table),
    }
}

/// `default`, and all that it switches on.
fn default_features(table: Value<'_>) -> Vec<Symbol> {
    let (mut features, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec!["default".to_owned()];
    while let Some(entry) = pending.pop() {
        // `serde/std` switches `serde` on. `serde?/std` and `dep:serde` give no feature's name.
        let name = entry.split_once('/').map_or(&*entry, |(dependency, _)| dependency);
        if !name.contains(['?', ':']) && seen.insert(Symbol::from(name)) {
            features.push(Symbol::from(name));
            pending.extend(table.get(name).strings());
        }
    }
    features
}

fn targets(root: Value<'_>, package: Value<'_>) -> Vec<TargetTable> {
    let tables = [
        ("lib", CrateKind::Library),
        ("bin", CrateKind::Binary),
        ("test", CrateKind::Test),
        ("bench", CrateKind::Bench),
        ("example", CrateKind::Example),
    ];
    let declared = tables.into_iter().flat_map(|(key, kind)| {
        root.get(key).one_or_many().map(move |table| TargetTable {
            kind,
            name: table.get("name").string(),
            path: table.get("path").string(),
            edition: table.get("edition").edition(),
        })
    });
    let scripts = package.get("build").strings().into_iter().map(|path| TargetTable {
        kind: CrateKind::BuildScript,
        name: None,
        path: Some(path),
        edition: None,
    });
    declared.chain(scripts).collect()
}

fn dependencies(root: Value<'_>, folder: &Path) -> Vec<(Section, Declared)> {
    let sections = [
        ("dependencies", Section::Normal),
        ("dev-dependencies", Section::Development),
        ("dev_dependencies", Section::Development),
        ("build-dependencies", Section::Build),
        ("build_dependencies", Section::Build),
    ];
    let platforms = root.get("target").entries().map(|(_, platform)| platform);
    let mut all = Vec::new();
    for holder in std::iter::once(root).chain(platforms) {
        for (key, section) in sections {
            all.extend(declared(holder.get(key), folder).map(|entry| (section, entry)));
        }
    }
    all
}

fn declared(table: Value<'_>, folder: &Path) -> impl Iterator<Item = Declared> {
    table.entries().map(|(key, entry)| Declared {
        key: key.to_owned(),
        package: entry.get("package").string(),
        path: entry.get("path").str().map(|path| join(folder, path)),
        inherited: entry.get("workspace").bool() == Some(true),
        features: entry.get("features").strings(),
        offset: entry.offset(),
    })
}

fn workspace(root: Value<'_>, folder: &Path) -> WorkspaceTable {
    let table = root.get("workspace");
    let default_members = table.get("default-members");
    let mut dependencies: Vec<_> = declared(table.get("dependencies"), folder).collect();
    dependencies.sort_by(|a, b| a.key.cmp(&b.key));
    WorkspaceTable {
        members: members(table.get("members")),
        default_members: default_members.exists().then(|| members(default_members)),
        exclude: table.get("exclude").strings(),
        version: table.get("package").get("version").string(),
        edition: table.get("package").get("edition").edition(),
        dependencies,
        purpose: Stated::read(table, table.get("package")),
    }
}

fn members(list: Value<'_>) -> Vec<Member> {
    let member = |it: Value<'_>| Some(Member { pattern: it.string()?, offset: it.offset() });
    list.one_or_many().filter_map(member).collect()
}

/// Joins a path that may have been written on Windows.
pub(super) fn join(folder: &Path, written: &str) -> PathBuf {
    folder.join(written.replace('\\', "/"))
}
