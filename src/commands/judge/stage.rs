//! The parallel part of `judge`. Each file is read once, and each program's run on it is a separate
//! piece of work, so that many programs on few files use every core too.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};

use super::diagnosis::Diagnosis;
use super::kept_output::KeptOutput;
use super::schedule::Schedule;
use crate::exec::process::ResourceLimits;
use crate::exec::{Execution, TestResult, Tester, Verdict};
use crate::input::corpus::Corpus;
use crate::input::parse::Diagnostic;
use crate::input::{Hashing, InputHash};
use crate::problem::Problem;
use crate::results::grading::GradingRecord;
use crate::results::{JudgeRow, NoVerdict, Usage};
use crate::support::pipeline::{Flow, Pipeline, Stage};
use crate::task::{Task, TestFile};

/// The most judgements that wait for a slow run before them. One that holds a program's output
/// counts once more for every [`BYTES_PER_JUDGEMENT`] of it.
const WAITING_JUDGEMENTS: usize = 1 << 14;
const BYTES_PER_JUDGEMENT: usize = 4096;

/// How many judged files may wait to be recorded before the workers pause.
const WAITING_FILES: usize = 1024;

/// What a run of `judge` has to do.
pub(super) struct Job<'a> {
    pub(super) task: &'a Task,
    pub(super) corpus: &'a Corpus,
    /// The numbers of the inputs to judge, in rising order.
    pub(super) inputs: Vec<usize>,
    pub(super) hashing: Hashing,
    pub(super) testers: &'a [Tester],
    /// For each of the testers.
    pub(super) diagnoses: Vec<Diagnosis>,
    pub(super) fail_fast: bool,
    pub(super) kept_output: Option<KeptOutput<'a>>,
    pub(super) jobs: usize,
}

/// What became of one input.
pub(super) struct JudgedFile {
    /// Its number in the corpus.
    pub(super) input: usize,
    pub(super) problem: Option<Problem>,
    pub(super) warnings: Vec<String>,
    /// One for each program, except those that are stopped or postponed.
    pub(super) rows: Vec<JudgeRow>,
    /// `None` if it was not read, because all its rows are kept.
    pub(super) hash: Option<InputHash>,
    pub(super) finished_at: Instant,
}

/// The rows that are known and still true, by input and program. Each takes the place of a run.
pub(super) type KeptRows = HashMap<(usize, usize), JudgeRow>;

/// One pass over the inputs.
struct Pass<'a> {
    job: &'a Job<'a>,
    schedule: Schedule<'a>,
    kept: &'a KeptRows,
}

/// One program's run on one input, before it has started.
struct PendingRun {
    input: usize,
    program: usize,
    /// `None` if no program has to run on it.
    test: Option<Arc<Result<TestFile, Diagnostic>>>,
    /// It is passed on from each program's run to the next, and ends up with the last.
    file: Option<JudgedFile>,
}

struct FinishedRun {
    input: usize,
    /// `None` if the program is stopped or postponed.
    row: Option<JudgeRow>,
    /// A run that failed, if its output is to be kept.
    execution: Option<Execution>,
    file: Option<JudgedFile>,
}

impl Job<'_> {
    /// Makes a pass over the inputs. While the time limit is still to be derived, that makes only
    /// the runs which the limit follows from.
    ///
    /// It gives `take` each file in order, on this thread, so that it can wait without holding up
    /// the programs.
    pub(super) fn run(
        &self,
        record: &GradingRecord,
        kept: &KeptRows,
        take: &mut dyn FnMut(JudgedFile) -> Result<()>,
    ) -> Result<()> {
        let schedule = Schedule::new(record, self.corpus, self.fail_fast, self.task.is_time_open());
        // The failures that are known already spare later runs from the start.
        kept.iter().for_each(|(&(input, _), row)| schedule.note(input, row));
        let pass = &Pass { job: self, schedule, kept };
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(WAITING_FILES);
            let workers = thread::Builder::new()
                .spawn_scoped(scope, move || pass.judge(&sender))
                .context("cannot start a thread")?;
            receiver.into_iter().try_for_each(take)?;
            workers.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

impl Pass<'_> {
    /// Sends each file in order, until nobody receives it or every program has stopped.
    fn judge(&self, sender: &mpsc::SyncSender<JudgedFile>) -> Result<()> {
        let Self { job, schedule, .. } = self;
        let sources = job.inputs.len();
        let programs = job.testers.len();
        let jobs = job.jobs.min(sources * programs);
        let mut rows = Vec::new();
        Pipeline { jobs, sources, window: WAITING_JUDGEMENTS }.run(self, |result| {
            let FinishedRun { input, row, mut execution, file } = result?;
            // A run may have started before an earlier one failed. Dropping it makes the rows the
            // same with any number of jobs.
            if let Some(mut row) = row.filter(|row| !schedule.has_stopped(row.program, input)) {
                match row.outcome {
                    Err(NoVerdict::Invalid(_) | NoVerdict::Skipped) => {}
                    _ if schedule.skips(row.program, input) => {
                        row.outcome = Err(NoVerdict::Skipped);
                        row.is_kept = false;
                        execution = None;
                    }
                    Err(NoVerdict::Unjudged(_)) => schedule.give_up(row.program, input),
                    Ok(_) => {}
                }
                if let Some(output) = job.kept_output.as_ref().filter(|_| !row.is_kept) {
                    output.update(&row, execution.as_ref())?;
                }
                rows.push(row);
            }
            let Some(file) = file else { return Ok(Flow::Continue(())) };
            let rows = std::mem::take(&mut rows);
            let goes_on =
                sender.send(JudgedFile { rows, finished_at: Instant::now(), ..file }).is_ok()
                    && !(0..programs).all(|program| schedule.has_stopped(program, input + 1));
            Ok(if goes_on { Flow::Continue(()) } else { Flow::Break(()) })
        })
    }

    /// A run that was skipped must be made up for if the failure that led to that is gone. One
    /// that could not be ruled on is tried again.
    fn kept_row(&self, program: usize, input: usize) -> Option<&JudgeRow> {
        self.kept.get(&(input, program)).filter(|row| match row.outcome {
            Err(NoVerdict::Skipped) => self.schedule.skips(program, input),
            Err(NoVerdict::Unjudged(_)) => false,
            _ => true,
        })
    }

    fn perform(&self, run: PendingRun) -> Result<FinishedRun> {
        let PendingRun { input, program, test, file } = run;
        let mut finished = FinishedRun { input, row: None, execution: None, file };
        if self.schedule.has_stopped(program, input) || self.schedule.postpones(program, input) {
            return Ok(finished);
        }
        finished.row = self.kept_row(program, input).cloned();
        let Some(test) = test.filter(|_| finished.row.is_none()) else { return Ok(finished) };
        let outcome = match &*test {
            Err(fault) => Err(NoVerdict::Invalid(fault.clone())),
            Ok(_) if self.schedule.skips(program, input) => Err(NoVerdict::Skipped),
            Ok(test) => match self.test(program, input, test) {
                Ok(TestResult { execution, ruling }) => {
                    let usage = Usage::of(&execution);
                    if self.job.kept_output.is_some() && !ruling.is_accepted() {
                        finished.execution = Some(execution);
                    }
                    Ok((ruling, usage))
                }
                // The other submissions are still judged.
                Err(error) if self.schedule.record.has_submissions => {
                    Err(NoVerdict::Unjudged(format!("{error:#}")))
                }
                Err(error) => return Err(error),
            },
        };
        let file = self.job.corpus.inputs[input].name().into_owned();
        let row = JudgeRow { file, program, outcome, is_kept: false };
        self.schedule.note(input, &row);
        finished.row = Some(row);
        Ok(finished)
    }

    fn test(&self, program: usize, input: usize, file: &TestFile) -> Result<TestResult> {
        let Job { task, corpus, testers, diagnoses, .. } = self.job;
        let limit = self.schedule.time_limit();
        let mut result = if file.may_share_runs {
            // Such a run may have been given longer than the limit, here or for an equal test.
            let time = self.schedule.time(program, input);
            let mut result = testers[program].test_once(&file.test, time)?;
            result.apply_time_limit(ResourceLimits { time: limit, ..task.limits() });
            result
        } else {
            testers[program].test_within(&file.test, limit)?
        };
        let verdict = result.ruling.verdict;
        let output = &result.execution.stdout;
        let read_again = (!corpus.inputs[input].is_stream()).then_some(input);
        diagnoses[program].observe(file, verdict, output, read_again);
        if verdict == Verdict::WrongAnswer && file.answer_file_is_suspect(output) {
            result.ruling.message += JudgeRow::SUSPECT_ANSWER_FILE;
        }
        Ok(result)
    }
}

impl Stage for Pass<'_> {
    type Worker = Option<PendingRun>;
    type Source = PendingRun;
    type Output = Result<FinishedRun>;

    fn worker(&self) -> Self::Worker {
        None
    }

    fn open(&self, _: &mut Self::Worker, index: usize) -> PendingRun {
        let input = self.job.inputs[index];
        let mut file = JudgedFile {
            input,
            problem: None,
            warnings: Vec::new(),
            rows: Vec::new(),
            hash: None,
            finished_at: Instant::now(),
        };
        let is_needed = (0..self.job.testers.len()).any(|program| {
            !self.schedule.postpones(program, input) && self.kept_row(program, input).is_none()
        });
        let test = is_needed.then(|| {
            let source = &self.job.corpus.inputs[input];
            let mut hasher = self.job.hashing.start(source);
            let warn = &mut |text| file.warnings.push(text);
            let test = self.job.task.read_test(source, &mut hasher, warn);
            file.hash = Some(hasher.finish().hash());
            file.problem = test.as_ref().ok().and_then(|it| it.test.problem);
            Arc::new(test)
        });
        PendingRun { input, program: 0, test, file: Some(file) }
    }

    fn read(&self, worker: &mut Self::Worker, mut run: PendingRun) -> Option<PendingRun> {
        let program = run.program + 1;
        let next = (program < self.job.testers.len()).then(|| PendingRun {
            input: run.input,
            program,
            test: run.test.clone(),
            file: run.file.take(),
        });
        *worker = Some(run);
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
