//! Runs someone else's program under limits. It is not a sandbox.
//!
//! ```text
//! gridmill ── a socket each ── supervisor ── program ── whatever that starts
//!     └─────────── pipes for its output ────────┘
//! ```
//!
//! A supervisor is a fresh copy of this executable. It runs one program at a time and is reused
//! for the next run. Putting it between gridmill and the program solves three problems:
//!
//! - On Linux a child's peak memory starts at its parent's. A supervisor holds no data, so the
//!   peak that is measured is the program's own.
//! - Every process below a supervisor belongs to one run, so all can be measured and killed.
//! - However gridmill ends, the socket closes, and the supervisor kills what it was running.

#![cfg_attr(not(any(target_os = "linux", target_os = "macos")), allow(dead_code))]

mod execution;
mod scratch;
mod slots;
#[cfg_attr(any(target_os = "linux", target_os = "macos"), path = "unix/mod.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "macos")), path = "unsupported.rs")]
mod system;
mod work_folder;

pub(crate) use execution::{Clock, Crash, Execution, ExitReason, MemoryCause, ResourceLimits};
pub(crate) use scratch::ScratchFolder;
pub(super) use scratch::private_folder;
pub(crate) use slots::limit_running_programs;
pub(super) use system::{Runner, lowered_stack};
pub(crate) use system::{serve_if_asked, stack_warning};
pub(super) use work_folder::WorkFolders;

/// Kills every running program with its descendants, and removes their temporary files.
/// Current and later runs fail.
pub(crate) fn stop_all() {
    system::stop_supervisors();
    scratch::remove_all();
}
