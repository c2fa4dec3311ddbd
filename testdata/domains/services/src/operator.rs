use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::api::networking::v1::Ingress;
use serde::Deserialize;
use site_base::stock::Manifest;
use site_base::{Error, Result, note};

pub async fn mirror_secret(secret: Arc<core::Secret>, keys: &[&str]) -> Result<BTreeMap<String, Vec<u8>>> {
    let name = secret.metadata.name.clone().unwrap();
    if keys.is_empty() {
        return Err(Error::Invalid(format!("nothing to mirror from {name}")));
    }
    tokio::task::yield_now().await;
    let data = secret.data.clone();
    let mut mirrored = BTreeMap::new();
    for (key, value) in data.unwrap() { //~ unchecked_optional
        if keys.contains(&key.as_str()) {
            mirrored.insert(key, value.0);
        }
    }
    Ok(mirrored)
}

pub fn public_hosts(ingresses: &[Ingress]) -> Vec<String> {
    let mut hosts = Vec::new();
    for ingress in ingresses {
        let rules = match ingress.spec.as_ref().and_then(|spec| spec.rules.as_ref()) {
            Some(rules) => rules,
            None => continue,
        };
        for rule in rules {
            if rule.http.is_none() {
                continue;
            }
            let host = rule.host.as_ref().expect("rule without a host"); //~ unchecked_optional
            if !host.ends_with(".internal") {
                hosts.push(host.to_lowercase());
            }
        }
    }
    hosts
}

pub fn config_sizes(maps: Vec<core::ConfigMap>) -> Vec<(String, usize)> {
    let mut sizes = Vec::new();
    for map in maps {
        if map.immutable == Some(true) || map.data.is_none() {
            note!("skipping {}", map.metadata.name.as_deref().unwrap());
            continue;
        }
        let bytes = map.data.as_ref().unwrap().values().map(String::len).sum();
        sizes.push((map.metadata.uid.unwrap(), bytes));
    }
    sizes
}

pub fn stamp(map: &mut core::ConfigMap, revision: u64) -> usize {
    if map.metadata.annotations.is_none() {
        map.metadata.annotations = Some(BTreeMap::new());
    }
    let annotations = map.metadata.annotations.as_mut().unwrap();
    annotations.insert("revision".into(), revision.to_string());
    annotations.len()
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct Position {
    #[prost(double, tag = "1")]
    pub latitude: f64,
}

#[derive(Clone, PartialEq, prost::Message)]
pub struct DispatchRequest {
    #[prost(message, optional, tag = "1")]
    pub pickup: Option<Position>,
    #[prost(message, optional, tag = "2")]
    pub dropoff: Option<Position>,
    #[prost(uint32, tag = "3")]
    pub seats: u32,
}

pub struct Dispatcher {
    pub max_seats: u32,
}

impl Dispatcher {
    pub fn quote(&self, bytes: &[u8]) -> Result<f64> {
        let request = <DispatchRequest as prost::Message>::decode(bytes)
            .map_err(|error| Error::Invalid(error.to_string()))?;
        if request.seats > self.max_seats || request.pickup.is_none() {
            return Err(Error::Invalid("cannot serve this trip".into()));
        }
        let from = request.pickup.unwrap().latitude;
        let to = request.dropoff.unwrap().latitude; //~ unchecked_optional
        Ok((to - from).abs() * 111.0)
    }

    pub fn is_northbound(&self, request: &DispatchRequest) -> bool {
        request.pickup.is_some()
            && request.dropoff.is_some()
            && request.dropoff.as_ref().unwrap().latitude > request.pickup.as_ref().unwrap().latitude
    }
}

#[derive(Deserialize)]
pub struct Tls {
    pub certificate: Option<String>,
    pub key: Option<String>,
}

impl Tls {
    fn ensure_complete(&self) -> Result<()> {
        if self.certificate.is_none() || self.key.is_none() {
            return Err(Error::Missing("certificate or key".into()));
        }
        Ok(())
    }
}

pub fn load_identity(text: &str) -> Result<(Vec<u8>, Vec<u8>)> {
    let tls: Tls = serde_json::from_str(text).map_err(|error| Error::Invalid(error.to_string()))?;
    tls.ensure_complete()?;
    let certificate = std::fs::read(tls.certificate.as_ref().unwrap())?;
    let key = std::fs::read(tls.key.as_ref().unwrap())?;
    Ok((certificate, key))
}

#[derive(Clone)]
pub struct BackupSpec {
    pub hours: Vec<u8>,
}

pub struct Cluster {
    pub name: String,
    pub paused: bool,
    pub backup: Option<BackupSpec>,
}

pub fn backups_due(clusters: &BTreeMap<String, Cluster>, hour: u8) -> Vec<&str> {
    clusters
        .values()
        .filter(|cluster| !cluster.paused)
        .filter_map(|cluster| {
            let schedule = cluster.backup.clone().unwrap(); //~ unchecked_optional
            schedule.hours.contains(&hour).then_some(cluster.name.as_str())
        })
        .collect()
}

pub fn freight_cents(manifest: &Manifest, per_kilo: u64) -> u64 {
    let mut cents = 0;
    for (barcode, parcel) in &manifest.parcels {
        if barcode.starts_with("RET") {
            continue;
        }
        let kilos = u64::from(parcel.grams.unwrap()).div_ceil(1000); //~ unchecked_optional
        cents += kilos * per_kilo;
    }
    cents
}

pub struct Rollout {
    finished: Option<flume::Sender<bool>>,
}

impl Rollout {
    pub fn begin(finished: flume::Sender<bool>) -> Self {
        Rollout { finished: Some(finished) }
    }
}

impl Drop for Rollout {
    fn drop(&mut self) {
        let finished = self.finished.take().expect("dropped twice");
        if finished.send(!std::thread::panicking()).is_err() {
            note!("nobody waits for the rollout");
        }
    }
}
