//! Minikube issue 368, corrected: resync takes the write lock. With the map inside the lock, the
//! compiler insists on it.

use std::collections::HashMap;
use std::sync::RwLock;

type Items = HashMap<String, Vec<&'static str>>;

#[derive(Default)]
pub struct DeltaQueue {
    items: RwLock<Items>,
}

impl DeltaQueue {
    pub fn add(&self, key: &str) {
        queue_action(&mut self.items.write().unwrap(), key, "added");
    }

    pub fn resync(&self, keys: &[&str]) {
        let mut items = self.items.write().unwrap();
        for key in keys {
            queue_action(&mut items, key, "sync");
        }
    }

    pub fn pending(&self) -> usize {
        self.items.read().unwrap().len()
    }
}

fn queue_action(items: &mut Items, key: &str, action: &'static str) {
    items.entry(key.to_owned()).or_default().push(action);
}

#[cfg(test)]
mod witness {
    use std::thread;
    use std::time::Duration;

    use super::*;

    #[test]
    fn resync_waits_for_the_reader() {
        let queue = DeltaQueue::default();
        thread::scope(|scope| {
            let reader = queue.items.read().unwrap();
            let resync = scope.spawn(|| queue.resync(&["pod"]));
            thread::sleep(Duration::from_millis(50));
            assert!(!resync.is_finished());
            assert!(reader.is_empty());
        });
        assert_eq!(queue.pending(), 1);
    }
}
