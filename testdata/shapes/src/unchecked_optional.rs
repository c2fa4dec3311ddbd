use std::collections::HashMap;

use k8s_openapi::api::apps::v1::Deployment as Workload;
use k8s_openapi::api::core::v1::*;
use protobuf::well_known_types::timestamp::Timestamp;
use protobuf::MessageField;
use serde::Deserialize;
use shapes_core::model::{Lease, LeaseTable};
use shapes_core::util::die;

pub fn replicas(workload: &Workload) -> Option<i32> {
    let status = workload.status.as_ref()?;
    Some(status.replicas.unwrap()) //~ unchecked_optional
}

pub fn images(spec: &PodSpec) -> Vec<String> {
    spec.containers.iter().map(|container| container.image.clone().unwrap()).collect() //~ unchecked_optional
}

pub fn cluster_ips(services: &[Service]) -> Vec<&str> {
    let mut addresses = Vec::new();
    for service in services {
        let Some(spec) = &service.spec else { continue };
        addresses.push(spec.cluster_ip.as_deref().expect("checked by the API server")); //~ unchecked_optional
    }
    addresses
}

pub fn object_key(service: &Service) -> String {
    let meta = &service.metadata;
    format!("{}/{}", meta.namespace.as_ref().unwrap(), meta.uid.as_deref().unwrap())
}

pub fn is_cordoned(node: &Node) -> Option<bool> {
    node.spec.as_ref()?;
    node.spec.as_ref().unwrap().unschedulable
}

pub fn same_capacity(old: &Node, new: &Node) -> bool {
    match (&old.status, &new.status) {
        (Some(_), Some(_)) => {
            old.status.as_ref().unwrap().capacity == new.status.as_ref().unwrap().capacity
        }
        _ => false,
    }
}

pub fn headless_service() -> Service {
    let mut service = Service { spec: Some(ServiceSpec::default()), ..Default::default() };
    service.spec.as_mut().unwrap().cluster_ip = Some("None".into());
    service
}

pub mod wire {
    #[derive(Clone, PartialEq, prost::Message)]
    pub struct Money {
        #[prost(int64, tag = "1")]
        pub cents: i64,
    }

    #[derive(Clone, PartialEq, prost::Message)]
    pub struct Charge {
        #[prost(message, optional, tag = "1")]
        pub amount: ::core::option::Option<Money>,
    }

    #[derive(Clone, PartialEq, prost::Message)]
    pub struct Batch {
        #[prost(message, repeated, tag = "1")]
        pub charges: Vec<Charge>,
    }
}

pub fn batch_total(batch: wire::Batch) -> i64 {
    let mut total = 0;
    for wire::Charge { amount } in batch.charges {
        total += amount.unwrap().cents; //~ unchecked_optional
    }
    total
}

pub fn refund(charge: &wire::Charge) -> i64 {
    if matches!(charge.amount, Some(wire::Money { cents: 1.. })) {
        return -charge.amount.as_ref().unwrap().cents;
    }
    0
}

pub fn fee(charge: &wire::Charge) -> i64 {
    assert!(charge.amount.is_some(), "a charge needs an amount");
    charge.amount.as_ref().unwrap().cents / 50
}

pub struct Heartbeat {
    pub sent: MessageField<Timestamp>,
}

pub fn sent_at(heartbeat: Heartbeat) -> i64 {
    heartbeat.sent.unwrap().seconds //~ unchecked_optional
}

pub fn age(heartbeat: &Heartbeat, now: i64) -> i64 {
    if heartbeat.sent.is_none() {
        return 0;
    }
    now - heartbeat.sent.as_ref().unwrap().seconds
}

#[derive(Deserialize)]
pub struct Webhook {
    pub sender: Option<String>,
    pub branch: Option<String>,
    pub secret: Option<String>,
}

pub fn pushed_branch(body: &str) -> Result<String, serde_json::Error> {
    let hook: Webhook = serde_json::from_str(body)?;
    Ok(hook.branch.unwrap()) //~ unchecked_optional
}

pub fn sender(hook: &Webhook) -> &str {
    hook.sender.as_deref().expect("deriving Deserialize is too weak for an expect")
}

pub fn secret(hook: Webhook) -> String {
    if hook.secret.is_none() {
        die("unsigned webhook");
    }
    hook.secret.unwrap()
}

fn require_branch(hook: &Webhook) -> Result<(), &'static str> {
    hook.branch.as_ref().ok_or("no branch")?;
    Ok(())
}

pub fn checkout_command(hook: &Webhook) -> Result<String, &'static str> {
    require_branch(hook)?;
    Ok(format!("checkout {}", hook.branch.as_ref().unwrap()))
}

fn mention(hook: &Webhook) -> String {
    format!("@{}", hook.sender.as_ref().unwrap())
}

fn thanks(hook: &Webhook) -> String {
    format!("thank you, {}", mention(hook))
}

pub fn reply(hook: &Webhook) -> Option<String> {
    if hook.sender.is_none() {
        return None;
    }
    Some(thanks(hook))
}

pub struct Job {
    pub retry_spec: Option<(u32, u64)>,
    limits: Option<LimitSpec>,
}

pub struct LimitSpec {
    pub memory: u64,
}

impl Job {
    pub fn limits(&self) -> Option<&LimitSpec> {
        self.limits.as_ref()
    }

    pub fn attempts(&self) -> u32 {
        self.retry_spec.unwrap().0 //~ unchecked_optional
    }
}

pub fn memory_of(jobs: &HashMap<String, Job>) -> u64 {
    jobs.values().map(|job| job.limits().unwrap().memory).sum() //~ unchecked_optional
}

pub struct Scheduled {
    spec: Option<LimitSpec>,
}

impl Scheduled {
    pub fn new(spec: Option<LimitSpec>) -> Result<Self, &'static str> {
        if spec.is_none() {
            return Err("no limits");
        }
        Ok(Self { spec })
    }

    pub fn memory(&self) -> u64 {
        self.spec.as_ref().unwrap().memory
    }
}

fn is_expired(lease: &Lease, now: u64) -> bool {
    lease.expires.unwrap() < now //~ unchecked_optional
}

pub fn expired(table: &LeaseTable, now: u64) -> usize {
    table.leases.iter().filter(|lease| is_expired(lease, now)).count()
}

pub struct Track {
    pub album: Option<String>,
    pub year: Option<u16>,
}

pub fn caption(track: &Track) -> String {
    let mut caption = String::new();
    if let Some(album) = &track.album {
        caption.push_str(album);
    }
    format!("{caption} ({} letters)", track.album.as_ref().unwrap().len()) //~ unchecked_optional
}

pub fn years_apart(left: &Track, right: &Track) -> u16 {
    if left.year.is_none() {
        return 0;
    }
    let start = left.year.unwrap();
    start.abs_diff(right.year.unwrap()) //~ unchecked_optional
}

pub struct Ready<T> {
    value: Option<T>,
}

impl<T: Unpin> std::future::Future for Ready<T> {
    type Output = T;

    fn poll(mut self: std::pin::Pin<&mut Self>, _: &mut std::task::Context) -> std::task::Poll<T> {
        std::task::Poll::Ready(self.value.take().unwrap())
    }
}
