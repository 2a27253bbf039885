//! `gridmill compare`.

mod cases;
mod changes;

use std::cell::Cell;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::console::Unit;
use super::{Context, Exit, interrupt, page, values};
use crate::commands::compare::{Comparison, Event, ResultCsv};
use crate::results::{Output, OutputGuard, OutputKind, RowWriter};
use crate::support::files::is_standard_stream;
pub(super) use changes::{changes_text, place, report_regressions, trend_style};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill compare before.csv after.csv --threshold 10%
  gridmill compare alice.csv bob.csv --csv joined.csv

Exit status: 1 if an answer or verdict differs, a case is missing from NEW, or NEW is slower than
--threshold allows.")]
pub(super) struct Args {
    /// A CSV of solve, judge or bench; `-` is standard input
    #[arg(value_name = "OLD.csv")]
    old: PathBuf,

    /// A CSV of the same command
    #[arg(value_name = "NEW.csv")]
    new: PathBuf,

    /// Also exit 1 if NEW is slower than OLD by more than this
    #[arg(long, value_name = "PERCENT", value_parser = values::percentage)]
    threshold: Option<f64>,

    /// Write the joined rows as CSV; `-` is standard output
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

pub(super) fn run(args: &Args, Context { console, .. }: &Context) -> Result<Exit> {
    let paths = [&args.old, &args.new];
    ensure!(
        !paths.iter().all(|path| is_standard_stream(path)),
        "only one of the two CSVs can come from standard input"
    );
    let mut guard = OutputGuard::default();
    guard.protect_inputs(paths.into_iter().cloned());
    let output =
        args.csv.as_deref().map(|csv| guard.claim(csv, OutputKind::CompareCsv)).transpose()?;
    let (old, new) = (ResultCsv::open(&args.old)?, ResultCsv::open(&args.new)?);
    for csv in [&old, &new] {
        if csv.summary().is_some_and(|run| !run.is_finished) {
            console
                .warn(format_args!("the run of {} was interrupted, or is not over yet", csv.name));
        }
    }
    interrupt::tidy_up_on_interrupt(console, None);
    let mut joined = output.as_ref().map(Output::create).transpose()?.map(RowWriter::new);

    let (bar, has_trouble) = (console.progress(None, Unit::Items("rows")), Cell::new(false));
    let comparison = Comparison::of(&old, &new, joined.as_mut(), &|event| match event {
        Event::Row => bar.inc(1),
        Event::Fault(fault) => {
            console.error(format_args!("{fault:#}"));
            has_trouble.set(true);
        }
    })?;
    joined.map_or(Ok(()), |joined| joined.into_inner()?.finish())?;
    console.finish();

    let text = match &comparison {
        Comparison::Cases(pairs) => cases::text(&old, &new, pairs),
        Comparison::Benchmarks(changes) => {
            changes_text(&cases::title(&old.name, &new.name), changes, args.threshold)
        }
    };
    page::print_or_say(&text, args.csv.as_deref().is_some_and(is_standard_stream), console)?;
    let is_slower = args.threshold.is_some_and(|threshold| match &comparison {
        Comparison::Cases(pairs) => cases::report_regressions(pairs, threshold, console),
        Comparison::Benchmarks(changes) => report_regressions(changes, threshold, console),
    });
    Ok(Exit::of(has_trouble.get(), comparison.has_differences() || is_slower))
}
