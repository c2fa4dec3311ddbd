//! Shapes from real projects that are easy to judge wrongly, each beside the hazard it resembles.

mod locks;
mod options;
mod sharing;

use sharecheck_analyzer::models::UserModels;

use crate::support::markers::assert_markers;
use crate::support::sources::Sources;

fn assert_default(text: &str) {
    assert_markers(&Sources::library(2021, text), &UserModels::default(), false);
}
