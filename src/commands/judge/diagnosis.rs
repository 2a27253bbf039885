//! Finds the known mistakes that would have printed everything that one program printed.

use anyhow::Result;
use parking_lot::Mutex;

use crate::exec::{MistakeMatcher, Tester, Verdict};
use crate::input::corpus::Corpus;
use crate::problem::{Mistake, Problem};
use crate::support::pipeline::in_parallel;
use crate::task::{Task, TestFile};

pub(super) struct Diagnosis {
    /// One for each built-in problem.
    matchers: Mutex<Vec<MistakeMatcher>>,
    /// The numbers of the accepted inputs. Running the wrong solvers on them is only worth its
    /// time if another input points to a mistake, so it is left to the end.
    accepted: Mutex<Vec<(usize, Problem)>>,
}

impl Diagnosis {
    pub(super) fn new(tester: &Tester) -> Self {
        let matchers = Problem::all().map(|problem| tester.mistake_matcher(problem)).collect();
        Self { matchers: Mutex::new(matchers), accepted: Mutex::default() }
    }

    /// Takes note of one run. `input` is the file's number, if it can be read a second time.
    pub(super) fn observe(
        &self,
        file: &TestFile,
        verdict: Verdict,
        output: &[u8],
        input: Option<usize>,
    ) {
        let Some(problem) = file.test.problem else { return };
        match (verdict, input) {
            (Verdict::Accepted, Some(input)) => self.accepted.lock().push((input, problem)),
            (Verdict::Accepted | Verdict::WrongAnswer, _) => self.compare(problem, file, output),
            _ => self.matchers.lock()[problem.index()].dismiss(),
        }
    }

    /// The mistakes that explain the wrong answers, and would have got the other files right.
    pub(super) fn finish(
        &self,
        task: &Task,
        corpus: &Corpus,
        jobs: usize,
    ) -> Result<Vec<&'static Mistake>> {
        let has_candidate =
            |problem: Problem| !self.matchers.lock()[problem.index()].matches().is_empty();
        let mut accepted = std::mem::take(&mut *self.accepted.lock());
        accepted.retain(|&(_, problem)| has_candidate(problem));
        let confirm = |index: usize| {
            let (input, problem) = accepted[index];
            if !has_candidate(problem) {
                return;
            }
            match task.read_test_quietly(&corpus.inputs[input]) {
                Some(file) if file.test.problem == Some(problem) => {
                    self.compare(problem, &file, &file.test.expected);
                }
                _ => self.matchers.lock()[problem.index()].dismiss(),
            }
        };
        in_parallel(jobs, accepted.len(), confirm)?;
        Ok(self.matchers.lock().iter().flat_map(MistakeMatcher::matches).collect())
    }

    /// Works on a copy of the matcher, so that the wrong solvers do not run under the lock.
    fn compare(&self, problem: Problem, file: &TestFile, output: &[u8]) {
        let mut matcher = self.matchers.lock()[problem.index()].clone();
        if matcher.remaining().next().is_some()
            && let Some(((_, grids), right)) = file.cases.built_in().zip(file.own_answers())
        {
            matcher.observe(grids, right, output);
        } else {
            matcher.dismiss();
        }
        self.matchers.lock()[problem.index()].merge(&matcher);
    }
}
