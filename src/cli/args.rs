//! The options that several commands share, so that each means the same everywhere, and command
//! lines for the user to run.
//!
//! The structs of options have no doc comments, which clap would take for the command's
//! description.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::TypedValueParser;
use rand::TryRng;
use rand::rngs::SysRng;

use super::console::Console;
use super::values::{self, ProblemParser};
use crate::exec::{
    Clock, Comparison, LetterCase, Program, ResourceLimits, Tool, ToolRole, WordRules,
};
use crate::grid::Size;
use crate::problem::Problem;
use crate::results::Shard;
use crate::support::bounds::Bounds;
use crate::support::glob::Glob;
use crate::task::{Task, TaskSource};
use crate::testgen::Shape;

/// Options that go on top of what the problem itself says.
pub(crate) trait TaskOptions {
    fn apply(&self, task: &mut Task, console: &Console) -> Result<()>;

    /// Whether they say what an input is, so that it need not be one of a built-in problem.
    fn define_inputs(&self) -> bool {
        false
    }
}

// Where a run's rows go, and which of them it does.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Results")]
pub(crate) struct ResultArgs {
    /// Write the results as CSV; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pub(crate) csv: Option<PathBuf>,

    /// Split the corpus into N balanced parts, and do only part I, counting from 1, as in 2/8.
    /// `gridmill merge` joins the parts' CSVs
    #[arg(long, value_name = "I/N")]
    pub(crate) shard: Option<Shard>,

    /// Bring the CSV up to date: finish an interrupted run, and redo only the rows whose files have
    /// changed
    #[arg(long, requires = "csv")]
    pub(crate) resume: bool,
}

// How a program is run, and how its output is checked.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Running programs")]
pub(crate) struct ProgramArgs {
    /// How long a program may run on one input, such as 500ms [default: the problem's limit, or 2s]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time_limit: Option<Duration>,

    /// How much resident memory a program may use [default: the problem's limit, or 256M]
    #[arg(long, value_name = "SIZE", value_parser = values::memory)]
    memory_limit: Option<u64>,

    /// Whether the time limit counts wall time or CPU time; most contests count CPU time
    /// [default: wall; cpu in a package]
    #[arg(long, value_name = "CLOCK", value_parser = values::clock())]
    clock: Option<Clock>,

    /// Ignore the case of letters in outputs, as the ICPC default validator does
    #[arg(long, conflicts_with = "checker")]
    ignore_case: bool,

    /// Accept a number whose absolute or relative error is at most EPS, such as 1e-6
    #[arg(long, value_name = "EPS", value_parser = values::tolerance, conflicts_with = "checker")]
    float_tolerance: Option<f64>,

    /// A program that decides whether an output is right. In CMD, {input}, {output}, {answer} and
    /// {feedback} become paths. If CMD has none of them, {input} {output} {answer} is appended
    #[arg(long, value_name = "CMD")]
    checker: Option<Program>,
}

impl TaskOptions for ProgramArgs {
    fn apply(&self, task: &mut Task, console: &Console) -> Result<()> {
        let limits = &mut task.stated_limits;
        limits.time = self.time_limit.unwrap_or(limits.time);
        limits.memory = self.memory_limit.unwrap_or(limits.memory);
        limits.clock = self.clock.unwrap_or(limits.clock);
        task.derived_time.take_if(|_| self.time_limit.is_some());
        if self.float_tolerance.is_some() {
            task.comparison =
                Comparison::Words(WordRules::default().with_tolerance(self.float_tolerance));
        }
        if let Some(checker) = &self.checker {
            task.set_checker(Tool::new(ToolRole::Checker, checker.clone()));
        }
        match &mut task.comparison {
            _ if !self.ignore_case => {}
            Comparison::Words(rules) => rules.letter_case = LetterCase::Ignored,
            Comparison::Checker(_) => {
                console.warn("--ignore-case has no effect, because the problem has a checker")
            }
        }
        Ok(())
    }
}

impl ProgramArgs {
    /// Each option's name, and its value as it could be typed. The limits have a value once it is
    /// known, and the others only if they were given. A flag that is set has an empty one.
    pub(crate) fn as_typed(&self, task: &Task) -> Vec<(&'static str, Option<String>)> {
        let ResourceLimits { time, memory, clock } = task.limits();
        let memory = match memory % (1 << 20) {
            0 => format!("{}M", memory >> 20),
            _ => format!("{}K", memory as f64 / 1024.0),
        };
        let time = humantime::format_duration(time);
        let has_clock = clock != Clock::default() || task.foreign_format.is_some();
        vec![
            ("time-limit", (!task.is_time_open()).then(|| time.to_string())),
            ("memory-limit", Some(memory)),
            ("clock", has_clock.then(|| clock.name().to_owned())),
            ("ignore-case", self.ignore_case.then(String::new)),
            ("float-tolerance", self.float_tolerance.map(|tolerance| format!("{tolerance:e}"))),
            ("checker", self.checker.as_ref().map(Program::to_string)),
        ]
    }

    /// Adds these options to a command that is to be shown.
    pub(crate) fn push_args(&self, task: &Task, command: &mut CommandLine) {
        for (name, value) in self.as_typed(task) {
            let is_of_problem = match name {
                "time-limit" => self.time_limit.is_none(),
                "memory-limit" => self.memory_limit.is_none(),
                "clock" => self.clock.is_none(),
                _ => false,
            };
            match value {
                // A package gives the same limits again.
                _ if is_of_problem && task.foreign_format.is_some() => {}
                Some(value) if value.is_empty() => command.flag(name, true),
                value => command.values(name, value),
            }
        }
    }
}

// The programs that make tests of a problem of the user's own.
#[derive(clap::Args)]
#[command(next_help_heading = "Own problems")]
pub(crate) struct ToolArgs {
    /// A program that prints one input, as in 'gen.py {seed} {size}'. {seed} and {size} become
    /// numbers. If CMD has no {seed}, the seed is its last argument
    #[arg(long, value_name = "CMD")]
    pub(crate) generator: Option<Program>,

    #[command(flatten)]
    pub(crate) reference_args: ReferenceArgs,

    #[command(flatten)]
    pub(crate) validator_args: ValidatorArgs,
}

impl TaskOptions for ToolArgs {
    fn apply(&self, task: &mut Task, console: &Console) -> Result<()> {
        if let Some(generator) = &self.generator {
            task.generator = Some(Tool::new(ToolRole::Generator, generator.clone()));
            if task.given().is_none() {
                task.name = "generated".to_owned();
            }
        }
        self.reference_args.apply(task, console)?;
        self.validator_args.apply(task, console)
    }

    fn define_inputs(&self) -> bool {
        self.generator.is_some()
    }
}

impl ToolArgs {
    /// Adds these options to a command that is to be shown. One that `reads_files` needs no
    /// generator.
    pub(crate) fn push_args(&self, reads_files: bool, command: &mut CommandLine) {
        command.values("generator", self.generator.iter().filter(|_| !reads_files));
        command.values("reference", &self.reference_args.reference);
        command.values("validator", &self.validator_args.validator);
    }
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Own problems")]
pub(crate) struct ReferenceArgs {
    /// A program that prints the right output, such as a brute force. It replaces the problem's own
    /// reference
    #[arg(long, value_name = "CMD")]
    pub(crate) reference: Option<Program>,
}

impl TaskOptions for ReferenceArgs {
    fn apply(&self, task: &mut Task, _: &Console) -> Result<()> {
        if let Some(reference) = &self.reference {
            ensure!(
                !task.format.is_solvable(),
                "--reference is for other problems; gridmill solves the built-in problems itself"
            );
            task.reference = Some(Tool::new(ToolRole::Reference, task.solution(reference)));
        }
        Ok(())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Own problems")]
pub(crate) struct ValidatorArgs {
    /// A program that reads an input, and exits with 0 or 42 if it is valid. It replaces the
    /// problem's own validator
    #[arg(long, value_name = "CMD")]
    pub(crate) validator: Option<Program>,
}

impl TaskOptions for ValidatorArgs {
    fn apply(&self, task: &mut Task, _: &Console) -> Result<()> {
        self.validator.iter().for_each(|validator| task.set_validator(validator.clone()));
        Ok(())
    }

    fn define_inputs(&self) -> bool {
        self.validator.is_some()
    }
}

// What generated cases look like.
#[derive(clap::Args)]
#[command(next_help_heading = "Shape")]
pub(crate) struct ShapeArgs {
    /// A kind of grid, such as maze; repeat it for several. `gridmill list` describes them
    /// [default: all but far-diamonds and h-tree]
    #[arg(long, value_name = "NAME", value_parser = values::family(), hide_possible_values = true)]
    #[arg(value_delimiter = ',')]
    pub(crate) family: Vec<&'static str>,

    /// The grid's width and height, or a range such as 5x5..20x20; it may exceed the contest's
    /// limits. With a generator, give a number or a range for {size}, by default 1..100
    #[arg(long, value_name = "WxH", value_parser = values::sizes)]
    pub(crate) size: Option<Bounds<Size>>,

    /// The number of crates or diamonds, or a range such as 1..8
    #[arg(long, value_name = "N", value_parser = values::counts)]
    pub(crate) targets: Option<Bounds<usize>>,

    /// The share of cells that are walls, from 0 to 1, in families with random walls such as noise
    #[arg(long, value_name = "P")]
    density: Option<f64>,

    /// The same seed gives the same cases, on any machine and in every release
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,
}

impl ShapeArgs {
    pub(crate) fn shape(&self) -> Shape {
        let families = self.family.iter().map(|&name| name.to_owned()).collect();
        Shape { families, size: self.size, targets: self.targets, density: self.density }
    }

    /// The seed that was given, or else a random one.
    pub(crate) fn seed(&self) -> Result<u64> {
        Ok(self.seed.map_or_else(|| SysRng.try_next_u32().map(u64::from), Ok)?)
    }

    /// Prints a `seed` that was not given, even with `--quiet`, since nothing else would tell it.
    pub(crate) fn mention_seed(&self, seed: u64, console: &Console) {
        if self.seed.is_none() {
            console.print_always(format_args!("seed {seed}"));
        }
    }

    /// Adds these options to a command that is to be shown to the user.
    pub(crate) fn push_args(&self, task: &Task, seed: Option<u64>, command: &mut CommandLine) {
        command.values("family", &self.family);
        match task.generator {
            Some(_) => command.values("size", self.size.map(|sizes| sizes.map(|size| size.width))),
            None => command.values("size", self.size),
        }
        command.values("targets", self.targets);
        command.values("density", self.density);
        command.values("seed", seed);
    }
}

// For the commands that need a solver, and so take only the built-in problems.
#[derive(clap::Args)]
#[command(next_help_heading = "Finding cases")]
pub(crate) struct InputArgs {
    /// Read every file as this problem, instead of guessing the problem from the file's header
    #[arg(long, value_name = "NAME", value_parser = ProblemParser.try_map(values::built_in))]
    pub(crate) problem: Option<Problem>,

    #[command(flatten)]
    pub(crate) patterns: Patterns,
}

// For the commands that take a user's own problem too.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Finding cases")]
pub(crate) struct TaskInputArgs {
    /// Read every file as this problem, instead of guessing the problem from the file's header.
    /// NAME may also be a problem file, such as ghost.toml
    #[arg(long, value_name = "NAME", value_parser = ProblemParser)]
    pub(crate) problem: Option<TaskSource>,

    #[command(flatten)]
    pub(crate) patterns: Patterns,
}

#[derive(clap::Args, Clone, Default)]
pub(crate) struct Patterns {
    /// In folders and archives, take only the files that match, such as '*.in' or secret
    #[arg(long, value_name = "GLOB")]
    pub(crate) include: Vec<Glob>,

    /// In folders and archives, leave out the files that match
    #[arg(long, value_name = "GLOB")]
    pub(crate) exclude: Vec<Glob>,
}

/// A command line for the user to run, which displays quoted for a shell.
pub(crate) struct CommandLine(Vec<String>);

impl CommandLine {
    /// `gridmill`, the `command`, and its `problem` if it has one.
    pub(crate) fn new(command: &str, problem: Option<String>) -> Self {
        Self(["gridmill".to_owned(), command.to_owned()].into_iter().chain(problem).collect())
    }

    /// Adds `--name value` for each of `values`.
    pub(crate) fn values(&mut self, name: &str, values: impl IntoIterator<Item: fmt::Display>) {
        for value in values {
            self.0.extend([format!("--{name}"), value.to_string()]);
        }
    }

    /// Adds `--name path`, in such a way that the path is not taken for an option.
    pub(crate) fn path(&mut self, name: &str, path: &str) {
        let prefix = if path.starts_with('-') { "./" } else { "" };
        self.values(name, [format!("{prefix}{path}")]);
    }

    pub(crate) fn flag(&mut self, name: &str, is_set: bool) {
        self.0.extend(is_set.then(|| format!("--{name}")));
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Only a NUL cannot be quoted, and no argument holds one.
        f.write_str(&shlex::try_join(self.0.iter().map(String::as_str)).unwrap_or_default())
    }
}
