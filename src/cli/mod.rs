//! The command line: a file per command, and the only users of clap, indicatif and the terminal.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod audit;
mod bench;
mod command_line;
mod compare;
mod console;
mod failure;
mod generate;
mod hunt;
mod interrupt;
mod judge;
mod list;
mod manual;
mod merge;
mod options;
mod overview;
mod page;
mod pick;
mod problem_choice;
mod reading;
mod report;
mod shaping;
mod show;
mod solve;
mod stress;
mod summary;
mod validate;
pub(crate) mod values;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::support::pipeline::all_cores;
use console::Console;

/// Solve, generate, stress and judge tests of Bomb man, Crafting Mines and your own grid problems.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  gridmill solve samples --check --csv results.csv
  gridmill stress bomb-man --exec ./solution
  gridmill stress my-problem.toml --exec ./solution

Exit status: 0 if all is well, 1 for a finding such as a wrong answer, 2 for trouble."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How many cases or programs run at once [default: all cores, but 1 in bench]
    #[arg(short, long, global = true, value_name = "N", help_heading = "Everywhere")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,

    /// Print no progress, warnings or summary
    #[arg(short, long, global = true, help_heading = "Everywhere")]
    quiet: bool,
}

#[derive(Subcommand)]
// Building the options of every command would be a good part of a short run.
#[command(defer = true)]
enum Command {
    /// Solve every case in files, folders and archives
    Solve(solve::Args),
    /// Generate test files
    Gen(generate::Args),
    /// Compare solvers and programs on random cases, and shrink the first failure
    Stress(stress::Args),
    /// Search for the input on which a program or solver is slowest
    Hunt(hunt::Args),
    /// Time solvers and programs against each other
    Bench(bench::Args),
    /// Run a program on each input, and give a verdict. It is not a sandbox
    Judge(judge::Args),
    /// Check that inputs have the contest's exact format and keep to its limits
    Validate(validate::Args),
    /// Report which known mistakes a test set lets through, and which edges it lacks
    Audit(audit::Args),
    /// Write chosen cases, such as the failed or the slowest, as inputs of their own
    Pick(pick::Args),
    /// Draw a case with its best plan
    Show(show::Args),
    /// Compare two runs case by case: what differs, and what has become slower
    Compare(compare::Args),
    /// Turn the CSVs of solve, judge and bench into one HTML page
    Report(report::Args),
    /// Join the CSVs of a run's shards, in input order
    Merge(merge::Args),
    /// Describe the problems, with their solvers, families and known mistakes
    List(list::Args),
    /// Print a shell's completion script
    Completions(manual::CompletionsArgs),
    /// Write the man pages
    Man(manual::ManArgs),
}

/// What every command is given.
struct Context {
    console: Console,
    /// `--jobs`, if it was given.
    jobs: Option<usize>,
}

impl Context {
    fn jobs(&self) -> usize {
        self.jobs.unwrap_or_else(all_cores)
    }
}

/// How a command ended.
#[derive(Clone, Copy)]
enum Exit {
    Success = 0,
    Finding = 1,
    Trouble = 2,
    IcpcValid = 42,
    IcpcInvalid = 43,
}

impl Exit {
    fn of(has_trouble: bool, has_finding: bool) -> Self {
        match (has_trouble, has_finding) {
            (true, _) => Self::Trouble,
            (false, true) => Self::Finding,
            (false, false) => Self::Success,
        }
    }
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    if let Some(exit) = crate::exec::process::serve_if_asked() {
        return exit;
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    allocator::tune();
    interrupt::survive_file_size_limit();
    let cli = parse_arguments();
    let context = Context { console: Console::new(cli.quiet), jobs: cli.jobs.map(usize::from) };
    let outcome = run(cli.command, &context);
    let _no_other_ending = interrupt::ENDING.lock();
    context.console.finish();
    let exit = match outcome {
        Ok(exit) => exit,
        Err(error) if is_closed_pipe(&error) => Exit::Success,
        Err(error) => {
            context.console.fatal(format_args!("{error:#}"));
            Exit::Trouble
        }
    };
    ExitCode::from(exit as u8)
}

fn parse_arguments() -> Cli {
    let mut program = overview::with_grouped_commands(Cli::command());
    let mut matches = program.get_matches_mut();
    Cli::from_arg_matches_mut(&mut matches)
        .unwrap_or_else(|error| error.format(&mut program).exit())
}

fn run(command: Command, context: &Context) -> Result<Exit> {
    match command {
        Command::Solve(args) => solve::run(&args, context),
        Command::Gen(args) => generate::run(&args, context),
        Command::Stress(args) => stress::run(&args, context),
        Command::Hunt(args) => hunt::run(&args, context),
        Command::Bench(args) => bench::run(&args, context),
        Command::Judge(args) => judge::run(&args, context),
        Command::Validate(args) => validate::run(&args, context),
        Command::Audit(args) => audit::run(&args, context),
        Command::Pick(args) => pick::run(&args, context),
        Command::Show(args) => show::run(&args, context),
        Command::Compare(args) => compare::run(&args, context),
        Command::Report(args) => report::run(&args, context),
        Command::Merge(args) => merge::run(&args, context),
        Command::List(args) => list::run(&args),
        Command::Completions(args) => manual::completions(&args, Cli::command()),
        Command::Man(args) => manual::man(&args, Cli::command()),
    }
}

/// Whoever read our output has seen enough, which is no fault.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
