//! `gridmill bench` times contestants against each other, so that the figures can be trusted.
//!
//! A workload is warmed up and then timed in rounds. Each round takes one sample of every
//! contestant, in an order that rotates, so whatever else the machine does affects all alike.
//! Every timed answer is checked. The statistics are those of [`super::compare`].

mod budget;
mod library;
mod loading;
mod rounds;
mod summary;
mod timer;
mod warm_up;
mod workload;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::compare::{
    Change, ChangeKind, Timings, Trend, WorkloadTimings, place, report_regressions,
};
use crate::cli::{
    Console, Context, Exit, JsonArgs, Opened, ProgramArgs, Purpose, Request, ShapeArgs,
    TaskInputArgs, ToolArgs, Unit, values,
};
use crate::exec::Program;
use crate::grid::Size;
use crate::problem::{Problem, REFERENCE};
use crate::results::output::OutputKind;
use crate::results::{CsvKind, CsvReader, NotTimed, SampleColumns, StopReason};
use crate::support::files::is_standard_stream;
use crate::support::units::lossless;
use crate::task::{Contestant, Task, TaskSource, distinct_names};
use crate::testgen::CaseGenerator;
use budget::TimeBudget;
pub use library::{Bench, BenchResult};
use loading::load;
use rounds::{Benchmark, Measurements};
use summary::BenchSummary;
use workload::{DEFAULT_SEED, GenerationPlan, Workload};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill bench crafting-mines --family maze,open --csv before.csv
  gridmill bench tests/ --solver auto --exec ./solution
  gridmill bench bomb-man --sweep-targets 4,8,12,16
  gridmill bench tests/ --raw --exec ./old --exec ./new
  gridmill bench --baseline before.csv --threshold 5%")]
pub(super) struct Args {
    /// Give a problem's name or a problem file to time generated cases. Give files, folders,
    /// archives or packages to time the cases in them, each PATH separately [default: every
    /// problem]
    #[arg(value_name = "PROBLEM|PATH")]
    paths: Vec<PathBuf>,

    /// A solver to time; repeat it for several [default: all except reference, or just auto if
    /// --exec is given]
    #[arg(long, value_name = "NAME", value_parser = values::solver(), value_delimiter = ',')]
    solver: Vec<&'static str>,

    /// A program to time: a source file, a command that runs without a shell, or a folder of
    /// programs; repeat it for several
    #[arg(long, value_name = "CMD")]
    exec: Vec<Program>,

    /// Time programs for any problem: give them each input as it is, and compare their output with
    /// its answer file word by word
    #[arg(long, requires_all = ["exec", "paths"], conflicts_with_all = ["solver", "problem"])]
    raw: bool,

    /// Stop after about this long, or sooner once every time is known to within 2%
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = values::time)]
    time: Duration,

    /// Time each of these sizes, such as 10x10,20x20, to see how the time grows
    #[arg(long, value_name = "WxH,...", value_parser = values::size, value_delimiter = ',')]
    #[arg(conflicts_with = "size")]
    sweep_size: Vec<Size>,

    /// Time each of these numbers of crates or diamonds
    #[arg(long, value_name = "N,...", value_delimiter = ',', conflicts_with = "targets")]
    sweep_targets: Vec<usize>,

    /// Write the times of every round as CSV; `-` is standard output
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Compare with the CSV of an earlier run, and exit 1 if something has become slower
    #[arg(long, value_name = "CSV")]
    baseline: Option<PathBuf>,

    /// How much slower than the baseline counts as a regression
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = values::percentage)]
    #[arg(requires = "baseline")]
    threshold: f64,

    #[command(flatten)]
    json_args: JsonArgs,

    #[command(flatten)]
    shape_args: ShapeArgs,

    #[command(flatten)]
    program_args: ProgramArgs,

    #[command(flatten)]
    input_args: TaskInputArgs,

    #[command(flatten)]
    tools: ToolArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    args.json_args.ensure_apart_from(args.csv.as_deref())?;
    let console = &context.console;
    let jobs = context.given_jobs.unwrap_or(1);
    let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let (sources, paths) = args.problems()?;
    let open = |source: Option<&TaskSource>, programs| {
        context.open(Request {
            problem: source,
            paths: (!paths.is_empty()).then_some(paths),
            patterns: &args.input_args.patterns,
            options: &[&args.tools, &args.program_args],
            programs,
            ..Request::new(if args.exec.is_empty() { Purpose::Read } else { Purpose::Bench })
        })
    };
    let Opened { task, corpus, testers, .. } = open(sources.first(), &args.exec)?;
    let mut tasks = vec![task];
    for source in sources.iter().skip(1) {
        tasks.push(open(Some(source), &[])?.task);
    }
    let budget = TimeBudget::starting_now(args.time);
    let contestants = |task: &Task| {
        Contestant::line_up(task, &args.solvers_of(task), |&name| name != REFERENCE, &testers)
    };
    if !tasks[0].format.is_solvable() {
        contestants(&tasks[0])?;
    }
    for (path, inputs) in paths.iter().zip(corpus.inputs_by_path()) {
        ensure!(!inputs.is_empty(), "no input files were found in {}", path.display());
    }
    context.outputs().protect_inputs(args.baseline.clone());
    let csv = args
        .csv
        .as_deref()
        .map(|csv| context.outputs().claim(csv, OutputKind::Csv(CsvKind::Bench))?.create())
        .transpose()?;

    let mut workloads = if paths.is_empty() { args.generate(&tasks, console)? } else { Vec::new() };
    for (index, (path, inputs)) in paths.iter().zip(corpus.inputs_by_path()).enumerate() {
        let name = lossless(path.as_os_str().as_encoded_bytes());
        workloads.extend(load(&tasks[0], &name, inputs, budget, paths.len() - index, console));
    }
    ensure!(!workloads.is_empty(), "no case could be read, so there is nothing to time");
    args.keep_to_named_solvers(&mut workloads, console)?;
    let generators: Vec<_> = workloads.iter().filter_map(Workload::generator).cloned().collect();
    let benchmark = Benchmark::new(workloads, |workload| contestants(&workload.task))?;
    baseline.iter().try_for_each(|baseline| baseline.ensure_overlap(&benchmark))?;
    let bar = console.progress(Some(benchmark.workload_count() as u64), Unit::Share);
    context.save_before_ending();
    let measurements = benchmark.run(budget, jobs, || bar.inc(1))?;
    if measurements.details.is_empty() {
        // It was interrupted at once, and an earlier CSV is worth more than an empty one.
        return Ok(Exit::Trouble);
    }
    generators.iter().filter_map(CaseGenerator::review).for_each(|warning| console.warn(warning));
    // A failure to write waits until the findings are known, so that it cannot hide them.
    let written = csv.map_or(Ok(()), |csv| measurements.write_csv(csv)?.finish());
    console.finish();

    let changes = baseline.map(|baseline| baseline.changes(&measurements.timings));
    let summary = BenchSummary {
        measurements: &measurements,
        baseline: changes.as_deref(),
        jobs,
        elapsed_ns: console.began.elapsed().as_nanos() as u64,
        threshold: args.threshold,
        is_stdout_taken: args.csv.as_deref().is_some_and(is_standard_stream),
    };
    args.json_args.print(&summary, console)?;

    let mut has_finding = report_stopped_contestants(&measurements, console);
    if let Some(changes) = &changes {
        has_finding |= report_regressions(changes, args.threshold, console);
        has_finding |= report_new_refusals(changes, console);
    }
    written?;
    if has_finding {
        return Ok(Exit::Finding);
    }
    changes.as_deref().map_or(Ok(()), Baseline::ensure_compared)?;
    args.ensure_all_timed(&measurements.timings)?;
    Ok(Exit::Success)
}

impl Args {
    /// The problems to generate cases of. Or else at most one, and the PATHs to read as its inputs.
    fn problems(&self) -> Result<(Vec<TaskSource>, &[PathBuf])> {
        let given =
            if self.raw { Some(&TaskSource::Raw) } else { self.input_args.problem.as_ref() };
        let named = |path: &PathBuf| {
            let built_in = || Problem::named(path.to_str()?).ok().filter(|_| !path.exists());
            TaskSource::of_file(path).or_else(|| built_in().map(TaskSource::BuiltIn))
        };
        let sources: Vec<_> = self.paths.iter().filter_map(named).collect();
        if sources.is_empty() {
            if self.tools.generator.is_some() {
                let source = given.cloned().or_else(|| TaskSource::owning_all(&self.paths));
                ensure!(
                    self.paths.is_empty() || given.is_none() && source.is_some(),
                    "give either --generator or PATHs, not both"
                );
                return Ok((Vec::from_iter(source), &[]));
            }
            let is_swept = !self.sweep_size.is_empty() || !self.sweep_targets.is_empty();
            if let Some(path) = self.paths.first()
                && (is_swept
                    || !self.shape_args.shape().is_open()
                    || self.shape_args.seed.is_some())
            {
                bail!(
                    "the options that shape generated cases cannot be used with the PATH {}",
                    path.display()
                );
            }
            return Ok((Vec::from_iter(given.cloned()), &self.paths));
        }
        ensure!(!self.raw, "give a PATH with the inputs to time the programs on");
        ensure!(
            sources.iter().all(|source| matches!(source, TaskSource::BuiltIn(_)))
                || self.paths.len() == 1 && given.is_none(),
            "give a problem file alone to generate its cases, or with --problem to read PATHs"
        );
        ensure!(sources.len() == self.paths.len(), "give either problems or PATHs, not both");
        ensure!(
            sources.iter().all(|source| given.is_none_or(|given| given == source)),
            "--problem contradicts the problem that is named"
        );
        Ok((sources, &[]))
    }

    /// Each of the named solvers is for the problems that have it.
    fn solvers_of(&self, task: &Task) -> Vec<&'static str> {
        let mut names = self.solver.clone();
        if let Some(problem) = task.format.built_in() {
            names.retain(|name| problem.solver_info(name).is_ok());
        }
        names
    }

    /// Leaves out the workloads that have none of the named solvers. Every name must be of some
    /// use.
    fn keep_to_named_solvers(
        &self,
        workloads: &mut Vec<Workload>,
        console: &Console,
    ) -> Result<()> {
        for name in &self.solver {
            let is_used = workloads.iter().any(|it| self.solvers_of(&it.task).contains(name));
            if !is_used {
                // This fails, and lists the solvers that there are.
                workloads[0].task.solvers()?.solver_info(name)?;
            }
        }
        let lacks_solvers =
            |it: &mut Workload| !self.solver.is_empty() && self.solvers_of(&it.task).is_empty();
        for workload in workloads.extract_if(.., lacks_solvers) {
            let (problem, name) = workload.identity();
            console.warn(format_args!(
                "{problem}, {name} is left out, since it has none of these solvers"
            ));
        }
        Ok(())
    }

    /// Fails unless each workload has a time, and so has each contestant that was asked for by
    /// name. A solver that takes part only by default is free to refuse, or to run out of time.
    fn ensure_all_timed(&self, timings: &Timings) -> Result<()> {
        let are_all_named = !self.solver.is_empty() || !self.exec.is_empty();
        for (workload, contestant) in timings.entries() {
            if let Err(NotTimed { message, .. }) = &contestant.samples
                && (are_all_named || workload.baseline().is_none())
            {
                let WorkloadTimings { problem, name, .. } = workload;
                bail!("{} was not timed on {problem}, {name}: {message}", contestant.name);
            }
        }
        Ok(())
    }

    fn generate(&self, tasks: &[Arc<Task>], console: &Console) -> Result<Vec<Workload>> {
        let plan = GenerationPlan {
            shape: self.shape_args.shape(),
            seed: self.shape_args.seed.unwrap_or(DEFAULT_SEED),
            swept_sizes: &self.sweep_size,
            swept_targets: &self.sweep_targets,
        };
        if tasks[0].name.is_empty() {
            ensure!(
                self.exec.is_empty(),
                "say which problem the program solves, by its name or with --problem, or give a \
                 PATH"
            );
            return plan.workloads_of_any_problem(&self.solver);
        }
        let mut workloads = Vec::new();
        for task in tasks {
            workloads.extend(plan.workloads(task)?);
            for name in plan.beyond_contest(task).iter().filter(|_| !self.exec.is_empty()) {
                console.warn(format_args!(
                    "{name} is beyond the contest's limits, which a program may rely on"
                ));
            }
        }
        Ok(workloads)
    }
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
            let place = place(change);
            console.finding("regression", format_args!("{place}: {}", not_timed.message));
            has_refusal = true;
        }
    }
    has_refusal
}

/// The samples of an earlier run, to tell whether something has become slower.
struct Baseline(Timings);

impl Baseline {
    fn read(path: &Path) -> Result<Self> {
        let mut csv = CsvReader::open(path)?;
        let columns = SampleColumns::find(&csv)?;
        let rows = std::iter::from_fn(|| Some(csv.next_row()?.and_then(|row| columns.read(&row))));
        Ok(Self(rows.collect::<Result<_>>()?))
    }

    /// Fails before any time is spent if there would be nothing to compare.
    fn ensure_overlap(&self, benchmark: &Benchmark) -> Result<()> {
        let has_any = benchmark.entries.iter().any(|(workload, contestants)| {
            let names = distinct_names(contestants);
            self.0.entries().any(|(old, contestant)| {
                (&*old.problem, &*old.name) == workload.identity()
                    && names.contains(&contestant.name)
            })
        });
        ensure!(has_any, "the baseline has no contestant on any of these workloads");
        Ok(())
    }

    /// A change for each contestant on each workload of `timings`. A run may repeat only a part
    /// of its baseline, so the rest of the baseline is left out.
    fn changes(&self, timings: &Timings) -> Vec<Change> {
        let mut changes = Change::between(&self.0, timings);
        changes.retain(|change| change.new.is_some());
        changes
    }

    /// Fails if a time of the baseline could not be held to the threshold, or if none of `changes`
    /// compares anything.
    fn ensure_compared(changes: &[Change]) -> Result<()> {
        let is_unjudged = |change: &&Change| match change.kind() {
            ChangeKind::Timed(trend) => trend == Trend::TooFewRounds,
            ChangeKind::OnlyOld => matches!(change.old, Some(Ok(_))),
            _ => false,
        };
        if let Some(change) = changes.iter().find(is_unjudged) {
            bail!(
                "{} has too few rounds to be compared with the baseline; a longer --time gives more",
                place(change)
            );
        }
        let compares =
            |it: &Change| matches!(it.kind(), ChangeKind::Timed(_) | ChangeKind::Differs);
        ensure!(
            changes.iter().any(compares),
            "no contestant was timed on a workload in both runs, so nothing was compared with \
             the baseline"
        );
        Ok(())
    }
}
