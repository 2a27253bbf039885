//! `gridmill bench`.

mod table;
mod workloads;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::console::{Console, Unit};
use super::options::Running;
use super::problem_choice::ReferenceOption;
use super::reading::AnyReading;
use super::shaping::Shaping;
use super::{Context, Exit, compare, interrupt, page, values};
use crate::commands::bench::{Baseline, Benchmark, Measurements, TimeBudget};
use crate::commands::compare::{Change, ChangeKind};
use crate::exec::{AnyProblem, InputFormat, Program};
use crate::grid::Size;
use crate::results::read::StopReason;
use crate::results::{Output, OutputGuard};
use crate::support::files::is_standard_stream;
use crate::support::units::{counted, duration};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill bench crafting-mines --family maze,open --csv before.csv
  gridmill bench tests/ --solver auto --exec ./solution
  gridmill bench bomb-man --sweep-targets 4,8,12,16
  gridmill bench tests/ --raw --exec ./old --exec ./new
  gridmill bench --baseline before.csv --threshold 5%")]
pub(super) struct Args {
    /// A problem or problem file to generate cases of, or files, folders and archives that are a workload each
    /// [default: every problem]
    #[arg(value_name = "PROBLEM|PATH")]
    paths: Vec<PathBuf>,

    /// A solver to time; repeat it for several [default: all but reference; only auto beside a program]
    #[arg(long, value_name = "NAME", value_parser = values::solver(), value_delimiter = ',')]
    solver: Vec<&'static str>,

    /// A program to time, split into words and run without a shell; repeat it for several
    #[arg(long, value_name = "CMD")]
    exec: Vec<Program>,

    /// Give the programs each input's bytes unread, and compare their words with its answer file
    #[arg(long, requires_all = ["exec", "paths"], conflicts_with_all = ["solver", "problem"])]
    raw: bool,

    /// Stop after about this long, if the figures have not settled sooner
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = values::time)]
    time: Duration,

    /// Time each of these sizes, to see how the cost grows
    #[arg(long, value_name = "WxH,...", value_parser = values::size, value_delimiter = ',', conflicts_with = "size")]
    sweep_size: Vec<Size>,

    /// Time each of these numbers of crates or diamonds
    #[arg(long, value_name = "N,...", value_delimiter = ',', conflicts_with = "targets")]
    sweep_targets: Vec<usize>,

    /// Write every sample as CSV; `-` is standard output
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Compare with the CSV of an earlier run, and exit 1 if something has become slower
    #[arg(long, value_name = "CSV")]
    baseline: Option<PathBuf>,

    /// How much slower than the baseline counts as a regression
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = values::percentage, requires = "baseline")]
    threshold: f64,

    #[command(flatten)]
    shaping: Shaping,

    #[command(flatten)]
    running: Running,

    #[command(flatten)]
    reading: AnyReading,

    #[command(flatten)]
    reference: ReferenceOption,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, jobs) = (&context.console, context.jobs.unwrap_or(1));
    let (began, budget) = (Instant::now(), TimeBudget::starting_now(args.time));
    let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let format = args.format()?;
    let defaults = format.problem().as_ref().map(AnyProblem::run_defaults).unwrap_or_default();
    let is_solvable = matches!(format, InputFormat::BuiltIn(_));
    ensure!(
        is_solvable || !args.exec.is_empty() && args.solver.is_empty(),
        "this problem has no solvers, so give the programs to time with --exec"
    );
    let testers = args.running.testers(&args.exec, &defaults, console)?;
    let (workloads, has_trouble) = match args.problems(&format)? {
        Some(problems) => (args.generate(&problems, console)?, false),
        None => args.load(&format, budget, console)?,
    };
    let benchmark = Benchmark::new(workloads, &args.solver, &testers)?;
    baseline.iter().try_for_each(|baseline| baseline.ensure_overlap(&benchmark))?;
    interrupt::tidy_up_on_interrupt(console, None);
    let mut guard = OutputGuard::default();
    guard.protect_inputs(args.baseline.iter().cloned());
    guard.protect_programs(args.exec.iter().flat_map(Program::files));
    guard.protect_programs(format.problem().iter().flat_map(AnyProblem::files));
    let csv = args.claim_csv(guard)?.as_ref().map(Output::create).transpose()?;

    let bar = console.progress(Some(benchmark.workload_count() as u64), Unit::Share);
    let measurements = benchmark.run(budget, jobs, || bar.inc(1))?;
    csv.map_or(Ok(()), |csv| measurements.write_csv(csv)?.finish())?;
    console.finish();

    let changes = baseline.map(|baseline| baseline.changes(&measurements.timings));
    let mut text = table::text(&measurements);
    if let Some(changes) = &changes {
        text += "\n";
        text += &compare::changes_text("Against the baseline", changes, Some(args.threshold));
    }
    page::print_or_say(&text, args.csv.as_deref().is_some_and(is_standard_stream), console)?;
    let settled = measurements.details.iter().filter(|details| details.is_settled).count();
    console.say(format_args!(
        "{} in {} with {}, {settled} settled within 2%",
        counted(benchmark.workload_count() as u64, "workload"),
        duration(began.elapsed()),
        counted(jobs as u64, "job")
    ));

    let mut has_finding = report_stopped_contestants(&measurements, console);
    if let Some(changes) = &changes {
        has_finding |= compare::report_regressions(changes, args.threshold, console);
        has_finding |= report_new_refusals(changes, console);
        if !has_finding {
            Baseline::ensure_compared(changes)?;
        }
    }
    Ok(Exit::of(has_trouble, has_finding))
}

/// Names the contestants that failed or ran out of time. True if one failed.
fn report_stopped_contestants(measurements: &Measurements, console: &Console) -> bool {
    let mut has_failure = false;
    for (workload, contestant) in measurements.timings.entries() {
        let Err(not_timed) = &contestant.samples else { continue };
        let place = format!("{} on {}, {}", contestant.name, workload.problem, workload.name);
        let message = &not_timed.message;
        match not_timed.reason {
            StopReason::Failed => {
                console.finding("failed", format_args!("{place}: {message}"));
                has_failure = true;
            }
            StopReason::OutOfTime => console.warn(format_args!("{place}: {message}")),
            StopReason::Refused => {}
        }
    }
    has_failure
}

/// Names the solvers that refuse a workload on which the baseline has their times. True if any.
fn report_new_refusals(changes: &[Change], console: &Console) -> bool {
    let mut has_refusal = false;
    for change in changes.iter().filter(|change| change.kind() == ChangeKind::Differs) {
        if let (Some(Ok(_)), Some(Err(not_timed))) = (&change.old, &change.new)
            && not_timed.reason == StopReason::Refused
        {
            let place = compare::place(change);
            console.finding("regression", format_args!("{place}: {}", not_timed.message));
            has_refusal = true;
        }
    }
    has_refusal
}
