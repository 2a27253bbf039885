//! `judge`: runs programs on each file of a corpus, records their verdicts, and names their mistakes.

mod diagnosis;
mod kept_output;
mod row;
mod score;
mod stage;

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use crate::exec::{InputFormat, Program, Tester};
use crate::input::corpus::Corpus;
use crate::results::{Published, ResultFile, RowsPerInput, Run, RunRequest, Shard};
use crate::support::files::write_failure;
use kept_output::KeptOutput;
pub(crate) use row::{Judgement, Usage};
pub(crate) use score::Score;
use stage::JudgeStage;
pub(crate) use stage::JudgedFile;

/// A scheduler that cancels a job may signal the deepest process first. If that is a child of the
/// program, the run can fail in any manner, shortly before gridmill gets its own signal. So a
/// failure is written to a CSV that can be resumed only once gridmill has outlived it by this long.
const FAILURE_DELAY: Duration = Duration::from_millis(500);

/// How many judged files may wait to be recorded before the workers pause.
const WAITING_FILES: usize = 1024;

pub(crate) struct JudgeRequest<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) format: InputFormat,
    pub(crate) testers: &'a [Tester],
    /// The options that shape the verdicts, for the run file: each flag's name and its value.
    pub(crate) options: Vec<(&'static str, Option<String>)>,
    /// The files besides the programs' own that shape the verdicts, such as a checker.
    pub(crate) other_files: Vec<PathBuf>,
    pub(crate) shard: Shard,
    pub(crate) csv: Option<&'a Path>,
    pub(crate) resume: bool,
    /// Whether each program stops at its first failure.
    pub(crate) fail_fast: bool,
    /// The folder for the output of the runs that fail.
    pub(crate) keep_output: Option<&'a Path>,
    pub(crate) jobs: usize,
}

/// A run whose CSV is open, and whose earlier rows have been counted if it is resumed.
pub(crate) struct JudgeRun<'a> {
    request: &'a JudgeRequest<'a>,
    run: Run<'a>,
    /// The numbers of the inputs that are left to judge.
    remaining: Vec<usize>,
    scores: Vec<Score>,
    kept_output: Option<KeptOutput<'a>>,
}

pub(crate) struct JudgeSummary {
    /// One for each program.
    pub(crate) scores: Vec<Score>,
    /// How many files each program has, including those that it skipped.
    pub(crate) files: u64,
    pub(crate) resumed_rows: u64,
    pub(crate) new_rows: u64,
    pub(crate) warnings: Vec<String>,
}

impl JudgeRequest<'_> {
    pub(crate) fn begin(&self) -> Result<JudgeRun<'_>> {
        ensure!(
            !self.leaves_gaps() || !self.resume && self.shard == Shard::default(),
            "--fail-fast with several programs leaves gaps among the rows, so it cannot be \
             combined with --resume or --shard"
        );
        // A wrong path must be noticed before the CSV is emptied, and before any program runs.
        if let Some(folder) = self.keep_output {
            fs::create_dir_all(folder).map_err(|error| write_failure(folder, &error))?;
        }
        let run_request = self.run_request();
        let mut guard = run_request.guard();
        let mut scores: Vec<_> = self.testers.iter().map(Score::new).collect();
        let mut programs = (0..scores.len()).cycle();
        let run = run_request.begin(&mut guard, |_, row| {
            let earlier = Judgement::read(row, programs.next()?)?;
            scores[earlier.program].add(&earlier);
            Some(())
        })?;
        let kept_output = self.keep_output.map(|folder| KeptOutput::new(folder, self, guard));
        let inputs = 0..self.corpus.inputs.len();
        let remaining = inputs.filter(|&input| run.selection.has_input(input)).collect();
        Ok(JudgeRun { request: self, run, remaining, scores, kept_output })
    }

    /// Whether one program may lack rows for files that another has rows for.
    fn leaves_gaps(&self) -> bool {
        self.fail_fast && self.testers.len() > 1
    }

    fn programs(&self) -> impl Iterator<Item = &Program> {
        self.testers.iter().map(Tester::program)
    }

    fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for file in self.programs().flat_map(Program::files).chain(self.other_files.clone()) {
            if !files.contains(&file) {
                files.push(file);
            }
        }
        files
    }

    fn run_request(&self) -> RunRequest<'_> {
        let commands: Vec<_> = self.programs().map(Program::typed).collect();
        let mut options = self.options.clone();
        options.push(("exec", Some(commands.join(" --exec "))));
        options.push(("fail-fast", self.leaves_gaps().then(String::new)));
        RunRequest {
            command: "judge",
            headers: &Judgement::HEADERS,
            options,
            files: self.files(),
            corpus: self.corpus,
            reads_answers: true,
            shard: self.shard,
            rows_per_input: RowsPerInput::Fixed(self.testers.len()),
            csv: self.csv,
            resume: self.resume,
            jobs: self.jobs,
        }
    }
}

impl JudgeRun<'_> {
    pub(crate) fn warnings(&self) -> &[String] {
        &self.run.warnings
    }

    /// The rows on their way to the CSV, which an interruption must leave whole.
    pub(crate) fn resumable(&self) -> Option<Published> {
        self.run.csv.as_ref().and_then(ResultFile::resumable)
    }

    pub(crate) fn remaining_files(&self) -> u64 {
        self.remaining.len() as u64
    }

    /// Judges the remaining files, and shows each to `observer` in input order.
    pub(crate) fn finish(mut self, mut observer: impl FnMut(&JudgedFile)) -> Result<JudgeSummary> {
        let (request, programs) = (self.request, self.scores.len() as u64);
        let (remaining, kept_output) =
            (std::mem::take(&mut self.remaining), self.kept_output.take());
        let stage = JudgeStage::new(request, &remaining, self.run.hashing, &self.scores);
        let mut new_rows = 0;
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(WAITING_FILES);
            let stage = &stage;
            let judge = move || stage.run(kept_output, move |file| sender.send(file).is_ok());
            let workers = thread::Builder::new().spawn_scoped(scope, judge);
            let workers = workers.context("cannot start a thread")?;
            for mut file in receiver {
                self.record(&mut file)?;
                new_rows += file.judgements.len() as u64;
                observer(&file);
            }
            workers.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;

        let Self { run: Run { csv, resumed, .. }, mut scores, .. } = self;
        let files = resumed / programs + remaining.len() as u64;
        let is_complete = resumed + new_rows == files * programs;
        let warnings = csv.map(if is_complete { ResultFile::finish } else { ResultFile::stop });
        let warnings = warnings.transpose()?.unwrap_or_default();
        // A named mistake must fit every output, and the outputs of an earlier run are gone.
        if resumed == 0 {
            for (score, diagnosis) in scores.iter_mut().zip(stage.into_diagnoses()) {
                score.mistakes = diagnosis.finish(request)?;
            }
        }
        Ok(JudgeSummary { scores, files, resumed_rows: resumed, new_rows, warnings })
    }

    fn record(&mut self, file: &mut JudgedFile) -> Result<()> {
        let JudgedFile { input, judgements, bytes_read, finished_at, .. } = file;
        if let Some(csv) = &mut self.run.csv {
            if judgements.iter().any(Judgement::is_failure) && csv.resumable().is_some() {
                thread::sleep(FAILURE_DELAY.saturating_sub(finished_at.elapsed()));
            }
            let (testers, columns) = (self.request.testers, self.run.columns);
            csv.add(*input, std::mem::take(bytes_read), judgements.len() as u64, |rows| {
                judgements
                    .iter()
                    .try_for_each(|row| row.write(rows, testers[row.program].program(), columns))
            })?;
        }
        judgements.iter().for_each(|judgement| self.scores[judgement.program].add(judgement));
        Ok(())
    }
}
