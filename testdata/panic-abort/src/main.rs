//! The profiles end this program on any panic.

use std::sync::mpsc;
use std::{io, thread};

fn main() {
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
