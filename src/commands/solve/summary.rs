//! The summary of `solve`: what is collected for it during the run, and how it is shown.

use std::cmp::Reverse;
use std::io;
use std::time::Duration;

use serde::Serialize;

use super::lineup::Lineups;
use super::rivals::{self, FamilyFigures, Figures, Rivals};
use crate::cli::{BAD, BOLD, Console, DOUBTFUL, GOOD, PLAIN, Summary, breakdown, table};
use crate::input::Check;
use crate::input::corpus::Corpus;
use crate::results::{Changes, Outcome, Record, Status};
use crate::support::stats::Smallest;
use crate::support::units::{bytes, counted, duration, grouped, printable};

/// How many of the slowest cases are named for each problem and solver.
pub(super) const SLOWEST_NAMED: usize = 3;

/// The counts of some rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    /// The cases, and the faults in the place of one.
    pub(super) cases: u64,
    /// The rows, by their places in [`Status::OF_SOLVE`].
    outcomes: [u64; 4],
    pub(super) checks: Checks,
    /// The cases that the first contestant has no answer for.
    pub(super) unanswered: u64,
    /// The cases without an answer file.
    pub(super) unchecked: u64,
    /// Whether an input, an answer file or a solver failed, as opposed to an answer being wrong.
    pub(super) has_trouble: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Checks {
    pass: u64,
    pub(super) fail: u64,
    missing: u64,
}

/// The rows that the summary names, and the comparison of the contestants.
pub(super) struct Highlights<'a, 's> {
    lineups: &'a Lineups<'s>,
    by_problem: Vec<ProblemHighlights>,
    pub(super) first_failure: Option<Record>,
    pub(super) first_unchecked: Option<Record>,
}

struct ProblemHighlights {
    /// By solver.
    slowest: Vec<Smallest<Reverse<Duration>, Record, SLOWEST_NAMED>>,
    rivals: Rivals,
}

#[derive(Serialize)]
pub(super) struct SolveSummary<'a> {
    pub(super) files: u64,
    #[serde(flatten)]
    pub(super) results: Results<'a>,
    pub(super) shrink_command: Option<String>,
    pub(super) answer_files: Option<u64>,
    pub(super) resumed: u64,
    pub(super) changes: Option<Changes>,
    pub(super) bytes: u64,
    pub(super) jobs: usize,
    pub(super) elapsed_ns: u64,
    #[serde(skip)]
    pub(super) corpus: &'a Corpus,
    #[serde(skip)]
    pub(super) has_programs: bool,
}

/// What the rows add up to.
#[derive(Serialize)]
pub(super) struct Results<'a> {
    cases: u64,
    rows: u64,
    solved: u64,
    unreachable: u64,
    invalid: u64,
    error: u64,
    checks: Checks,
    first_failure: Option<NamedRow<'a>>,
    problems: Vec<ProblemResults<'a>>,
}

#[derive(Serialize)]
struct ProblemResults<'a> {
    name: &'static str,
    slowest: Vec<NamedRow<'a>>,
    contestants: Vec<Figures<'a>>,
    families: Vec<FamilyFigures<'a>>,
}

#[derive(Serialize)]
struct NamedRow<'a> {
    file: &'a str,
    case: Option<u64>,
    family: &'static str,
    solver: &'a str,
    solve_ns: u64,
    message: Option<String>,
}

impl Totals {
    #[inline]
    pub(super) fn add(&mut self, record: &Record) {
        self.outcomes[record.outcome.index()] += 1;
        let is_unanswered = record.answer().is_none();
        if record.contestant == 0 {
            self.cases += 1;
            self.unanswered += u64::from(is_unanswered);
            self.unchecked += u64::from(record.check == Some(Check::Missing));
        }
        match record.check {
            Some(Check::Pass) => self.checks.pass += 1,
            Some(Check::Fail | Check::Unreadable) => self.checks.fail += 1,
            Some(Check::Missing) => self.checks.missing += 1,
            // A program that gives no answer has failed its check, which is a finding.
            None => self.has_trouble |= is_unanswered,
        }
        self.has_trouble |= record.check == Some(Check::Unreadable);
    }

    pub(super) fn append(&mut self, more: &Self) {
        self.cases += more.cases;
        self.outcomes.iter_mut().zip(more.outcomes).for_each(|(count, more)| *count += more);
        self.checks.pass += more.checks.pass;
        self.checks.fail += more.checks.fail;
        self.checks.missing += more.checks.missing;
        self.unanswered += more.unanswered;
        self.unchecked += more.unchecked;
        self.has_trouble |= more.has_trouble;
    }

    pub(super) fn rows(&self) -> u64 {
        self.outcomes.iter().sum()
    }
}

impl<'a, 's> Highlights<'a, 's> {
    pub(super) fn new(lineups: &'a Lineups<'s>) -> Self {
        let by_problem = lineups.by_problem.iter().map(|lineup| ProblemHighlights {
            slowest: lineup.solvers.iter().map(|_| Smallest::default()).collect(),
            rivals: Rivals::default(),
        });
        Self {
            lineups,
            by_problem: by_problem.collect(),
            first_failure: None,
            first_unchecked: None,
        }
    }

    /// Takes the next row that matters. With several contestants, every row does.
    pub(super) fn add(&mut self, record: &Record) {
        if record.is_failure() {
            self.first_failure.get_or_insert_with(|| record.clone());
        }
        if record.check == Some(Check::Missing) {
            self.first_unchecked.get_or_insert_with(|| record.clone());
        }
        let Some(problem) = record.problem.filter(|_| record.outcome != Outcome::Invalid) else {
            return;
        };
        let ProblemHighlights { slowest, rivals } = &mut self.by_problem[problem.index()];
        if let Some(slowest) = slowest.get_mut(record.contestant) {
            slowest.offer(Reverse(record.solve_time()), || record.clone());
        }
        if let contestants @ 2.. = self.lineups.names(problem).len() {
            rivals.add(record, contestants);
        }
    }

    /// Whether there were cases, but none for the solver called `name`. It can tell only if times
    /// are taken.
    pub(super) fn is_unused(&self, name: &str) -> bool {
        let all = self.lineups.by_problem.iter().zip(&self.by_problem);
        let mut used = all.filter(|(_, it)| !it.slowest[0].entries().is_empty()).peekable();
        used.peek().is_some() && used.all(|(lineup, _)| lineup.names.iter().all(|it| it != name))
    }

    pub(super) fn results(&self, totals: &Totals) -> Results<'_> {
        let mut problems = Vec::new();
        for (lineup, highlights) in self.lineups.by_problem.iter().zip(&self.by_problem) {
            let slowest = highlights.slowest.iter().flat_map(Smallest::items);
            problems.push(ProblemResults {
                name: lineup.problem.name(),
                slowest: slowest.map(|record| self.named(record)).collect(),
                contestants: highlights.rivals.overall(&lineup.names),
                families: highlights.rivals.families(&lineup.names),
            });
        }
        problems.retain(|problem| !problem.slowest.is_empty());
        let [solved, unreachable, invalid, error] = totals.outcomes;
        Results {
            cases: totals.cases,
            rows: totals.rows(),
            solved,
            unreachable,
            invalid,
            error,
            checks: totals.checks,
            first_failure: self.first_failure.as_ref().map(|record| self.named(record)),
            problems,
        }
    }

    fn named<'r>(&'r self, record: &'r Record) -> NamedRow<'r> {
        NamedRow {
            file: &record.file,
            case: record.case,
            family: record.family,
            solver: self.lineups.name(record),
            solve_ns: record.solve_time().as_nanos() as u64,
            message: record.message(),
        }
    }
}

impl Summary for SolveSummary<'_> {
    fn show(&self, console: &Console) -> io::Result<()> {
        if console.is_quiet() {
            return Ok(());
        }
        let results = &self.results;
        let compared = results.problems.iter().filter(|it| !it.contestants.is_empty());
        let mut tables: Vec<_> =
            compared.map(|it| rivals::table(it.name, &it.families, &it.contestants)).collect();
        if !tables.is_empty() {
            if self.has_programs {
                tables.push("A program's time includes starting its process, and parsing.".into());
            }
            table::print_or_say(&tables.join("\n"), console)?;
        }
        self.show_counts(console);
        console.mention_resumed(self.resumed, self.changes);
        console.mention_passed_over(self.corpus);
        let rate = self.bytes as f64 / Duration::from_nanos(self.elapsed_ns).as_secs_f64();
        let unit = if results.rows == results.cases { "cases" } else { "rows" };
        let pace = console.pace(self.jobs, results.rows - self.resumed, unit);
        console.say(format_args!("{pace}, {}/s", bytes(rate as u64)));
        if results.cases > 1 {
            results.problems.iter().for_each(|problem| problem.show_slowest(console));
        }
        if let Some(command) = &self.shrink_command {
            console.say(format_args!("to shrink the first failure: {}", printable(command)));
        }
        Ok(())
    }
}

impl SolveSummary<'_> {
    fn show_counts(&self, console: &Console) {
        let Results { cases, rows, solved, unreachable, invalid, error, checks, .. } = self.results;
        let outcomes = [(solved, GOOD), (unreachable, PLAIN), (invalid, BAD), (error, BAD)];
        let outcomes = outcomes.into_iter().zip(Status::OF_SOLVE);
        let outcomes = breakdown(outcomes.map(|((count, style), (name, _))| (count, name, style)));
        let mut heading = format!("{} in {}", counted(cases, "case"), counted(self.files, "file"));
        if rows > cases {
            heading += &format!(", {}", counted(rows, "row"));
        }
        console.say(format_args!("{BOLD}{heading}{BOLD:#}: {outcomes}"));
        let Checks { pass, fail, missing } = checks;
        if pass + fail + missing > 0 {
            let checks =
                [(pass, "pass", GOOD), (fail, "fail", BAD), (missing, "missing", DOUBTFUL)];
            console.say(format_args!("checks: {}", breakdown(checks)));
        }
        if let Some(count) = self.answer_files {
            console.say(format_args!("answer files: {}", grouped(count)));
        }
    }
}

impl ProblemResults<'_> {
    fn show_slowest(&self, console: &Console) {
        for rows in self.slowest.chunk_by(|one, next| one.solver == next.solver) {
            console.say(format_args!("slowest: {} on {}", rows[0].solver, self.name));
            for row in rows {
                let time = duration(Duration::from_nanos(row.solve_ns));
                let family = if row.family.is_empty() {
                    String::new()
                } else {
                    format!(" ({})", row.family)
                };
                let case = row.case.unwrap_or_default();
                console
                    .say(format_args!("  {time:>8}  {}, case {case}{family}", printable(row.file)));
            }
        }
    }
}
