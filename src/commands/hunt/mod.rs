//! `gridmill hunt` searches for the input on which a program or a solver is slowest.
//!
//! It measures generated cases of every family first, and keeps the slowest few. Then it climbs: it
//! changes one of them at random, and keeps the change if the case has become slower. Timings are
//! noisy, so a case that seems slower is measured again before it is believed, and at the end the
//! best few are measured side by side on one thread.

mod climb;
mod inputs;
mod meter;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};

use crate::cli::failure::{Reporter, describe_input, save_trouble};
use crate::cli::values::{self, ProblemParser};
use crate::cli::{
    BAD, BOLD, Context, Exit, Opened, ProgramArgs, Purpose, Request, ShapeArgs, ToolArgs, table,
};
use crate::exec::{Program, Tester};
use crate::problem::{AUTO, REFERENCE};
use crate::search::DiffTester;
use crate::support::units::{counted, duration, grouped, multiple, printable};
use crate::task::{Cases, Contestant, Oracle, Task, TaskSource};
use climb::{Climb, Discovery, Slowest};
use inputs::Inputs;
use meter::{Cost, Quarry};

/// A hunt is after large inputs, so it does not wait long for a user's reference to check one.
const REFERENCE_TIME: Duration = Duration::from_millis(500);
const MAX_REFERENCE_TIME: Duration = Duration::from_secs(6);

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("hunted").args(["exec", "solver"]).required(true))]
#[command(after_help = "\
Examples:
  gridmill hunt crafting-mines --exec ./solution
  gridmill hunt bomb-man --size 10x10 --exec ./solution --time 2m --out slow
  gridmill hunt crafting-mines --solver auto --against bfs
  gridmill hunt contest/maze --exec sol.cpp
  gridmill hunt --generator 'gen.py {seed} {size}' --size 100000 --exec sol.cpp")]
pub(super) struct Args {
    /// The problem to make cases of: its name, a problem file that ends in .toml, or a package. It
    /// may be left out with --generator
    #[arg(value_parser = ProblemParser, required_unless_present = "generator")]
    problem: Option<TaskSource>,

    /// The program to find a slow input for: a source file, or a command that runs without a shell
    #[arg(long, value_name = "CMD")]
    exec: Option<Program>,

    /// The solver to find a slow input for
    #[arg(long, value_name = "NAME", value_parser = values::solver())]
    solver: Option<&'static str>,

    /// Look for the highest ratio of times instead: the time of --exec or --solver, divided by the
    /// time of this solver
    #[arg(long, value_name = "SOLVER", value_parser = values::solver())]
    against: Option<&'static str>,

    /// How long to search
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = values::time)]
    time: Duration,

    /// Where to save slowest.in and slowest.ans; earlier ones are kept under numbered names
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,

    #[command(flatten)]
    shape_args: ShapeArgs,

    #[command(flatten)]
    program_args: ProgramArgs,

    #[command(flatten)]
    tools: ToolArgs,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    context.outputs().ensure_writable(&args.out)?;
    hunt(args, context).map_err(|error| save_trouble(error, &args.out, context))
}

fn hunt(args: &Args, context: &Context) -> Result<Exit> {
    let console = &context.console;
    let Opened { task, testers: programs, .. } = context.open(Request {
        problem: args.problem.as_ref(),
        options: &[&args.tools, &args.program_args],
        programs: args.exec.as_slice(),
        ..Request::new(Purpose::Hunt)
    })?;
    let contestants = args.contestants(&task, &programs)?;
    let name = printable(contestants[0].name());
    let seed = args.shape_args.seed()?;
    let inputs = Inputs::new(&task, &args.shape_args.shape(), seed, !programs.is_empty())?;
    args.shape_args.mention_seed(seed, console);
    let smallest = inputs.generator().and_then(|it| it.sizes).map(|sizes| sizes.min);
    let oracle = Oracle::new(task.clone(), REFERENCE_TIME, MAX_REFERENCE_TIME, smallest);
    let quarry = Quarry {
        tester: DiffTester::new(contestants, oracle),
        is_ratio: args.against.is_some(),
        unchecked: AtomicU64::new(0),
    };
    let reporter = Reporter { tester: &quarry.tester, folder: &args.out, context };

    let climb = Climb::new(&quarry, &inputs, args.time);
    context.save_before_ending();
    // Whatever ends the hunt, what it has found until then is saved.
    let finalists = search(&climb, seed, context).and_then(|()| climb.measure_finalists());
    let slowest = reporter.survive(finalists).flatten().or_else(|| climb.slowest_so_far());
    console.finish();
    let discovery = climb.discovery.lock().take();
    summarise(&climb, &inputs, quarry.unchecked.load(Ordering::Relaxed), context);
    if let (None, untried @ 1..) = (&discovery, climb.untried_extremes()) {
        console.warn(format_args!(
            "{} of the families and extremes had no turn; a longer --time allows more",
            grouped(untried)
        ));
    }

    let time_limit = task.limits().time;
    let mut has_finding = discovery.is_some();
    match discovery {
        Some(Discovery::Failure(failure)) => {
            table::print(&reporter.report(*failure, None, None).to_string())?;
        }
        Some(Discovery::TimeOut(input)) => {
            let limit = duration(time_limit);
            let headline = format!(
                "{BAD}TLE:{BAD:#} {name} took 1.5 times the time limit of {limit} three times in a row"
            );
            show_slowest(&headline, &input, &reporter)?;
        }
        None if slowest.is_none() && console.has_errors() => return Ok(Exit::Trouble),
        None => {
            let Slowest { input, cost, at_first } =
                slowest.context("no input could be measured; allow more time, or smaller cases")?;
            has_finding = cost.time > time_limit;
            if has_finding {
                console.warn(
                    "the slowest input breaks the time limit, but by too little to be sure of it",
                );
            }
            let mut headline =
                format!("{BOLD}slowest:{BOLD:#} {name} takes {}", args.describe(cost));
            if let Some(origin) = inputs.edited_origin() {
                let gain = multiple(cost.score() / at_first.score());
                let at_first = args.describe(at_first);
                headline +=
                    &format!("\nthat is {gain} the slowest of {origin}, which takes {at_first}");
            }
            show_slowest(&headline, &input, &reporter)?;
        }
    }
    let Some(doubt) = reporter.report_doubt() else { return Ok(Exit::of(has_finding)) };
    table::print(&format!("\n{doubt}"))?;
    Ok(Exit::Finding)
}

fn search(climb: &Climb, seed: u64, context: &Context) -> Result<()> {
    let show_progress = context.console.budget_progress();
    let brief = |cost: Cost| match cost.against {
        Some(_) => multiple(cost.score()),
        None => duration(cost.time),
    };
    climb.run(seed, context.jobs(), || {
        let Some(Slowest { cost, at_first, .. }) = climb.slowest_so_far() else { return };
        show_progress(climb.done(), &|| {
            let inputs = counted(climb.measured.load(Ordering::Relaxed), "input");
            format!("{}, at first {}, {inputs}", brief(cost), brief(at_first))
        });
    })
}

fn summarise(climb: &Climb, inputs: &Inputs, unchecked: u64, context: &Context) {
    let console = &context.console;
    inputs.generator().and_then(|it| it.review()).inspect(|rejections| console.warn(rejections));
    let measured = climb.measured.load(Ordering::Relaxed);
    let started = climb.started.load(Ordering::Relaxed).min(measured);
    let changed = grouped(measured - started);
    let origins = match inputs.edited_origin() {
        Some(origin) => {
            format!("{} from {origin}, {changed} by changing the slowest", grouped(started))
        }
        None => "all from the generator".to_owned(),
    };
    console.say(format_args!("{BOLD}{}{BOLD:#}: {origins}", counted(measured, "input")));
    if unchecked > 0 {
        console.warn(format_args!(
            "the answers to {} were not checked, since there was no reference, or it was too slow",
            counted(unchecked, "input")
        ));
    }
    console.say(console.pace(context.jobs(), measured, "inputs"));
}

/// Saves `input`, and shows it even if that fails.
fn show_slowest(headline: &str, input: &Cases, reporter: &Reporter) -> Result<()> {
    let saved = reporter.save("slowest", input, None);
    let place = saved.as_ref().map(|saved| format!("{saved}\n")).unwrap_or_default();
    table::print(&format!("{headline}\n\n{}{place}", describe_input(input, 0)))?;
    saved.map(drop)
}

impl Args {
    /// The hunted one, and then any solver that it is timed against or checked by.
    fn contestants<'a>(&self, task: &Task, programs: &'a [Tester]) -> Result<Vec<Contestant<'a>>> {
        let count = programs.len();
        ensure!(count <= 1, "a hunt is after one program, and this folder holds {count}");
        let mut contestants: Vec<_> = programs.iter().map(Contestant::Program).collect();
        let mut names = Vec::from_iter(self.against);
        if programs.is_empty() {
            let hunted = self.solver.unwrap_or(AUTO);
            // The fastest solver checks the answers, or for the fastest the textbook one.
            let checker = task.solvers()?.solvers().find(|&it| it != hunted && it != REFERENCE);
            names = [hunted].into_iter().chain(self.against.or(checker)).collect();
        }
        for name in names {
            contestants.push(Contestant::listed(task.solvers()?.solver_info(name)?));
        }
        Ok(contestants)
    }

    fn describe(&self, cost: Cost) -> String {
        let time = duration(cost.time);
        match cost.against.map(duration).zip(self.against) {
            Some((its_time, other)) => {
                format!(
                    "{} the time of {other} ({time} against {its_time})",
                    multiple(cost.score())
                )
            }
            None => format!("{time} of CPU time"),
        }
    }
}
