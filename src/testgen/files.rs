//! Makes the text of whole files on many threads, in order and in bounded memory.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::any_generator::AnyGenerator;
use crate::exec::{AnyProblem, Cases, Tool};
use crate::problem::{Answer, Solver};
use crate::support::pipeline::{Flow, Pipeline};

/// A thread makes about this many cells at a time.
const CHUNK_CELLS: usize = 1 << 18;
const MAX_CHUNK_CASES: usize = 1024;

/// Which files there are to make.
pub(crate) struct FilePlan<'a> {
    pub(crate) problem: &'a AnyProblem,
    pub(crate) files: u64,
    /// How many cases a file has, by its number from 0.
    pub(crate) cases: &'a (dyn Fn(u64) -> u64 + Sync),
    /// If files are made in chunks of so many cases, all must have as many cases as the first.
    pub(crate) cases_per_chunk: Option<u64>,
    /// Whether the right output of each file is worked out too.
    pub(crate) with_answers: bool,
    /// Makes some cases of a file. The file and the cases count from 0.
    pub(crate) make: &'a (dyn Fn(u64, Range<u64>) -> Result<Cases> + Sync),
}

/// Some consecutive cases of one file.
#[derive(Default)]
pub(crate) struct FileChunk {
    pub(crate) file: u64,
    pub(crate) cases: u64,
    pub(crate) ends_file: bool,
    pub(crate) input: Vec<u8>,
    /// Empty unless the answers were asked for.
    pub(crate) output: Vec<u8>,
    /// The same, and only for a built-in problem.
    pub(crate) answers: Vec<Answer>,
}

impl FilePlan<'_> {
    /// `None` for a user's problem, whose validator and reference need a whole file at once.
    pub(crate) fn cases_per_chunk(generator: &AnyGenerator) -> Option<u64> {
        let by_cells = (CHUNK_CELLS / generator.largest_size().area()).clamp(1, MAX_CHUNK_CASES);
        generator.problem().built_in().map(|_| by_cells as u64)
    }

    /// Gives `sink` every chunk of every file, in order.
    pub(crate) fn write(
        &self,
        jobs: usize,
        mut sink: impl FnMut(FileChunk) -> Result<()> + Send,
    ) -> Result<()> {
        let per_chunk = self.cases_per_chunk.unwrap_or(u64::MAX);
        let chunks_a_file = (self.cases)(0).div_ceil(per_chunk);
        let chunks = self.files.checked_mul(chunks_a_file).and_then(|count| count.try_into().ok());
        let sources = chunks.context("that is too many cases")?;
        Pipeline { jobs, sources, window: 2 * jobs }.map(
            || None,
            |solver, index| {
                let (file, first) =
                    (index as u64 / chunks_a_file, index as u64 % chunks_a_file * per_chunk);
                self.chunk(
                    file,
                    first..(self.cases)(file).min(first.saturating_add(per_chunk)),
                    solver,
                )
            },
            |chunk| sink(chunk?).map(Flow::Continue),
        )
    }

    /// `solver` is kept from one of a thread's chunks to the next, so that it reuses its memory.
    fn chunk(
        &self,
        file: u64,
        range: Range<u64>,
        solver: &mut Option<Box<dyn Solver>>,
    ) -> Result<FileChunk> {
        let (cases, count) = ((self.make)(file, range.clone())?, range.end - range.start);
        ensure!(
            cases.len() as u64 == count,
            "the validator accepts these cases alone, but not {count} in one file; lower --cases-per-file"
        );
        let ends_file = range.end == (self.cases)(file);
        let mut chunk = FileChunk { file, cases: count, ends_file, ..FileChunk::default() };
        if range.start == 0 {
            self.problem.write_opening((self.cases)(file), &mut chunk.input);
        }
        (0..cases.len()).for_each(|case| cases.write_case(case, &mut chunk.input));
        match &cases {
            _ if !self.with_answers => {}
            Cases::BuiltIn(problem, grids) => {
                let solver = solver.get_or_insert_with(|| problem.auto().build());
                for (case, grid) in range.zip(grids) {
                    let answer = solver.solve(grid)?;
                    problem.rules().write_answer(case + 1, answer, &mut chunk.output);
                    chunk.answers.push(answer);
                }
            }
            Cases::Own(problem, _) => {
                chunk.output = problem.expected_output(&chunk.input, Tool::USUAL_TIME)?
            }
        }
        Ok(chunk)
    }
}
