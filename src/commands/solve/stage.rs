//! `solve` as a stage of the pipeline: a worker reads a chunk of an input, solves its cases and
//! formats their results.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::chunk::{Chunk, Message, Wanted};
use super::progress::{Phase, Profile, Progress, measure};
use super::solving::{CaseSolver, ParsedCase, ParsedCases, Settings, SolverChoice};
use crate::grid::Grid;
use crate::input::corpus::Input;
use crate::input::parse::{Diagnostic, Reader};
use crate::input::{
    Boundaries, CaseSink, ChunkReader, Expectation, Hashing, OpenInput, ReadOptions,
};
use crate::problem::Problem;
use crate::results::{Measures, Outcome, Record, RowBuffer, Selection};
use crate::support::pipeline::{Flow, Pipeline, Stage};

/// The most bytes of results that wait for a slow case before them.
const WAITING_BYTES: usize = 16 << 20;

/// Room for the text of a usual answer.
const ANSWER_BYTES: usize = 24;

#[derive(Clone, Copy)]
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

pub(super) struct Worker<'a, 's> {
    reader: ChunkReader<'a>,
    parser: Parser<'a, 's>,
    solver: CaseSolver<'s>,
    rows: RowBuffer,
}

impl<'s> SolveStage<'_, 's> {
    /// Gives `sink` the chunks in input order.
    pub(super) fn run(
        &self,
        sink: &mut (dyn FnMut(&mut Chunk) -> Result<Flow> + Send),
    ) -> Result<()> {
        let pipeline =
            Pipeline { jobs: self.jobs, sources: self.inputs.len(), window: WAITING_BYTES };
        let mut is_discarding = false;
        pipeline.run(self, |mut chunk| {
            is_discarding = match chunk.extent.boundaries {
                Boundaries::Known => false,
                Boundaries::Predicted => is_discarding,
                Boundaries::Abandoned => true,
            };
            if is_discarding {
                chunk.discard();
            }
            measure(self.profile, Phase::Writing, || sink(&mut chunk))
        })
    }

    fn finish_chunk(
        &self,
        Worker { reader, parser, solver, rows }: &mut Worker<'_, 's>,
    ) -> Box<Chunk> {
        let mut chunk = Box::<Chunk>::default();
        chunk.extent = reader.finish(parser);
        chunk.input = parser.chunk.input;
        if self.wanted.answers {
            chunk.answers.reserve(ANSWER_BYTES * parser.chunk.cases.len());
        }
        solver.solve_all(self.solvers, &self.settings, self.wanted.times, &mut parser.chunk);
        for case in &mut parser.chunk.cases {
            let warnings = case.warnings.iter().map(|warning| warning.in_file(&case.record.file));
            let of_answer_file =
                case.expectation.as_mut().and_then(|expected| expected.warning.take());
            chunk.messages.extend(warnings.chain(of_answer_file).map(Message::Warning));
            chunk.push(&case.record, self.wanted, rows);
        }
        if self.wanted.csv {
            chunk.csv = rows.take().unwrap_or_default();
        }
        chunk
    }
}

impl<'a, 's> Stage for SolveStage<'a, 's> {
    type Worker = Worker<'a, 's>;
    /// The input's number, and the input unless it is not selected.
    type Source = (usize, Option<Box<OpenInput<'a>>>);
    /// A chunk is large, and the pipeline moves it several times.
    type Output = Box<Chunk>;

    fn worker(&self) -> Self::Worker {
        let reader = ChunkReader::new(ReadOptions {
            problem: self.settings.problem,
            reads_answers: self.settings.check,
            // Ranges are parsed ahead of any fault before them, and a library user's solver must
            // not be given cases that lie behind one.
            allows_ranges: self.jobs > 1 && Problem::all().all(|it| self.solvers.is_built_in(it)),
            hashing: self.hashing,
        });
        let parser = Parser {
            stage: *self,
            chunk: ParsedCases::default(),
            name: Arc::default(),
            clock: None,
        };
        Worker {
            reader,
            parser,
            solver: CaseSolver::new(self.progress.add_worker()),
            rows: RowBuffer::default(),
        }
    }

    fn open(&self, worker: &mut Self::Worker, index: usize) -> Self::Source {
        (index, self.selection.has_input(index).then(|| worker.reader.open(&self.inputs[index])))
    }

    fn read(&self, worker: &mut Self::Worker, (index, open): Self::Source) -> Option<Self::Source> {
        worker.parser.begin(index);
        let rest =
            measure(self.profile, Phase::Reading, || worker.reader.take(open?, &mut worker.parser));
        rest.map(|open| (index, Some(open)))
    }

    fn process(&self, worker: &mut Self::Worker) -> Box<Chunk> {
        measure(self.profile, Phase::Parallel, || self.finish_chunk(worker))
    }

    fn weight(chunk: &Self::Output) -> usize {
        chunk.weight()
    }
}

/// Grids with more cells give their memory back after use, unless they are a chunk's first.
const KEPT_AREA: usize = 1 << 14;

/// Parses the cases of a chunk into a worker's memory.
struct Parser<'a, 's> {
    stage: SolveStage<'a, 's>,
    chunk: ParsedCases,
    /// The input's name.
    name: Arc<str>,
    /// When the next case began to be parsed, if times are taken.
    clock: Option<Instant>,
}

impl CaseSink for Parser<'_, '_> {
    /// Keeps the case only if it is selected.
    #[inline]
    fn read_next(
        &mut self,
        reader: &mut Reader,
        expect: &mut dyn FnMut(Problem) -> Option<Expectation>,
    ) {
        if self.chunk.grids.len() == self.chunk.cases.len() {
            self.chunk.grids.push(Grid::blank());
        }
        if self.chunk.cases.is_empty() && self.stage.wanted.times {
            self.clock = Some(Instant::now());
        }
        let is_selected = self.stage.selection.has_row(self.chunk.input, reader.cases());
        let waited = self.clock.map(|_| reader.waited());
        let read = reader.read_into(&mut self.chunk.grids[self.chunk.cases.len()]);
        let parse_time = waited
            .map_or(Duration::ZERO, |waited| self.lap().saturating_sub(reader.waited() - waited));
        let warnings = reader.take_warnings();
        let problem = match read {
            Ok(Some(problem)) => problem,
            Err(error) if is_selected => {
                let record = self.record(error.case, reader.problem());
                return self.push_fault(record, error.diagnostic, warnings);
            }
            Ok(None) | Err(_) => return,
        };
        let expectation = expect(problem);
        if expectation.is_some() {
            // Reading the answer file is not part of parsing the next case.
            self.lap();
        }
        let grid = &self.chunk.grids[self.chunk.cases.len()];
        if !is_selected {
            self.chunk.estimated_ns += grid.area() as u64;
            return;
        }
        let measures = Measures {
            width: grid.width() as u32,
            height: grid.height() as u32,
            targets: grid.target_count() as u32,
            parse_ns: parse_time.as_nanos() as u64,
            solve_ns: 0,
        };
        let estimated_ns = self.stage.solvers.estimated_ns(problem, grid);
        let attempts = self.stage.settings.extra_attempts.saturating_add(1);
        self.chunk.estimated_ns =
            self.chunk.estimated_ns.saturating_add(estimated_ns.saturating_mul(attempts));
        let mut record = self.record(Some(reader.cases()), Some(problem));
        record.measures = Some(measures);
        let is_last = reader.is_finished();
        self.chunk.cases.push(ParsedCase { record, estimated_ns, warnings, expectation, is_last });
    }

    fn add_unreadable(&mut self, error: &std::io::Error) {
        if self.stage.selection.has_row(self.chunk.input, 0) {
            let record = self.record(None, self.stage.settings.problem);
            self.push_fault(record, Diagnostic::unreadable(error), Vec::new());
        }
    }

    fn load(&self) -> (usize, u64) {
        (self.chunk.cases.len(), self.chunk.estimated_ns)
    }

    fn clear(&mut self) {
        let used = self.chunk.grids.iter_mut().take(self.chunk.cases.len() + 1).skip(1);
        used.filter(|grid| grid.area() > KEPT_AREA).for_each(|grid| *grid = Grid::blank());
        self.chunk.cases.clear();
        self.chunk.estimated_ns = 0;
    }
}

impl Parser<'_, '_> {
    /// Makes it empty, for a chunk of the input with the number `input`.
    fn begin(&mut self, input: usize) {
        self.clear();
        (self.chunk.input, self.name) = (input, self.stage.inputs[input].name().into());
    }

    fn push_fault(&mut self, mut record: Record, fault: Diagnostic, warnings: Vec<Diagnostic>) {
        record.diagnostic = Some(fault.into());
        self.chunk.cases.push(ParsedCase {
            record,
            estimated_ns: 0,
            warnings,
            expectation: None,
            is_last: true,
        });
    }

    #[inline]
    fn record(&self, case: Option<u64>, problem: Option<Problem>) -> Record {
        Record {
            file: self.name.clone(),
            case,
            problem,
            solver: self.stage.solvers.name(problem),
            outcome: Outcome::Invalid,
            measures: None,
            check: None,
            diagnostic: None,
        }
    }

    /// The time since the last call.
    #[inline]
    fn lap(&mut self) -> Duration {
        let Some(clock) = &mut self.clock else { return Duration::ZERO };
        let before = std::mem::replace(clock, Instant::now());
        *clock - before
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
        let maps = ["3 2 0 0\nSO*\n---\n", "3 2 0 0\r\nSO*\r\n---\r\n"];
        std::fs::write(&file, maps.map(|map| map.repeat(10_000)).concat()).unwrap();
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
        let mut count = |chunk: &mut Chunk| {
            in_ranges +=
                chunk.totals.rows() * u64::from(chunk.extent.boundaries == Boundaries::Predicted);
            Ok(Flow::Continue(()))
        };
        stage.run(&mut count).unwrap();
        assert_eq!(in_ranges, 19_999);
    }
}
