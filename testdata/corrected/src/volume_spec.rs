//! Kubernetes issue 49418, corrected: each volume's own spec is checked where it is used.

use std::collections::HashMap;
use std::sync::RwLock;

pub struct Source {
    pub driver: String,
}

pub struct Volume {
    pub name: String,
    pub spec: Option<Source>,
}

#[derive(Default)]
pub struct ActualState {
    volumes: RwLock<HashMap<String, Volume>>,
}

impl ActualState {
    pub fn attach(&self, name: &str, spec: Source) {
        let volume = Volume { name: name.to_owned(), spec: Some(spec) };
        self.volumes.write().unwrap().insert(name.to_owned(), volume);
    }

    pub fn recover(&self, name: &str) {
        let volume = Volume { name: name.to_owned(), spec: None };
        self.volumes.write().unwrap().insert(name.to_owned(), volume);
    }

    pub fn verify(&self) -> usize {
        self.volumes.read().unwrap().values().filter(|volume| supported(volume)).count()
    }
}

fn supported(volume: &Volume) -> bool {
    volume.spec.as_ref().is_some_and(|spec| spec.driver == "cinder")
}

#[cfg(test)]
mod witness {
    use super::*;

    #[test]
    fn verification_skips_a_recovered_volume() {
        let state = ActualState::default();
        state.attach("a", Source { driver: "cinder".into() });
        state.recover("b");
        assert_eq!(state.verify(), 1);
    }
}
