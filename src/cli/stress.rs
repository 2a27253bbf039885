//! `gridmill stress`.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anstyle::Style;
use anyhow::{Result, ensure};

use super::command_line::CommandLine;
use super::console::{BAD, BOLD, Console, GOOD, Unit};
use super::options::Running;
use super::page::{self, TextTable};
use super::shaping::Shaping;
use super::{Context, Exit, interrupt, summary, values};
use crate::commands::stress::{CaseSource, DiffTester, Failure, FailureAnalysis, Stress, Tally};
use crate::draw::Picture;
use crate::exec::contestant::Contestant;
use crate::exec::{Program, RunDefaults};
use crate::generators::Size;
use crate::grid::Grid;
use crate::problem::AUTO;
use crate::problem::Problem;
use crate::results::output::OutputGuard;
use crate::support::units::{counted, duration, grouped, printable};
use crate::testgen::Enumeration;

const USUAL_TIME: Duration = Duration::from_secs(10);
const USUAL_SHRINK_TIME: Duration = Duration::from_secs(5);

/// Each step in shrinking a time-out takes the time limit and more, so that gets this many.
const TIME_LIMITS_TO_SHRINK: u32 = 10;

const USUAL_EXHAUSTIVE_SIZE: Size = Size::new(3, 3);

/// A failing input up to this long is printed whole.
const PRINTED_BYTES: usize = 2000;

/// The nanoseconds that the plainest solver may take over a saved answer.
const ORACLE_EFFORT: u64 = 200_000_000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill stress bomb-man --exec ./solution
  gridmill stress crafting-mines --family maze --time 1m
  gridmill stress bomb-man --exhaustive --size 4x3")]
pub(super) struct Args {
    /// The problem to make cases of
    #[arg(value_parser = values::problem())]
    problem: Problem,

    /// A program to play, split into words and run without a shell; repeat it for several
    #[arg(long, value_name = "CMD")]
    exec: Vec<Program>,

    /// A solver to play; repeat it for several [default: all, but only auto beside a program]
    #[arg(long, value_name = "NAME", value_parser = values::solver(), value_delimiter = ',')]
    solver: Vec<&'static str>,

    /// Stop after this many cases
    #[arg(long, value_name = "N", value_parser = values::count())]
    cases: Option<u64>,

    /// Stop after this long [default: 10s, unless --cases or --exhaustive ends the run]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time: Option<Duration>,

    /// Play every grid up to --size [default: 3x3], instead of random ones
    #[arg(long, conflicts_with_all = ["family", "targets", "density", "seed"])]
    exhaustive: bool,

    /// How long to shrink a failure [default: 5s, or ten time limits for a time-out]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    shrink_time: Option<Duration>,

    /// Where to save failure.in and failure.ans
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,

    #[command(flatten)]
    shaping: Shaping,

    #[command(flatten)]
    running: Running,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<Exit> {
    let (console, jobs, problem) = (&context.console, context.jobs(), args.problem);
    let testers = args.running.testers(&args.exec, &RunDefaults::default(), console)?;
    let solvers = match (&args.solver[..], &testers[..]) {
        ([], []) => problem.solvers().collect(),
        ([], _) => vec![AUTO],
        (named, _) => named.to_vec(),
    };
    let tester =
        DiffTester { problem, contestants: Contestant::line_up(problem, &solvers, &testers)? };
    let (source, total) = args.source(console)?;
    let total = args.cases.into_iter().chain(total).min();
    let stress = Stress { tester, source, cases: total.unwrap_or(u64::MAX) };
    interrupt::tidy_up_on_interrupt(console, None);

    const STEPS: f64 = 1000.0;
    let (began, time) = (Instant::now(), args.time.or(total.is_none().then_some(USUAL_TIME)));
    let bar = console.progress(Some(STEPS as u64), Unit::Share);
    let (tally, failure) = stress.search(jobs, time.map(|time| began + time), |tally| {
        if console.shows_progress() {
            let of_time = time.map_or(0.0, |time| began.elapsed().div_duration_f64(time));
            bar.set_message(format!("{}, ", counted(tally.cases, "case")));
            bar.set_position(
                (STEPS * of_time.max(tally.cases as f64 / stress.cases as f64)) as u64,
            );
        }
    })?;

    console.finish();
    summarise(console, &stress.tester, &tally, failure.is_some());
    console.say(summary::pace(began.elapsed(), jobs, tally.cases, "cases"));
    let Some((batch, failure)) = failure else {
        let idle = solvers
            .iter()
            .zip(&tally.seen)
            .filter(|&(_, &seen)| seen == 0 && !args.solver.is_empty());
        idle.for_each(|(name, _)| {
            console.warn(format_args!("these cases are too large for {name}"))
        });
        let players = tally.seen.iter().filter(|&&seen| seen > 0).count();
        let has_checked = tally.examined > 0 || players > 1 || players > 0 && !testers.is_empty();
        ensure!(
            has_checked,
            "no answer was checked; allow more time, smaller cases or other solvers"
        );
        return Ok(Exit::Success);
    };
    args.investigate(&stress, batch, failure, console)
}

impl Args {
    /// The cases, and their number if they end.
    fn source(&self, console: &Console) -> Result<(CaseSource, Option<u64>)> {
        let (limits, size) =
            (self.problem.format().contest, self.shaping.size.map(|sizes| sizes.most));
        ensure!(
            self.exec.is_empty() || self.shaping.shape().is_within_contest(self.problem),
            "a program gets only what the contest could send, and this shape is beyond its limits"
        );
        if !self.exhaustive {
            return Ok((CaseSource::Random(self.shaping.generator(self.problem, console)?), None));
        }
        let most_targets = if self.exec.is_empty() { usize::MAX } else { limits.targets };
        let all = Enumeration::up_to(size.unwrap_or(USUAL_EXHAUSTIVE_SIZE), most_targets)?;
        let count = all.count();
        Ok((CaseSource::Every(all), Some(count)))
    }

    /// Saves a failure, shrinks it, and reports. A failed write does not stop the report.
    fn investigate(
        &self,
        stress: &Stress,
        batch: u64,
        failure: Failure,
        console: &Console,
    ) -> Result<Exit> {
        // If shrinking is interrupted, this much is safe.
        let saved_whole = self.save(&failure.grids);
        console.say(format_args!("shrinking {}", measure(&failure.grids)));
        let time_limit = self.running.limits(&RunDefaults::default()).time;
        let for_time_out = (TIME_LIMITS_TO_SHRINK * time_limit).max(USUAL_SHRINK_TIME);
        let budget = self.shrink_time.unwrap_or(if failure.is_time_out() {
            for_time_out
        } else {
            USUAL_SHRINK_TIME
        });
        let mut analysis = FailureAnalysis::new(stress, failure);
        if !analysis.shrink(budget)? {
            console.warn(format_args!(
                "shrinking stopped after {}; --shrink-time allows more",
                duration(budget)
            ));
        }
        let saved = saved_whole.and_then(|_| self.save(&analysis.failure.grids));

        let mut text = describe(self.problem, &analysis)?;
        summary::diagnosis(&analysis.diagnose(batch)?)
            .iter()
            .for_each(|line| _ = writeln!(text, "{line}"));
        if let Ok(path) = &saved {
            let _ = writeln!(
                text,
                "saved as {}, with its answer beside it",
                printable(&path.to_string_lossy())
            );
        }
        let command = self.spell(stress, batch).to_string();
        let _ = writeln!(text, "to find it again: {}", printable(&command));
        let printed = page::print(&text);
        saved?;
        printed?;
        Ok(Exit::Finding)
    }

    fn save(&self, grids: &[Grid]) -> Result<PathBuf> {
        let answers = grids
            .iter()
            .map(|grid| self.problem.trusted_answer(grid, ORACLE_EFFORT / grids.len() as u64));
        let answers = answers.collect::<Result<Vec<_>, _>>()?;
        let (input, answer) = (self.problem.input(grids), self.problem.outputs(&answers));
        let mut guard = OutputGuard::default();
        Ok(guard.save_test(&self.out, "failure", input.as_bytes(), Some(&answer))?.path)
    }

    fn spell(&self, stress: &Stress, batch: u64) -> CommandLine {
        let mut command = CommandLine::new(&["stress", self.problem.name()]);
        let seed = if let CaseSource::Random(generator) = &stress.source {
            Some(generator.seed())
        } else {
            None
        };
        self.shaping.spell(seed, &mut command);
        command.flag("exhaustive", self.exhaustive);
        command.values("cases", [stress.cases_through(batch)]);
        command.values("solver", &self.solver);
        command.values("exec", &self.exec);
        if !self.exec.is_empty() {
            self.running.spell(&RunDefaults::default(), &mut command);
        }
        command
    }
}

fn summarise(console: &Console, tester: &DiffTester, tally: &Tally, has_failed: bool) {
    let (style, outcome) = if has_failed { (BAD, "a failure") } else { (GOOD, "no disagreement") };
    console.say(format_args!(
        "{BOLD}{}{BOLD:#}: {style}{outcome}{style:#}",
        counted(tally.cases, "case")
    ));
    let seen = tester.contestants.iter().zip(&tally.seen);
    let seen: Vec<_> = seen
        .map(|(who, &count)| format!("{} ({})", printable(who.name()), grouped(count)))
        .collect();
    console.say(format_args!("seen by: {}", seen.join(", ")));
    console.say(format_args!("plans replayed and relations checked: {}", grouped(tally.examined)));
}

fn describe(problem: Problem, analysis: &FailureAnalysis) -> Result<String> {
    let Failure { grids, culprit, message, .. } = &analysis.failure;
    let mut text = format!("{BAD}failure:{BAD:#} {}\n\n", printable(message));
    let input = problem.input(grids);
    if input.len() <= PRINTED_BYTES {
        let _ = writeln!(text, "{input}");
    }
    if grids.len() > 1 {
        let _ = writeln!(text, "The input has {}. This is case {}:", measure(grids), culprit + 1);
    }
    if let Ok(picture) = Picture::of(problem, &grids[*culprit]) {
        let _ = writeln!(text, "{}", picture.text(page::viewport()));
    }
    let mut table = TextTable::default();
    for (name, statement) in analysis.statements()? {
        table.row([(BOLD, name), (Style::new(), &statement)]);
    }
    Ok(text + &table.text("  ", |_| false) + "\n")
}

fn measure(grids: &[Grid]) -> String {
    let cells = grids.iter().map(Grid::area).sum::<usize>();
    format!("{} of {}", counted(grids.len() as u64, "case"), counted(cells as u64, "cell"))
}
