//! What a run records of its problem, and the standings that follow from that and its rows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize};

use super::expectation::{Expectation, TestName};
use super::groups::{Grader, Group};
use crate::exec::{Clock, Ruling, Verdict};
use crate::results::case_row::CaseRow;
use crate::results::judge_csv::{JudgeRow, NoVerdict};
use crate::support::units::duration;

/// All that grading needs to know of a problem and of a run on it, besides the rows.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GradingRecord {
    /// The problem, as it was named.
    pub(crate) problem: String,
    /// The group of all tests.
    pub(crate) groups: Group,
    /// The names of the groups that get a column.
    pub(crate) shown_groups: Vec<String>,
    pub(crate) has_points: bool,
    /// Whether the package declares tests that it does not have.
    pub(crate) lacks_tests: bool,
    /// The problem's own tests among the run's inputs, by their names in the column `file`.
    pub(crate) tests: BTreeMap<String, TestName>,
    /// First the programs that run, in the order of their rows, and then those that cannot.
    pub(crate) entrants: Vec<Entrant>,
    /// Whether those are the package's own submissions, and not programs given with `--exec`.
    pub(crate) has_submissions: bool,
    pub(crate) time_limit: Duration,
    pub(crate) clock: Clock,
    #[serde(deserialize_with = "margins_or_none")]
    pub(crate) margins: TimeMargins,
    /// Why the true time limit may be higher, so that a `TLE` proves nothing.
    pub(crate) time_doubt: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entrant {
    /// Its name in the column `program`.
    pub(crate) program: String,
    pub(crate) expectation: Expectation,
    /// Why it is not run, if it is not.
    pub(crate) obstacle: Option<String>,
}

/// How far from the time limit a format wants its submissions to stay.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct TimeMargins {
    /// The limit is at least this many times the slowest run that must not time out.
    pub(crate) below: f64,
    /// A submission that must time out takes at least this many times the limit.
    pub(crate) above: f64,
}

impl TimeMargins {
    pub(crate) const NONE: Self = Self { below: 1.0, above: 1.0 };
}

/// A run file may say `null` for a format that has no margins.
fn margins_or_none<'de, D: Deserializer<'de>>(source: D) -> Result<TimeMargins, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(TimeMargins::NONE))
}

/// How each program did on a package. The terminal, `--json` and the report all show this.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Standings {
    pub(crate) problem: String,
    pub(crate) time_limit_ns: u64,
    pub(crate) clock: Clock,
    pub(crate) has_points: bool,
    pub(crate) has_submissions: bool,
    pub(crate) groups: Vec<GroupHeading>,
    pub(crate) programs: Vec<Standing>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GroupHeading {
    pub(crate) name: String,
    pub(crate) max_points: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Standing {
    pub(crate) program: String,
    #[serde(flatten)]
    pub(crate) conclusion: Conclusion,
    /// The verdict and the points of all tests together.
    pub(crate) verdict: Option<Verdict>,
    pub(crate) points: Option<f64>,
    /// One for each of [`Standings::groups`].
    pub(crate) groups: Vec<GroupStanding>,
    /// Its longest run, by the clock of the time limit.
    pub(crate) slowest_ns: Option<u64>,
    /// How it comes too close to the time limit, if it does.
    pub(crate) margin_warning: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GroupStanding {
    /// `None` if no test of the group was run.
    pub(crate) verdict: Option<Verdict>,
    pub(crate) points: Option<f64>,
    /// Whether some test of the group got a verdict that the program must not get there.
    pub(crate) is_unexpected: bool,
}

/// Whether a program is what its package says. One given with `--exec` is expected to pass.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "standing", content = "cause", rename_all = "snake_case")]
pub(crate) enum Conclusion {
    AsExpected,
    /// The run had only some of the tests, and those show nothing unexpected.
    Undecided,
    /// The cause is words that follow "it".
    Unexpected(String),
    NotJudged(String),
}

/// Collects the rows of a run.
pub(crate) struct Scoreboard<'a> {
    record: &'a GradingRecord,
    /// For each entrant.
    rows: Vec<Rows<'a>>,
}

#[derive(Default)]
struct Rows<'a> {
    /// Only those on the problem's own tests, since there may be millions of other inputs.
    runs: Vec<Run<'a>>,
    /// The tests that were run, or skipped because they could not matter.
    settled: HashSet<&'a str>,
    slowest: Option<Duration>,
    /// The first verdict that it must not get, as words that follow "it".
    forbidden: Option<String>,
    /// The first reason why its verdicts are missing, or cannot be trusted.
    obstacle: Option<String>,
}

struct Run<'a> {
    test: &'a TestName,
    ruling: Ruling,
    time: Duration,
}

impl GradingRecord {
    /// Whether the problem has more than the one group of all tests.
    pub(crate) fn has_groups(&self) -> bool {
        !self.groups.members.is_empty()
    }

    /// The test in `file`. One that is not the problem's own has no name and no group.
    pub(crate) fn test(&self, file: &str) -> &TestName {
        static OTHER: TestName = TestName { test: String::new(), group: String::new() };
        self.tests.get(file).unwrap_or(&OTHER)
    }

    /// How the programs did, by the rows of all `shards` of the run. No shard alone can tell, for
    /// example, that a submission never fails.
    pub(crate) fn grade<Shard: Iterator<Item = CaseRow>>(
        &self,
        shards: impl Iterator<Item = Result<Shard>>,
    ) -> Result<Standings> {
        let mut scoreboard = Scoreboard::new(self);
        let mut next = 0;
        for shard in shards {
            for row in shard? {
                // Two entrants may have one name. Their rows then come in their order.
                let mut entrants = (next..self.entrants.len()).chain(0..next);
                let found = entrants.find(|&it| self.entrants[it].program == row.contestant);
                if let Some(row) = found.and_then(|entrant| JudgeRow::of_row(row, entrant)) {
                    next = row.program + 1;
                    scoreboard.add(&row);
                }
            }
        }
        Ok(scoreboard.standings())
    }

    /// Whether both expect the same of their programs, as the shards of one run must.
    pub(crate) fn expects_the_same_as(&self, other: &Self) -> bool {
        let written = |it: &Entrant| serde_json::to_string(&it.expectation).ok();
        self.entrants.iter().map(written).eq(other.entrants.iter().map(written))
    }

    /// Whether `row` is a failure that the package expects or allows of its program.
    pub(crate) fn expects_failure(&self, row: &CaseRow) -> bool {
        let expects = |verdict| {
            let entrant = self.entrants.iter().find(|it| it.program == row.contestant)?;
            Some(entrant.expectation.permits(self.test(&row.file), verdict))
        };
        row.status.is_failure() && row.status.verdict().and_then(expects) == Some(true)
    }
}

impl Standings {
    /// How many programs have a conclusion for which `is_wanted` holds.
    pub(crate) fn count(&self, is_wanted: fn(&Conclusion) -> bool) -> u64 {
        self.programs.iter().filter(|standing| is_wanted(&standing.conclusion)).count() as u64
    }
}

impl Conclusion {
    pub(crate) fn is_unexpected(&self) -> bool {
        matches!(self, Self::Unexpected(_))
    }

    pub(crate) fn is_not_judged(&self) -> bool {
        matches!(self, Self::NotJudged(_))
    }
}

impl<'a> Scoreboard<'a> {
    pub(crate) fn new(record: &'a GradingRecord) -> Self {
        Self { record, rows: record.entrants.iter().map(|_| Rows::default()).collect() }
    }

    pub(crate) fn add(&mut self, row: &JudgeRow) {
        let record = self.record;
        let rows = &mut self.rows[row.program];
        let own_test = record.tests.get(&row.file);
        let name = own_test.map_or(&row.file, |test| &test.test);
        rows.settled.extend(own_test.map(|test| test.test.as_str()));
        let (ruling, usage) = match &row.outcome {
            Ok(outcome) => outcome,
            Err(NoVerdict::Skipped) => return,
            Err(NoVerdict::Unjudged(cause)) => {
                rows.obstacle.get_or_insert_with(|| format!("on {name}, {cause}"));
                return;
            }
            Err(NoVerdict::Invalid(_)) => {
                rows.obstacle.get_or_insert_with(|| format!("the test {name} cannot be read"));
                return;
            }
        };
        let verdict = ruling.verdict;
        if !record.entrants[row.program].expectation.permits(record.test(&row.file), verdict) {
            rows.forbidden.get_or_insert_with(|| format!("gets {} on {name}", verdict.name()));
        }
        if let Some(doubt) = record.time_doubt.as_ref().filter(|_| verdict == Verdict::TimeLimit) {
            rows.obstacle.get_or_insert_with(|| format!("it gets TLE, but {doubt}"));
        }
        let time = usage.time(record.clock);
        rows.slowest = rows.slowest.max(Some(time));
        rows.runs.extend(own_test.map(|test| Run { test, ruling: ruling.clone(), time }));
    }

    pub(crate) fn standings(&self) -> Standings {
        let record = self.record;
        let all_groups: HashMap<_, _> =
            record.groups.all().into_iter().map(|group| (&group.name, group)).collect();
        let heading = |name: &String| GroupHeading {
            name: name.clone(),
            max_points: all_groups.get(name).and_then(|group| group.rules.range.max),
        };
        let entrants = record.entrants.iter().zip(&self.rows);
        Standings {
            problem: record.problem.clone(),
            time_limit_ns: record.time_limit.as_nanos() as u64,
            clock: record.clock,
            has_points: record.has_points,
            has_submissions: record.has_submissions,
            groups: record.shown_groups.iter().map(heading).collect(),
            programs: entrants.map(|(entrant, rows)| self.standing(entrant, rows)).collect(),
        }
    }

    fn standing(&self, entrant: &Entrant, rows: &Rows) -> Standing {
        let record = self.record;
        let rulings = rows.runs.iter().map(|run| (run.test.test.as_str(), &run.ruling)).collect();
        let mut grader = Grader::new(&rulings);
        let whole = grader.grade(&record.groups, !record.lacks_tests);
        let is_forbidden = |run: &&Run| !entrant.expectation.permits(run.test, run.ruling.verdict);
        let forbidden: Vec<_> = rows.runs.iter().filter(is_forbidden).collect();
        let group = |name: &String| {
            let grade = grader.grades.get(name.as_str());
            GroupStanding {
                verdict: grade.map(|grade| grade.verdict),
                points: grade.and_then(|grade| grade.points).filter(|_| record.has_points),
                is_unexpected: forbidden.iter().any(|run| run.test.group == *name),
            }
        };

        let mut all_tests = record.groups.all().into_iter().flat_map(Group::tests);
        let had_all = all_tests.all(|test| rows.settled.contains(test.name.as_str()));
        let obstacles = [&entrant.obstacle, &rows.obstacle, &grader.fault];
        let conclusion = if let Some(cause) = obstacles.into_iter().flatten().next() {
            Conclusion::NotJudged(cause.clone())
        } else if let Some(cause) = &rows.forbidden {
            Conclusion::Unexpected(cause.clone())
        } else if record.lacks_tests {
            Conclusion::NotJudged("the package lacks some of its tests".to_owned())
        } else if had_all {
            let verdicts: Vec<_> =
                rows.runs.iter().map(|run| (run.test, run.ruling.verdict)).collect();
            let unmet = entrant.expectation.unmet(&verdicts, &grader);
            unmet.map_or(Conclusion::AsExpected, Conclusion::Unexpected)
        } else {
            Conclusion::Undecided
        };
        Standing {
            program: entrant.program.clone(),
            verdict: whole.map(|grade| grade.verdict),
            points: whole.and_then(|grade| grade.points).filter(|_| record.has_points),
            groups: record.shown_groups.iter().map(group).collect(),
            slowest_ns: rows.slowest.map(|time| time.as_nanos() as u64),
            margin_warning: self
                .margin_warning(&entrant.expectation, &rows.runs)
                .filter(|_| record.has_submissions && conclusion == Conclusion::AsExpected),
            conclusion,
        }
    }

    fn margin_warning(&self, expectation: &Expectation, runs: &[Run]) -> Option<String> {
        let margins = self.record.margins;
        let limit = self.record.time_limit;
        let warning = |run: &Run, wanted: String| {
            format!(
                "takes {} on {}, which is inside the safety margin: {wanted} the limit of {}",
                duration(run.time),
                run.test.test,
                duration(limit)
            )
        };
        let quick = runs.iter().filter(|run| expectation.must_be_quick_on(run.test));
        if let Some(run) = quick.max_by_key(|run| run.time)
            && run.time.div_duration_f64(limit) * margins.below > 1.0
        {
            return Some(warning(run, format!("it should take at most 1/{} of", margins.below)));
        }
        let is_slow = |run: &&Run| {
            run.ruling.verdict == Verdict::TimeLimit && expectation.must_be_slow_on(run.test)
        };
        let slow: Vec<_> = runs.iter().filter(is_slow).collect();
        let slowest = slow.iter().max_by_key(|run| run.time)?;
        slow.iter()
            .all(|run| run.time > limit && run.time.div_duration_f64(limit) < margins.above)
            .then(|| warning(slowest, format!("it should take at least {} times", margins.above)))
    }
}
