//! The parallel part of `judge`. Each file is read once, and each program's run on it is a separate
//! piece of work, so that many programs on few files use every core too.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::Result;

use super::diagnosis::Diagnosis;
use super::kept_output::KeptOutput;
use super::{JudgeRequest, Judgement, Score, Usage};
use crate::exec::{Execution, TestFile, TestResult, Verdict};
use crate::input::parse::Diagnostic;
use crate::problem::Problem;
use crate::results::{BytesRead, Hashing};
use crate::support::pipeline::{Flow, Pipeline, Stage};

/// The most judgements that wait for a slow run before them. One that holds a program's output
/// counts once more for every [`BYTES_PER_JUDGEMENT`] of it.
const WAITING_JUDGEMENTS: usize = 1 << 14;
const BYTES_PER_JUDGEMENT: usize = 4096;

/// What became of one input.
pub(crate) struct JudgedFile {
    /// Its number in the corpus.
    pub(crate) input: usize,
    pub(crate) problem: Option<Problem>,
    pub(crate) warnings: Vec<String>,
    /// One for each program, except those that `--fail-fast` has stopped.
    pub(crate) judgements: Vec<Judgement>,
    pub(super) bytes_read: BytesRead,
    pub(super) finished_at: Instant,
}

pub(super) struct JudgeStage<'a> {
    request: &'a JudgeRequest<'a>,
    /// The numbers of the inputs to judge, in rising order.
    inputs: &'a [usize],
    hashing: Hashing,
    /// For each program, the first input that `--fail-fast` lets it skip, as far as is known.
    skip_from: Vec<AtomicUsize>,
    diagnoses: Vec<Diagnosis>,
}

/// One program's run on one input, before it has started.
pub(super) struct Task {
    input: usize,
    program: usize,
    test: Arc<Result<TestFile, Diagnostic>>,
    /// It is passed on from each program's task to the next, and ends up with the last.
    file: Option<JudgedFile>,
}

pub(super) struct TaskResult {
    input: usize,
    /// `None` if the run was skipped.
    judgement: Option<Judgement>,
    /// A run that failed, if its output is to be kept.
    execution: Option<Execution>,
    file: Option<JudgedFile>,
}

impl<'a> JudgeStage<'a> {
    /// `scores` are those of the rows that were kept from an earlier run.
    pub(super) fn new(
        request: &'a JudgeRequest<'a>,
        inputs: &'a [usize],
        hashing: Hashing,
        scores: &[Score],
    ) -> Self {
        let has_stopped = |score: &Score| request.fail_fast && score.first_failure.is_some();
        let skip_from = scores.iter().map(|score| if has_stopped(score) { 0 } else { usize::MAX });
        let diagnoses = request.testers.iter().map(Diagnosis::new).collect();
        Self {
            request,
            inputs,
            hashing,
            skip_from: skip_from.map(AtomicUsize::new).collect(),
            diagnoses,
        }
    }

    /// Gives `sink` each file in order, until it returns false or every program has stopped.
    pub(super) fn run(
        &self,
        mut kept_output: Option<KeptOutput>,
        mut sink: impl FnMut(JudgedFile) -> bool + Send,
    ) -> Result<()> {
        let (sources, programs) = (self.inputs.len(), self.skip_from.len());
        let jobs = self.request.jobs.min(sources * programs);
        let mut judgements = Vec::new();
        Pipeline { jobs, sources, window: WAITING_JUDGEMENTS }.run(self, |result| {
            let TaskResult { input, judgement, execution, file } = result?;
            // A run may have started before an earlier one failed. Dropping it makes the rows the
            // same with any number of jobs.
            if let Some(judgement) = judgement.filter(|found| !self.skips(found.program, input)) {
                if let Some(kept) = &mut kept_output {
                    kept.update(&judgement, execution.as_ref())?;
                }
                judgements.push(judgement);
            }
            let Some(file) = file else { return Ok(Flow::Continue(())) };
            let judgements = std::mem::take(&mut judgements);
            let goes_on = !judgements.is_empty()
                && sink(JudgedFile { judgements, finished_at: Instant::now(), ..file })
                && !(0..programs).all(|program| self.skips(program, input + 1));
            Ok(if goes_on { Flow::Continue(()) } else { Flow::Break(()) })
        })
    }

    pub(super) fn into_diagnoses(self) -> Vec<Diagnosis> {
        self.diagnoses
    }

    fn skips(&self, program: usize, input: usize) -> bool {
        input >= self.skip_from[program].load(Ordering::Relaxed)
    }

    fn perform(&self, Task { input, program, test, file }: Task) -> Result<TaskResult> {
        let mut result = TaskResult { input, judgement: None, execution: None, file };
        if self.skips(program, input) {
            return Ok(result);
        }
        let source = &self.request.corpus.inputs[input];
        let outcome = match &*test {
            Err(fault) => Err(fault.clone()),
            Ok(test) => {
                let TestResult { execution, mut ruling } =
                    self.request.testers[program].test(&test.test)?;
                if self.request.fail_fast && !ruling.is_accepted() {
                    self.skip_from[program].fetch_min(input + 1, Ordering::Relaxed);
                }
                let read_again = (!source.is_stream()).then_some(input);
                self.diagnoses[program].observe(
                    test,
                    ruling.verdict,
                    &execution.stdout,
                    read_again,
                );
                if ruling.verdict == Verdict::WrongAnswer
                    && test.answer_file_is_suspect(&execution.stdout)
                {
                    ruling.message += Judgement::SUSPECT_ANSWER_FILE;
                }
                let usage = Usage::of(&execution);
                if self.request.keep_output.is_some() && !ruling.is_accepted() {
                    result.execution = Some(execution);
                }
                Ok((ruling, usage))
            }
        };
        result.judgement = Some(Judgement { file: source.name().into_owned(), program, outcome });
        Ok(result)
    }
}

impl Stage for JudgeStage<'_> {
    type Worker = Option<Task>;
    type Source = Task;
    type Output = Result<TaskResult>;

    fn worker(&self) -> Self::Worker {
        None
    }

    fn open(&self, _: &mut Self::Worker, index: usize) -> Task {
        let (input, mut warnings) = (self.inputs[index], Vec::new());
        let source = &self.request.corpus.inputs[input];
        let (test, bytes_read) =
            self.request.format.read_and_hash(source, self.hashing, &mut warnings);
        let problem = test.as_ref().ok().and_then(|file| file.test.problem);
        let (judgements, finished_at) = (Vec::new(), Instant::now());
        let file = JudgedFile { input, problem, warnings, judgements, bytes_read, finished_at };
        Task { input, program: 0, test: Arc::new(test), file: Some(file) }
    }

    fn read(&self, worker: &mut Self::Worker, mut task: Task) -> Option<Task> {
        let (input, program) = (task.input, task.program + 1);
        let next = (program < self.skip_from.len()).then(|| Task {
            input,
            program,
            test: task.test.clone(),
            file: task.file.take(),
        });
        *worker = Some(task);
        next
    }

    fn process(&self, worker: &mut Self::Worker) -> Self::Output {
        self.perform(worker.take().expect("the pipeline calls `read` before `process`"))
    }

    fn weight(output: &Self::Output) -> usize {
        let kept = output.iter().filter_map(|result| result.execution.as_ref());
        1 + kept.map(|run| run.stdout.len() + run.stderr.len()).sum::<usize>() / BYTES_PER_JUDGEMENT
    }
}
