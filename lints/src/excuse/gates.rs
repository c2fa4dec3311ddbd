//! The `cfg`s and module names that set test support apart inside a product.

use sharecheck_analyzer::base::{FileId, Symbol};
use sharecheck_analyzer::models::names;
use sharecheck_analyzer::project::{Crate, CrateKind, Nest, Workspace};
use sharecheck_analyzer::syntax::Predicate;

use super::Sign;
use crate::naming;

/// With the file in which it is written.
pub fn outermost(workspace: &Workspace, nest: &Nest<'_>) -> Option<(Sign, FileId)> {
    let product = Product { workspace, krate: nest.krate };
    let mut is_top_of_library = nest.krate.kind != CrateKind::Binary;
    for &(file, scope) in &nest.scopes {
        if scope.conditions.iter().any(|it| product.decides(&it.predicate) == Some(false)) {
            return Some((Sign::Cfg, file));
        }
        let Some(name) = scope.module else { continue };
        // Deeper down, or in a binary, `test` is as likely to be a command of the product.
        if naming::is_for_test_support(&name) || is_top_of_library && naming::TEST.include(&name) {
            return Some((Sign::ModuleName(name.as_str()), file));
        }
        is_top_of_library = false;
    }
    None
}

/// Every build of a crate that is not for tests.
struct Product<'w> {
    workspace: &'w Workspace,
    krate: &'w Crate,
}

impl Product<'_> {
    /// The value of a predicate, if it is the same in all of them.
    fn decides(&self, predicate: &Predicate) -> Option<bool> {
        match predicate {
            Predicate::Setting(key, None) => names::TEST_SETTINGS.contains(key).then_some(false),
            Predicate::Setting(..) => {
                let feature = self.optional_feature(predicate)?;
                let is_for_tests =
                    naming::is_for_test_support(&feature) || naming::is_for_tests(&feature);
                is_for_tests.then_some(false)
            }
            Predicate::All(operands) => {
                let values: Vec<_> = operands.iter().map(|it| self.decides(it)).collect();
                if values.contains(&Some(false)) {
                    return Some(false);
                }
                if values.contains(&None) { None } else { Some(true) }
            }
            Predicate::Any(operands) => self.decides_any(operands),
            Predicate::Not(operands) => self.decides_any(operands).map(|value| !value),
        }
    }

    fn decides_any(&self, operands: &[Predicate]) -> Option<bool> {
        let has_test = operands.contains(&Predicate::Setting("test".into(), None));
        let is_like_test = |operand| has_test && self.stands_in_for_test(operand);
        let others = operands.iter().filter(|operand| !is_like_test(operand));
        let values: Vec<_> = others.map(|operand| self.decides(operand)).collect();
        if values.contains(&Some(true)) {
            return Some(true);
        }
        if values.contains(&None) { None } else { Some(false) }
    }

    /// Whether a feature beside `test` is there for the tests of other crates. One such as `serde`
    /// in `any(test, feature = "serde")` is not, and the manifests show that it has other uses.
    fn stands_in_for_test(&self, operand: &Predicate) -> bool {
        let Some(feature) = self.optional_feature(operand) else { return false };
        let package = self.krate.package.map(|id| &self.workspace.packages[id]);
        naming::TEST.occur_in(&feature)
            || naming::INTEGRATION.include(&feature)
            || package.is_none_or(|package| !package.purpose.features_in_use.contains(&feature))
    }

    fn optional_feature(&self, predicate: &Predicate) -> Option<Symbol> {
        let Predicate::Setting(key, Some(feature)) = *predicate else { return None };
        (key == "feature" && !self.krate.default_features.contains(&feature)).then_some(feature)
    }
}
