pub fn rank(v: &mut [u32]) { arrange(v) }
fn arrange(v: &mut [u32]) { v.sort_unstable_by(|a, b| b.cmp(a)) }
pub fn fatal(why: &str) -> ! { eprintln!("{why}"); std::process::exit(2) }
#[derive(Clone, PartialEq, prost::Message)]
pub struct Money { #[prost(int64, tag = "1")] pub units: i64 }
#[derive(Clone, PartialEq, prost::Message)]
pub struct Charge { #[prost(message, optional, tag = "1")] pub amount: Option<Money> }
