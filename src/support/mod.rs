//! What any program could need: threads, files, memory, units and errors. It knows no grid.

pub(crate) mod bounds;
pub(crate) mod cpu_clock;
pub(crate) mod deadline;
pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod glob;
pub(crate) mod memory;
pub(crate) mod order;
pub(crate) mod pipeline;
pub(crate) mod stats;
pub(crate) mod units;
