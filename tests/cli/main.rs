//! The program, tried end to end as a user would. One test binary, since linking is the slow part.

mod bench;
mod generate;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod judge;
mod manual;
mod report;
mod show;
mod solve;
mod stress;
mod support;
