//! Finds the entries of `[models]` that name nothing, and what each may have meant.

use std::path::Path;

use sharecheck_analyzer::base::{Problem, ProblemKind};
use sharecheck_analyzer::project::{Disk, Progress, Request, Workspace, discover};

use super::catalog::{Catalog, Item};
use super::layer::{Layer, ModelEntry};
use crate::base::paths::Paths;
use crate::rules::nearest;

pub fn unmatched_models(layer: &Layer, workspace: &Workspace, paths: &Paths) -> Vec<Problem> {
    let mut doubtful: Vec<_> = layer.model_entries.iter().collect();
    doubtful.retain(|entry| !matches_in_loaded_code(entry, workspace));
    if doubtful.is_empty() {
        return Vec::new();
    }
    let Some(everything) = all_code_under(&layer.folder, workspace, paths) else {
        return Vec::new();
    };
    let mut catalog = Catalog::new(&everything);
    for (file, owner) in everything.files.iter().zip(&everything.owners) {
        catalog.read(&file.text, &everything.crates[*owner]);
    }
    doubtful.retain(|entry| !matches(entry, &catalog));
    // The methods of a lock that matches nothing are the same mistake.
    let paths: Vec<&str> = doubtful.iter().map(|entry| &*entry.path).collect();
    doubtful.retain(|entry| {
        !entry.is_lock_method
            || entry.path.rsplit_once("::").is_none_or(|it| !paths.contains(&it.0))
    });
    let warning = |entry: &ModelEntry| {
        let advice = match nearest_path(entry, &catalog) {
            Some(path) => format!("the nearest is `{path}`"),
            None => "the source uses nothing of that kind from its crate".to_owned(),
        };
        let cause = format!("`{}` in `models.{}` matches nothing; {advice}", entry.path, entry.key);
        Problem { line: Some(entry.line), ..Problem::new(ProblemKind::Warning, &layer.file, cause) }
    };
    doubtful.into_iter().map(warning).collect()
}

/// The usual case, which needs few files read and none loaded.
fn matches_in_loaded_code(entry: &ModelEntry, workspace: &Workspace) -> bool {
    let name = entry.path.rsplit("::").next().unwrap_or_default();
    let mut catalog = Catalog::new(workspace);
    let files = workspace.files.iter().zip(&workspace.owners);
    matches(entry, &catalog)
        || files.filter(|(file, _)| file.text.contains(name)).any(|(file, owner)| {
            catalog.read(&file.text, &workspace.crates[*owner]);
            matches(entry, &catalog)
        })
}

/// With test code and other workspaces, whatever this run selects. `None` for settings from above
/// the project, which may be meant for another.
fn all_code_under(folder: &Path, workspace: &Workspace, paths: &Paths) -> Option<Workspace> {
    let roots = workspace.packages.iter().map(|package| &*package.workspace_root);
    roots.chain([paths.base()]).find(|root| folder.starts_with(root))?;
    let request = Request {
        current_folder: folder.to_owned(),
        paths: vec![folder.to_owned()],
        all_targets: true,
        ..Request::default()
    };
    discover(&Disk, &request, &Progress::default()).ok()
}

/// As in the model, the modules between a crate and an item do not count.
fn matches(entry: &ModelEntry, catalog: &Catalog<'_>) -> bool {
    let segments: Vec<&str> = entry.path.split("::").collect();
    match segments[..] {
        [krate, .., owner, method] if is_method(entry, owner) => {
            catalog.has(krate, Item::Type, owner) && catalog.has_word(method)
        }
        [krate, .., name] => items(entry).iter().any(|&item| catalog.has(krate, item, name)),
        [krate] => items(entry).contains(&Item::Module) && catalog.crates.contains_key(krate),
        [] => false,
    }
}

fn is_method(entry: &ModelEntry, owner: &str) -> bool {
    items(entry).contains(&Item::Function) && owner.starts_with(char::is_uppercase)
}

fn items(entry: &ModelEntry) -> &'static [Item] {
    match entry.key {
        _ if entry.is_lock_method => &[Item::Function],
        "spawns" => &[Item::Function],
        "specs" => &[Item::Type, Item::Module],
        _ => &[Item::Type],
    }
}

fn nearest_path(entry: &ModelEntry, catalog: &Catalog<'_>) -> Option<String> {
    let mut segments: Vec<&str> = entry.path.split("::").collect();
    let (krate, name) = (*segments.first()?, *segments.last()?);
    let with_path = |path: String| ModelEntry { path, ..*entry };
    let in_crate = |other: &str| match segments[1..].join("::") {
        _ if segments.len() == 1 && !items(entry).contains(&Item::Module) => {
            format!("{other}::{name}")
        }
        rest if rest.is_empty() => other.to_owned(),
        rest => format!("{other}::{rest}"),
    };
    let crates = || catalog.crates.keys().copied();
    let holders: Vec<_> =
        crates().filter(|other| matches(&with_path(in_crate(other)), catalog)).collect();
    if !holders.is_empty() {
        return Some(in_crate(nearest(krate, holders)));
    }
    segments[0] = nearest(krate, crates());
    let krate = segments[0];
    let closest = |name, items: &[Item]| {
        Some(nearest(name, catalog.candidates(krate, items))).filter(|name| !name.is_empty())
    };
    match &mut segments[..] {
        [_, .., owner, _] if is_method(entry, owner) && !catalog.has(krate, Item::Type, owner) => {
            *owner = closest(*owner, &[Item::Type])?;
        }
        // No path leads to the methods of an outside type, so only their calls show them.
        [_, .., owner, last] if is_method(entry, owner) => {
            *last = Some(nearest(name, catalog.methods())).filter(|it| !it.is_empty())?;
        }
        [_, .., last] => *last = closest(name, items(entry))?,
        _ => segments.push(closest(name, items(entry))?),
    }
    Some(segments.join("::"))
}
