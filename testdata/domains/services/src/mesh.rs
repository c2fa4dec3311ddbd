use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;
use std::sync::{Arc, RwLock};

use dashmap::DashMap;
use site_base::{Latch, Ptr, Result, RwExt, note};

pub struct Peer {
    pub last_seen: u64,
    pub strikes: u8,
}

#[derive(Default)]
pub struct Swarm {
    peers: Arc<DashMap<SocketAddr, Peer>>,
    banned: DashMap<SocketAddr, u64>,
    routes: RwLock<HashMap<u32, Vec<SocketAddr>>>,
    gossip: Latch<VecDeque<(u8, String)>>,
}

impl Swarm {
    fn ban(&self, address: SocketAddr, now: u64) {
        note!("banning {address}");
        self.forget(address);
        self.banned.insert(address, now + 600);
    }

    fn forget(&self, address: SocketAddr) {
        self.peers.remove(&address);
    }

    pub fn sweep(&self, now: u64) -> usize {
        let mut late = 0;
        for mut entry in self.peers.iter_mut() {
            let address = *entry.key();
            let peer = entry.value_mut();
            if now.saturating_sub(peer.last_seen) < 30 {
                continue;
            }
            late += 1;
            peer.strikes += 1;
            if peer.strikes >= 3 {
                self.ban(address, now); //~ mutation_during_iteration
            }
        }
        late
    }

    pub fn ban_silent(&self, now: u64) -> usize {
        let silent = self
            .peers
            .iter()
            .filter_map(|entry| (entry.last_seen + 300 < now).then(|| *entry.key()))
            .collect::<Vec<_>>();
        silent.iter().for_each(|address| self.ban(*address, now));
        silent.len()
    }

    pub fn adopt(&self, from: &Swarm, now: u64) {
        for entry in from.peers.iter() {
            if entry.strikes == 0 {
                self.peers.insert(*entry.key(), Peer { last_seen: now, strikes: 0 });
            }
        }
    }

    pub fn collapse_routes(&self) -> Result<usize> {
        let mut collapsed = 0;
        for (prefix, hops) in self.routes.read()?.iter().filter(|(_, hops)| hops.len() > 1) {
            match hops.iter().min() {
                Some(best) if prefix % 2 == 0 => {
                    self.routes.write()?.entry(prefix >> 1).or_default().push(*best); //~ mutation_during_iteration
                    collapsed += 1;
                }
                _ => {}
            }
        }
        Ok(collapsed)
    }

    pub fn drop_empty_routes(&self) {
        let empty: Vec<u32> = {
            let routes = self.routes.rl();
            routes.iter().filter(|(_, hops)| hops.is_empty()).map(|(prefix, _)| *prefix).collect()
        };
        for prefix in empty {
            note!("no way to {prefix}");
            self.routes.wl().remove(&prefix);
        }
    }

    fn enqueue(&self, hops: u8, text: String) {
        if hops > 0 {
            self.gossip.enter().push_back((hops, text));
        }
    }

    pub fn relay_round(&self) -> usize {
        self.gossip
            .enter()
            .drain(..)
            .inspect(|(hops, text)| note!("relaying {text}, {hops} hops left"))
            .map(|(hops, text)| self.enqueue(hops - 1, text)) //~ mutation_during_iteration
            .count()
    }

    pub fn relay_urgent(&self) {
        let round: Vec<_> = self.gossip.enter().drain(..).collect();
        for (hops, text) in round {
            let spent = if text.starts_with('!') { 1 } else { 0 };
            self.enqueue(hops - spent, text);
        }
    }
}

pub struct Region {
    pub id: u32,
    cells: Ptr<Vec<(u32, bool)>>,
}

impl Region {
    fn light(&self, cell: u32) {
        let mut cells = self.cells.borrow_mut();
        cells.push((cell, true));
    }

    pub fn spread(&self, width: u32) {
        for (cell, lit) in self.cells.borrow().to_vec() {
            if !lit {
                continue;
            }
            for neighbour in [cell + 1, cell + width] {
                self.light(neighbour); //~ mutation_during_iteration
            }
        }
    }

    pub fn spill_into(&self, next: &Region) {
        for (cell, _) in self.cells.borrow().iter().filter(|(_, lit)| *lit) {
            next.light(*cell);
        }
    }
}

pub struct Transfers {
    active: async_lock::Mutex<HashMap<u64, u32>>,
}

impl Transfers {
    async fn cancel(&self, id: u64) -> bool {
        self.active.lock().await.remove(&id).is_some()
    }

    pub async fn cancel_stalled(&self, floor: u32) -> Vec<u64> {
        let mut cancelled = Vec::new();
        for (&id, &rate) in self.active.lock().await.iter() {
            if rate < floor && self.cancel(id).await { //~ mutation_during_iteration
                cancelled.push(id);
            }
        }
        cancelled
    }
}
