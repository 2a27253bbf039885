//! Links the program at a fixed address on Linux.
//!
//! Otherwise the loader patches some 15,000 addresses at every start, which takes a quarter of a
//! short run. The price is that the program's own code is not placed at random, while its stack,
//! heap and libraries still are. Programs that use the library are not affected.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|all| all.contains("crt-static"));
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
