//! Solves, generates and checks test corpora of two contest grid problems.

mod cli;
mod output;
mod process;
mod record;
mod report;
mod units;

#[doc(hidden)]
pub use cli::main as cli_main;
