//! Makes the text of whole files on many threads, in order and in bounded memory.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use crate::exec::Tool;
use crate::problem::{Answer, Solver};
use crate::support::pipeline::{Flow, Pipeline};
use crate::task::{Cases, Task};
use crate::testgen::CaseGenerator;

/// A thread makes about this many cells at a time.
const CHUNK_CELLS: usize = 1 << 18;
const MAX_CHUNK_CASES: usize = 1024;

/// Which files there are to make.
pub(super) struct FilePlan<'a> {
    pub(super) task: &'a Task,
    pub(super) files: u64,
    /// How many cases a file has, by its number from 0.
    pub(super) cases: &'a (dyn Fn(u64) -> u64 + Sync),
    /// If files are made in chunks of so many cases, all must have as many cases as the first.
    pub(super) cases_per_chunk: Option<u64>,
    /// Whether the right output of each file is worked out too.
    pub(super) with_answers: bool,
    /// Makes some cases of a file. The file and the cases count from 0.
    pub(super) make: &'a (dyn Fn(u64, Range<u64>) -> Result<Cases> + Sync),
}

/// Some consecutive cases of one file.
#[derive(Default)]
pub(super) struct FileChunk {
    pub(super) file: u64,
    pub(super) cases: u64,
    pub(super) ends_file: bool,
    pub(super) input: Vec<u8>,
    /// Empty unless the answers were asked for.
    pub(super) output: Vec<u8>,
    /// The same, and only for a built-in problem.
    pub(super) answers: Vec<Answer>,
}

impl FilePlan<'_> {
    /// `None` where a validator and a reference need a whole file at once.
    pub(super) fn cases_per_chunk(generator: &CaseGenerator) -> Option<u64> {
        let by_cells = generator.cases_within(CHUNK_CELLS).clamp(1, MAX_CHUNK_CASES);
        (generator.task.format.is_solvable() && generator.program().is_none())
            .then_some(by_cells as u64)
    }

    /// Gives `sink` every chunk of every file, or of `only` some files, in order.
    pub(super) fn write(
        &self,
        only: Option<&[u64]>,
        jobs: usize,
        mut sink: impl FnMut(FileChunk) -> Result<()> + Send,
    ) -> Result<()> {
        let per_chunk = self.cases_per_chunk.unwrap_or(u64::MAX);
        let chunks_a_file = (self.cases)(0).div_ceil(per_chunk);
        let files = only.map_or(self.files, |files| files.len() as u64);
        let chunks = files.checked_mul(chunks_a_file).and_then(|count| count.try_into().ok());
        let sources = chunks.context("that is too many cases")?;
        Pipeline { jobs, sources, window: 2 * jobs }.map(
            || None,
            |solver, index| {
                let place = index as u64 / chunks_a_file;
                let file = only.map_or(place, |files| files[place as usize]);
                let first = index as u64 % chunks_a_file * per_chunk;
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
        let cases = (self.make)(file, range.clone())?;
        let wanted = range.end - range.start;
        // A user's generator decides for itself how many cases its input holds.
        let count = cases.len() as u64;
        let is_generated = self.task.generator.is_some();
        ensure!(
            count == wanted || is_generated,
            "the validator accepts these cases alone, but not {wanted} in one file; lower \
             --cases-per-file"
        );
        let ends_file = range.end == (self.cases)(file);
        let mut chunk = FileChunk { file, cases: count, ends_file, ..FileChunk::default() };
        if range.start == 0 {
            self.task.format.write_opening(
                if is_generated { count } else { (self.cases)(file) },
                &mut chunk.input,
            );
        }
        cases.write(&mut chunk.input);
        match cases.built_in() {
            _ if !self.with_answers => {}
            Some((problem, grids)) => {
                let solver = solver.get_or_insert_with(|| problem.auto().build());
                for (case, grid) in (range.start..).zip(grids) {
                    let answer = solver.solve(grid)?;
                    problem.rules().write_answer(case + 1, answer, &mut chunk.output);
                    chunk.answers.push(answer);
                }
            }
            None => chunk.output = self.task.test(&cases, Tool::DEFAULT_TIME)?.expected,
        }
        Ok(chunk)
    }
}
