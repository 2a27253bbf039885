//! `gridmill pick`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::console::{BOLD, Console, Unit};
use super::problem_choice::ReferenceOption;
use super::reading::AnyReading;
use super::{Context, Exit, interrupt, summary, values};
use crate::commands::pick::{PickEvent, PickRequest, PickSummary, RowFilter, Sources};
use crate::exec::InputFormat;
use crate::support::files::is_standard_stream;
use crate::support::units::{counted, grouped, printable};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill pick big.in --case 46 > small.in
  gridmill pick --results verdicts.csv --failed --out failed --with-answers
  gridmill pick --results results.csv --slowest 10 --out slow
  gridmill pick corpus --unique --out distinct")]
pub(super) struct Args {
    /// Files, folders or archives; `-` or none is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Take only this case of each file, counting from 1; repeat it for several
    #[arg(long, value_name = "K", value_parser = values::count(), value_delimiter = ',')]
    case: Vec<u64>,

    /// Take the cases that the columns `file` and `case` of this CSV name; `-` is standard input
    #[arg(long, value_name = "CSV", conflicts_with_all = ["paths", "case", "include", "exclude"])]
    results: Option<PathBuf>,

    /// Keep only the rows that are failures, such as wrong answers and time-outs
    #[arg(long, requires = "results", conflicts_with = "paths")]
    failed: bool,

    /// Keep only the N slowest rows
    #[arg(long, value_name = "N", value_parser = values::count())]
    #[arg(requires = "results", conflicts_with = "paths")]
    slowest: Option<u64>,

    /// Keep only the first of identical cases
    #[arg(long)]
    unique: bool,

    /// Write each case as a file in this folder, instead of printing all as one input
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Solve each case, and write its answer beside it
    #[arg(long, requires = "out")]
    with_answers: bool,

    #[command(flatten)]
    reading: AnyReading,

    #[command(flatten)]
    reference: ReferenceOption,
}

pub(super) fn run(args: &Args, Context { console, .. }: &Context) -> Result<Exit> {
    let out = args.out.as_deref().filter(|folder| !is_standard_stream(folder));
    ensure!(out.is_some() || !args.with_answers, "--with-answers needs --out to be a folder");
    let format = args.reading.format(&args.reference)?;
    if let InputFormat::Own(problem) = &format
        && args.with_answers
    {
        problem.reference()?;
    }
    let mut has_trouble = false;
    let sources = match &args.results {
        Some(csv) => {
            let filter = RowFilter { failed: args.failed, slowest: args.slowest };
            let sources = Sources::from_results(csv, filter, format.recognition(), |error| {
                has_trouble = true;
                console.error(format_args!("{error:#}"));
            })?;
            sources.corpus.warnings.iter().for_each(|warning| console.warn(warning));
            sources
        }
        None => Sources::numbered(args.reading.corpus(&args.paths, &format, console)?, &args.case),
    };
    interrupt::tidy_up_on_interrupt(console, None);

    // A bar would be torn by cases on the same terminal.
    let shows_bar = out.is_some() || !console.shares_terminal_with_results();
    let files = sources.corpus.inputs.len() as u64;
    let bar = shows_bar.then(|| console.progress(Some(files), Unit::Items("files")));
    let request = PickRequest {
        sources: &sources,
        format,
        unique: args.unique,
        out,
        with_answers: args.with_answers,
    };
    let picked = request.run(&mut |event| match event {
        PickEvent::Warning(text) => console.warn(text),
        PickEvent::Error(text) => {
            has_trouble = true;
            console.error(text);
        }
        PickEvent::FinishedInput => bar.iter().for_each(|bar| bar.inc(1)),
    })?;

    console.finish();
    summarise(console, &request, &picked);
    summary::mention_passed_over(console, &sources.corpus);
    Ok(Exit::of(has_trouble, false))
}

fn summarise(console: &Console, request: &PickRequest, picked: &PickSummary) {
    if picked.cases == 0 {
        return console.say("picked no case, so nothing was written");
    }
    let (cases, files) = (counted(picked.cases, "case"), counted(picked.files, "file"));
    let place = request.out.map(|folder| format!(" into {}", printable(&folder.to_string_lossy())));
    console.say(format_args!(
        "picked {BOLD}{cases}{BOLD:#} from {files}{}",
        place.unwrap_or_default()
    ));
    if picked.repeats > 0 {
        console.say(format_args!("left out {}", counted(picked.repeats, "repeated case")));
    }
    if picked.already_there > 0 {
        console
            .say(format_args!("the folder already had {} of them", grouped(picked.already_there)));
    }
}
