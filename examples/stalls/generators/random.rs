//! Prints an input for a seed and a number of stalls.

use std::env;

fn main() {
    let numbers: Vec<u64> = env::args().skip(1).map(|word| word.parse().unwrap()).collect();
    let mut state = numbers[0];
    let stalls = numbers[1];
    let mut rent = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((state >> 33) % 1001).to_string()
    };
    println!("{stalls}\n{}", (0..stalls).map(|_| rent()).collect::<Vec<_>>().join(" "));
}
