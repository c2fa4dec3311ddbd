//! Reads what a manifest says about who its package is for.

use super::Purpose;
use super::toml_value::Value;
use crate::base::Symbol;
use crate::models::names;

/// The part of a purpose that one manifest has, for its package or for those that inherit from it.
#[derive(Debug, Default)]
pub(super) struct Stated {
    /// `None` when left to the workspace.
    is_unpublished: Option<bool>,
    /// `None` when left to the workspace.
    allowed_clippy_lints: Option<Vec<Symbol>>,
    has_version: bool,
    has_description: bool,
    is_foreign_library: bool,
    is_proc_macro: bool,
    features_in_use: Vec<Symbol>,
    /// For each `dependency/feature` in `[features]`, the two names.
    pub forwarded_features: Vec<(String, Symbol)>,
}

impl Stated {
    /// `holder` is the whole manifest, or its `[workspace]`.
    pub fn read(holder: Value<'_>, package: Value<'_>) -> Self {
        let is_inherited = |value: Value<'_>| value.get("workspace").bool() == Some(true);
        let (publish, lints, library) =
            (package.get("publish"), holder.get("lints"), holder.get("lib"));
        let is_unpublished =
            publish.exists() && publish.bool() != Some(true) && publish.strings().is_empty();
        let crate_types = library.get("crate-type").or(library.get("crate_type")).strings();
        let mut stated = Self {
            is_unpublished: (!is_inherited(publish)).then_some(is_unpublished),
            allowed_clippy_lints: (!is_inherited(lints)).then(|| allowed_clippy_lints(lints)),
            has_version: package.get("version").exists(),
            has_description: package.get("description").exists(),
            is_foreign_library: crate_types.iter().any(|it| it == "cdylib" || it == "staticlib"),
            is_proc_macro: library.get("proc-macro").or(library.get("proc_macro")).bool()
                == Some(true),
            ..Self::default()
        };
        stated.add_features(holder);
        stated
    }

    fn add_features(&mut self, root: Value<'_>) {
        let binaries = root.get("bin").one_or_many();
        let mut entries: Vec<_> =
            binaries.flat_map(|binary| binary.get("required-features").strings()).collect();
        for (name, list) in root.get("features").entries() {
            let list = list.strings();
            entries.extend(list.first().map(|_| name.to_owned()));
            entries.extend(list);
        }
        // An optional dependency is a feature too.
        let dependencies = root.get("dependencies").entries();
        let optional = dependencies.filter(|(_, entry)| entry.get("optional").exists());
        entries.extend(optional.map(|(key, _)| key.to_owned()));
        for entry in entries {
            match entry.split_once('/') {
                Some((key, feature)) => {
                    let key = key.trim_end_matches('?').to_owned();
                    self.forwarded_features.push((key, feature.into()));
                }
                None => self.features_in_use.push(Symbol::from(&entry)),
            }
        }
    }

    /// Without what only its targets and the other packages can tell.
    pub fn purpose(&self, shared: Option<&Self>) -> Purpose {
        let is_unpublished = self.is_unpublished.or_else(|| shared?.is_unpublished);
        let lints = self.allowed_clippy_lints.clone();
        Purpose {
            is_unpublished: is_unpublished == Some(true) || !self.has_version,
            has_description: self.has_description,
            is_program: self.is_foreign_library,
            is_proc_macro: self.is_proc_macro,
            dependants: Vec::new(),
            features_in_use: self.features_in_use.clone(),
            allowed_clippy_lints: (lints.or_else(|| shared?.allowed_clippy_lints.clone()))
                .unwrap_or_default(),
        }
    }
}

fn allowed_clippy_lints(lints: Value<'_>) -> Vec<Symbol> {
    let is_allowed = |entry: Value<'_>| entry.get("level").or(entry).str() == Some("allow");
    let allowed = lints.get(names::CLIPPY).entries().filter(|&(_, entry)| is_allowed(entry));
    allowed.map(|(name, _)| Symbol::from(&name.replace('-', "_"))).collect()
}
