//! Other people's programs: [`process`] runs one under limits, and [`verdict`] rules on the run.

pub(crate) mod contestant;
pub(crate) mod process;
pub(crate) mod verdict;
