//! `gridmill validate` checks that inputs have their problem's exact format and keep to its limits.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;

use crate::cli::{
    BAD, BOLD, Console, Context, DOUBTFUL, Exit, GOOD, JsonArgs, Opened, Patterns, ProblemSummary,
    Purpose, Request, Summary, TaskInputArgs, Unit, ValidatorArgs, breakdown,
};
use crate::exec::Tool;
use crate::input::corpus::Input;
use crate::input::decode::decompress;
use crate::input::parse::Diagnostic;
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::{self, counted};
use crate::task::{Concern, InvalidInput, Task};

/// How many results may wait for that of an earlier, slower file.
const MAX_WAITING: usize = 1 << 14;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill validate data/secret
  gridmill validate contest/maze
  gridmill validate contest/
  gridmill validate tests/ --validator valid.py
  gridmill validate --icpc --problem bomb-man < 1.in")]
pub(super) struct Args {
    /// Files, folders, archives, packages or a folder of packages; `-` is standard input
    #[arg(value_name = "PATH", required_unless_present = "icpc")]
    paths: Vec<PathBuf>,

    /// Act as the input validator of an ICPC package: read one input from standard input, and exit
    /// with 42 if it is valid or with 43 if it is not
    #[arg(long, conflicts_with = "paths")]
    icpc: bool,

    #[command(flatten)]
    input_args: TaskInputArgs,

    #[command(flatten)]
    validator_args: ValidatorArgs,
}

/// What one file turned out to be.
enum Outcome {
    /// It has so many cases.
    Valid(u64),
    Invalid(Diagnostic),
    /// It is meant to be invalid, and a validator rejects it.
    Rejected,
    /// It is meant to be invalid, and no validator rejects it.
    NotRejected,
}

/// How many files had each outcome.
#[derive(Default, Serialize)]
struct ValidateSummary {
    valid: u64,
    invalid: u64,
    rejected: u64,
    not_rejected: u64,
    unchecked: u64,
    /// The cases in the valid files, if the problem's files have cases.
    cases: Option<u64>,
    /// Whether a validator of the problem could not be run, so that no file is known to be valid.
    lacks_validator: bool,
    /// Which files the search did not take.
    omissions: Vec<String>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let patterns = &args.input_args.patterns;
    if args.input_args.problem.is_none()
        && let Some(contest) = context.contest(&args.paths, patterns)?
    {
        return context.run_contest(&contest, &JsonArgs::default(), |problem, context| {
            validate(args, &problem.paths, &Patterns::default(), context)
        });
    }
    let summary = validate(args, &args.paths, patterns, context)?;
    summary.show(&context.console)?;
    Ok(match summary.exit() {
        Exit::Success if args.icpc => Exit::IcpcValid,
        Exit::Finding if args.icpc => Exit::IcpcInvalid,
        exit => exit,
    })
}

/// Validates the inputs of one problem.
fn validate(
    args: &Args,
    paths: &[PathBuf],
    patterns: &Patterns,
    context: &Context,
) -> Result<ValidateSummary> {
    let console = &context.console;
    let Opened { task, corpus, .. } = context.open(Request {
        problem: args.input_args.problem.as_ref(),
        paths: Some(paths),
        patterns,
        options: &[&args.validator_args],
        ..Request::new(Purpose::Validate)
    })?;
    ensure!(
        task.format.has_cases() || !task.validators.is_empty(),
        "nothing was checked, because {task} has no validator that can be run"
    );
    task.validators.iter().try_for_each(Tool::prepare)?;
    let mut summary = ValidateSummary {
        cases: task.format.has_cases().then_some(0),
        lacks_validator: !task.causes(&[Concern::Validators]).is_empty(),
        omissions: task.omissions(&corpus),
        ..ValidateSummary::default()
    };
    // These try the validators and not the tests, so a run on only some tests leaves them out.
    let tries_validators =
        corpus.inputs.len() >= task.tests.inputs.len() && !summary.lacks_validator;
    let invalid_inputs = if tries_validators { &task.tests.invalid_inputs[..] } else { &[] };

    let files = corpus.inputs.len() + invalid_inputs.len();
    let bar = console.progress(Some(files as u64), Unit::Items("files"));
    let check = |index: usize| match corpus.inputs.get(index) {
        Some(input) => (input, check_test(&task, input, args.icpc)),
        None => {
            let invalid = &invalid_inputs[index - corpus.inputs.len()];
            (&invalid.input, check_invalid_input(&task, invalid))
        }
    };
    Pipeline { jobs: context.jobs(), sources: files, window: MAX_WAITING }.map(
        check,
        |(input, outcome)| {
            summary.add(&input.name(), outcome, console);
            bar.inc(1);
            Ok(Flow::Continue(()))
        },
    )?;
    console.finish();
    Ok(summary)
}

/// It is an error if it cannot be told whether `input` is valid.
fn check_test(task: &Task, input: &Input, is_icpc: bool) -> Result<Outcome> {
    let (compression, bytes) = input.open().and_then(decompress).context("cannot be read")?;
    // An ICPC input validator vouches for the very bytes that solutions get.
    if let Some(format) = compression.filter(|_| is_icpc) {
        let cause = format!("it is compressed with {format}, which a solution could not read");
        return Ok(Outcome::Invalid(Diagnostic::general(cause)));
    }
    let text = read_to_limit(task, bytes)?;
    let cases = match task.format.check_exact_form(&text) {
        Ok(cases) => cases,
        Err(fault) => return Ok(Outcome::Invalid(fault)),
    };
    ensure_within_limit(task, &text)?;
    Ok(match task.group_of_file(input, &text)?.err() {
        Some(reason) => {
            Outcome::Invalid(Diagnostic::general(format!("the validator rejects it: {reason}")))
        }
        None => Outcome::Valid(cases),
    })
}

fn check_invalid_input(task: &Task, invalid: &InvalidInput) -> Result<Outcome> {
    let text = read_to_limit(task, invalid.input.open().context("cannot be read")?)?;
    // A package of a built-in problem may leave it to gridmill to know the format.
    if task.validators.is_empty() && task.format.check_exact_form(&text).is_err() {
        return Ok(Outcome::Rejected);
    }
    ensure_within_limit(task, &text)?;
    let rejection = task.rejection_with(&text, &invalid.validator_flags)?;
    Ok(if rejection.is_some() { Outcome::Rejected } else { Outcome::NotRejected })
}

/// The text as a program would read it. One that is too long is cut a byte past the limit.
fn read_to_limit(task: &Task, bytes: impl Read) -> Result<Arc<Vec<u8>>> {
    let mut text = Vec::new();
    let limit = task.format.max_valid_bytes();
    bytes.take(limit + 1).read_to_end(&mut text).context("cannot be read")?;
    let is_cut = text.len() as u64 > limit;
    Ok(if is_cut { Arc::new(text) } else { task.tests.as_read(Arc::new(text)) })
}

fn ensure_within_limit(task: &Task, text: &[u8]) -> Result<()> {
    let limit = task.format.max_valid_bytes();
    ensure!(
        text.len() as u64 <= limit,
        "it is larger than gridmill's limit of {} for a test",
        units::bytes(limit)
    );
    Ok(())
}

impl ValidateSummary {
    /// Counts the `outcome` of the file called `name`, and shows it if it is a fault.
    fn add(&mut self, name: &str, outcome: Result<Outcome>, console: &Console) {
        match outcome {
            Ok(Outcome::Valid(cases)) => {
                self.valid += 1;
                self.cases = self.cases.map(|earlier| earlier + cases);
            }
            Ok(Outcome::Invalid(fault)) => {
                console.finding("invalid", fault.in_file(name));
                self.invalid += 1;
            }
            Ok(Outcome::Rejected) => self.rejected += 1,
            Ok(Outcome::NotRejected) => {
                let cause = "it is meant to be invalid, but every validator accepts it";
                console.finding("not rejected", format_args!("{name}: {cause}"));
                self.not_rejected += 1;
            }
            Err(trouble) => {
                console.error(format_args!("{name}: {trouble:#}"));
                self.unchecked += 1;
            }
        }
    }

    fn files(&self) -> u64 {
        self.valid + self.invalid + self.rejected + self.not_rejected + self.unchecked
    }
}

impl Summary for ValidateSummary {
    fn show(&self, console: &Console) -> io::Result<()> {
        let valid = match self.cases {
            _ if self.lacks_validator => "accepted by the validators that could be run".to_owned(),
            Some(cases) => format!("valid, with {}", counted(cases, "case")),
            None => "valid".to_owned(),
        };
        let counts = breakdown([
            (self.invalid, "invalid", BAD),
            (self.not_rejected, "not rejected although meant to be invalid", BAD),
            (self.unchecked, "unreadable", BAD),
            (self.valid, &valid, if self.lacks_validator { DOUBTFUL } else { GOOD }),
            (self.rejected, "rejected as intended", GOOD),
        ]);
        console.say(format_args!("{BOLD}{}{BOLD:#}: {counts}", counted(self.files(), "file")));
        self.omissions.iter().for_each(|omission| console.say(omission));
        Ok(())
    }
}

impl ProblemSummary for ValidateSummary {
    const HEADINGS: &[&str] = &["files", "invalid", "not rejected", "unreadable"];

    fn figures(&self) -> Vec<u64> {
        vec![self.files(), self.invalid, self.not_rejected, self.unchecked]
    }

    fn exit(&self) -> Exit {
        Exit::of(self.invalid + self.not_rejected > 0)
    }
}
