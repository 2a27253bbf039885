//! A package's test groups: how each program does in them, which runs a submission may skip, and
//! whether it is what the package expects.
//!
//! The ICPC format orders tests by name, letter by letter, while a corpus is in natural order. So
//! a group's first failure is the first by name, and only a test that is later in both orders is
//! skipped.

use std::collections::HashMap;

use anstyle::Style;
use parking_lot::Mutex;

use super::scores::{Score, legend};
use crate::cli::table::Table;
use crate::cli::{BAD, BOLD, DIM, DOUBTFUL, GOOD};
use crate::exec::{Tester, Verdict};
use crate::input::corpus::Corpus;
use crate::results::JudgeRow;
use crate::support::units::duration;
use crate::task::{Expectation, Package};

pub(super) struct Groups<'a> {
    names: Vec<&'a str>,
    /// For each input, its name in the package and the number of its group.
    tests: Vec<(&'a str, usize)>,
    /// For each program, if the package's own submissions are judged.
    expectations: Vec<&'a Expectation>,
    /// The inputs whose failures let a submission leave a part of a group.
    left_at: Mutex<HashMap<Part, Vec<usize>>>,
    /// For each program, the inputs that it has a verdict on.
    verdicts: Mutex<Vec<Vec<(usize, Verdict)>>>,
}

/// A program, a group, and which of the program's requirements are about the tests in question.
type Part = (usize, usize, Vec<bool>);

/// Whether a submission is what its package says.
#[derive(PartialEq)]
pub(super) enum Standing {
    AsExpected,
    /// Only tests that this run lacks could show the failure that is expected.
    Undecided,
    Unexpected(String),
}

impl<'a> Groups<'a> {
    pub(super) fn new(
        package: &'a Package,
        corpus: &Corpus,
        expectations: Vec<&'a Expectation>,
        programs: usize,
    ) -> Self {
        let (mut names, mut numbers) = (Vec::new(), HashMap::new());
        let test = |input| {
            let settings = package.settings(Some(input));
            let number = numbers.entry(&settings.group).or_insert_with(|| {
                names.push(settings.group.as_str());
                names.len() - 1
            });
            (settings.name.as_str(), *number)
        };
        let tests = corpus.inputs.iter().map(test).collect();
        Self {
            names,
            tests,
            expectations,
            left_at: Mutex::default(),
            verdicts: Mutex::new(vec![Vec::new(); programs]),
        }
    }

    /// Takes note of a verdict as soon as it is known, so that later runs need not start.
    pub(super) fn leave_if_settled(&self, program: usize, input: usize, verdict: Verdict) {
        if let Some((expectation, part)) = self.part(program, input)
            && expectation.is_settled_by(self.tests[input].0, verdict)
        {
            self.left_at.lock().entry(part).or_default().push(input);
        }
    }

    pub(super) fn has_left(&self, program: usize, input: usize) -> bool {
        let Some((_, part)) = self.part(program, input) else { return false };
        let is_earlier = |&failed: &usize| failed < input && self.tests[failed] < self.tests[input];
        self.left_at.lock().get(&part).is_some_and(|failures| failures.iter().any(is_earlier))
    }

    /// Whether the package expects or allows this verdict, so that it is no finding.
    pub(super) fn permits(&self, program: usize, input: usize, verdict: Verdict) -> bool {
        self.expectations.get(program).is_some_and(|it| it.permits(self.tests[input].0, verdict))
    }

    /// Takes the rows in the order of their inputs.
    pub(super) fn add(&self, input: usize, row: &JudgeRow) {
        if let Ok((ruling, _)) = &row.outcome {
            self.leave_if_settled(row.program, input, ruling.verdict);
            self.verdicts.lock()[row.program].push((input, ruling.verdict));
        }
    }

    /// The standing of each submission, given whether it `had_all` the package's tests.
    pub(super) fn standings(&self, had_all: impl Fn(usize) -> bool) -> Vec<Standing> {
        let verdicts = self.verdicts.lock();
        let standing = |(program, expectation): (usize, &&Expectation)| {
            let named = |&(input, verdict): &(usize, Verdict)| (self.tests[input].0, verdict);
            let verdicts: Vec<_> = verdicts[program].iter().map(named).collect();
            match expectation.difference(&verdicts, had_all(program)) {
                Some(difference) => Standing::Unexpected(difference),
                None if expectation.difference(&verdicts, true).is_some() => Standing::Undecided,
                None => Standing::AsExpected,
            }
        };
        self.expectations.iter().enumerate().map(standing).collect()
    }

    /// A row for each program, with its first failure in each group.
    pub(super) fn table(
        &self,
        testers: &[Tester],
        scores: &[Score],
        standings: &[Standing],
    ) -> String {
        let has_mistakes = scores.iter().any(|score| !score.mistakes.is_empty());
        let groups = self.names.iter().map(|name| name.strip_prefix("secret/").unwrap_or(name));
        let last = [
            ("slowest", true),
            ("as expected", !standings.is_empty()),
            ("known mistake", has_mistakes),
        ];
        let last = last.into_iter().filter(|&(_, is_shown)| is_shown).map(|(name, _)| name);
        let mut table = Table::default();
        table.row(["program"].into_iter().chain(groups).chain(last).map(|name| (BOLD, name)));
        for (program, verdicts) in self.verdicts.lock().iter().enumerate() {
            let (score, mut firsts) = (&scores[program], vec![None; self.names.len()]);
            let rank = |&(input, verdict): &(usize, Verdict)| {
                (verdict == Verdict::Accepted, self.tests[input].0)
            };
            for &result in verdicts {
                let first = &mut firsts[self.tests[result.0].1];
                *first = first.take().into_iter().chain([result]).min_by_key(rank);
            }
            let cell = |first: Option<(usize, Verdict)>| match first {
                None => (DIM, "-".to_owned()),
                Some((_, Verdict::Accepted)) => (GOOD, Verdict::Accepted.name().to_owned()),
                Some((input, verdict)) => (
                    if self.permits(program, input, verdict) { DOUBTFUL } else { BAD },
                    verdict.name().to_owned(),
                ),
            };
            let standing = standings.get(program).map(|standing| match standing {
                Standing::AsExpected => (GOOD, "yes".to_owned()),
                Standing::Undecided => (DOUBTFUL, "not shown by these tests".to_owned()),
                Standing::Unexpected(difference) => (BAD, format!("no: it {difference}")),
            });
            let plain = |text: String| (Style::new(), text);
            let slowest =
                score.slowest.as_ref().map(|(usage, _)| duration(usage.time(score.clock)));
            let cells = [plain(testers[program].program().to_string())]
                .into_iter()
                .chain(firsts.into_iter().map(cell));
            let mistakes = has_mistakes.then(|| plain(score.mistake_names().join(" or ")));
            table.row(
                cells.chain([plain(slowest.unwrap_or_default())]).chain(standing).chain(mistakes),
            );
        }
        table.fitted_text("", 1, |column| column == self.names.len() + 1) + &legend(scores)
    }

    fn part(&self, program: usize, input: usize) -> Option<(&Expectation, Part)> {
        let (expectation, (name, group)) = (*self.expectations.get(program)?, self.tests[input]);
        Some((expectation, (program, group, expectation.scope(name))))
    }
}
