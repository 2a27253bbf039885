//! Runs a command on each problem of a contest, and sums up with a row for each.
//!
//! Several problems are under way at once, so that no core waits while one problem builds its last
//! program. Each has a console that holds its messages back until the problems before it are shown.

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::args::Patterns;
use super::console::{BAD, BOLD, Console, GOOD, Unit, breakdown};
use super::context::{Context, Exit};
use super::summary::{JsonArgs, Summary};
use super::table::{self, Cell, Table};
use crate::exec::process::limit_running_programs;
use crate::input::corpus::{Contest, ContestProblem, Filter, remember_latest_archive};
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::units::counted;
use crate::task::PACKAGE_LAYOUTS;

/// More would only hold more tests in memory, since each problem alone can use every core.
const PROBLEMS_AT_ONCE: usize = 4;

/// The summary of a command that has run on one problem.
pub(crate) trait ProblemSummary: Summary + Send {
    /// The headings of its [`Self::figures`].
    const HEADINGS: &[&str];

    /// The figures in its row of a contest's table.
    fn figures(&self) -> Vec<u64>;

    fn exit(&self) -> Exit;
}

#[derive(Serialize)]
struct ContestSummary<S> {
    problems: Vec<Outcome<S>>,
}

#[derive(Serialize)]
struct Outcome<S> {
    package: String,
    /// What a run of this problem alone would exit with.
    exit_status: u8,
    /// Why it has no summary.
    error: Option<String>,
    summary: Option<S>,
}

impl Context {
    /// The contest that `paths` stand for, if they are not a single problem's.
    pub(crate) fn contest(
        &self,
        paths: &[PathBuf],
        patterns: &Patterns,
    ) -> Result<Option<Contest>> {
        // This search is followed by several more for each problem.
        remember_latest_archive();
        let filter =
            Filter::new(&patterns.include, &patterns.exclude)?.with_layouts(PACKAGE_LAYOUTS);
        let contest = Contest::find(paths, &filter).filter(|found| !found.problems.is_empty());
        for contest in contest.iter() {
            contest.warnings.iter().for_each(|warning| self.console.warn(warning));
            for stray in &contest.strays {
                self.console.error(format_args!(
                    "{} lies in none of the packages, so it was not used; leave it out with \
                     --exclude, or give it in a command of its own",
                    stray.name()
                ));
            }
        }
        Ok(contest)
    }

    /// Does the `work` for each problem of `contest`, and gives the worst of their statuses.
    pub(crate) fn run_contest<S: ProblemSummary>(
        &self,
        contest: &Contest,
        json_args: &JsonArgs,
        work: impl Fn(&ContestProblem, &Context) -> Result<S> + Sync,
    ) -> Result<Exit> {
        limit_running_programs(self.jobs());
        let problems = &contest.problems;
        let bar = self.console.progress(Some(problems.len() as u64), Unit::Items("problems"));
        let mut summary = ContestSummary { problems: Vec::new() };
        let mut worst = Exit::Success;
        let run = |index: usize| {
            let context = self.for_one_problem();
            let result = work(&problems[index], &context);
            (&problems[index], context, result)
        };
        let jobs = self.jobs().min(PROBLEMS_AT_ONCE);
        Pipeline { jobs, sources: problems.len(), window: PROBLEMS_AT_ONCE * jobs }.map(
            run,
            |(problem, context, result)| {
                let error = result.as_ref().err().map(|error| format!("{error:#}"));
                let mut shown = None;
                let exit = bar.suspend(|| {
                    context.console.release();
                    let exit = result.and_then(|own| {
                        let own = shown.insert(own);
                        if !json_args.json {
                            own.show(&context.console)?;
                        }
                        Ok(own.exit())
                    });
                    let exit = context.conclude(exit, false);
                    context.console.say("");
                    exit
                });
                worst = worst.max(exit);
                summary.problems.push(Outcome {
                    package: problem.root.to_string_lossy().into_owned(),
                    exit_status: exit as u8,
                    error,
                    summary: shown,
                });
                bar.inc(1);
                Ok(Flow::Continue(()))
            },
        )?;
        self.console.finish();
        json_args.print(&summary, &self.console)?;
        Ok(worst)
    }
}

impl<S: ProblemSummary> Summary for ContestSummary<S> {
    fn show(&self, console: &Console) -> io::Result<()> {
        // These are in the order of the exit statuses.
        let results = [(GOOD, "passed"), (BAD, "failed"), (BAD, "not checked in full")];
        let headings = ["problem"].iter().chain(S::HEADINGS).chain(&["result"]);
        let mut table = Table::headed(BOLD, headings.copied());
        for Outcome { package, exit_status, error, summary } in &self.problems {
            let mut row = vec![Cell::plain(package)];
            let counts = summary.iter().flat_map(S::figures);
            row.extend(counts.map(|count| Cell::plain(count.to_string())));
            row.resize(1 + S::HEADINGS.len(), Cell::plain("-"));
            row.push(match error {
                Some(error) => (BAD, format!("not checked: {error}")).into(),
                None => results[usize::from(*exit_status)].into(),
            });
            table.row(row);
        }
        let counts = results.iter().zip(0..).map(|(&(style, name), status)| {
            let count = self.problems.iter().filter(|it| it.exit_status == status).count();
            (count as u64, name, style)
        });
        let problems = counted(self.problems.len() as u64, "problem");
        console.say(format_args!("{BOLD}{problems}{BOLD:#}: {}", breakdown(counts)));
        table::print(&table.text("", |column| (1..=S::HEADINGS.len()).contains(&column)))
    }
}
