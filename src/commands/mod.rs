//! The commands. Each has a file or a folder with its arguments, its work and its summary.

mod audit;
mod bench;
mod compare;
mod generate;
mod hunt;
mod judge;
mod list;
mod manual;
pub(crate) mod merge;
mod pick;
mod report;
mod show;
mod solve;
mod stress;
mod validate;

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::cli::{Context, Exit};
pub use bench::{Bench, BenchResult};
pub use solve::Batch;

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
    /// Search for an input that a program or solver fails, and shrink it to a small test
    Stress(stress::Args),
    /// Search for the input on which a program or solver is slowest
    Hunt(hunt::Args),
    /// Time solvers and programs against each other
    Bench(bench::Args),
    /// Run a program on each input, and give a verdict. It is not a sandbox
    Judge(judge::Args),
    /// Check that inputs have the contest's exact format and keep to its limits
    Validate(validate::Args),
    /// Report which known mistakes a test set misses, and which edge cases it lacks
    Audit(audit::Args),
    /// Write chosen cases, such as the failed or the slowest, as inputs of their own
    Pick(pick::Args),
    /// Draw a case with its best route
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

impl Command {
    /// Whether a run that writes to standard output does nothing else: it checks nothing, and
    /// writes no file. Only such a run may end with 0 when the pipe is closed, as `head` does.
    fn only_prints(&self) -> bool {
        match self {
            Self::Solve(args) => args.only_prints(),
            Self::Gen(_) | Self::Pick(_) | Self::Show(_) | Self::Report(_) => true,
            Self::Completions(_) | Self::Man(_) => true,
            _ => false,
        }
    }
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    if let Some(exit) = crate::exec::process::serve_if_asked() {
        return exit;
    }

    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    crate::cli::allocator::tune();
    let cli = parse_arguments();
    let context = Context::new(cli.quiet, cli.jobs.map(usize::from));
    let only_prints = cli.command.only_prints();
    context.finish(run(cli.command, &context), only_prints)
}

fn parse_arguments() -> Cli {
    let mut program = with_grouped_commands(Cli::command());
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
        Command::List(args) => list::run(&args, context),
        Command::Completions(args) => manual::completions(&args, Cli::command()),
        Command::Man(args) => manual::man(&args, Cli::command(), context),
    }
}

/// Every command, under the job that it is for.
const JOBS: [(&str, &[&str]); 5] = [
    ("Solve", &["solve", "merge", "show"]),
    ("Make and check tests", &["gen", "pick", "validate", "audit"]),
    ("Test programs", &["judge", "stress", "hunt"]),
    ("Compare speed and results", &["bench", "compare", "report"]),
    ("Look things up", &["list", "completions", "man"]),
];

/// `program`, with its commands grouped by job in its help. clap can only put them in one list.
fn with_grouped_commands(program: clap::Command) -> clap::Command {
    let heading = program.get_styles().get_header();
    let literal = program.get_styles().get_literal();
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (job, names) in JOBS {
        let _ = writeln!(template, "\n{heading}{job}:{heading:#}");
        for &name in names {
            let about = program.find_subcommand(name).and_then(clap::Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:12}{literal:#} {about}");
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    program.help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_one_job() {
        let program = Cli::command();
        let mut commands: Vec<_> = program.get_subcommands().map(clap::Command::get_name).collect();
        let mut listed: Vec<_> = JOBS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        commands.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, commands);
    }
}
