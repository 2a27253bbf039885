//! What lets a run be divided, interrupted, resumed and put together again.

mod fingerprint;
mod merge;
mod result_file;
mod resume;
mod run_file;
mod shard;

pub(crate) use merge::merge;
pub(crate) use result_file::{Request, ResultFile, Run};
pub(crate) use shard::{Selection, Shard};
