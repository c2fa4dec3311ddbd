use depot::kit::{Charge, fatal};
use k8s_openapi::api::core::v1::{Node, Pod, Service};

pub fn ips(pods: &[Pod]) -> Vec<String> {
    pods.iter().filter_map(|p| p.status.as_ref())
        .map(|s| s.pod_ip.clone().unwrap()) //~ unchecked_optional
        .collect()
}
// ok: filtered
pub fn phases(pods: &[Pod]) -> Vec<Option<String>> {
    pods.iter().filter(|p| p.status.is_some()).map(|p| p.status.as_ref().unwrap().phase.clone()).collect()
}
pub async fn port_count(svc: Service) -> usize {
    let Some(spec) = svc.spec else { return 0 };
    let ports = spec.ports;
    ports.expect("always set").len() //~ unchecked_optional
}
// ok: object name
pub fn node_name(n: &Node) -> &str { n.metadata.name.as_deref().unwrap() }
pub trait Bill { fn units(&self) -> i64; }
// Pedantic: nothing shows who has filled the message.
impl Bill for Charge {
    fn units(&self) -> i64 {
        self.amount.as_ref().unwrap().units
    }
}
// ok: a call that never returns
pub fn must_bill(c: &Charge) -> i64 {
    if c.amount.is_none() { fatal("no amount") }
    c.amount.as_ref().unwrap().units
}
fn validate(c: &Charge) -> Result<(), String> { if c.amount.is_none() { return Err("amount".into()); } Ok(()) }
// ok: validator
pub fn bill(c: &Charge) -> Result<i64, String> { validate(c)?; Ok(c.amount.as_ref().unwrap().units) }
// ok: match guard
pub fn maybe_bill(c: Option<&Charge>) -> i64 {
    match c { Some(c) if c.amount.is_some() => c.amount.as_ref().unwrap().units, _ => 0 }
}
#[derive(serde::Deserialize)]
pub struct Hook { pub branch: Option<String> }
pub fn branch(body: &str) -> serde_json::Result<String> {
    let hook = serde_json::from_str::<Hook>(body)?;
    Ok(hook.branch.unwrap()) //~ unchecked_optional
}
// ok: Deserialize does not count for expect
pub fn hook_branch(h: &Hook) -> &str { h.branch.as_deref().expect("push hook") }
pub struct DiskSpec { pub gb: u32 }
pub struct Vm { pub disk: Option<DiskSpec> }
impl Vm { fn disk(&self) -> Option<&DiskSpec> { self.disk.as_ref() } }
pub fn capacity(vm: &Vm) -> u32 {
    vm.disk().unwrap().gb //~ unchecked_optional
}
// ok: every caller checks
fn gb(vm: &Vm) -> u32 { vm.disk.as_ref().unwrap().gb }
pub fn gb_or_zero(vm: &Vm) -> u32 { if matches!(vm.disk, Some(_)) { gb(vm) } else { 0 } }
// ok: assigned here
pub fn provision(vm: &mut Vm) -> u32 {
    if vm.disk.is_none() { vm.disk = Some(DiskSpec { gb: 8 }); }
    vm.disk.as_ref().unwrap().gb
}
pub struct Span { pub end: Option<u64> }
pub fn gap(a: &Span, b: &Span) -> u64 {
    let Some(first) = a.end else { return 0 };
    b.end.unwrap() - first //~ unchecked_optional
}
struct Seat { owner: Option<u32> }
pub struct Hall { seats: Vec<Seat> }
impl Hall {
    pub fn add_empty(&mut self) { self.seats.push(Seat { owner: None }) }
    pub fn owners(&self) -> Vec<u32> {
        self.seats.iter().map(|s| s.owner.unwrap()).collect() //~ unchecked_optional
    }
}
