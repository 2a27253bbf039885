//! Linux and macOS. All under [`supervisor`] runs in a supervisor; [`runner`] is gridmill's side.

mod capture;
mod machine_lock;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;
mod protocol;
mod runner;
mod supervisor;
mod supervisor_handle;
mod sys;

pub(crate) use runner::Runner;
pub(crate) use supervisor::serve_if_asked;
pub(crate) use supervisor_handle::stop_all;
