//! Options that several commands share, so that each means the same everywhere.
//!
//! The structs have no doc comments, which clap would take for the description of the command.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use globset::Glob;

use super::console::Console;
use super::values;
use crate::exec::process::{Program, ResourceLimits, Runner};
use crate::input::corpus::{Corpus, Filter};
use crate::problem::Problem;
use crate::results::Shard;

// How to find and read cases.
#[derive(clap::Args)]
#[command(next_help_heading = "Finding cases")]
pub(super) struct Reading {
    /// Read every file as this problem, instead of recognising it
    #[arg(long, value_name = "NAME", value_parser = values::problem())]
    pub(super) problem: Option<Problem>,

    /// In folders and archives, take only the files that match
    #[arg(long, value_name = "GLOB")]
    include: Vec<Glob>,

    /// In folders and archives, leave out the files that match
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<Glob>,
}

impl Reading {
    /// The inputs in `paths`, of which there is at least one. No path means standard input.
    pub(super) fn corpus(&self, paths: &[PathBuf], console: &Console) -> Result<Corpus> {
        let stdin = [PathBuf::from("-")];
        if paths.is_empty() && io::stdin().is_terminal() {
            console.say("reading standard input; end it with Ctrl-D, or give a PATH");
        }
        let filter = Filter::new(&self.include, &self.exclude)?;
        let corpus = Corpus::find(if paths.is_empty() { &stdin } else { paths }, &filter);
        corpus.ensure_inputs()?;
        Ok(corpus)
    }
}

// Where a run's rows go, and which of them it does.
#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub(super) struct Recording {
    /// Write the results as CSV; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pub(super) csv: Option<PathBuf>,

    /// Do only the Ith of N balanced parts of the corpus, counting from 1
    #[arg(long, value_name = "I/N")]
    pub(super) shard: Option<Shard>,

    /// Go on from the rows that an interrupted run left in the CSV
    #[arg(long, requires = "csv")]
    pub(super) resume: bool,
}

// What an outside program may use.
#[derive(clap::Args)]
#[command(next_help_heading = "Running programs")]
pub(super) struct Running {
    /// The wall time that a program may take for one file
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = values::time)]
    pub(super) time_limit: Duration,

    /// The memory that a program may touch
    #[arg(long, value_name = "SIZE", default_value = "256M", value_parser = values::memory)]
    pub(super) memory_limit: u64,
}

impl Running {
    /// A runner for each of `programs`.
    pub(super) fn runners(&self, programs: &[Program], console: &Console) -> Result<Vec<Runner>> {
        let limits = ResourceLimits { time: self.time_limit, memory: self.memory_limit };
        let runners = programs.iter().map(|program| Runner::new(program.clone(), limits));
        let runners = runners.collect::<Result<Vec<_>>>()?;
        runners
            .first()
            .and_then(Runner::warning)
            .into_iter()
            .for_each(|warning| console.warn(warning));
        Ok(runners)
    }

    /// Each option's name, and its value as it could be typed.
    pub(super) fn spelled(&self) -> [(&'static str, String); 2] {
        let memory = match self.memory_limit % (1 << 20) {
            0 => format!("{}M", self.memory_limit >> 20),
            _ => format!("{}K", self.memory_limit as f64 / 1024.0),
        };
        let time = humantime::format_duration(self.time_limit).to_string();
        [("time-limit", time), ("memory-limit", memory)]
    }
}
