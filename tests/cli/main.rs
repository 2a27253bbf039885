//! The program, tried end to end as a user would. One test binary, since linking is the slow part.

mod archives;
mod faults;
mod forms;
#[cfg(unix)]
mod interrupted;
mod layouts;
#[cfg(target_os = "linux")]
mod limits;
mod long_runs;
#[cfg(unix)]
mod odd_files;
mod packing;
mod report;
mod resume;
mod shards;
mod solve;
#[cfg(unix)]
mod stored_run;
mod support;
#[cfg(unix)]
mod writes;
