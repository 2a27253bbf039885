//! Running programs on Linux and macOS.
//!
//! The code in [`supervisor`] runs in a supervisor process. [`runner`] is gridmill's side.

mod attempt;
mod capture;
mod machine_lock;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;
mod protocol;
mod runner;
mod start_failure;
mod supervisor;
mod supervisor_handle;
mod suspension;
mod sys;

pub(crate) use runner::Runner;
pub(crate) use supervisor::{serve_if_asked, stack_warning};
pub(super) use supervisor_handle::stop_supervisors;
