//! `gridmill validate`.

use std::path::PathBuf;

use anyhow::Result;

use super::console::{BAD, BOLD, GOOD, Unit};
use super::options::Reading;
use super::{Context, Exit, summary};
use crate::input::parse::{Diagnostic, Validity, validate};
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::counted;

const WINDOW: usize = 1 << 14;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill validate data/secret
  gridmill validate --icpc --problem bomb-man < 1.in")]
pub(super) struct Args {
    /// Files, folders, .gz or .zip; `-` is standard input
    #[arg(value_name = "PATH", required_unless_present = "icpc")]
    paths: Vec<PathBuf>,

    /// Act as an ICPC input validator: read standard input, and exit 42 if it is valid or else 43
    #[arg(long, conflicts_with = "paths")]
    icpc: bool,

    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let corpus = args.reading.corpus(&args.paths, console)?;
    let files = corpus.inputs.len();
    let bar = console.progress(Some(files as u64), Unit::Items("files"));
    let (mut valid, mut invalid, mut unreadable, mut cases) = (0, 0, 0, 0);
    let check = |(): &mut (), index: usize| {
        let input = &corpus.inputs[index];
        (input, input.open().and_then(|source| validate(source, args.reading.problem)))
    };
    Pipeline { jobs: context.jobs(), sources: files, window: WINDOW }.map(
        || (),
        check,
        |(input, outcome)| {
            match outcome {
                Ok(Validity::Valid { cases: count }) => (valid, cases) = (valid + 1, cases + count),
                Ok(Validity::Invalid(fault)) => {
                    invalid += 1;
                    console.finding("invalid", fault.in_file(&input.name()));
                }
                Err(error) => {
                    unreadable += 1;
                    console.error(Diagnostic::unreadable(&error).in_file(&input.name()));
                }
            }
            bar.inc(1);
            Ok(Flow::Continue(()))
        },
    )?;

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
