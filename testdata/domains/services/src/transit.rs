use site_base::{Error, Latch, Result, note};

#[derive(Clone, Debug)]
pub struct Stop {
    pub name: String,
    pub minute: u32,
    pub step_free: bool,
}

pub struct Line {
    pub code: String,
    pub outbound: Vec<Stop>,
    pub inbound: Vec<Stop>,
    pub fares: Vec<u32>,
}

impl Line {
    pub fn timetable(&self, start: u32) -> Vec<String> {
        let mut rows = vec![format!("line {}", self.code)];
        for i in 0..self.outbound.len() {
            let stop = &self.outbound[i];
            rows.push(format!("{} {}", start + stop.minute, stop.name));
        }
        rows.push(String::from("and back"));
        for i in 0..self.inbound.len() {
            let stop = &self.outbound[i]; //~ mismatched_index
            rows.push(format!("{} {}", start + 60 + stop.minute, stop.name));
        }
        rows
    }

    pub fn delay_inbound(&mut self, from: usize, minutes: u32) -> Result<()> {
        if minutes > 120 {
            return Err(Error::Invalid(format!("{minutes} minutes")));
        }
        let stops = self.inbound.len();
        for position in from..stops {
            self.outbound[position].minute += minutes; //~ mismatched_index
            note!("stop {position} of {} delayed", self.code);
        }
        Ok(())
    }

    pub fn slowest_pair(&self) -> Result<u32> {
        if self.outbound.len() != self.inbound.len() {
            return Err(Error::Invalid(format!("{} is not symmetric", self.code)));
        }
        let mut slowest = 0;
        for i in 1..self.outbound.len() {
            slowest = slowest.max(self.inbound[i].minute - self.inbound[i - 1].minute);
        }
        Ok(slowest)
    }

    pub fn mismatched_names(&self) -> Vec<String> {
        let mut odd = Vec::new();
        for (i, stop) in self.outbound.iter().enumerate() {
            if self.inbound[i].name != stop.name {
                odd.push(stop.name.clone());
            }
        }
        odd
    }

    pub fn end_to_end_fare(&self) -> u32 {
        let mut fare = 0;
        for leg in 0..self.outbound.len() {
            fare += self.fares[leg];
        }
        fare
    }

    pub fn mirror(&mut self) {
        self.inbound = self.outbound.clone();
        for i in 0..self.outbound.len() {
            self.inbound[i].minute = 60 - self.inbound[i].minute.min(60);
        }
    }
}

pub fn inaccessible_stops(lines: &[Line]) -> Vec<(String, usize)> {
    let mut found = Vec::new();
    for line in lines {
        if line.code.starts_with('N') {
            continue;
        }
        for (index, _) in line.inbound.iter().enumerate() {
            if !line.outbound[index].step_free { //~ mismatched_index
                found.push((line.code.clone(), index));
            }
        }
    }
    found
}

#[derive(Default)]
struct Yard {
    trams: Vec<Option<u32>>,
    buses: Vec<Option<u32>>,
}

pub struct Depot {
    yard: Latch<Yard>,
}

impl Depot {
    pub fn park_bus(&self, fleet_number: u32) -> Option<usize> {
        let mut yard = self.yard.enter();
        let mut bay = 0;
        while bay < yard.buses.len() {
            if yard.trams[bay].is_none() { //~ mismatched_index
                yard.trams[bay] = Some(fleet_number);
                return Some(bay);
            }
            bay += 1;
        }
        None
    }

    pub fn shared_bays(&self) -> usize {
        let yard = self.yard.enter();
        (0..yard.buses.len()).filter(|&bay| yard.buses[bay].is_some() && yard.trams[bay].is_some()).count()
    }
}

pub struct Counts {
    pub weekday: Box<[u64]>,
    pub weekend: Box<[u64]>,
}

pub struct Survey {
    pub counts: Counts,
}

pub fn weekend_shares(survey: &Survey, total: u64) -> Vec<f64> {
    if total == 0 {
        return Vec::new();
    }
    (0..survey.counts.weekend.len())
        .map(|hour| survey.counts.weekday[hour] as f64 / total as f64) //~ mismatched_index
        .collect()
}
