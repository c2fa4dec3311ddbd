//! Kubernetes pull request 88915, corrected: the getter sorts and returns a copy, the caller appends
//! to a copy, and the worker outlives a bad update.

use std::cmp::Reverse;
use std::sync::mpsc::{self, Sender};
use std::sync::Mutex;
use std::thread;

#[derive(Clone)]
pub struct Image {
    pub size: u64,
    pub digests: Vec<String>,
    pub tags: Vec<String>,
}

#[derive(Default)]
pub struct ImageCache {
    images: Mutex<Vec<Image>>,
}

impl ImageCache {
    pub fn set(&self, images: Vec<Image>) {
        *self.images.lock().unwrap() = images;
    }

    pub fn get(&self) -> Vec<Image> {
        let mut images = self.images.lock().unwrap().clone();
        images.sort_by_key(|image| Reverse(image.size));
        images
    }

    pub fn oldest_size(&self) -> Option<u64> {
        self.images.lock().unwrap().first().map(|image| image.size)
    }
}

pub fn names(image: &Image) -> Vec<String> {
    let mut names = image.digests.clone();
    names.extend(image.tags.iter().cloned());
    names
}

pub struct PodWorker {
    updates: Sender<String>,
}

impl PodWorker {
    pub fn start(synced: Sender<u32>) -> Self {
        let (updates, inbox) = mpsc::channel::<String>();
        thread::spawn(move || {
            for update in inbox {
                match update.parse() {
                    Ok(pod) => {
                        let _ = synced.send(pod);
                    }
                    Err(error) => eprintln!("skipping update {update:?}: {error}"),
                }
            }
        });
        Self { updates }
    }

    pub fn dispatch(&self, update: &str) {
        let _ = self.updates.send(update.to_owned());
    }
}

#[cfg(test)]
mod witness {
    use super::*;

    fn image(size: u64) -> Image {
        Image { size, digests: vec!["sha".into()], tags: vec!["v1".into()] }
    }

    #[test]
    fn reading_keeps_the_order_of_the_cache() {
        let cache = ImageCache::default();
        cache.set(vec![image(1), image(2)]);
        assert_eq!(cache.get()[0].size, 2);
        assert_eq!(cache.oldest_size(), Some(1));
    }

    #[test]
    fn a_caller_truncates_only_its_copy() {
        let cache = ImageCache::default();
        cache.set(vec![image(1)]);
        cache.get().truncate(0);
        assert_eq!(cache.oldest_size(), Some(1));
    }

    #[test]
    fn listing_names_leaves_the_digests_alone() {
        let image = image(1);
        assert_eq!((names(&image).len(), names(&image).len()), (2, 2));
    }

    #[test]
    fn work_after_a_bad_update_is_done() {
        let (synced, done) = mpsc::channel();
        let worker = PodWorker::start(synced);
        for update in ["1", "bad", "3"] {
            worker.dispatch(update);
        }
        drop(worker);
        assert_eq!(done.iter().collect::<Vec<_>>(), [1, 3]);
    }
}
