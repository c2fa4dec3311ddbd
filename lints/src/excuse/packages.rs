//! The packages that only support tests. None that a product depends on does, whatever its name.

use std::ffi::OsStr;
use std::path::Path;

use rustc_hash::FxHashSet;
use sharecheck_analyzer::project::{Dependant, Package};

use super::Sign;
use crate::naming;

/// By `PackageId`.
pub fn signs(packages: &[Package]) -> Vec<Option<Sign>> {
    let roots = packages.iter().map(|it| it.workspace_root.as_path()).collect();
    let mut signs: Vec<_> = packages.iter().map(|it| sign_of_place_or_name(it, &roots)).collect();
    // What a product depends on is a product, and so on down.
    loop {
        let is_product = |it: &Dependant| !it.is_for_tests && signs[it.package.index()].is_none();
        let is_refuted = |&index: &usize| {
            signs[index].is_some() && packages[index].purpose.dependants.iter().any(is_product)
        };
        let refuted: Vec<_> = (0..packages.len()).filter(is_refuted).collect();
        if refuted.is_empty() {
            break;
        }
        refuted.into_iter().for_each(|index| signs[index] = None);
    }
    // A suite of tests has the product as a dev-dependency, and so have the product's own macros.
    let may_need_support = |it: &Dependant| {
        signs[it.package.index()].is_none() && !packages[it.package.index()].purpose.is_proc_macro
    };
    let sign = |(package, known): (&Package, &Option<Sign>)| {
        let dependants = &package.purpose.dependants;
        let is_dev_dependency = dependants.iter().all(|it| it.is_for_tests)
            && dependants.iter().any(may_need_support)
            && !has_users_out_of_view(package);
        if is_dev_dependency { Some(Sign::DevDependency) } else { *known }
    };
    packages.iter().zip(&signs).map(sign).collect()
}

fn sign_of_place_or_name(package: &Package, roots: &FxHashSet<&Path>) -> Option<Sign> {
    let Package { name, folder, purpose, .. } = package;
    // Examples and fuzzers often have a workspace of their own, inside that of the product.
    let outermost = folder.ancestors().filter(|it| roots.contains(it)).last();
    let inside = outermost.and_then(|it| folder.strip_prefix(it).ok()).unwrap_or(Path::new(""));
    // A registry takes no package without a description.
    let stays_here = purpose.is_unpublished || !purpose.has_description;
    let is_tests = |(depth, part): (usize, &OsStr)| {
        // As the package's own folder, `test` may be a command of the product.
        let is_sure = if depth > 0 { stays_here } else { purpose.is_unpublished && part != "test" };
        part == "tests" || is_sure && naming::is_folder_of_tests(&part.to_string_lossy())
    };
    if inside.iter().rev().enumerate().any(is_tests) {
        return Some(Sign::UnderTestsFolder);
    }
    // As cargo's own examples and benches, which only `--all-targets` checks.
    let is_for_developers = |part: &OsStr| naming::is_for_developers(&part.to_string_lossy());
    if stays_here && inside.iter().any(is_for_developers) {
        return Some(Sign::ForDevelopers);
    }
    let is_suite = naming::TEST_SUITE.start(name) || naming::TEST_SUITE.end(name);
    // A program such as `speed-test` or `test-runner` is somebody's product.
    let is_named = is_suite
        || naming::is_for_test_support(name)
        || naming::TEST.occur_in(name) && !purpose.is_program;
    let is_own_support =
        (is_suite || naming::is_for_test_support(name)) && !purpose.has_description;
    (is_named && purpose.is_unpublished || is_own_support || naming::names_kind_of_test(name))
        .then_some(Sign::PackageName)
}

/// As the main crate of a workspace has, which its parts use in their tests.
fn has_users_out_of_view(package: &Package) -> bool {
    let Package { name, folder, workspace_root, purpose, .. } = package;
    if naming::is_for_test_support(name) {
        return false;
    }
    let is_published = !purpose.is_unpublished && purpose.has_description;
    purpose.is_program || folder == workspace_root || is_published && !naming::TEST.occur_in(name)
}
