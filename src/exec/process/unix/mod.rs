//! Running programs on Linux and macOS.
//!
//! The code in [`supervisor`] runs in a supervisor process. [`runner`] is gridmill's side.

mod connection;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;
mod process_tree;
mod protocol;
mod runner;
mod start_failure;
mod supervisor;
mod suspension;
mod sys;

pub(super) use connection::stop_supervisors;
pub(crate) use runner::Runner;
pub(crate) use supervisor::{lowered_stack, serve_if_asked, stack_warning};
