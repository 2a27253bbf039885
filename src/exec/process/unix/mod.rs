//! Linux and macOS. All under [`supervisor`] runs in a supervisor; [`runner`] is gridmill's side.

mod capture;
mod link;
mod machine_lock;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;
mod runner;
mod supervisor;
mod sys;
mod wire;

pub(crate) use link::stop_all;
pub(crate) use runner::Runner;
pub(crate) use supervisor::serve_if_asked;
