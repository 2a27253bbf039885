//! The command line: a file per command, and the only users of clap, indicatif and the terminal.

mod console;
mod report;

use std::io;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use console::Console;

/// Solve, generate, stress and judge test corpora of Bomb man and Crafting Mines.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How many threads work at once [default: all cores]
    #[arg(short, long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Print no progress, warnings or summary
    #[arg(short, long, global = true)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Report(report::Args),
}

/// What every command is given.
struct Context {
    console: Console,
    /// `--jobs`, if it was given.
    jobs: Option<NonZeroUsize>,
}

/// How a command ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Success = 0,
    Finding = 1,
    Trouble = 2,
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    if let Some(exit) = crate::process::serve_if_asked() {
        return exit;
    }
    let cli = Cli::parse();
    let context = Context { console: Console::new(cli.quiet), jobs: cli.jobs };
    let outcome = run(cli.command, &context);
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

fn run(command: Command, context: &Context) -> Result<Exit> {
    match command {
        Command::Report(args) => report::run(&args, context),
    }
}

/// Whoever read our output has seen enough, which is no fault.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
