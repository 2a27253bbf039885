//! Solves, generates and checks test corpora of two contest grid problems, Bomb man and Crafting
//! Mines. This is the library behind the `gridmill` program.
//!
//! | To | Use |
//! |---|---|
//! | read cases | [`Reader`] |
//! | solve one | [`Problem`] and its [`Solver`]s |
//! | make one, or random ones | [`Grid::build`], or [`Generator`] and [`Shape`] |
//! | solve a corpus in parallel, also with a solver of your own | [`Batch`] |
//! | find a small case on which your solver fails | [`Stress`] |
//! | time your solver against ours | [`Bench`] |

// Elsewhere there are no signals to tidy up after.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

mod cli;
mod commands;
mod draw;
mod exec;
#[path = "../generators/mod.rs"]
mod generators;
mod grid;
mod input;
mod problem;
mod results;
mod search;
mod support;
mod task;
mod testgen;

#[doc(hidden)]
pub use commands::main as cli_main;
pub use commands::{Batch, Bench, BenchResult};
pub use grid::{Cell, Grid, Point};
pub use input::parse::{ParseError, Reader};
pub use problem::{Answer, BeyondLimits, Problem, Solver};
pub use results::Record;
pub use search::{Counterexample, Stress};
pub use support::error::Error;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use testgen::try_problem_file;
pub use testgen::{Generator, Shape};
