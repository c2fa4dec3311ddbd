//! Kubernetes issue 88779, corrected: the loop reads the list that it ranges over, and the background
//! loop starts once, before the first attempt.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

pub struct PodStatus {
    pub init_container_statuses: Vec<bool>,
    pub container_statuses: Vec<bool>,
}

pub fn ready_init_containers(status: &PodStatus) -> usize {
    status.init_container_statuses.iter().filter(|ready| **ready).count()
}

#[derive(Default)]
pub struct Lifecycle {
    relists: AtomicUsize,
}

impl Lifecycle {
    fn start(self: &Arc<Self>) {
        let this = Arc::clone(self);
        thread::spawn(move || {
            loop {
                this.relists.fetch_add(1, Ordering::Relaxed);
                thread::sleep(Duration::from_secs(1));
            }
        });
    }
}

#[derive(Default)]
pub struct Agent {
    lifecycle: Arc<Lifecycle>,
}

impl Agent {
    /// Tries `run` on each attempt, until one does not panic.
    pub fn supervise(&self, attempts: usize, mut run: impl FnMut()) {
        self.lifecycle.start();
        for _ in 0..attempts {
            if panic::catch_unwind(AssertUnwindSafe(&mut run)).is_ok() {
                break;
            }
        }
    }
}

#[cfg(test)]
mod witness {
    use super::*;

    #[test]
    fn init_containers_are_counted_before_the_others_exist() {
        let status = PodStatus { init_container_statuses: vec![true], container_statuses: vec![] };
        assert_eq!(ready_init_containers(&status), 1);
    }

    #[test]
    fn three_attempts_leave_one_loop() {
        let agent = Agent::default();
        let mut runs = 0;
        agent.supervise(3, || {
            runs += 1;
            panic!("some other fault");
        });
        assert_eq!((runs, Arc::strong_count(&agent.lifecycle) - 1), (3, 1));
    }
}
