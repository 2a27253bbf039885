//! `gridmill stress`: contestants answer case after case, and the first failure is shrunk.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::cli::failure::{report, save_trouble};
use crate::cli::values::{self, ProblemParser};
use crate::cli::{
    BAD, BOLD, CommandLine, Console, Context, DOUBTFUL, Exit, GOOD, Opened, ProgramArgs, Purpose,
    Request, ShapeArgs, ToolArgs,
};
use crate::exec::{Program, Tester};
use crate::input::corpus::Input;
use crate::search::{CaseChoice, FailureAnalysis, Finding, StressCounts, StressPlan, StressRun};
use crate::support::units::{counted, duration, grouped, printable};
use crate::task::{Task, TaskSource};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill stress bomb-man --exec sol.cpp
  gridmill stress --generator 'gen.py {seed} {size}' --reference brute.py --exec sol.cpp
  gridmill stress contest/maze --exec greedy.cpp
  gridmill stress minigolf.toml --exec ./fast
  gridmill stress crafting-mines --exec ./solution --from tests/37.in
  gridmill stress bomb-man --exhaustive --size 4x3")]
pub(super) struct Args {
    /// The problem: its name, a problem file that ends in .toml, or a package. It may be left out
    /// with --generator, or with --from and --reference
    #[arg(value_parser = ProblemParser, required_unless_present_any = ["generator", "from"])]
    problem: Option<TaskSource>,

    /// A program to test: a source file, a command that runs without a shell, or a folder of
    /// programs; repeat it for several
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

    /// Test the inputs in this file, folder or archive instead of random ones; repeat it for
    /// several
    #[arg(long, value_name = "PATH")]
    #[arg(conflicts_with_all = ["exhaustive", "family", "size", "targets", "density"])]
    #[arg(conflicts_with_all = ["seed", "generator"])]
    from: Vec<PathBuf>,

    /// Test every grid up to --size [default: 3x3], instead of random ones
    #[arg(long, conflicts_with_all = ["family", "targets", "density", "seed", "generator"])]
    exhaustive: bool,

    /// How long to shrink a failure [default: 5s for grids and 45s for text, or more for a slow
    /// program]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    shrink_time: Option<Duration>,

    /// Where to save failure.in and failure.ans; earlier ones are kept under numbered names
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
    match context.outputs().ensure_writable(&args.out) {
        // Most runs save nothing, so a current folder that cannot be written does not stop one.
        Err(error) if args.out == Path::new(".") => {
            context.console.warn(format_args!("{error}; a failure will not be saved"))
        }
        writable => writable?,
    }
    stress(args, context).map_err(|error| save_trouble(error, &args.out, context))
}

fn stress(args: &Args, context: &Context) -> Result<Exit> {
    ensure!(
        args.problem.is_some()
            || args.tools.generator.is_some()
            || args.tools.reference_args.reference.is_some(),
        "give the problem, or --reference for the right outputs of the inputs that --from gives"
    );
    let Opened { task, corpus, testers: mut programs, .. } = context.open(Request {
        problem: args.problem.as_ref(),
        paths: (!args.from.is_empty()).then_some(&args.from),
        options: &[&args.tools, &args.program_args],
        programs: &args.exec,
        ..Request::new(Purpose::Stress)
    })?;
    let choice = args.choice(corpus.inputs.clone())?;
    loop {
        if let Some(exit) = search_and_report(args, context, &task, &programs, choice.clone())? {
            return Ok(exit);
        }
        context.derive_time_limit(&task, &mut programs)?;
    }
}

/// Deriving a package's time limit takes long, and most runs can do without it. So this returns
/// `None` if a program breaks the lowest limit that there could be, and the true one is needed
/// after all.
fn search_and_report(
    args: &Args,
    context: &Context,
    task: &Arc<Task>,
    programs: &[Tester],
    choice: CaseChoice,
) -> Result<Option<Exit>> {
    let console = &context.console;
    let jobs = context.jobs();
    let solvers = &args.solver[..];
    let cases = args.cases;
    let time = args.time;
    let run =
        StressPlan { task: task.clone(), solvers, programs, choice, cases, time }.prepare()?;
    run.source
        .generator()
        .inspect(|generator| args.shape_args.mention_seed(generator.seed, console));

    let show_progress = console.budget_progress();
    let progress =
        |counts: &StressCounts, done| show_progress(done, &|| counted(counts.cases, "case"));
    context.save_before_ending();
    let (counts, finding) = run.search(jobs, progress, &|warning| console.warn(warning))?;
    if task.is_time_open() && finding.as_ref().is_some_and(|it| it.failure.is_time_out()) {
        return Ok(None);
    }
    console.finish();
    summarise(console, &run, &counts, finding.is_some());
    console.say(console.pace(jobs, counts.cases, "cases"));

    let Some(Finding { batch, failure }) = finding else {
        args.mention_gaps(console, &run, &counts);
        ensure!(
            counts.has_checked(),
            "no answer was checked; allow more time, smaller cases or other solvers"
        );
        args.ensure_complete(&run, &counts)?;
        return Ok(Some(Exit::Success));
    };
    let analysis = FailureAnalysis::new(&run.tester, Some(run.origin(batch)), failure);
    report(analysis, args.shrink_time, &args.out, context, &|saved| {
        format!(
            "to find it again: {}\n",
            printable(&args.command_line(task, &run, batch, saved).to_string())
        )
    })
    .map(Some)
}

impl Args {
    /// `inputs` are those of `--from`, or else the problem's own tests.
    fn choice(&self, mut inputs: Vec<Input>) -> Result<CaseChoice> {
        let shape = self.shape_args.shape();
        if self.exhaustive {
            return Ok(CaseChoice::Exhaustive(shape.size.map(|sizes| sizes.max)));
        }
        if inputs.is_empty() {
            return Ok(CaseChoice::Random { shape, seed: self.shape_args.seed()? });
        }
        if self.from.is_empty() {
            ensure!(
                shape.is_open(),
                "a package's own tests have no shape to set; give --generator"
            );
            inputs.sort_by_cached_key(Input::size);
        }
        Ok(CaseChoice::Files(inputs))
    }

    /// Fails unless all was tested that the user asked for.
    fn ensure_complete(&self, run: &StressRun, counts: &StressCounts) -> Result<()> {
        for (contestant, own) in run.tester.contestants.iter().zip(&counts.contestants) {
            let name = contestant.name();
            let is_named = contestant.program().is_some() || self.solver.contains(&name);
            ensure!(
                own.answered > 0 || !is_named,
                "{name} was not tested; allow more time, or smaller cases"
            );
        }
        let has_enough = self.cases.is_some_and(|cases| counts.cases >= cases);
        match run.source.shortfall(counts).filter(|_| !has_enough) {
            Some(shortfall) => bail!("{shortfall}; allow more --time, or a faster reference"),
            None => Ok(()),
        }
    }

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
            // The time always ends during some case, which is worth a word only if that was a slow
            // one.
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
        task: &Task,
        run: &StressRun,
        batch: u64,
        saved: Option<&Path>,
    ) -> CommandLine {
        let mut command = CommandLine::new("stress", task.given());
        let saved = saved.filter(|_| run.tester.oracle.too_slow_at().is_some());
        match saved {
            // The sizes depended on the reference's speed, so the seed alone would not do.
            Some(path) => command.values("from", [path.display()]),
            None if !self.from.is_empty() => {
                command.values("from", self.from.iter().map(|path| path.display()))
            }
            None if task.has_own_tests() && task.generator.is_none() && !self.exhaustive => {}
            None => {
                self.shape_args.push_args(
                    task,
                    run.source.generator().map(|generator| generator.seed),
                    &mut command,
                );
                command.flag("exhaustive", self.exhaustive);
                command.values("cases", [run.cases_through(batch)]);
            }
        }
        command.values("solver", &self.solver);
        command.values("exec", &self.exec);
        self.tools.push_args(saved.is_some(), &mut command);
        if !self.exec.is_empty() {
            self.program_args.push_args(task, &mut command);
        }
        command
    }
}

/// A run that got through fewer cases than this was held up by whoever ran out of time.
const FEW_CASES: u64 = 100;

fn summarise(console: &Console, run: &StressRun, counts: &StressCounts, has_failed: bool) {
    let generator = run.source.generator();
    generator
        .and_then(|generator| generator.review())
        .inspect(|rejections| console.warn(rejections));
    let (style, outcome) = match (has_failed, counts.has_checked()) {
        (true, _) => (BAD, "a failure"),
        (false, true) => (GOOD, "no disagreement"),
        (false, false) => (BAD, "nothing checked"),
    };
    let unchecked = counts.cases.saturating_sub(counts.checked);
    let gaps = [
        run.source.shortfall(counts),
        (counts.unanswered > 0).then(|| {
            format!(
                "the reference was too slow for {}",
                counted(counts.unanswered, "further input")
            )
        }),
        (unchecked > 0 && counts.has_checked()).then(|| {
            format!(
                "{} of them were not checked, since no two solvers answered",
                grouped(unchecked)
            )
        }),
    ];
    let gaps: Vec<_> = gaps.into_iter().flatten().filter(|_| !has_failed).collect();
    let gaps = if gaps.is_empty() {
        String::new()
    } else {
        format!(", but {DOUBTFUL}{}{DOUBTFUL:#}", gaps.join(", and "))
    };
    console.say(format_args!(
        "{BOLD}{}{BOLD:#}: {style}{outcome}{style:#}{gaps}",
        counted(counts.cases, "case")
    ));
    let seen = run.tester.contestants.iter().zip(&counts.contestants);
    let seen: Vec<_> = seen
        .map(|(who, own)| format!("{} ({})", printable(who.name()), grouped(own.answered)))
        .collect();
    console.say(format_args!("seen by: {}", seen.join(", ")));
    if let Some(largest) = counts.largest {
        let possible = generator
            .and_then(|generator| Some(generator.sizes?.max))
            .filter(|size| size.area() > largest.amount());
        let possible = possible.map(|size| format!(", of a possible {size}")).unwrap_or_default();
        console.say(format_args!("largest case: {largest}{possible}"));
    }
    if let Some((size, time)) = run.tester.oracle.too_slow_at() {
        let time = duration(time);
        console.warn(format_args!(
            "the reference was too slow at {size}, where it took over {time}, so the run kept to \
             smaller cases"
        ));
    }
    if run.tester.contestants.iter().any(|contestant| contestant.solver().is_some()) {
        console.say(format_args!(
            "plans replayed and metamorphic checks: {}",
            grouped(counts.examined)
        ));
    }
}
