use std::collections::VecDeque;

pub struct Diff(pub Vec<String>, pub Vec<String>);
impl std::fmt::Display for Diff {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for i in 0..self.0.len() {
            writeln!(f, "+{}", self.1[i])?; //~ mismatched_index
        }
        Ok(())
    }
}
type Samples = Vec<f32>;
pub struct Stereo { pub left: Samples, pub right: Samples }
impl Stereo {
    pub fn fade(&mut self) {
        let n = self.left.len();
        for i in (0..n).rev() {
            self.right[i] *= 0.5; //~ mismatched_index
        }
    }
    // ok: lengths compared
    pub fn energy(&self) -> Option<f32> {
        let (a, b) = (self.left.len(), self.right.len());
        if a != b { return None; }
        Some((0..self.left.len()).map(|i| self.right[i]).sum())
    }
    // ok: sized from the other
    pub fn ramp(&mut self) {
        self.right.resize(self.left.len(), 0.0);
        for i in 0..self.left.len() { self.right[i] = i as f32; }
    }
}
pub struct Lanes { pub fast: VecDeque<u32>, pub slow: VecDeque<u32> }
pub struct Road { pub lanes: Lanes }
pub fn jammed(r: &Road) -> bool {
    r.lanes.fast.iter().enumerate().any(|(i, _)| r.lanes.slow[i] > 9) //~ mismatched_index
}
pub async fn total(l: &Lanes) -> u32 {
    let (mut i, mut sum) = (0, 0);
    while i < l.fast.len() {
        sum += l.slow[i]; //~ mismatched_index
        i += 1;
    }
    sum
}
// ok: elements are used
pub fn overtakes(l: &Lanes) -> usize { l.fast.iter().enumerate().filter(|(i, v)| **v > l.slow[*i]).count() }
// ok: bounded by both
pub fn shared_part(l: &Lanes) -> u32 { (0..l.fast.len().min(l.slow.len())).map(|i| l.slow[i]).sum() }
pub struct Acl { pub allow: Box<[u32]>, pub deny: Box<[u32]> }
pub fn denied(acl: &Acl, id: u32) -> bool {
    let Acl { allow, deny } = acl;
    (0..allow.len()).any(|i| deny[i] == id) //~ mismatched_index
}
pub fn lift(acl: &mut Acl) {
    let count = acl.allow.len();
    (1..count).for_each(|k| acl.deny[k] = 0); //~ mismatched_index
}
// ok: the first is indexed through an alias
pub fn clash(acl: &Acl) -> bool {
    let mine = &acl.allow;
    (0..acl.allow.len()).any(|i| acl.deny[i] == mine[i])
}
pub struct Mesh<'a> { pub verts: &'a [u16], pub faces: &'a [u16], pub hidden: &'a [bool] }
pub fn largest(m: Option<&Mesh>) -> Option<u16> {
    let Some(m) = m else { return None };
    (0..m.verts.len()).map(|i| m.faces[i]).max() //~ mismatched_index
}
// ok: another element type
pub fn hidden(m: &Mesh) -> usize { (0..m.verts.len()).filter(|&i| m.hidden[i]).count() }
// ok: compared in a match guard
pub fn face_sum(m: Option<&Mesh>) -> u16 {
    match m {
        Some(m) if m.verts.len() <= m.faces.len() => (0..m.verts.len()).map(|i| m.faces[i]).sum(),
        _ => 0,
    }
}
pub struct Dsu { parent: Vec<usize>, rank: Vec<usize> }
impl Dsu {
    pub fn new(parent: Vec<usize>) -> Self { let rank = vec![0; parent.len()]; Dsu { parent, rank } }
    // ok: the only constructor sizes one from the other
    pub fn flatten(&mut self) { for i in 0..self.parent.len() { self.rank[i] = 0; } }
}
