//! `solve`: solves a corpus in parallel, across files and within them, and writes the results in
//! input order with bounded memory.
//!
//! A worker thread takes a chunk of consecutive cases ([`stage`], [`ranges`]), solves and times
//! them ([`solving`], [`stopwatch`]) and formats their results ([`chunk`]). Finished chunks are
//! then written in order ([`outputs`]).

mod answer_files;
mod batch;
mod check;
mod chunk;
mod outputs;
mod profile;
mod progress;
mod ranges;
mod reading;
mod solvers;
mod solving;
mod stage;
mod stopwatch;
mod totals;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::input::corpus::Corpus;
use crate::problem::Problem;
use crate::results::{Hashing, Published, Record, RowsPerInput, Run, RunRequest, Selection, Shard};
use crate::support::pipeline::Flow;
use answer_files::AnswerFiles;
pub use batch::Batch;
pub(crate) use chunk::Message;
use chunk::Wanted;
use outputs::Outputs;
pub(crate) use profile::Profile;
pub(crate) use progress::Progress;
use solvers::SolverChoice;
use stage::SolveStage;
pub(crate) use totals::Totals;

/// What is done with each case.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    /// Overrides the guess of the problem.
    pub(crate) problem: Option<Problem>,
    pub(crate) check: bool,
    pub(crate) verify: bool,
    pub(crate) time_limit: Option<Duration>,
    /// How many more times it is solved after the first, to find its shortest time.
    pub(crate) extra_attempts: u64,
}

pub(crate) struct SolveRequest<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) solver: &'static str,
    pub(crate) settings: Settings,
    /// The folder for answer files.
    pub(crate) answers: Option<&'a Path>,
    pub(crate) csv: Option<&'a Path>,
    pub(crate) shard: Shard,
    pub(crate) resume: bool,
    pub(crate) jobs: usize,
    /// Whether the caller wants to know the slowest cases. If nobody wants times, none are taken.
    pub(crate) wants_slowest: bool,
}

/// A run whose outputs are open, and whose earlier rows have been taken over.
pub(crate) struct SolveRun<'a> {
    request: &'a SolveRequest<'a>,
    selection: Selection,
    hashing: Hashing,
    resumed: u64,
    outputs: Outputs<'a>,
}

/// What a finished run did. The rows of an earlier run count as if they were new.
pub(crate) struct Summary {
    pub(crate) totals: Totals,
    pub(crate) files: u64,
    /// How many of the rows are from an earlier run.
    pub(crate) resumed: u64,
    /// How many answer files were written, if any were asked for.
    pub(crate) answer_files: Option<u64>,
    /// Whether answers were to be checked, and no input has an answer file.
    pub(crate) had_nothing_to_check: bool,
}

impl SolveRequest<'_> {
    /// Whether the answers go to standard output, which they do if nothing else is asked for.
    pub(crate) fn prints_answers(&self) -> bool {
        !self.writes_files() && !self.settings.check
    }

    pub(crate) fn writes_files(&self) -> bool {
        self.csv.is_some() || self.answers.is_some()
    }

    pub(crate) fn begin(&self) -> Result<SolveRun<'_>> {
        let corpus = self.corpus;
        let (request, mut outputs) = (self.run_request(), Outputs::default());
        let mut guard = request.guard();
        if let Some(folder) = self.answers {
            let files = guard.claim_answers(corpus, folder)?;
            outputs.answer_files = Some(AnswerFiles::new(&corpus.inputs, files));
        }
        if self.prints_answers() {
            let has_headings = corpus.was_searched || corpus.inputs.len() > 1;
            outputs.print_answers(has_headings.then_some(&corpus.inputs));
        }
        let mut written = Ok(());
        let run = request.begin(&mut guard, |input, row| {
            let record = Record::read(row)?;
            if written.is_ok() {
                written = outputs.add_earlier(input, &record);
            }
            Some(())
        });
        let Run { selection, csv, hashing, resumed, .. } = run?;
        written?;
        outputs.csv = csv;
        Ok(SolveRun { request: self, selection, hashing, resumed, outputs })
    }

    fn run_request(&self) -> RunRequest<'_> {
        let Settings { problem, check, verify, time_limit, extra_attempts } = self.settings;
        RunRequest {
            command: "solve",
            headers: &[&Record::COLUMNS],
            options: vec![
                ("solver", Some(self.solver.to_owned())),
                ("problem", problem.map(|problem| problem.to_string())),
                ("check", check.then(String::new)),
                ("verify", verify.then(String::new)),
                ("answers", self.answers.map(|_| String::new())),
                ("time-limit", time_limit.map(|time| humantime::format_duration(time).to_string())),
                ("repeat", (extra_attempts > 0).then(|| (extra_attempts + 1).to_string())),
            ],
            files: Vec::new(),
            corpus: self.corpus,
            reads_answers: check,
            shard: self.shard,
            // An answer file needs all the cases of its input.
            rows_per_input: RowsPerInput::OnePerCase { may_split: self.answers.is_none() },
            csv: self.csv,
            resume: self.resume,
            jobs: self.jobs,
        }
    }
}

impl SolveRun<'_> {
    /// The inputs and cases that are left to do.
    pub(crate) fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The CSV's rows on their way to a file, which an interrupted run should leave whole.
    pub(crate) fn resumable(&self) -> Option<Published> {
        self.outputs.csv.as_ref()?.resumable()
    }

    /// Solves all that is left. `report` gets the warnings and errors in input order.
    pub(crate) fn solve(
        self,
        progress: &Progress,
        profile: Option<&Profile>,
        report: &(dyn Fn(Message) + Sync),
    ) -> Result<Summary> {
        let Self { request, selection, hashing, resumed, mut outputs } = self;
        let (inputs, settings) = (&request.corpus.inputs, request.settings);
        let stage = SolveStage {
            inputs,
            selection: &selection,
            solvers: &SolverChoice::named(request.solver),
            settings,
            wanted: Wanted {
                csv: request.csv.is_some(),
                answers: request.answers.is_some() || request.prints_answers(),
                records: false,
                times: request.csv.is_some() || request.wants_slowest,
            },
            hashing,
            jobs: request.jobs,
            progress,
            profile,
        };
        stage.run(&mut |chunk| {
            let bytes = chunk.bytes;
            if selection.has_input(chunk.input) {
                outputs.add(chunk, report)?;
            }
            progress.advance(outputs.totals.rows(), bytes);
            Ok(Flow::Continue(()))
        })?;
        outputs.finish(report)?;
        let Outputs { totals, files, answer_files, .. } = outputs;
        let had_nothing_to_check = settings.check
            && totals.passed + totals.failed == 0
            && inputs.iter().all(|input| input.answer().is_none());
        let answer_files = answer_files.map(|files| files.written);
        Ok(Summary { totals, files, resumed, answer_files, had_nothing_to_check })
    }
}
