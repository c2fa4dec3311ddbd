//! Matches today's findings with those of earlier commits.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use sharecheck_analyzer::base::Span;
use sharecheck_analyzer::project::Workspace;
use sharecheck_lints::finding::Position;

use super::changes::{Changes, Functions, line_at};
use crate::results::{Change, Checked, Identity, Standing, code};

/// Of each commit that the work is based on. There are several while a merge is in progress.
#[derive(Default)]
pub struct OldFindings(Vec<Past>);

struct Past {
    sightings: Vec<Sighting>,
    changes: Changes,
}

/// A finding, or one site of a lock cycle.
struct Sighting {
    /// The index of its entry.
    entry: usize,
    site: Option<Position>,
    /// For a site of a blamed order, how many orders are blamed.
    tied: Option<usize>,
    /// What it is, exactly and apart from renames: the rule, the expression and a cycle's locks.
    what: String,
    masked_what: String,
    item: String,
    file: PathBuf,
    /// Tells equal findings in one item apart, unless it was edited.
    line: String,
    /// A hash of the function around it, apart from renames.
    function: Option<u64>,
}

impl OldFindings {
    /// What is in a file that `is_left_out` of this checkout has not moved, and excuses nothing.
    pub fn add(&mut self, then: &Checked, now: &Checked, is_left_out: impl Fn(&Path) -> bool) {
        let changes = Changes::between(&then.workspace, &now.workspace);
        let mut sightings = sightings(then, &changes);
        sightings.retain(|sighting| !is_left_out(&sighting.file));
        self.0.push(Past { sightings, changes });
    }

    pub fn apply(&self, checked: &mut Checked) {
        self.0.iter().for_each(|past| past.apply(checked));
        checked.entries.iter_mut().for_each(|entry| entry.close_if_accepted(Standing::Old));
    }

    /// For places of one workspace, tells what none of the commits had there.
    pub fn change_finder(&self) -> impl FnMut(&Workspace, Span) -> Change {
        let mut pasts: Vec<_> = self.0.iter().map(|past| (past, Functions::default())).collect();
        move |now, span| {
            let changes = pasts.iter_mut().map(|(past, known)| past.changes.at(now, known, span));
            changes.min().unwrap_or(Change::Nothing)
        }
    }
}

impl Past {
    /// Each old finding excuses one of today's, the closest match first.
    fn apply(&self, checked: &mut Checked) {
        let mut today = sightings(checked, &self.changes);
        // What is accepted twice over must not leave a match free for a new copy.
        today.sort_by_key(|seen| checked.entries[seen.entry].standing == Standing::Shown);
        let mut matching = Matching {
            old: self.sightings.iter().collect(),
            new: today.iter().collect(),
            pairs: Vec::new(),
        };
        matching.pair_by(|seen| (&seen.what, &seen.item, &seen.file, &seen.line));
        matching.pair_by(|seen| (&seen.what, &seen.item, &seen.file));
        // A renamed file or a moved function.
        matching.pair_by(|seen| (&seen.what, &seen.item, seen.function));
        matching.pair_by(|seen| (&seen.what, &seen.item));
        // A renamed callee.
        matching.pair_by(|seen| (&seen.masked_what, &seen.item, &seen.file));
        // A renamed function, in its file or another.
        matching.pair_by(|seen| (&seen.masked_what, seen.function, &seen.file));
        matching.pair_by(|seen| (&seen.masked_what, seen.function));

        for (old, new) in matching.pairs {
            let entry = &mut checked.entries[new.entry];
            if let (Some(inversion), Some(at)) = (&mut entry.inversion, new.site) {
                inversion.accept(at);
                if let Some(tied) = old.tied {
                    inversion.watch(at.order, tied);
                }
            } else if entry.standing == Standing::Shown {
                entry.standing = Standing::Old;
            }
        }
    }
}

struct Matching<'a> {
    old: Vec<&'a Sighting>,
    new: Vec<&'a Sighting>,
    pairs: Vec<(&'a Sighting, &'a Sighting)>,
}

impl<'a> Matching<'a> {
    /// Moves those with equal keys from both lists to the pairs.
    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(&'a Sighting) -> K) {
        let mut unmatched: FxHashMap<K, Vec<_>> = FxHashMap::default();
        for sighting in self.old.drain(..) {
            unmatched.entry(key(sighting)).or_default().push(sighting);
        }
        self.new.retain(|&new| {
            let old = unmatched.get_mut(&key(new)).and_then(Vec::pop);
            self.pairs.extend(old.map(|old| (old, new)));
            old.is_none()
        });
        self.old.extend(unmatched.into_values().flatten());
    }
}

fn sightings(checked: &Checked, changes: &Changes) -> Vec<Sighting> {
    let (workspace, mut functions) = (&checked.workspace, Functions::default());
    let mut sight =
        |entry: usize, span: Span, identity: &Identity, expression: &str, locks: &str| {
            let file = &workspace.files[span.file];
            let masked = [expression, locks].map(|text| changes.mask(text)).join(" ");
            // What was left out as test support is new once it is part of the product.
            let is_test_support = checked.entries[entry].is_test_support();
            let rule = format!("{} {is_test_support}", identity.rule);
            Sighting {
                entry,
                site: None,
                tied: None,
                what: format!("{rule} {} {}", identity.code, code(locks, |_| false)),
                masked_what: format!("{rule} {masked}"),
                item: identity.item.clone(),
                file: file.path.clone(),
                line: code(&line_at(&file.text, 0, span), |_| false),
                function: changes.function_at(workspace, &mut functions, span).map(|it| it.hash),
            }
        };
    let mut sightings = Vec::new();
    for (index, entry) in checked.entries.iter().enumerate() {
        let Some(inversion) = &entry.inversion else {
            // Like a suppressed finding, an accepted one is new once that is taken back.
            if entry.standing != Standing::Hidden && !entry.is_accepted_in_source() {
                let span = entry.finding.primary.span;
                sightings.push(sight(index, span, &entry.identity, &entry.expression, ""));
            }
            continue;
        };
        // A cycle counts wherever it is placed, which depends on what is reported.
        let (cycle, blamed) = (&inversion.cycle, inversion.cycle.blamed_orders());
        for at in cycle.positions().filter(|&at| !cycle.site(at).is_allowed) {
            let (site, known) = (cycle.site(at), inversion.participant(at));
            sightings.push(Sighting {
                site: Some(at),
                tied: blamed.contains(&at.order).then_some(blamed.len()),
                ..sight(index, site.span(), &known.identity, &known.expression, &site.locks)
            });
        }
    }
    sightings
}
