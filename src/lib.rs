//! Solves, generates and checks test corpora of two contest grid problems, Bomb man and Crafting
//! Mines. This is the library behind the `gridmill` program.
//!
//! | To | Use |
//! |---|---|
//! | read cases | [`Reader`] |
//! | solve one | [`Problem`] and its [`Solver`]s |
//! | solve a corpus in parallel, also with a solver of your own | [`Batch`] |

mod cli;
mod error;
mod grid;
mod memory;
mod output;
mod parse;
mod problem;
mod problems;
mod process;
mod record;
mod report;
mod units;

#[doc(hidden)]
pub use cli::main as cli_main;
pub use error::Error;
pub use grid::{Cell, Grid, Point};
pub use parse::{ParseError, Reader};
pub use problem::{Answer, BeyondLimits, Solver};
pub use problems::Problem;
