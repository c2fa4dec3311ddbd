//! kpt issue 3958, corrected: the copy gets a map of its own, and rendering writes to the map only
//! after the loop.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Revision {
    pub name: String,
    pub labels: Rc<RefCell<BTreeMap<String, String>>>,
}

#[derive(Default)]
pub struct RevisionCache {
    revisions: HashMap<String, Revision>,
}

impl RevisionCache {
    pub fn get_latest(&self, name: &str) -> Option<Revision> {
        let mut copy = self.revisions.get(name)?.clone();
        let labels = copy.labels.borrow().clone();
        copy.labels = Rc::new(RefCell::new(labels));
        copy.labels.borrow_mut().insert("latest".into(), "true".into());
        Some(copy)
    }
}

impl Revision {
    fn mark_served(&self) {
        self.labels.borrow_mut().insert("served".into(), "true".into());
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        for (key, value) in self.labels.borrow().iter() {
            text += &format!("{key}={value}\n");
        }
        self.mark_served();
        text
    }
}

#[cfg(test)]
mod witness {
    use super::*;

    fn cache() -> RevisionCache {
        RevisionCache { revisions: HashMap::from([("a".into(), Revision::default())]) }
    }

    #[test]
    fn labelling_the_copy_leaves_the_cache_alone() {
        let cache = cache();
        let copy = cache.get_latest("a").unwrap();
        assert!(copy.labels.borrow().contains_key("latest"));
        assert!(cache.revisions["a"].labels.borrow().is_empty());
    }

    #[test]
    fn rendering_finishes_and_marks_the_revision() {
        let copy = cache().get_latest("a").unwrap();
        assert_eq!(copy.render(), "latest=true\n");
        assert!(copy.labels.borrow().contains_key("served"));
    }
}
