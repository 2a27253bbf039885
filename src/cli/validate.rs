//! `gridmill validate`.

use std::path::PathBuf;

use anyhow::Result;

use super::console::{BAD, BOLD, GOOD, Unit};
use super::problem_choice::ReferenceOption;
use super::reading::AnyReading;
use super::{Context, Exit, summary};
use crate::commands::validate::{Validation, Validity, ValidityCounts};
use crate::support::units::counted;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill validate data/secret
  gridmill validate --icpc --problem bomb-man < 1.in")]
pub(super) struct Args {
    /// Files, folders or archives; `-` is standard input
    #[arg(value_name = "PATH", required_unless_present = "icpc")]
    paths: Vec<PathBuf>,

    /// Act as an ICPC input validator: read standard input, and exit 42 if it is valid or else 43
    #[arg(long, conflicts_with = "paths")]
    icpc: bool,

    #[command(flatten)]
    reading: AnyReading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let format = args.reading.format(&ReferenceOption::default())?;
    let corpus = args.reading.corpus(&args.paths, &format, console)?;
    let files = corpus.inputs.len();
    let bar = console.progress(Some(files as u64), Unit::Items("files"));
    let validation = Validation {
        inputs: &corpus.inputs,
        problem: format.problem(),
        allows_compression: !args.icpc,
    };
    let ValidityCounts { valid, invalid, unreadable, cases } =
        validation.run(context.jobs(), |input, validity| {
            match validity {
                Validity::Valid { .. } => {}
                Validity::Invalid(fault) => {
                    console.finding("invalid", fault.in_file(&input.name()))
                }
                Validity::Unreadable(fault) => console.error(fault.in_file(&input.name())),
            }
            bar.inc(1);
        })?;

    console.finish();
    let with_cases = format!("valid, with {}", counted(cases, "case"));
    let counts =
        [(invalid, "invalid", BAD), (unreadable, "unreadable", BAD), (valid, &with_cases, GOOD)];
    let files = counted(files as u64, "file");
    console.say(format_args!("{BOLD}{files}{BOLD:#}: {}", summary::breakdown(counts)));
    summary::mention_passed_over(console, &corpus);
    Ok(match Exit::of(unreadable > 0, invalid > 0) {
        Exit::Success if args.icpc => Exit::IcpcValid,
        Exit::Finding if args.icpc => Exit::IcpcInvalid,
        exit => exit,
    })
}
