//! Makes sure that a failure is a true one.
//!
//! A validator may accept an input that the statement forbids, and then no answer is right. That
//! shows when the accepted submissions do not agree on it. So they are all asked before a program
//! is blamed for an input that nobody gave us.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Error, Result, bail};
use parking_lot::Mutex;

use super::failure::complaint;
use crate::exec::{Test, Tester, ToolError};
use crate::input::Hashing;
use crate::input::corpus::Input;
use crate::task::{Cases, Contestant, Submission, Task, is_time_up};

/// An accepted submission gets this many time limits, and at least this long, since the question
/// is only what it answers.
const TIME_LIMITS: u32 = 3;
const MIN_TIME: Duration = Duration::from_secs(10);

/// What a contestant's failure means.
#[derive(Clone, PartialEq)]
pub(crate) enum Role {
    /// Any failure is its fault.
    Tested,
    /// It need only pass the groups that are marked.
    Partial(Vec<bool>),
    /// It is one of the accepted submissions, which are tested against each other.
    Accepted,
    /// It is expected to fail, and has not failed a given test so far.
    Unbroken,
    /// It takes no further part.
    Done,
}

impl Role {
    /// The role of a `contestant` that the user has named.
    pub(super) fn of_named(task: &Task, contestant: Contestant) -> Self {
        let Some(tester) = contestant.program() else { return Self::Tested };
        let submission = task.submissions.iter().find(|it| it.program.is_same(tester.program()));
        let wrong = submission.filter(|it| !it.expectation.is_accepted());
        wrong.and_then(|it| Self::partial(task, it)).unwrap_or(Self::Tested)
    }

    /// The role of `contestant`, when all the submissions are tested.
    pub(super) fn of_submission(task: &Task, contestant: Contestant) -> Self {
        match task.submission(contestant.name()) {
            _ if contestant.program().is_none() => Self::Tested,
            Some(it) if it.expectation.is_accepted() => Self::Accepted,
            Some(it) if it.expectation.demands_failure() => Self::Unbroken,
            other => other.and_then(|it| Self::partial(task, it)).unwrap_or(Self::Done),
        }
    }

    /// `None` unless `submission` must pass some group besides the samples.
    pub(super) fn partial(task: &Task, submission: &Submission) -> Option<Self> {
        let groups = task.tests.group_settings();
        let marks: Vec<_> =
            groups.iter().map(|it| submission.expectation.must_pass(&it.name)).collect();
        marks[..task.tests.secret_groups()].contains(&true).then_some(Self::Partial(marks))
    }

    /// The only groups that it must pass, if there are such.
    pub(crate) fn group_names(&self, task: &Task) -> Option<BTreeSet<String>> {
        let Self::Partial(marks) = self else { return None };
        let groups = task.tests.group_settings().iter().zip(marks);
        Some(
            groups
                .filter(|(_, is_marked)| **is_marked)
                .map(|(it, _)| it.name.group.clone())
                .collect(),
        )
    }

    pub(super) fn takes(&self, group: usize) -> bool {
        match self {
            Self::Partial(marks) => marks[group],
            role => *role != Self::Done,
        }
    }
}

/// A valid input for which nobody can be blamed, since its right answer is not known.
pub(crate) struct Doubt {
    pub(crate) input: Arc<Vec<u8>>,
    pub(crate) message: String,
    /// Whether it shows a fault of the package. Otherwise a tool that the user named has failed.
    pub(crate) is_finding: bool,
}

/// The accepted submissions of a task, other than its reference.
pub(crate) struct Agreement {
    task: Arc<Task>,
    /// They are built when the first failure is found.
    submissions: OnceLock<Vec<Result<Tester, String>>>,
    /// The first one.
    doubt: Mutex<Option<Doubt>>,
}

impl Agreement {
    pub(super) fn new(task: Arc<Task>) -> Self {
        Self { task, submissions: OnceLock::new(), doubt: Mutex::default() }
    }

    /// `None` if all but the `blamed` program agree on `cases` of `group`. The reference's output
    /// is `expected`, if it has been asked already.
    pub(crate) fn check(
        &self,
        cases: &Cases,
        group: usize,
        blamed: &Tester,
        expected: Option<Vec<u8>>,
    ) -> Result<Option<Doubt>> {
        if !self.task.submissions.iter().any(|it| it.expectation.is_accepted()) {
            return Ok(None);
        }
        let flags = self.task.tests.group_settings()[group].check_flags.clone();
        let test = match expected {
            Some(expected) => cases.test(expected, flags),
            None if !self.task.format.is_solvable() && self.task.reference.is_none() => {
                return Ok(None);
            }
            None => match self.task.test_with(cases, flags, self.time()) {
                Ok(test) => test,
                Err(error) => return self.doubt_of(error, cases, group).map(Some),
            },
        };
        let mut differences = Vec::new();
        let submissions = self.submissions().iter().flatten();
        for tester in submissions.filter(|it| !it.program().is_same(blamed.program())) {
            differences.extend(self.difference(tester, &test)?);
        }
        Ok((!differences.is_empty()).then(|| Doubt {
            input: cases.input(),
            message: self.disagreement(&differences.join("; "), group),
            is_finding: true,
        }))
    }

    /// The words for accepted submissions that have `differences` from the reference.
    pub(super) fn disagreement(&self, differences: &str, group: usize) -> String {
        let reference =
            self.task.reference.as_ref().map_or("gridmill's solver", |it| it.program().typed());
        format!(
            "the accepted submissions differ on {}; compared with {reference}, {differences}",
            self.valid_input(group)
        )
    }

    /// A tool's `error` on `cases` as a doubt. Any other error is returned.
    pub(crate) fn doubt_of(&self, error: Error, cases: &Cases, group: usize) -> Result<Doubt> {
        if is_time_up(&error)
            || error.downcast_ref().is_none_or(|it: &ToolError| it.input.is_none())
        {
            return Err(error);
        }
        Ok(Doubt {
            input: cases.input(),
            message: format!("on {}, {error:#}", self.valid_input(group)),
            is_finding: self.task.reference.as_ref().is_some_and(|it| it.program().is_of_package()),
        })
    }

    pub(crate) fn note(&self, doubt: Option<Doubt>) {
        doubt.into_iter().for_each(|doubt| _ = self.doubt.lock().get_or_insert(doubt));
    }

    pub(crate) fn take_doubt(&self) -> Option<Doubt> {
        self.doubt.lock().take()
    }

    /// Why some of the accepted submissions could not be asked.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = &String> {
        self.submissions.get().into_iter().flatten().filter_map(|it| it.as_ref().err())
    }

    fn valid_input(&self, group: usize) -> String {
        let names: Vec<_> = self.task.validators.iter().map(|it| it.program().typed()).collect();
        let group = &self.task.tests.group_settings()[group].name.group;
        let validators = names.join(" and ");
        match group.as_str() {
            _ if names.is_empty() => "a new input".to_owned(),
            "" => format!("a new input that the validator {validators} accepts"),
            _ => {
                format!("a new input that the validator {validators} accepts for the group {group}")
            }
        }
    }

    fn time(&self) -> Duration {
        MIN_TIME.max(TIME_LIMITS * self.task.limits().time)
    }

    fn difference(&self, tester: &Tester, test: &Test) -> Result<Option<String>> {
        let result = tester.test_within(test, self.time())?;
        Ok((!result.ruling.is_accepted()).then(|| complaint(tester, &result)))
    }

    fn submissions(&self) -> &[Result<Tester, String>] {
        self.submissions.get_or_init(|| {
            let reference = self.task.reference.as_ref().map(|it| it.program().typed());
            let accepted = self.task.submissions.iter().filter(|it| it.expectation.is_accepted());
            let others = accepted.filter(|it| Some(it.program.typed()) != reference);
            let tester = |it: &Submission| {
                self.tester(it).map_err(|cause| {
                    format!("{} was not asked to confirm the failure: {cause:#}", it.program)
                })
            };
            others.map(tester).collect()
        })
    }

    /// A submission that fails the smallest test on this machine says nothing about a new one.
    fn tester(&self, submission: &Submission) -> Result<Tester> {
        let task = &self.task;
        if let Some(cause) = &submission.obstacle {
            bail!("{cause}");
        }
        let program = submission.program.clone();
        let tester =
            Tester::new(program, task.limits(), task.output_limit, task.comparison.clone())?;
        let read = |input: &Input| {
            task.read_test(input, &mut Hashing::default().start(input), &mut drop).ok()
        };
        if let Some(file) = task.tests.inputs.iter().min_by_key(|it| it.size()).and_then(read)
            && let Some(difference) = self.difference(&tester, &file.test)?
        {
            bail!("on the package's smallest test, {difference}");
        }
        Ok(tester)
    }
}
