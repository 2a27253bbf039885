//! `gridmill bench`.

mod table;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use super::console::{Console, Unit};
use super::options::{Reading, Running};
use super::shaping::Shaping;
use super::{Context, Exit, interrupt, page, values};
use crate::commands::bench::{Baseline, Race, Withdrawal, Workload, bench, write_samples};
use crate::exec::contestant::Contestant;
use crate::exec::{Program, RunDefaults};
use crate::generators::{Size, Sizing};
use crate::problem::Problem;
use crate::problem::{AUTO, REFERENCE};
use crate::support::bounds::Bounds;
use crate::support::error::Error;
use crate::support::files::{AtomicFile, ensure_not_input, is_standard_stream};
use crate::support::units::{counted, duration, lossless};
use crate::testgen::{Generator, Shape};

/// Runs are to be compared, so by default they have the same cases.
const USUAL_SEED: u64 = 1;
const SWEPT_FAMILY: &str = "noise";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill bench --problem crafting-mines --family maze,open --csv before.csv
  gridmill bench tests/ --solver auto --exec ./solution
  gridmill bench --problem bomb-man --sweep-targets 4,8,12,16
  gridmill bench --baseline before.csv --threshold 5%")]
pub(super) struct Args {
    /// Files, folders, .gz or .zip, a workload each [default: generated families at full size]
    #[arg(value_name = "PATH")]
    #[arg(conflicts_with_all = ["family", "size", "targets", "density", "seed", "sweep_size", "sweep_targets"])]
    paths: Vec<PathBuf>,

    /// A solver to time; repeat it for several [default: all but reference; only auto beside a program]
    #[arg(long, value_name = "NAME", value_parser = values::solver(), value_delimiter = ',')]
    solver: Vec<&'static str>,

    /// A program to time, split into words and run without a shell; repeat it for several
    #[arg(long, value_name = "CMD")]
    exec: Vec<Program>,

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

    /// Compare with the CSV of an earlier run, and exit 1 if something has got slower
    #[arg(long, value_name = "CSV")]
    baseline: Option<PathBuf>,

    /// How much slower than the baseline counts
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = values::percentage, requires = "baseline")]
    threshold: f64,

    #[command(flatten)]
    shaping: Shaping,

    #[command(flatten)]
    running: Running,

    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, jobs) = (&context.console, context.jobs.unwrap_or(1));
    let baseline = args.baseline.as_deref().map(Baseline::read).transpose()?;
    let testers = args.running.testers(&args.exec, &RunDefaults::default(), console)?;
    let (workloads, has_trouble) =
        if args.paths.is_empty() { (args.generate(console)?, false) } else { args.load(console)? };
    let mut heats = Vec::new();
    for workload in workloads {
        let contestants =
            Contestant::line_up(workload.problem, &args.solvers(workload.problem), &testers)?;
        heats.push((workload, contestants));
    }
    let is_known = |baseline: &Baseline| {
        heats.iter().any(|(workload, contestants)| {
            contestants.iter().any(|who| baseline.has(workload, who.name()))
        })
    };
    ensure!(
        baseline.as_ref().is_none_or(is_known),
        "the baseline has no contestant on any of these workloads"
    );
    interrupt::tidy_up_on_interrupt(console, None);
    args.csv.iter().try_for_each(|csv| ensure_not_input(csv, &args.baseline))?;
    let csv = args.csv.as_deref().map(AtomicFile::create).transpose()?;

    let (began, bar) = (Instant::now(), console.progress(Some(heats.len() as u64), Unit::Share));
    let races = bench(&heats, args.time, jobs, || bar.inc(1))?;
    csv.map_or(Ok(()), |csv| write_samples(&races, csv)?.finish())?;

    console.finish();
    let text = table::text(&races, baseline.as_ref());
    match args.csv.as_deref().is_some_and(is_standard_stream) {
        true => console.say(text.trim_end()),
        false => page::print(&text)?,
    }
    let settled = races.iter().filter(|race| race.is_settled).count();
    let (workloads, elapsed) = (counted(races.len() as u64, "workload"), duration(began.elapsed()));
    console.say(format_args!(
        "{workloads} in {elapsed} with {}, {settled} settled within 2%",
        counted(jobs as u64, "job")
    ));
    let has_finding = args.report_findings(&races, baseline.as_ref(), console);
    Ok(Exit::of(has_trouble, has_finding))
}

impl Args {
    fn solvers(&self, problem: Problem) -> Vec<&'static str> {
        match (&self.solver[..], &self.exec[..]) {
            ([], []) => problem.solvers().filter(|&name| name != REFERENCE).collect(),
            ([], _) => vec![AUTO],
            (named, _) => named.to_vec(),
        }
    }

    /// The workloads of the PATHs, and whether some input was bad.
    fn load(&self, console: &Console) -> Result<(Vec<Workload>, bool)> {
        let (mut workloads, mut has_trouble) = (Vec::new(), false);
        for path in &self.paths {
            let corpus = self.reading.corpus(std::slice::from_ref(path), console)?;
            self.csv.iter().try_for_each(|csv| ensure_not_input(csv, corpus.files(true)))?;
            let name = lossless(path.as_os_str().as_encoded_bytes());
            workloads.extend(Workload::load(
                &name,
                &corpus.inputs,
                self.reading.problem,
                |input, diagnostics| {
                    has_trouble |= console.report_diagnostics(input, diagnostics);
                },
            ));
        }
        ensure!(!workloads.is_empty(), "no case could be read, so there is nothing to time");
        Ok((workloads, has_trouble))
    }

    /// The workloads of `--problem`, or else of every problem that the options make sense for.
    fn generate(&self, console: &Console) -> Result<Vec<Workload>> {
        if let Some(problem) = self.reading.problem {
            return Ok(self.generate_for(problem, console)?);
        }
        ensure!(
            self.exec.is_empty(),
            "say which problem the program solves with --problem, or give a PATH"
        );
        let (mut workloads, mut complaints) = (Vec::new(), Vec::new());
        for problem in Problem::all() {
            match self.generate_for(problem, console) {
                Ok(generated) => workloads.extend(generated),
                Err(error) => complaints.push(error.to_string()),
            }
        }
        complaints.dedup();
        if workloads.is_empty() {
            bail!(complaints.join("; and "));
        }
        Ok(workloads)
    }

    fn generate_for(&self, problem: Problem, console: &Console) -> Result<Vec<Workload>, Error> {
        Contestant::line_up(problem, &self.solver, &[])?;
        let (shape, seed) = (self.shaping.shape(), self.shaping.seed.unwrap_or(USUAL_SEED));
        let families = match &self.shaping.family[..] {
            [] if !self.sweep_size.is_empty() || !self.sweep_targets.is_empty() => {
                vec![SWEPT_FAMILY]
            }
            [] => {
                // The others have nothing to solve, or repeat one of these.
                let mut mix = Generator::new(problem, &shape, seed)?.families().to_vec();
                mix.retain(|family| family.sizing == Sizing::Any && family.has_targets());
                mix.retain(|family| family.is_noisy || shape.density.is_none());
                mix.iter().map(|family| family.name).collect()
            }
            named => named.to_vec(),
        };
        let mut workloads = Vec::new();
        for family in families {
            for size in swept(&self.sweep_size, shape.size) {
                for targets in swept(&self.sweep_targets, shape.targets) {
                    let shape = Shape { families: vec![family.to_owned()], size, targets, ..shape };
                    let generator = Generator::new(problem, &shape, seed)?;
                    let name = name(problem, &shape);
                    if !self.exec.is_empty() && !shape.is_within_contest(problem) {
                        console.warn(format_args!(
                            "{name} is beyond the contest's limits, which a program may rely on"
                        ));
                    }
                    workloads.push(Workload::generated(name, generator));
                }
            }
        }
        Ok(workloads)
    }

    /// True if there is a wrong answer or a regression.
    fn report_findings(
        &self,
        races: &[Race],
        baseline: Option<&Baseline>,
        console: &Console,
    ) -> bool {
        let mut has_finding = false;
        for (race, lane) in
            races.iter().flat_map(|race| race.lanes.iter().map(move |lane| (race, lane)))
        {
            let place = format!("{} on {}, {}", lane.name, race.problem, race.workload);
            if let Err(Withdrawal::Failed(cause)) = &lane.samples {
                console.finding("failed", format_args!("{place}: {cause}"));
                has_finding = true;
            }
            let Some(change) = baseline.and_then(|baseline| baseline.change(race, lane)) else {
                continue;
            };
            if change.growth > self.threshold && !change.is_within_noise {
                console.finding(
                    "regression",
                    format_args!("{place}: {:.0}% slower", 100.0 * change.growth),
                );
                has_finding = true;
            }
        }
        has_finding
    }
}

fn swept<T: Copy + PartialEq>(
    values: &[T],
    otherwise: Option<Bounds<T>>,
) -> Vec<Option<Bounds<T>>> {
    if values.is_empty() {
        vec![otherwise]
    } else {
        values.iter().map(|&value| Some(Bounds::exactly(value))).collect()
    }
}

/// The family, and whatever else was asked for, so that a baseline matches only its like.
fn name(problem: Problem, shape: &Shape) -> String {
    let mut words = shape.families.clone();
    words.extend(shape.size.map(|size| size.to_string()));
    words.extend(shape.targets.map(|counts| match counts.only() {
        Some(count) => counted(count as u64, problem.format().target_noun),
        None => format!("{counts} {}s", problem.format().target_noun),
    }));
    words.extend(shape.density.map(|share| format!("density {share}")));
    words.join(" ")
}
