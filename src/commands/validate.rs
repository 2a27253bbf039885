//! `gridmill validate` checks that inputs have their problem's exact format and keep to its limits.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use crate::cli::{
    BAD, BOLD, Context, Exit, GOOD, Opened, Purpose, Request, TaskInputArgs, Unit, ValidatorArgs,
    breakdown,
};
use crate::exec::Tool;
use crate::input::corpus::Input;
use crate::input::decode::decompress;
use crate::input::parse::Diagnostic;
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::{self, counted};
use crate::task::Task;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill validate data/secret
  gridmill validate contest/maze
  gridmill validate tests/ --validator valid.py
  gridmill validate --icpc --problem bomb-man < 1.in")]
pub(super) struct Args {
    /// Files, folders, archives or a package; `-` is standard input
    #[arg(value_name = "PATH", required_unless_present = "icpc")]
    paths: Vec<PathBuf>,

    /// Act as an ICPC input validator: read standard input, and exit 42 if it is valid or else 43
    #[arg(long, conflicts_with = "paths")]
    icpc: bool,

    #[command(flatten)]
    input_args: TaskInputArgs,

    #[command(flatten)]
    validator_args: ValidatorArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let Opened { task, corpus, .. } = context.open(Request {
        problem: args.input_args.problem.as_ref(),
        paths: Some(&args.paths),
        patterns: &args.input_args.patterns,
        options: &[&args.validator_args],
        ..Request::new(Purpose::Validate)
    })?;
    ensure!(
        task.format.has_cases() || !task.validators.is_empty(),
        "nothing was checked, because {task} has no validator that can be run"
    );
    task.validators.iter().try_for_each(Tool::prepare)?;
    let files = corpus.inputs.len();
    let bar = console.progress(Some(files as u64), Unit::Items("files"));
    let (mut valid, mut invalid, mut unreadable, mut cases) = (0, 0, 0, 0);
    let check = |(): &mut (), index: usize| {
        (&corpus.inputs[index], check(&task, &corpus.inputs[index], args.icpc))
    };
    Pipeline { jobs: context.jobs(), sources: files, window: MAX_WAITING }.map(
        || (),
        check,
        |(input, validity)| {
            match validity {
                Ok(Ok(count)) => (valid, cases) = (valid + 1, cases + count),
                Ok(Err(fault)) => {
                    console.finding("invalid", fault.in_file(&input.name()));
                    invalid += 1;
                }
                Err(trouble) => {
                    console.error(format_args!("{}: {trouble:#}", input.name()));
                    unreadable += 1;
                }
            }
            bar.inc(1);
            Ok(Flow::Continue(()))
        },
    )?;
    console.finish();
    let with_cases = if task.format.has_cases() {
        format!("valid, with {}", counted(cases, "case"))
    } else {
        "valid".to_owned()
    };
    let counts =
        [(invalid, "invalid", BAD), (unreadable, "unreadable", BAD), (valid, &with_cases, GOOD)];
    let files = counted(files as u64, "file");
    console.say(format_args!("{BOLD}{files}{BOLD:#}: {}", breakdown(counts)));
    if !task.has_own_tests() {
        console.mention_passed_over(&corpus);
    }
    Ok(match Exit::of(invalid > 0) {
        Exit::Success if args.icpc => Exit::IcpcValid,
        Exit::Finding if args.icpc => Exit::IcpcInvalid,
        exit => exit,
    })
}

/// How many verdicts may wait for that of an earlier, slower file.
const MAX_WAITING: usize = 1 << 14;

/// The number of cases in `input`, or why it is not valid. It is an error if that cannot be told.
fn check(task: &Task, input: &Input, is_icpc: bool) -> Result<Result<u64, Diagnostic>> {
    let (compression, bytes) = input.open().and_then(decompress).context("cannot be read")?;
    // An ICPC input validator vouches for the very bytes that solutions get.
    if let Some(format) = compression.filter(|_| is_icpc) {
        return Ok(Err(Diagnostic::general(format!(
            "it is compressed with {format}, which a solution could not read"
        ))));
    }
    let mut text = Vec::new();
    let limit = task.format.max_valid_bytes();
    bytes.take(limit + 1).read_to_end(&mut text).context("cannot be read")?;
    let cases = task.format.check_exact_form(&text);
    ensure!(
        cases.is_err() || text.len() as u64 <= limit,
        "it is larger than gridmill's limit of {} for a test",
        units::bytes(limit)
    );
    let rejection = if cases.is_ok() { task.rejection_of_file(input, &text)? } else { None };
    Ok(rejection.map_or(cases, |reason| {
        Err(Diagnostic::general(format!("the validator rejects it: {reason}")))
    }))
}
