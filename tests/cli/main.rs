//! The program, tried end to end as a user would. One test binary, since linking is the slow part.

mod archives;
mod bench;
mod compare;
mod compression;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod contests;
mod faults;
mod forms;
mod generate;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod generators;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod grading;
mod hunt;
#[cfg(unix)]
mod interrupted;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod judge;
mod layers;
mod layouts;
#[cfg(target_os = "linux")]
mod limits;
mod long_runs;
mod manual;
#[cfg(unix)]
mod new_tests;
mod odd_files;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod own_problems;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod package_programs;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod packages;
mod packing;
mod pick;
mod ranges;
mod report;
mod resume;
mod shards;
mod show;
mod solve;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod sources;
mod stale;
#[cfg(unix)]
mod stored_run;
mod stress;
mod support;
mod tar_archives;
#[cfg(unix)]
mod variants;
mod writes;
