//! Options that several commands share, so that each means the same everywhere.
//!
//! The structs have no doc comments, which clap would take for the description of the command.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use globset::Glob;
use rand::TryRng;
use rand::rngs::SysRng;

use super::command_line::CommandLine;
use super::console::Console;
use super::values;
use crate::exec::process::{Program, ResourceLimits, Runner};
use crate::generators::Size;
use crate::input::corpus::{Corpus, Filter};
use crate::problem::Problem;
use crate::results::Shard;
use crate::testgen::{Generator, Shape};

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

// What generated cases look like.
#[derive(clap::Args)]
#[command(next_help_heading = "Shape")]
pub(super) struct Shaping {
    /// A kind of grid; repeat it for several [default: all; see `gridmill list`]
    #[arg(long, value_name = "NAME", value_parser = values::family(), hide_possible_values = true)]
    #[arg(value_delimiter = ',')]
    pub(super) family: Vec<&'static str>,

    /// Exactly this width and height, even beyond the contest's limits
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub(super) size: Option<Size>,

    /// Exactly this many crates or diamonds
    #[arg(long, value_name = "N")]
    pub(super) targets: Option<usize>,

    /// The share of walls, from 0 to 1, in the families that stand on noise
    #[arg(long, value_name = "P")]
    density: Option<f64>,

    /// The same seed gives the same cases, on any machine and in every release
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<u64>,
}

impl Shaping {
    pub(super) fn shape(&self) -> Shape {
        let families = self.family.iter().map(|&name| name.to_owned()).collect();
        Shape { families, size: self.size, targets: self.targets, density: self.density }
    }

    /// A seed that was not given is printed, even with `--quiet`, since nothing else would tell.
    pub(super) fn generator(&self, problem: Problem, console: &Console) -> Result<Generator> {
        let seed = self.seed.map_or_else(|| SysRng.try_next_u32().map(u64::from), Ok)?;
        let generator = Generator::new(problem, &self.shape(), seed)?;
        if self.seed.is_none() {
            console.insist(format_args!("seed {seed}"));
        }
        Ok(generator)
    }

    /// Adds these options to a command that is to be shown.
    pub(super) fn spell(&self, seed: Option<u64>, command: &mut CommandLine) {
        command.values("family", &self.family);
        command.values("size", self.size);
        command.values("targets", self.targets);
        command.values("density", self.density);
        command.values("seed", seed);
    }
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
