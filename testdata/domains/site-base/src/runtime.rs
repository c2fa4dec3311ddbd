use std::thread;

pub fn background<F>(label: &str, work: F)
where
    F: FnOnce() + Send + 'static,
{
    let started = thread::Builder::new().name(format!("bg-{label}")).spawn(work);
    if let Err(error) = started {
        eprintln!("cannot start {label}: {error}");
    }
}

pub fn order_by_key<T, K: Ord>(rows: &mut Vec<T>, descending: bool, key: impl Fn(&T) -> K) {
    if descending {
        rows.sort_by(|a, b| key(b).cmp(&key(a)));
    } else {
        rows.sort_by_key(|row| key(row));
    }
}
