//! Random grids: seeding, terrain, and the families that every problem has. It knows no problem.
//!
//! A seed must give the same bytes on every machine and in every release. So nothing here uses
//! floating point or a library's range sampling, and a released family never changes, not even in
//! the order of its draws. Golden hashes in the tests hold it to that.

mod builder;
mod corridor;
mod family;
mod fence;
mod maze;
mod rng;
mod shared;
mod terrain;

pub(crate) use builder::GridBuilder;
pub(crate) use corridor::{corridor, corridor_guarantee, longest_corridor};
pub(crate) use family::{Catalogue, Family, NEVER, Sizing, SuiteFile};
pub(crate) use fence::Fence;
pub(crate) use maze::{maze, maze_cells};
pub(crate) use rng::{Probability, StableRng};
pub(crate) use shared::SHARED_FAMILIES;
