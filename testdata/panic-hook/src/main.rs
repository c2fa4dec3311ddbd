//! The hook ends this program on any panic. It says nothing about the other crates of the workspace.

use std::sync::mpsc;
use std::{io, panic, process, thread};

fn main() {
    panic::set_hook(Box::new(|info| {
        eprintln!("{info}");
        process::exit(1);
    }));
    let (lines, inbox) = mpsc::channel::<String>();
    thread::spawn(move || {
        for line in inbox {
            println!("{}", line.parse::<u32>().unwrap());
        }
    });
    for line in io::stdin().lines().map_while(Result::ok) {
        let _ = lines.send(line);
    }
}
