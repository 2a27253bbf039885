//! Runs someone's program on each file of a corpus, and works out its mistake.

mod row;
mod test;

use anyhow::Result;

pub(crate) use row::{Judgement, Usage};
use test::Test;

use crate::exec::{self, MistakeMatcher, TestResult, Tester, Verdict};
use crate::input::corpus::Input;
use crate::problem::Mistake;
use crate::problem::Problem;
use crate::support::pipeline::{Flow, Pipeline};
use crate::support::sync::Locked;

/// The most judgements that wait for a slow file.
const WINDOW: usize = 1 << 14;

pub(crate) struct Judge<'a> {
    inputs: &'a [Input],
    forced: Option<Problem>,
    tester: Tester,
    jobs: usize,
    /// By problem.
    matcher: Locked<Vec<MistakeMatcher>>,
    /// The accepted inputs. They matter to a diagnosis only if others fail, so they wait.
    unobserved: Locked<Vec<(usize, Problem)>>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(
        inputs: &'a [Input],
        forced: Option<Problem>,
        tester: Tester,
        jobs: usize,
    ) -> Self {
        let matcher =
            Locked::new(Problem::all().map(|problem| tester.mistake_matcher(problem)).collect());
        Self { inputs, forced, tester, jobs, matcher, unobserved: Locked::default() }
    }

    /// Gives `sink` the judgement of each `selected` input, in order.
    pub(crate) fn run(
        &self,
        selected: &[usize],
        mut sink: impl FnMut(Judgement) -> Result<()> + Send,
    ) -> Result<()> {
        self.pipeline(selected.len()).map(
            || (),
            |(), index| self.judge(selected[index]),
            |judgement| sink(judgement?).map(Flow::Continue),
        )
    }

    /// The known mistakes that would have printed all that the program did.
    pub(crate) fn diagnose(&self) -> Result<Vec<&'static Mistake>> {
        let accepted = std::mem::take(&mut *self.unobserved.lock());
        let observe = |(): &mut (), index: usize| {
            let (input, problem) = accepted[index];
            if self.matcher.lock()[problem.index()].culprits().is_empty() {
                return;
            }
            match Test::read(&self.inputs[input], self.forced, &mut Vec::new()) {
                Ok(test) => self.observe(&test, Some(&test.expected)),
                Err(_) => self.matcher.lock()[problem.index()].dismiss(),
            }
        };
        self.pipeline(accepted.len()).map(|| (), observe, |()| Ok(Flow::Continue(())))?;
        Ok(self.matcher.lock().iter().flat_map(MistakeMatcher::culprits).collect())
    }

    fn pipeline(&self, sources: usize) -> Pipeline {
        Pipeline { jobs: self.jobs, sources, window: WINDOW }
    }

    fn judge(&self, index: usize) -> Result<Judgement> {
        let input = &self.inputs[index];
        let (file, mut warnings) = (input.name().into_owned(), Vec::new());
        let test = match Test::read(input, self.forced, &mut warnings) {
            Ok(test) => test,
            Err(fault) => return Ok(Judgement { file, warnings, outcome: Err(fault) }),
        };
        let text = test.problem.input(&test.grids);
        let bytes = exec::Test {
            input: text.into(),
            expected: test.expected.clone(),
            problem: Some(test.problem),
        };
        let TestResult { execution: run, mut ruling } = self.tester.test(&bytes)?;
        match ruling.verdict {
            Verdict::Accepted if !input.is_stream() => {
                self.unobserved.lock().push((index, test.problem))
            }
            Verdict::Accepted | Verdict::WrongAnswer => self.observe(&test, Some(&run.stdout)),
            _ => self.observe(&test, None),
        }
        if ruling.verdict == Verdict::WrongAnswer && test.agrees_with_us(&run.stdout) {
            ruling.message += "; gridmill agrees with the program, so check the answer file";
        }
        let usage = Usage { wall: run.wall, cpu: run.cpu, memory: run.memory };
        Ok(Judgement { file, warnings, outcome: Ok((ruling, usage)) })
    }

    /// `output` is `None` if the program did not finish.
    fn observe(&self, test: &Test, output: Option<&[u8]>) {
        let mut matcher = self.matcher.lock()[test.problem.index()].clone();
        if matcher.remaining().next().is_some()
            && let Some(output) = output
            && let Ok(right) = test.answers()
        {
            matcher.observe(&test.grids, right, output);
        } else {
            matcher.dismiss();
        }
        self.matcher.lock()[test.problem.index()].merge(&matcher);
    }
}
