//! The only way to write a file, so that no command destroys what is not its own.
//!
//! A writer asks an [`OutputGuard`] for an [`Output`], and says which [`OutputKind`] it is. Only
//! an `Output` can open a file for writing. The guard refuses a path if
//!
//! - this run reads or executes that file,
//! - this run already writes something else there,
//! - another run is still writing it, or
//! - it holds something other than an earlier output of the same kind.

mod draft;
mod file;
mod guard;
mod kind;
mod live;

pub(crate) use file::{AtomicFile, Output};
pub(crate) use guard::{GrowingCsv, OutputGuard, SavedTest};
pub(crate) use kind::OutputKind;
pub(crate) use live::LiveOutput;
