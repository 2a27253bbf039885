//! `gridmill judge`.

mod findings;
mod scores;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::console::Unit;
use super::options::{Recording, Running};
use super::problem_choice::ReferenceOption;
use super::reading::AnyReading;
use super::{Context, Exit, interrupt, page, summary};
use crate::commands::judge::JudgeRequest;
use crate::exec::{AnyProblem, InputFormat, Program};
use crate::support::files::is_standard_stream;
use crate::support::units::printable;
use findings::Findings;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill judge tests/ --exec ./solution
  gridmill judge tests.zip --exec 'python3 solution.py' --time-limit 10s --csv verdicts.csv
  gridmill judge tests/ --exec ./alice --exec ./bob --clock cpu --fail-fast
  gridmill judge data/ --raw --exec ./solution --checker './validate {input} {answer} {feedback}'")]
pub(super) struct Args {
    /// Files, folders or archives; `-` is standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// A program to test, split into words and run without a shell; repeat it for several
    #[arg(long, value_name = "CMD", required = true)]
    exec: Vec<Program>,

    /// Judge any problem: pass each input on unread, and compare with its answer file
    #[arg(long, conflicts_with_all = ["problem", "reference"])]
    raw: bool,

    /// Stop each program at its first failure
    #[arg(long)]
    fail_fast: bool,

    /// Save the standard output and error of each failing run in this folder
    #[arg(long, value_name = "DIR")]
    keep_output: Option<PathBuf>,

    #[command(flatten)]
    running: Running,

    #[command(flatten)]
    recording: Recording,

    #[command(flatten)]
    reading: AnyReading,

    #[command(flatten)]
    reference: ReferenceOption,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (began, console, jobs) = (Instant::now(), &context.console, context.jobs());
    let format = if args.raw { InputFormat::Raw } else { args.reading.format(&args.reference)? };
    let problem = format.problem();
    let defaults = problem.as_ref().map(AnyProblem::run_defaults).unwrap_or_default();
    let testers = args.running.testers(&args.exec, &defaults, console)?;
    let corpus = args.reading.corpus(&args.paths, &format, console)?;
    let mut other_files = args.running.checker(&defaults).map(Program::files).unwrap_or_default();
    other_files.extend(problem.iter().flat_map(AnyProblem::files));
    let mut options = args.running.spelled(&defaults).to_vec();
    options.push(("problem", problem.as_ref().map(AnyProblem::to_string)));
    options.push(("reference", args.reference.typed()));
    options.push(("raw", args.raw.then(String::new)));
    let request = JudgeRequest {
        corpus: &corpus,
        format,
        testers: &testers,
        options,
        other_files,
        shard: args.recording.shard.unwrap_or_default(),
        csv: args.recording.csv.as_deref(),
        resume: args.recording.resume,
        fail_fast: args.fail_fast,
        keep_output: args.keep_output.as_deref(),
        jobs,
    };

    let run = request.begin()?;
    run.warnings().iter().for_each(|warning| console.warn(warning));
    interrupt::tidy_up_on_interrupt(console, run.resumable());
    let bar = console.progress(Some(run.remaining_files()), Unit::Items("files"));
    let mut findings = Findings::new(args, &defaults, &corpus, console);
    let outcome = run.finish(|file| {
        findings.show(file);
        bar.inc(1);
    })?;
    outcome.warnings.iter().for_each(|warning| console.warn(warning));
    console.finish();

    let scores = &outcome.scores;
    let has_failure = scores.iter().any(|score| score.first_failure.is_some());
    scores::summarise(console, &outcome);
    if let Some(folder) = args.keep_output.as_ref().filter(|_| has_failure) {
        let folder = folder.to_string_lossy();
        console.say(format_args!("the output of the failing runs is in {}", printable(&folder)));
    }
    summary::mention_resumed(console, outcome.resumed_rows);
    summary::mention_passed_over(console, &corpus);
    let unit = if scores.len() == 1 { "files" } else { "runs" };
    console.say(summary::pace(began.elapsed(), jobs, outcome.new_rows, unit));
    match &scores[..] {
        [only] => summary::diagnosis(&only.mistakes).iter().for_each(|line| console.insist(line)),
        _ if request.csv.is_some_and(is_standard_stream) => {
            console.say(scores::table(&args.exec, &outcome).trim_end());
        }
        _ => page::print(&scores::table(&args.exec, &outcome))?,
    }
    Ok(Exit::of(scores.iter().any(|score| score.invalid > 0), has_failure))
}
