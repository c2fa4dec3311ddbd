//! The speed baseline: read and parse every Rust file under a folder with syn, and do nothing else.
use rayon::prelude::*;

fn main() {
    let root = std::env::args().nth(1).expect("usage: floor FOLDER");
    let files: Vec<_> = walkdir::WalkDir::new(root)
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|ext| ext == "rs"))
        .collect();
    rayon::ThreadPoolBuilder::new().stack_size(64 << 20).build_global().unwrap();
    let parsed = files.par_iter().filter(|entry| {
        let ok =
            std::fs::read_to_string(entry.path()).is_ok_and(|text| syn::parse_file(&text).is_ok());
        proc_macro2::extra::invalidate_current_thread_spans();
        ok
    });
    println!("parsed {} of {}", parsed.count(), files.len());
}
