//! The parallel part of `judge`. Each file is read once, and each program's run on it is a separate
//! piece of work, so that many programs on few files use every core too.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Instant;
use std::{io, thread};

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::diagnosis::Diagnosis;
use super::kept_output::KeptOutput;
use super::schedule::Schedule;
use crate::cli::{HUNG_AFTER, TimedRun};
use crate::exec::{Execution, TestResult, Tester, Verdict};
use crate::input::corpus::Corpus;
use crate::input::parse::Diagnostic;
use crate::input::{Hashing, InputHash};
use crate::problem::Problem;
use crate::results::{JudgeRow, NoVerdict, Usage};
use crate::support::pipeline::{Flow, Pipeline, Stage};
use crate::task::{Task, TestFile};

/// The most judgements that wait for a slow run before them. One that holds a program's output
/// counts once more for every [`BYTES_PER_JUDGEMENT`] of it.
const WAITING_JUDGEMENTS: usize = 1 << 14;
const BYTES_PER_JUDGEMENT: usize = 4096;

/// What a run of `judge` has to do.
pub(super) struct Job<'a> {
    pub(super) task: &'a Task,
    pub(super) corpus: &'a Corpus,
    pub(super) testers: &'a [Tester],
    pub(super) schedule: Schedule<'a>,
    /// Whether each program stops at its first failure that is not expected of it.
    pub(super) fail_fast: bool,
    pub(super) keeps_output: bool,
    pub(super) jobs: usize,
}

impl Job<'_> {
    /// The longest of the `rows` in which a submission must not time out, and did not.
    pub(super) fn slowest_timed_run(&self, rows: &KeptRows) -> Option<TimedRun> {
        let timed_run = |(&(input, program), row): (&(usize, usize), &JudgeRow)| {
            let test = self.schedule.timed_test(program, input)?;
            let (ruling, usage) = row.outcome.as_ref().ok()?;
            (ruling.verdict != Verdict::TimeLimit).then(|| TimedRun {
                time: usage.time(self.task.limits().clock),
                program: self.testers[program].program().to_string(),
                test: test.test.clone(),
            })
        };
        rows.iter().filter_map(timed_run).max()
    }
}

/// What became of one input.
pub(crate) struct JudgedFile {
    /// Its number in the corpus.
    pub(crate) input: usize,
    pub(crate) problem: Option<Problem>,
    pub(crate) warnings: Vec<String>,
    /// One for each program, except those that `--fail-fast` has stopped.
    pub(crate) rows: Vec<JudgeRow>,
    /// `None` if it was not read, because all its rows are kept.
    pub(super) hash: Option<InputHash>,
    pub(super) finished_at: Instant,
}

/// The rows of an earlier run that are still true, by input and program.
pub(super) type KeptRows = HashMap<(usize, usize), JudgeRow>;

pub(super) struct JudgeStage<'a> {
    job: &'a Job<'a>,
    /// The numbers of the inputs to judge, in rising order.
    inputs: &'a [usize],
    hashing: Hashing,
    /// Each takes the place of a run.
    kept: Mutex<KeptRows>,
    /// For each program, the first input that `--fail-fast` lets it skip, as far as is known.
    skip_from: Vec<AtomicUsize>,
    diagnoses: Vec<Diagnosis>,
}

/// One program's run on one input, before it has started.
pub(super) struct PendingRun {
    input: usize,
    program: usize,
    /// `None` if no program has to run on it.
    test: Option<Arc<Result<TestFile, Diagnostic>>>,
    /// It is passed on from each program's run to the next, and ends up with the last.
    file: Option<JudgedFile>,
}

pub(super) struct FinishedRun {
    input: usize,
    /// `None` if the run was skipped.
    row: Option<JudgeRow>,
    /// A run that failed, if its output is to be kept.
    execution: Option<Execution>,
    file: Option<JudgedFile>,
}

impl<'a> JudgeStage<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        inputs: &'a [usize],
        hashing: Hashing,
        kept: KeptRows,
    ) -> Self {
        let mut stage = Self {
            job,
            inputs,
            hashing,
            kept: Mutex::default(),
            skip_from: Vec::new(),
            diagnoses: job.testers.iter().map(Diagnosis::new).collect(),
        };
        stage.keep(kept);
        stage
    }

    /// Makes the next pass start from these `rows` alone.
    pub(super) fn keep(&mut self, rows: KeptRows) {
        let Job { task, testers, schedule, fail_fast, .. } = self.job;
        let mut skip_from = vec![usize::MAX; testers.len()];
        schedule.clear();
        // The failures that are known already spare later runs from the start.
        for (&(input, program), row) in &rows {
            let Ok((ruling, usage)) = &row.outcome else { continue };
            schedule.note(program, input, ruling.verdict, usage.time(task.limits().clock));
            if *fail_fast && !schedule.permits(program, input, ruling.verdict) {
                skip_from[program] = skip_from[program].min(input + 1);
            }
        }
        self.skip_from = skip_from.into_iter().map(AtomicUsize::new).collect();
        self.kept = Mutex::new(rows);
    }

    /// The input and the program of each row that is kept.
    pub(super) fn kept_places(&self) -> HashSet<(usize, usize)> {
        self.kept.lock().keys().copied().collect()
    }

    /// The first pass, while the time limit is still to be derived. It makes only the runs that the
    /// limit follows from. Returns their rows, together with all those that were kept.
    pub(super) fn run_timed(
        &self,
        kept_output: Option<&KeptOutput>,
        mut record: impl FnMut(&JudgedFile) -> io::Result<()>,
    ) -> Result<KeptRows> {
        let mut rows = KeptRows::new();
        self.run(kept_output, |file| {
            record(&file)?;
            for row in file.rows {
                rows.insert((file.input, row.program), JudgeRow { is_kept: true, ..row });
            }
            Ok(())
        })?;
        rows.extend(self.kept.lock().drain());
        Ok(rows)
    }

    /// Gives `record` each file in order, on this thread, so that it can wait without holding up
    /// the programs.
    pub(super) fn run(
        &self,
        kept_output: Option<&KeptOutput>,
        record: impl FnMut(JudgedFile) -> Result<()>,
    ) -> Result<()> {
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(WAITING_FILES);
            let judge = move || self.judge(kept_output, move |file| sender.send(file).is_ok());
            let workers = thread::Builder::new()
                .spawn_scoped(scope, judge)
                .context("cannot start a thread")?;
            receiver.into_iter().try_for_each(record)?;
            workers.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Gives `sink` each file in order, until it returns false or every program has stopped.
    fn judge(
        &self,
        kept_output: Option<&KeptOutput>,
        mut sink: impl FnMut(JudgedFile) -> bool + Send,
    ) -> Result<()> {
        let sources = self.inputs.len();
        let programs = self.skip_from.len();
        let jobs = self.job.jobs.min(sources * programs);
        let mut rows = Vec::new();
        Pipeline { jobs, sources, window: WAITING_JUDGEMENTS }.run(self, |result| {
            let FinishedRun { input, row, mut execution, file } = result?;
            // A run may have started before an earlier one failed. Dropping it makes the rows the
            // same with any number of jobs.
            if let Some(mut row) = row.filter(|found| !self.skips(found.program, input)) {
                if row.outcome.is_ok() && self.job.schedule.skips(row.program, input) {
                    row.outcome = Err(NoVerdict::Skipped);
                    row.is_kept = false;
                    execution = None;
                }
                if let Some(kept) = kept_output.filter(|_| !row.is_kept) {
                    kept.update(&row, execution.as_ref())?;
                }
                rows.push(row);
            }
            let Some(file) = file else { return Ok(Flow::Continue(())) };
            let rows = std::mem::take(&mut rows);
            let goes_on = (!rows.is_empty() || self.job.task.is_time_open())
                && sink(JudgedFile { rows, finished_at: Instant::now(), ..file })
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

    /// Whether a run must wait for the second pass, because the time limit is not known yet.
    fn must_wait(&self, program: usize, input: usize) -> bool {
        let Job { task, schedule, .. } = self.job;
        task.is_time_open()
            && (schedule.timed_test(program, input).is_none() || schedule.has_hung(program))
    }

    /// A run that was skipped must be made up for if the failure that led to that is gone.
    fn can_keep(&self, program: usize, input: usize) -> bool {
        self.kept.lock().get(&(input, program)).is_some_and(|row| {
            !matches!(row.outcome, Err(NoVerdict::Skipped))
                || self.job.schedule.skips(program, input)
        })
    }

    fn test(&self, program: usize, input: usize, file: &TestFile) -> Result<TestResult> {
        let Job { task, testers, schedule, .. } = self.job;
        let tester = &testers[program];
        if !task.has_own_tests() {
            return tester.test(&file.test);
        }
        let mut limits = task.limits();
        if task.is_time_open() {
            limits.time = HUNG_AFTER;
        }
        let mut result =
            tester.test_once(&file.test, schedule.time(program, input, limits.time))?;
        result.apply_time_limit(limits);
        schedule.note(program, input, result.ruling.verdict, result.execution.time(limits.clock));
        Ok(result)
    }

    fn perform(
        &self,
        PendingRun { input, program, test, file }: PendingRun,
    ) -> Result<FinishedRun> {
        let mut result = FinishedRun { input, row: None, execution: None, file };
        if self.skips(program, input) || self.must_wait(program, input) {
            return Ok(result);
        }
        let Some(test) = test.filter(|_| !self.can_keep(program, input)) else {
            result.row = self.kept.lock().remove(&(input, program));
            return Ok(result);
        };
        let source = &self.job.corpus.inputs[input];
        let outcome = match &*test {
            Err(fault) => Err(NoVerdict::Invalid(fault.clone())),
            Ok(_) if self.job.schedule.skips(program, input) => Err(NoVerdict::Skipped),
            Ok(test) => {
                let TestResult { execution, mut ruling } = self.test(program, input, test)?;
                if self.job.fail_fast && !self.job.schedule.permits(program, input, ruling.verdict)
                {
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
                    ruling.message += JudgeRow::SUSPECT_ANSWER_FILE;
                }
                let usage = Usage::of(&execution);
                if self.job.keeps_output && !ruling.is_accepted() {
                    result.execution = Some(execution);
                }
                Ok((ruling, usage))
            }
        };
        result.row =
            Some(JudgeRow { file: source.name().into_owned(), program, outcome, is_kept: false });
        Ok(result)
    }
}

impl Stage for JudgeStage<'_> {
    type Worker = Option<PendingRun>;
    type Source = PendingRun;
    type Output = Result<FinishedRun>;

    fn worker(&self) -> Self::Worker {
        None
    }

    fn open(&self, _: &mut Self::Worker, index: usize) -> PendingRun {
        let input = self.inputs[index];
        let mut file = JudgedFile {
            input,
            problem: None,
            warnings: Vec::new(),
            rows: Vec::new(),
            hash: None,
            finished_at: Instant::now(),
        };
        let is_needed = (0..self.skip_from.len())
            .any(|program| !self.must_wait(program, input) && !self.can_keep(program, input));
        let test = is_needed.then(|| {
            let source = &self.job.corpus.inputs[input];
            let mut hasher = self.hashing.start(source);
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
        let next = (program < self.skip_from.len()).then(|| PendingRun {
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

/// How many judged files may wait to be recorded before the workers pause.
const WAITING_FILES: usize = 1024;
