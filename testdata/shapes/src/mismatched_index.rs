use std::collections::VecDeque;
use std::sync::Mutex;

use shapes_core::model::Signature;

pub fn result_list(signature: &Signature) -> String {
    let mut text = String::new();
    for i in 0..signature.results.len() {
        text.push_str(&signature.params[i]); //~ mismatched_index
    }
    text
}

pub fn is_identity(signature: &Signature) -> bool {
    (0..signature.params.len()).all(|i| signature.params[i] == signature.results[i])
}

pub struct Mixer {
    inputs: Vec<f32>,
    outputs: Vec<f32>,
    names: Vec<String>,
}

impl Mixer {
    pub fn mute_outputs(&mut self) {
        let count = self.outputs.len();
        for channel in 0..count {
            self.inputs[channel] = 0.0; //~ mismatched_index
        }
    }

    pub fn last_silent_input(&self) -> Option<usize> {
        (0..self.inputs.len()).rev().find(|&channel| self.outputs[channel] == 0.0) //~ mismatched_index
    }

    pub fn peak_input(&self) -> f32 {
        let mut peak = 0.0f32;
        let mut channel = 0;
        while channel < self.inputs.len() {
            peak = peak.max(self.outputs[channel]); //~ mismatched_index
            channel += 1;
        }
        peak
    }

    pub fn pass_through(&mut self) {
        for (channel, level) in self.inputs.iter().enumerate() {
            self.outputs[channel] = *level;
        }
    }

    pub fn print_input_names(&self) {
        for channel in 0..self.inputs.len() {
            println!("{}", self.names[channel]);
        }
    }

    pub fn open_outputs(&mut self) {
        self.outputs.resize(self.inputs.len(), 0.0);
        for channel in 0..self.inputs.len() {
            self.outputs[channel] = 1.0;
        }
    }

    pub fn routed_level(&self) -> Option<f32> {
        if self.outputs.len() < self.inputs.len() {
            return None;
        }
        Some((0..self.inputs.len()).map(|channel| self.outputs[channel]).sum())
    }

    pub fn paired_level(&self) -> f32 {
        let pairs = self.inputs.len().min(self.outputs.len());
        (0..pairs).map(|channel| self.outputs[channel]).sum()
    }
}

pub struct Team {
    pub goals: u32,
}

pub struct Fixture {
    pub home: Vec<Team>,
    pub away: Vec<Team>,
}

pub struct Season {
    pub fixture: Fixture,
}

pub fn away_goals(season: &Season) -> Vec<u32> {
    let fixture = &season.fixture;
    fixture.away.iter().enumerate().map(|(i, _team)| fixture.home[i].goals).collect() //~ mismatched_index
}

pub fn home_goals(fixture: &Mutex<Fixture>) -> u32 {
    let fixture = fixture.lock().unwrap();
    let mut goals = 0;
    for i in 0..fixture.home.len() {
        goals += fixture.away[i].goals; //~ mismatched_index
    }
    goals
}

pub fn both_sides(fixture: &Fixture) -> u32 {
    let mut goals = 0;
    for i in 0..fixture.home.len() {
        goals += fixture.home[i].goals;
    }
    for i in 0..fixture.away.len() {
        goals += fixture.away[i].goals;
    }
    goals
}

pub struct History<T>(pub VecDeque<T>, pub VecDeque<T>);

impl<T: Clone> History<T> {
    pub fn redoable(&self) -> Vec<T> {
        (0..self.1.len()).map(|step| self.0[step].clone()).collect() //~ mismatched_index
    }
}

pub struct Book {
    pub bids: Vec<u64>,
    pub asks: Vec<u64>,
}

pub fn print_depth(book: &Book) {
    let Book { bids, asks } = book;
    for level in 0..bids.len() {
        println!("bid {}", bids[level]);
    }
    for level in 0..asks.len() {
        println!("ask {}", bids[level]); //~ mismatched_index
    }
}

pub struct Network {
    weights: Vec<f64>,
    gradients: Vec<f64>,
}

impl Network {
    pub fn new(weights: Vec<f64>) -> Self {
        Self { gradients: vec![0.0; weights.len()], weights }
    }

    pub fn zero_gradients(&mut self) {
        for i in 0..self.weights.len() {
            self.gradients[i] = 0.0;
        }
    }
}
