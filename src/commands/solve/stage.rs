//! `solve` as a stage of the pipeline: which worker reads which part of an input, and when.

use std::fs::File;
use std::io;
use std::sync::Arc;

use anyhow::Result;
use rawzip::RangeReader;

use super::Settings;
use super::check::AnswerFile;
use super::chunk::{Boundaries, CHUNK_CASES, CHUNK_EFFORT, Chunk, Message, Wanted};
use super::profile::{Phase, Profile, measure};
use super::progress::Progress;
use super::ranges::{CaseRange, Ranges};
use super::reading::ParsedCases;
use super::solvers::SolverChoice;
use super::solving::CaseSolver;
use crate::input::corpus::Input;
use crate::input::parse::{Buffer, Reader};
use crate::problem::Problem;
use crate::results::{Hashing, InputHasher, RowBuffer, Selection};
use crate::support::pipeline::{Flow, Pipeline, Stage};

/// The most bytes of results that wait for a slow case before them.
const WAITING_BYTES: usize = 16 << 20;

pub(super) struct SolveStage<'a, 's> {
    pub(super) inputs: &'a [Input],
    pub(super) selection: &'a Selection,
    pub(super) solvers: &'a SolverChoice<'s>,
    pub(super) settings: Settings,
    pub(super) wanted: Wanted,
    pub(super) hashing: Hashing,
    pub(super) jobs: usize,
    pub(super) progress: &'a Progress,
    pub(super) profile: Option<&'a Profile>,
}

pub(super) struct OpenInput<'a> {
    index: usize,
    hasher: InputHasher<'a>,
    answers: AnswerFile,
    cases: ReadingMode,
}

/// Where an input's next cases come from.
enum ReadingMode {
    /// One worker at a time parses some of them.
    InOrder(Reader<'static>),
    /// Each worker takes a range of the file, and parses it while others parse theirs.
    InRanges(Ranges),
    Unreadable(io::Error),
}

pub(super) struct Worker<'s> {
    chunk: Chunk,
    /// The part of a file that this worker has yet to parse.
    range: Option<CaseRange>,
    parsed: ParsedCases,
    solver: CaseSolver<'s>,
    rows: RowBuffer,
    input_buffer: Buffer,
    answer_buffer: Buffer,
}

impl SolveStage<'_, '_> {
    /// Gives `sink` the chunks in input order.
    pub(super) fn run(&self, sink: &mut (dyn FnMut(Chunk) -> Result<Flow> + Send)) -> Result<()> {
        let pipeline =
            Pipeline { jobs: self.jobs, sources: self.inputs.len(), window: WAITING_BYTES };
        let mut is_discarding = false;
        pipeline.run(self, |chunk| {
            is_discarding = match chunk.boundaries {
                Boundaries::Known => false,
                Boundaries::Predicted => is_discarding,
                Boundaries::Abandoned => true,
            };
            let chunk = if is_discarding { chunk.emptied() } else { *chunk };
            measure(self.profile, Phase::Writing, || sink(chunk))
        })
    }

    fn open_cases(
        &self,
        input: &Input,
        hasher: &mut InputHasher,
        buffer: &mut Buffer,
    ) -> io::Result<ReadingMode> {
        let forced = self.settings.problem;
        // Ranges are parsed ahead of any fault before them, and a library user's solver must not be
        // given cases that lie behind one.
        let is_shared = self.jobs > 1 && Problem::all().all(|it| self.solvers.is_built_in(it));
        let opened = input.regular_file().filter(|_| is_shared).map(File::open);
        // If that fails, the ordinary way of opening fails too, and records it in the hash.
        let source = match opened
            .and_then(Result::ok)
            .map(|file| (file.metadata().map_or(0, |it| it.len()), Arc::new(file.into())))
        {
            Some((length, file)) => match Ranges::new(&file, length, forced) {
                Some(ranges) => return Ok(ReadingMode::InRanges(ranges)),
                None => hasher.watch(Box::new(RangeReader::new(file, 0..u64::MAX)), 0..u64::MAX),
            },
            None => hasher.open()?,
        };
        Ok(ReadingMode::InOrder(Reader::with(source, forced, std::mem::take(buffer))))
    }

    /// Gives the worker its next chunk of `input`. Returns the input if it has more.
    fn take_chunk<'a>(&self, worker: &mut Worker, input: OpenInput<'a>) -> Option<OpenInput<'a>> {
        let OpenInput { index, mut hasher, mut answers, cases } = input;
        let Worker { chunk, parsed, input_buffer, answer_buffer, .. } = worker;
        chunk.input = index;
        let mut reader = match cases {
            ReadingMode::InOrder(reader) => reader,
            ReadingMode::InRanges(mut ranges) => {
                worker.range = ranges.next(|problem| {
                    self.settings.check.then(|| answers.next(&mut hasher, problem, answer_buffer))
                });
                if worker.range.is_some() {
                    chunk.read = hasher.take();
                    return Some(OpenInput {
                        index,
                        hasher,
                        answers,
                        cases: ReadingMode::InRanges(ranges),
                    });
                }
                let buffer = std::mem::take(input_buffer);
                ranges.into_reader(&mut hasher, &mut answers, self.settings.problem, buffer)
            }
            ReadingMode::Unreadable(error) => {
                parsed.begin(self, index);
                parsed.add_unreadable(self, &error);
                (chunk.read, chunk.ends_input) = (hasher.finish(), true);
                return None;
            }
        };

        parsed.begin(self, index);
        let (is_stream, began_at) = (self.inputs[index].is_stream(), reader.window().progress());
        let mut expect = |problem| Some(answers.next(&mut hasher, problem, answer_buffer));
        while parsed.effort < CHUNK_EFFORT
            && parsed.cases.len() < CHUNK_CASES
            && !reader.is_finished()
        {
            let before = reader.window().buffered();
            parsed.read_next(self, &mut reader, &mut expect);
            // If a pipe has not delivered the next case, those that it has should not wait for it.
            let left = reader.window().buffered();
            if is_stream && left < before.abs_diff(left) + 16 {
                break;
            }
        }
        chunk.bytes = reader.window().progress().saturating_sub(began_at);
        if !reader.is_finished() {
            chunk.read = hasher.take();
            return Some(OpenInput { index, hasher, answers, cases: ReadingMode::InOrder(reader) });
        }
        *input_buffer = reader.into_buffer();
        answers.close(answer_buffer);
        (chunk.read, chunk.ends_input) = (hasher.finish(), true);
        None
    }

    fn parse_range(&self, worker: &mut Worker, range: CaseRange) {
        let Worker { chunk, parsed, input_buffer, .. } = worker;
        let mut hasher = self.hashing.start(&self.inputs[chunk.input]);
        let mut reader =
            range.reader(&mut hasher, self.settings.problem, std::mem::take(input_buffer));
        let mut expectations = range.expectations.iter().cloned();
        let effort_limit = range.effort_limit();
        parsed.begin(self, chunk.input);
        while reader.cases() < range.end.cases
            && parsed.effort < effort_limit
            && !reader.is_finished()
        {
            parsed.read_next(self, &mut reader, &mut |_| expectations.next());
        }
        if reader.bookmark() == Some(range.end) && parsed.effort < effort_limit {
            (chunk.boundaries, chunk.bytes) = (Boundaries::Predicted, range.length());
            chunk.read.append(hasher.take());
            range.confirm(parsed.effort);
        } else {
            chunk.boundaries = Boundaries::Abandoned;
            parsed.begin(self, chunk.input);
        }
        *input_buffer = reader.into_buffer();
    }

    fn finish_chunk(&self, worker: &mut Worker<'_>) -> Chunk {
        let Worker { chunk, parsed, rows, .. } = worker;
        for case in &mut parsed.cases {
            let warnings = case.warnings.iter().map(|warning| warning.in_file(&case.record.file));
            let of_answer_file =
                case.expectation.as_mut().and_then(|expected| expected.warning.take());
            chunk.messages.extend(warnings.chain(of_answer_file).map(Message::Warning));
            chunk.push(&case.record, self.wanted, rows);
        }
        chunk.csv = rows.take().unwrap_or_default();
        std::mem::take(chunk)
    }
}

impl<'a, 's> Stage for SolveStage<'a, 's> {
    type Worker = Worker<'s>;
    /// The error holds the number of an input that is not selected.
    type Source = Result<Box<OpenInput<'a>>, usize>;
    /// A chunk is large, and the pipeline moves it several times.
    type Output = Box<Chunk>;

    fn worker(&self) -> Worker<'s> {
        Worker {
            chunk: Chunk::default(),
            range: None,
            parsed: ParsedCases::default(),
            solver: CaseSolver::new(self.progress.add_worker()),
            rows: RowBuffer::default(),
            input_buffer: Buffer::default(),
            answer_buffer: Buffer::default(),
        }
    }

    fn open(&self, worker: &mut Worker, index: usize) -> Self::Source {
        if !self.selection.has_input(index) {
            return Err(index);
        }
        let input = &self.inputs[index];
        let mut hasher = self.hashing.start(input);
        let cases = self.open_cases(input, &mut hasher, &mut worker.input_buffer);
        let cases = cases.unwrap_or_else(ReadingMode::Unreadable);
        Ok(Box::new(OpenInput { index, hasher, answers: AnswerFile::default(), cases }))
    }

    fn read(&self, worker: &mut Worker, source: Self::Source) -> Option<Self::Source> {
        match source {
            Ok(input) => measure(self.profile, Phase::Reading, || self.take_chunk(worker, *input))
                .map(|input| Ok(Box::new(input))),
            Err(index) => {
                worker.chunk.input = index;
                worker.parsed.begin(self, index);
                None
            }
        }
    }

    fn process(&self, worker: &mut Worker<'s>) -> Box<Chunk> {
        measure(self.profile, Phase::Parallel, || {
            if let Some(range) = worker.range.take() {
                self.parse_range(worker, range);
            }
            worker.solver.solve_all(self, worker.chunk.input, &mut worker.parsed);
            Box::new(self.finish_chunk(worker))
        })
    }

    fn weight(chunk: &Self::Output) -> usize {
        chunk.weight()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::corpus::{Corpus, Filter};

    /// The results are the same either way, so nothing else would notice if this stopped.
    #[test]
    fn a_large_file_is_read_in_ranges() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "3 2 0 0\nSO*\n---\n".repeat(20_000)).unwrap();
        let corpus = Corpus::find(&[file.path().to_owned()], &Filter::default());
        let stage = SolveStage {
            inputs: &corpus.inputs,
            selection: &Selection::default(),
            solvers: &SolverChoice::default(),
            settings: Settings::default(),
            wanted: Wanted::default(),
            hashing: Hashing::default(),
            jobs: 2,
            progress: &Progress::default(),
            profile: None,
        };
        let mut in_ranges = 0;
        let mut count = |chunk: Chunk| {
            in_ranges += chunk.totals.rows() * u64::from(chunk.boundaries == Boundaries::Predicted);
            Ok(Flow::Continue(()))
        };
        stage.run(&mut count).unwrap();
        assert_eq!(in_ranges, 19_999);
    }
}
