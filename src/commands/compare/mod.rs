//! `gridmill compare`: which results differ, and how the times have changed.
//!
//! `report` and `bench` build on the same parts, so that all three give the same figures.
//!
//! | Rows of | Are matched by | And compared by |
//! |---|---|---|
//! | `solve` and `judge` | [`join()`] | [`CaseComparison`] |
//! | `bench` | problem, workload and contestant | [`Change`], from two [`Timings`] |

mod case_text;
mod cases;
mod changes;
mod families;
mod join;
mod joined_csv;
mod pairs;
mod timings;

use std::io;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::cli::{Console, Context, Exit, JsonArgs, Summary, Unit, table, values};
use crate::results::{CsvKind, Output, OutputKind, ReadEvent, ResultCsv, RowWriter};
use crate::support::files::is_standard_stream;
use crate::support::units::counted;
pub(crate) use cases::{CaseComparison, CasePair, TimeComparison};
pub(crate) use changes::{Change, ChangeKind};
pub(super) use changes::{changes_text, place, report_regressions};
pub(crate) use families::{ByFamily, family_label};
pub(crate) use join::{Entry, join};
use joined_csv::JoinedCsv;
use pairs::{PairComparison, compare_pairs};
pub(crate) use timings::{ContestantTimings, Estimate, Timings, Trend, WorkloadTimings};

#[derive(Serialize)]
enum RunComparison {
    #[serde(rename = "pairs")]
    Cases(Vec<PairComparison>),
    #[serde(rename = "changes")]
    Benchmarks(Vec<Change>),
}

#[derive(Serialize)]
struct CompareSummary<'a> {
    /// The names of the CSVs.
    old: &'a str,
    new: &'a str,
    #[serde(flatten)]
    comparison: RunComparison,
    has_differences: bool,
    has_regression: bool,
    /// Why something was not compared.
    gaps: Vec<String>,
    #[serde(skip)]
    kind: CsvKind,
    #[serde(skip)]
    args: &'a Args,
}

impl Summary for CompareSummary<'_> {
    fn show(&self, console: &Console) -> io::Result<()> {
        let Self { old, new, args, .. } = self;
        let text = match &self.comparison {
            RunComparison::Cases(pairs) => case_text::text(self.kind, old, new, pairs),
            RunComparison::Benchmarks(changes) => {
                changes_text(&case_text::title(old, new), changes, args.threshold)
            }
        };
        table::print_or_say(&text, console)
    }
}

impl RunComparison {
    /// Compares `old` with `new`, and writes the joined rows to `joined`.
    fn of(
        old: &ResultCsv,
        new: &ResultCsv,
        joined: &mut Option<JoinedCsv>,
        observe: &dyn Fn(ReadEvent),
    ) -> Result<Self> {
        ensure!(
            old.kind == new.kind,
            "{} is a CSV of {} and {} is one of {}; only runs of one command can be compared",
            old.name,
            old.kind.command(),
            new.name,
            new.kind.command()
        );
        if let Some(out) = joined {
            joined_csv::write_header(old.kind, out)?;
        }
        if old.kind != CsvKind::Bench {
            return compare_pairs(old, new, joined, observe).map(Self::Cases);
        }
        let old = old.samples(observe)?.collect();
        let changes = Change::between(&old, &new.samples(observe)?.collect());
        if let Some(out) = joined {
            changes.iter().try_for_each(|change| joined_csv::write_change(change, out))?;
        }
        Ok(Self::Benchmarks(changes))
    }

    /// Why some result or time was not compared. Times count only if there is a threshold.
    fn gaps(&self, has_threshold: bool, has_other_contents: bool) -> Vec<String> {
        let consequence = if has_threshold { ", so nothing was held to --threshold" } else { "" };
        let no_time = format!("the two runs have no time in common{consequence}");
        let mut gaps = Vec::new();
        match self {
            Self::Cases(pairs) => {
                let total = |count: fn(&CaseComparison) -> u64| -> u64 {
                    pairs.iter().map(|pair| count(&pair.cases)).sum()
                };
                if has_threshold && total(|cases| cases.times.total.cases) == 0 {
                    gaps.push(no_time);
                } else if total(|cases| cases.shared) == 0 {
                    gaps.push("the two runs have no case in common".to_owned());
                }
                if has_other_contents || total(|cases| cases.other_inputs) > 0 {
                    gaps.push(OTHER_CORPORA.to_owned());
                }
                if let failed @ 1.. = total(|cases| cases.failed_in_both) {
                    gaps.push(format!("neither run has a result for {}", counted(failed, "case")));
                }
            }
            Self::Benchmarks(changes) => {
                let is_unjudged = |it: &Change| it.kind() == ChangeKind::Timed(Trend::TooFewRounds);
                if changes.iter().all(|change| change.ratio().is_none()) {
                    gaps.push(no_time);
                } else if has_threshold && changes.iter().any(is_unjudged) {
                    gaps.push("some times have too few rounds to be held to --threshold".into());
                }
            }
        }
        gaps
    }

    /// Whether a result differs, or something in the old run is missing from the new one.
    fn has_differences(&self) -> bool {
        match self {
            Self::Cases(pairs) => {
                pairs.iter().any(|pair| pair.cases.differing.count + pair.cases.only_old.count > 0)
            }
            Self::Benchmarks(changes) => changes
                .iter()
                .any(|change| matches!(change.kind(), ChangeKind::Differs | ChangeKind::OnlyOld)),
        }
    }
}

const OTHER_CORPORA: &str =
    "the two runs are of different corpora: some input or answer file differs";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill compare before.csv after.csv --threshold 10%
  gridmill compare alice.csv bob.csv --csv joined.csv

Exit status: 1 if an answer or verdict differs, a case is missing from NEW, or NEW is slower than
--threshold allows. Otherwise 2 if something could not be compared, as after an interrupted run.")]
pub(super) struct Args {
    /// A CSV of solve, judge or bench; `-` is standard input
    #[arg(value_name = "OLD.csv")]
    old: PathBuf,

    /// A CSV that the same command wrote, to compare with OLD.csv
    #[arg(value_name = "NEW.csv")]
    new: PathBuf,

    /// Also exit 1 if NEW is slower than OLD by more than this, such as 10%
    #[arg(long, value_name = "PERCENT", value_parser = values::percentage)]
    threshold: Option<f64>,

    /// Write a CSV with each case's old and new result in one row; `-` is standard output
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    #[command(flatten)]
    json_args: JsonArgs,
}

pub(super) fn run(args: &Args, context @ Context { console, .. }: &Context) -> Result<Exit> {
    let paths = [&args.old, &args.new];
    ensure!(
        !paths.iter().all(|path| is_standard_stream(path)),
        "only one of the two CSVs can come from standard input"
    );
    args.json_args.keep_apart_from(args.csv.as_deref(), console)?;
    let guard = context.outputs();
    guard.protect_inputs(paths.into_iter().cloned());
    let output =
        args.csv.as_deref().map(|csv| guard.claim(csv, OutputKind::CompareCsv)).transpose()?;
    let old = ResultCsv::open(&args.old)?;
    let new = ResultCsv::open(&args.new)?;
    let mut joined = output.as_ref().map(Output::create).transpose()?.map(RowWriter::new);

    let bar = console.progress(None, Unit::Items("rows"));
    let comparison = RunComparison::of(&old, &new, &mut joined, &|event| match event {
        ReadEvent::Row => bar.inc(1),
        ReadEvent::RowError(fault) => console.error(format_args!("{fault:#}")),
    })?;
    joined.map_or(Ok(()), |joined| joined.into_inner()?.finish())?;
    console.finish();

    let has_other_contents = (old.summary().zip(new.summary()))
        .is_some_and(|(old, new)| old.paths == new.paths && old.has_other_contents_than(new));
    let mut gaps = comparison.gaps(args.threshold.is_some(), has_other_contents);
    gaps.extend([&old, &new].into_iter().filter_map(ResultCsv::shortfall));
    let has_differences = comparison.has_differences();
    let has_regression = args.threshold.is_some_and(|threshold| match &comparison {
        RunComparison::Cases(pairs) => case_text::report_regressions(pairs, threshold, console),
        RunComparison::Benchmarks(changes) => report_regressions(changes, threshold, console),
    });
    let summary = CompareSummary {
        old: &old.name,
        new: &new.name,
        comparison,
        has_differences,
        has_regression,
        gaps,
        kind: old.kind,
        args,
    };
    args.json_args.print(&summary, console)?;
    // A difference stands whatever else is unknown. To find none, everything must be compared.
    let has_finding = has_differences || has_regression;
    for gap in &summary.gaps {
        if has_finding { console.warn(gap) } else { console.error(gap) }
    }
    Ok(Exit::of(has_finding))
}
