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

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};

use super::compare::{
    Change, ChangeKind, Timings, Trend, WorkloadTimings, place, report_regressions,
};
use crate::cli::{
    Console, Context, Exit, JsonArgs, Opened, ProgramArgs, Purpose, Request, ShapeArgs,
    TaskInputArgs, ToolArgs, Unit, values,
};
use crate::exec::Program;
use crate::grid::Size;
use crate::input::corpus::Corpus;
use crate::problem::REFERENCE;
use crate::results::output::OutputKind;
use crate::results::{
    AtomicFile, CsvKind, CsvReader, NotTimed, RowWriter, SampleColumns, SampleRow, StopReason,
};
use crate::support::units::path_text;
use crate::task::{Contestant, Task, TaskSource, distinct_names};
use budget::TimeBudget;
pub use library::{Bench, BenchResult};
use loading::load;
use rounds::{Heat, Measurements, heats, measure_all};
use summary::{BenchSummary, WorkloadFigures};
use workload::{CaseOrigin, DEFAULT_SEED, GenerationPlan, Workload};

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
    let console = &context.console;
    args.json_args.keep_apart_from(args.csv.as_deref(), console)?;
    let jobs = context.given_jobs.unwrap_or(1);
    let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let Subject { problems, paths } = args.subject()?;
    let Opened { task, corpus, testers, .. } =
        args.open(problems.first(), paths, &args.exec, context)?;
    let mut tasks = vec![task.clone()];
    for problem in problems.iter().skip(1) {
        tasks.push(args.open(Some(problem), paths, &[], context)?.task);
    }
    let budget = TimeBudget::starting_now(args.time);
    let contestants = |task: &Task| {
        Contestant::line_up(task, &args.solvers_of(task), |&name| name != REFERENCE, &testers)
    };
    if !task.format.is_solvable() {
        // Without a program there is nothing to time, which is said before any input is read.
        contestants(&task)?;
    }
    for (path, inputs) in paths.iter().zip(corpus.inputs_by_path()) {
        ensure!(!inputs.is_empty(), "no input files were found in {}", path.display());
    }
    let csv = args.create_csv(context)?;

    let mut workloads = match paths {
        [] => args.generate(&tasks, console)?,
        _ => load_all(&task, paths, &corpus, budget, console),
    };
    ensure!(!workloads.is_empty(), "no case could be read, so there is nothing to time");
    args.keep_to_named_solvers(&mut workloads, console)?;
    let heats = heats(workloads, &contestants)?;
    baseline.iter().try_for_each(|baseline| baseline.ensure_overlap(&heats))?;

    let bar = console.progress(Some(heats.len() as u64), Unit::Share);
    context.save_before_ending();
    let measurements = measure_all(&heats, budget, jobs, &|| bar.inc(1))?;
    if measurements.timings.workloads.is_empty() {
        // It was interrupted at once, and an earlier CSV is worth more than an empty one.
        return Ok(Exit::Trouble);
    }
    review_generators(&heats, console);
    args.conclude(&measurements, csv, baseline, jobs, console)
}

/// The workloads in the `corpus` that was found at `paths`.
fn load_all(
    task: &Arc<Task>,
    paths: &[PathBuf],
    corpus: &Corpus,
    budget: TimeBudget,
    console: &Console,
) -> Vec<Workload> {
    let mut workloads = Vec::new();
    for (index, (path, inputs)) in paths.iter().zip(corpus.inputs_by_path()).enumerate() {
        let paths_left = paths.len() - index;
        workloads.extend(load(task, &path_text(path), inputs, budget, paths_left, console));
    }
    workloads
}

fn review_generators(heats: &[Heat], console: &Console) {
    for heat in heats {
        if let CaseOrigin::Generated { generator, .. } = &heat.workload.origin
            && let Some(warning) = generator.review()
        {
            console.warn(warning);
        }
    }
}

/// What the command line asks to have timed.
struct Subject<'a> {
    /// The problems to generate cases of or, if there are `paths`, the one that they are read as.
    /// Without any, the options or the inputs tell.
    problems: Vec<TaskSource>,
    paths: &'a [PathBuf],
}

impl Args {
    fn subject(&self) -> Result<Subject<'_>> {
        let given = self.input_args.problem.clone();
        let named = TaskSource::named_by(&self.paths)?;
        let problems = if !named.is_empty() {
            ensure!(!self.raw, "give a PATH with the inputs to time the programs on");
            let agrees = given.is_none_or(|given| named.iter().all(|source| *source == given));
            ensure!(agrees, "--problem contradicts the problem that is named");
            named
        } else if self.is_for_every_problem() {
            ensure!(
                self.exec.is_empty(),
                "say which problem the program solves, by its name or with --problem, or give a \
                 PATH"
            );
            TaskSource::built_ins()
        } else if self.paths.is_empty() {
            Vec::from_iter(given)
        } else if self.tools.generator.is_some() {
            let owner =
                TaskSource::owning_all(&self.paths).filter(|_| given.is_none() && !self.raw);
            vec![owner.context("give either --generator or PATHs, not both")?]
        } else {
            let plan = self.plan();
            ensure!(
                plan.shape.is_open() && !plan.is_sweep() && self.shape_args.seed.is_none(),
                "the options that shape generated cases cannot be used with the PATH {}",
                self.paths[0].display()
            );
            return Ok(Subject { problems: Vec::from_iter(given), paths: &self.paths });
        };
        Ok(Subject { problems, paths: &[] })
    }

    fn open(
        &self,
        problem: Option<&TaskSource>,
        paths: &[PathBuf],
        programs: &[Program],
        context: &Context,
    ) -> Result<Opened> {
        context.open(Request {
            problem,
            is_raw: self.raw,
            paths: (!paths.is_empty()).then_some(paths),
            patterns: &self.input_args.patterns,
            options: &[&self.tools, &self.program_args],
            programs,
            ..Request::new(if self.exec.is_empty() { Purpose::Read } else { Purpose::Bench })
        })
    }

    fn create_csv(&self, context: &Context) -> Result<Option<AtomicFile>> {
        let guard = context.outputs();
        guard.protect_inputs(self.baseline.clone());
        let Some(csv) = &self.csv else { return Ok(None) };
        Ok(Some(guard.claim(csv, OutputKind::Csv(CsvKind::Bench))?.create()?))
    }

    /// Writes and shows the `measurements`, and gives the exit status that they call for.
    fn conclude(
        &self,
        measurements: &Measurements,
        csv: Option<AtomicFile>,
        baseline: Option<Baseline>,
        jobs: usize,
        console: &Console,
    ) -> Result<Exit> {
        let timings = &measurements.timings;
        // A failure to write waits until the findings are known, so that it cannot hide them.
        let written = csv.map_or(Ok(()), |csv| write_csv(timings, csv));
        console.finish();

        let changes = baseline.map(|baseline| baseline.changes(timings));
        let summary = BenchSummary {
            workloads: WorkloadFigures::all(measurements),
            baseline: changes.as_deref(),
            jobs,
            elapsed_ns: console.began.elapsed().as_nanos() as u64,
            threshold: self.threshold,
        };
        self.json_args.print(&summary, console)?;

        report_stopped_contestants(timings, console);
        if let Some(changes) = &changes {
            report_regressions(changes, self.threshold, console);
            report_new_refusals(changes, console);
        }
        written?;
        if console.has_findings() {
            return Ok(Exit::Finding);
        }
        changes.as_deref().map_or(Ok(()), Baseline::ensure_compared)?;
        self.ensure_all_timed(timings)?;
        Ok(Exit::Success)
    }

    fn is_for_every_problem(&self) -> bool {
        self.paths.is_empty() && self.input_args.problem.is_none() && self.tools.generator.is_none()
    }

    fn plan(&self) -> GenerationPlan<'_> {
        GenerationPlan {
            shape: self.shape_args.shape(),
            seed: self.shape_args.seed.unwrap_or(DEFAULT_SEED),
            swept_sizes: &self.sweep_size,
            swept_targets: &self.sweep_targets,
        }
    }

    /// If no problem was named, one that lacks the solvers or cannot take the shape is left out.
    fn generate(&self, tasks: &[Arc<Task>], console: &Console) -> Result<Vec<Workload>> {
        let generate = |task: &Arc<Task>| {
            if self.is_for_every_problem() && self.lacks_solvers(task) {
                task.solvers()?.solver_info(self.solver[0])?;
            }
            self.plan().workloads(task)
        };
        let mut workloads = Vec::new();
        let mut complaints = Vec::new();
        for task in tasks {
            match generate(task) {
                Err(error) if self.is_for_every_problem() => complaints.push(error.to_string()),
                generated => workloads.extend(generated?),
            }
        }
        complaints.dedup();
        ensure!(!workloads.is_empty() || complaints.is_empty(), complaints.join("; and "));
        for Workload { name, origin, .. } in workloads.iter().filter(|_| !self.exec.is_empty()) {
            if let CaseOrigin::Generated { is_beyond_contest: true, .. } = origin {
                console.warn(format_args!(
                    "{name} is beyond the contest's limits, which a program may rely on"
                ));
            }
        }
        Ok(workloads)
    }

    /// Each of the named solvers is for the problems that have it.
    fn solvers_of(&self, task: &Task) -> Vec<&'static str> {
        let mut names = self.solver.clone();
        if let Some(problem) = task.format.built_in() {
            names.retain(|name| problem.solver_info(name).is_ok());
        }
        names
    }

    fn lacks_solvers(&self, task: &Task) -> bool {
        !self.solver.is_empty() && self.solvers_of(task).is_empty()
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
        for workload in workloads.extract_if(.., |it| self.lacks_solvers(&it.task)) {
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
}

fn write_csv(timings: &Timings, out: AtomicFile) -> io::Result<()> {
    let mut rows = RowWriter::new(out);
    rows.verbatim(SampleRow::COLUMNS)?;
    timings.rows().try_for_each(|row| row.write(&mut rows))?;
    rows.into_inner()?.finish()
}

/// Names the contestants that failed or ran out of time.
fn report_stopped_contestants(timings: &Timings, console: &Console) {
    for (WorkloadTimings { problem, name, .. }, contestant) in timings.entries() {
        let Err(NotTimed { reason, message, .. }) = &contestant.samples else { continue };
        let line = format!("{} on {problem}, {name}: {message}", contestant.name);
        match reason {
            StopReason::Failed => console.finding("failed", line),
            StopReason::OutOfTime => console.warn(line),
            StopReason::Refused => {}
        }
    }
}

/// Names the solvers that refuse a workload on which the baseline has their times.
fn report_new_refusals(changes: &[Change], console: &Console) {
    for change in changes {
        if let (Some(Ok(_)), Some(Err(not_timed))) = (&change.old, &change.new)
            && not_timed.reason == StopReason::Refused
        {
            console.finding("regression", format_args!("{}: {}", place(change), not_timed.message));
        }
    }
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
    fn ensure_overlap(&self, heats: &[Heat]) -> Result<()> {
        let has_any = heats.iter().any(|Heat { workload, contestants }| {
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
