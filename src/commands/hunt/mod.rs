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
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};

use crate::cli::failure::{describe_input, report, report_doubt, save, save_trouble};
use crate::cli::values::{self, ProblemParser};
use crate::cli::{
    BAD, BOLD, Console, Context, Exit, Opened, ProgramArgs, Purpose, Request, ShapeArgs, ToolArgs,
    table,
};
use crate::exec::Program;
use crate::problem::AUTO;
use crate::search::FailureAnalysis;
use crate::support::pipeline::on_threads;
use crate::support::units::{counted, duration, factor, grouped, printable};
use crate::task::{Contestant, TaskSource, is_time_up};
use climb::{Climb, Discovery};
use inputs::{Hunt, Start};
use meter::Cost;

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
    let jobs = context.jobs();
    let Opened { task, testers: programs, .. } = context.open(Request {
        problem: args.problem.as_ref(),
        options: &[&args.tools, &args.program_args],
        programs: args.exec.as_slice(),
        ..Request::new(Purpose::Hunt)
    })?;
    ensure!(
        programs.len() <= 1,
        "a hunt is after one program, and this folder holds {}",
        programs.len()
    );
    let shape = args.shape_args.shape();
    let seed = args.shape_args.seed()?;

    let hunted = match programs.first() {
        Some(tester) => Contestant::Program(tester),
        None => Contestant::listed(task.solvers()?.solver_info(args.solver.unwrap_or(AUTO))?),
    };
    let hunt = Hunt::new(&task, &shape, seed, hunted, args.against, args.time)?;
    args.shape_args.mention_seed(seed, console);

    let climb = Climb::new(&hunt);
    context.save_before_ending();
    // Whatever ends the hunt, what it has found until then is saved.
    let finalists = search(&climb, jobs, console).and_then(|()| climb.measure_finalists());
    let slowest = finalists.unwrap_or_else(|error| {
        if !is_time_up(&error) {
            context.show_error(&save_trouble(error, &args.out, context));
        }
        None
    });
    let slowest = slowest.or_else(|| climb.slowest_so_far());
    let name = printable(hunted.name());
    console.finish();
    let discovery = climb.discovery.lock().take();
    summarise(&climb, jobs, console);
    if let (None, untried @ 1..) = (&discovery, climb.untried_extremes()) {
        console.warn(format_args!(
            "{} of the families and extremes had no turn; a longer --time allows more",
            grouped(untried)
        ));
    }

    let (cases, headline, exit) = match (discovery, slowest) {
        (Some(Discovery::Failure(found)), _) => {
            let mut analysis = FailureAnalysis::new(&hunt.tester, None, *found);
            table::print(&report(&mut analysis, None, &args.out, context).to_string())?;
            return show_doubt(&hunt, args, context, Exit::Finding);
        }
        (Some(Discovery::TimeOut(cases)), _) => {
            let limit = duration(task.limits().time);
            (
                cases,
                format!(
                    "{BAD}TLE:{BAD:#} {name} took 1.5 times the time limit of {limit} three \
                     times in a row"
                ),
                Exit::Finding,
            )
        }
        (None, None) if console.has_errors() => return Ok(Exit::Trouble),
        (None, slowest) => {
            let (cases, slowest, generated) =
                slowest.context("no input could be measured; allow more time, or smaller cases")?;
            let is_too_slow = slowest.time > task.limits().time;
            if is_too_slow {
                console.warn(
                    "the slowest input breaks the time limit, but by too little to be sure of it",
                );
            }
            let origin = origin(&hunt.start);
            let gain = factor(slowest.score() / generated.score());
            let [slowest, generated] = [slowest, generated].map(|cost| args.describe(cost));
            let mut headline = format!("{BOLD}slowest:{BOLD:#} {name} takes {slowest}");
            if hunt.mutator.is_some() {
                headline +=
                    &format!("\nthat is {gain}x the slowest of {origin}, which takes {generated}");
            }
            (cases, headline, Exit::of(is_too_slow))
        }
    };
    let saved = save(&hunt.tester.oracle, &cases, None, &args.out, "slowest", context);
    let place = saved.as_ref().map(|saved| format!("{saved}\n")).unwrap_or_default();
    table::print(&format!("{headline}\n\n{}{place}", describe_input(&cases, 0)))?;
    saved?;
    show_doubt(&hunt, args, context, exit)
}

/// `exit`, unless the accepted submissions have differed on an input.
fn show_doubt(hunt: &Hunt, args: &Args, context: &Context, exit: Exit) -> Result<Exit> {
    let Some(report) = report_doubt(&hunt.tester, &args.out, context) else { return Ok(exit) };
    table::print(&format!("\n{report}"))?;
    Ok(Exit::Finding)
}

fn origin(start: &Start) -> &'static str {
    match start {
        Start::Families(..) => "the families",
        Start::Generator(_) => "the generator",
        Start::Tests(_) => "the tests",
    }
}

/// Climbs on `jobs` threads, until the time is up or something is discovered.
fn search(climb: &Climb, jobs: usize, console: &Console) -> Result<()> {
    let show_progress = console.budget_progress();
    let has_trouble = AtomicBool::new(false);
    let after_step = || {
        if let Some((slowest, generated)) = climb.best_costs() {
            show_progress(climb.done(), &|| {
                let inputs = counted(climb.measured.load(Ordering::Relaxed), "input");
                format!("{}, at first {}, {inputs}", brief(slowest), brief(generated))
            });
        }
        !has_trouble.load(Ordering::Relaxed)
    };
    let outcomes = on_threads(jobs, |thread| match climb.run(thread as u64, after_step) {
        Err(error) if is_time_up(&error) => Ok(()),
        other => other.inspect_err(|_| has_trouble.store(true, Ordering::Relaxed)),
    })?;
    outcomes.into_iter().collect()
}

fn summarise(climb: &Climb, jobs: usize, console: &Console) {
    let [inputs, generated, unchecked] = [&climb.measured, &climb.generated, &climb.unchecked]
        .map(|count| count.load(Ordering::Relaxed));
    if let Start::Families(generator, _) | Start::Generator(generator) = &climb.hunt.start {
        generator.review().inspect(|rejections| console.warn(rejections));
    }
    let all = counted(inputs, "input");
    let generated = generated.min(inputs);
    let origins = match climb.hunt.mutator {
        Some(_) => format!(
            "{} from {}, {} by changing the slowest",
            grouped(generated),
            origin(&climb.hunt.start),
            grouped(inputs - generated)
        ),
        None => "all from the generator".to_owned(),
    };
    console.say(format_args!("{BOLD}{all}{BOLD:#}: {origins}"));
    if unchecked > 0 {
        let inputs = counted(unchecked, "input");
        console.warn(format_args!(
            "the answers to {inputs} were not checked, since there was no reference, or it was \
             too slow"
        ));
    }
    console.say(console.pace(jobs, inputs, "inputs"));
}

impl Args {
    fn describe(&self, cost: Cost) -> String {
        match cost.against.zip(self.against) {
            Some((time, other)) => {
                format!(
                    "{}x the time of {other} ({} against {})",
                    factor(cost.score()),
                    duration(cost.time),
                    duration(time)
                )
            }
            None => format!("{} of CPU time", duration(cost.time)),
        }
    }
}

fn brief(cost: Cost) -> String {
    cost.against.map_or_else(|| duration(cost.time), |_| factor(cost.score()) + "x")
}
