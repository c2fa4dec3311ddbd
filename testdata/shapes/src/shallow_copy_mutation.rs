use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use shapes_core::model::Invoice;
use shapes_core::prelude::*;

pub fn next_invoice(previous: &Invoice) -> Invoice {
    let mut invoice = previous.clone();
    invoice.number += 1;
    invoice.add_line("late fee", 500); //~ shallow_copy_mutation
    invoice
}

pub fn renumbered(previous: &Invoice, number: u32) -> (Invoice, u64) {
    let mut invoice = previous.clone();
    invoice.number = number;
    let total = invoice.total();
    (invoice, total)
}

#[derive(Clone)]
pub enum Value {
    Nil,
    Number(f64),
    List(Rc<RefCell<Vec<Value>>>),
}

impl Value {
    pub fn with_element(&self, element: Value) -> Value {
        let result = self.clone();
        if let Value::List(elements) = &result {
            elements.borrow_mut().push(element); //~ shallow_copy_mutation
        }
        result
    }

    pub fn deep_copy(&self) -> Value {
        match self {
            Value::List(elements) => {
                let elements = elements.borrow().iter().map(Value::deep_copy).collect();
                Value::List(Rc::new(RefCell::new(elements)))
            }
            Value::Number(number) => Value::Number(*number),
            Value::Nil => Value::Nil,
        }
    }
}

#[derive(Clone)]
struct Style {
    properties: Shared<HashMap<String, String>>,
}

#[derive(Clone)]
pub struct Widget {
    pub label: String,
    style: Style,
}

impl Widget {
    pub fn highlighted(&self) -> Self {
        let mut widget = Widget::clone(self);
        widget.label.push('*');
        widget.style.properties.write().insert("color".into(), "red".into()); //~ shallow_copy_mutation
        widget
    }

    pub fn unstyled(&self) -> Self {
        let mut widget = self.clone();
        widget.style = Style { properties: Shared::default() };
        widget.style.properties.write().insert("color".into(), "none".into());
        widget
    }
}

pub struct Board<T> {
    pub turn: u32,
    cells: Arc<spin::Mutex<Vec<T>>>,
}

impl<T> Clone for Board<T> {
    fn clone(&self) -> Self {
        Self { turn: self.turn, cells: Arc::clone(&self.cells) }
    }
}

impl<T> Board<T> {
    pub fn play(&mut self, at: usize, piece: T) {
        self.turn += 1;
        self.cells.lock()[at] = piece;
    }

    pub fn fork(&self) -> Self {
        self.clone() //~ shallow_copy_mutation
    }

    pub fn after_move(&self, at: usize, piece: T) -> Self {
        let mut next = self.clone();
        next.play(at, piece); //~ shallow_copy_mutation
        next
    }
}

pub struct Sheet {
    pub name: String,
    cells: Rc<RefCell<Vec<i64>>>,
}

impl Clone for Sheet {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), cells: Rc::new(RefCell::new(self.cells.borrow().clone())) }
    }
}

impl Sheet {
    pub fn snapshot(&self) -> Self {
        self.clone()
    }

    pub fn blanked(&self) -> Self {
        let mut sheet = self.clone();
        sheet.name.push_str(" (blank)");
        sheet.cells.borrow_mut().fill(0);
        sheet
    }
}

#[derive(Clone)]
pub struct Progress(pub String, Arc<AtomicU64>);

impl Progress {
    pub fn advance(&self) {
        self.1.fetch_add(1, Ordering::Relaxed);
    }

    pub fn checkpoint(&self) -> Progress {
        let saved = self.clone(); //~ shallow_copy_mutation
        saved
    }

    pub fn subtask(&self, name: &str) -> Progress {
        let mut subtask = self.clone();
        subtask.0 = name.to_owned();
        subtask.1.fetch_add(1, Ordering::Relaxed);
        subtask
    }
}

#[derive(Clone)]
pub struct Layer {
    pub strokes: Rc<RefCell<Vec<u32>>>,
}

#[derive(Clone)]
pub struct Drawing {
    pub zoom: f32,
    layers: Vec<Layer>,
}

impl Drawing {
    pub fn draw(&mut self, layer: usize, stroke: u32) {
        self.layers[layer].strokes.borrow_mut().push(stroke);
    }

    pub fn undo_snapshot(&self) -> Drawing {
        self.clone() //~ shallow_copy_mutation
    }
}

#[derive(Clone)]
pub struct Session {
    pub user: String,
    claims: Arc<tokio::sync::RwLock<Vec<String>>>,
}

impl Session {
    pub async fn impersonating(&self, user: &str) -> Session {
        let mut session = self.clone();
        session.user = user.to_owned();
        session.claims.write().await.clear(); //~ shallow_copy_mutation
        session
    }

    pub fn refresh_later(&self) {
        let session = self.clone();
        tokio::spawn(async move {
            session.claims.write().await.push(format!("refreshed:{}", session.user));
        });
    }
}

/// Clones share the same recorded spans.
#[derive(Clone)]
pub struct Tracer {
    pub prefix: String,
    spans: Arc<Mutex<Vec<String>>>,
}

impl Tracer {
    pub fn enter(&self, name: &str) -> Tracer {
        let mut child = self.clone();
        child.prefix = format!("{}/{name}", self.prefix);
        child.spans.locked().push(child.prefix.clone());
        child
    }
}

#[derive(Clone)]
pub struct Resolver {
    pub timeout: u64,
    cache: Arc<Mutex<HashMap<String, u32>>>,
}

impl Resolver {
    pub fn primed(&self, host: &str, address: u32) -> Resolver {
        let mut resolver = self.clone();
        resolver.timeout = 1;
        resolver.cache.locked().insert(host.to_owned(), address);
        resolver
    }
}

#[derive(Clone)]
pub struct Services {
    users: Shared<Vec<String>>,
    jobs: Shared<Vec<u32>>,
}

impl Services {
    pub fn register(&self, user: String) -> Services {
        let services = self.clone();
        services.users.write().push(user);
        services.jobs.write().push(0);
        services
    }
}
