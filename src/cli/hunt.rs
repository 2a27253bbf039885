//! `gridmill hunt`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::console::{BAD, BOLD, Console};
use super::options::Running;
use super::problem_choice::{ProblemChoice, ProblemParser, ReferenceOption};
use super::shaping::Shaping;
use super::{Context, Exit, failure, interrupt, page, summary, values};
use crate::commands::hunt::{Cost, HuntOutcome, HuntProgress, HuntReport, HuntRequest, Hunted};
use crate::commands::stress::FailureAnalysis;
use crate::exec::Program;
use crate::problem::AUTO;
use crate::results::OutputGuard;
use crate::support::units::{counted, duration, factor, grouped, printable};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("hunted").args(["exec", "solver"]).required(true))]
#[command(after_help = "\
Examples:
  gridmill hunt crafting-mines --exec ./solution
  gridmill hunt bomb-man --size 10x10 --exec ./solution --time 2m --out slow
  gridmill hunt crafting-mines --solver auto --against bfs")]
pub(super) struct Args {
    /// The problem to make cases of: its name, or a problem file that ends in .toml
    #[arg(value_parser = ProblemParser)]
    problem: ProblemChoice,

    /// The program to make slow, split into words and run without a shell
    #[arg(long, value_name = "CMD")]
    exec: Option<Program>,

    /// The solver to make slow
    #[arg(long, value_name = "NAME", value_parser = values::solver())]
    solver: Option<&'static str>,

    /// Look for the largest ratio to this solver's time, instead of the longest time
    #[arg(long, value_name = "SOLVER", value_parser = values::solver())]
    against: Option<&'static str>,

    /// How long to search
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = values::time)]
    time: Duration,

    /// Where to save slowest.in and slowest.ans; earlier ones are kept under numbered names
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,

    #[command(flatten)]
    shaping: Shaping,

    #[command(flatten)]
    running: Running,

    #[command(flatten)]
    reference: ReferenceOption,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, jobs) = (&context.console, context.jobs());
    let problem = args.problem.load(&args.reference)?;
    let (defaults, seed) = (problem.run_defaults(), args.shaping.seed()?);
    let programs = args.running.testers(args.exec.as_slice(), &defaults, console)?;
    let time_limit = args.running.limits(&defaults).time;
    let hunt = HuntRequest {
        problem: problem.clone(),
        shape: args.shaping.shape(),
        seed,
        hunted: programs
            .first()
            .map_or(Hunted::Solver(args.solver.unwrap_or(AUTO)), Hunted::Program),
        against: args.against,
        time: args.time,
        time_limit,
    }
    .prepare()?;
    args.shaping.mention_seed(seed, console);
    interrupt::tidy_up_on_interrupt(console, None);

    let (began, show_progress) = (Instant::now(), console.budget_progress());
    let report = hunt.run(jobs, |&HuntProgress { done, inputs, costs }| {
        let Some((slowest, generated)) = costs else { return };
        show_progress(done, &|| {
            let (slowest, generated) = (brief(slowest), brief(generated));
            format!("{slowest}, the families {generated}, {}", counted(inputs, "input"))
        });
    })?;
    console.finish();
    hunt.generator.many_rejections().inspect(|rejections| console.warn(rejections));
    summarise(console, &report);
    console.say(summary::pace(began.elapsed(), jobs, report.inputs, "inputs"));

    let mut guard = OutputGuard::default();
    guard.protect_programs(args.exec.iter().flat_map(Program::files).chain(problem.files()));
    let name = printable(hunt.tester.contestants[0].name());
    let (cases, headline, exit) = match report.outcome {
        HuntOutcome::Failure(found) => {
            console.say(format_args!("shrinking {}", failure::extent(&found.cases)));
            let report = FailureAnalysis::new(&hunt.tester, None, *found)
                .report(None, &mut guard, &args.out);
            return failure::show(report, "", console);
        }
        HuntOutcome::TimeOut(cases) => {
            let limit = duration(time_limit);
            (
                cases,
                format!(
                    "{BAD}TLE:{BAD:#} {name} broke the time limit of {limit} three times in a row"
                ),
                Exit::Finding,
            )
        }
        HuntOutcome::Slowest(cases, slowest, generated) => {
            let gain = factor(slowest.score() / generated.score());
            let [slowest, generated] = [slowest, generated].map(|cost| args.describe(cost));
            let headline = format!(
                "{BOLD}slowest:{BOLD:#} {name} takes {slowest}\nthat is {gain}x the slowest of the families, which takes {generated}"
            );
            (cases, headline, Exit::Success)
        }
    };
    let saved = hunt.save(&cases, &mut guard, &args.out);
    let place = saved
        .as_ref()
        .map(|(path, has_answer)| failure::saved(path, *has_answer))
        .unwrap_or_default();
    page::print(&format!("{headline}\n\n{}{place}", failure::input(&cases, 0)))?;
    saved.map(|_| exit)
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

fn summarise(console: &Console, &HuntReport { inputs, generated, unchecked, .. }: &HuntReport) {
    let (all, changed) = (counted(inputs, "input"), grouped(inputs - generated));
    console.say(format_args!(
        "{BOLD}{all}{BOLD:#}: {} from the families, {changed} by changing the slowest",
        grouped(generated)
    ));
    if unchecked > 0 {
        let inputs = counted(unchecked, "input");
        console.warn(format_args!("the answers to {inputs} were not checked, since nothing could give the right ones in time"));
    }
}
