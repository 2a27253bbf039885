//! `solve` as a stage of the pipeline: a worker reads chunks of inputs until it has a batch of
//! cases, solves them, and formats the results of each chunk.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::cases::{ParsedCase, ParsedCases, Row, Settings};
use super::checking;
use super::chunk::{Chunk, Message, Wanted};
use super::lineup::Lineups;
use super::progress::{CurrentCase, Phase, Profile, Progress, measure};
use super::solving::Solvers;
use crate::grid::Grid;
use crate::input::corpus::Input;
use crate::input::parse::{Diagnostic, ParseError, Reader};
use crate::input::{
    Boundaries, CaseSink, ChunkExtent, ChunkReader, Expectation, Families, FileFamilies, Hashing,
    OpenInput, Portion, ReadOptions,
};
use crate::problem::Problem;
use crate::results::{Measures, Outcome, Record, RowBuffer, Selection};
use crate::support::pipeline::{Flow, Pipeline, Stage};

/// The most bytes of results that wait for a slow case before them.
const WAITING_BYTES: usize = 16 << 20;

/// A batch is full at this much estimated work, in nanoseconds, or at this many chunks or cases.
/// Its grids then still fit in a core's own cache.
const BATCH_NS: u64 = 900_000;
const BATCH_LENGTH: usize = 512;

/// A batch that is solved more than once is this many times larger. The branch predictor then
/// cannot learn it, and it matters little that each solver pushes the others out of the caches.
const REPEATED_BATCH_FACTOR: u64 = 8;

/// The results of the chunks before one with this much estimated work do not wait for it.
const SLOW_CHUNK_NS: u64 = 4_000_000;

#[derive(Clone, Copy)]
pub(super) struct SolveStage<'a, 's> {
    pub(super) inputs: &'a [Input],
    pub(super) selection: &'a Selection,
    pub(super) lineups: &'a Lineups<'s>,
    pub(super) families: &'a Families,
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
    /// The chunks of the batch that are not yet reported, in order.
    chunks: VecDeque<ReadChunk>,
    /// How much more estimated work the batch has room for.
    room: u64,
    /// The room in an empty batch.
    full_room: u64,
    /// How many cases of the batch are solved.
    solved: usize,
    solvers: Solvers<'a, 's>,
    current: Arc<CurrentCase>,
    rows: RowBuffer,
    /// Room for the text of an answer.
    output: Vec<u8>,
}

struct ReadChunk {
    input: usize,
    extent: ChunkExtent,
    /// The places of its cases in the batch.
    cases: Range<usize>,
    load: u64,
    /// `None` if the chunk is the whole input, whose hash then spares reading it a second time.
    families: Option<FileFamilies>,
}

/// An input that has more to give.
pub(super) struct Source<'a> {
    input: usize,
    /// `None` if the input is not selected.
    open: Option<Box<OpenInput<'a>>>,
    /// They are looked up once it is known that the input has several chunks.
    families: Option<FileFamilies>,
}

impl<'s> SolveStage<'_, 's> {
    /// Gives `sink` the chunks in input order.
    pub(super) fn run(
        &self,
        sink: &mut (dyn FnMut(Box<Chunk>) -> Result<Flow> + Send),
    ) -> Result<()> {
        let pipeline =
            Pipeline { jobs: self.jobs, sources: self.inputs.len(), window: WAITING_BYTES };
        let mut is_discarding = false;
        pipeline.run(self, |chunk| {
            let mut chunk = chunk?;
            is_discarding = match chunk.extent.boundaries {
                Boundaries::Known => false,
                Boundaries::Predicted => is_discarding,
                Boundaries::Abandoned => true,
            };
            if is_discarding {
                chunk.discard();
            }
            measure(self.profile, Phase::Writing, || sink(chunk))
        })
    }

    /// Solves what is left of the batch, except for a slow last chunk that others come before.
    fn solve_batch(&self, worker: &mut Worker<'_, 's>) -> Result<()> {
        let batch = &mut worker.parser.batch;
        let end = match worker.chunks.back() {
            Some(last) if worker.chunks.len() > 1 && last.load >= SLOW_CHUNK_NS => last.cases.start,
            _ => batch.cases.len(),
        };
        let range = std::mem::replace(&mut worker.solved, end)..end;
        worker.solvers.solve(batch, range.clone());
        if self.settings.check || self.settings.verify || self.lineups.has_rivals() {
            for (case, grid) in batch.cases[range.clone()].iter().zip(&batch.grids[range]) {
                let Some(lineup) = case.lineup else { continue };
                let lineup = &self.lineups.by_problem[lineup];
                let rows = &mut batch.rows[case.rows.clone()];
                worker.current.set(case.input, rows[0].record.case);
                checking::complete(case, grid, rows, lineup, &self.settings, &mut worker.output)?;
            }
        }
        worker.current.set(0, None);
        Ok(())
    }

    fn families_of(&self, input: usize, hash: Option<u128>) -> FileFamilies {
        self.families.of_file(input, &self.inputs[input], hash)
    }

    fn report(&self, read: ReadChunk, worker: &mut Worker<'_, 's>) -> Box<Chunk> {
        let ParsedCases { cases, rows, .. } = &mut worker.parser.batch;
        let cases = &mut cases[read.cases];
        let hash = read.extent.read.input.as_ref().filter(|_| !self.families.is_empty());
        let look_up = || self.families_of(read.input, hash.map(Portion::value));
        let families = (!cases.is_empty()).then(|| read.families.unwrap_or_else(look_up));
        let mut chunk = Box::new(Chunk::new(read.input, read.extent, cases.len(), self.wanted));
        for case in cases {
            let rows = &mut rows[case.rows.clone()];
            let first = &rows[0].record;
            let warnings = case.warnings.iter().map(|warning| warning.in_file(&first.file));
            let of_answer_file =
                case.expectation.as_mut().and_then(|expected| expected.warning.take());
            warnings.chain(of_answer_file).for_each(|it| chunk.messages.push(Message::Warning(it)));
            let family =
                families.zip(first.case).map_or("", |(it, case)| self.families.of_case(it, case));
            let has_rivals = rows.len() > 1;
            for row in rows {
                row.record.family = family;
                let name = match case.lineup {
                    Some(lineup) => &self.lineups.by_problem[lineup].names[row.record.contestant],
                    None => self.lineups.name(&row.record),
                };
                chunk.push(row, name, has_rivals, self.wanted, &mut worker.rows);
            }
        }
        if self.wanted.csv {
            chunk.csv = worker.rows.take().unwrap_or_default();
        }
        chunk
    }
}

impl<'a, 's> Stage for SolveStage<'a, 's> {
    type Worker = Worker<'a, 's>;
    type Source = Source<'a>;
    /// A chunk is large, and the pipeline moves it several times.
    type Output = Result<Box<Chunk>>;

    fn worker(&self) -> Self::Worker {
        let reader = ChunkReader::new(ReadOptions {
            problem: self.settings.problem,
            reads_answers: self.settings.check,
            // Ranges are parsed ahead of any fault before them, and a user's solver or program
            // must not be given cases that lie behind one.
            allows_ranges: self.jobs > 1 && self.lineups.are_built_in(),
            hashing: Hashing {
                inputs: self.hashing.inputs || !self.families.is_empty(),
                ..self.hashing
            },
        });
        // With programs, so large a batch would take seconds.
        let is_repeated = self.lineups.are_built_in()
            && (self.settings.extra_attempts > 0 || self.lineups.has_rivals());
        let full_room = if self.inputs.iter().any(Input::is_stream) {
            // A pipe may keep its reader waiting, and no results should wait with it.
            0
        } else if is_repeated {
            BATCH_NS * REPEATED_BATCH_FACTOR
        } else {
            BATCH_NS
        };
        let current = self.progress.add_worker();
        Worker {
            reader,
            parser: Parser::new(*self),
            chunks: VecDeque::new(),
            room: full_room,
            full_room,
            solved: 0,
            solvers: Solvers::new(self.lineups, self.settings, self.wanted.times, current.clone()),
            current,
            rows: RowBuffer::default(),
            output: Vec::new(),
        }
    }

    fn open(&self, worker: &mut Self::Worker, input: usize) -> Source<'a> {
        let open = self.selection.has_input(input).then(|| worker.reader.open(&self.inputs[input]));
        Source { input, open, families: None }
    }

    fn read(&self, worker: &mut Self::Worker, source: Source<'a>) -> Option<Source<'a>> {
        let Source { input, open, mut families } = source;
        worker.parser.begin(input);
        measure(self.profile, Phase::Reading, || {
            let rest = worker.reader.take(open?, &mut worker.parser);
            if rest.is_some() {
                families.get_or_insert_with(|| self.families_of(input, None));
            }
            worker.parser.families = families;
            rest.map(|open| Source { input, open: Some(open), families })
        })
    }

    fn wants_more(&self, worker: &mut Self::Worker) -> bool {
        let Worker { reader, parser, chunks, room, full_room, .. } = worker;
        let extent = measure(self.profile, Phase::Parallel, || reader.finish(parser));
        let cases = parser.first_case..parser.batch.cases.len();
        let families = parser.families.take();
        chunks.push_back(ReadChunk {
            input: parser.input,
            extent,
            cases,
            load: parser.load,
            families,
        });
        *room = room.saturating_sub(parser.load);
        let length = chunks.len().max(parser.batch.cases.len());
        *room > 0 && length < BATCH_LENGTH * (*full_room / BATCH_NS) as usize
    }

    fn process(&self, worker: &mut Self::Worker) -> Self::Output {
        measure(self.profile, Phase::Parallel, || {
            let is_unsolved = worker.chunks[0].cases.end > worker.solved;
            let solved = if is_unsolved { self.solve_batch(worker) } else { Ok(()) };
            let read = worker.chunks.pop_front().expect("the pipeline calls `read` first");
            let chunk = self.report(read, worker);
            if worker.chunks.is_empty() {
                worker.parser.batch.truncate(0);
                worker.solved = 0;
                worker.room = worker.full_room;
            }
            solved.map(|()| chunk)
        })
    }

    fn weight(chunk: &Self::Output) -> usize {
        chunk.as_ref().map_or(1, |chunk| chunk.weight())
    }
}

/// Parses the cases of a chunk into a worker's batch.
struct Parser<'a, 's> {
    stage: SolveStage<'a, 's>,
    batch: ParsedCases,
    /// The number and the name of the chunk's input.
    input: usize,
    name: Arc<str>,
    families: Option<FileFamilies>,
    /// The [`Problem::index`] of its problem, once that is known.
    lineup: Option<usize>,
    /// The place of the chunk's first case in the batch.
    first_case: usize,
    /// The chunk's estimated work, in nanoseconds.
    load: u64,
    /// When the next case began to be parsed, if that is timed.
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
        let place = self.batch.cases.len();
        if self.batch.grids.len() == place {
            self.batch.grids.push(Grid::blank());
        }
        let is_selected = self.stage.selection.has_row(self.input, reader.cases());
        let (read, parse_time) = self.parse(reader, place);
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
        // Reading the answer file is not part of parsing the next case. But a clean answer from the
        // file that is open already takes less time than another look at the clock.
        if expectation.as_ref().is_some_and(|it| self.cases() == 0 || !it.is_clean()) {
            self.clock = None;
        }
        let grid = &self.batch.grids[place];
        if !is_selected {
            self.load += grid.area() as u64;
            return;
        }
        let lineup =
            &self.stage.lineups.by_problem[*self.lineup.get_or_insert_with(|| problem.index())];
        let first_row = self.batch.rows.len();
        for contestant in 0..lineup.names.len() {
            let mut record = self.record(Some(reader.cases()), Some(problem));
            record.contestant = contestant;
            record.measures = Some(Measures {
                width: grid.width() as u32,
                height: grid.height() as u32,
                targets: grid.target_count() as u32,
                parse_ns: (contestant < lineup.solvers.len())
                    .then_some(parse_time.as_nanos() as u64),
                solve_ns: 0,
            });
            self.batch.rows.push(Row::new(record));
        }
        let load = lineup.load(grid);
        self.load = self.load.saturating_add(load);
        self.batch.cases.push(ParsedCase {
            input: self.input,
            lineup: self.lineup,
            rows: first_row..self.batch.rows.len(),
            load,
            warnings,
            expectation,
            is_last: reader.is_finished(),
        });
    }

    fn add_unreadable(&mut self, error: &std::io::Error) {
        if self.stage.selection.has_row(self.input, 0) {
            let record = self.record(None, self.stage.settings.problem);
            self.push_fault(record, Diagnostic::unreadable(error), Vec::new());
        }
    }

    fn cases(&self) -> usize {
        self.batch.cases.len() - self.first_case
    }

    fn estimated_ns(&self) -> u64 {
        self.load
    }

    fn clear(&mut self) {
        self.batch.truncate(self.first_case);
        self.load = 0;
    }
}

impl<'a, 's> Parser<'a, 's> {
    fn new(stage: SolveStage<'a, 's>) -> Self {
        Self {
            stage,
            batch: ParsedCases::default(),
            input: 0,
            name: Arc::default(),
            families: None,
            lineup: None,
            first_case: 0,
            load: 0,
            clock: None,
        }
    }

    /// Begins a chunk of the input with the number `input`.
    fn begin(&mut self, input: usize) {
        self.input = input;
        self.name = self.stage.inputs[input].name().into();
        self.lineup = None;
        self.first_case = self.batch.cases.len();
        self.load = 0;
        self.clock = None;
    }

    /// Reads a case into the grid at `place`, and takes the time of that if a row will show it.
    #[inline]
    fn parse(
        &mut self,
        reader: &mut Reader,
        place: usize,
    ) -> (Result<Option<Problem>, ParseError>, Duration) {
        let grid = &mut self.batch.grids[place];
        if !self.stage.wanted.csv && !self.stage.wanted.records {
            return (reader.read_into(grid), Duration::ZERO);
        }
        let waited = reader.waited();
        let began = self.clock.unwrap_or_else(Instant::now);
        let read = reader.read_into(grid);
        let ended = *self.clock.insert(Instant::now());
        (read, (ended - began).saturating_sub(reader.waited() - waited))
    }

    fn push_fault(&mut self, mut record: Record, fault: Diagnostic, warnings: Vec<Diagnostic>) {
        let ParsedCases { cases, grids, rows } = &mut self.batch;
        record.diagnostic = Some(fault.into());
        rows.push(Row::new(record));
        cases.push(ParsedCase {
            input: self.input,
            lineup: None,
            rows: rows.len() - 1..rows.len(),
            load: 0,
            warnings,
            expectation: None,
            is_last: true,
        });
        grids.resize_with(grids.len().max(cases.len()), Grid::blank);
    }

    #[inline]
    fn record(&self, case: Option<u64>, problem: Option<Problem>) -> Record {
        Record {
            file: self.name.clone(),
            case,
            problem,
            contestant: 0,
            family: "",
            outcome: Outcome::Invalid,
            measures: None,
            check: None,
            diagnostic: None,
        }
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
            lineups: &Lineups::default(),
            families: &Families::default(),
            settings: Settings::default(),
            wanted: Wanted::default(),
            hashing: Hashing::default(),
            jobs: 2,
            progress: &Progress::default(),
            profile: None,
        };
        let mut in_ranges = 0;
        let mut count = |chunk: Box<Chunk>| {
            in_ranges +=
                chunk.totals.rows() * u64::from(chunk.extent.boundaries == Boundaries::Predicted);
            Ok(Flow::Continue(()))
        };
        stage.run(&mut count).unwrap();
        assert_eq!(in_ranges, 19_999);
    }
}
