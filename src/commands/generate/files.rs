//! Makes the text of whole files on many threads, in order and in bounded memory.

use std::ops::Range;

use anyhow::{Context as _, Result, ensure};

use crate::cli::Context;
use crate::exec::Tool;
use crate::problem::{Answer, Solver};
use crate::support::pipeline::{Flow, Pipeline};
use crate::task::{Cases, Task};

/// Which files there are to make. Files, and the cases of each, count from 0.
pub(super) struct FilePlan<'a> {
    pub(super) task: &'a Task,
    pub(super) files: u64,
    /// A file's name without its extension.
    pub(super) name: &'a (dyn Fn(u64) -> String + Sync),
    /// The families that a file's cases have in turn.
    pub(super) families: &'a (dyn Fn(u64) -> Vec<&'static str> + Sync),
    /// How many cases a file has.
    pub(super) cases: &'a (dyn Fn(u64) -> u64 + Sync),
    /// If a file takes several chunks, all files must have as many cases as the first.
    pub(super) cases_per_chunk: u64,
    /// That of the answer files, if there are to be any.
    pub(super) answer_extension: Option<&'a str>,
    /// Makes some cases of a file.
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
    /// Gives `sink` every chunk of every file, or of `only` some files, in order.
    pub(super) fn write(
        &self,
        only: Option<&[u64]>,
        context: &Context,
        mut sink: impl FnMut(FileChunk) -> Result<()> + Send,
    ) -> Result<()> {
        let per_chunk = self.cases_per_chunk;
        let chunks_a_file = (self.cases)(0).div_ceil(per_chunk);
        let files = only.map_or(self.files, |files| files.len() as u64);
        let chunks = files.checked_mul(chunks_a_file).and_then(|count| count.try_into().ok());
        let sources = chunks.context("that is too many cases")?;
        // A solver is quick, so it also runs just for the summary.
        let with_answers = self.answer_extension.is_some()
            || !context.console.is_quiet() && self.task.format.is_solvable();
        let chunk = |solver: &mut _, index: usize| {
            let place = index as u64 / chunks_a_file;
            let file = only.map_or(place, |files| files[place as usize]);
            let first = index as u64 % chunks_a_file * per_chunk;
            let end = (self.cases)(file).min(first.saturating_add(per_chunk));
            self.chunk(file, first..end, with_answers, solver)
        };
        let jobs = context.jobs();
        let pipeline = Pipeline { jobs, sources, window: 2 * jobs };
        pipeline.map_with(|| None, chunk, |chunk| sink(chunk?).map(Flow::Continue))
    }

    /// `solver` is kept from one of a thread's chunks to the next, so that it reuses its memory.
    fn chunk(
        &self,
        file: u64,
        range: Range<u64>,
        with_answers: bool,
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
            let total = if is_generated { count } else { (self.cases)(file) };
            self.task.format.write_opening(total, &mut chunk.input);
        }
        cases.write(&mut chunk.input);
        match cases.built_in() {
            _ if !with_answers => {}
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
