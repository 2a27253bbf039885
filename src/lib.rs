//! Solves, generates and checks test corpora of two contest grid problems, Bomb man and Crafting
//! Mines. This is the library behind the `gridmill` program.
//!
//! | To | Use |
//! |---|---|
//! | read cases | [`Reader`] |
//! | solve one | [`Problem`] and its [`Solver`]s |
//! | make random ones | [`Generator`] and [`Shape`] |
//! | solve a corpus in parallel, also with a solver of your own | [`Batch`] |

// Elsewhere there are no signals to tidy up after.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

mod audit;
mod batch;
mod bench;
mod cli;
mod contestant;
mod corpus;
mod draw;
mod error;
mod generate;
#[path = "../generators/mod.rs"]
mod generators;
mod grid;
mod judge;
mod memory;
mod output;
mod parse;
mod pipeline;
mod problem;
mod problems;
mod process;
mod record;
mod report;
mod run;
mod stress;
mod sync;
mod units;
mod verdict;

pub use batch::Batch;
#[doc(hidden)]
pub use cli::main as cli_main;
pub use error::Error;
pub use generate::{Generator, Shape};
pub use grid::{Cell, Grid, Point};
pub use parse::{ParseError, Reader};
pub use problem::{Answer, BeyondLimits, Solver};
pub use problems::Problem;
pub use record::Record;
