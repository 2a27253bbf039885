//! `gridmill stress`: contestants answer case after case, and the first failure is shrunk.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::cli::failure::{FailureReport, Reporter, save_trouble};
use crate::cli::values::{self, ProblemParser};
use crate::cli::{
    BAD, BOLD, CommandLine, Console, Context, DOUBTFUL, Exit, GOOD, JsonArgs, Opened, ProgramArgs,
    Purpose, Request, ShapeArgs, Summary, ToolArgs, table,
};
use crate::exec::Program;
use crate::input::corpus::Input;
use crate::search::{CaseChoice, EditCounts, Finding, Role, StressPlan, StressRun};
use crate::support::order::Order;
use crate::support::units::{counted, duration, grouped, printable};
use crate::task::{Contestant, TaskSource};

/// A run that got through fewer cases than this was held up by whoever ran out of time.
const FEW_CASES: u64 = 100;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridmill stress bomb-man --exec sol.cpp
  gridmill stress --generator 'gen.py {seed} {size}' --reference brute.py --exec sol.cpp
  gridmill stress contest/maze --exec greedy.cpp
  gridmill stress contest/maze
  gridmill stress --from sample.in --validator valid.py --reference brute.py --exec sol.cpp
  gridmill stress minigolf.toml --exec ./fast
  gridmill stress crafting-mines --exec ./solution --from tests/37.in
  gridmill stress bomb-man --exhaustive --size 4x3")]
pub(super) struct Args {
    /// The problem: its name, a problem file that ends in .toml, or a package. It may be left out
    /// with --generator, or with --from and --reference
    #[arg(value_parser = ProblemParser, required_unless_present_any = ["generator", "from"])]
    problem: Option<TaskSource>,

    /// A program to test: a source file, a command that runs without a shell, or a folder of
    /// programs; repeat it for several [default: a package's own submissions]
    #[arg(long, value_name = "CMD")]
    exec: Vec<Program>,

    /// A solver to test; repeat it for several [default: every solver, or only auto with --exec]
    #[arg(long, value_name = "NAME", value_parser = values::solver(), value_delimiter = ',')]
    solver: Vec<&'static str>,

    /// Stop after this many cases
    #[arg(long, value_name = "N", value_parser = values::count())]
    cases: Option<u64>,

    /// Stop after this long [default: 10s, counted after the tests of --from or a package have run;
    /// no limit with --cases or --exhaustive]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    time: Option<Duration>,

    /// Test the inputs in this file, folder or archive, and then new inputs made by editing them;
    /// repeat it for several
    #[arg(long, value_name = "PATH")]
    #[arg(conflicts_with_all = ["exhaustive", "family", "size", "targets", "density"])]
    #[arg(conflicts_with = "generator")]
    from: Vec<PathBuf>,

    /// Test every grid up to --size [default: 3x3], instead of random ones
    #[arg(long, conflicts_with_all = ["family", "targets", "density", "seed", "generator"])]
    exhaustive: bool,

    /// How long to spend making a failing input smaller [default: 5s for a grid and 45s for any
    /// other input, or more for a slow program]
    #[arg(long, value_name = "TIME", value_parser = values::time)]
    shrink_time: Option<Duration>,

    /// Where to save failure.in and failure.ans; earlier ones are kept under numbered names
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,

    #[command(flatten)]
    json_args: JsonArgs,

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
    // A built-in problem's solvers are tested only if they are named, or if nothing else is there.
    let has_submissions = !task.submissions.is_empty() && args.solver.is_empty();
    let are_submissions = args.exec.is_empty() && has_submissions;
    if are_submissions {
        let left_out;
        (programs, left_out) = context.entrants(&task, &[])?;
        for program in left_out.iter().filter(|it| !it.is_unbuilt) {
            let message = format!("{} was not tested: {}", program.program, program.cause);
            context.console.error(message);
        }
        context.derive_time_limit(&task, &mut programs)?;
    }
    loop {
        let plan = StressPlan {
            task: task.clone(),
            contestants: Contestant::line_up(&task, &args.solver, |_| true, &programs)?,
            are_solvers_named: !args.solver.is_empty(),
            choice: choice.clone(),
            cases: args.cases,
            time: args.time,
        };
        let mut run = plan.prepare()?;
        if are_submissions {
            run.expect_of_submissions();
        }
        match search(args, context, &mut run, are_submissions)? {
            Some(failures) => return conclude(args, context, &run, failures),
            None => context.derive_time_limit(&task, &mut programs)?,
        }
    }
}

/// The first failure, shrunk, or that of each program if they `are_submissions`.
///
/// Deriving a package's time limit takes long, and most runs can do without it. So this returns
/// `None` if a program breaks the lowest limit that there could be, and the true one is needed
/// after all.
fn search(
    args: &Args,
    context: &Context,
    run: &mut StressRun,
    are_submissions: bool,
) -> Result<Option<Vec<FailureReport>>> {
    let console = &context.console;
    run.source.seed().inspect(|&seed| args.shape_args.mention_seed(seed, console));
    context.save_before_ending();
    let mut failures = Vec::new();
    loop {
        let show_progress = console.budget_progress();
        let finding = run.search(
            context.jobs(),
            &|counts, done| show_progress(done, &|| counted(counts.cases, "case")),
            &|warning| console.warn(warning),
        );
        console.finish();
        let Finding { batch, failure } = match finding {
            Ok(Some(finding)) => finding,
            Ok(None) => break,
            Err(error) if failures.is_empty() => return Err(error),
            Err(error) => {
                context.show_error(&save_trouble(error, &args.out, context));
                break;
            }
        };
        if run.tester.task().is_time_open() && failure.is_time_out() {
            return Ok(None);
        }
        let next = are_submissions.then(|| run.roles_after(&failure));
        let reporter = Reporter { tester: &run.tester, folder: &args.out, context };
        let mut report = reporter.report(failure, Some(run.origin(batch)), args.shrink_time);
        let saved = report.found.as_deref().filter(|_| !are_submissions);
        report.command = Some(args.command_line(run, batch, saved).to_string());
        failures.push(report);
        match next {
            Some(roles) => run.tester.roles = roles,
            None => break,
        }
    }
    failures.extend(Reporter { tester: &run.tester, folder: &args.out, context }.report_doubt());
    Ok(Some(failures))
}

/// Prints the summary. A run without a failure must have tested all that it was asked to.
fn conclude(
    args: &Args,
    context: &Context,
    run: &StressRun,
    failures: Vec<FailureReport>,
) -> Result<Exit> {
    let summary = StressSummary::of(run, failures, context);
    args.json_args.print(&summary, &context.console)?;
    if !summary.failures.is_empty() {
        return Ok(Exit::Finding);
    }
    args.mention_gaps(&context.console, run);
    ensure!(
        run.counts.checked > 0,
        "no answer was checked; allow more time, smaller cases or other solvers"
    );
    args.ensure_complete(run)?;
    Ok(Exit::Success)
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
            shape.ensure_open_for_own_tests()?;
            inputs.order_by_key(Input::size);
        }
        Ok(CaseChoice::Files { inputs, seed: self.shape_args.seed()? })
    }

    /// Fails unless all was tested that the user asked for.
    fn ensure_complete(&self, run: &StressRun) -> Result<()> {
        let counts = &run.counts;
        for (index, contestant) in run.tester.contestants.iter().enumerate() {
            let name = contestant.name();
            let is_named = contestant.program().is_some() || self.solver.contains(&name);
            let is_tested = counts.contestants[index].answered > 0;
            ensure!(
                !is_named || is_tested || run.tester.roles[index] == Role::Done,
                "{name} was not tested; allow more time, or smaller cases"
            );
        }
        ensure!(
            run.source.edit_counts().is_none_or(|edits| !edits.could_not_search),
            "the given tests pass, but nearly all edits of them were rejected; give --generator, or more tests"
        );
        let has_enough = self.cases.is_some_and(|cases| counts.cases >= cases);
        match run.source.shortfall(counts).filter(|_| !has_enough) {
            Some(shortfall) => bail!("{shortfall}; allow more --time, or a faster reference"),
            None => Ok(()),
        }
    }

    /// Warns of whatever the run could not cover.
    fn mention_gaps(&self, console: &Console, run: &StressRun) {
        let counts = &run.counts;
        if let Some((size, time)) = run.tester.oracle.too_slow_at() {
            console.warn(format_args!(
                "the reference was too slow at {size}, where it took over {}, so the run kept to \
                 smaller cases",
                duration(time)
            ));
        }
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
                let cases = counted(own.answered, "case");
                console.warn(format_args!("{name} ran out of time, after it had answered {cases}"));
            } else if own.answered == 0 && counts.cases > 0 && self.solver.contains(&name) {
                console.warn(format_args!("these cases are too large for {name}"));
            }
        }
    }

    /// The command that finds the failure again.
    fn command_line(&self, run: &StressRun, batch: u64, saved: Option<&Path>) -> CommandLine {
        let task = run.tester.task();
        let mut command = CommandLine::new("stress", task.given());
        let saved = saved.filter(|_| run.tester.oracle.too_slow_at().is_some());
        match saved {
            // The sizes depended on the reference's speed, so the seed alone would not do.
            Some(path) => command.values("from", [path.display()]),
            None => {
                command.values("from", self.from.iter().map(|path| path.display()));
                self.shape_args.push_args(task, run.source.seed(), &mut command);
                command.flag("exhaustive", self.exhaustive);
                let is_endless = run.source.seed().is_some() || self.exhaustive;
                command.values("cases", is_endless.then(|| run.cases_through(batch)));
            }
        }
        command.values("solver", &self.solver);
        command.values("exec", &self.exec);
        self.tools.push_args(saved.is_some(), &mut command);
        if run.tester.contestants.iter().any(|it| it.program().is_some()) {
            self.program_args.push_args(task, &mut command);
        }
        command
    }
}

#[derive(Serialize)]
struct StressSummary {
    cases: u64,
    checked: u64,
    /// What the run was asked to test and did not, as words.
    gaps: Vec<String>,
    contestants: Vec<ContestantSummary>,
    largest_case: Option<String>,
    #[serde(skip)]
    largest_possible: Option<String>,
    /// `None` unless solvers take part.
    plans_replayed: Option<u64>,
    edits: Option<EditCounts>,
    seed: Option<u64>,
    failures: Vec<FailureReport>,
    jobs: usize,
    elapsed_ns: u64,
}

#[derive(Serialize)]
struct ContestantSummary {
    name: String,
    answered: u64,
    /// Whether it is expected to fail, and nothing has made it.
    unbroken: bool,
    /// The only groups that it must pass, if the package names some.
    groups: Option<BTreeSet<String>>,
}

impl StressSummary {
    fn of(run: &StressRun, failures: Vec<FailureReport>, context: &Context) -> Self {
        let StressRun { tester, source, counts, .. } = run;
        let generator = source.generator();
        generator.and_then(|it| it.review()).inspect(|rejections| context.console.warn(rejections));
        let mut gaps = Vec::from_iter(source.shortfall(counts));
        if counts.unanswered > 0 {
            let inputs = counted(counts.unanswered, "further input");
            gaps.push(format!("the reference was too slow for {inputs}"));
        }
        if counts.checked > 0 && counts.checked < counts.cases {
            let unchecked = grouped(counts.cases - counts.checked);
            gaps.push(format!(
                "{unchecked} of them were not checked, since no two solvers answered"
            ));
        }
        if source.edit_counts().is_some_and(|edits| edits.could_not_search) {
            gaps.push(
                "it could not search for new inputs, since nearly all were rejected".to_owned(),
            );
        }
        let contestant = |index: usize| ContestantSummary {
            name: tester.contestants[index].name().to_owned(),
            answered: counts.contestants[index].answered,
            unbroken: tester.roles[index] == Role::Unbroken,
            groups: tester.roles[index].group_names(tester.task()),
        };
        let possible = generator.and_then(|generator| Some(generator.sizes?.max));
        let possible =
            possible.filter(|size| counts.largest.is_some_and(|it| it.amount() < size.area()));
        let has_solvers = tester.contestants.iter().any(|it| it.solver().is_some());
        Self {
            cases: counts.cases,
            checked: counts.checked,
            gaps: if failures.is_empty() { gaps } else { Vec::new() },
            contestants: (0..tester.contestants.len()).map(contestant).collect(),
            largest_case: counts.largest.map(|size| size.to_string()),
            largest_possible: possible.map(|size| size.to_string()),
            plans_replayed: has_solvers.then_some(counts.examined),
            edits: run.edit_counts().filter(|edits| edits.made > 0),
            seed: source.seed(),
            failures,
            jobs: context.jobs(),
            elapsed_ns: context.console.began.elapsed().as_nanos() as u64,
        }
    }
}

impl Summary for StressSummary {
    fn show(&self, console: &Console) -> io::Result<()> {
        let (style, outcome) = match self.failures.len() {
            0 if self.checked == 0 => (BAD, "nothing checked".to_owned()),
            0 => (GOOD, "no disagreement".to_owned()),
            1 => (BAD, "a failure".to_owned()),
            count => (BAD, counted(count as u64, "failure")),
        };
        let gaps = match &self.gaps[..] {
            [] => String::new(),
            gaps => format!(", but {DOUBTFUL}{}{DOUBTFUL:#}", gaps.join(", and ")),
        };
        let cases = counted(self.cases, "case");
        console.say(format_args!("{BOLD}{cases}{BOLD:#}: {style}{outcome}{style:#}{gaps}"));
        if let Some(EditCounts { made, valid, different_answers, .. }) = self.edits {
            let answers = counted(different_answers, "different answer");
            let [made, valid] = [made, valid].map(grouped);
            console.say(format_args!("new inputs: {made} made, {valid} valid, with {answers}"));
        }
        let seen =
            |it: &ContestantSummary| format!("{} ({})", printable(&it.name), grouped(it.answered));
        let seen: Vec<_> = self.contestants.iter().map(seen).collect();
        console.say(format_args!("seen by: {}", seen.join(", ")));
        for ContestantSummary { name, unbroken, groups, .. } in &self.contestants {
            let name = printable(name);
            if *unbroken {
                console.warn(format_args!("{name} is expected to fail, and no input made it"));
            }
            if let Some(groups) = groups {
                let groups = Vec::from_iter(groups.iter().map(|group| printable(group))).join(", ");
                console.say(format_args!("{name} only has to pass {groups}"));
            }
        }
        if let Some(largest) = &self.largest_case {
            let possible =
                self.largest_possible.as_ref().map(|size| format!(", of a possible {size}"));
            console.say(format_args!("largest case: {largest}{}", possible.unwrap_or_default()));
        }
        if let Some(count) = self.plans_replayed {
            console.say(format_args!("plans replayed and metamorphic checks: {}", grouped(count)));
        }
        console.say(console.pace(self.jobs, self.cases, "cases"));
        let failures: Vec<_> = self.failures.iter().map(FailureReport::to_string).collect();
        table::print(&failures.join("\n"))
    }
}
