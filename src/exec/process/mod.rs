//! Runs someone else's program under limits. It is not a sandbox.
//!
//! ```text
//! gridmill ── a socket each ── supervisor ── program ── whatever that starts
//!     └─────────── pipes for its output ────────┘
//! ```
//!
//! A supervisor is this executable started afresh. It runs one program at a time and is kept for
//! the next. Standing in between, it settles three things:
//!
//! - Linux starts a child's peak memory from its parent's, and a supervisor never holds any data.
//! - Every process below a supervisor belongs to one run, so all can be measured and killed.
//! - However gridmill ends, the socket closes, and the supervisor kills what it was running.

#[cfg_attr(not(any(target_os = "linux", target_os = "macos")), allow(dead_code))]
mod execution;
mod program;
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod unix;
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod unsupported;

pub(crate) use execution::{ExitReason, ResourceLimits, Run};
pub(crate) use program::Program;
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub(crate) use unix::{Runner, serve_if_asked, stop_all};
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub(crate) use unsupported::{Runner, serve_if_asked, stop_all};
