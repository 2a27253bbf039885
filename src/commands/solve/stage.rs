//! The pipeline's work for `solve`: read some cases of a file, then solve them.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;

use super::check::{AnswerFile, Expectation};
use super::solvers::SolverChoice;
use crate::grid::Grid;
use crate::input::corpus::Input;
use crate::input::parse::{Buffer, Diagnostic, Reader};
use crate::problem::Problem;
use crate::problem::{Answer, Solver};
use crate::results::Selection;
use crate::results::{Measures, Outcome, Record};
use crate::support::error::Error;
use crate::support::pipeline::{Flow, Pipeline, Stage};

/// A chunk ends at this much estimated work, in nanoseconds, so a slow case has no case behind it.
const CHUNK_EFFORT: u64 = 1_000_000;
const CHUNK_CASES: usize = 512;

/// The most records that wait for a slow case: about 20 MB.
const WINDOW: usize = 1 << 17;

/// Larger grids give their memory back, unless they are a chunk's first.
const KEPT_AREA: usize = 1 << 14;

pub(crate) struct Job<'a, 's> {
    pub(crate) inputs: &'a [Input],
    pub(crate) selection: &'a Selection,
    /// Overrides the guess.
    pub(crate) problem: Option<Problem>,
    pub(crate) solvers: &'a SolverChoice<'s>,
    pub(crate) check: bool,
    pub(crate) verify: bool,
}

/// The results of some consecutive cases of one input.
#[derive(Default)]
pub(crate) struct Chunk {
    pub(crate) input: usize,
    pub(crate) records: Vec<Record>,
    pub(crate) warnings: Vec<String>,
    /// How much of the input they took.
    pub(crate) bytes: u64,
    pub(crate) ends_input: bool,
}

pub(crate) struct OpenInput {
    index: usize,
    name: Arc<str>,
    reader: Reader<'static>,
    answers: Option<AnswerFile>,
}

#[derive(Default)]
pub(crate) struct Worker<'s> {
    /// Its records are not solved yet.
    chunk: Chunk,
    /// For each record of the chunk, and then spare.
    grids: Vec<Grid>,
    expectations: Vec<Expectation>,
    /// By problem, built when first needed.
    solvers: Vec<Option<Result<Box<dyn Solver + 's>, Error>>>,
    input_buffer: Buffer,
    answer_buffer: Buffer,
}

impl Job<'_, '_> {
    pub(crate) fn run(
        &self,
        jobs: usize,
        sink: impl FnMut(Chunk) -> Result<Flow> + Send,
    ) -> Result<()> {
        Pipeline { jobs, sources: self.inputs.len(), window: WINDOW }.run(self, sink)
    }

    fn record(&self, file: &Arc<str>, case: Option<u64>, problem: Option<Problem>) -> Record {
        let (file, solver) = (file.clone(), self.solvers.name());
        Record {
            file,
            case,
            problem,
            solver,
            outcome: Outcome::Invalid,
            measures: None,
            check: None,
            diagnostic: None,
        }
    }

    /// Reads one case or fault into the worker's chunk, if it is selected. Returns its effort.
    fn read_case(&self, worker: &mut Worker, input: &mut OpenInput) -> u64 {
        let Worker { chunk, grids, expectations, answer_buffer, .. } = worker;
        let OpenInput { index, name, reader, answers } = input;
        if grids.len() == chunk.records.len() {
            grids.push(Grid::blank());
        }
        let grid = &mut grids[chunk.records.len()];
        let is_selected = self.selection.has_row(*index, reader.cases());
        let (began, waited) = (Instant::now(), reader.window().waited());
        let read = reader.read_into(grid);
        let parse_time = began.elapsed().saturating_sub(reader.window().waited() - waited);

        let warnings = reader.take_warnings().into_iter().filter(|_| is_selected);
        chunk.warnings.extend(warnings.map(|warning| warning.in_file(name)));
        let problem = match read {
            Ok(Some(problem)) => problem,
            Ok(None) => return 0,
            Err(error) => {
                let record = self.record(name, error.case, reader.problem());
                chunk.records.extend(
                    is_selected
                        .then(|| Record { diagnostic: Some(error.diagnostic.into()), ..record }),
                );
                return 0;
            }
        };
        if self.check {
            let open = || {
                AnswerFile::of(&self.inputs[*index], problem, answer_buffer, &mut chunk.warnings)
            };
            let expectation = answers.get_or_insert_with(open).next(reader.is_finished());
            expectations.extend(is_selected.then_some(expectation));
        }
        if !is_selected {
            return grid.area() as u64;
        }
        let measures = Measures {
            width: grid.width() as u32,
            height: grid.height() as u32,
            targets: grid.target_count() as u32,
            parse_ns: parse_time.as_nanos() as u64,
            solve_ns: 0,
        };
        chunk.records.push(Record {
            measures: Some(measures),
            ..self.record(name, Some(reader.cases()), Some(problem))
        });
        (self.solvers.yardstick(problem).effort)(grid)
    }

    fn solve(
        &self,
        solver: &mut dyn Solver,
        problem: Problem,
        grid: &Grid,
        measures: &mut Measures,
    ) -> Result<Answer, String> {
        let began = Instant::now();
        let answer = solver.solve(grid);
        measures.solve_ns = began.elapsed().as_nanos() as u64;
        let answer = answer.map_err(|refusal| refusal.to_string())?;
        match self.verify.then(|| problem.rules().replayed_answer(grid)) {
            Some(Err(fault)) => Err(format!("verification failed: {fault}")),
            Some(Ok(played)) if played != answer => {
                Err(format!("verification failed: the solver says {answer}, and the plan {played}"))
            }
            _ => Ok(answer),
        }
    }
}

impl<'s> Stage for Job<'_, 's> {
    type Worker = Worker<'s>;
    /// `None` for an input that is not selected, or cannot be opened.
    type Source = Option<OpenInput>;
    type Output = Chunk;

    fn worker(&self) -> Worker<'s> {
        Worker { solvers: Problem::all().map(|_| None).collect(), ..Worker::default() }
    }

    fn open(&self, worker: &mut Worker, index: usize) -> Option<OpenInput> {
        worker.chunk.input = index;
        if !self.selection.has_input(index) {
            return None;
        }
        let name: Arc<str> = self.inputs[index].name().into();
        match self.inputs[index].open() {
            Ok(source) => {
                let reader =
                    Reader::with(source, self.problem, std::mem::take(&mut worker.input_buffer));
                Some(OpenInput { index, name, reader, answers: None })
            }
            Err(error) => {
                let record = Record {
                    diagnostic: Some(Diagnostic::unreadable(&error).into()),
                    ..self.record(&name, None, self.problem)
                };
                worker.chunk.records.extend(self.selection.has_row(index, 0).then_some(record));
                None
            }
        }
    }

    fn read(&self, worker: &mut Worker, source: Option<OpenInput>) -> Option<Option<OpenInput>> {
        worker.chunk.ends_input = true;
        let mut input = source?;
        let (is_stream, began_at) =
            (self.inputs[input.index].is_stream(), input.reader.window().progress());
        let mut effort = 0;
        while effort < CHUNK_EFFORT
            && worker.chunk.records.len() < CHUNK_CASES
            && !input.reader.is_finished()
        {
            let before = input.reader.window().buffered();
            effort += self.read_case(worker, &mut input);
            // If the next case has not arrived, those that have should not wait for it.
            let left = input.reader.window().buffered();
            if is_stream && left < before.abs_diff(left) + 16 {
                break;
            }
        }
        worker.chunk.input = input.index;
        worker.chunk.bytes = input.reader.window().progress().saturating_sub(began_at);
        if !input.reader.is_finished() {
            worker.chunk.ends_input = false;
            return Some(Some(input));
        }
        worker.input_buffer = input.reader.into_buffer();
        input.answers.into_iter().for_each(|answers| answers.give_back(&mut worker.answer_buffer));
        None
    }

    fn process(&self, worker: &mut Worker<'s>) -> Chunk {
        let mut chunk = std::mem::take(&mut worker.chunk);
        let mut expectations = worker.expectations.drain(..);
        let mut output = Vec::new();
        for (record, grid) in chunk.records.iter_mut().zip(&worker.grids) {
            let (Some(problem), Some(case), Some(measures)) =
                (record.problem, record.case, &mut record.measures)
            else {
                continue;
            };
            let solver =
                worker.solvers[problem.index()].get_or_insert_with(|| self.solvers.build(problem));
            let answer = match solver {
                Ok(solver) => self.solve(solver.as_mut(), problem, grid, measures),
                Err(lack) => Err(lack.to_string()),
            };
            record.outcome =
                answer.as_ref().map_or(Outcome::Error, |&answer| Outcome::Answered(answer));
            let complaint = match (answer, expectations.next()) {
                (Ok(answer), Some(expectation)) => {
                    output.clear();
                    problem.rules().write_answer(case, answer, &mut output);
                    let (check, complaint) = expectation.judge(&output);
                    record.check = Some(check);
                    complaint
                }
                (answer, _) => answer.err(),
            };
            record.diagnostic = complaint.map(|text| Diagnostic::general(text).into());
        }
        let used = worker.grids.iter_mut().take(chunk.records.len() + 1).skip(1);
        used.filter(|grid| grid.area() > KEPT_AREA).for_each(|grid| *grid = Grid::blank());
        chunk
    }

    fn weight(chunk: &Chunk) -> usize {
        2 + chunk.records.capacity() + chunk.warnings.len()
    }
}
