//! Exits with 42 if the input is valid. A group's flag lowers the limit on the number of stalls.

use std::{env, io, process};

fn main() {
    let max_stalls = env::args().nth(1).map_or(1000, |flag| flag.parse().unwrap());
    let text = io::read_to_string(io::stdin()).unwrap();
    let rents: Vec<u32> = text.split_whitespace().skip(1).map(|it| it.parse().unwrap()).collect();
    assert!((1..=max_stalls).contains(&rents.len()), "too few or too many stalls");
    assert!(rents.iter().all(|&rent| rent <= 1000), "a rent is above 1000");
    let words: Vec<_> = rents.iter().map(u32::to_string).collect();
    assert!(text == format!("{}\n{}\n", rents.len(), words.join(" ")), "the format is not exact");
    process::exit(42);
}
