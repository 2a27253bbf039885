//! `gridmill stress`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::command_line::CommandLine;
use super::console::{BAD, BOLD, Console, GOOD};
use super::options::Running;
use super::problem_choice::{ProblemChoice, ProblemParser, ReferenceOption};
use super::reading::Patterns;
use super::shaping::Shaping;
use super::{Context, Exit, failure, interrupt, summary, values};
use crate::commands::stress::{
    CaseChoice, FailureAnalysis, FailureReport, Finding, StressCounts, StressRequest, StressRun,
};
use crate::exec::{AnyProblem, InputFormat, Program};
use crate::results::OutputGuard;
use crate::support::units::{counted, duration, grouped, printable};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill stress bomb-man --exec ./solution
  gridmill stress minigolf.toml --exec ./fast
  gridmill stress crafting-mines --exec ./solution --from tests/37.in
  gridmill stress bomb-man --exhaustive --size 4x3")]
pub(super) struct Args {
    /// The problem to make cases of: its name, or a problem file that ends in .toml
    #[arg(value_parser = ProblemParser)]
    problem: ProblemChoice,

    /// A program to test, split into words and run without a shell; repeat it for several
    #[arg(long, value_name = "CMD")]
    exec: Vec<Program>,

    /// A solver to test; repeat it for several [default: all, but only auto beside a program]
    #[arg(long, value_name = "NAME", value_parser = values::solver(), value_delimiter = ',')]
    solver: Vec<&'static str>,

    /// Stop after this many cases
    #[arg(long, value_name = "N", value_parser = values::count())]
    cases: Option<u64>,

    /// Stop after this long [default: 10s, unless --cases, --from or --exhaustive ends the run]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time: Option<Duration>,

    /// Test the inputs in this file, folder or archive instead of random ones; repeat it for several
    #[arg(long, value_name = "PATH")]
    #[arg(conflicts_with_all = ["exhaustive", "family", "size", "targets", "density", "seed"])]
    from: Vec<PathBuf>,

    /// Test every grid up to --size [default: 3x3], instead of random ones
    #[arg(long, conflicts_with_all = ["family", "targets", "density", "seed"])]
    exhaustive: bool,

    /// How long to shrink a failure [default: 5s, or more for a slow program or a time-out]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    shrink_time: Option<Duration>,

    /// Where to save failure.in and failure.ans; earlier ones are kept under numbered names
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
    let programs = args.running.testers(&args.exec, &problem.run_defaults(), console)?;
    let corpus = (!args.from.is_empty())
        .then(|| Patterns::default().corpus(&args.from, &InputFormat::of(&problem), console))
        .transpose()?;
    let choice = match &corpus {
        Some(corpus) => CaseChoice::Files(corpus.inputs.clone()),
        None if args.exhaustive => {
            CaseChoice::Exhaustive(args.shaping.size.map(|sizes| sizes.most))
        }
        None => CaseChoice::Random { shape: args.shaping.shape(), seed: args.shaping.seed()? },
    };
    let (solvers, cases, time) = (&args.solver[..], args.cases, args.time);
    let run = StressRequest {
        problem: problem.clone(),
        solvers,
        programs: &programs,
        choice,
        cases,
        time,
    }
    .prepare()?;
    run.source
        .generator()
        .inspect(|generator| args.shaping.mention_seed(generator.seed(), console));
    interrupt::tidy_up_on_interrupt(console, None);

    let (began, show_progress) = (Instant::now(), console.budget_progress());
    let (counts, finding) = run.search(jobs, |counts, done| {
        show_progress(done, &|| counted(counts.cases, "case"));
    })?;
    console.finish();
    summarise(console, &run, &counts, finding.is_some());
    console.say(summary::pace(began.elapsed(), jobs, counts.cases, "cases"));

    let Some(Finding { batch, failure }) = finding else {
        args.mention_gaps(console, &run, &counts);
        ensure!(
            counts.has_checked(),
            "no answer was checked; allow more time, smaller cases or other solvers"
        );
        return Ok(Exit::Success);
    };
    console.say(format_args!("shrinking {}", failure::extent(&failure.cases)));
    let mut guard =
        corpus.as_ref().map(|corpus| OutputGuard::reading(corpus, true)).unwrap_or_default();
    guard.protect_programs(args.exec.iter().flat_map(Program::files).chain(problem.files()));
    let report = FailureAnalysis::new(&run.tester, Some((&run.source, batch)), failure).report(
        args.shrink_time,
        &mut guard,
        &args.out,
    );
    let command = args.command_line(&problem, &run, batch, &report).to_string();
    failure::show(report, &format!("to find it again: {}\n", printable(&command)), console)
}

impl Args {
    /// Warns of whatever the run could not cover.
    fn mention_gaps(&self, console: &Console, run: &StressRun, counts: &StressCounts) {
        for (contestant, own) in run.tester.contestants.iter().zip(&counts.contestants) {
            let name = contestant.name();
            if own.spared > 0 {
                let cases = counted(own.spared, "case");
                console.warn(format_args!(
                    "{name} would have run out of time on {cases}, and was left out of those"
                ));
            }
            // The time always ends during some case, which is worth a word only if that was a slow one.
            if own.ran_out_of_time && counts.cases < FEW_CASES {
                console.warn(format_args!(
                    "{name} ran out of time, after it had answered {}",
                    counted(own.answered, "case")
                ));
            } else if own.answered == 0 && counts.cases > 0 && self.solver.contains(&name) {
                console.warn(format_args!("these cases are too large for {name}"));
            }
        }
    }

    /// The command that finds the failure again.
    fn command_line(
        &self,
        problem: &AnyProblem,
        run: &StressRun,
        batch: u64,
        report: &FailureReport,
    ) -> CommandLine {
        let mut command = CommandLine::new(&["stress", &problem.to_string()]);
        let saved = report.unshrunk.as_ref().or(report.saved.as_ref().map(|(path, _)| path));
        match saved.filter(|_| run.tester.oracle.too_slow_at().is_some()) {
            // The sizes depended on the reference's speed, so the seed alone would not do.
            Some(path) => command.values("from", [path.display()]),
            None if !self.from.is_empty() => {
                command.values("from", self.from.iter().map(|path| path.display()))
            }
            None => {
                self.shaping
                    .spell(run.source.generator().map(|generator| generator.seed()), &mut command);
                command.flag("exhaustive", self.exhaustive);
                command.values("cases", [run.cases_through(batch)]);
            }
        }
        command.values("solver", &self.solver);
        command.values("exec", &self.exec);
        self.reference.spell(&mut command);
        if !self.exec.is_empty() {
            self.running.spell(&problem.run_defaults(), &mut command);
        }
        command
    }
}

/// A run that got through fewer cases than this was held up by whoever ran out of time.
const FEW_CASES: u64 = 100;

fn summarise(console: &Console, run: &StressRun, counts: &StressCounts, has_failed: bool) {
    let generator = run.source.generator();
    generator
        .and_then(|generator| generator.many_rejections())
        .inspect(|rejections| console.warn(rejections));
    let (style, outcome) = match (has_failed, counts.has_checked()) {
        (true, _) => (BAD, "a failure"),
        (false, true) => (GOOD, "no disagreement"),
        (false, false) => (BAD, "nothing checked"),
    };
    console.say(format_args!(
        "{BOLD}{}{BOLD:#}: {style}{outcome}{style:#}",
        counted(counts.cases, "case")
    ));
    let seen = run.tester.contestants.iter().zip(&counts.contestants);
    let seen: Vec<_> = seen
        .map(|(who, own)| format!("{} ({})", printable(who.name()), grouped(own.answered)))
        .collect();
    console.say(format_args!("seen by: {}", seen.join(", ")));
    if let Some(largest) = counts.largest {
        let possible = generator
            .map(|generator| generator.largest_size())
            .filter(|size| size.area() > largest.area());
        let possible = possible.map(|size| format!(", of a possible {size}")).unwrap_or_default();
        console.say(format_args!("largest case: {largest}{possible}"));
    }
    if let Some((size, time)) = run.tester.oracle.too_slow_at() {
        let time = duration(time);
        console.warn(format_args!("the reference was too slow at {size}, where it took over {time}, so the run kept to smaller cases"));
    }
    if run.tester.contestants.iter().any(|contestant| !contestant.is_program()) {
        console.say(format_args!(
            "plans replayed and metamorphic checks: {}",
            grouped(counts.examined)
        ));
    }
}
