use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

type Shared<T> = Arc<parking_lot::RwLock<T>>;
#[derive(Clone)]
pub struct Request { pub url: String, headers: Shared<Vec<String>> }
impl Request {
    fn add(&self, h: &str) { self.headers.write().push(h.into()) }
    fn add_auth(&self) { self.add("auth") }
    pub fn redirected(&self, url: &str) -> Self {
        let mut next = self.clone();
        next.url = url.into();
        next.add_auth(); //~ shallow_copy_mutation
        next
    }
    // ok: handle replaced first
    pub fn anonymous(&self) -> Self {
        let mut next = self.clone();
        next.headers = Arc::new(parking_lot::RwLock::new(self.headers.read().clone()));
        next.headers.write().retain(|h| h != "auth");
        next
    }
    // ok: only a plain field changes
    pub fn at(&self, url: &str) -> Self { let mut next = self.clone(); next.url = url.into(); next }
    // ok: made for a thread
    pub fn sign_in_background(&self) -> std::thread::JoinHandle<()> {
        let mut me = self.clone();
        me.url.push('/');
        std::thread::spawn(move || me.add(&me.url))
    }
}
#[derive(Clone)]
pub enum Value { Int(i64), List(Rc<RefCell<Vec<i64>>>) }
impl Value {
    pub fn push(&self, n: i64) { if let Value::List(l) = self { l.borrow_mut().push(n) } }
    pub fn deep_copy(&self) -> Value {
        self.clone() //~ shallow_copy_mutation
    }
    // ok: the shared variant is rebuilt
    pub fn snapshot(&self) -> Value {
        match self {
            Value::List(l) => Value::List(Rc::new(RefCell::new(l.borrow().clone()))),
            Value::Int(_) => self.clone(),
        }
    }
}
pub trait Rewind { fn checkpoint(&self) -> Self; }
#[derive(Clone)]
pub struct Cursor(pub String, Arc<AtomicU64>);
impl Cursor { pub fn advance(&self) { self.1.fetch_add(1, Ordering::SeqCst); } }
impl Rewind for Cursor {
    fn checkpoint(&self) -> Self {
        Clone::clone(self) //~ shallow_copy_mutation
    }
}
pub struct Scope { pub depth: u32, vars: Rc<RefCell<HashMap<String, i64>>> }
impl Clone for Scope {
    fn clone(&self) -> Self { Scope { depth: self.depth, vars: Rc::clone(&self.vars) } }
}
impl Scope {
    pub fn fork(&self) -> Scope {
        Scope { depth: self.depth + 1, ..self.clone() } //~ shallow_copy_mutation
    }
}
pub fn variants(base: &Scope) -> Vec<Scope> {
    (0..3).map(|n| {
        let mut s = base.clone();
        s.depth = n;
        s.vars.borrow_mut().insert("n".into(), n.into()); //~ shallow_copy_mutation
        s
    }).collect()
}
#[derive(Clone)]
pub struct Style { pub size: u8, classes: Arc<Mutex<Vec<String>>> }
#[derive(Clone)]
pub struct Widget { pub id: u32, style: Style }
pub async fn unstyled(w: &Widget) -> Widget {
    let mut copy = w.to_owned();
    copy.id += 1;
    copy.style.classes.lock().unwrap().clear(); //~ shallow_copy_mutation
    copy
}
pub fn heading(theme: Option<&Style>) -> Option<Style> {
    let Some(base) = theme else { return None };
    let mut s = Style::clone(base);
    s.size = 30;
    *s.classes.lock().unwrap() = vec!["h1".into()]; //~ shallow_copy_mutation
    Some(s)
}
pub struct Board { pub turn: u8, cells: Rc<RefCell<Vec<u8>>> }
impl Clone for Board {
    fn clone(&self) -> Self { Board { turn: self.turn, cells: Rc::new(RefCell::new(self.cells.borrow().to_vec())) } }
}
// ok: Clone is deep
pub fn after(b: &Board) -> Board { let mut n = b.clone(); n.turn += 1; n.cells.borrow_mut().push(1); n }
#[derive(Clone)]
pub struct Doc { pub rev: u32, lines: Arc<Vec<String>> }
// ok: copy on write
pub fn fork_doc(d: &Doc) -> Doc { let mut n = d.clone(); n.rev += 1; Arc::make_mut(&mut n.lines).clear(); n }
/// Clones share the same journal.
#[derive(Clone)]
pub struct Logger { pub target: String, journal: Arc<Mutex<Vec<String>>> }
// ok: says that clones share
pub fn open_child(l: &Logger) -> Logger {
    let mut c = l.clone();
    c.target.push('.');
    c.journal.lock().unwrap().push("opened".into());
    c
}
#[derive(Clone)]
pub struct Bus(Arc<Mutex<Vec<u8>>>);
// ok: all handles
pub fn join_bus(b: &Bus) -> Bus { let c = b.clone(); c.0.lock().unwrap().push(1); c }
