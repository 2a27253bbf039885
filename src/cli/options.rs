//! Options that several commands share, so that each means the same everywhere.
//!
//! The structs have no doc comments, which clap would take for the description of the command.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::command_line::CommandLine;
use super::console::Console;
use super::values;
use crate::exec::process::stack_warning;
use crate::exec::{Checker, Clock, Comparator, Program, ResourceLimits, RunDefaults, Tester};
use crate::results::Shard;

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

const USUAL_TIME_LIMIT: Duration = Duration::from_secs(2);
const USUAL_MEMORY_LIMIT: u64 = 256 << 20;

// How a program is run, and how its output is checked.
#[derive(clap::Args)]
#[command(next_help_heading = "Running programs")]
pub(super) struct Running {
    /// The time that a program may take for one file [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time_limit: Option<Duration>,

    /// The resident memory that a program may use [default: 256M]
    #[arg(long, value_name = "SIZE", value_parser = values::memory)]
    memory_limit: Option<u64>,

    /// Which time the limit applies to; most contests count CPU time
    #[arg(long, value_name = "CLOCK", default_value = "wall", value_parser = clock())]
    clock: Clock,

    /// Ignore the case of letters in outputs, as the ICPC default validator does
    #[arg(long, conflicts_with = "checker")]
    ignore_case: bool,

    /// A program that decides whether an output is right. {input}, {output}, {answer} and
    /// {feedback} become paths; if none appears, the first three are appended
    #[arg(long, value_name = "CMD")]
    checker: Option<Program>,
}

fn clock() -> impl TypedValueParser<Value = Clock> {
    PossibleValuesParser::new([Clock::Wall, Clock::Cpu].map(Clock::name))
        .map(|name| if name == Clock::Cpu.name() { Clock::Cpu } else { Clock::Wall })
}

impl Running {
    pub(super) fn limits(&self, defaults: &RunDefaults) -> ResourceLimits {
        ResourceLimits {
            time: self.time_limit.or(defaults.time_limit).unwrap_or(USUAL_TIME_LIMIT),
            memory: self.memory_limit.or(defaults.memory_limit).unwrap_or(USUAL_MEMORY_LIMIT),
            clock: self.clock,
        }
    }

    pub(super) fn checker<'a>(&'a self, defaults: &'a RunDefaults) -> Option<&'a Program> {
        self.checker.as_ref().or(defaults.checker.as_ref())
    }

    /// A tester for each of `programs`.
    pub(super) fn testers(
        &self,
        programs: &[Program],
        defaults: &RunDefaults,
        console: &Console,
    ) -> Result<Vec<Tester>> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        let comparator = match self.checker(defaults) {
            Some(checker) => {
                if self.ignore_case {
                    console.warn("--ignore-case has no effect, because the problem has a checker");
                }
                Comparator::Checker(Arc::new(Checker::new(checker.clone())?))
            }
            None if self.ignore_case => Comparator::WordsIgnoringCase,
            None => Comparator::Words,
        };
        let limits = self.limits(defaults);
        let tester = |program: &Program| Tester::new(program.clone(), limits, comparator.clone());
        let testers = programs.iter().map(tester).collect::<Result<_>>()?;
        stack_warning(limits.memory).into_iter().for_each(|warning| console.warn(warning));
        Ok(testers)
    }

    /// Each option's name, and its value as it could be typed. The limits always have a value,
    /// and the others only if they were given. A flag that is set has an empty one.
    pub(super) fn spelled(&self, defaults: &RunDefaults) -> [(&'static str, Option<String>); 5] {
        let ResourceLimits { time, memory, clock } = self.limits(defaults);
        let memory = match memory % (1 << 20) {
            0 => format!("{}M", memory >> 20),
            _ => format!("{}K", memory as f64 / 1024.0),
        };
        [
            ("time-limit", Some(humantime::format_duration(time).to_string())),
            ("memory-limit", Some(memory)),
            ("clock", (clock != Clock::default()).then(|| clock.name().to_owned())),
            ("ignore-case", self.ignore_case.then(String::new)),
            ("checker", self.checker.as_ref().map(Program::to_string)),
        ]
    }

    /// Adds these options to a command that is to be shown.
    pub(super) fn spell(&self, defaults: &RunDefaults, command: &mut CommandLine) {
        for (name, value) in self.spelled(defaults) {
            match value {
                Some(value) if value.is_empty() => command.flag(name, true),
                value => command.values(name, value),
            }
        }
    }
}
